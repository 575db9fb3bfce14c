-- Paths and whole files.
local claims = require("kscript.base.claims")
local core = require("kscript.core")
local errors = require("kscript.base.errors")
local lfs = require("lfs")
local uv = require("luv")

local files = {}

local AMPLE_BYTES = 1 << 30 -- for the temporary files of a compile worker on every core

---@param path string
---@return string
function files.parent(path)
  local parent = path:match("^(.*[^/])/+[^/]+/*$")
  if parent then return parent end
  return path:find("^/") and "/" or "."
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

---@param folders string[]
---@param name string
---@return string? # the real path of that file, in the first of the folders that has it
function files.find_in(folders, name)
  for _, folder in ipairs(folders) do
    local path = files.join(folder, name)
    if files.is_file(path) then return uv.fs_realpath(path) end
  end
end

---@param name string
---@param patterns string[]
---@return boolean
local function matches_any(name, patterns)
  for _, pattern in ipairs(patterns) do
    if name:find(pattern) then return true end
  end
  return false
end

---@param folder string
---@param ... string patterns; if any is given, an entry's name must match one
---@return string[] # the sorted paths of the folder's entries; none if it cannot be read
function files.list(folder, ...)
  local patterns = { ... }
  local paths = {}
  local ok, each, listing = pcall(lfs.dir, folder)
  if not ok then return paths end
  for name in each, listing do
    local is_wanted = not patterns[1] or matches_any(name, patterns)
    if is_wanted and name ~= "." and name ~= ".." then table.insert(paths, files.join(folder, name)) end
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

---Drops a byte-order mark, and turns Windows line ends into Unix ones.
---@param bytes string
---@param path string where they are from
---@return string? text
---@return string? reason
function files.as_text(bytes, path)
  local is_utf16 = bytes:find("^\xFF\xFE") or bytes:find("^\xFE\xFF") or bytes:find("^[^\0]\0[^\0]\0")
  if is_utf16 then return nil, path .. " is UTF-16; save it as UTF-8" end
  if bytes:find("^\xEF\xBB\xBF") then bytes = bytes:sub(4) end
  if bytes:find("\r", 1, true) then bytes = bytes:gsub("\r\n", "\n") end
  return bytes, nil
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

---@param reason string as Lua's io gives it, with the file's path first
---@return string
function files.without_path(reason)
  return reason:match("[^:]*$"):match("^%s*(.*)")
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
  -- The draft's path would mean nothing to the user, so only the system's words after it are kept.
  return ok, reason and files.without_path(reason)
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
  local parent = files.parent(path)
  if parent ~= path then files.make_folders(parent) end
  lfs.mkdir(path)
  return files.is_folder(path)
end

---Also makes its folders. A failure ends the run.
---@param path string in a temporary folder
---@param bytes string
function files.write_temporary(path, bytes)
  files.make_folders(files.parent(path))
  local written, reason = files.write(path, bytes)
  if not written then errors.missing("cannot write %s; set TMPDIR", reason) end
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
  if not disk then return 0 end
  return disk.bavail * (disk.bsize + 0.0)
end

---@return string[] # the places for temporary files: those with ample room in the usual order, then the rest by room
local function temporary_bases()
  local bases = { uv.os_tmpdir(), "/var/tmp", "/dev/shm" }
  local scores = {}
  for position, base in ipairs(bases) do
    if not scores[base] then
      local useful_room = math.min(files.room(base), AMPLE_BYTES)
      scores[base] = useful_room - position -- of two with the same room, the earlier one wins
    end
  end
  table.sort(bases, function(a, b)
    return scores[a] > scores[b]
  end)
  return bases
end

---Makes a folder in TMPDIR. If that is short of room or cannot be written, /var/tmp or /dev/shm is used instead.
---@return string
function files.temporary_folder()
  local reason
  for _, base in ipairs(temporary_bases()) do
    local path, _, code = uv.fs_mkdtemp(base .. "/kscript-XXXXXX")
    if path then return path end
    reason = reason or ("%s: %s"):format(base, code)
  end
  error("cannot make a temporary folder; set TMPDIR (" .. reason .. ")", 0)
end

---Until it is closed, Ctrl-C only sets `core.interrupted`, so that the folder is not left behind.
---@return { path: string } # a temporary folder, which closing this removes
function files.scratch()
  local path = assert(uv.fs_realpath(files.temporary_folder()))
  local was_deferred = core.defer_interrupts(true)
  local function remove()
    files.remove_tree(path)
    core.defer_interrupts(was_deferred)
  end
  return setmetatable({ path = path }, { __close = remove })
end

---@return boolean # whether stdout is a file and a write to it failed. A pipe whose reader has left does not count
function files.is_stdout_lost()
  return core.stdout_failed() and uv.guess_handle(1) == "file"
end

---@param path string
---@return string # text that changes when the file or folder does
function files.stamp(path)
  local stat = uv.fs_stat(path)
  if not stat then return "absent" end
  return ("%d %d.%d"):format(stat.size, stat.mtime.sec, stat.mtime.nsec)
end

---@param name string
---@return string? # the variable, unless it is unset or empty
function files.environment(name)
  local value = os.getenv(name)
  if value == "" then return nil end
  return value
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
