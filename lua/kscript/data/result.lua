-- Results: what is known about one config, read-only.
local config = require("kscript.data.config")
local errors = require("kscript.base.errors")
local util = require("kscript.base.util")

local result = {}

---@class ks.Result
---@field config ks.Config
---@field status "ok"|"compiled"|"compile_error"|"launch_error"|"wrong_result"|"crash"|"timeout"
---@field origin "measured"|"store"|"recording"
---@field score number the time, or what the objective makes of the result; math.huge for a failure
---@field message? string
---@field time_us? number
---@field interval_us? number[]
---@field samples? integer
---@field timer? string
---@field device? integer which GPU it is from, in a run with several
---@field gb? number
---@field gbps? number
---@field tflops? number
---@field regs? integer
---@field spills? integer
---@field shared? integer
---@field flags string[]
---@field same_as? ks.Config the config, with the same code and launch, whose measurement this shares
---@field parts? ks.Result[] for a group of kernels, the result of each

-- The way of compiling, checking and timing. Raise it when a change makes earlier results wrong: they then still open,
-- and are no longer hits in the store. Results that name no method are of the first.
result.METHOD = 2
result.STATUSES = { "ok", "compiled", "compile_error", "launch_error", "wrong_result", "crash", "timeout" }

local KEPT = { "status", "origin", "message", "time_us", "interval_us", "samples", "timer", "regs", "spills", "shared",
  "same_as", "device" }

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

---@param score any
---@param source function the recipe's, that returned it
---@param c ks.Config
---@return number
function result.check_score(score, source, c)
  if type(score) == "number" and score > -math.huge then return score end
  local info = debug.getinfo(source, "S")
  return errors.at({ file = info.source:gsub("^[@=]", ""), line = info.linedefined },
    "a score must be a number, but this gave %s for %s; math.huge rejects a config", score, config.format(c))
end

---@param kernel ks.Kernel
---@param c ks.Config
---@param outcome table
---@param runner? ks.Runner
---@return ks.Result
function result.new(kernel, c, outcome, runner)
  local fields = { config = c, origin = "measured", flags = util.plain(outcome.flags or {}) }
  for _, name in ipairs(KEPT) do
    fields[name] = outcome[name] or fields[name]
  end
  local time = fields.time_us
  fields.score, fields.gb = time or math.huge, kernel.bytes and kernel.bytes / 1e9
  if time and time > 0 then
    fields.gbps = kernel.bytes and kernel.bytes > 0 and kernel.bytes / time / 1e3 or nil
    fields.tflops = kernel.flops and kernel.flops > 0 and kernel.flops / time / 1e6 or nil
  end
  local device, objective = runner and runner:device_if_known(), runner and runner.options.objective
  local peak = fields.origin ~= "recording" and device and device.peak_gbps
  if peak and (fields.gbps or 0) > peak then table.insert(fields.flags, "above_peak") end
  if kernel.bytes_upper_bound and not util.find(fields.flags, "upper_bound") then
    table.insert(fields.flags, "upper_bound")
  end
  if util.find(fields.flags, "filtered") then
    fields.score = math.huge
  elseif objective and time then
    fields.score = result.check_score(errors.guard(objective, util.freeze(fields), kernel), objective, c)
  end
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
