-- What the store has for one subject, which is a kernel at one shape under one set of conditions.
local config = require("kscript.data.config")
local entries = require("kscript.data.entries")
local fields = require("kscript.data.fields")
local json = require("kscript.json")
local keys = require("kscript.store.keys")
local metrics = require("kscript.metrics")
local result = require("kscript.data.result")
local schema = require("kscript.store.schema")
local Store = require("kscript.store")
local util = require("kscript.base.util")

local NOT_MEASURED = { "status", "message", "timer", "flags", "same_as", "digest", "limits", "dissent" }

---@class ks.StoredResults
---@field subject ks.Subject
---@field checking? ks.Checking
---@field private store ks.RunStore
---@field private kernel ks.Kernel
---@field private device ks.Device
---@field private limits table<string, any> this run's timeouts, by option
---@field private extra_fields ks.MetricField[]
---@field private columns string[] what a row keeps of an outcome
---@field private added table<string, string> the subjects that the store has been given, by timer
local StoredResults = {}
StoredResults.__index = StoredResults

---@param store ks.RunStore
---@param subject ks.Subject
---@param kernel ks.Kernel
---@param method ks.Method
---@param limits table<string, any>
---@return ks.StoredResults
function StoredResults.new(store, subject, kernel, method, limits)
  local extra_fields = metrics.fields_of(method.metrics)
  local columns = util.plain(NOT_MEASURED)
  for _, field in ipairs(metrics.scoring({}, extra_fields).fields) do
    if not field.is_derived then table.insert(columns, field.name) end
  end
  local self = { store = store, subject = subject, kernel = kernel, device = method.device, limits = limits,
    extra_fields = extra_fields, columns = columns, added = {} }
  return setmetatable(self, StoredResults)
end

---Times that events took in place of CUPTI are kept as events' times.
---@private
---@param timer? string
---@return string subject which the store now has a row for
function StoredResults:added_under(timer)
  timer = timer or self.subject.timer
  if self.added[timer] then return self.added[timer] end
  local entry = entries.kernel(self.kernel)
  entry.fields = fields.describe(self.extra_fields)
  local subject = keys.under_timer(self.subject, timer, self.device)
  subject.name = self.kernel.name
  subject.key = self.kernel.key
  subject.kernel = json.encode(entry)
  self.store:add_gpu(self.device)
  self.store:add(subject, self.checking)
  self.added[timer] = subject.subject
  return subject.subject
end

---It is stored with the next row.
---@param checking ks.Checking
function StoredResults:set_checking(checking)
  if checking == self.checking then return end
  local is_same = self.checking and json.encode(self.checking) == json.encode(checking)
  self.checking = checking
  if not is_same then self.added = {} end
end

---@private
---@param c ks.Config
---@param outcome table
---@return table
function StoredResults:row_of(c, outcome)
  local row = { config = entries.object(c) }
  for _, name in ipairs(self.columns) do
    row[name] = util.plain(outcome[name])
  end
  return row
end

---@private
---@param row any
---@param c ks.Config
---@return ks.Outcome? # unless it is damaged, or is a timeout under a lower limit than this run's
function StoredResults:outcome_of(row, c)
  if not (schema.is_measurement(row, self.extra_fields) and config.same(row.config, c)) then return nil end
  for name, seconds in pairs(row.limits or {}) do
    if self.limits[name] > seconds then return nil end
  end
  if not self.checking then
    local checking = self.store:checking(self.subject.subject)
    if schema.is_checking(checking) then self.checking = checking end
  end
  if row.time_us and not self.checking then return nil end -- a time goes with how it was checked
  row.origin = "store"
  return row
end

---@param key string
---@param c ks.Config
---@return ks.Outcome?
function StoredResults:get(key, c)
  return self:outcome_of(self.store:get("measurements", self.subject.subject, key), c)
end

---@param key string
---@param c ks.Config
---@param outcome ks.Outcome
---@param replaces any whether it takes the place of one that is there
function StoredResults:put(key, c, outcome, replaces)
  self.store:put("measurements", self:added_under(outcome.timer), key, self:row_of(c, outcome), replaces)
end

---@param key string
---@param configs ks.Config[] that of each turn
---@return ks.Outcome[]?
function StoredResults:get_rounds(key, configs)
  local rows = self.store:get("rounds", self.subject.subject, key) or {}
  local outcomes = {}
  for i, c in ipairs(configs) do
    outcomes[i] = self:outcome_of(rows[i], c)
    if not outcomes[i] then return nil end
  end
  return outcomes
end

---Rounds are kept only if none met a passing failure, and one timer took them all.
---@param key string
---@param configs ks.Config[] that of each turn
---@param outcomes ks.Outcome[]
function StoredResults:put_rounds(key, configs, outcomes)
  local timer = outcomes[1].timer
  local rows = {}
  for i, outcome in ipairs(outcomes) do
    if outcome.transient or (outcome.timer or timer) ~= timer then return end
    rows[i] = self:row_of(configs[i], outcome)
  end
  self.store:put("rounds", self:added_under(timer), key, rows, true)
end

---@param name string which no hash of rounds can be
---@return table?
function StoredResults:get_steering(name)
  return self.store:get("rounds", self.subject.subject, name)
end

---@param name string
---@param value table
function StoredResults:put_steering(name, value)
  self.store:put("rounds", self:added_under(), name, value, true)
end

---Keeps the latest pick, for listing and exporting the store. A run works its own out again, by its own goal.
---@param v ks.Verdict
function StoredResults:put_pick(v)
  local finish = entries.verdict(v, function(r)
    return self:row_of(r.config, r)
  end)
  local subject = self.subject.subject
  local timer = v.result and v.result.timer
  if timer and timer ~= self.subject.timer then subject = self:added_under(timer) end
  self.store:put("picks", subject, "", { best = v.pick and entries.object(v.pick), finish = finish }, true)
end

---@return string[] # the other conditions under which the store has this work
function StoredResults:other_conditions()
  local differences = {}
  for _, other in ipairs(self.store:others(self.subject.work)) do
    if Store.method_of(other) < result.METHOD then
      differences["an earlier release's checks and times, which no longer count"] = true
    else
      for _, name in ipairs(keys.CONDITIONS) do
        if other[name] ~= self.subject[name] then differences[("%s '%s'"):format(name, other[name])] = true end
      end
    end
  end
  return util.sorted_keys(differences)
end

return StoredResults
