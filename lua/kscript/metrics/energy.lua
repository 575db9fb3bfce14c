-- Energy and mean power of the whole board, from NVML's counter, while a config runs back to back.
--
-- The counter moves in steps, about ten a second, so only the moments of its steps say when a reading was true. Finding
-- those takes polling, but on some GPUs each reading makes the counter miss the next 10 ms. So it is polled before and
-- after the span that is measured, and never during it.
local core = require("kscript.core")
local errors = require("kscript.base.errors")
local Stopwatch = require("kscript.base.stopwatch")

---@class ks.Core
---@field energy_mj fun(): integer since the driver was loaded

local SETTLING_SECONDS = 0.1 -- for the clocks and the power to follow the load
local MEASURING_SECONDS = 0.75
local POLLING_SECONDS = 0.001
local GIVING_UP_SECONDS = 3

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

---@return { at: number, from_mj: integer, to_mj: integer }
local function next_step()
  local from_mj = read_counter()
  while true do
    wait(POLLING_SECONDS)
    local to_mj = read_counter()
    if to_mj ~= from_mj then return { at = Stopwatch.now(), from_mj = from_mj, to_mj = to_mj } end
  end
end

---@return number watts
local function read_power()
  wait(SETTLING_SECONDS)
  local earlier = next_step()
  local first = next_step()
  wait(MEASURING_SECONDS)
  local last = next_step()

  -- The last step was polled, so the span ends one step before it.
  local step_seconds = first.at - earlier.at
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
    if not watts or not (watts > 0 and watts < math.huge) then
      errors.missing("cannot measure energy: the GPU's counter did not advance steadily")
    end
    return { energy_uj = 1e6 * watts * seconds / calls, power_w = watts }
  end,
}
