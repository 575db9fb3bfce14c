-- The runner's methods for looking at one config: the code that it compiles to, what it writes, and its counters.
local Buffer = require("kscript.gpu.buffer")
local Compilers = require("kscript.workers.compile_queue")
local config = require("kscript.data.config")
local core = require("kscript.core")
local counters = require("kscript.gpu.counters")
local errors = require("kscript.base.errors")
local kernel_type = require("kscript.data.kernel")
local log = require("kscript.base.log")
local sass = require("kscript.toolchain.sass")
local Session = require("kscript.runner.session")
local util = require("kscript.base.util")

---@class ks.Inspecting
local inspecting = {}

---@param runner ks.Runner
---@param kernel ks.Kernel
---@param given? ks.Config
---@param with_ptx boolean
---@param text_of fun(built: ks.Built, launch: ks.Launch): string
---@return string? # of each program that it launches; nil if the run was stopped
local function listing(runner, kernel, given, with_ptx, text_of)
  local c, device = kernel_type.runnable(kernel, given), runner:device()
  if not device then return nil end
  local plan = kernel_type.lowering(kernel).plan(c, device)
  local built = runner:build(util.map(plan.builds, function(build)
    return with_ptx and util.merge(build, { request = util.merge(build.request, { ptx = true }) }) or build
  end))
  if not built then return nil end
  local launch = plan.lower(kernel_type.facts_of(kernel, c, plan, built))
  return table.concat(util.map(built, function(one)
    return text_of(one, launch)
  end), "\n")
end

---@param self ks.Runner
---@param kernel ks.Kernel
---@param c? ks.Config
---@return string?
function inspecting.ptx(self, kernel, c)
  return listing(self, kernel, c, true, function(built)
    return built.facts.ptx
  end)
end

---@param self ks.Runner
---@param kernel ks.Kernel
---@param c? ks.Config
---@return string?
function inspecting.sass(self, kernel, c)
  return listing(self, kernel, c, false, function(built, launch)
    local others = util.merge(built.facts.kernels)
    for _, step in ipairs(launch.steps) do
      others[step.symbol] = nil
    end
    return sass(Compilers.cubin(built) or errors.missing("the cache was cleared just now; try again"), others)
  end)
end

---Runs a config in a session of its own, on the inputs that checking it would use.
---@param runner ks.Runner
---@param kernel ks.Kernel
---@param c ks.Config
---@param request table for the GPU worker
---@return table? outcome nil if the run was stopped
function inspecting.run_unchecked(runner, kernel, c, request)
  if not runner:measure(kernel, { kernel.default }) then return nil end
  local session = Session.new(runner, kernel, { request = request, positive = runner:session(kernel).positive })
  table.insert(runner.sessions, session)
  local jobs = runner:submit(session, { c }, {})
  runner:collect(session, jobs)
  table.remove(runner.sessions, util.find(runner.sessions, session))
  return jobs[1].outcome
end

---Runs a config once in the worker, unchecked, so that a wrong result can be looked at too.
---@param self ks.Runner
---@param kernel ks.Kernel
---@param given? ks.Config
---@return ks.Buffer[]? # on the host; nil if the run was stopped
function inspecting.outputs(self, kernel, given)
  local c = kernel_type.runnable(kernel, given)
  if self.options.compile_only then errors.input("--compile-only runs nothing, so there are no outputs") end
  if self.options.cache_only then errors.input("--cache-only runs nothing, and the store holds no outputs") end
  local outcome = self:run_unchecked(kernel, c, { op = "outputs" })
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
---@param self ks.Runner
---@param kernel ks.Kernel
---@param given? ks.Config
---@param metrics? string[]
---@return table<string, number>? values
---@return string? reason
function inspecting.counters(self, kernel, given, metrics)
  local names, options = counters.names(metrics), self.options
  local reason = self.no_counters or kernel_type.lowering(kernel).replay and "a recording holds no counters"
    or (options.compile_only or options.cache_only) and "nothing is run, so there are no counters"
  if reason then log.warn("%s", reason) end
  if reason or kernel.unsupported then return nil, reason or kernel.unsupported end
  local c = kernel_type.runnable(kernel, given)
  local timed = (self:measure(kernel, { c }) or {})[1]
  if timed and timed.message then return nil, timed.message end
  local outcome = timed and self:run_unchecked(kernel, c, { op = "counters", metrics = names })
  if not outcome then return nil, self.stopped end
  local values, failure = counters.accept(outcome.reading or { reason = "no counters: " .. outcome.message })
  if failure then log.warn("%s", failure) end
  self.no_counters = self.no_counters or outcome.reading and outcome.reading.kind == "denied" and failure or nil
  return values, failure
end

return inspecting
