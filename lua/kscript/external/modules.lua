-- Times whole modules, each in a process of its own: first untraced, and then traced for the breakdown.
local core = require("kscript.core")
local destinations = require("kscript.base.destinations")
local device = require("kscript.gpu.device")
local errors = require("kscript.base.errors")
local external = require("kscript.external")
local files = require("kscript.base.files")
local formats = require("kscript.formats")
local json = require("kscript.json")
local kernel_type = require("kscript.data.kernel")
local matmuls = require("kscript.external.matmuls")
local util = require("kscript.base.util")
local uv = require("luv")

local DEFAULT_CALLS = 30

---@class ks.ModuleTime
---@field name string
---@field path string
---@field how string what was timed
---@field message? string why nothing was
---@field time_us? number the median of one call
---@field interval_us? number[]
---@field calls? integer that were timed, and as many traced
---@field peak_bytes? integer
---@field from_python? boolean its kernels were launched one by one, and not as a CUDA graph
---@field timeline? ks.Timeline
---@field matmuls? ks.MatmulTotals

---@class ks.ModuleToTime
---@field name string
---@field path string
---@field kernels ks.Kernel[]
---@field whole ks.WholeModule

---@param kernel ks.Kernel
---@return ks.WholeModule
local function whole_module_of(kernel)
  local whole = formats.of(kernel).whole_module
  if whole then return whole end
  local reason = kernel_type.why_no_code(kernel) or ("the module of %s cannot be run as a whole"):format(kernel.name)
  return errors.input("%s", reason)
end

---@param kernels ks.Kernel[]
---@return ks.ModuleToTime[]
local function modules_of(kernels)
  local modules = {}
  local by_path = {}
  for _, kernel in ipairs(kernels) do
    local whole = whole_module_of(kernel)
    for _, module in ipairs(whole.modules_of(kernel)) do
      if not by_path[module.path] then
        by_path[module.path] = { name = module.name, path = module.path, kernels = {}, whole = whole }
        table.insert(modules, by_path[module.path])
      end
      table.insert(by_path[module.path].kernels, kernel)
    end
  end
  return modules
end

---@param module ks.ModuleToTime
---@param options table
---@return ks.ModuleTime
---@return ks.ModuleOperators? # if its process counted them
local function time_module(module, options)
  local scratch <close> = files.scratch()
  local request_path = scratch.path .. "/request"
  local request = { path = module.path, calls = options.calls, picks = options.picks, parent = uv.os_getpid(),
    answer = scratch.path .. "/answer", counts_operators = options.runner ~= nil }
  local command = module.whole.command(module.kernels, request, scratch.path)
  table.insert(command, request_path)
  assert(files.write(request_path, json.encode(request)))
  local run = external.execute(command, { trace = "on_request", time_limit = options.time_limit })
  local timed = { name = module.name, path = module.path, how = module.whole.how }
  local answer = files.read(request.answer)
  if not answer or run.code ~= 0 then
    timed.message = ("its process ended with status %d"):format(run.code)
    if run.timed_out then timed.message = ("still running after %g s"):format(options.time_limit) end
    return timed
  end
  local found = json.decode(answer)
  local median, low, high = core.median(found.times_us)
  return util.merge(timed, { time_us = median, interval_us = { low, high }, calls = options.calls,
    peak_bytes = found.peak_bytes, from_python = found.from_python, timeline = run.timeline }), found.operators
end

---@param kernels ks.Kernel[]
---@param given? { calls: integer?, picks: string?, time_limit: number?, runner: ks.PublicRunner? }
---@param chrome? ks.Destination where the recipe will write a trace of each
---@return ks.ModuleTime[] # for each module that launches any of them; fewer after Ctrl-C
return function(kernels, given, chrome)
  errors.check_keys(given or {}, { "calls", "picks", "time_limit", "runner" }, "ks.time_modules's options")
  local options = util.merge({ calls = DEFAULT_CALLS }, given)
  local modules = modules_of(kernels)
  if (util.whole(options.calls) or 0) < 1 then errors.blame("calls must be a whole number from 1") end
  if options.picks and not files.is_file(options.picks) then errors.input("there is no file %s", options.picks) end
  if options.runner ~= nil and not (type(options.runner) == "table" and options.runner.inner) then
    errors.blame("runner must be a runner from ks.runner")
  end
  destinations.reserve_numbered(chrome, #modules)
  device.describe(0)
  local timed = {}
  local operators = {}
  for i, module in ipairs(modules) do
    if core.interrupted() then break end
    timed[i], operators[i] = time_module(module, options)
  end
  -- The runner's workers start only now, so no module has shared the GPU with them.
  for i, module in ipairs(timed) do
    if operators[i] then
      module.matmuls = matmuls(options.runner.inner, operators[i], module.timeline:summary(), options.calls)
    end
  end
  return timed
end
