-- ks.time_in_turns: runs a command in two ways, in turns, and compares the GPU time of its runs.
local config = require("kscript.data.config")
local errors = require("kscript.base.errors")
local external = require("kscript.external")
local gain = require("kscript.external.gain")
local log = require("kscript.base.log")
local util = require("kscript.base.util")

local OPTIONS = { "before", "after", "rounds", "min_gain", "give_up" }
local SIDES = { "before", "after" }
-- These take as long as the host and its bus let them, whatever the kernels are.
local HOST_COPIES = { ["Memcpy HtoD"] = true, ["Memcpy DtoH"] = true, ["Memcpy HtoH"] = true }
local LEFT_OUT = "host copy"

---@class ks.TurnOptions
---@field before ks.ExecuteOptions
---@field after ks.ExecuteOptions
---@field rounds integer
---@field min_gain? number
---@field give_up? fun(so_far: ks.Turns): boolean

---@class ks.TimedRun
---@field gpu_us number
---@field launches integer
---@field seconds number
---@field steady_busy number of the busiest GPU
---@field by_category table<string, number> microseconds
---@field changed? ks.Changed

---@class ks.TurnFailure
---@field side "before"|"after"
---@field code integer
---@field message string

---@class ks.Turns
---@field before table
---@field after table
---@field rounds integer
---@field confidence number
---@field gain number
---@field gain_interval? number[]
---@field outcome "faster"|"slower"|"same"|"unequal"
---@field categories { category: string, before_us: number, after_us: number }[]

---@param row table of a trace
---@return string?
local function category_of(row)
  return HOST_COPIES[row.name] and LEFT_OUT or nil
end

---@param command string[]
---@param options ks.ExecuteOptions
---@return ks.TimedRun? run
---@return { code: integer, message: string }? failure
local function time_run(command, options)
  local execution = external.execute(command, util.merge(options, { trace = true, quiet = true }))
  if execution.code ~= 0 then return nil, { code = execution.code, message = execution.failure } end
  local trace = execution.timeline:summary({ category = category_of })
  if trace.warnings[1] then
    return nil, { code = errors.FAILED, message = "its GPU time is not known in full: " .. trace.warnings[1] }
  end

  local run = { gpu_us = 0, launches = 0, seconds = execution.seconds, steady_busy = 0, by_category = {},
    changed = execution.changed }
  for _, part in ipairs(trace.breakdown) do
    if part.category ~= LEFT_OUT then
      run.by_category[part.category] = part.total_us
      run.gpu_us = run.gpu_us + part.total_us
      run.launches = run.launches + part.calls
    end
  end
  if run.gpu_us == 0 then return nil, { code = errors.FAILED, message = "it launched no kernel that counts" } end
  for _, device in ipairs(trace.devices) do
    run.steady_busy = math.max(run.steady_busy, device.steady_busy)
  end
  return run
end

---@param runs ks.TimedRun[]
---@param field string
---@return number[]
local function each(runs, field)
  return util.map(runs, function(run) return run[field] end)
end

---@param runs ks.TimedRun[]
---@return table
local function side_of(runs)
  local side = { runs_us = each(runs, "gpu_us"), launches = each(runs, "launches"), changed = runs[#runs].changed }
  side.gpu_us, side.interval_us = gain.mean(side.runs_us)
  side.seconds = gain.mean(each(runs, "seconds"))
  side.steady_busy = gain.mean(each(runs, "steady_busy"))
  return side
end

---@param runs table<string, ks.TimedRun[]> by side
---@return table[] # each category's mean time on both sides, the heaviest first
local function categories_of(runs)
  local by_name = {}
  for _, side in ipairs(SIDES) do
    local field = side .. "_us"
    for _, run in ipairs(runs[side]) do
      for name, time_us in pairs(run.by_category) do
        by_name[name] = by_name[name] or { category = name, before_us = 0, after_us = 0 }
        by_name[name][field] = by_name[name][field] + time_us / #runs[side]
      end
    end
  end
  local rows = util.map(util.sorted_keys(by_name), function(name) return by_name[name] end)
  return util.sorted_by(rows, function(row) return -row.before_us end)
end

---@param counts integer[]
---@return number # as a share of the greatest
local function spread_of(counts)
  return 1 - math.min(table.unpack(counts)) / math.max(table.unpack(counts))
end

---Picks change no launch but for its config. Other settings give other kernels, and so another count.
---@param before table
---@param after table
---@return number # the share by which counts of launches that should be equal differ
local function unequal_work(before, after)
  local settings_before = before.changed and before.changed.settings or {}
  local settings_after = after.changed and after.changed.settings or {}
  if config.same(settings_before, settings_after) then
    return spread_of(util.extend(util.plain(before.launches), after.launches))
  end
  return math.max(spread_of(before.launches), spread_of(after.launches))
end

---@param turns ks.Turns
---@param min_gain number
---@return "faster"|"slower"|"same"|"unequal"
local function outcome_of(turns, min_gain)
  local size = math.abs(turns.gain)
  local could_explain = unequal_work(turns.before, turns.after) > math.max(size, min_gain) / 2
  if could_explain then return "unequal" end
  local interval = turns.gain_interval
  if not interval or size < min_gain then return "same" end
  if interval[1] > 0 then return "faster" end
  return interval[2] < 0 and "slower" or "same"
end

---@param runs table<string, ks.TimedRun[]> by side
---@param min_gain number
---@return ks.Turns
local function compare(runs, min_gain)
  local turns = { before = side_of(runs.before), after = side_of(runs.after), rounds = #runs.before,
    confidence = gain.CONFIDENCE, categories = categories_of(runs) }
  turns.gain, turns.gain_interval = gain.between(turns.before.runs_us, turns.after.runs_us)
  turns.outcome = outcome_of(turns, min_gain)
  return turns
end

---The side that goes first changes in every round, so that a GPU which is warming up favours neither.
---@param command string[]
---@param options ks.TurnOptions
---@return ks.Turns? turns
---@return ks.TurnFailure? failure
return function(command, options)
  errors.check_keys(options, OPTIONS, "ks.time_in_turns's options")
  if not (util.whole(options.rounds) and options.rounds >= 2) then errors.blame("rounds must be 2 or more") end
  local _ <close> = util.finally(function() log.status() end)
  local runs = { before = {}, after = {} }
  local turns
  for round = 1, options.rounds do
    for turn = 0, 1 do
      local side = SIDES[(round + turn + 1) % 2 + 1]
      if log.is_terminal(2) then log.status(("run %d of %d"):format(2 * round + turn - 1, 2 * options.rounds)) end
      local run, failure = time_run(command, options[side] or {})
      if not run then return nil, util.merge(failure, { side = side }) end
      table.insert(runs[side], run)
    end
    turns = compare(runs, options.min_gain or 0)
    if options.give_up and options.give_up(turns) then break end
  end
  return turns
end
