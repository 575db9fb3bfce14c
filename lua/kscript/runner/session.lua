-- One kernel's way through the runner: its jobs, from config to result, and the baseline that they
-- are checked against.
local cache = require("kscript.cache")
local Compilers = require("kscript.runner.compilers")
local config = require("kscript.config")
local errors = require("kscript.errors")
local kernel_type = require("kscript.kernel")
local log = require("kscript.log")
local Queue = require("kscript.runner.queue")
local result = require("kscript.runner.result")
local util = require("kscript.util")

---@class ks.Job
---@field config ks.Config
---@field batch? ks.Batch absent for a job that is only a baseline
---@field is_reference? boolean
---@field built? ks.Built[]
---@field launch? ks.Launch
---@field facts? table registers, spills and shared memory
---@field followers? ks.Job[] jobs with the same code and launch, which share this one's outcome
---@field filtered? boolean by the recipe
---@field outcome? table
---@field result? ks.Result

---The jobs of one call to `measure`.
---@class ks.Batch
---@field leaders table<string, ks.Job> by the hash of their code and launch
---@field give_up? number
---@field is_round? boolean of a finish: a short measurement that replaces no result

---@class ks.Session
---@field kernel ks.Kernel
---@field lowering ks.Lowering
---@field asked string[] config keys, in the order they were first asked for
---@field jobs table<string, ks.Job>
---@field results table<string, ks.Result>
---@field leaders table<string, ks.Job>
---@field notes string[]
---@field setup? ks.Setup
---@field check? string
---@field failure? ks.Error a mistake in the module, which ends the session
---@field unfinished integer
---@field group? ks.Kernel[] the kernels that it was searched with
---@field verdict? ks.Verdict
---@field floor? ks.Limit
---@field ceiling? ks.Limit
---@field is_own boolean one of the recipe's kernels: its results are reported, scored and filtered
---@field unchecked? { positive: boolean? } it only fetches outputs, from inputs filled so
---@field positive? boolean checking refilled the inputs with positive values
---@field is_bitwise? boolean
---@field digest? string of the default's outputs, for --bitwise
---@field private runner ks.Runner
---@field private ready ks.Queue compiled, and waiting for the GPU
---@field private baselines ks.Queue the first that has not failed is the one
---@field private blobs? table<string, string>
---@field private preparing? boolean
---@field private unusable? table the outcome of every job, once the arguments could not be set up
---@field private fastest? number
local Session = {}
Session.__index = Session

---@param runner ks.Runner
---@param kernel ks.Kernel
---@param unchecked? { positive: boolean? }
---@return ks.Session
function Session.new(runner, kernel, unchecked)
  local lowering = kernel_type.lowering(kernel)
  local self = { runner = runner, kernel = kernel, lowering = lowering, unfinished = 0 }
  self.asked, self.jobs, self.results, self.leaders, self.notes = {}, {}, {}, {}, util.plain(lowering.notes or {})
  self.ready, self.baselines, self.check = Queue.new(), Queue.new(), lowering.recorded and lowering.recorded.check
  self.unchecked, self.is_own = unchecked, not (unchecked or lowering.is_yardstick)
  self.is_bitwise = runner.options.bitwise and self.is_own and not runner.options.compile_only
  self.floor, self.ceiling = (lowering.limits or {}).floor, (lowering.limits or {}).ceiling
  return setmetatable(self, Session)
end

---Runs a step that calls the module's code. A mistake there ends this kernel, and no other.
---@param step function
function Session:guarded(step, ...)
  if self.failure then return end
  local ok, failure = xpcall(step, errors.adopt, self, ...)
  if ok then return end
  self.failure, self.ready = failure, Queue.new()
  self.runner.progress:abandon(self.unfinished)
end

---@param text string
function Session:note(text)
  if not util.find(self.notes, text) then table.insert(self.notes, text) end
end

---@param job ks.Job
---@param outcome table
function Session:finish(job, outcome)
  if job.outcome then return end
  job.outcome = outcome
  if job.batch then
    local fields = util.merge(job.facts, outcome)
    if job.filtered then fields.flags = util.extend({ "filtered" }, fields.flags or {}) end
    job.result = result.new(self.kernel, job.config, fields, self.is_own and self.runner or nil)
    if not job.batch.is_round then self.results[config.key(job.config)] = job.result end
    self.unfinished = self.unfinished - 1
    self.fastest = math.min(self.fastest or math.huge, job.result.time_us or math.huge)
    if not self.failure then self.runner.progress:finish() end
  end
  if job ~= self.baselines:peek() and outcome.status ~= "ok" then job.launch, job.built = nil, nil end
  for _, follower in ipairs(job.followers or {}) do
    self:finish(follower, util.merge(outcome, { same_as = job.config }))
  end
end

---@param c ks.Config
---@param batch ks.Batch
---@param fresh? boolean
---@return ks.Job job
---@return boolean is_new
function Session:ask(c, batch, fresh)
  local key = config.key(c)
  local known = self.jobs[key]
  if known and not (fresh and known.outcome and known.batch ~= batch) then return known, false end
  if not known then table.insert(self.asked, key) end
  self.jobs[key], self.unfinished = { config = util.freeze(c), batch = batch }, self.unfinished + 1
  return self.jobs[key], true
end

---Asks the recipe's filter. The default is timed whatever it says, as the yardstick.
---@private
---@param job ks.Job
---@param facts table
---@return boolean # whether that has finished the job
function Session:screen(job, facts)
  local filter = self.is_own and self.runner.options.filter
  local seen = { config = job.config, regs = facts.regs, spills = facts.spills, shared = facts.shared }
  job.filtered = filter and not errors.guard(filter, util.freeze(seen), self.kernel)
  if not job.filtered or config.same(job.config, self.kernel.default) then return false end
  self:finish(job, util.merge(seen, { status = "compiled", origin = facts.origin }))
  return true
end

---@param job ks.Job
function Session:replay(job)
  local outcome = self.lowering.replay(job.config)
  if outcome.message or not self:screen(job, outcome) then self:finish(job, outcome) end
end

---Times a config that has worked once more, with the code and launch that it had then.
---@param c ks.Config
---@param batch ks.Batch
---@return ks.Job
function Session:again(c, batch)
  local known = self.jobs[config.key(c)]
  local job = { config = known.config, batch = batch, built = known.built, launch = known.launch, facts = known.facts }
  self.unfinished = self.unfinished + 1
  self:guarded(self.enqueue, job)
  return job
end

---@private
---@param job ks.Job
function Session:enqueue(job)
  if not job.batch or job.outcome or self:screen(job, job.facts) then return end
  if self.runner.options.compile_only then return self:finish(job, { status = "compiled" }) end
  local cubins = util.map(job.built, function(built)
    return built.facts.cubin
  end)
  local identity = cache.key({ cubins, job.launch })
  local leader = job.batch.leaders[identity]
  if not leader or leader == job then
    job.batch.leaders[identity] = job
    self.ready:push(job)
  elseif leader.outcome then
    self:finish(job, util.merge(leader.outcome, { same_as = leader.config }))
  else
    leader.followers = util.extend(leader.followers or {}, { job })
  end
end

---@private
---@param job ks.Job
---@param plan ks.Plan
---@param built ks.Built[]
function Session:compiled(job, plan, built)
  for _, one in ipairs(built) do
    if one.facts.failed then
      local hint = plan.explain and not one.timed_out and plan.explain(one.facts)
      local message = one.facts.log:match("^%s*(.-)%s*$") .. (hint and "\nhint: " .. hint or "")
      return self:finish(job, { status = one.timed_out and "timeout" or "compile_error", message = message })
    end
  end
  local facts = util.map(built, function(one)
    return one.facts
  end)
  job.built, job.launch = built, plan.lower(facts)
  job.facts = result.compile_facts(job.launch, facts)
  self:enqueue(job)
end

---@private
---@param job ks.Job
function Session:compile(job)
  local device = assert(self.runner:device_if_known())
  local plan = job.is_reference and self.lowering.reference(device) or self.lowering.plan(job.config, device)
  job.built, job.launch = nil, nil
  self.runner.compilers:submit_all(plan.builds, function(built)
    self:guarded(self.compiled, job, plan, built)
  end)
end

---Starts a job. The first also settles the arguments, and starts the baseline.
---@param job ks.Job
function Session:begin(job)
  if not self.setup then
    self.setup, self.blobs = self.lowering.setup()
    if self.unchecked then self.setup = util.merge(self.setup, self.unchecked, { check = "off" }) end
    local first = self.lowering.reference and { config = self.kernel.default, is_reference = true }
    if self.setup.check == "default" and not self.runner.options.compile_only then
      first = { config = self.kernel.default }
    end
    if first and self.setup.check ~= "off" then
      self.baselines:push(first)
      self:compile(first)
    end
  end
  if self.setup.check == "default" then self.baselines:push(job) end
  self:compile(job)
end

---Whether the GPU can be given something. Drops the baselines that have failed.
---@return boolean
function Session:has_work()
  local baseline = self.baselines:peek()
  while baseline and baseline.outcome and baseline.outcome.status ~= "ok" do
    if baseline.is_reference then
      self:guarded(function()
        self.lowering.blame_reference(baseline.outcome)
      end)
      return false
    end
    self.baselines:pop()
    baseline = self.baselines:peek()
  end
  while self.ready:peek() and (self.ready:peek().outcome or self.unusable) do
    self:finish(self.ready:pop(), self.unusable)
  end
  return not self.preparing and self.ready:peek() ~= nil and (not baseline or baseline.launch ~= nil)
end

---A job's part of a request. If the cache has lost its code, the job is compiled again.
---@private
---@param job ks.Job
---@param blobs table<string, string>
---@return table?
function Session:payload(job, blobs)
  local hashes = {}
  for i, built in ipairs(job.built) do
    hashes[i] = built.facts.cubin
    blobs[hashes[i]] = Compilers.cubin(built)
    if not blobs[hashes[i]] then return self:guarded(self.compile, job) end
  end
  return { launch = job.launch, cubins = hashes }
end

---@private
---@param baseline? ks.Job
---@param reply table
function Session:prepared(baseline, reply)
  local has_outputs = util.filter(self.setup.views, function(view)
    return view.role ~= "input"
  end)[1]
  self.check = self.setup.check == "off" and "off" or not has_outputs and "none" or reply.weak and "weak"
    or self.setup.check
  self.positive = reply.positive
  for _, text in ipairs(reply.notes or {}) do
    self:note(text)
  end
  if reply.weak then
    local hint = reply.has_zeros and self.lowering.why_zero
    local text = ("the check is weak: %s%s"):format(reply.weak, hint and "; " .. hint or "")
    self:note(text)
    log.warn("%s: %s", self.kernel.name, text)
  end
  if has_outputs and baseline and not config.same(baseline.config, self.kernel.default) then
    self:note("the default config failed, so outputs are checked against " .. config.format(baseline.config))
  end
end

---@private
---@param baseline ks.Job
---@param reply table
function Session:baseline_failed(baseline, reply)
  local outcome = { status = reply.status, message = reply.message }
  local twin = not baseline.is_reference and self.jobs[config.key(baseline.config)]
  baseline.outcome = baseline.batch and baseline.outcome
  if twin and not twin.outcome then
    twin.facts = twin.facts or baseline.facts
    self:finish(twin, outcome)
  end
  baseline.outcome = outcome
end

---@private
---@param gpu ks.Gpu
function Session:prepare(gpu)
  local baseline, blobs = self.baselines:peek(), util.merge(self.blobs)
  local message = { op = "prepare", setup = self.setup, baseline = baseline and self:payload(baseline, blobs) }
  if baseline and not message.baseline then return end
  self.preparing, gpu.holding = true, self
  gpu:send({
    message = message,
    blobs = blobs,
    answered = function(reply, stage)
      self.preparing = false
      if not reply.status then return self:prepared(baseline, reply) end
      gpu.holding = gpu.holding ~= self and gpu.holding or nil
      if stage == "baseline" then return self:baseline_failed(baseline, reply) end
      self.unusable = { status = reply.status, message = reply.message }
    end,
    returned = function()
      self.preparing = false
    end,
  })
end

---Sends the GPU its next request for this kernel.
---@param gpu ks.Gpu
function Session:feed(gpu)
  if gpu.holding ~= self then return self:prepare(gpu) end
  local job, blobs = self.ready:pop(), {}
  local message = job.built and self:payload(job, blobs)
  if not message then return end
  local give_up = job.batch.give_up and self.fastest and self.fastest < math.huge and job.batch.give_up * self.fastest
  message.op = self.unchecked and "outputs" or "measure"
  message.give_up_us, message.brief = give_up or nil, job.batch.is_round
  if self.is_bitwise then
    message.digest = config.same(job.config, self.kernel.default) or self.digest
  end
  gpu:send({
    message = message,
    blobs = blobs,
    answered = function(reply)
      self.digest = self.digest or reply.digest
      self.runner:account(reply)
      self:finish(job, reply)
    end,
    returned = function()
      self.ready:push_front(job)
    end,
  })
end

---@return boolean
function Session:is_preparing()
  return self.preparing == true
end

return Session
