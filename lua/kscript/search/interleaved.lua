-- Times configs in turns, over several rounds, so that whatever drifts meanwhile falls on all of them alike. Each
-- config's rounds then make one result, and a range for its score.
local config = require("kscript.data.config")
local core = require("kscript.core")
local fields = require("kscript.data.fields")
local group = require("kscript.search.group")
local metrics = require("kscript.metrics")
local result = require("kscript.data.result")
local util = require("kscript.base.util")

local interleaved = {}

local HALF_TICK_US = core.tick_us / 2 -- times one step apart may be all but equal
-- These hold for all the rounds if they do for one. Any other flag is worked out again.
local LASTING_FLAGS = { throttled = true, shared_gpu = true, filtered = true, with_resets = true,
  back_to_back = true, host_bound = true }

---@param rounds ks.Result[]
---@return string[]
local function lasting_flags(rounds)
  local flags = {}
  for _, round in ipairs(rounds) do
    for _, flag in ipairs(round.flags) do
      flags[flag] = LASTING_FLAGS[flag]
    end
  end
  return util.sorted_keys(flags)
end

---@param session ks.Session
---@param c ks.Config
---@return table # what the metrics gave when it was first measured
local function first_measured(session, c)
  local first = session.results[config.key(c)]
  local values = {}
  if util.find(first.flags, "with_resets") then values.flags = { "with_resets" } end
  for _, field in ipairs(session.extra_fields) do
    values[field.name] = first[field.name]
  end
  return values
end

---@param session ks.Session
---@param rounds ks.Result[] of one config
---@return ks.Result # a failure, if any round was
local function combined(session, rounds)
  for _, round in ipairs(rounds) do
    if not round.time_us then return round end
  end
  local c = rounds[1].config
  local outcome = util.merge(rounds[1], { flags = lasting_flags(rounds) })
  if not session:scores_by_metrics() then result.add_values(outcome, first_measured(session, c)) end
  result.add_values(outcome, fields.over_rounds(metrics.standard_fields, rounds))
  result.add_values(outcome, fields.over_rounds(session.extra_fields, rounds))
  for _, metric in ipairs(metrics.standard) do
    if metric.over_rounds then result.add_values(outcome, metric.over_rounds(rounds)) end
  end
  table.sort(outcome.flags)
  return session:result_of(c, outcome)
end

---What a config would score with other times.
---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param parts ks.Result[] one for each kernel
---@param time_of fun(r: ks.Result): number? is asked about those that have a time
---@return number
function interleaved.score_with(runner, kernels, parts, time_of)
  local is_by_time = not (runner.options.objective or runner.options.combine)
  local changed = util.map(parts, function(r, i)
    local time_us = r.time_us and time_of(r)
    if is_by_time then return { score = r.score < math.huge and time_us or math.huge } end
    return runner:session(kernels[i]):result_of(r.config, util.merge(r, { time_us = time_us }))
  end)
  return group.score(runner, kernels, changed)
end

---@param lists any[][]
---@param index integer
---@return any[] # that item of each
local function column(lists, index)
  return util.map(lists, function(list)
    return list[index]
  end)
end

---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param rounds ks.Result[][] of one config, by kernel and round
---@return number low
---@return number high
local function range_of(runner, kernels, rounds)
  local least, most = math.huge, -math.huge
  for _, shift in ipairs({ -HALF_TICK_US, HALF_TICK_US }) do
    local function shifted(r)
      return r.time_us + shift
    end
    local scores = util.map(rounds[1], function(_, round)
      return interleaved.score_with(runner, kernels, column(rounds, round), shifted)
    end)
    local _, low, high = core.median(scores)
    least = math.min(least, low)
    most = math.max(most, high)
  end
  return least, most
end

---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param configs ks.Config[] that have worked for every kernel
---@param count integer of rounds
---@param stored? boolean rounds from the store will do
---@return ks.Finalist[]? # nil if the run was stopped, or nothing can be timed again
function interleaved.time_group(runner, kernels, configs, count, stored)
  local rounds = {} -- by kernel, config and round
  for k, kernel in ipairs(kernels) do
    rounds[k] = runner:session(kernel):time_interleaved(configs, count, stored)
    if not rounds[k] then return nil end
  end
  return util.map(configs, function(c, i)
    local own = column(rounds, i)
    local parts = util.map(kernels, function(kernel, k)
      local session = runner:session(kernel)
      local r = combined(session, own[k])
      if r.status == "wrong_result" then session:reject(c, r, true) end
      return r
    end)
    local whole = group.result(runner, kernels, c, parts)
    local low, high = range_of(runner, kernels, own)
    return { result = whole, low = low, high = high }
  end)
end

---@param runner ks.Runner
---@param kernel ks.Kernel
---@param results ks.Result[]
---@param count integer of rounds
---@param stored? boolean
---@return ks.Result[]? # with those that worked timed again, if they can be; nil if the run was stopped
function interleaved.time_again(runner, kernel, results, count, stored)
  local working = util.filter(results, function(r)
    return r.status == "ok"
  end)
  if not working[1] then return results end
  local configs = util.map(working, function(r)
    return r.config
  end)
  local timed = interleaved.time_group(runner, { kernel }, configs, count, stored)
  if not timed and runner.stopped then return nil end
  if not timed then return results end
  return util.map(results, function(r)
    local position = util.find(working, r)
    return position and timed[position].result or r
  end)
end

return interleaved
