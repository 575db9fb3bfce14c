-- One kernel's part of the ledger: its keys, looking its configs up, and keeping what is measured.
local cache = require("kscript.base.cache")
local config = require("kscript.data.config")
local document = require("kscript.report.document")
local errors = require("kscript.base.errors")
local Gpus = require("kscript.workers.gpu_pool")
local identity = require("kscript.compilers.identity")
local json = require("kscript.json")
local result = require("kscript.data.result")
local schema = require("kscript.store.schema")
local Store = require("kscript.store")
local toolkit = require("kscript.toolchain.toolkit")
local util = require("kscript.base.util")

local CONDITIONS = { "gpu", "compiler", "timer", "cache", "settings" }
local NEVER_STORED = "; a source that names a header by a macro or a flag, or whose imports fail, is never stored"
local KEPT = { "status", "message", "time_us", "interval_us", "samples", "timer", "flags", "regs", "spills", "shared",
  "same_as", "digest", "limits", "dissent" }

---@class ks.Account
---@field book ks.Book
---@field private session ks.Session
---@field private options ks.RunnerOptions
---@field private store ks.RunStore
---@field private device ks.Device
---@field private subject ks.Subject
---@field private is_keyed boolean all that its baseline is made from is known
---@field private added table<string, ks.Subject> to the store, by timer
---@field private leading table<string, boolean> the codes that others may be waiting for
local Account = {}
Account.__index = Account

---@param kernel ks.Kernel
---@param c ks.Config
---@param plan ks.Plan
---@return string? # the hash of a config with its code and its launch; nil if a file of it is not known
local function code_of(kernel, c, plan)
  local builds = {}
  for i, build in ipairs(plan.builds) do
    if build.uncached then return nil end
    builds[i] = identity.of(build, kernel.name)
  end
  return cache.key({ config.key(c), builds, plan.outline() })
end

---@param subject table
---@param device ks.Device
---@return ks.Subject # with its hash
local function keyed(subject, device)
  subject.subject = cache.key({ subject.work, Gpus.model_of(device), util.map(CONDITIONS, function(name)
    return subject[name]
  end) })
  return subject
end

---@param options ks.RunnerOptions
---@return string # the one that times will be from, as far as is known before any is taken
local function expected_timer(options)
  return (options.ray or options.cache_only or toolkit.cupti()) and options.timer or "events"
end

---@param session ks.Session whose arguments are settled
---@param runner ks.Runner
---@return ks.Account
function Account.new(session, runner)
  local kernel, lowering, options = session.kernel, session.lowering, runner.options
  local target = assert(runner:device_if_known())
  -- Which of its candidates Inductor's timer chose changes no result, unless outputs must match that one's to the bit.
  local baseline = not options.bitwise and lowering.anchor or kernel.default
  local plans, compilers, is_keyed = { lowering.plan(baseline, target) }, {}, true
  plans[2] = lowering.reference and lowering.reference(target)
  local codes = util.map(plans, function(plan)
    local code = code_of(kernel, baseline, plan)
    is_keyed, compilers[identity.compilers[identity.kind(plan.builds[1])]()] = is_keyed and code ~= nil, true
    return code or ""
  end)
  local self = { session = session, options = options, store = runner.ledger:store(), device = runner.gpus.device }
  self.is_keyed, self.added, self.leading = is_keyed, {}, {}
  self.subject = keyed({
    work = cache.key({ codes, not lowering.anchor and session.setup }),
    gpu = self.device.name,
    compiler = table.concat(util.sorted_keys(compilers), ", "),
    timer = expected_timer(options),
    cache = options.cache,
    settings = config.format({ precision = options.precision, bitwise = options.bitwise or nil,
      method = result.METHOD }),
  }, self.device)
  self.book = runner.ledger:book(self.subject.subject, session)
  return setmetatable(self, Account)
end

---@return ks.Kernel? # an earlier one of the run with the same code and arguments
function Account:twin()
  return self.is_keyed and self.book.first ~= self.session and self.book.first.kernel or nil
end

---@param c ks.Config
---@param plan ks.Plan
---@return string?
function Account:code(c, plan)
  return self.is_keyed and code_of(self.session.kernel, c, plan) or nil
end

---Times that events took in place of CUPTI are kept as events' times.
---@private
---@param timer? string
---@return string subject which the store now has a row for
function Account:added_under(timer)
  timer = timer or self.subject.timer
  if not self.added[timer] then
    local kernel = self.session.kernel
    self.added[timer] = keyed(util.merge(self.subject, { timer = timer, name = kernel.name, key = kernel.key,
      kernel = json.encode(document.description(kernel)) }), self.device)
    self.store:add_gpu(self.device)
    self.store:add(self.added[timer], self.book.checking)
  end
  return self.added[timer].subject
end

---@param checking ks.Checking
function Account:keep_checking(checking)
  if self.book.checking and json.encode(self.book.checking) == json.encode(checking) then return end
  self.book.checking, self.added = checking, {}
end

---@private
---@param stored any
---@param c ks.Config
---@return table? # as an outcome, unless it is damaged, or is a timeout under a lower limit than this run's
function Account:usable(stored, c)
  if not (schema.is_measurement(stored) and config.same(stored.config, c)) then return nil end
  for name, seconds in pairs(stored.limits or {}) do
    if self.options[name] > seconds then return nil end
  end
  if not self.book.checking then
    local checking = self.store:checking(self.subject.subject)
    self.book.checking = schema.is_checking(checking) and checking or nil
  end
  stored.origin = "store"
  return (self.book.checking or not stored.time_us) and stored or nil -- a time goes with how it was checked
end

---Raises the error of --cache-only.
---@param what string
function Account:miss(what)
  local kernel, subject, differences = self.session.kernel, self.subject, {}
  for _, other in ipairs(self.store:others(subject.work)) do
    local is_outdated = Store.method_of(other) < result.METHOD
    if is_outdated then differences["an earlier release's checks and times, which no longer count"] = true end
    for _, name in ipairs(is_outdated and {} or CONDITIONS) do
      if other[name] ~= subject[name] then differences[("%s '%s'"):format(name, other[name])] = true end
    end
  end
  local hint = not self.is_keyed and NEVER_STORED
    or next(differences) and "; it has that kernel with " .. table.concat(util.sorted_keys(differences), ", ") or ""
  local title = (kernel.name .. " " .. config.format(kernel.shape)):gsub(" $", "")
  errors.missing("--cache-only: %s lacks %s of %s, for %s with %s, the %s timer and a %s cache%s", self.store.path,
    what, title, subject.gpu, subject.compiler, subject.timer, subject.cache, hint)
end

---@param job ks.Job
---@return table? outcome
function Account:recall(job)
  local outcomes = self.book.outcomes
  if job.code and not (outcomes[job.code] or self.book.waiting[job.code] or self.options.refresh) then
    outcomes[job.code] = self:usable(self.store:get("measurements", self.subject.subject, job.code), job.config)
  end
  return outcomes[job.code]
end

---@param job ks.Job
---@return boolean # whether a twin is measuring it; if not, twins will wait for this one
function Account:defers(job)
  local waiting = self.book.waiting[job.code]
  if waiting then
    table.insert(waiting, { session = self.session, job = job })
  elseif job.code then
    self.book.waiting[job.code], self.leading[job.code] = {}, true
  end
  return waiting ~= nil
end

---Has the jobs that waited for a code begun again.
---@private
---@param code string
function Account:release(code)
  for _, entry in ipairs(self.book.waiting[code]) do
    entry.session:submit(entry.job)
  end
  self.book.waiting[code], self.leading[code] = nil, nil
end

---Lets twins measure what this kernel now never will.
function Account:abandon()
  for _, code in ipairs(util.sorted_keys(self.leading)) do
    self:release(code)
  end
end

---@param c ks.Config
---@param outcome table
---@return table
local function row_of(c, outcome)
  local row = { config = json.object(util.plain(c)) }
  for _, name in ipairs(KEPT) do
    row[name] = util.plain(outcome[name])
  end
  return row
end

---A time that only a sweep asked for replaces none, or it would send the next search another way than the last.
---@param job ks.Job
---@param outcome table
function Account:keep(job, outcome)
  local code = assert(job.code)
  local is_leading = self.leading[code] and job.batch.reuses
  local is_whole = not util.find(outcome.flags or {}, "gave_up")
  if is_whole and not outcome.transient then
    local replaces = (is_leading or self.options.refresh) and outcome.status ~= "compiled"
    self.store:put("measurements", self:added_under(outcome.timer), code, row_of(job.config, outcome), replaces)
  end
  if not is_leading then return end
  self.book.outcomes[code] = is_whole and outcome or nil
  self:release(code)
end

---@param job ks.Job
---@param outcome table
function Account:replace(job, outcome)
  self.store:put("measurements", self:added_under(), job.code, row_of(job.config, outcome), true)
  self.book.outcomes[job.code] = outcome
end

---@param code string of the finalists and the number of rounds
---@param turns ks.Job[] the finalist of each turn
---@return table[]? outcomes
function Account:recall_rounds(code, turns)
  if self.book.rounds[code] or self.options.refresh then return self.book.rounds[code] or nil end
  local stored, outcomes = self.store:get("rounds", self.subject.subject, code) or {}, {}
  for i, job in ipairs(turns) do
    outcomes[i] = self:usable(stored[i], job.config)
    if not outcomes[i] then return nil end
  end
  self.book.rounds[code] = outcomes
  return outcomes
end

---@param code string
---@param jobs ks.Job[]
function Account:keep_rounds(code, jobs)
  local timer, is_lasting = jobs[1].outcome.timer, true
  self.book.rounds[code] = util.map(jobs, function(job)
    is_lasting = is_lasting and not job.outcome.transient and (job.outcome.timer or timer) == timer
    return util.merge(job.facts, job.outcome)
  end)
  if not is_lasting then return end
  self.store:put("rounds", self:added_under(timer), code, util.map(self.book.rounds[code] or {}, function(outcome, i)
    return row_of(jobs[i].config, outcome)
  end), true)
end

---Keeps the latest pick, for listing and exporting the store. A run works its own out again, by its own goal.
---@param v ks.Verdict
function Account:keep_pick(v)
  if not self.is_keyed or self:twin() or v.rounds == 0 then return end
  local finish = document.finish_entry(v, function(r)
    return row_of(r.config, r)
  end)
  local timer = v.result and v.result.timer or self.subject.timer
  local subject = timer == self.subject.timer and self.subject.subject or self:added_under(timer)
  self.store:put("picks", subject, "", { best = v.pick and row_of(v.pick, {}).config, finish = finish }, true)
end

return Account
