-- Verdicts: a kernel's pick, and how it compares with the default.
local config = require("kscript.data.config")
local result = require("kscript.data.result")
local util = require("kscript.base.util")

local verdict = {}

verdict.OUTCOMES = { "better", "tie", "default", "no default", "failed", "not run" }

---@class ks.Verdict
---@field kernel ks.Kernel
---@field outcome "better"|"tie"|"default"|"no default"|"failed"|"not run"
---@field default? ks.Config
---@field pick? ks.Config
---@field default_us? number
---@field pick_us? number
---@field speedup? number
---@field result? ks.Result the pick's
---@field results ks.Result[] the default's and the finalists'
---@field rounds integer how often they were timed again
---@field tried integer
---@field same_as? string the name of the kernel whose times it shares
---@field dispatch? ks.Path[]
---@field device? { name: string, arch: string? } where the times are from

---A config in the finish: its result, and the range that its score lies in.
---@class ks.Entrant
---@field result ks.Result
---@field low number
---@field high number

---The default stays unless the whole range of another's score is below its own.
---@param entrants ks.Entrant[]
---@param default? ks.Config
---@return ks.Config? pick
---@return string outcome
function verdict.decide(entrants, default)
  local holder, rival, winner
  for _, entrant in ipairs(entrants) do
    if config.same(entrant.result.config, default) and entrant.result.score < math.huge then holder = entrant end
  end
  for _, entrant in ipairs(entrants) do
    local score = entrant.result.score
    if entrant ~= holder and score < math.huge then
      rival = rival or holder and entrant.low <= holder.high and entrant
      if (not holder or entrant.high < holder.low) and not (winner and winner.result.score <= score) then
        winner = entrant
      end
    end
  end
  if winner then return winner.result.config, default and "better" or "no default" end
  if holder then return holder.result.config, rival and "tie" or "default" end
  return nil, "failed"
end

---@param kernel ks.Kernel
---@param fields { pick: ks.Config?, outcome: string, results: ks.Result[], rounds: integer, tried: integer }
---@return ks.Verdict
function verdict.new(kernel, fields)
  local self = util.merge(fields, { kernel = kernel, default = not kernel.unsupported and kernel.default or nil })
  for _, r in ipairs(fields.results) do
    if config.same(r.config, kernel.default) then self.default_us = r.time_us end
    if config.same(r.config, fields.pick) then self.result, self.pick_us = r, r.time_us end
  end
  self.speedup = self.default_us and self.pick_us and self.pick_us > 0 and self.default_us / self.pick_us or nil
  return self
end

---What the run that made a recording chose; if it did not say, the fastest.
---@param kernel ks.Kernel
---@param recorded ks.Recorded
---@param outcome_of fun(c: ks.Config?): table?
---@return ks.Verdict
function verdict.recorded(kernel, recorded, outcome_of)
  local best, finish = outcome_of(recorded.best or nil), recorded.finish
  for _, outcome in ipairs(recorded.best == nil and recorded.outcomes or {}) do
    local time, least = outcome.time_us or math.huge, best and best.time_us or math.huge
    local is_first = best and time == least and config.key(outcome.config) < config.key(best.config)
    if time < least or is_first then best = outcome end
  end
  local default = outcome_of(kernel.default)
  local listed = finish and finish.results or util.extend({ default }, { best ~= default and best or nil })
  local fields = { rounds = 0, tried = kernel.space:size(), device = recorded.conditions.device }
  fields.dispatch = util.freeze(recorded.dispatch)
  fields.results = util.map(listed, function(outcome)
    return result.new(kernel, outcome.config, util.merge(outcome, { origin = "recording" }))
  end)
  if finish then
    fields.pick, fields.outcome, fields.rounds = best and best.config, finish.outcome, finish.rounds
  elseif best and default and best.time_us and default.time_us and best.time_us > default.time_us then
    fields.pick, fields.outcome = best.config, "better" -- by a goal other than time
  else
    fields.pick, fields.outcome = verdict.decide(util.map(fields.results, function(r)
      local interval = r.interval_us or { r.score, r.score }
      return { result = r, low = interval[1], high = interval[2] }
    end), kernel.default)
  end
  return verdict.new(kernel, fields)
end

---@param verdicts ks.Verdict[]
---@return { default_us: number, pick_us: number, speedup: number?, kernels: integer } # weighted by calls
function verdict.total(verdicts)
  local total = { default_us = 0, pick_us = 0, kernels = 0 }
  for _, v in ipairs(verdicts) do
    if v.speedup then
      total.default_us = total.default_us + v.default_us * v.kernel.calls
      total.pick_us, total.kernels = total.pick_us + v.pick_us * v.kernel.calls, total.kernels + 1
    end
  end
  total.speedup = total.pick_us > 0 and total.default_us / total.pick_us or nil
  return total
end

return verdict
