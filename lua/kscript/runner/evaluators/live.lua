-- Compiles each config, and has a GPU check and measure it.
local compiling = require("kscript.runner.compiling")
local config = require("kscript.data.config")
local Evaluator = require("kscript.runner.evaluators.evaluator")
local GpuQueue = require("kscript.runner.gpu_queue")
local kernel_type = require("kscript.data.kernel")
local util = require("kscript.base.util")

---@class ks.Live: ks.Evaluator
---@field private queues table<string, ks.GpuQueue> by the config that stands for their answer
---@field private inspection? ks.Inspection
---@field private gpus ks.GpuPool
local Live = Evaluator.kind()

---@param session ks.Session
---@param inspection? ks.Inspection what the GPU is to do in place of checking and measuring
---@return ks.Live
function Live.new(session, inspection)
  local self = { session = session, gpus = session.runner.gpus, queues = {}, inspection = inspection }
  setmetatable(self, Live)
  if not session.kernel.unsupported then self:queue_for(session.kernel.default) end -- GPUs go by the kernels' order
  return self --[[@as ks.Live]]
end

---@param c ks.Config
---@return ks.GpuQueue
function Live:queue_for(c)
  local standing = kernel_type.standing_for(self.session.kernel, c)
  local key = config.key(standing)
  if not self.queues[key] then
    self.queues[key] = GpuQueue.new(self.session, standing, self.inspection)
    self.gpus:add_client(self.queues[key])
  end
  return self.queues[key]
end

---@param job ks.Job
function Live:submit(job)
  self.gpus:expect(job.batch.reuses)
  Evaluator.submit(self, job)
end

---Of the jobs of a batch that have the same code, launch and answer, only the first is run.
---@private
---@param job ks.Job that has its code
function Live:run(job)
  local key = job.identity .. config.key(kernel_type.standing_for(self.session.kernel, job.config))
  local leader = job.batch.leaders[key]
  if not leader then
    job.batch.leaders[key] = job
    self:queue_for(job.config):push(job)
  elseif leader.state == "done" then
    self.session:finish(job, util.merge(leader.outcome, { same_as = leader.config }))
  else
    leader.followers = util.extend(leader.followers or {}, { job })
  end
end

---@param job ks.Job
---@param plan? ks.Plan
function Live:begin(job, plan)
  local baselines = self:queue_for(job.config):baselines()
  self.gpus:warm_up()
  baselines:start()
  baselines:offer(job)
  compiling.start_job(self.session, job, plan, function()
    self:run(job)
  end)
end

---A result from the store comes without code, so such a finalist is compiled first.
---@private
---@param finalists ks.Job[]
---@return { compiled: ks.Compiled?, failure: ks.Outcome? }[]? # nil if the run was stopped
function Live:code_of(finalists)
  local session = self.session
  local codes = util.map(finalists, function(job)
    local code = { compiled = job.compiled }
    if code.compiled then return code end
    session:guarded(function()
      compiling.start(session, compiling.plan(session, job.config), function(compiled, failure)
        code.compiled = compiled
        code.failure = failure
      end)
    end)
    return code
  end)
  local are_settled = session:wait_for(codes, function(code)
    return code.compiled or code.failure
  end)
  if are_settled then return codes end
end

---All the rounds are timed on one GPU, and begin again on another if that one is lost.
---@param finalists ks.Job[]
---@param count integer
---@return ks.Turn[]?
function Live:time_interleaved(finalists, count)
  local session = self.session
  self.gpus:warm_up()
  local codes = self:code_of(finalists)
  if not codes then return nil end
  local rounds = {}
  local jobs = {}
  for round = 1, count do
    local batch = { leaders = {}, rounds = rounds, is_first_round = round == 1 }
    for turn = 1, #finalists do
      local i = (round + turn) % #finalists + 1
      local job = session:new_job(finalists[i].config, batch)
      jobs[(i - 1) * count + round] = job
      session:guarded(function()
        if compiling.accept(session, job, codes[i].compiled, codes[i].failure) then self:run(job) end
      end)
    end
  end
  if not session:collect(jobs) then return nil end
  if rounds.is_split then return self:time_interleaved(finalists, count) end
  return jobs
end

function Live:abandon()
  for _, queue in pairs(self.queues) do
    queue:clear()
    self.gpus:remove_client(queue)
  end
end

return Live
