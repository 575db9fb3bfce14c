-- The files that a compile read from disk. A cached build is a hit only while each of them is as it was.
local core = require("kscript.core")
local files = require("kscript.base.files")
local uv = require("luv")

local reads = {}

---@type table<string, { stamp: string, hash: string? }> by path
local known = {}

---@param path string
---@return string? # of its contents; nil if it cannot be read
function reads.hash(path)
  local stamp = files.stamp(path)
  if not known[path] or known[path].stamp ~= stamp then
    local bytes = files.read(path)
    known[path] = { stamp = stamp, hash = bytes and core.hash(bytes) }
  end
  return known[path].hash
end

---@return number # seconds, by the clock that dates files
function reads.now()
  local seconds, microseconds = uv.gettimeofday()
  return seconds + microseconds / 1e6
end

---@param path string
---@param started number
---@return boolean
local function was_changed_since(path, started)
  local stat = uv.fs_stat(path)
  if not stat then return true end
  local changed = stat.ctime.sec + stat.ctime.nsec / 1e9
  return changed >= started and changed <= reads.now()
end

---A file that changed during the compile may have been read either way, so the build is then not cached.
---@param facts ks.Facts
---@param paths string[]
---@param started number when the compile began, by `now`
function reads.record(facts, paths, started)
  if not paths[1] then return end
  facts.read = {}
  for _, path in ipairs(paths) do
    facts.read[path] = reads.hash(path)
    if was_changed_since(path, started) then facts.transient = true end
  end
end

---@param facts ks.Facts
---@return boolean
function reads.are_current(facts)
  for path, hash in pairs(facts.read or {}) do
    if reads.hash(path) ~= hash then return false end
  end
  return true
end

return reads
