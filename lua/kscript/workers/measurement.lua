-- Checks and times one loaded config, in the GPU worker.
local LaunchCheck = require("kscript.gpu.launch_check")
local frames = require("kscript.base.frames")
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

---The workspace must have been reset. If a checked config passes, it is left so.
---@param request ks.MeasureRequest
---@param loaded ks.LoadedLaunch
---@param timer_settings table
---@param check? ks.LaunchCheck
---@return table reply
function measurement.take(request, loaded, timer_settings, check)
  loaded:run()
  local digest = request.digest and loaded.workspace:digest()
  if check then
    local problem, dissent = check:first_launch()
    problem = problem or check:launch_again(LaunchCheck.EFFORTS.before_timing, "check")
    if problem then return wrong(problem, dissent) end
  end
  if request.digest ~= true and digest ~= request.digest then
    return wrong("the output is not the default's to the bit, as --bitwise asks")
  end
  local timed = time(request, loaded, timer_settings, check)
  local problem = check and check_after_timing(request, check, timed.time_us)
  if problem then return wrong(problem) end
  return util.merge(timed, { status = "ok", digest = digest })
end

return measurement
