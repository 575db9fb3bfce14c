-- Paths and whole files.
local claims = require("kscript.base.claims")
local core = require("kscript.core")
local lfs = require("lfs")
local uv = require("luv")

local files = {}

local AMPLE_BYTES = 1 << 30 -- for the temporary files of a compile worker on every core

---@param path string
---@return string
function files.parent(path)
  return path:match("^(.*[^/])/+[^/]+/*$") or (path:find("^/") and "/" or ".")
end

---@param path string
---@return string
function files.name(path)
  return path:match("([^/]+)/*$") or path
end

---@param folder string
---@param path string absolute, or relative to the folder
---@return string
function files.join(folder, path)
  if path:find("^/") or folder == "." then return path end
  return folder:gsub("/+$", "") .. "/" .. path
end

---@param path string
---@return boolean
function files.is_file(path)
  return lfs.attributes(path, "mode") == "file"
end

---@param path string
---@return boolean
function files.is_folder(path)
  return lfs.attributes(path, "mode") == "directory"
end

---@param folder string
---@param ... string patterns
---@return string[] # the sorted paths of the entries whose names match one, if any is given; none if it cannot be read
function files.list(folder, ...)
  local paths, patterns = {}, { ... }
  local function is_wanted(name)
    for _, pattern in ipairs(patterns) do
      if name:find(pattern) then return true end
    end
    return not patterns[1]
  end
  local ok, each, listing = pcall(lfs.dir, folder)
  if not ok then return paths end
  for name in each, listing do
    if name ~= "." and name ~= ".." and is_wanted(name) then paths[#paths + 1] = files.join(folder, name) end
  end
  table.sort(paths)
  return paths
end

---@param path string
---@return string? bytes
---@return string? reason
function files.read(path)
  local file <close>, reason = io.open(path, "rb")
  if not file then return nil, reason end
  local bytes, failure = file:read("a")
  return bytes, failure and path .. ": " .. failure
end

---Drops a byte-order mark, and makes the line ends Unix's.
---@param bytes string
---@param path string where they are from
---@return string? text
---@return string? reason
function files.as_text(bytes, path)
  if bytes:find("^\xFF\xFE") or bytes:find("^\xFE\xFF") or bytes:find("^[^\0]\0[^\0]\0") then
    return nil, path .. " is UTF-16; save it as UTF-8"
  end
  if bytes:find("^\xEF\xBB\xBF") then bytes = bytes:sub(4) end
  return bytes:find("\r", 1, true) and bytes:gsub("\r\n", "\n") or bytes, nil
end

---Reads one of the user's sources, which no output of this run may then replace.
---@param path string
---@return string? text
---@return string? reason
function files.read_text(path)
  local bytes, reason = files.read(path)
  if not bytes then return nil, reason end
  claims.input(path)
  return files.as_text(bytes, path)
end

---@param path string
---@param bytes string
---@return boolean? written
---@return string? reason
function files.write(path, bytes)
  local file, reason = io.open(path, "wb")
  if not file then return nil, reason end
  local written, write_failure = file:write(bytes)
  local closed, close_failure = file:close()
  if written and closed then return true end
  return nil, path .. ": " .. (write_failure or close_failure)
end

---Writes so that the file is either as it was or complete.
---@param path string
---@param bytes string
---@return boolean? written
---@return string? reason
function files.replace(path, bytes)
  local draft = ("%s/.kscript-%d-%d.tmp"):format(files.parent(path), uv.os_getpid(), uv.hrtime())
  local ok, reason = files.write(draft, bytes)
  if ok then
    ok, reason = os.rename(draft, path)
  end
  if not ok then os.remove(draft) end
  return ok, reason and reason:match("[^:]*$"):match("^%s*(.*)")
end

---@param name string
---@return boolean # whether it is what a process that died in `replace` leaves
function files.is_draft(name)
  return name:find("^%.kscript%-%d+%-%d+%.tmp$") ~= nil
end

---@param path string
---@return boolean exists
function files.make_folders(path)
  if files.is_folder(path) then return true end
  if files.parent(path) ~= path then files.make_folders(files.parent(path)) end
  lfs.mkdir(path)
  return files.is_folder(path)
end

---@param path string
function files.remove_tree(path)
  if lfs.symlinkattributes(path, "mode") == "directory" then
    for _, entry in ipairs(files.list(path)) do
      files.remove_tree(entry)
    end
  end
  os.remove(path)
end

---@param folder string
---@return number bytes that are free on its disk
function files.room(folder)
  local disk = uv.fs_statfs(folder)
  return disk and disk.bavail * (disk.bsize + 0.0) or 0
end

---In TMPDIR; or, if that is short of room or cannot be written, in the usual place that has the most.
---@return string
function files.temporary_folder()
  local bases, room, reason = { uv.os_tmpdir(), "/var/tmp", "/dev/shm" }, {}, nil
  for i, base in ipairs(bases) do
    room[base] = room[base] or math.min(files.room(base), AMPLE_BYTES) - i
  end
  table.sort(bases, function(a, b)
    return room[a] > room[b]
  end)
  for _, base in ipairs(bases) do
    local path, _, code = uv.fs_mkdtemp(base .. "/kscript-XXXXXX")
    if path then return path end
    reason = reason or ("%s: %s"):format(base, code)
  end
  error("cannot make a temporary folder; set TMPDIR (" .. reason .. ")", 0)
end

---Until it is closed, Ctrl-C only sets `core.interrupted`, so that the folder is not left behind.
---@return { path: string } # a temporary folder, which closing this removes
function files.scratch()
  local path, was_deferred = assert(uv.fs_realpath(files.temporary_folder())), core.defer_interrupts(true)
  return setmetatable({ path = path }, { __close = function()
    files.remove_tree(path)
    core.defer_interrupts(was_deferred)
  end })
end

---@return boolean # whether a file that stands for stdout refused some of it; a reader that left is no loss
function files.is_stdout_lost()
  return core.stdout_failed() and uv.guess_handle(1) == "file"
end

---@param path string
---@return string # text that changes when the file or folder does
function files.stamp(path)
  local stat = uv.fs_stat(path)
  return stat and ("%d %d.%d"):format(stat.size, stat.mtime.sec, stat.mtime.nsec) or "absent"
end

---@param name string
---@return string? # the variable, unless it is unset or empty
function files.environment(name)
  local value = os.getenv(name)
  return value ~= "" and value or nil
end

---@param variable string one of XDG's
---@param otherwise string its default, under the home folder
---@return string? # kscript's own folder there; nil if neither that variable nor HOME is set
function files.user_folder(variable, otherwise)
  local base = files.environment(variable)
  local home = files.environment("HOME")
  if not base and home then base = home .. "/" .. otherwise end
  return base and base .. "/kscript"
end

return files
