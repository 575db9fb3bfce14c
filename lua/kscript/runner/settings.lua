-- A runner's options: their defaults and their limits.
local cuda = require("kscript.compilers.nvrtc.build")
local errors = require("kscript.base.errors")
local util = require("kscript.base.util")
local uv = require("luv")

local settings = {}

---@class ks.RunnerOptions
---@field compile_only boolean
---@field arch? string
---@field timeout number
---@field compile_timeout number
---@field time_limit number
---@field jobs? integer
---@field devices? integer[]
---@field gpu? string
---@field ray? string
---@field store? string
---@field refresh? boolean
---@field cache_only? boolean
---@field timer "cupti"|"events"
---@field cache "cold"|"hot"|"dirty"
---@field precision? number
---@field bitwise? boolean
---@field sanitize? boolean
---@field floors? boolean `each` also measures the limits of its kernels, and the floor's curve
---@field objective? fun(result: ks.Result, kernel: ks.Kernel): number
---@field filter? fun(facts: table, kernel: ks.Kernel): any
---@field combine? fun(parts: ks.Result[], kernels: ks.Kernel[]): number

settings.TIMERS = { "cupti", "events" }
settings.CACHES = { "cold", "hot", "dirty" }
settings.NAMES = { "compile_only", "arch", "timeout", "compile_timeout", "time_limit", "jobs", "device", "timer",
  "cache", "precision", "bitwise", "floors", "devices", "gpu", "ray", "store", "refresh", "cache_only", "sanitize" }
local FUNCTIONS = { "objective", "filter", "combine" }
local MOST_JOBS = 4096
local EXCLUSIVE = { { "refresh", "cache_only" }, { "compile_only", "cache_only" }, { "ray", "cache_only" },
  { "sanitize", "cache_only" }, { "sanitize", "compile_only" } }

---@return integer
function settings.cores()
  return uv.available_parallelism and uv.available_parallelism() or #uv.cpu_info()
end

---@param options table
---@return integer[]? # nil for all of a cluster's
local function devices_of(options)
  if options.ray and not (options.devices or options.device) then return nil end
  local devices = options.devices or { options.device or 0 }
  if not (util.is_list(devices) and devices[1]) then errors.blame("devices must be a list, such as { 0, 1 }") end
  return util.map(devices, function(number, i)
    if (util.whole(number) or -1) < 0 then errors.blame("a device is a whole number from 0, not '%s'", number) end
    if util.find(devices, number) < i then errors.input("--devices names GPU %d twice", number) end
    return util.whole(number)
  end)
end

---@param given? table
---@return ks.RunnerOptions
function settings.resolve(given)
  errors.check_keys(given or {}, util.extend(util.plain(settings.NAMES), FUNCTIONS), "the runner's options")
  local options = util.merge({ compile_only = false, timeout = 10, compile_timeout = 120, time_limit = math.huge,
    timer = "cupti", cache = "cold" }, given)
  local function need(name, holds, wanted)
    if not holds then errors.input("--%s must be %s, not '%s'", name:gsub("_", "-"), wanted, options[name]) end
  end
  for _, name in ipairs({ "timeout", "compile_timeout", "time_limit", options.precision and "precision" }) do
    need(name, type(options[name]) == "number" and options[name] > 0, "a number above 0")
  end
  need("jobs", options.jobs == nil or (util.whole(options.jobs) or 0) >= 1, "a whole number from 1")
  need("device", (util.whole(options.device or 0) or -1) >= 0, "a whole number from 0")
  for _, name in ipairs({ "gpu", "ray", "store" }) do
    need(name, options[name] == nil or type(options[name]) == "string" and options[name] ~= "", "some text")
  end
  for _, pair in ipairs(EXCLUSIVE) do
    if options[pair[1]] and options[pair[2]] then
      errors.input("--%s and --%s cannot go together", pair[1]:gsub("_", "-"), (pair[2]:gsub("_", "-")))
    end
  end
  options.jobs, options.devices = options.jobs and math.min(options.jobs, MOST_JOBS), devices_of(options)
  need("timer", util.find(settings.TIMERS, options.timer), table.concat(settings.TIMERS, " or "))
  need("cache", util.find(settings.CACHES, options.cache), table.concat(settings.CACHES, " or "))
  need("arch", not options.arch or tostring(options.arch):find(cuda.ARCH_PATTERN), "like sm_90")
  for _, name in ipairs(FUNCTIONS) do
    if options[name] and type(options[name]) ~= "function" then errors.blame("%s must be a function", name) end
  end
  return options
end

---What a module's `launch` sees when compiling for a GPU that is not there. Only the launch's
---entries, arguments and shared memory are used then, so the sizes are placeholders.
---@param arch string
---@return table
function settings.absent_device(arch)
  return {
    name = "no GPU",
    arch = arch,
    sm_count = 128,
    warp_size = 32,
    memory = 1 << 34,
    l2_bytes = 1 << 25,
    max_threads_per_block = 1024,
    max_threads_per_sm = 2048,
    registers_per_sm = 65536,
    max_shared_per_block = 49152,
    shared_per_sm = 65536,
  }
end

return settings
