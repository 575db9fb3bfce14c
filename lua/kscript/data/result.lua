-- Results: what is known about one config, read-only.
local config = require("kscript.data.config")
local errors = require("kscript.base.errors")
local util = require("kscript.base.util")

local result = {}

---@alias ks.Status "ok"|"compiled"|"compile_error"|"launch_error"|"wrong_result"|"crash"|"timeout"

---Each metric adds its own fields; see metrics/.
---@class ks.Result
---@field config ks.Config
---@field status ks.Status
---@field origin "measured"|"store"|"recording"
---@field score number the time, or what the objective makes of the result; math.huge for a failure
---@field message? string
---@field timer? string
---@field device? integer which GPU it is from, in a run with several
---@field flags string[]
---@field same_as? ks.Config the config, with the same code and launch, whose measurement this shares
---@field parts? ks.Result[] for a group of kernels, the result of each
---@field [string] any

---What an evaluator, a worker or a file says of one config. A result is made from it.
---@class ks.Outcome
---@field status ks.Status
---@field message? string
---@field transient? boolean a failure that may be gone the next time, and so is not stored
---@field limits? table<string, number> of a timeout: the option that it ran into, in seconds
---@field digest? string of its outputs, for --bitwise
---@field dissent? ks.Dissent
---@field [string] any a result's other fields

---What turns one kernel's outcomes into results.
---@class ks.Scoring
---@field fields ks.MetricField[]
---@field metrics ks.Metric[] those that derive fields are asked to
---@field objective? fun(result: ks.Result, kernel: ks.Kernel): number
---@field device? fun(): table? the GPU that they are measured on

-- The way of compiling, checking and timing. Raise it when a change makes earlier results wrong: they then still open,
-- and are no longer hits in the store. Results that name no method are of the first.
result.METHOD = 2
result.STATUSES = { "ok", "compiled", "compile_error", "launch_error", "wrong_result", "crash", "timeout" }

local NOT_MEASURED = { "status", "origin", "message", "timer", "same_as", "device" }

---@param score any
---@param source function the recipe's, that returned it
---@param c ks.Config
---@return number
function result.check_score(score, source, c)
  if type(score) == "number" and score > -math.huge then return score end
  local info = debug.getinfo(source, "S")
  local place = { file = info.source:gsub("^[@=]", ""), line = info.linedefined }
  local text = "a score must be a number, but this gave %s for %s; math.huge rejects a config"
  return errors.at(place, text, score, config.format(c))
end

---@param values table a result's fields so far
---@param more table what a metric gave; its `flags` are added to those that are there
function result.add_values(values, more)
  for name, value in pairs(more) do
    if name ~= "flags" then values[name] = value end
  end
  for _, flag in ipairs(more.flags or {}) do
    if not util.find(values.flags, flag) then table.insert(values.flags, flag) end
  end
end

---@param values table
---@param kernel ks.Kernel
---@param objective? function
---@return number
local function score_of(values, kernel, objective)
  if not values.time_us or util.find(values.flags, "filtered") then return math.huge end
  if not objective then return values.time_us end
  values.score = values.time_us
  local score = errors.guard(objective, util.freeze(values), kernel)
  return result.check_score(score, objective, values.config)
end

---@param kernel ks.Kernel
---@param c ks.Config
---@param outcome ks.Outcome
---@param scoring ks.Scoring
---@return ks.Result
function result.new(kernel, c, outcome, scoring)
  local values = { config = c, flags = util.plain(outcome.flags or {}) }
  for _, name in ipairs(NOT_MEASURED) do
    values[name] = outcome[name]
  end
  values.origin = values.origin or "measured"
  for _, field in ipairs(scoring.fields) do
    if not field.is_derived then values[field.name] = outcome[field.name] end
  end
  local device = scoring.device and scoring.device()
  for _, metric in ipairs(scoring.metrics) do
    if metric.derive then result.add_values(values, metric.derive(values, kernel, device)) end
  end
  values.score = score_of(values, kernel, scoring.objective)
  return util.freeze(values)
end

---@param results ks.Result[]
---@return ks.Result[] # a new list: times in order, then the rest as they were
function result.fastest_first(results)
  return util.sorted_by(results, function(r)
    return r.score
  end)
end

---Whether two times cannot be told apart, because their intervals overlap.
---@param a ks.Result
---@param b ks.Result
---@return boolean
function result.tie(a, b)
  local x, y = a.interval_us, b.interval_us
  return x ~= nil and y ~= nil and x[1] <= y[2] and y[1] <= x[2]
end

return result
