-- Chooses the timer, and turns the timed loop's answer into a result with its flags.
local core = require("kscript.core")
local device = require("kscript.gpu.device")
local errors = require("kscript.base.errors")
local toolkit = require("kscript.toolchain.toolkit")
local util = require("kscript.base.util")

local timer = {}

---@class ks.Timed
---@field time_us number the median
---@field interval_us number[] where the true median is, with 95% confidence
---@field samples integer
---@field timer "cupti"|"events"|"batch"
---@field fallback? string why events were used in place of CUPTI
---@field flags string[]

timer.TIMERS = { "cupti", "events", "batch" }
timer.L2_STATES = { "cold", "hot", "dirty" }
timer.L2_STATES_OF_KERNELS = { "cold", "hot", "dirty", "model" } -- a bare launch has no model around it

local DEFAULTS = { timer = "cupti", cache = "cold", min_samples = 12, max_samples = 400, precision = 0.012,
  max_seconds = 0.25, give_up_us = 0 }
timer.SETTINGS = util.sorted_keys(DEFAULTS)

-- A time is noisy when half of its confidence interval is more than both of these.
local NOISY_SHARE = 0.03 -- of the median
local NOISY_US = 0.1
local FEWEST_FOR_INTERVAL = 6

---@type string|false|nil why CUPTI cannot be used; false if it can
local cupti_problem

---@param arch? string
---@return string? # why it could not be loaded
local function load_cupti(arch)
  local path = toolkit.cupti(arch)
  if not path then return "CUPTI (libcupti.so) was not found" end
  local ok, reason = pcall(core.open_cupti, path)
  if not ok then return tostring(reason) end
end

---@param arch? string of the GPU, if that is not open yet
---@return string? # why CUPTI cannot be used
function timer.open_cupti(arch)
  if cupti_problem == nil then cupti_problem = load_cupti(arch or device.arch()) or false end
  return cupti_problem or nil
end

---@param us number
---@return number
local function to_nanosecond(us)
  return math.floor(us * 1000 + 0.5) / 1000
end

---@param median number
---@param low number
---@param high number
---@return boolean
function timer.is_wide(median, low, high)
  return (high - low) / 2 > math.max(NOISY_SHARE * median, NOISY_US)
end

---@param raw table
---@param settings table
---@param has_restores boolean
---@return string[]
local function flags_of(raw, settings, has_restores)
  local flags = {}
  if settings.timer == "batch" then table.insert(flags, "back_to_back") end
  if settings.timer == "batch" and has_restores then table.insert(flags, "with_resets") end
  if raw.host_bound > raw.samples / 2 then table.insert(flags, "host_bound") end
  if raw.throttled then table.insert(flags, "throttled") end
  if raw.shared then table.insert(flags, "shared_gpu") end
  if raw.gave_up then
    table.insert(flags, "gave_up")
  elseif raw.samples < FEWEST_FOR_INTERVAL or timer.is_wide(raw.median, raw.low, raw.high) then
    table.insert(flags, "noisy")
  end
  return flags
end

---@param name string a timer's
---@param l2? string the state of L2 that was asked for
---@return string # the one that it times in
function timer.l2_state(name, l2)
  if name ~= "batch" then return l2 or DEFAULTS.cache end
  if l2 and l2 ~= "hot" then errors.input("the batch timer launches back to back, so L2 cannot be %s", l2) end
  return "hot"
end

---If only one of min_samples and max_samples is given, the other's default moves so that they stay in order.
---@param options table
---@return table # for core.time
local function with_defaults(options)
  local settings = util.merge(DEFAULTS, options)
  settings.cache = timer.l2_state(settings.timer, options.cache)
  settings.min_samples = options.min_samples or math.min(settings.min_samples, settings.max_samples)
  settings.max_samples = options.max_samples or math.max(settings.min_samples, settings.max_samples)
  return settings
end

---@param launches table[] for core.launch
---@param restores ks.RawBuffer[][] pairs: what to put back before each sample, and from where
---@param options table
---@param review? ks.Review checks the timed launches; its outputs must have been reset
---@return ks.Timed
function timer.time(launches, restores, options, review)
  local settings = with_defaults(options)
  device.need_support()
  core.start_monitor()
  local fallback
  if settings.timer == "cupti" then fallback = timer.open_cupti() end
  if fallback then settings.timer = "events" end
  local ok, raw = pcall(core.time, launches, restores, settings, review)
  if not ok and settings.timer == "cupti" and tostring(raw):find("^CUPTI") then
    cupti_problem = tostring(raw) -- so this try, and every later one, uses events
    return timer.time(launches, restores, options, review)
  end
  if not ok then error(raw, 0) end
  return {
    time_us = to_nanosecond(raw.median),
    interval_us = { to_nanosecond(raw.low), to_nanosecond(raw.high) },
    samples = raw.samples,
    timer = settings.timer,
    fallback = fallback,
    flags = flags_of(raw, settings, restores[1] ~= nil),
  }
end

return timer
