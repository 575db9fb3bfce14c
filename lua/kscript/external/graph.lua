-- Times a module's kernels in order, as one CUDA graph, and then runs that for the tracer.
local call = require("kscript.gpu.call")
local core = require("kscript.core")
local device = require("kscript.gpu.device")
local files = require("kscript.base.files")
local formats = require("kscript.formats")
local json = require("kscript.json")
local kernel_type = require("kscript.data.kernel")
local Runner = require("kscript.runner")
local util = require("kscript.base.util")

local WARM_UP_CALLS = 3

---@param request table
---@return { steps: table[], restores: ks.RawBuffer[][], bytes: integer, arguments: table[] }
local function load(request)
  local runner <close> = Runner.new()
  local function compile(builds)
    return runner:build(builds)
  end
  local function keep_quiet() end -- the parent has given the warnings
  local context = { shape = {}, deadline = math.huge, compile = compile, warn = keep_quiet,
    compiler = request.compiler }
  local defined = formats.get(request.format).read(request.path, context)
  local all = { steps = {}, restores = {}, bytes = 0, arguments = {} }
  for i, wanted in ipairs(request.kernels) do
    local kernel = defined[wanted.position]
    if kernel_type.resizing(kernel).at then kernel = kernel:at(wanted.shape) end
    all.arguments[i] = call.arguments(kernel)
    local loaded = call.loaded(kernel, all.arguments[i], nil, compile)
    loaded:queue() -- this sets its constants
    util.extend(all.steps, loaded.steps)
    util.extend(all.restores, loaded:restores())
    for _, bytes in ipairs(kernel_type.runnable(kernel).setup().storages) do
      all.bytes = all.bytes + bytes
    end
  end
  return all
end

---@param path string of the request
return function(path)
  local request = json.decode(assert(files.read(path)))
  device.open()
  local all = load(request)
  local stream = core.stream()
  local start, finish = core.event(), core.event()
  local graph = stream:capture(function()
    for _, step in ipairs(all.steps) do
      core.launch(step, stream)
    end
  end)

  ---@param is_traced boolean
  ---@return number us without putting back what the kernels change in place
  local function run(is_traced)
    core.queue_restores(all.restores)
    if is_traced then core.set_profiling(true) end
    start:record(stream)
    graph:launch(stream)
    finish:record(stream)
    if is_traced then core.set_profiling(false) end
    return finish:us_since(start)
  end

  for _ = 1, WARM_UP_CALLS do
    run(false)
  end
  local times = {}
  for i = 1, request.calls do
    times[i] = run(false)
  end
  for _ = 1, request.calls do
    run(true)
  end
  assert(files.write(request.answer, json.encode({ times_us = times, peak_bytes = all.bytes })))
end
