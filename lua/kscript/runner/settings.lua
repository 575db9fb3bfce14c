-- A runner's options: their defaults and their limits.
local compilers = require("kscript.compilers")
local errors = require("kscript.base.errors")
local metrics = require("kscript.metrics")
local timer = require("kscript.gpu.timer")
local util = require("kscript.base.util")
local validity = require("kscript.compilers.validity")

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
---@field store_only? boolean
---@field timer "cupti"|"events"|"batch"
---@field final_compiler? string for the final rounds
---@field l2 "cold"|"hot"|"dirty"|"model"
---@field precision? number
---@field bitwise? boolean
---@field sanitize? boolean
---@field floors? boolean `each` also measures the roofline of its kernels, and the floor's curve
---@field measure string[] metrics, by name or by file
---@field objective? string|fun(result: ks.Result, kernel: ks.Kernel): number a field's name, or a function
---@field filter? fun(facts: table, kernel: ks.Kernel): any
---@field combine? fun(parts: ks.Result[], kernels: ks.Kernel[]): number

-- Those that the command line can give.
settings.NAMES = { "compile_only", "arch", "timeout", "compile_timeout", "time_limit", "jobs", "device", "timer", "l2",
  "precision", "bitwise", "floors", "devices", "gpu", "ray", "store", "refresh", "store_only", "sanitize", "measure",
  "objective", "final_compiler" }
-- The names that earlier releases had for some of them.
settings.OLDER_NAMES = { cache = "l2", cache_only = "store_only" }

local FUNCTIONS = { "filter", "combine" }
local DEFAULTS = { compile_only = false, timeout = 10, compile_timeout = 120, time_limit = math.huge, timer = "cupti" }
local MOST_JOBS = 4096
local EXCLUSIVE = {
  { "refresh", "store_only" },
  { "compile_only", "store_only" },
  { "ray", "store_only" },
  { "sanitize", "store_only" },
  { "sanitize", "compile_only" },
  { "measure", "compile_only" },
}

---@param name string
---@return string
local function flag_of(name)
  return "--" .. name:gsub("_", "-")
end

---@param given table
---@return table # a copy, without the older names
function settings.with_present_names(given)
  if type(given) ~= "table" then errors.blame("the runner's options must be a table, not %s", type(given)) end
  local options = util.merge(given)
  for older, name in pairs(settings.OLDER_NAMES) do
    if options[older] ~= nil then
      if options[name] ~= nil and options[name] ~= options[older] then
        errors.input("%s is the older name of %s; give only one of them", flag_of(older), flag_of(name))
      end
      options[name] = options[older]
      options[older] = nil
    end
  end
  return options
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

---@param given any a name, or a list of them
---@return string[]? # nil if there are none
local function metrics_of(given)
  if given == nil then return nil end
  local names = util.is_list(given) and given or { given }
  for _, name in ipairs(names) do
    if type(name) ~= "string" then errors.blame("measure must be a metric's name or file, or a list of those") end
  end
  if names[1] then return names end
end

---@param options table
local function check_values(options)
  local function need(name, holds, wanted)
    if not holds then errors.input("%s must be %s, not '%s'", flag_of(name), wanted, options[name]) end
  end
  for _, name in ipairs({ "timeout", "compile_timeout", "time_limit", options.precision and "precision" }) do
    need(name, type(options[name]) == "number" and options[name] > 0, "a number above 0")
  end
  need("jobs", options.jobs == nil or (util.whole(options.jobs) or 0) >= 1, "a whole number from 1")
  need("device", (util.whole(options.device or 0) or -1) >= 0, "a whole number from 0")
  for _, name in ipairs({ "gpu", "ray", "store" }) do
    local is_text = type(options[name]) == "string" and options[name] ~= ""
    need(name, options[name] == nil or is_text, "some text")
  end
  need("timer", util.find(timer.TIMERS, options.timer), table.concat(timer.TIMERS, " or "))
  local states = timer.L2_STATES_OF_KERNELS
  need("l2", options.l2 == nil or util.find(states, options.l2), table.concat(states, " or "))
  if options.final_compiler then
    local choices = compilers.choices()
    need("final_compiler", util.find(choices, options.final_compiler), table.concat(choices, " or "))
  end
  need("arch", not options.arch or validity.is_arch(options.arch), "like sm_90")
  for _, name in ipairs(FUNCTIONS) do
    if options[name] and type(options[name]) ~= "function" then errors.blame("%s must be a function", name) end
  end
  local objective = type(options.objective)
  if options.objective and objective ~= "function" and objective ~= "string" then
    errors.blame("objective must be a function, or the name of a field")
  end
end

---@param given? table
---@return ks.RunnerOptions
function settings.resolve(given)
  local options = util.merge(DEFAULTS, settings.with_present_names(given or {}))
  errors.check_keys(options, util.extend(util.plain(settings.NAMES), FUNCTIONS), "the runner's options")
  options.measure = metrics_of(options.measure)
  check_values(options)
  for _, pair in ipairs(EXCLUSIVE) do
    if options[pair[1]] and options[pair[2]] then
      errors.input("%s and %s cannot go together", flag_of(pair[1]), flag_of(pair[2]))
    end
  end
  options.l2 = timer.l2_state(options.timer, options.l2)
  options.measure = options.measure or {}
  options.jobs = options.jobs and math.min(options.jobs, MOST_JOBS)
  options.devices = devices_of(options)
  return options
end

---@param options ks.RunnerOptions
---@return ks.Metric[] # those that they ask for, by name or as the objective
function settings.metrics(options)
  local objective = options.objective
  if type(objective) ~= "string" then return metrics.choose(options.measure) end
  return metrics.choose(options.measure, objective)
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
