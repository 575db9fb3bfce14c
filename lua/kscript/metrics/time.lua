-- Time. It has no `measure`: the GPU worker times every config, and checks the timed launches as it does.
local core = require("kscript.core")
local timer = require("kscript.gpu.timer")
local util = require("kscript.base.util")

---@type ks.Metric
return {
  fields = {
    { name = "time_us", title = "time us", format = "%.2f", over_rounds = "median" },
    { name = "interval_us", title = "interval", format = "%.2f", ends = { "low_us", "high_us" }, is_minor = true },
    { name = "samples", title = "samples", format = "%s", over_rounds = "sum", is_minor = true },
  },

  -- The interval is that of the rounds' median, so it holds the drift between rounds too.
  over_rounds = function(rounds)
    local median, low, high = core.median(util.map(rounds, function(round)
      return round.time_us
    end))
    local flags = timer.is_wide(median, low, high) and { "noisy" } or {}
    return { interval_us = { low, high }, flags = flags }
  end,
}
