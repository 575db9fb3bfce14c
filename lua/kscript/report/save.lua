-- Writes reports to the files that the user asked for.
local claims = require("kscript.base.claims")
local csv = require("kscript.report.csv")
local destinations = require("kscript.base.destinations")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local html = require("kscript.report.html")
local json = require("kscript.json")
local kinds = require("kscript.base.file_kinds")
local lfs = require("lfs")
local t4 = require("kscript.report.t4")
local util = require("kscript.base.util")
local uv = require("luv")

local save = {}

---@alias ks.Output { json: string?, csv: string?, html: string?, t4: string? }

-- JSON holds the most, so it is written first, in case the disk fills up.
local FORMATS = { "json", "csv", "t4", "html" }

---@param report table
---@return string
local function json_text(report)
  return json.encode(report, true) .. "\n"
end

local WRITERS = { json = json_text, csv = csv, html = html }

---@param report table
---@param format string
---@param path string
---@return { path: string, text: string }[] # T4 holds one kernel, so several get a numbered file each
local function files_of(report, format, path)
  if format ~= "t4" then return { { path = path, text = WRITERS[format](report) } } end
  if not report.kernels then errors.input("--t4 writes a kernel's results, and this run has none") end
  local numbered = {}
  for i, kernel in ipairs(report.kernels) do
    numbered[i] = { path = destinations.numbered(path, i, #report.kernels), text = t4.text(report, kernel) }
  end
  return numbered
end

---@param path string
---@param text string
---@return boolean? written
---@return string? reason
local function write(path, text)
  local stream = destinations.STREAMS[path]
  if stream then
    local written, reason = stream:write(text)
    if written then written, reason = stream:flush() end
    return written ~= nil, reason
  end
  -- Renaming over a link, a pipe or a device would replace it rather than write to it.
  local mode = lfs.symlinkattributes(path, "mode")
  local is_special = mode ~= nil and mode ~= "file"
  if is_special or not uv.fs_access(files.parent(path), "W") then return files.write(path, text) end
  return files.replace(path, text)
end

---The last resort is stderr, since a terminal or a job's log is rarely on the disk that is full.
---@param text string
---@param format string
---@return string # where it is
local function keep_elsewhere(text, format)
  local has_folder, folder = pcall(files.temporary_folder)
  if has_folder then
    local spare = folder .. "/results." .. format
    if files.write(spare, text) then return "the results are in " .. spare end
    files.remove_tree(folder)
  end
  io.stderr:write(text)
  return "no folder has room, so the results are printed above"
end

---@param path string
---@param text string
---@param format string
---@param refusal? string why it must not be written there
---@return string? # why it could not be written, and where it was kept instead
local function write_or_keep(path, text, format, refusal)
  local written
  local reason = refusal
  if not refusal then written, reason = write(path, text) end
  if not written then return ("cannot write %s (%s); %s"):format(path, reason, keep_elsewhere(text, format)) end
  claims.wrote(path, format)
end

---@param report table
---@param format string
---@param path string
---@return string[] # a message for each file that could not be written
local function write_format(report, format, path)
  local failures = {}
  for _, file in ipairs(files_of(report, format, path)) do
    local kind = format == "json" and kinds.of_text(file.text, file.path) or format
    local refusal = destinations.why_refused(file.path, kind)
    local failure = write_or_keep(file.path, file.text, format, refusal)
    if failure then table.insert(failures, failure) end
  end
  return failures
end

---A file that cannot be written goes to a temporary folder instead, and the error says where. If the standard output
---could not be written, and no JSON was asked for, the results go there as JSON.
---@param report table
---@param output ks.Output
function save.write(report, output)
  errors.check_keys(output, FORMATS, "the output")
  local failures = {}
  if files.is_stdout_lost() and not output.json then
    failures[1] = "cannot write the standard output; " .. keep_elsewhere(json_text(report), "json")
  end
  for _, format in ipairs(FORMATS) do
    local path = output[format]
    if path then util.extend(failures, write_format(report, format, path)) end
  end
  if failures[1] then errors.input("%s", table.concat(failures, "\n")) end
end

---An export must not overwrite the run's inputs, or a report that the run saved. Other text may, since a recipe may
---mean to edit a source.
---@param path string
---@param text string
function save.text(path, text)
  local refusal
  if kinds.of_text(text, path) == "export" then
    local has_report = util.find(FORMATS, claims.writer_of(path))
    local kind = has_report and "export" or nil
    refusal = destinations.why_refused(path, kind)
  end
  local failure = write_or_keep(path, text, "txt", refusal)
  if failure then errors.input("%s", failure) end
end

return save
