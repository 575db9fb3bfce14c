-- A kernel's baseline is the launch whose outputs its configs must match: its reference kernel, or its default config.
-- If the default fails, each config that was asked for gets a turn, in order.
local compiling = require("kscript.runner.compiling")
local config = require("kscript.data.config")
local kernel_type = require("kscript.data.kernel")
local Queue = require("kscript.base.queue")

---@class ks.Baseline
---@field config ks.Config
---@field reference? ks.Reference
---@field job? ks.Job that measures the same config; if that fails, so does this
---@field state "new"|"compiling"|"compiled"|"failed"
---@field compiled? ks.Compiled
---@field failure? ks.Outcome
---@field kills? integer

---@class ks.Baselines
---@field private session ks.Session
---@field private takes_configs boolean
---@field private queue ks.Queue the first that has not failed is the one
local Baselines = {}
Baselines.__index = Baselines

---@param session ks.Session
---@param check string how the kernel is checked
---@param standing ks.Config the default, or the config that stands for another answer
---@return ks.Baselines
function Baselines.new(session, check, standing)
  local self = { session = session, takes_configs = check == "default", queue = Queue.new() }
  local reference = check == "reference" and kernel_type.runnable(session.kernel).reference or nil
  if reference or self.takes_configs then
    self.queue:push({ config = standing, reference = reference, state = "new" })
  end
  return setmetatable(self, Baselines)
end

---Adds a config to fall back on.
---@param job ks.Job
function Baselines:offer(job)
  if self.takes_configs then self.queue:push({ config = job.config, job = job, state = "new" }) end
end

---@return ks.Baseline? # nil if outputs are not checked against a launch
function Baselines:current()
  return self.queue:peek()
end

---@param baseline ks.Baseline
function Baselines:compile(baseline)
  local session = self.session
  baseline.state = "compiling"
  local plan
  if baseline.reference then
    plan = baseline.reference.plan(assert(session.runner:device_if_known()), baseline.config)
  else
    plan = compiling.plan(session, baseline.config)
  end
  compiling.start(session, plan, function(compiled, failure)
    if baseline.state == "failed" then return end
    baseline.state = compiled and "compiled" or "failed"
    baseline.compiled = compiled
    baseline.failure = failure
  end)
end

---@param baseline ks.Baseline
---@return boolean
local function has_failed(baseline)
  local outcome = baseline.job and baseline.job.outcome
  return baseline.state == "failed" or outcome ~= nil and outcome.status ~= "ok"
end

---Compiles the baseline that is next in line, which waits until something is to be measured.
function Baselines:start()
  local baseline = self:current()
  if baseline and baseline.state == "new" and not has_failed(baseline) then
    self.session:guarded(self.compile, self, baseline)
  end
end

---Drops the baselines that have failed. A reference that has is the module's error.
---@return boolean # whether the kernel can be set up
function Baselines:is_ready()
  while not self.session.failure do
    self:start()
    local baseline = self:current()
    if not baseline then return true end
    if not has_failed(baseline) then return baseline.state == "compiled" end
    if baseline.reference then
      self.session:guarded(baseline.reference.blame, baseline.failure)
    else
      self.queue:pop()
    end
  end
  return false
end

---Notes that a baseline failed on the GPU. A job for the same config need not find that out again.
---@param baseline ks.Baseline
---@param failure ks.Outcome
function Baselines:fail(baseline, failure)
  baseline.state = "failed"
  baseline.failure = failure
  if baseline.reference then return end
  local job = self.session.jobs[config.key(baseline.config)]
  if job and (job.state == "compiling" or job.state == "compiled") then
    job.compiled = job.compiled or baseline.compiled
    self.session:finish(job, failure)
  end
end

return Baselines
