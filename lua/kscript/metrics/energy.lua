-- Energy and mean power of the whole board, from NVML's counter, while a config runs back to back.
local core = require("kscript.core")
local errors = require("kscript.base.errors")
local Stopwatch = require("kscript.base.stopwatch")

---@class ks.Core
---@field energy_mj fun(): integer since the driver was loaded

local SETTLING_SECONDS = 0.25 -- for the clocks and the power to follow the load
local MEASURING_SECONDS = 0.75

---@return integer millijoules
local function read_counter()
  local ok, reading = pcall(core.energy_mj)
  if not ok then errors.missing("cannot measure energy: %s", reading) end
  return reading
end

---@type ks.Metric
return {
  fields = {
    { name = "energy_uj", title = "energy uJ", format = "%.1f", over_rounds = "median" },
    { name = "power_w", title = "power W", format = "%.1f", over_rounds = "median" },
  },

  -- The counter moves only about ten times a second. A reading at any other moment is up to a step old, so the power
  -- is taken between two moments at which it moved.
  measure = function(launch)
    local settled = Stopwatch.now() + SETTLING_SECONDS
    local latest = { mj = read_counter() }
    local first
    local calls, seconds = launch:repeat_for(SETTLING_SECONDS + MEASURING_SECONDS, function()
      local mj = read_counter()
      if mj == latest.mj then return end
      latest = { mj = mj, at = Stopwatch.now() }
      if not first and latest.at >= settled then first = latest end
    end)
    if not first or latest.mj <= first.mj then
      errors.missing("cannot measure energy: the GPU's counter did not advance twice in %g s", MEASURING_SECONDS)
    end
    local watts = (latest.mj - first.mj) / 1000 / (latest.at - first.at)
    return { energy_uj = 1e6 * watts * seconds / calls, power_w = watts }
  end,
}
