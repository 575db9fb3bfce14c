-- An evaluator finds the outcomes of one kernel's configs, and gives each to session:finish. This is the interface,
-- with what an evaluator does unless it says otherwise.

---One config's part of one round.
---@alias ks.Turn { outcome: ks.Outcome, result: ks.Result }

---@class ks.Evaluator
---@field session ks.Session
---@field has_times boolean its results can have times, and so be searched
---@field conditions? ks.Conditions under which its times were taken, if that was not in this run's way
---@field begin fun(self, job: ks.Job, plan: ks.Plan?) starts a job that it queued; the GPU is known by then
local Evaluator = { has_times = true }
Evaluator.__index = Evaluator

---@param parent? table another kind of evaluator
---@return any # a new kind
function Evaluator.kind(parent)
  local kind = setmetatable({}, parent or Evaluator)
  kind.__index = kind
  return kind
end

---@param job ks.Job
function Evaluator:submit(job)
  self.session.runner:queue_job(self.session, job)
end

---@return table? # the GPU that its times are from
function Evaluator:device()
  return self.session.runner:device_if_known()
end

-- luacheck: push ignore 212 (what does nothing uses no argument)

---@param finalists ks.Job[] that have worked
---@param rounds integer
---@param stored? boolean the same rounds, if they have been timed before, will do
---@return ks.Turn[]? # each config's rounds together; nil if the run was stopped, or it cannot time again
function Evaluator:time_interleaved(finalists, rounds, stored) end

---@param what string such as "outputs"
---@return string? # why that cannot be had, if it runs nothing on a GPU
function Evaluator:why_no(what) end

---@return ks.Kernel? # an earlier kernel that differs only in its name, if this one shares its times
function Evaluator:twin() end

---@param job ks.Job that is done just now
function Evaluator:keep(job) end

---@param job ks.Job that had passed
---@param outcome ks.Outcome of a harder check
function Evaluator:keep_rejection(job, outcome) end

---@param verdict ks.Verdict
function Evaluator:keep_pick(verdict) end

---What steers a search is remembered, so that the next run goes the same way and finds every time in the store.
---@param name string
---@return table? # as `remember` was given it; it may be damaged
function Evaluator:remembered(name) end

---@param name string
---@param value table
function Evaluator:remember(name, value) end

---The session has ended, and its jobs will never be finished.
function Evaluator:abandon() end

-- luacheck: pop

return Evaluator
