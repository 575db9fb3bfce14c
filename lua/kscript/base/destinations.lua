-- Decides whether an output may go to a path: once before anything is measured for it, and again as it is written.
local claims = require("kscript.base.claims")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local kinds = require("kscript.base.file_kinds")
local lfs = require("lfs")
local uv = require("luv")

local destinations = {}

-- These paths are written through the stream that is already open. It may lead to a log, which reopening would empty.
destinations.STREAMS = {
  ["/dev/stdout"] = io.stdout,
  ["/dev/fd/1"] = io.stdout,
  ["/proc/self/fd/1"] = io.stdout,
  ["/dev/stderr"] = io.stderr,
  ["/dev/fd/2"] = io.stderr,
  ["/proc/self/fd/2"] = io.stderr,
}

---@class ks.Destination
---@field option string such as "--json"
---@field path string
---@field kind? string of what is written there; "json" is any report, and without one any file may be replaced

---@param path string
---@return string?
local function why_unwritable(path)
  local folder = files.parent(path)
  if path == "" then return "it needs a file's name" end
  if files.is_folder(path) or path:find("/$") then return "it is a folder" end
  if not files.is_folder(folder) then return "there is no folder " .. folder end
  local changed = lfs.attributes(path) and path or folder
  if not uv.fs_access(changed, "W") then return "there is no permission to write it" end
end

---@param path string
---@param kind? string
---@return string?
local function why_another_kind(path, kind)
  if not kind then return nil end
  local found = kinds.of_file(path)
  if found and found ~= kind then return kinds.why_not_replaced(found, kind) end
end

---Fails if the file is an input, another output or of another kind. Its folder need not be there yet.
---@param destination ks.Destination
function destinations.reserve(destination)
  local path = destination.path
  if destinations.STREAMS[path] then return end
  local problem = claims.output(path, destination.option)
  local fits_any_report = destination.kind == "json" and kinds.is_report(kinds.of_file(path) or "json")
  if not (problem or fits_any_report) then problem = why_another_kind(path, destination.kind) end
  if problem then errors.input("cannot use %s %s: %s", destination.option, path, problem) end
end

---Reserves the files that a command line names, and fails if one cannot be written.
---@param named ks.Destination[]
function destinations.check(named)
  for _, destination in ipairs(named) do
    local problem = why_unwritable(destination.path)
    if problem then errors.input("cannot use %s %s: %s", destination.option, destination.path, problem) end
    destinations.reserve(destination)
  end
end

---@param path string
---@param position integer
---@param count integer
---@return string # the path of one of several files that a single option asks for; a pipe or a device takes them all
function destinations.numbered(path, position, count)
  if count == 1 or destinations.STREAMS[path] or not claims.identity(path) then return path end
  local stem = path:gsub("%.json$", "")
  return ("%s-%d.json"):format(stem, position)
end

---Reserves an option's numbered files, once it is known how many there will be.
---@param destination? ks.Destination
---@param count integer
function destinations.reserve_numbered(destination, count)
  if not destination then return end
  for position = 1, count do
    local path = destinations.numbered(destination.path, position, count)
    destinations.reserve({ option = destination.option, path = path, kind = destination.kind })
  end
end

---@param path string
---@param kind? string of what is about to be written; without one, any file but an input may be replaced
---@return string? # why it must not be
function destinations.why_refused(path, kind)
  if destinations.STREAMS[path] then return nil end
  return claims.why_protected(path) or why_another_kind(path, kind)
end

return destinations
