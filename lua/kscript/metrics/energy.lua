-- Energy and mean power of the whole board, from NVML's counter, while a config runs back to back.
--
-- The counter moves in steps, about ten a second, so only the moments of its steps say when a reading was true. Finding
-- those takes polling, but on some GPUs each reading makes the counter miss the next 10 ms. So it is polled before and
-- after the span that is measured, and never during it.
local core = require("kscript.core")
local errors = require("kscript.base.errors")
local Stopwatch = require("kscript.base.stopwatch")
local util = require("kscript.base.util")

---@class ks.Core
---@field energy_mj fun(): integer since the driver was loaded

---@alias ks.CounterStep { at: number, from_mj: integer, to_mj: integer }

local SETTLING_SECONDS = 0.1 -- for the clocks and the power to follow the load
local STEPS_BEFORE_SPAN = 4
local SHORT_SPAN_SECONDS = 0.75
local LONG_SPAN_SECONDS = 8
local MOST_UNEVEN = 1.05 -- the largest step over the smallest, beyond which a short span will not do
local POLLING_SECONDS = 0.001
local GIVING_UP_SECONDS = 12

---@return integer millijoules
local function read_counter()
  local ok, reading = pcall(core.energy_mj)
  if not ok then errors.missing("cannot measure energy: %s", reading) end
  return reading
end

---Yields, so that the GPU is kept busy meanwhile.
---@param seconds number
local function wait(seconds)
  local deadline = Stopwatch.now() + seconds
  repeat
    coroutine.yield()
  until Stopwatch.now() >= deadline
end

---@return ks.CounterStep
local function next_step()
  local from_mj = read_counter()
  while true do
    wait(POLLING_SECONDS)
    local at = Stopwatch.now() -- the call can take 20 ms, and gives the counter as it was when the call began
    local to_mj = read_counter()
    if to_mj ~= from_mj then return { at = at, from_mj = from_mj, to_mj = to_mj } end
  end
end

---Under most kernels the steps agree within a few percent. Under some they swing by a third, though the load is steady.
---@param steps ks.CounterStep[]
---@return boolean
local function are_even(steps)
  local sizes = util.map(steps, function(step) return step.to_mj - step.from_mj end)
  return math.max(table.unpack(sizes)) <= MOST_UNEVEN * math.min(table.unpack(sizes))
end

---@return number watts
local function read_power()
  wait(SETTLING_SECONDS)
  local steps = {}
  for i = 1, STEPS_BEFORE_SPAN do
    steps[i] = next_step()
  end
  local first = steps[#steps]
  local step_seconds = (first.at - steps[1].at) / (#steps - 1)

  wait(SHORT_SPAN_SECONDS)
  local last = next_step()
  table.insert(steps, last)
  if not are_even(steps) then
    first = last
    wait(LONG_SPAN_SECONDS)
    last = next_step()
  end

  -- The last step was polled, so the span ends one step before it.
  local seconds = last.at - step_seconds - first.at
  local joules = (last.from_mj - first.to_mj) / 1000
  return joules / seconds
end

---@type ks.Metric
return {
  fields = {
    { name = "energy_uj", title = "energy uJ", format = "%.1f", over_rounds = "median" },
    { name = "power_w", title = "power W", format = "%.1f", over_rounds = "median" },
  },

  measure = function(launch)
    local go_on_reading = coroutine.wrap(read_power)
    local watts
    local calls, seconds = launch:repeat_for(GIVING_UP_SECONDS, function()
      watts = go_on_reading()
      return watts ~= nil
    end)
    if not (watts and watts > 0 and watts < math.huge) then
      errors.missing("cannot measure energy: the GPU's counter did not advance steadily")
    end
    return { energy_uj = 1e6 * watts * seconds / calls, power_w = watts }
  end,
}
