-- --store-only: takes every outcome from the store, and fails on one that is not there.
local config = require("kscript.data.config")
local errors = require("kscript.base.errors")
local Evaluator = require("kscript.runner.evaluators.evaluator")
local Stored = require("kscript.runner.evaluators.stored")

local NEVER_STORED = "; a source is never stored if its imports fail, or if only a compile finds one of its headers,"
  .. " such as one that is named by a macro"

---@class ks.StoreOnly: ks.Stored
local StoreOnly = Evaluator.kind(Stored)

-- These would reach the live evaluator, which it lacks.
StoreOnly.submit = Evaluator.submit
StoreOnly.abandon = Evaluator.abandon

---@param session ks.Session
---@return ks.StoreOnly
function StoreOnly.new(session)
  return setmetatable(Stored.new(session), StoreOnly) --[[@as ks.StoreOnly]]
end

---This machine need not have CUPTI.
---@protected
---@return string
function StoreOnly:expected_timer()
  return self.session.runner.options.timer
end

---@private
---@param what string
---@param may_read_more? boolean its build
---@return any # never
function StoreOnly:miss(what, may_read_more)
  local kernel = self.session.kernel
  local stored = self:twins().stored
  local others = stored:other_conditions()
  local hint = ""
  if not self.is_keyed or may_read_more and not others[1] then
    hint = NEVER_STORED
  elseif others[1] then
    hint = "; it has that kernel with " .. table.concat(others, ", ")
  end
  local title = (kernel.name .. " " .. config.format(kernel.shape)):gsub(" $", "")
  local subject = stored.subject
  local conditions = ("%s with %s, the %s timer and a %s cache"):format(subject.gpu, subject.compiler, subject.timer,
    subject.cache)
  local path = self.session.runner.store().path
  return errors.missing("--store-only: %s lacks %s of %s, for %s%s", path, what, title, conditions, hint)
end

---@param job ks.Job
function StoreOnly:begin(job)
  local build = self:plan(job).builds[1]
  if not self:recall(job) then self:miss("the config " .. config.format(job.config), build.may_read_more) end
end

---@param finalists ks.Job[]
---@param rounds integer
---@return ks.Turn[]
function StoreOnly:time_interleaved(finalists, rounds)
  local key = assert(self:key_of_rounds(finalists, rounds))
  return self:recall_rounds(key, finalists, rounds) or self:miss("the finalists' rounds")
end

---@param what string
---@return string
function StoreOnly.why_no(_, what)
  return "--store-only runs nothing, and the store holds no " .. what
end

return StoreOnly
