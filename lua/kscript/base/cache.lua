-- The compile cache on disk, which any number of processes can share. An entry is a checksum followed by a frame, so
-- a damaged entry is a miss. A failure to write an entry is only a warning.
local core = require("kscript.core")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local frames = require("kscript.base.frames")
local json = require("kscript.json")
local lfs = require("lfs")
local log = require("kscript.base.log")
local util = require("kscript.base.util")
local uv = require("luv")

local cache = {}

local VERSION = 1
local CHECKSUM_BYTES = 32
local DEFAULT_LIMIT_MB = 2000
local TRIMMED_SHARE = 0.8 -- trimming stops at this share of the limit, so that the next runs need not trim again

local has_grown = false
---@type string? the folder that this process made because HOME is not set
local temporary

---@return string
function cache.folder()
  local lasting = files.environment("KSCRIPT_CACHE_DIR") or files.user_folder("XDG_CACHE_HOME", ".cache")
  if lasting then return lasting end
  temporary = files.temporary_folder()
  uv.os_setenv("KSCRIPT_CACHE_DIR", temporary) -- for later calls, and for the workers
  return temporary
end

---Warns if this file will not outlast the run.
---@param path string
function cache.warn_if_temporary(path)
  if files.parent(path) ~= temporary then return end
  log.warn("HOME is not set, so the cache and the store last only for this run; set KSCRIPT_CACHE_DIR to keep them")
end

---@param data any plain data
---@return string
function cache.key(data)
  return core.hash(json.encode(data))
end

---@param kind string
---@param key string
---@return string
local function path_of(kind, key)
  return ("%s/v%d/%s/%s"):format(cache.folder(), VERSION, kind, key)
end

---@param kind string
---@param key string
---@return table? value
---@return table<string, string>? blobs
function cache.get(kind, key)
  local path = path_of(kind, key)
  local bytes = files.read(path)
  if not bytes then return nil end
  local checksum = bytes:sub(1, CHECKSUM_BYTES)
  local frame = bytes:sub(CHECKSUM_BYTES + 1)
  if core.hash(frame) ~= checksum then return nil end
  local ok, value, blobs = pcall(frames.decode, frame)
  if not ok then return nil end
  lfs.touch(path) -- trimming removes the least recently used entries first
  return value, blobs
end

---@param kind string
---@param key string
---@param value table
---@param blobs? table<string, string>
---@return boolean stored
function cache.put(kind, key, value, blobs)
  local path = path_of(kind, key)
  local frame = frames.encode(value, blobs)
  files.make_folders(files.parent(path))
  local stored, reason = files.replace(path, core.hash(frame) .. frame)
  if not stored then
    log.warn("cannot write to the cache in %s (%s); set KSCRIPT_CACHE_DIR", cache.folder(), reason)
    return false
  end
  has_grown = true
  return true
end

---@return number bytes
local function limit()
  local given = files.environment("KSCRIPT_CACHE_MB")
  local megabytes = tonumber(given or DEFAULT_LIMIT_MB)
  if megabytes and megabytes >= 0 then return megabytes * 1e6 end
  return errors.input("KSCRIPT_CACHE_MB must be a number of megabytes, not '%s'", given)
end

---@param name string
---@return boolean # whether `put` could have written a file of this name
local function is_entry_name(name)
  local is_key = #name == CHECKSUM_BYTES and name:find("^%x+$") ~= nil
  return is_key or files.is_draft(name)
end

---Lists only what `put` writes, since the folder is the user's choice and may hold other things.
---@return { path: string, bytes: integer, used: integer }[] entries
---@return integer bytes
local function entries()
  local found = {}
  local total = 0
  local root = ("%s/v%d"):format(cache.folder(), VERSION)
  for _, folder in ipairs(files.list(root)) do
    for _, path in ipairs(files.list(folder)) do
      local stat = is_entry_name(files.name(path)) and lfs.symlinkattributes(path)
      if stat and stat.mode == "file" then
        table.insert(found, { path = path, bytes = stat.size, used = stat.modification })
        total = total + stat.size
      end
    end
  end
  return found, total
end

---@return { folder: string, entries: integer, bytes: integer, limit: number }
function cache.usage()
  local found, bytes = entries()
  return { folder = cache.folder(), entries = #found, bytes = bytes, limit = limit() }
end

function cache.clear()
  local found = entries()
  for _, entry in ipairs(found) do
    local removed, reason = os.remove(entry.path)
    if not removed and lfs.attributes(entry.path) then errors.missing("cannot clear the cache: %s", reason) end
  end
end

---@param most number bytes
local function trim(most)
  local found, total = entries()
  if total <= most then return end
  table.sort(found, function(a, b)
    return a.used < b.used
  end)
  for _, entry in ipairs(found) do
    if total <= TRIMMED_SHARE * most then return end
    local removed = os.remove(entry.path)
    if removed then total = total - entry.bytes end
  end
end

---Trimming waits for the end of a run, so that a run never loses code that it has compiled but not yet timed.
---@return table # when it is closed, removes a temporary cache, or trims one that this process has added to
function cache.limiter()
  local most = limit()
  cache.folder() -- a temporary one is made before any worker starts, so that they share it
  return util.finally(function()
    if temporary then
      files.remove_tree(temporary)
    elseif has_grown then
      trim(most)
    end
  end)
end

return cache
