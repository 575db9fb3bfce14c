-- Writes reports to the files that the user asked for.
local csv = require("kscript.report.csv")
local errors = require("kscript.errors")
local files = require("kscript.files")
local html = require("kscript.report.html")
local json = require("kscript.json")
local lfs = require("lfs")
local t4 = require("kscript.report.t4")
local util = require("kscript.util")
local uv = require("luv")

local save = {}

---@alias ks.Output { json: string?, csv: string?, html: string?, t4: string? }

---@param report table
---@param path string
---@return table<string, string> # T4 holds one kernel, so several get a numbered file each
local function t4_files(report, path)
  local texts, stem = {}, path:match("^(.*)%.json$")
  for i, kernel in ipairs(report.kernels or errors.input("--t4 writes a kernel's results, and this run has none")) do
    texts[report.kernels[2] and ("%s-%d.json"):format(stem or path, i) or path] = t4.text(report, kernel)
  end
  return texts
end

---@type table<string, fun(report: table, path: string): table<string, string>> texts, by path
local WRITERS = {
  csv = function(report, path)
    return { [path] = csv(report) }
  end,
  html = function(report, path)
    return { [path] = html(report) }
  end,
  json = function(report, path)
    return { [path] = json.encode(report, true) .. "\n" }
  end,
  t4 = t4_files,
}

-- JSON holds the most, so it gets whatever room is left first.
local FORMATS = { "json", "csv", "t4", "html" }
local STREAMS = { ["/dev/stdout"] = io.stdout, ["/dev/stderr"] = io.stderr }

---Refuses paths that cannot be written, before anything is measured for them.
---@param output ks.Output
function save.check(output)
  local owners = {}
  for _, format in ipairs(util.sorted_keys(output)) do
    local path = assert(output[format])
    local folder = files.parent(path)
    local problem = path == "" and "it needs a file's name"
      or (files.is_folder(path) or path:find("/$")) and "it is a folder"
      or not files.is_folder(folder) and "there is no folder " .. folder
      or not uv.fs_access(lfs.attributes(path) and path or folder, "W") and "there is no permission to write it"
      or owners[path] and ("--%s and --%s name the same file"):format(format, owners[path])
    owners[path] = format
    if problem then errors.input("cannot use --%s %s: %s", format, path, problem) end
  end
end

---@param path string
---@param text string
---@return boolean? written
---@return string? reason
local function write(path, text)
  -- Opening these anew would empty a log that they are sent to.
  if STREAMS[path] then
    local written, reason = STREAMS[path]:write(text)
    if written then written, reason = STREAMS[path]:flush() end
    return written ~= nil, reason
  end
  -- Renaming over a link, a pipe or a device would replace it rather than write to it.
  local mode = lfs.symlinkattributes(path, "mode")
  if mode and mode ~= "file" or not uv.fs_access(files.parent(path), "W") then return files.write(path, text) end
  return files.replace(path, text)
end

---The last resort is stderr, since a terminal or a job's log is rarely on the disk that is full.
---@param text string
---@param format string
---@return string # where it is
local function keep(text, format)
  local has_folder, folder = pcall(files.temporary_folder)
  local spare = has_folder and folder .. "/results." .. format
  if spare and files.write(spare, text) then return "the results are in " .. spare end
  if spare then files.remove_tree(folder) end
  io.stderr:write(text)
  return "no folder has room, so the results are printed above"
end

---@param path string
---@param text string
---@param format string
---@return string? # why it could not be written, and where it was kept instead
local function write_or_keep(path, text, format)
  local written, reason = write(path, text)
  return not written and ("cannot write %s (%s); %s"):format(path, reason, keep(text, format)) or nil
end

---A file that cannot be written goes to a temporary folder instead, and the error says where. So do
---the results as JSON, if what was printed did not reach its file.
---@param report table
---@param output ks.Output
function save.write(report, output)
  errors.check_keys(output, FORMATS, "the output")
  local failures = {}
  if files.is_stdout_lost() and not output.json then
    failures[1] = "cannot write the standard output; " .. keep(WRITERS.json(report, "")[""], "json")
  end
  for _, format in ipairs(FORMATS) do
    for path, text in pairs(output[format] and WRITERS[format](report, output[format]) or {}) do
      failures[#failures + 1] = write_or_keep(path, text, format)
    end
  end
  if failures[1] then errors.input("%s", table.concat(failures, "\n")) end
end

---@param path string
---@param text string
function save.text(path, text)
  local failure = write_or_keep(path, text, "txt")
  if failure then errors.input("%s", failure) end
end

return save
