-- The finish of a search. The best of many noisy times is too good to be true, and times taken
-- minutes apart have drifted, so the finalists and the default are timed again, in turns.
local config = require("kscript.data.config")
local core = require("kscript.core")
local errors = require("kscript.base.errors")
local group = require("kscript.search.group")
local kernel_type = require("kscript.data.kernel")
local result = require("kscript.data.result")
local sanitizing = require("kscript.search.sanitize")
local timer = require("kscript.gpu.timer")
local util = require("kscript.base.util")
local verdict = require("kscript.data.verdict")

local finish = {}

local DEFAULTS = { finalists = 4, rounds = 9 }
local HALF_TICK_US = core.tick_us / 2 -- times one step apart may be all but equal

---@param runner ks.Runner
---@param kernel ks.Kernel
---@param rounds ks.Result[] of one config
---@return ks.Result # with the median of their times; a failure, if any was
local function pooled(runner, kernel, rounds)
  local times, samples, flags = {}, 0, {}
  for i, r in ipairs(rounds) do
    if not r.time_us then return r end
    times[i], samples = r.time_us, samples + r.samples
    for _, flag in ipairs(r.flags) do
      flags[flag] = flag == "throttled" or flag == "shared_gpu" or flag == "filtered" or nil
    end
  end
  local median, low, high = core.median(times)
  flags.noisy = timer.is_wide(median, low, high) or nil
  local outcome = { time_us = median, interval_us = { low, high }, samples = samples, flags = util.sorted_keys(flags) }
  return result.new(kernel, rounds[1].config, util.merge(rounds[1], outcome), runner)
end

---What a config would score with other times.
---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param parts ks.Result[] one for each kernel
---@param time_of fun(r: ks.Result): number?
---@return number
local function score_with(runner, kernels, parts, time_of)
  local is_by_time = not (runner.options.objective or runner.options.combine)
  return group.score(runner, kernels, util.map(parts, function(r, i)
    if is_by_time then return { score = r.score < math.huge and time_of(r) or math.huge } end
    return result.new(kernels[i], r.config, util.merge(r, { time_us = r.time_us and time_of(r) }), runner)
  end))
end

---A result that was timed once: its score's range is what the ends of its interval would score.
---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param whole ks.Result
---@return ks.Entrant
local function entrant_of(runner, kernels, whole)
  if whole.score == math.huge then return { result = whole, low = math.huge, high = math.huge } end
  local ends = util.map({ 1, 2 }, function(side)
    return score_with(runner, kernels, whole.parts or { whole }, function(r)
      return r.interval_us and r.interval_us[side]
    end)
  end)
  return { result = whole, low = math.min(ends[1], ends[2]), high = math.max(ends[1], ends[2]) }
end

---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param rounds ks.Result[][] of one config, by kernel and round
---@return number low
---@return number high
local function range_of(runner, kernels, rounds)
  local least, most = math.huge, -math.huge
  for _, shift in ipairs({ -HALF_TICK_US, HALF_TICK_US }) do
    local _, low, high = core.median(util.map(rounds[1], function(_, round)
      local parts = util.map(rounds, function(of_kernel)
        return of_kernel[round]
      end)
      return score_with(runner, kernels, parts, function(r)
        return r.time_us + shift
      end)
    end))
    least, most = math.min(least, low), math.max(most, high)
  end
  return least, most
end

---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param count integer
---@return ks.Result[] # the default's, then the best of the others; of those that share a measurement, one
local function finalists(runner, kernels, count)
  local default, known, taken = kernels[1].default, {}, {}
  for _, r in ipairs(runner:results(kernels[1])) do
    known[#known + 1] = #kernels == 1 and r or group.known(runner, kernels, r.config)
  end
  local chosen = { default and group.known(runner, kernels, default) }
  local wanted = #chosen + count
  local function identity(r)
    return config.key(r.same_as or r.config)
  end
  for _, r in ipairs(util.extend({ chosen[1] }, result.fastest_first(known))) do
    if #chosen == wanted then break end
    if r.score < math.huge and not taken[identity(r)] and not config.same(r.config, default) then
      table.insert(chosen, r)
    end
    taken[identity(r)] = taken[identity(r)] or r.score < math.huge
  end
  return chosen
end

---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param entrants ks.Entrant[]
---@param rounds integer
---@return ks.Verdict[] # one for each kernel
local function judge(runner, kernels, entrants, rounds)
  local pick, outcome = verdict.decide(entrants, kernels[1].default)
  return util.map(kernels, function(kernel, i)
    local results = {}
    for _, entrant in ipairs(entrants) do
      results[#results + 1] = #kernels == 1 and entrant.result or entrant.result.parts[i]
    end
    local tried, recorded = #runner:results(kernel), kernel_type.lowering(kernel).recorded
    local twin = runner:session(kernel):twin()
    local has_run = tried > 0 and (recorded or not runner.options.compile_only)
    return verdict.new(kernel, { pick = pick, outcome = has_run and outcome or "not run", results = results,
      rounds = rounds, tried = tried, device = recorded and recorded.device or runner:device_if_known(),
      same_as = twin and twin.name })
  end)
end

---The verdicts by the search's own times, for a replay or a run that was stopped.
---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param count? integer
---@return ks.Verdict[]
function finish.untimed(runner, kernels, count)
  return judge(runner, kernels, util.map(finalists(runner, kernels, count or DEFAULTS.finalists), function(r)
    return entrant_of(runner, kernels, r)
  end), 0)
end

---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param configs ks.Config[] that have worked for every kernel
---@param count integer
---@param stored? boolean rounds from the store will do
---@return ks.Entrant[]? # nil if the run was stopped
local function retime(runner, kernels, configs, count, stored)
  local rounds = {} -- by kernel, config and round
  for k, kernel in ipairs(kernels) do
    rounds[k] = runner:take_turns(kernel, configs, count, stored)
    if not rounds[k] then return nil end
  end
  return util.map(configs, function(c, i)
    local own = util.map(rounds, function(of_kernel)
      return of_kernel[i]
    end)
    local whole = group.result(runner, kernels, c, util.map(kernels, function(kernel, k)
      local r = pooled(runner, kernel, own[k])
      if r.status == "wrong_result" then runner:session(kernel):reject(c, r, true) end
      return r
    end))
    local low, high = range_of(runner, kernels, own)
    return { result = whole, low = low, high = high }
  end)
end

---@param runner ks.Runner
---@param kernel ks.Kernel
---@param results ks.Result[]
---@param count integer
---@param stored? boolean
---@return ks.Result[]? # with those that worked timed again; nil if the run was stopped
function finish.in_turns(runner, kernel, results, count, stored)
  local working = util.filter(results, function(r)
    return r.status == "ok"
  end)
  if not working[1] then return results end
  local entrants = retime(runner, { kernel }, util.map(working, function(r)
    return r.config
  end), count, stored)
  return entrants and util.map(results, function(r)
    return r.status == "ok" and entrants[util.find(working, r)].result or r
  end)
end

---@param options table
---@return { finalists: integer, rounds: integer }
function finish.settings(options)
  errors.check_keys(options, util.sorted_keys(DEFAULTS), "the finish's options")
  local settings = util.merge(DEFAULTS, options)
  for name, value in pairs(settings) do
    settings[name] = (util.whole(value) or 0) >= 1 and util.whole(value)
      or errors.blame("%s must be a whole number from 1, not %s", name, value)
  end
  return settings
end

---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param settings { finalists: integer, rounds: integer }
---@return ks.Verdict[]? # nil if the rounds found a finalist wrong
local function hold_rounds(runner, kernels, settings)
  local working, failed = {}, {}
  for _, r in ipairs(finalists(runner, kernels, settings.finalists)) do
    if r.status == "ok" then
      table.insert(working, r.config)
    else
      table.insert(failed, entrant_of(runner, kernels, r))
    end
  end
  local is_live = working[1] and not kernel_type.lowering(kernels[1]).replay
  local entrants = is_live and retime(runner, kernels, working, settings.rounds, true)
  if not entrants then return finish.untimed(runner, kernels, settings.finalists) end
  for _, c in ipairs(working) do
    if group.known(runner, kernels, c).status ~= "ok" then return nil end
  end
  return judge(runner, kernels, util.extend(failed, entrants), settings.rounds)
end

---@param runner ks.Runner
---@param verdicts ks.Verdict[]
---@return boolean
local function is_pick_rejected(runner, verdicts)
  for _, v in ipairs(verdicts) do
    if v.pick and sanitizing.rejects(runner, v.kernel, v.pick) then return true end
  end
  return false
end

---When a config is rejected, the rounds are held again with the next best in its place.
---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param options table
---@return ks.Verdict[]
function finish.run(runner, kernels, options)
  local settings, default = finish.settings(options), kernels[1].default
  if default then group.measure(runner, kernels, { default }) end
  while true do
    local verdicts = hold_rounds(runner, kernels, settings)
    if verdicts and not is_pick_rejected(runner, verdicts) then return verdicts end
  end
end

return finish
