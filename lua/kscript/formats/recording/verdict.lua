-- What the run that made a recording chose; if it did not say, the fastest config.
local config = require("kscript.data.config")
local metrics = require("kscript.metrics")
local result = require("kscript.data.result")
local util = require("kscript.base.util")
local verdict = require("kscript.data.verdict")

---@param outcomes table[]
---@return table? # of those that are equally fast, the one whose config sorts first
local function fastest_of(outcomes)
  local fastest
  for _, outcome in ipairs(outcomes) do
    local time = outcome.time_us or math.huge
    local least = fastest and fastest.time_us or math.huge
    local wins_tie = fastest and time == least and config.key(outcome.config) < config.key(fastest.config)
    if time < least or wins_tie then fastest = outcome end
  end
  return fastest
end

---@param results ks.Result[]
---@param default? ks.Config
---@return ks.Config? pick
---@return string outcome
local function decide_by_intervals(results, default)
  local finalists = util.map(results, function(r)
    local interval = r.interval_us or { r.score, r.score }
    return { result = r, low = interval[1], high = interval[2] }
  end)
  return verdict.decide(finalists, default)
end

---@param kernel ks.Kernel
---@param entry ks.RecordingEntry
---@param outcome_of fun(c: ks.Config?): table?
---@return ks.Verdict
return function(kernel, entry, outcome_of)
  local best = outcome_of(entry.best or nil)
  if entry.best == nil then best = fastest_of(entry.outcomes) end
  local default = outcome_of(kernel.default)
  local listed = { default }
  if best ~= default then listed[#listed + 1] = best end
  local finish = entry.finish
  if finish then listed = finish.results end

  local scoring = metrics.scoring({}, entry.extra_fields or {})
  local results = util.map(listed, function(outcome)
    return result.new(kernel, outcome.config, util.merge(outcome, { origin = "recording" }), scoring)
  end)
  local fields = { results = results, rounds = 0, tried = kernel.space:size(), device = entry.conditions.device }
  fields.dispatch = util.freeze(entry.dispatch)
  fields.pin = entry.pin
  local both_have_times = best and default and best.time_us and default.time_us
  if finish then
    fields.pick = best and best.config
    fields.outcome = finish.outcome
    fields.rounds = finish.rounds
    fields.compiler = finish.compiler
    fields.left = finish.left
  elseif best and default and both_have_times and best.time_us > default.time_us then -- by a goal other than time
    fields.pick = best.config
    fields.outcome = "better"
  else
    fields.pick, fields.outcome = decide_by_intervals(results, kernel.default)
  end
  return verdict.new(kernel, fields)
end
