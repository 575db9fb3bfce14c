-- One kernel's part of a run: the configs that were asked for, their results, and the notes that qualify them.
-- Its evaluator finds the outcomes.
local config = require("kscript.data.config")
local errors = require("kscript.base.errors")
local evaluators = require("kscript.runner.evaluators")
local kernel_type = require("kscript.data.kernel")
local log = require("kscript.base.log")
local metrics = require("kscript.metrics")
local objective = require("kscript.runner.objective")
local result = require("kscript.data.result")
local util = require("kscript.base.util")

---@alias ks.JobState
---| "queued" # it waits to be begun
---| "waiting" # a twin kernel is measuring the same
---| "compiling"
---| "compiled" # it waits for a GPU or for its leader, or is on a GPU
---| "done"

---One measurement of one config.
---@class ks.Job
---@field config ks.Config
---@field batch ks.Batch
---@field state ks.JobState
---@field store_key? string
---@field is_recalled? boolean its outcome is from the store, or from a twin
---@field compiled? ks.Compiled
---@field identity? string the hash of its code and launch
---@field followers? ks.Job[] jobs with the same code and launch, which share this one's outcome
---@field is_filtered? boolean by the recipe
---@field kills? integer
---@field outcome? ks.Outcome once it is done
---@field result? ks.Result likewise

---The jobs of one call to `measure`, or of one round.
---@class ks.Batch
---@field leaders table<string, ks.Job> by the hash of their code and launch
---@field give_up? number
---@field is_brief? boolean
---@field reuses? boolean what is known already need not be measured
---@field rounds? ks.Rounds that it is one of. Those are brief, and replace no result
---@field is_first_round? boolean its configs get the hardest check

---@alias ks.Rounds { gpu: ks.GpuWorker?, is_split: boolean? } the GPU that times them, and whether another did before

---How a kernel's configs are checked, as its baseline showed.
---@class ks.Checking
---@field check string
---@field notes string[]
---@field weak? string
---@field positive? boolean the inputs were refilled with positive values

---@alias ks.Role
---| "own" # one of the recipe's kernels: it is scored, filtered, stored and reported
---| "probe" # likewise, but at a size that a dispatch table asked about, and so not reported
---| "helper" # kscript's own, and only run

---@class ks.Session
---@field runner ks.Runner
---@field kernel ks.Kernel
---@field role ks.Role
---@field evaluator ks.Evaluator
---@field l2 string the state of L2 that it is timed in
---@field history? ks.History if that is "model"
---@field metrics ks.Metric[] that the run asked for
---@field extra_fields ks.MetricField[] theirs, and a recording's
---@field objective_field? ks.MetricField
---@field asked string[] config keys, in the order they were first asked for
---@field jobs table<string, ks.Job> the latest of each config
---@field results table<string, ks.Result>
---@field unfinished integer
---@field urgency number its work goes ahead of that of sessions with less, on the compilers and the GPUs
---@field fastest_us? number
---@field digest? string of the default's outputs, for --bitwise
---@field notes string[]
---@field check? string
---@field positive? boolean checking refilled the inputs with positive values
---@field failure? ks.Error a mistake in the module or in a metric, which ends the session
---@field group? ks.Kernel[] the kernels that it was searched with
---@field left? string why its search tried only the default, as the recipe put it
---@field verdict? ks.Verdict
---@field roofline { floor: ks.Limit?, ceiling: ks.Limit?, curve: ks.Limit[]? }
---@field sanitized table<string, { obstacle: string? }> by config: those that --sanitize has not rejected
---@field private leaders table<string, ks.Job>
---@field private scoring ks.Scoring
---@field is_kept_from_store? boolean a compile has read a file that the store's keys do not cover
---@field private setups table<string, { setup: ks.Setup, blobs: table<string, string> }> by their config's key
local Session = {}
Session.__index = Session

---@param runner ks.Runner
---@param kernel ks.Kernel
---@param role ks.Role
---@param inspection? ks.Inspection for a helper that does only this
---@return ks.Session
function Session.new(runner, kernel, role, inspection)
  local self = { runner = runner, kernel = kernel, role = role, notes = kernel_type.notes(kernel), unfinished = 0,
    urgency = 0, asked = {}, jobs = {}, results = {}, leaders = {}, sanitized = {}, roofline = {}, setups = {} }
  setmetatable(self, Session)
  self.metrics = role == "helper" and {} or runner.metrics
  self.extra_fields = metrics.fields_of(self.metrics)
  self.l2 = runner.options.l2
  if self.l2 == "model" then
    self.history = kernel_type.history(kernel)
    if not self.history then self.l2 = "cold" end
  end
  self.evaluator = evaluators.choose(self, inspection)
  self:set_scoring()
  return self
end

---@package
function Session:set_scoring()
  self.scoring = metrics.scoring(self.metrics, self.extra_fields)
  if self.role == "helper" then return end
  self.scoring.device = function()
    return self.evaluator:device()
  end
  local name = self.runner.options.objective
  if type(name) == "string" then
    self.objective_field = objective.field(name, self.scoring.fields)
    self.scoring.objective = objective.of(self.objective_field)
  end
end

---@return boolean # whether a score can depend on the metrics that were asked for
function Session:scores_by_metrics()
  if not (self.runner.options.objective or self.runner.options.combine) then return false end
  local field = self.objective_field
  local is_standard = field and util.named(metrics.standard_fields, field.name)
  return not is_standard and metrics.measuring(self.metrics)[1] ~= nil
end

---@return boolean # whether its outputs must match the default's to the bit
function Session:is_bitwise()
  return self.runner.options.bitwise == true and self.role ~= "helper" and self.evaluator.has_times
end

---@param standing? ks.Config the config that stands for an answer; the default without it
---@return ks.Setup
---@return table<string, string> blobs
function Session:setup(standing)
  local key = config.key(standing or self.kernel.default)
  if not self.setups[key] then
    local setup, blobs = kernel_type.runnable(self.kernel).setup(standing)
    self.setups[key] = { setup = setup, blobs = blobs }
  end
  return self.setups[key].setup, self.setups[key].blobs
end

---@param path string a file that a compile has read, and that the store's keys do not cover
function Session:keep_from_store(path)
  self.is_kept_from_store = true
  self:note(("its times are not stored, since only a compile shows that it includes %s"):format(path))
end

---Ends this kernel, and no other.
---@param failure ks.Error
function Session:fail(failure)
  if self.failure then return end
  self.failure = failure
  self.runner.progress:abandon(self.unfinished)
  self.evaluator:abandon()
end

---Runs a step that calls the module's code.
---@param step function
function Session:guarded(step, ...)
  if self.failure then return end
  local ok, failure = xpcall(step, errors.adopt, ...)
  if not ok then self:fail(failure) end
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

---@param checking ks.Checking
function Session:learn(checking)
  self.check = checking.check
  self.positive = checking.positive
  for _, text in ipairs(checking.notes) do
    self:note(text)
  end
  if checking.weak then log.warn("%s: %s", self.kernel.name, checking.weak) end
end

---@param c ks.Config
---@param outcome table
---@param is_filtered? boolean
---@return ks.Result
function Session:result_of(c, outcome, is_filtered)
  if is_filtered then outcome = util.merge(outcome, { flags = util.extend({ "filtered" }, outcome.flags or {}) }) end
  -- It is read each time, because the runner replaces one that is stuck.
  local own_objective = self.runner.options.objective
  if type(own_objective) == "function" and self.role ~= "helper" then self.scoring.objective = own_objective end
  return result.new(self.kernel, c, outcome, self.scoring)
end

---@param c ks.Config
---@param batch ks.Batch
---@return ks.Job # which the session now waits for
function Session:new_job(c, batch)
  self.unfinished = self.unfinished + 1
  self.runner.progress:add()
  return { config = util.freeze(c), batch = batch, state = "queued" }
end

---For evaluators. A job that is done already stays as it is.
---@param job ks.Job
---@param outcome ks.Outcome
function Session:finish(job, outcome)
  if job.state == "done" then return end
  job.state = "done"
  job.outcome = util.merge(job.compiled and job.compiled.values, outcome)
  self.digest = self.digest or outcome.digest
  self.evaluator:keep(job)
  job.result = self:result_of(job.config, job.outcome, job.is_filtered)
  if not job.batch.rounds then self.results[config.key(job.config)] = job.result end
  self.unfinished = self.unfinished - 1
  if not self.failure then self.runner.progress:finish() end
  if outcome.time_us then self.fastest_us = math.min(self.fastest_us or math.huge, outcome.time_us) end
  if outcome.status ~= "ok" then job.compiled = nil end
  for _, follower in ipairs(job.followers or {}) do
    self:finish(follower, util.merge(outcome, { same_as = job.config }))
  end
end

---Asks the recipe's filter. The default is timed whatever it says, since gains are counted from it.
---@param job ks.Job
---@param known table what is known of it so far
---@return boolean # whether that has finished the job
function Session:filter_out(job, known)
  local filter = self.runner.options.filter
  if not filter or self.role == "helper" then return false end
  local values = metrics.compile_part(known)
  local facts = util.freeze(util.merge(values, { config = job.config }))
  job.is_filtered = not errors.guard(filter, facts, self.kernel)
  if not job.is_filtered or config.same(job.config, self.kernel.default) then return false end
  self:finish(job, util.merge(values, { status = "compiled", origin = known.origin }))
  return true
end

---Fails a config that had passed, and those that share its measurement, because a harder check has found it wrong.
---@param c ks.Config
---@param failure { status: string, message: string }
---@param is_lasting boolean the store is to have it too
function Session:reject(c, failure, is_lasting)
  local shared = self.results[config.key(c)].same_as or c
  self.fastest_us = nil
  for key, r in pairs(self.results) do
    if config.same(r.same_as or r.config, shared) then
      local outcome = metrics.compile_part(r)
      outcome.status = failure.status
      outcome.message = failure.message
      outcome.same_as = util.plain(r.same_as)
      self.results[key] = self:result_of(r.config, outcome)
      local job = self.jobs[key]
      if job.state == "done" then -- or it is being measured afresh
        job.outcome = outcome
        job.result = self.results[key]
      end
      if is_lasting then self.evaluator:keep_rejection(job, outcome) end
    elseif r.time_us then
      self.fastest_us = math.min(self.fastest_us or math.huge, r.time_us)
    end
  end
end

---@generic T
---@param items T[]
---@param is_settled fun(item: T): any
---@return boolean # false if the run was stopped
function Session:wait_for(items, is_settled)
  local settled = 0
  self.runner:wait(function()
    while items[settled + 1] and is_settled(items[settled + 1]) do
      settled = settled + 1
    end
    return settled == #items or self.failure ~= nil
  end)
  if self.failure then error(self.failure) end
  return settled == #items
end

---@param job ks.Job
---@return ks.Result?
local function result_of_job(job)
  return job.result
end

---@param jobs ks.Job[]
---@return ks.Result[]? # nil if the run was stopped
function Session:collect(jobs)
  if self:wait_for(jobs, result_of_job) then return util.map(jobs, result_of_job) end
end

---@class ks.MeasureOptions
---@field fresh? boolean
---@field give_up? number
---@field stored? boolean
---@field brief? boolean take the fewest samples; only for kscript's own kernels, whose times are not stored

---@param configs ks.Config[]
---@param options ks.MeasureOptions
---@return ks.Job[] # for each; one that was asked for before is not begun again, unless it is to be fresh
function Session:submit(configs, options)
  local batch = { leaders = options.fresh and {} or self.leaders, give_up = options.give_up, is_brief = options.brief }
  batch.reuses = options.stored and not options.fresh
  return util.map(kernel_type.members(self.kernel, configs), function(c)
    local key = config.key(c)
    local known = self.jobs[key]
    local is_stale = known and options.fresh and known.state == "done" and known.batch ~= batch
    if known and not is_stale then return known end
    if not known then table.insert(self.asked, key) end
    local job = self:new_job(c, batch)
    self.jobs[key] = job
    self.evaluator:submit(job)
    return job
  end)
end

---For --bitwise, the default runs before anything that is held against it.
---@private
---@param stored? boolean
function Session:learn_digest(stored)
  if not kernel_type.recorded(self.kernel) and kernel_type.runnable(self.kernel).stands_for then
    local text = "%s: --bitwise compares each config with the default, but its params change the answer"
    errors.input(text, self.kernel.name)
  end
  local results = self:collect(self:submit({ self.kernel.default }, { stored = stored }))
  if results and results[1] and not self.digest then
    errors.missing("%s: --bitwise needs the default's output, but it failed: %s", self.kernel.name, results[1].message)
  end
end

---@param configs ks.Config[]
---@param options ks.MeasureOptions
---@return ks.Result[]? # in the order asked; nil if the run was stopped
function Session:measure(configs, options)
  if self.kernel.unsupported then return {} end
  if self.failure then error(self.failure) end
  if self:is_bitwise() and not self.digest then self:learn_digest(options.stored) end
  return self:collect(self:submit(configs, options))
end

---Times configs that have worked, briefly and one after another, starting one further on in each round.
---@param configs ks.Config[]
---@param rounds integer
---@param stored? boolean the same rounds, if they have been timed before, will do
---@return ks.Result[][]? # by config and round; nil if the run was stopped, or nothing can be timed
function Session:time_interleaved(configs, rounds, stored)
  local finalists = util.map(configs, function(c)
    return self.jobs[config.key(c)]
  end)
  local turns = self.evaluator:time_interleaved(finalists, rounds, stored)
  if not turns then return nil end
  local results = util.map(turns, result_of_job)
  return util.map(configs, function(_, i)
    return table.move(results, (i - 1) * rounds + 1, i * rounds, 1, {})
  end)
end

---@return ks.Result[] # all so far, in the order they were first asked for
function Session:all_results()
  local results = {}
  for _, key in ipairs(self.asked) do
    results[#results + 1] = self.results[key]
  end
  return results
end

---@return ks.Pin|ks.NoPin|nil # for the results so far
function Session:pin()
  if self.failure then return nil end
  return kernel_type.pin(self.kernel, self:all_results(), self.runner:device_if_known())
end

return Session
