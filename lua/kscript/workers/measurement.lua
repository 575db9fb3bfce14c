-- Checks and measures one loaded config, in the GPU worker.
local cache = require("kscript.base.cache")
local device = require("kscript.gpu.device")
local errors = require("kscript.base.errors")
local frames = require("kscript.base.frames")
local LaunchCheck = require("kscript.gpu.launch_check")
local MetricLaunch = require("kscript.gpu.metric_launch")
local metrics = require("kscript.metrics")
local result = require("kscript.data.result")
local timer = require("kscript.gpu.timer")
local util = require("kscript.base.util")
local uv = require("luv")

local measurement = {}

---@class ks.MeasureRequest
---@field launch ks.Launch
---@field cubins string[]
---@field give_up_us? number
---@field brief? boolean take the fewest samples, as a finalist's round does
---@field digest? string|true what the outputs must hash to, or true to learn that
---@field fastest_us? number of the kernel's configs so far
---@field is_finalist? boolean
---@field metrics? ks.MetricSource[] to measure besides its time

---@type table<string, ks.Metric> by the hash of its source
local loaded_metrics = {}

---@param message string
---@param dissent? ks.Dissent
---@return table reply
local function wrong(message, dissent)
  return { status = "wrong_result", message = message, dissent = dissent }
end

---@param request ks.MeasureRequest
---@param loaded ks.LoadedLaunch
---@param timer_settings table
---@param check? ks.LaunchCheck
---@return table # a ks.Timed, with the `seconds` that it took
local function time(request, loaded, timer_settings, check)
  frames.send({ stage = "time" })
  local start = uv.hrtime()
  local settings = util.merge(timer_settings, { run_seconds = loaded.seconds, give_up_us = request.give_up_us })
  if check then settings.reviews = check:launches_for(LaunchCheck.EFFORTS.samples) end
  if request.brief then
    settings.precision = 1
    settings.reviews = math.huge
  end
  local timed = timer.time(loaded.steps, loaded:restores(), settings, check and check.review)
  return util.merge(timed, { seconds = { timing = (uv.hrtime() - start) / 1e9 } })
end

---A config that can win gets further launches.
---@param request ks.MeasureRequest
---@param check ks.LaunchCheck
---@param time_us number
---@return string? problem
local function check_after_timing(request, check, time_us)
  local problem = check:timed_launches()
  if problem then return problem end
  if request.is_finalist then return check:launch_again(LaunchCheck.EFFORTS.finalist, "check") end
  local is_leader = not request.brief and time_us <= (request.fastest_us or math.huge)
  if is_leader then return check:launch_again(LaunchCheck.EFFORTS.leader, "check") end
end

---@param sources ks.MetricSource[]
---@param launch ks.MetricLaunch
---@param reply table receives their values
local function measure_metrics(sources, launch, reply)
  for _, source in ipairs(sources) do
    launch.announce()
    local key = cache.key(source)
    loaded_metrics[key] = loaded_metrics[key] or metrics.load(source)
    result.add_values(reply, loaded_metrics[key].measure(launch))
  end
  result.add_values(reply, { flags = launch.flags })
end

---A metric's error is no fault of the config, unless the GPU has faulted.
---@param sources ks.MetricSource[]
---@param launch ks.MetricLaunch
---@param reply table of a config that has passed
---@return table reply
local function with_metrics(sources, launch, reply)
  local start = uv.hrtime()
  local ok, failure = pcall(measure_metrics, sources, launch, reply)
  reply.seconds.timing = reply.seconds.timing + (uv.hrtime() - start) / 1e9
  if ok then return reply end
  if device.fault() then error(failure, 0) end
  return { metric_error = tostring(failure), code = errors.code_of(failure, errors.FAILED) }
end

---A host function's first call may make a handle or load a library's kernels, which says nothing of how long the
---others take. So it gets a second.
---@param loaded ks.LoadedLaunch that has run once
---@param check? ks.LaunchCheck
---@return string? problem
---@return ks.Dissent? dissent
local function check_before_timing(loaded, check)
  if check then
    local problem, dissent = check:first_launch()
    if problem then return problem, dissent end
  end
  if loaded.is_host then
    loaded:run()
    if check then check.review:queue() end
  end
  return check and check:launch_again(LaunchCheck.EFFORTS.before_timing, "check")
end

---The workspace must have been reset. If a checked config passes and has no metrics, it is left so.
---@param request ks.MeasureRequest
---@param loaded ks.LoadedLaunch
---@param timer_settings table
---@param check? ks.LaunchCheck
---@return table reply
function measurement.take(request, loaded, timer_settings, check)
  loaded:run()
  local digest = request.digest and loaded.workspace:digest()
  local problem, dissent = check_before_timing(loaded, check)
  if problem then return wrong(problem, dissent) end
  if request.digest ~= true and digest ~= request.digest then
    return wrong("the output is not the default's to the bit, as --bitwise asks")
  end
  local timed = time(request, loaded, timer_settings, check)
  problem = check and check_after_timing(request, check, timed.time_us)
  if problem then return wrong(problem) end
  local reply = util.merge(timed, { status = "ok", digest = digest })
  if not request.metrics then return reply end
  return with_metrics(request.metrics, MetricLaunch.new(loaded, timed.time_us, timer_settings), reply)
end

return measurement
