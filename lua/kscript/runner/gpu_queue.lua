-- One kernel's compiled jobs on their way to the GPUs. Each GPU first sets the kernel up against a baseline. A kernel
-- whose params change its answer has a queue for each answer.
local Baselines = require("kscript.runner.baselines")
local built = require("kscript.compilers.built")
local compiling = require("kscript.runner.compiling")
local config = require("kscript.data.config")
local doubts = require("kscript.runner.doubts")
local errors = require("kscript.base.errors")
local kernel_type = require("kscript.data.kernel")
local metrics = require("kscript.metrics")
local Queue = require("kscript.base.queue")
local util = require("kscript.base.util")

---A request for the GPU worker in place of checking and timing, and whether the inputs are to be positive.
---@alias ks.Inspection { request: table, positive: boolean? }

---@class ks.GpuQueue: ks.GpuClient
---@field checking? ks.Checking once a GPU has set the kernel up
---@field kills? integer
---@field private session ks.Session
---@field private standing ks.Config the default, or the config that stands for another answer
---@field private inspection? ks.Inspection
---@field private jobs ks.Queue
---@field private refusals table<ks.GpuWorker, ks.Outcome> of the GPUs that could not set it up
---@field private known_baselines? ks.Baselines
local GpuQueue = {}
GpuQueue.__index = GpuQueue

---@param session ks.Session
---@param standing ks.Config
---@param inspection? ks.Inspection
---@return ks.GpuQueue
function GpuQueue.new(session, standing, inspection)
  local self = { session = session, standing = standing, inspection = inspection, jobs = Queue.new(), refusals = {} }
  return setmetatable(self, GpuQueue)
end

---@private
---@return ks.Setup
---@return table<string, string> blobs
function GpuQueue:setup()
  local setup, blobs = self.session:setup(self.standing)
  if self.inspection then setup = util.merge(setup, { positive = self.inspection.positive, check = "off" }) end
  return setup, blobs
end

---@return ks.Baselines
function GpuQueue:baselines()
  self.known_baselines = self.known_baselines or Baselines.new(self.session, self:setup().check, self.standing)
  return self.known_baselines
end

---@param job ks.Job that has its code
function GpuQueue:push(job)
  self.jobs:push(job)
end

---@return number
function GpuQueue:urgency()
  return self.session.urgency
end

---@return boolean
function GpuQueue:expects_more()
  return self.session.unfinished > self.jobs:size()
end

function GpuQueue:clear()
  self.jobs = Queue.new()
end

---@private
---@return ks.Outcome? # that of every job, once no GPU has been able to hold the arguments
function GpuQueue:refusal_of_all()
  local outcome
  for _, gpu in ipairs(self.session.runner.gpus.usable) do
    outcome = self.refusals[gpu]
    if not outcome then return nil end
  end
  return outcome
end

---@private
---@return ks.Job? # the first that is still to be run
function GpuQueue:next_job()
  local refusal = self.jobs:peek() and self:refusal_of_all()
  while self.jobs:peek() and (refusal or self.jobs:peek().state == "done") do
    self.session:guarded(self.session.finish, self.session, self.jobs:pop(), refusal)
  end
  return self.jobs:peek()
end

---@param gpu ks.GpuWorker
---@return boolean
function GpuQueue:has_work(gpu)
  local job = self:next_job()
  if not job or self.refusals[gpu] or not self:baselines():is_ready() then return false end
  -- Rounds stay on one GPU for as long as that works.
  local timing_gpu = job.batch.rounds and job.batch.rounds.gpu
  if not timing_gpu or timing_gpu == gpu then return true end
  return timing_gpu.lost ~= nil or self.refusals[timing_gpu] ~= nil
end

---@param compiled ks.Compiled
---@param blobs table<string, string> receives its cubins
---@return table? # its part of a request; nil if the compile cache has lost its code
local function payload_of(compiled, blobs)
  local hashes = {}
  for i, one in ipairs(compiled.built) do
    hashes[i] = one.facts.cubin
    blobs[hashes[i]] = built.cubin(one)
    if not blobs[hashes[i]] then return nil end
  end
  return { launch = compiled.launch, cubins = hashes }
end

---@param reply table
---@return ks.Outcome
local function failure_of(reply)
  local transient = reply.transient or reply.message:find("^out of GPU memory") ~= nil
  return { status = reply.status, message = reply.message, limits = reply.limits, transient = transient }
end

---@param setup ks.Setup
---@return boolean
local function has_outputs(setup)
  for _, view in ipairs(setup.views) do
    if view.role ~= "input" then return true end
  end
  return false
end

---@private
---@param baseline? ks.Baseline
---@param reply table of a GPU that has set the kernel up
---@return ks.Checking
function GpuQueue:checking_of(baseline, reply)
  local setup = self:setup()
  local kernel = self.session.kernel
  local checking = { check = setup.check, notes = reply.notes or {}, positive = reply.positive }
  if setup.check ~= "off" and not has_outputs(setup) then checking.check = "none" end
  if reply.weak then
    local advice = reply.has_zeros and kernel_type.advice(kernel)
    checking.check = "weak"
    checking.weak = "the check is weak: " .. reply.weak .. (advice and "; " .. advice.why_zero or "")
    table.insert(checking.notes, checking.weak)
  end
  if has_outputs(setup) and baseline and not config.same(baseline.config, self.standing) then
    local text = "the default config failed, so outputs are checked against " .. config.format(baseline.config)
    table.insert(checking.notes, text)
  end
  return checking
end

---@private
---@param gpu ks.GpuWorker
---@param baseline? ks.Baseline
---@param reply table
---@param stage? string
function GpuQueue:hear_prepared(gpu, baseline, reply, stage)
  gpu.is_preparing = false
  if not reply.status then
    self.is_prepared = true
    self.checking = self:checking_of(baseline, reply)
    return self.session:learn(self.checking)
  end
  gpu.holding = nil
  local has_worked_elsewhere = self.is_prepared and self.session.runner.gpus.usable[2]
  if baseline and stage == "baseline" and not has_worked_elsewhere then
    return self:baselines():fail(baseline, failure_of(reply))
  end
  self.refusals[gpu] = util.merge(failure_of(reply), { transient = true })
end

---@private
---@param gpu ks.GpuWorker
function GpuQueue:prepare(gpu)
  local setup, data = self:setup()
  local blobs = util.merge(data)
  local message = { op = "prepare", setup = setup, history = self.session.history }
  local baselines = self:baselines()
  local baseline = baselines:current()
  if baseline then
    message.baseline = payload_of(baseline.compiled, blobs)
    if not message.baseline then return self.session:guarded(baselines.compile, baselines, baseline) end
  end
  gpu.is_preparing = true
  gpu.holding = self
  gpu:send({
    message = message,
    blobs = blobs,
    owner = baseline or self,
    answered = function(reply, stage)
      self:hear_prepared(gpu, baseline, reply, stage)
    end,
    returned = function() end,
  })
end

---@private
---@param job ks.Job
---@return table # a ks.MeasureRequest, but for its code
function GpuQueue:measure_request(job)
  local session = self.session
  local batch = job.batch
  local request = { op = "measure", brief = batch.rounds ~= nil or batch.is_brief, is_finalist = batch.is_first_round }
  request.fastest_us = session.fastest_us
  if batch.give_up and session.fastest_us then request.give_up_us = batch.give_up * session.fastest_us end
  if session:is_bitwise() then request.digest = config.same(job.config, session.kernel.default) or session.digest end
  -- A metric can take far longer than a round, so rounds measure it only if it can decide them.
  local measuring = metrics.measuring(session.metrics)
  if measuring[1] and (not batch.rounds or session:scores_by_metrics()) then
    request.metrics = util.map(measuring, function(metric)
      return metric.source
    end)
  end
  return request
end

---@private
---@param gpu ks.GpuWorker
---@param job ks.Job
---@param baseline? ks.Baseline that it was checked against
---@param reply table
function GpuQueue:hear_measured(gpu, job, baseline, reply)
  local session = self.session
  if reply.metric_error then return session:fail(errors.new(reply.code, "%s", reply.metric_error)) end
  local outcome = reply.message and failure_of(reply) or reply
  local is_against_config = baseline and not baseline.reference and not config.same(baseline.config, job.config)
  if reply.dissent and baseline and is_against_config then
    outcome.message = outcome.message .. doubts.caveat(session, baseline.config)
    outcome.dissent = reply.dissent
  end
  if session.runner.gpus:are_several() then outcome.device = gpu.number end
  gpu.measured = gpu.measured + 1
  session.runner:note_timing(reply)
  session:finish(job, outcome)
end

---Sends a GPU its next request for this kernel.
---@param gpu ks.GpuWorker
function GpuQueue:send_next(gpu)
  if gpu.holding ~= self then return self:prepare(gpu) end
  local session = self.session
  local job = self.jobs:pop()
  local blobs = {}
  local payload = payload_of(job.compiled, blobs)
  if not payload then
    return session:guarded(compiling.start_job, session, job, nil, function()
      self:push(job)
    end)
  end
  local rounds = job.batch.rounds
  if rounds then
    if rounds.gpu and rounds.gpu ~= gpu then rounds.is_split = true end
    rounds.gpu = gpu
  end
  local baseline = self:baselines():current()
  local request = self.inspection and self.inspection.request or self:measure_request(job)
  gpu:send({
    message = util.merge(payload, request),
    blobs = blobs,
    owner = job,
    answered = function(reply)
      self:hear_measured(gpu, job, baseline, reply)
    end,
    returned = function()
      if not session.failure then self.jobs:push_front(job) end
    end,
  })
end

return GpuQueue
