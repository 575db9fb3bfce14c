-- Writes reports to the files that the user asked for.
local csv = require("kscript.report.csv")
local errors = require("kscript.errors")
local files = require("kscript.files")
local json = require("kscript.json")
local lfs = require("lfs")
local util = require("kscript.util")
local uv = require("luv")

local save = {}

local WRITERS = {
  csv = csv,
  json = function(report)
    return json.encode(report, true) .. "\n"
  end,
}

---Refuses paths that cannot be written, before anything is measured for them.
---@param output { json: string?, csv: string? }
function save.check(output)
  for format, path in pairs(output) do
    local folder = files.parent(path)
    local problem = path == "" and "it needs a file's name"
      or (files.is_folder(path) or path:find("/$")) and "it is a folder"
      or not files.is_folder(folder) and "there is no folder " .. folder
      or not uv.fs_access(lfs.attributes(path) and path or folder, "W") and "there is no permission to write it"
      or output.json == output.csv and "--json and --csv name the same file"
    if problem then errors.input("cannot use --%s %s: %s", format, path, problem) end
  end
end

---@param path string
---@param text string
---@return boolean? written
---@return string? reason
local function write(path, text)
  -- Renaming over a link, a pipe or a device would replace it rather than write to it.
  local mode = lfs.symlinkattributes(path, "mode")
  if mode and mode ~= "file" or not uv.fs_access(files.parent(path), "W") then return files.write(path, text) end
  return files.replace(path, text)
end

---A file that cannot be written goes to a temporary folder instead, and the error says where.
---@param report table
---@param output { json: string?, csv: string? }
function save.write(report, output)
  errors.check_keys(output, util.sorted_keys(WRITERS), "the output")
  io.stdout:flush()
  local failures = {}
  for _, format in ipairs(util.sorted_keys(output)) do
    local text = WRITERS[format](report)
    local written, reason = write(output[format], text)
    if not written then
      local has_folder, folder = pcall(files.temporary_folder)
      local spare = has_folder and folder .. "/results." .. format
      local kept = spare and files.write(spare, text) and "; the results are in " .. spare or ""
      failures[#failures + 1] = ("cannot write %s (%s)%s"):format(output[format], reason, kept)
    end
  end
  if failures[1] then errors.input("%s", table.concat(failures, "\n")) end
end

return save
