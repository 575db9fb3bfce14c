-- The store as a whole, for ks.store: listing, exporting, merging, importing and pruning.
local cache = require("kscript.base.cache")
local claims = require("kscript.base.claims")
local database = require("kscript.store.database")
local entries = require("kscript.data.entries")
local errors = require("kscript.base.errors")
local fields = require("kscript.data.fields")
local files = require("kscript.base.files")
local json = require("kscript.json")
local kernel_type = require("kscript.data.kernel")
local result = require("kscript.data.result")
local schema = require("kscript.store.schema")
local Store = require("kscript.store")
local util = require("kscript.base.util")

local DAY = 86400
local IMPORTED = "recording" -- the compiler of a subject that came from one, which no run looks up

---@alias ks.StoreFilter { kernel: string?, gpu: string?, older_than: number? }

---@class ks.Store
---@field path string
local Archive = { __name = "kscript.Store" }
Archive.__index = Archive

local CHOSEN = [[(?1 IS NULL OR instr(name, ?1) OR instr(key, ?1)) AND (?2 IS NULL OR instr(lower(gpu), lower(?2)))
  AND (?3 IS NULL OR used <= ?3)]]
local LISTED = [[SELECT subject, name, key, gpu, compiler, timer, cache, settings, kernel, checking, used,
  (SELECT count(*) FROM measurements AS m WHERE m.subject = s.subject) AS configs,
  (SELECT value FROM picks AS p WHERE p.subject = s.subject) AS pick
  FROM subjects AS s WHERE ]] .. CHOSEN .. " ORDER BY gpu, name, rowid"

---@param filter? ks.StoreFilter
---@return any ... the values for CHOSEN
local function values_of(filter)
  filter = filter or {}
  errors.check_keys(filter, { "kernel", "gpu", "older_than" }, "a filter")
  return filter.kernel, filter.gpu, filter.older_than and os.time() - filter.older_than * DAY
end

---@param path? string
---@return ks.Store
function Archive.new(path)
  path = path or Store.default_path()
  Store.claim(path)
  cache.warn_if_temporary(path)
  return setmetatable({ path = path }, Archive)
end

---@generic T
---@param path string
---@param is_writing boolean
---@param work fun(db: ks.Database): T
---@return T
local function with(path, is_writing, work)
  local ok, outcome = pcall(function()
    local db <close> = database.open(path, is_writing)
    return work(db)
  end)
  if ok then return outcome end
  if errors.is(outcome) then error(outcome) end
  return errors.input("cannot use the store %s: %s", path, outcome)
end

---@param text any
---@return { best: ks.Config?, finish: table? } # empty if it is damaged
local function pick_of(text)
  local pick = Store.decode(text)
  return schema.is_pick(pick) and pick or {}
end

---@param row table
---@return table # as in a results file; what is damaged is left out
local function kernel_of(row)
  local given = Store.decode(row.kernel) or {}
  local kernel = { name = tostring(row.name), key = tostring(row.key), calls = 1, shape = {} }
  for name, holds in pairs(schema.KERNEL) do
    if given[name] ~= nil and holds(given[name]) then kernel[name] = given[name] end
  end
  return kernel
end

---@param filter? ks.StoreFilter
---@return table[] # a row for each kernel, shape and set of conditions
function Archive:list(filter)
  return with(self.path, false, function(db)
    return util.map(db:run(LISTED, values_of(filter)), function(row)
      local pick = pick_of(row.pick)
      return { name = row.name, key = row.key, shape = kernel_of(row).shape, gpu = row.gpu, compiler = row.compiler,
        timer = row.timer, cache = row.cache, settings = row.settings, configs = row.configs, pick = pick.best,
        pick_us = pick.finish and pick.finish.pick_us, used = util.whole(row.used) or 0 }
    end)
  end)
end

---@param r table
---@return table
local function result_of(r)
  return util.merge(r, { config = json.object(r.config), origin = "store", flags = r.flags or {} })
end

---@param db ks.Database
---@param subject { subject: string, compiler: string }
---@param extra_fields ks.MetricField[]
---@return table[] # the latest measurement of each config
local function results_of(db, subject, extra_fields)
  local is_whole = subject.compiler == IMPORTED and schema.is_result or schema.is_measurement
  local latest = {}
  for _, row in ipairs(db:run("SELECT value FROM measurements WHERE subject = ? ORDER BY made", subject.subject)) do
    local r = Store.decode(row.value)
    if r and is_whole(r, extra_fields) then latest[json.encode(r.config)] = result_of(r) end
  end
  return util.map(util.sorted_keys(latest), function(key)
    return latest[key]
  end)
end

---@param results table[]
---@return ks.Config?
local function fastest_of(results)
  local fastest = { time_us = math.huge }
  for _, r in ipairs(results) do
    if r.time_us and r.time_us < fastest.time_us then fastest = r end
  end
  return fastest.config
end

---@param db ks.Database
---@param row table
---@return ks.Conditions
local function conditions_of(db, row)
  local gpu = db:run("SELECT properties FROM gpus WHERE name = ?", row.gpu)[1]
  return {
    device = util.merge(gpu and Store.decode(gpu.properties), { name = tostring(row.gpu) }),
    timer = tostring(row.timer),
    cache = tostring(row.cache),
    method = Store.method_of(row),
  }
end

---@param db ks.Database
---@param row table
---@return table # as in a results file
local function entry_of(db, row)
  local entry = kernel_of(row)
  local extra_fields = schema.read_fields((Store.decode(row.kernel) or {}).fields) or {}
  entry.fields = fields.describe(extra_fields)
  entry.results = results_of(db, row, extra_fields)
  entry.recorded = conditions_of(db, row)
  local checking = Store.decode(row.checking)
  if checking and schema.is_checking(checking) then
    entry.check = checking.check
    entry.notes = checking.notes
  end
  local pick = pick_of(row.pick)
  if pick.finish then
    entry.finish = util.merge(pick.finish, { results = util.map(pick.finish.results, result_of) })
    entry.best = pick.best
  else
    entry.best = fastest_of(entry.results)
  end
  for _, name in ipairs({ "shape", "meta", "default", "best" }) do
    entry[name] = entries.object(entry[name])
  end
  return entry
end

---@param filter? ks.StoreFilter
---@return table # in the form of a results file; each kernel's `recorded` has its own conditions
function Archive:report(filter)
  local kernels = with(self.path, false, function(db)
    return util.map(db:run(LISTED, values_of(filter)), function(row)
      return entry_of(db, row)
    end)
  end)
  local conditions = util.plain(kernels[1] and kernels[1].recorded or { device = { name = "no GPU" } })
  for _, kernel in ipairs(kernels) do
    local own = kernel.recorded
    if own.device.name ~= conditions.device.name then conditions.device = { name = "several GPUs" } end
    if own.timer ~= conditions.timer then conditions.timer = "mixed" end
    conditions.method = math.min(conditions.method, own.method)
    if own.cache ~= conditions.cache then conditions.cache = "mixed" end
  end
  return util.merge(conditions, { format = entries.FORMAT, version = entries.VERSION, kernels = kernels })
end

---Takes in another store's rows. Where both have one, the later stays.
---@param path string
---@param filter? ks.StoreFilter
---@return integer # the measurements that were added or replaced
function Archive:merge(path, filter)
  if not files.is_file(path) then errors.input("there is no store %s", path) end
  if claims.identity(path) == claims.identity(self.path) then errors.input("%s cannot be merged into itself", path) end
  local is_empty = not Archive.new(path):list(filter)[1] -- and it is a store
  return with(self.path, true, function(db)
    if is_empty then return 0 end
    local chosen = "SELECT subject FROM other.subjects WHERE " .. CHOSEN
    local changed = {}
    db:run("ATTACH ? AS other", database.uri(path, false))
    database.transaction(db, function()
      db:run(([[INSERT INTO subjects SELECT * FROM other.subjects WHERE %s ON CONFLICT DO UPDATE SET
        used = max(used, excluded.used), checking = coalesce(checking, excluded.checking)]]):format(CHOSEN),
        values_of(filter))
      db:run("INSERT OR IGNORE INTO gpus SELECT * FROM other.gpus WHERE name IN (SELECT gpu FROM subjects)")
      for _, kind in ipairs(database.OF_SUBJECTS) do
        changed[kind] = select(2, db:run(([[INSERT INTO %s SELECT * FROM other.%s WHERE subject IN (%s)
          ON CONFLICT DO UPDATE SET value = excluded.value, made = excluded.made WHERE excluded.made > made]])
          :format(kind, kind, chosen), values_of(filter)))
      end
    end)
    return changed.measurements
  end)
end

---@param db ks.Database
---@param kernel ks.Kernel
---@param recorded ks.Recorded
---@return integer # how many measurements it has
local function import_kernel(db, kernel, recorded)
  local conditions = recorded.conditions
  local described = entries.kernel(kernel)
  local subject = cache.key({ IMPORTED, conditions, kernel.name, kernel.key, described.shape })
  local settings = ("method=%d"):format(conditions.method or result.METHOD) -- another tuner's has none to outdate
  db:run("INSERT OR REPLACE INTO subjects VALUES (?1, ?1, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?)", subject,
    conditions.device.name, IMPORTED, conditions.timer or "unknown", conditions.cache or "unknown", settings,
    kernel.name, kernel.key, json.encode(described), os.time())
  local configs = kernel.candidates
  for _, c in ipairs(configs) do
    local row = util.merge(recorded.outcome_of(c), { config = entries.object(c) })
    row.origin = nil
    db:run("INSERT OR REPLACE INTO measurements VALUES (?, ?, ?, ?)", subject, cache.key(row.config), json.encode(row),
      os.time())
  end
  return #configs
end

---Takes in recordings. They lack the store's keys, so their times are never hits, and only give hints to searches.
---@param kernels ks.Kernel[]
---@return integer # the measurements that were added or replaced
function Archive:import(kernels)
  if not util.is_list(kernels) then errors.blame("import takes a list of kernels from ks.open") end
  for _, kernel in ipairs(kernels) do
    if not kernel_type.recorded(kernel) then errors.input("%s is not from a recording", kernel.name) end
  end
  return with(self.path, true, function(db)
    local count = 0
    database.transaction(db, function()
      for _, kernel in ipairs(kernels) do
        local recorded = not kernel.unsupported and kernel_type.recorded(kernel)
        if recorded then count = count + import_kernel(db, kernel, recorded) end
      end
    end)
    return count
  end)
end

---@param filter? ks.StoreFilter
---@return integer # the measurements that were removed
function Archive:prune(filter)
  if not files.is_file(self.path) then return 0 end
  return with(self.path, true, function(db)
    local removed = {}
    database.transaction(db, function()
      db:run("DELETE FROM subjects WHERE " .. CHOSEN, values_of(filter))
      for _, kind in ipairs(database.OF_SUBJECTS) do
        local orphans = ("DELETE FROM %s WHERE subject NOT IN (SELECT subject FROM subjects)"):format(kind)
        removed[kind] = select(2, db:run(orphans))
      end
      db:run("DELETE FROM gpus WHERE name NOT IN (SELECT gpu FROM subjects)")
    end)
    pcall(db.run, db, "VACUUM") -- it only gives the room back, and needs some to do so
    return removed.measurements
  end)
end

return Archive
