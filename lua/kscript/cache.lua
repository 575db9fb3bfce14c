-- A cache on disk, shared by any number of processes. An entry is a frame behind its checksum, so
-- a damaged one is a miss; one that cannot be written is only not cached.
local core = require("kscript.core")
local files = require("kscript.files")
local frames = require("kscript.runner.frames")
local json = require("kscript.json")
local log = require("kscript.log")

local cache = {}

local VERSION = 1
local CHECKSUM_BYTES = 32

---@return string
function cache.folder()
  local base = files.environment("XDG_CACHE_HOME") or (files.environment("HOME") or ".") .. "/.cache"
  return files.environment("KSCRIPT_CACHE_DIR") or base .. "/kscript"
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
  local bytes = files.read(path_of(kind, key))
  local frame = bytes and bytes:sub(CHECKSUM_BYTES + 1)
  if bytes and frame and core.hash(frame) == bytes:sub(1, CHECKSUM_BYTES) then return frames.decode(frame) end
end

---@param kind string
---@param key string
---@param value table
---@param blobs? table<string, string>
---@return boolean stored
function cache.put(kind, key, value, blobs)
  local path, frame = path_of(kind, key), frames.encode(value, blobs)
  files.make_folders(files.parent(path))
  local stored, reason = files.replace(path, core.hash(frame) .. frame)
  if not stored then log.warn("cannot write to the cache in %s (%s); set KSCRIPT_CACHE_DIR", cache.folder(), reason) end
  return stored == true
end

return cache
