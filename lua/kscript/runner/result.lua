-- Results: what is known about one config, read-only.
local util = require("kscript.util")

local result = {}

---@class ks.Result
---@field config ks.Config
---@field status "ok"|"compiled"|"compile_error"|"launch_error"|"wrong_result"|"crash"|"timeout"
---@field origin "measured"|"recording"
---@field score number the time; math.huge without one
---@field message? string
---@field time_us? number
---@field interval_us? number[]
---@field samples? integer
---@field timer? string
---@field gb? number
---@field gbps? number
---@field tflops? number
---@field regs? integer
---@field spills? integer
---@field shared? integer
---@field flags string[]
---@field same_as? ks.Config the config, with the same code and launch, whose measurement this shares

result.STATUSES = { "ok", "compiled", "compile_error", "launch_error", "wrong_result", "crash", "timeout" }

local KEPT = { "status", "origin", "message", "time_us", "interval_us", "samples", "timer", "regs", "spills", "shared",
  "same_as" }

---The most that any step of a launch uses.
---@param launch ks.Launch
---@param facts ks.Facts[]
---@return { regs: integer, spills: integer, shared: integer }
function result.compile_facts(launch, facts)
  local most = {}
  for _, step in ipairs(launch.steps) do
    local used = util.merge(facts[step.program].kernels[step.symbol])
    used.shared = (used.shared or 0) + step.shared
    for _, name in ipairs({ "regs", "spills", "shared" }) do
      most[name] = used[name] and math.max(most[name] or 0, used[name]) or most[name]
    end
  end
  return most
end

---@param kernel ks.Kernel
---@param config ks.Config
---@param outcome table
---@param device? table the one it was measured on
---@return ks.Result
function result.new(kernel, config, outcome, device)
  local fields = { config = config, origin = "measured", flags = util.plain(outcome.flags or {}) }
  for _, name in ipairs(KEPT) do
    fields[name] = outcome[name] or fields[name]
  end
  local time = fields.time_us
  fields.score, fields.gb = time or math.huge, kernel.bytes and kernel.bytes / 1e9
  if time and time > 0 then
    fields.gbps = kernel.bytes and kernel.bytes > 0 and kernel.bytes / time / 1e3 or nil
    fields.tflops = kernel.flops and kernel.flops > 0 and kernel.flops / time / 1e6 or nil
  end
  local peak = fields.origin == "measured" and device and device.peak_gbps
  if peak and (fields.gbps or 0) > peak then table.insert(fields.flags, "above_peak") end
  return util.freeze(fields)
end

---@param results ks.Result[]
---@return ks.Result[] # a new list: times in order, then the rest as they were
function result.fastest_first(results)
  local order = util.map(results, function(_, i)
    return i
  end)
  table.sort(order, function(a, b)
    if results[a].score ~= results[b].score then return results[a].score < results[b].score end
    return a < b
  end)
  return util.map(order, function(i)
    return results[i]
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
