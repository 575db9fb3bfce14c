-- A session's methods for its GPUs: having each set the kernel up against a baseline, and sending it jobs.
local Compilers = require("kscript.workers.compile_queue")
local config = require("kscript.data.config")
local doubts = require("kscript.runner.doubts")
local util = require("kscript.base.util")

---@class ks.Feeding
local feeding = {}

---Compiles the baseline that is next in line, which waits until something is to be measured.
---@param self ks.Session
function feeding.start_baseline(self)
  local baseline = self.baselines:peek()
  if baseline and not baseline.is_begun then self:guarded(self.compile, baseline) end
end

---Drops the baselines that have failed.
---@param self ks.Session
---@return boolean # whether the kernel can be set up
local function has_baseline(self)
  while true do
    self:start_baseline()
    local baseline = self.baselines:peek()
    if not (baseline and baseline.outcome and baseline.outcome.status ~= "ok") then
      return not self.failure and (not baseline or baseline.launch ~= nil)
    end
    if baseline.is_reference then
      self:guarded(function()
        self.lowering.blame_reference(baseline.outcome)
      end)
      return false
    end
    self.baselines:pop()
  end
end

---@param self ks.Session
---@return table? # the outcome of every job, once no GPU has been able to hold the arguments
local function refusal(self)
  local outcome
  for _, gpu in ipairs(self.runner.gpus.usable) do
    outcome = self.refusals[gpu]
    if not outcome then return nil end
  end
  return outcome
end

---@param self ks.Session
---@param gpu ks.Gpu
---@return boolean # whether that GPU can be given something
function feeding.has_work(self, gpu)
  local unusable = refusal(self)
  while self.ready:peek() and (self.ready:peek().outcome or unusable) do
    self:guarded(self.finish, self.ready:pop(), unusable)
  end
  if not self.ready:peek() or self.refusals[gpu] or not has_baseline(self) then return false end
  local heat = self.ready:peek().batch.heat
  return not (heat and heat.gpu) or heat.gpu == gpu or heat.gpu.lost ~= nil or self.refusals[heat.gpu] ~= nil
end

---A job's part of a request. If the cache has lost its code, the job is compiled again.
---@param self ks.Session
---@param job ks.Job
---@param blobs table<string, string>
---@return table?
local function payload(self, job, blobs)
  local hashes = {}
  for i, built in ipairs(job.built) do
    hashes[i] = built.facts.cubin
    blobs[hashes[i]] = Compilers.cubin(built)
    if not blobs[hashes[i]] then return self:guarded(self.compile, job) end
  end
  return { launch = job.launch, cubins = hashes }
end

---@param self ks.Session
---@param baseline? ks.Job
---@param reply table
local function prepared(self, baseline, reply)
  local has_outputs = util.filter(self.setup.views, function(view)
    return view.role ~= "input"
  end)[1]
  local checking = { notes = reply.notes or {}, positive = reply.positive }
  checking.check = self.setup.check == "off" and "off" or not has_outputs and "none" or reply.weak and "weak"
    or self.setup.check
  local hint = reply.has_zeros and self.lowering.why_zero
  checking.weak = reply.weak and ("the check is weak: %s%s"):format(reply.weak, hint and "; " .. hint or "")
  checking.notes[#checking.notes + 1] = checking.weak
  if has_outputs and baseline and not config.same(baseline.config, self.kernel.default) then
    table.insert(checking.notes, "the default config failed, so outputs are checked against "
      .. config.format(baseline.config))
  end
  self.is_prepared = true
  self:learn(checking)
  if self.account then self.account:keep_checking(checking) end
end

---@param reply table
---@return table # an outcome, which is transient if it may be gone the next time
local function failure_of(reply)
  local transient = reply.transient or reply.message:find("^out of GPU memory") ~= nil
  return { status = reply.status, message = reply.message, limits = reply.limits, transient = transient }
end

---@param self ks.Session
---@param baseline ks.Job
---@param outcome table
local function baseline_failed(self, baseline, outcome)
  local twin = not baseline.is_reference and self.jobs[config.key(baseline.config)]
  baseline.outcome = baseline.batch and baseline.outcome
  if twin and twin.is_begun and not twin.outcome then
    twin.facts = twin.facts or baseline.facts
    self:finish(twin, outcome)
  end
  baseline.outcome = outcome
end

---@param self ks.Session
---@param gpu ks.Gpu
local function prepare(self, gpu)
  local baseline, blobs = self.baselines:peek(), util.merge(self.blobs)
  local message = { op = "prepare", setup = self.setup, baseline = baseline and payload(self, baseline, blobs) }
  if baseline and not message.baseline then return end
  gpu.is_preparing, gpu.holding = true, self
  gpu:send({
    message = message,
    blobs = blobs,
    owner = baseline or self,
    answered = function(reply, stage)
      gpu.is_preparing = false
      if not reply.status then return prepared(self, baseline, reply) end
      gpu.holding = nil
      -- A baseline that has worked on another GPU is not to blame.
      local is_own_fault = stage == "baseline" and not (self.is_prepared and self.runner.gpus.usable[2])
      if is_own_fault then return baseline_failed(self, baseline, failure_of(reply)) end
      self.refusals[gpu] = util.merge(failure_of(reply), { transient = true })
    end,
    returned = function() end,
  })
end

---Sends a GPU its next request for this kernel.
---@param self ks.Session
---@param gpu ks.Gpu
function feeding.feed(self, gpu)
  if gpu.holding ~= self then return prepare(self, gpu) end
  local job, blobs = self.ready:pop(), {}
  local message = job.built and payload(self, job, blobs)
  if not message then return end
  local batch, heat = job.batch, job.batch.heat
  local give_up = batch.give_up and self.fastest and self.fastest < math.huge and batch.give_up * self.fastest
  local measure = { op = "measure", give_up_us = give_up or nil, brief = heat ~= nil, fastest_us = self.fastest,
    is_finalist = batch.is_first_round }
  message = util.merge(message, self.unchecked and self.unchecked.request or measure)
  local baseline = self.setup.check == "default" and self.baselines:peek()
  if heat then heat.gpu, heat.is_split = gpu, heat.is_split or (heat.gpu or gpu) ~= gpu end
  if self.is_bitwise then
    message.digest = config.same(job.config, self.kernel.default) or self.digest
  end
  gpu:send({
    message = message,
    blobs = blobs,
    owner = job,
    answered = function(reply)
      local outcome = reply.message and failure_of(reply) or reply
      if reply.dissent and baseline and not config.same(baseline.config, job.config) then
        outcome.message = outcome.message .. doubts.caveat(self, baseline.config)
        outcome.dissent = reply.dissent
      end
      outcome.device, gpu.measured = self.runner.gpus:are_several() and gpu.number or nil, gpu.measured + 1
      self.runner:account(reply)
      self:finish(job, outcome)
    end,
    returned = function()
      if not self.failure then self.ready:push_front(job) end
    end,
  })
end

return feeding
