-- Times whole modules, each in a process of its own: first untraced, and then traced for the breakdown.
local command_line = require("kscript.api.options")
local core = require("kscript.core")
local destinations = require("kscript.base.destinations")
local device = require("kscript.gpu.device")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local json = require("kscript.json")
local kernel_type = require("kscript.data.kernel")
local program = require("kscript.external")
local python = require("kscript.toolchain.python")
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
---@field timeline? ks.Timeline

---@param kernels ks.Kernel[]
---@return { name: string, path: string, kernels: ks.Kernel[] }[]
local function modules_of(kernels)
  local modules, by_path = {}, {}
  for _, kernel in ipairs(kernels) do
    local lowering, alone = kernel_type.lowering(kernel), { name = kernel.name, path = kernel.meta.source }
    if lowering.replay then errors.input("%s is from a recording, which holds no code", kernel.name) end
    if lowering.is_resized then errors.input("a compiled module runs only at its own sizes; leave out --shape") end
    for _, module in ipairs(kernel.modules[1] and kernel.modules or { alone }) do
      local path = (lowering.place or module).path
      if not by_path[path] then table.insert(modules, { name = module.name, path = path, kernels = {} }) end
      by_path[path] = by_path[path] or modules[#modules]
      table.insert(by_path[path].kernels, kernel)
    end
  end
  return modules
end

---@param module { path: string, kernels: ks.Kernel[] }
---@param request table which gets what the process needs
---@param folder string a temporary one
---@return string[] command without its last word, the request's file
---@return string how
local function prepare(module, request, folder)
  request.path, request.kernels, request.parent = module.path, {}, uv.os_getpid()
  if kernel_type.lowering(module.kernels[1]).place then
    request.kernels = util.map(module.kernels, function(kernel)
      return { position = kernel_type.lowering(kernel).place.position, shape = util.plain(kernel.shape) }
    end)
    return { uv.exepath(), "--worker", "graph", ("%d"):format(request.parent) }, "its kernels in order, as a CUDA graph"
  end
  for _, kernel in ipairs(module.kernels) do
    local config = not kernel.unsupported and util.merge({ num_stages = kernel.meta.num_stages }, kernel.default)
    request.kernels[kernel.key] = config or request.kernels[kernel.key]
  end
  json.object(request.kernels)
  local script = python.script(folder, "inductor.call_module")
  return { python.with_triton().executable, script }, "its call, from Python"
end

---@param module { name: string, path: string, kernels: ks.Kernel[] }
---@param options table
---@return ks.ModuleTime
local function time_module(module, options)
  local scratch <close> = files.scratch()
  local folder = scratch.path
  local request = { calls = options.calls, picks = options.picks, answer = folder .. "/answer" }
  local command, how = prepare(module, request, folder)
  assert(files.write(folder .. "/request", json.encode(request)))
  local run = program.execute(util.extend(command, { folder .. "/request" }),
    { trace = "on_request", time_limit = options.time_limit })
  local timed, answer = { name = module.name, path = module.path, how = how }, files.read(request.answer)
  if not answer or run.code ~= 0 then
    timed.message = run.timed_out and ("still running after %g s"):format(options.time_limit)
      or ("its process ended with status %d"):format(run.code)
    return timed
  end
  local found = json.decode(answer)
  local median, low, high = core.median(found.times_us)
  return util.merge(timed, { time_us = median, interval_us = { low, high }, calls = options.calls,
    peak_bytes = found.peak_bytes, timeline = run.timeline })
end

---@param kernels ks.Kernel[]
---@param given? { calls: integer?, picks: string?, time_limit: number? }
---@return ks.ModuleTime[] # for each module that launches any of them; fewer after Ctrl-C
return function(kernels, given)
  errors.check_keys(given or {}, { "calls", "picks", "time_limit" }, "ks.time_modules's options")
  local options, modules, timed = util.merge({ calls = DEFAULT_CALLS }, given), modules_of(kernels), {}
  if (util.whole(options.calls) or 0) < 1 then errors.blame("calls must be a whole number from 1") end
  if options.picks and not files.is_file(options.picks) then errors.input("there is no file %s", options.picks) end
  destinations.reserve_numbered(command_line.writing["--chrome"], #modules)
  device.describe(0)
  for _, module in ipairs(modules) do
    if core.interrupted() then break end
    table.insert(timed, time_module(module, options))
  end
  return timed
end
