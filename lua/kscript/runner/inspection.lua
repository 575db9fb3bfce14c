-- Looking at one config: the code that it compiles to, what it writes, and its counters.
local Buffer = require("kscript.gpu.buffer")
local built = require("kscript.compilers.built")
local config = require("kscript.data.config")
local core = require("kscript.core")
local counters = require("kscript.gpu.counters")
local errors = require("kscript.base.errors")
local kernel_type = require("kscript.data.kernel")
local log = require("kscript.base.log")
local sass = require("kscript.toolchain.sass")
local Session = require("kscript.runner.session")
local util = require("kscript.base.util")

local inspection = {}

---@param runner ks.Runner
---@param kernel ks.Kernel
---@param given? ks.Config
---@param more table to add to each build's request
---@param text_of fun(one: ks.Built, launch: ks.Launch): string
---@return string? # of each program that it launches; nil if the run was stopped
local function listing(runner, kernel, given, more, text_of)
  local c = kernel_type.config_to_run(kernel, given)
  local device = runner:device()
  if not device then return nil end
  local plan = kernel_type.runnable(kernel).plan(c, device)
  local all = runner:build(util.map(plan.builds, function(build)
    return util.merge(build, { request = util.merge(build.request, more) })
  end))
  if not all then return nil end
  local launch = built.launch(kernel, c, plan, all)
  local texts = util.map(all, function(one)
    return text_of(one, launch)
  end)
  return table.concat(texts, "\n")
end

---@param runner ks.Runner
---@param kernel ks.Kernel
---@param c? ks.Config
---@return string?
function inspection.ptx(runner, kernel, c)
  return listing(runner, kernel, c, { ptx = true }, function(one)
    return one.facts.ptx
  end)
end

---@param runner ks.Runner
---@param kernel ks.Kernel
---@param c? ks.Config
---@return string?
function inspection.sass(runner, kernel, c)
  return listing(runner, kernel, c, {}, function(one, launch)
    if launch.is_host then
      errors.input("%s is a host function; `cuobjdump -sass` reads the program that has it", kernel.name)
    end
    local others = util.merge(one.facts.kernels)
    for _, step in ipairs(launch.steps) do
      others[step.symbol] = nil
    end
    local cubin = built.cubin(one) or errors.missing("the cache was cleared just now; try again")
    return sass(cubin, others)
  end)
end

---Runs a config in a session of its own, on the inputs that checking it would use.
---@param runner ks.Runner
---@param kernel ks.Kernel
---@param c ks.Config
---@param request table for the GPU worker
---@return ks.Outcome? # nil if the run was stopped
function inspection.run_unchecked(runner, kernel, c, request)
  if not runner:measure(kernel, { kernel.default }) then return nil end
  local positive = runner:session(kernel).positive
  local session = Session.new(runner, kernel, "helper", { request = request, positive = positive })
  local jobs = session:submit({ c }, {})
  session:collect(jobs)
  session.evaluator:abandon()
  return jobs[1].outcome
end

---Runs a config once in the worker, unchecked, so that a wrong result can be looked at too.
---@param runner ks.Runner
---@param kernel ks.Kernel
---@param given? ks.Config
---@return ks.Buffer[]? # on the host; nil if the run was stopped
function inspection.outputs(runner, kernel, given)
  local c = kernel_type.config_to_run(kernel, given)
  local reason = runner:session(kernel).evaluator:why_no("outputs")
  if reason then errors.input("%s", reason) end
  local outcome = inspection.run_unchecked(runner, kernel, c, { op = "outputs" })
  if not outcome then return nil end
  if outcome.message then
    errors.missing("%s with %s: %s: %s", kernel.name, config.format(c), outcome.status, outcome.message)
  end
  return util.map(outcome.outputs, function(view, i)
    local array = core.buffer(view.dtype, view.shape, nil, true)
    core.write(array, outcome.blobs[tostring(i)])
    return Buffer.wrap(array, { name = view.name, role = view.role })
  end)
end

---Reads hardware counters for a config that works. What keeps this machine from it is said once, and is no error.
---@param runner ks.Runner
---@param kernel ks.Kernel
---@param given? ks.Config
---@param wanted? string[]
---@return table<string, number>? values
---@return string? reason
function inspection.counters(runner, kernel, given, wanted)
  local names = counters.names(wanted)
  local reason = runner.no_counters or runner:session(kernel).evaluator:why_no("counters")
  if reason then
    log.warn("%s", reason)
    return nil, reason
  end
  if kernel.unsupported then return nil, kernel.unsupported end
  local c = kernel_type.config_to_run(kernel, given)
  local results = runner:measure(kernel, { c })
  if not results then return nil, runner.stopped end
  if results[1].message then return nil, results[1].message end
  local outcome = inspection.run_unchecked(runner, kernel, c, { op = "counters", metrics = names })
  if not outcome then return nil, runner.stopped end
  local reading = outcome.reading or { reason = "no counters: " .. outcome.message }
  local values, failure = counters.accept(reading)
  if failure then log.warn("%s", failure) end
  if reading.kind == "denied" then runner.no_counters = failure end
  return values, failure
end

return inspection
