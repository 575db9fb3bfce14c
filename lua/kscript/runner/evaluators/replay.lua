-- Takes each outcome from a recording.
local errors = require("kscript.base.errors")
local Evaluator = require("kscript.runner.evaluators.evaluator")
local fields = require("kscript.data.fields")
local metrics = require("kscript.metrics")
local util = require("kscript.base.util")

---@class ks.Replay: ks.Evaluator
---@field private recorded ks.Recorded
local Replay = Evaluator.kind()

---@param session ks.Session which is given what the recording says of the kernel
---@param recorded ks.Recorded
---@return ks.Replay
function Replay.new(session, recorded)
  session.check = recorded.conditions.check
  session.roofline = util.merge(recorded.roofline)
  fields.add_new(session.extra_fields, recorded.fields)
  for _, metric in ipairs(metrics.measuring(session.metrics)) do
    if not util.named(recorded.fields, metric.fields[1].name) then
      session:warn(("%s was not measured: a recording runs nothing, and this one lacks it"):format(metric.source.name))
    end
  end
  local self = { session = session, recorded = recorded, conditions = recorded.conditions }
  return setmetatable(self, Replay) --[[@as ks.Replay]]
end

---@param job ks.Job
function Replay:submit(job)
  if self.session:is_bitwise() then errors.input("--bitwise compares outputs, and a recording holds none") end
  local outcome = self.recorded.outcome_of(job.config)
  if not outcome.message and self.session:filter_out(job, outcome) then return end
  self.session:finish(job, outcome)
end

---@return table
function Replay:device()
  return self.recorded.conditions.device
end

---@param what string
---@return string
function Replay.why_no(_, what)
  return "a recording holds no " .. what
end

return Replay
