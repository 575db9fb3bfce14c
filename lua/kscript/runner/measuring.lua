-- The runner's methods for measuring configs, and for timing them in turns.
local cache = require("kscript.base.cache")
local config = require("kscript.data.config")
local errors = require("kscript.base.errors")
local kernel_type = require("kscript.data.kernel")
local util = require("kscript.base.util")

---@class ks.Measuring
local measuring = {}

---@param self ks.Runner
---@param session ks.Session
---@param configs ks.Config[]
---@param options table
---@return ks.Job[]
function measuring.submit(self, session, configs, options)
  local members, replay = kernel_type.members(session.kernel, configs), session.lowering.replay
  local batch = { leaders = options.fresh and {} or session.leaders, give_up = options.give_up }
  batch.reuses = self.options.cache_only or options.stored and not options.fresh
  return util.map(members, function(c)
    local job, is_new = session:ask(c, batch, options.fresh)
    if is_new then self.progress:add() end
    if is_new and replay then
      session:replay(job)
    elseif is_new then
      self.gpus:expect(batch.reuses)
      session:submit(job)
    end
    return job
  end)
end

---@param self ks.Runner
---@param session ks.Session
---@param jobs ks.Job[]
---@param is_settled fun(job: ks.Job): any
---@return boolean # false if the run was stopped
local function wait_for(self, session, jobs, is_settled)
  local settled = 0
  self:wait(function()
    while jobs[settled + 1] and is_settled(jobs[settled + 1]) do
      settled = settled + 1
    end
    return settled == #jobs or session.failure ~= nil
  end)
  if session.failure then error(session.failure) end
  return settled == #jobs
end

---@param job ks.Job
---@return ks.Result?
local function result_of(job)
  return job.result
end

---@param self ks.Runner
---@param session ks.Session
---@param jobs ks.Job[]
---@return ks.Result[]? # nil if the run was stopped
function measuring.collect(self, session, jobs)
  return wait_for(self, session, jobs, result_of) and util.map(jobs, result_of) or nil
end

---For --bitwise, the default runs before anything that is held against it.
---@param self ks.Runner
---@param session ks.Session
---@param stored? boolean
local function learn_digest(self, session, stored)
  local kernel = session.kernel
  if session.lowering.replay then errors.input("--bitwise compares outputs, and a recording holds none") end
  local results = self:collect(session, self:submit(session, { kernel.default }, { stored = stored }))
  if results and not session.digest then
    errors.missing("%s: --bitwise needs the default's output, but it failed: %s", kernel.name, results[1].message)
  end
end

---Compiles, checks and times the configs.
---@param self ks.Runner
---@param kernel ks.Kernel
---@param configs ks.Config[]
---@param options? { fresh: boolean?, give_up: number?, stored: boolean? }
---@return ks.Result[]? results in the order asked; nil if the run was stopped
---@return string? reason
function measuring.measure(self, kernel, configs, options)
  if self.closed then errors.blame("the runner is closed") end
  options = options or {}
  errors.check_keys(options, { "fresh", "give_up", "stored" }, "measure's options")
  local session = self:session(kernel)
  if kernel.unsupported then return {} end
  if session.failure then error(session.failure) end
  if session.is_bitwise and not session.digest then learn_digest(self, session, options.stored) end
  local results = self:collect(session, self:submit(session, configs, options))
  return results, not results and self.stopped or nil
end

---All the rounds are timed on one GPU, and begin again on another if that one is lost.
---@param self ks.Runner
---@param session ks.Session
---@param finalists ks.Job[]
---@param rounds integer
---@return ks.Job[]? # each config's rounds together; nil if the run was stopped
local function time_rounds(self, session, finalists, rounds)
  self.gpus:warm_up()
  local models, jobs, heat = util.map(finalists, function(job) return session:with_code(job) end), {}, {}
  if not wait_for(self, session, models, function(job) return job.launch or job.outcome end) then return nil end
  for round = 1, rounds do
    local batch = { leaders = {}, heat = heat, is_first_round = round == 1 }
    for turn = 1, #models do
      local i = (round + turn) % #models + 1
      self.progress:add()
      jobs[(i - 1) * rounds + round] = session:again(models[i], batch)
    end
  end
  if not self:collect(session, jobs) then return nil end
  if heat.is_split then return time_rounds(self, session, finalists, rounds) end
  return jobs
end

---@param self ks.Runner
---@param session ks.Session
---@param finalists ks.Job[]
---@param rounds integer
---@param code string
---@return ks.Result[]?
local function shared_rounds(self, session, finalists, rounds, code)
  local account, turns = assert(session.account), {}
  local known = account.book.rounds
  for i = 1, #finalists * rounds do
    turns[i] = finalists[(i - 1) // rounds + 1]
  end
  while known[code] == false and not self.stopped do -- a twin is timing them
    self:wait(function()
      return known[code] ~= false
    end)
  end
  local outcomes = account:recall_rounds(code, turns)
  if outcomes then
    return util.map(outcomes, function(outcome, i)
      return session:result_of(turns[i].config, outcome, turns[i].filtered)
    end)
  end
  if self.options.cache_only then account:miss("the finalists' rounds") end
  known[code] = false
  local _ <close> = util.finally(function()
    known[code] = known[code] or nil
  end)
  local jobs = time_rounds(self, session, finalists, rounds)
  if jobs then account:keep_rounds(code, jobs) end
  return jobs and util.map(jobs, result_of)
end

---Times configs that have worked, briefly and one after another, starting one further on in each round.
---@param self ks.Runner
---@param kernel ks.Kernel
---@param configs ks.Config[]
---@param rounds integer
---@param stored? boolean the same rounds, if they have been timed before, will do
---@return ks.Result[][]? # by config and round; nil if the run was stopped
function measuring.take_turns(self, kernel, configs, rounds, stored)
  local session = self:session(kernel)
  local finalists = util.map(configs, function(c) return session.jobs[config.key(c)] end)
  local codes = util.map(finalists, function(job) return job.code or "" end)
  local results
  if (stored or self.options.cache_only) and not util.find(codes, "") then
    results = shared_rounds(self, session, finalists, rounds, cache.key({ codes, rounds }))
  else
    local jobs = time_rounds(self, session, finalists, rounds)
    results = jobs and util.map(jobs, result_of)
  end
  return results and util.map(configs, function(_, i)
    return table.move(results, (i - 1) * rounds + 1, i * rounds, 1, {})
  end)
end

return measuring
