-- One kernel's way through the runner: its jobs, from config to result.
local Account = require("kscript.store.stored_results")
local cache = require("kscript.base.cache")
local config = require("kscript.data.config")
local doubts = require("kscript.runner.doubts")
local errors = require("kscript.base.errors")
local feeding = require("kscript.runner.gpu_queue")
local kernel_type = require("kscript.data.kernel")
local log = require("kscript.base.log")
local Queue = require("kscript.base.queue")
local result = require("kscript.data.result")
local sanitizing = require("kscript.search.sanitize")
local util = require("kscript.base.util")

---@class ks.Job
---@field config ks.Config
---@field batch? ks.Batch absent for a job that is only a baseline
---@field is_reference? boolean
---@field code? string its key in the store
---@field is_recalled? boolean its outcome is from the store, or from a twin
---@field is_begun? boolean it has gone to be compiled
---@field kills? integer
---@field built? ks.Built[]
---@field launch? ks.Launch
---@field identity? string the hash of its code and launch
---@field facts? table registers, spills and shared memory
---@field followers? ks.Job[] jobs with the same code and launch, which share this one's outcome
---@field filtered? boolean by the recipe
---@field outcome? table
---@field result? ks.Result

---The jobs of one call to `measure`.
---@class ks.Batch
---@field leaders table<string, ks.Job> by the hash of their code and launch
---@field give_up? number
---@field reuses? boolean what is known already need not be measured
---@field is_first_round? boolean of a heat; its configs get the hardest check
---@field heat? { gpu: ks.Gpu?, is_split: boolean? } of rounds: short measurements on one GPU, which replace no result

---How a kernel's configs are checked, as its baseline showed.
---@class ks.Checking
---@field check string
---@field notes string[]
---@field weak? string
---@field positive? boolean

---A request for the GPU worker in place of checking and timing, and whether the inputs are to be positive.
---@alias ks.Errand { request: table, positive: boolean? }

---@class ks.Session: ks.Feeding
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
---@field unchecked? ks.Errand all that it is for
---@field positive? boolean checking refilled the inputs with positive values
---@field is_bitwise? boolean
---@field digest? string of the default's outputs, for --bitwise
---@field is_probe? boolean at a size that a dispatch table asked about: scored and filtered, but not reported
---@field sanitized table<string, { obstacle: string? }> by config: those that --sanitize has not rejected
---@field account? ks.Account
---@field runner ks.Runner
---@field ready ks.Queue compiled, and waiting for a GPU
---@field baselines ks.Queue the first that has not failed is the one
---@field blobs? table<string, string>
---@field is_prepared? boolean some GPU has set it up
---@field refusals table<ks.Gpu, table> the outcomes of the GPUs that could not
---@field fastest? number
---@field kills? integer
---@field private has_recalled? boolean
local Session = util.merge(feeding)
Session.__index = Session

---@param runner ks.Runner
---@param kernel ks.Kernel
---@param unchecked? ks.Errand
---@return ks.Session
function Session.new(runner, kernel, unchecked)
  local lowering = kernel_type.lowering(kernel)
  local self = { runner = runner, kernel = kernel, lowering = lowering, unfinished = 0, refusals = {} }
  self.sanitized = {}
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
  if self.account then self.account:abandon() end
end

---@param text string
function Session:note(text)
  if not util.find(self.notes, text) then table.insert(self.notes, text) end
end

---@param text string
function Session:warn(text)
  self:note(text)
  log.warn("%s: %s", self.kernel.name, text)
end

---@return string[] # those so far, and what its results show together
function Session:all_notes()
  local found = util.extend({ doubts.about_default(self) }, doubts.about_params(self))
  for _, text in ipairs(found) do
    log.warn("%s: %s", self.kernel.name, text)
  end
  local _, sanitized = sanitizing.standing(self)
  table.insert(found, sanitized)
  return util.extend(util.plain(self.notes), found)
end

---@return ks.Kernel? # an earlier kernel that differs only in its name, if this one's tuning shares its times
function Session:twin()
  return self.has_recalled and self.account:twin() or nil
end

---@param checking ks.Checking
function Session:learn(checking)
  self.check, self.positive = checking.check, checking.positive
  for _, text in ipairs(checking.notes) do
    self:note(text)
  end
  if checking.weak then log.warn("%s: %s", self.kernel.name, checking.weak) end
end

---@param c ks.Config
---@param outcome table
---@param filtered? boolean
---@return ks.Result
function Session:result_of(c, outcome, filtered)
  if filtered then outcome = util.merge(outcome, { flags = util.extend({ "filtered" }, outcome.flags or {}) }) end
  return result.new(self.kernel, c, outcome, self.is_own and self.runner or nil)
end

---@param job ks.Job
---@param outcome table
function Session:finish(job, outcome)
  if job.outcome then return end
  job.outcome, self.digest = outcome, self.digest or outcome.digest
  if job.batch then
    local fields = util.merge(job.facts, outcome)
    if job.code and not job.is_recalled then self.account:keep(job, fields) end
    if job.is_recalled then self.runner:account({ timer = outcome.timer }) end
    job.result = self:result_of(job.config, fields, job.filtered)
    if not job.batch.heat then self.results[config.key(job.config)] = job.result end
    self.unfinished = self.unfinished - 1
    self.fastest = math.min(self.fastest or math.huge, job.result.time_us or math.huge)
    if not self.failure then self.runner.progress:finish() end
  end
  if job ~= self.baselines:peek() and outcome.status ~= "ok" then job.launch, job.built = nil, nil end
  for _, follower in ipairs(job.followers or {}) do
    self:finish(follower, util.merge(outcome, { same_as = job.config }))
  end
end

---Fails a config that had passed, and those that share its measurement, because a harder check has found it wrong.
---@param c ks.Config
---@param failure { status: string, message: string }
---@param is_lasting boolean the store is to have it too
function Session:reject(c, failure, is_lasting)
  local shared = self.results[config.key(c)].same_as or c
  self.fastest = math.huge
  for key, r in pairs(self.results) do
    if config.same(r.same_as or r.config, shared) then
      local outcome = { status = failure.status, message = failure.message, same_as = util.plain(r.same_as) }
      local fields = util.merge({ regs = r.regs, spills = r.spills, shared = r.shared }, outcome)
      self.results[key] = self:result_of(r.config, fields)
      local job = self.jobs[key]
      if job.outcome then -- or it is being measured afresh
        job.outcome = outcome
        job.result = self.results[key]
      end
      if is_lasting and job.code then self.account:replace(job, fields) end
    else
      self.fastest = math.min(self.fastest, r.time_us or math.huge)
    end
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

---@param known ks.Job one that has worked
---@return ks.Job # that has its code and launch, or will have: a result from the store comes without
function Session:with_code(known)
  local job = known.launch and known or { config = known.config }
  if not known.launch then self:guarded(self.compile, job) end
  return job
end

---Times a config once more, with the code and launch that it had.
---@param model ks.Job
---@param batch ks.Batch
---@return ks.Job
function Session:again(model, batch)
  local job = { config = model.config, batch = batch, built = model.built, launch = model.launch, facts = model.facts }
  self.unfinished = self.unfinished + 1
  self:guarded(model.launch and self.enqueue or self.finish, job, model.outcome)
  return job
end

---@private
---@param job ks.Job
function Session:enqueue(job)
  if not job.batch or job.outcome or self:screen(job, job.facts) then return end
  local cubins = util.map(job.built, function(built)
    return built.facts.cubin
  end)
  job.identity = cache.key({ cubins, job.launch })
  if self.runner.options.compile_only then return self:finish(job, { status = "compiled" }) end
  local leader = job.batch.leaders[job.identity]
  if not leader or leader == job then
    job.batch.leaders[job.identity] = job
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
      local limits = one.timed_out and { compile_timeout = self.runner.options.compile_timeout } or nil
      return self:finish(job, { status = limits and "timeout" or "compile_error", message = message, limits = limits,
        transient = one.facts.transient and not limits })
    end
  end
  local facts = util.map(built, function(one)
    return one.facts
  end)
  job.built, job.launch = built, plan.lower(facts)
  job.facts = result.compile_facts(job.launch, facts)
  for _, text in ipairs(plan.warnings and plan.warnings(facts) or {}) do
    self:warn(text)
  end
  self:enqueue(job)
end

---@param job ks.Job
---@param plan? ks.Plan
function Session:compile(job, plan)
  local device = assert(self.runner:device_if_known())
  plan = plan or job.is_reference and self.lowering.reference(device) or self.lowering.plan(job.config, device)
  job.built, job.launch, job.is_begun = nil, nil, true
  self.runner.compilers:submit_all(plan.builds, function(built)
    self:guarded(self.compiled, job, plan, built)
  end)
end

---@private
function Session:settle()
  local runner = self.runner
  self.setup, self.blobs = self.lowering.setup()
  if self.unchecked then self.setup = util.merge(self.setup, { positive = self.unchecked.positive, check = "off" }) end
  local first = self.lowering.reference and { config = self.kernel.default, is_reference = true }
  if self.setup.check == "default" and not runner.options.compile_only then first = { config = self.kernel.default } end
  if first and self.setup.check ~= "off" then self.baselines:push(first) end
  self.account = self.is_own and not runner.options.compile_only and Account.new(self, runner) or nil
end

---Takes the outcome from the store or from a twin, or has the job wait for a twin.
---@private
---@param job ks.Job
---@param account ks.Account
---@return boolean # false if it has to be measured
function Session:recall(job, account)
  local outcome = account:recall(job)
  self.has_recalled = true
  if outcome then
    job.is_recalled = true
    self.runner.gpus:rest()
    if account.book.checking then self:learn(account.book.checking) end
    if outcome.regs and self:screen(job, outcome) then return true end
    if outcome.status ~= "compiled" then
      if outcome.status == "ok" and self.setup.check == "default" then self.baselines:push({ config = job.config }) end
      self:finish(job, outcome)
      return true
    end
    job.is_recalled = nil -- another recipe's filter kept it from being timed
  end
  if self.runner.options.cache_only then account:miss("the config " .. config.format(job.config)) end
  return account:defers(job)
end

---Queues a job to be begun.
---@param job ks.Job
function Session:submit(job)
  self.runner.intake:push({ session = self, job = job })
end

---Starts a job. The first also settles the arguments.
---@param job ks.Job
function Session:begin(job)
  if job.outcome then return end
  if not self.setup then self:settle() end
  local plan, account = self.lowering.plan(job.config, assert(self.runner:device_if_known())), self.account
  job.code = account and account:code(job.config, plan)
  if account and job.batch.reuses and self:recall(job, account) then return end
  if not self.runner.options.compile_only then self.runner.gpus:warm_up() end
  self:start_baseline()
  if self.setup.check == "default" then self.baselines:push(job) end
  self:compile(job, plan)
end

return Session
