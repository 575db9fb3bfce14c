-- The store as a run uses it: looking up and adding one row at a time. What is damaged is a miss, and a store
-- that cannot be used costs a warning, unless the run has nothing else to go by.
local cache = require("kscript.base.cache")
local claims = require("kscript.base.claims")
local database = require("kscript.store.database")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local json = require("kscript.json")
local lfs = require("lfs")
local log = require("kscript.base.log")
local memory = require("kscript.base.memory")
local util = require("kscript.base.util")
local uv = require("luv")

local HOUR = 3600

---A kernel at one shape, under one set of conditions: what measurements are of.
---@class ks.Subject
---@field subject string the hash of `work` and the conditions
---@field work string the hash of its arguments, and of the code and launch that configs are checked against
---@field gpu string
---@field compiler string
---@field timer string
---@field cache string
---@field settings string
---@field name string
---@field key string
---@field kernel string JSON, as in a results file

---@class ks.RunStore
---@field path string
---@field private is_needed boolean
---@field private is_writing boolean
---@field private db? ks.Database
local Store = {}
Store.__index = Store

---@return string
function Store.default_path()
  return cache.folder() .. "/store.sqlite"
end

---Keeps outputs off a store, and off the files that SQLite makes beside it.
---@param path string
function Store.claim(path)
  claims.input(path, "which is the store")
  for _, suffix in ipairs({ "-wal", "-shm", "-journal" }) do
    claims.input(path .. suffix, "which is a part of the store")
  end
end

---@param row { settings: any } of a subject
---@return integer
function Store.method_of(row)
  return math.tointeger(tostring(row.settings):match("method=(%d+)")) or 1
end

---@param text any
---@return table? # nil unless it is a JSON object or list
function Store.decode(text)
  local ok, value = memory.try(json.decode, text)
  return ok and type(value) == "table" and value or nil
end

---@private
---@param failure any
function Store:give_up(failure)
  if self.is_needed then errors.input("cannot read the store %s: %s", self.path, failure) end
  local advice = tostring(failure):find("malformed") and "; move it away to start a new one" or ""
  log.warn("cannot use the store %s (%s), so this run's times are not kept there%s", self.path, failure, advice)
  self.is_writing = false
end

---@param path? string
---@param is_needed? boolean only read it, and fail if that cannot be done
---@return ks.RunStore
function Store.open(path, is_needed)
  local self = setmetatable({ path = path or Store.default_path(), is_needed = is_needed }, Store)
  Store.claim(self.path)
  cache.warn_if_temporary(self.path)
  local is_locked = lfs.attributes(self.path)
    and not (uv.fs_access(self.path, "W") and uv.fs_access(files.parent(self.path), "W"))
  self.is_writing = not (is_needed or is_locked)
  local ok, opened = pcall(database.open, self.path, self.is_writing)
  self.db = ok and opened or nil
  if not ok or is_locked and not is_needed then self:give_up(ok and "it is read-only" or opened) end
  return self
end

---@private
---@param sql string
---@return table[] rows
function Store:read(sql, ...)
  if not self.db then return {} end
  local ok, rows = pcall(self.db.run, self.db, sql, ...)
  if ok then return rows end
  self:give_up(rows)
  return {}
end

---Each is a transaction of its own, so a run that is killed loses only what it had not heard yet.
---@private
---@param sql string
function Store:write(sql, ...)
  if not (self.db and self.is_writing) then return end
  local ok, failure = pcall(self.db.run, self.db, sql, ...)
  if not ok then self:give_up(failure) end
end

---@param kind "measurements"|"rounds"
---@param subject string
---@param code string
---@return table?
function Store:get(kind, subject, code)
  local row = self:read(("SELECT value FROM %s WHERE subject = ? AND code = ?"):format(kind), subject, code)[1]
  return row and Store.decode(row.value)
end

---@param kind "measurements"|"rounds"|"picks"
---@param subject string
---@param code string
---@param value table
---@param replaces any whether it takes the place of one that is there
function Store:put(kind, subject, code, value, replaces)
  self:write(([[INSERT INTO %s VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET value = excluded.value,
    made = excluded.made WHERE ? AND value != excluded.value]]):format(kind), subject, code, json.encode(value),
    os.time(), replaces and 1 or 0)
end

---@param s ks.Subject
---@param checking? table
function Store:add(s, checking)
  self:write([[INSERT INTO subjects VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
    name = excluded.name, key = excluded.key, kernel = excluded.kernel, used = excluded.used,
    checking = coalesce(excluded.checking, checking)]], s.subject, s.work, s.gpu, s.compiler, s.timer, s.cache,
    s.settings, s.name, s.key, s.kernel, checking and json.encode(checking), os.time())
end

---Also notes that it is in use, for pruning by age.
---@param subject string
---@return table? # how its configs were checked
function Store:checking(subject)
  local row = self:read("SELECT checking, used < ? AS is_stale FROM subjects WHERE subject = ?", os.time() - HOUR,
    subject)[1]
  if row and row.is_stale == 1 then self:write("UPDATE subjects SET used = ? WHERE subject = ?", os.time(), subject) end
  return row and Store.decode(row.checking)
end

---@param work string
---@return ks.Subject[] # the same work under any conditions
function Store:others(work)
  return self:read("SELECT subject, gpu, compiler, timer, cache, settings FROM subjects WHERE work = ?", work)
end

---@param device ks.Device
function Store:add_gpu(device)
  local properties = util.merge(device, { index = 0, pci_bus_id = "" })
  self:write([[INSERT INTO gpus VALUES (?, ?) ON CONFLICT DO UPDATE SET properties = excluded.properties
    WHERE properties != excluded.properties]], device.name, json.encode(properties))
end

---@return ks.Device[] # those that something was measured on
function Store:gpus()
  local devices = {}
  for _, row in ipairs(self:read("SELECT properties FROM gpus ORDER BY name")) do
    local device = Store.decode(row.properties) or {}
    devices[#devices + 1] = type(device.name) == "string" and type(device.arch) == "string" and device or nil
  end
  return devices
end

function Store:close()
  if self.db then self.db:close() end
  self.db = nil
end

return Store
