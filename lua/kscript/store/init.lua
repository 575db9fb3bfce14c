-- The store as a run uses it: looking up and adding one row at a time. A damaged row counts as a miss. A store that
-- cannot be used gives a warning, or an error if the run reads all of its times from the store.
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
---@field history? string a hash of what is replayed into L2. It is a condition that has no column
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

---Stops any output from overwriting a store, or the files that SQLite makes beside it.
---@param path string
function Store.claim(path)
  claims.input(path, "which is the store")
  for _, suffix in ipairs({ "-wal", "-shm", "-journal" }) do
    claims.input(path .. suffix, "which is a part of the store")
  end
end

---@param row { settings: any } of a subject
---@return integer # the version of the measuring method that its times were taken with
function Store.method_of(row)
  local digits = tostring(row.settings):match("method=(%d+)")
  return math.tointeger(digits) or 1
end

---@param text any
---@return table? # nil unless it is a JSON object or list
function Store.decode(text)
  local ok, value = memory.try(json.decode, text)
  if not ok or type(value) ~= "table" then return nil end
  return value
end

---@private
---@param failure any
function Store:give_up(failure)
  if self.is_needed then errors.input("cannot read the store %s: %s", self.path, failure) end
  local advice = tostring(failure):find("malformed") and "; move it away to start a new one" or ""
  log.warn("cannot use the store %s (%s), so this run's times are not kept there%s", self.path, failure, advice)
  self.is_writing = false
end

---@param path string
---@return boolean # whether it exists, and either it or its folder cannot be written
local function is_read_only(path)
  if not lfs.attributes(path) then return false end
  return not (uv.fs_access(path, "W") and uv.fs_access(files.parent(path), "W"))
end

---@param path? string
---@param is_needed? boolean only read it, and fail if that cannot be done
---@return ks.RunStore
function Store.open(path, is_needed)
  local self = setmetatable({ path = path or Store.default_path(), is_needed = is_needed }, Store)
  Store.claim(self.path)
  cache.warn_if_temporary(self.path)
  local read_only = is_read_only(self.path)
  self.is_writing = not (is_needed or read_only)
  local ok, opened = pcall(database.open, self.path, self.is_writing)
  if not ok then
    self:give_up(opened)
    return self
  end
  self.db = opened
  if read_only and not is_needed then self:give_up("it is read-only") end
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

---Each write is a transaction of its own, so a run that is killed loses only the results that had not arrived.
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
  local sql = ("SELECT value FROM %s WHERE subject = ? AND code = ?"):format(kind)
  local row = self:read(sql, subject, code)[1]
  return row and Store.decode(row.value)
end

---@param kind "measurements"|"rounds"|"picks"
---@param subject string
---@param code string
---@param value table
---@param replaces any whether it takes the place of one that is there
function Store:put(kind, subject, code, value, replaces)
  local sql = [[INSERT INTO %s VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET value = excluded.value,
    made = excluded.made WHERE ? AND value != excluded.value]]
  self:write(sql:format(kind), subject, code, json.encode(value), os.time(), replaces and 1 or 0)
end

---@param s ks.Subject
---@param checking? table
function Store:add(s, checking)
  local sql = [[INSERT INTO subjects VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
    name = excluded.name, key = excluded.key, kernel = excluded.kernel, used = excluded.used,
    checking = coalesce(excluded.checking, checking)]]
  local checking_text = checking and json.encode(checking)
  self:write(sql, s.subject, s.work, s.gpu, s.compiler, s.timer, s.cache, s.settings, s.name, s.key, s.kernel,
    checking_text, os.time())
end

---Also marks the subject as used, at most once an hour, for pruning by age.
---@param subject string
---@return table? # how its configs were checked
function Store:checking(subject)
  local sql = "SELECT checking, used < ? AS is_stale FROM subjects WHERE subject = ?"
  local row = self:read(sql, os.time() - HOUR, subject)[1]
  if not row then return nil end
  if row.is_stale == 1 then self:write("UPDATE subjects SET used = ? WHERE subject = ?", os.time(), subject) end
  return Store.decode(row.checking)
end

---@param work string
---@return ks.Subject[] # the same work under any conditions
function Store:others(work)
  return self:read("SELECT subject, gpu, compiler, timer, cache, settings FROM subjects WHERE work = ?", work)
end

---@return { subject: string, name: string }[] # all of them, the most recently used first
function Store:subjects()
  return self:read("SELECT subject, name FROM subjects ORDER BY used DESC, subject")
end

---@param subject string
---@return { gpu: string, kernel: string }?
function Store:subject(subject)
  return self:read("SELECT gpu, kernel FROM subjects WHERE subject = ?", subject)[1]
end

---@param subject string
---@return { value: string }[]
function Store:measurements(subject)
  return self:read("SELECT value FROM measurements WHERE subject = ? ORDER BY code", subject)
end

---@param device ks.Device
function Store:add_gpu(device)
  local properties = util.merge(device, { index = 0, pci_bus_id = "" })
  local sql = [[INSERT INTO gpus VALUES (?, ?) ON CONFLICT DO UPDATE SET properties = excluded.properties
    WHERE properties != excluded.properties]]
  self:write(sql, device.name, json.encode(properties))
end

---@return ks.Device[] # those that something was measured on
function Store:gpus()
  local devices = {}
  for _, row in ipairs(self:read("SELECT properties FROM gpus ORDER BY name")) do
    local device = Store.decode(row.properties) or {}
    local is_intact = type(device.name) == "string" and type(device.arch) == "string"
    if is_intact then table.insert(devices, device) end
  end
  return devices
end

function Store:close()
  if self.db then self.db:close() end
  self.db = nil
end

return Store
