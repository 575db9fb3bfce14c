-- Looks each config up in the store, has the live evaluator measure what is not there, and stores that.
-- Kernels of one run that differ only in their names are twins. They have the same keys, and share what they measure.
local compiling = require("kscript.runner.compiling")
local Evaluator = require("kscript.runner.evaluators.evaluator")
local kernel_type = require("kscript.data.kernel")
local keys = require("kscript.store.keys")
local metrics = require("kscript.metrics")
local StoredResults = require("kscript.store.stored_results")
local toolkit = require("kscript.toolchain.toolkit")
local util = require("kscript.base.util")

---What twins share.
---@class ks.Twins
---@field first ks.Kernel
---@field stored ks.StoredResults
---@field outcomes table<string, ks.Outcome> by key
---@field waiting table<string, { session: ks.Session, job: ks.Job }[]> for the keys that are being measured
---@field rounds table<string, ks.Outcome[]> by key
---@field is_timing table<string, boolean> the keys of the rounds that are being timed

---@class ks.Stored: ks.Evaluator
---@field protected live ks.Live
---@field protected is_keyed boolean all that its baseline is made from is known
---@field private known_twins? ks.Twins
---@field private leading table<string, boolean> the keys that others may be waiting for
---@field private has_looked_up? boolean
local Stored = Evaluator.kind()

---@param session ks.Session
---@param live? ks.Live absent only for a kind that measures nothing
---@return ks.Stored
function Stored.new(session, live)
  return setmetatable({ session = session, live = live, leading = {} }, Stored) --[[@as ks.Stored]]
end

---@protected
---@return string # the one that times will be from, as far as is known before any is taken
function Stored:expected_timer()
  local options = self.session.runner.options
  if options.timer ~= "cupti" or options.ray or toolkit.cupti() then return options.timer end
  return "events"
end

---@private
---@return ks.Method
function Stored:method()
  local runner = self.session.runner
  return {
    device = assert(runner.gpus.device),
    target = assert(runner:device_if_known()),
    timer = self:expected_timer(),
    l2 = self.session.l2,
    history = self.session.history,
    precision = runner.options.precision,
    bitwise = runner.options.bitwise,
    metrics = metrics.measuring(self.session.metrics),
  }
end

---The keys name the GPU, so this waits for its first job.
---@return ks.Twins
function Stored:twins()
  if self.known_twins then return self.known_twins end
  local runner = self.session.runner
  local kernel = self.session.kernel
  local setup = self.session:setup()
  local method = self:method()
  local subject
  subject, self.is_keyed = keys.subject(kernel, setup, method)
  if not runner.twins[subject.subject] then
    local stored = StoredResults.new(runner.store(), subject, kernel, method, runner.options)
    local twins = { first = kernel, stored = stored, outcomes = {}, waiting = {}, rounds = {}, is_timing = {} }
    runner.twins[subject.subject] = twins
  end
  self.known_twins = runner.twins[subject.subject]
  return self.known_twins
end

---@private
---@return ks.Kernel?
function Stored:earlier_twin()
  local first = self.is_keyed and self:twins().first
  if first and first ~= self.session.kernel then return first end
end

---@return ks.Kernel?
function Stored:twin()
  if self.has_looked_up then return self:earlier_twin() end
end

---@param job ks.Job
function Stored:submit(job)
  self.live:submit(job)
end

---@private
---@param job ks.Job
---@return ks.Outcome?
function Stored:look_up(job)
  self.has_looked_up = true
  local twins = self:twins()
  local key = job.store_key
  if not key then return nil end
  if not (twins.outcomes[key] or twins.waiting[key] or self.session.runner.options.refresh) then
    twins.outcomes[key] = twins.stored:get(key, job.config)
  end
  return twins.outcomes[key]
end

---@protected
---@param job ks.Job
---@return boolean # whether the store or a twin had its outcome, and it is now done
function Stored:recall(job)
  local outcome = self:look_up(job)
  if not outcome then return false end
  local session = self.session
  session.runner.gpus:rest()
  local checking = self:twins().stored.checking
  if checking then session:learn(checking) end
  job.is_recalled = true
  local has_compiled = next(metrics.compile_part(outcome)) ~= nil
  if has_compiled and session:filter_out(job, outcome) then return true end
  if outcome.status == "compiled" then -- another recipe's filter kept it from being timed
    job.is_recalled = nil
    return false
  end
  session.runner:note_timing({ timer = outcome.timer })
  session:finish(job, outcome)
  return true
end

---@private
---@param job ks.Job
---@return boolean # whether a twin is measuring it; if not, twins will wait for this one
function Stored:wait_for_twin(job)
  local key = job.store_key
  if not key then return false end
  local waiting = self:twins().waiting
  if waiting[key] then
    job.state = "waiting"
    table.insert(waiting[key], { session = self.session, job = job })
    return true
  end
  waiting[key] = {}
  self.leading[key] = true
  return false
end

---@protected
---@param job ks.Job which is given its key
---@return ks.Plan
function Stored:plan(job)
  self:twins()
  local session = self.session
  local kernel = session.kernel
  local plan = compiling.plan(session, job.config)
  if self.is_keyed then job.store_key = keys.of_config(kernel, job.config, plan) end
  if job.store_key and kernel_type.runnable(kernel).stands_for then
    local standing = kernel_type.standing_for(kernel, job.config)
    local target = assert(session.runner:device_if_known())
    job.store_key = keys.with_answer(job.store_key, kernel, standing, (session:setup(standing)), target)
  end
  return plan
end

---@param job ks.Job
function Stored:begin(job)
  local plan = self:plan(job)
  if job.batch.reuses then
    if self:recall(job) then return self.live:queue_for(job.config):baselines():offer(job) end
    if self:wait_for_twin(job) then return end
  end
  self.live:begin(job, plan)
end

---Has the jobs that waited for a key begun again.
---@private
---@param key string
function Stored:release(key)
  local waiting = self:twins().waiting
  for _, entry in ipairs(waiting[key]) do
    entry.session.runner:queue_job(entry.session, entry.job)
  end
  waiting[key] = nil
  self.leading[key] = nil
end

---A time that only a sweep asked for replaces none, or it would send the next search another way than the last.
---@param job ks.Job
function Stored:keep(job)
  if job.is_recalled then return end
  local twins = self:twins()
  local checking = self.live:queue_for(job.config).checking
  if checking then twins.stored:set_checking(checking) end
  local key = job.store_key
  if not key then return end
  local outcome = assert(job.outcome)
  local is_leading = self.leading[key] and job.batch.reuses
  local is_whole = not util.find(outcome.flags or {}, "gave_up")
  if is_whole and not (outcome.transient or self.session.is_kept_from_store) then
    local replaces = (is_leading or self.session.runner.options.refresh) and outcome.status ~= "compiled"
    twins.stored:put(key, job.config, outcome, replaces)
  end
  if not is_leading then return end
  twins.outcomes[key] = is_whole and not self.session.is_kept_from_store and outcome or nil
  self:release(key)
end

---@param job ks.Job
---@param outcome ks.Outcome
function Stored:keep_rejection(job, outcome)
  if not job.store_key or self.session.is_kept_from_store then return end
  local twins = self:twins()
  twins.stored:put(job.store_key, job.config, outcome, true)
  twins.outcomes[job.store_key] = outcome
end

---@param verdict ks.Verdict
function Stored:keep_pick(verdict)
  if not self.is_keyed or self.session.is_kept_from_store then return end
  if verdict.rounds > 0 and not self:earlier_twin() then self:twins().stored:put_pick(verdict) end
end

---@private
---@return ks.StoredResults? # nil if nothing of this kernel can be stored, or the run was stopped
function Stored:keyed_results()
  local session = self.session
  if not session.runner:device() then return nil end
  session:guarded(self.twins, self)
  if self.is_keyed and not session.is_kept_from_store then return self:twins().stored end
end

---@param name string
---@return table?
function Stored:remembered(name)
  local stored = not self.session.runner.options.refresh and self:keyed_results()
  return stored and stored:get_steering(name) or nil
end

---@param name string
---@param value table
function Stored:remember(name, value)
  local stored = self:keyed_results()
  if stored then stored:put_steering(name, value) end
end

---Lets twins measure what this kernel now never will.
function Stored:abandon()
  self.live:abandon()
  for _, key in ipairs(util.sorted_keys(self.leading)) do
    self:release(key)
  end
end

---@protected
---@param finalists ks.Job[]
---@param rounds integer
---@return string? # nil if one of them has no key
function Stored:key_of_rounds(finalists, rounds)
  local config_keys = {}
  for i, job in ipairs(finalists) do
    if not job.store_key then return nil end
    config_keys[i] = job.store_key
  end
  return keys.of_rounds(config_keys, rounds, self.session:scores_by_metrics())
end

---@param finalists ks.Job[]
---@param rounds integer
---@return ks.Config[] # that of each turn
local function configs_of_turns(finalists, rounds)
  local configs = {}
  for i = 1, #finalists * rounds do
    configs[i] = finalists[(i - 1) // rounds + 1].config
  end
  return configs
end

---@protected
---@param key string
---@param finalists ks.Job[]
---@param rounds integer
---@return ks.Turn[]? # if the store or a twin has them
function Stored:recall_rounds(key, finalists, rounds)
  local runner = self.session.runner
  local twins = self:twins()
  while twins.is_timing[key] and not runner.stopped do
    runner:wait(function()
      return not twins.is_timing[key]
    end)
  end
  if not (twins.rounds[key] or runner.options.refresh) then
    twins.rounds[key] = twins.stored:get_rounds(key, configs_of_turns(finalists, rounds))
  end
  if not twins.rounds[key] then return nil end
  return util.map(twins.rounds[key], function(outcome, i)
    local job = finalists[(i - 1) // rounds + 1]
    return { outcome = outcome, result = self.session:result_of(job.config, outcome, job.is_filtered) }
  end)
end

---@param finalists ks.Job[]
---@param rounds integer
---@param stored? boolean
---@return ks.Turn[]?
function Stored:time_interleaved(finalists, rounds, stored)
  local key = stored and not self.session.is_kept_from_store and self:key_of_rounds(finalists, rounds)
  if not key then return self.live:time_interleaved(finalists, rounds) end
  local recalled = self:recall_rounds(key, finalists, rounds)
  if recalled then return recalled end
  local twins = self:twins()
  twins.is_timing[key] = true
  local _ <close> = util.finally(function()
    twins.is_timing[key] = nil
  end)
  local turns = self.live:time_interleaved(finalists, rounds)
  if not turns then return nil end
  twins.rounds[key] = util.map(turns, function(turn)
    return turn.outcome
  end)
  twins.stored:put_rounds(key, configs_of_turns(finalists, rounds), twins.rounds[key])
  return turns
end

return Stored
