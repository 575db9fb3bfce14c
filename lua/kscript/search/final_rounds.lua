-- The final rounds of a search. The best of many noisy times is too good to be true, and times taken minutes apart
-- have drifted, so the finalists and the default are timed again, in turns.
local config = require("kscript.data.config")
local errors = require("kscript.base.errors")
local group = require("kscript.search.group")
local interleaved = require("kscript.search.interleaved")
local result = require("kscript.data.result")
local sanitize = require("kscript.search.sanitize")
local util = require("kscript.base.util")
local verdict = require("kscript.data.verdict")

local final_rounds = {}

local DEFAULTS = { finalists = 4, rounds = 9 }

---A result that was timed once: its score's range is what the ends of its interval would score.
---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param whole ks.Result
---@return ks.Finalist
local function as_finalist(runner, kernels, whole)
  if whole.score == math.huge then return { result = whole, low = math.huge, high = math.huge } end
  local ends = util.map({ 1, 2 }, function(side)
    return interleaved.score_with(runner, kernels, whole.parts or { whole }, function(r)
      return r.interval_us and r.interval_us[side] or r.time_us -- other tuners record no interval
    end)
  end)
  return { result = whole, low = math.min(ends[1], ends[2]), high = math.max(ends[1], ends[2]) }
end

---@param r ks.Result
---@return string # the same for results that share a measurement
local function measurement_of(r)
  return config.key(r.same_as or r.config)
end

---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param count integer
---@return ks.Result[] # the default's, then the best of the others; of those that share a measurement, one
function final_rounds.best_so_far(runner, kernels, count)
  local known = {}
  for _, r in ipairs(runner:session(kernels[1]):all_results()) do
    known[#known + 1] = #kernels == 1 and r or group.known(runner, kernels, r.config)
  end
  local default = kernels[1].default
  local chosen = { default and group.known(runner, kernels, default) }
  local is_taken = {}
  if chosen[1] and chosen[1].score < math.huge then is_taken[measurement_of(chosen[1])] = true end
  local wanted = #chosen + count
  for _, r in ipairs(result.fastest_first(known)) do
    if #chosen == wanted or r.score == math.huge then break end
    if not is_taken[measurement_of(r)] and not config.same(r.config, default) then table.insert(chosen, r) end
    is_taken[measurement_of(r)] = true
  end
  return chosen
end

---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param finalists ks.Finalist[]
---@param rounds integer
---@return ks.Verdict[] # one for each kernel
local function judge(runner, kernels, finalists, rounds)
  local pick, outcome = verdict.decide(finalists, kernels[1].default)
  return util.map(kernels, function(kernel, i)
    local results = {}
    for _, finalist in ipairs(finalists) do
      results[#results + 1] = #kernels == 1 and finalist.result or finalist.result.parts[i]
    end
    local session = runner:session(kernel)
    local tried = #session:all_results()
    local has_run = tried > 0 and session.evaluator.has_times
    local twin = session.evaluator:twin()
    return verdict.new(kernel, {
      pick = pick,
      outcome = has_run and outcome or "not run",
      results = results,
      rounds = rounds,
      tried = tried,
      left = session.left,
      device = session.evaluator:device(),
      same_as = twin and twin.name,
      pin = session:pin(),
    })
  end)
end

---The verdicts by the search's own times, for a replay or a run that was stopped.
---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param count? integer
---@return ks.Verdict[]
function final_rounds.untimed(runner, kernels, count)
  local finalists = util.map(final_rounds.best_so_far(runner, kernels, count or DEFAULTS.finalists), function(r)
    return as_finalist(runner, kernels, r)
  end)
  return judge(runner, kernels, finalists, 0)
end

---@param options table
---@return { finalists: integer, rounds: integer }
function final_rounds.settings(options)
  errors.check_keys(options, util.sorted_keys(DEFAULTS), "the options of the rounds")
  local settings = util.merge(DEFAULTS, options)
  for name, value in pairs(settings) do
    if (util.whole(value) or 0) < 1 then errors.blame("%s must be a whole number from 1, not %s", name, value) end
    settings[name] = util.whole(value)
  end
  return settings
end

---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param settings { finalists: integer, rounds: integer }
---@return ks.Verdict[]? # nil if the rounds found a finalist wrong
local function hold_rounds(runner, kernels, settings)
  local working = {}
  local failed = {}
  for _, r in ipairs(final_rounds.best_so_far(runner, kernels, settings.finalists)) do
    if r.status == "ok" then
      table.insert(working, r.config)
    else
      table.insert(failed, as_finalist(runner, kernels, r))
    end
  end
  local timed = working[1] and interleaved.time_group(runner, kernels, working, settings.rounds, true)
  if not timed then return final_rounds.untimed(runner, kernels, settings.finalists) end
  for _, c in ipairs(working) do
    if group.known(runner, kernels, c).status ~= "ok" then return nil end
  end
  return judge(runner, kernels, util.extend(failed, timed), settings.rounds)
end

---@param runner ks.Runner
---@param verdicts ks.Verdict[]
---@return boolean
local function is_pick_rejected(runner, verdicts)
  for _, v in ipairs(verdicts) do
    if v.pick and sanitize.rejects(runner:session(v.kernel), v.pick) then return true end
  end
  return false
end

---When a config is rejected, the rounds are held again with the next best in its place.
---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param options table
---@return ks.Verdict[]
function final_rounds.run(runner, kernels, options)
  local settings = final_rounds.settings(options)
  local default = kernels[1].default
  if default then group.measure(runner, kernels, { default }) end
  while true do
    local verdicts = hold_rounds(runner, kernels, settings)
    if verdicts and not is_pick_rejected(runner, verdicts) then return verdicts end
  end
end

return final_rounds
