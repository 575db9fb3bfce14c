-- Verdicts: a kernel's pick, and how it compares with the default.
local config = require("kscript.data.config")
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
---@field left? string why nothing but its default was tried
---@field same_as? string the name of the kernel whose times it shares
---@field compiler? string of CUDA C++: the one whose code these times are of
---@field dispatch? ks.Path[]
---@field pin? ks.Pin|ks.NoPin
---@field device? { name: string, arch: string? } where the times are from

---A config that may be picked: its result, and the range that its score lies in.
---@class ks.Finalist
---@field result ks.Result
---@field low number
---@field high number

---@param finalists ks.Finalist[]
---@return ks.Finalist? # the first with the lowest score
local function best_of(finalists)
  local best = finalists[1]
  for _, finalist in ipairs(finalists) do
    if finalist.result.score < best.result.score then best = finalist end
  end
  return best
end

---The default stays unless the whole range of another's score is below its own.
---@param finalists ks.Finalist[]
---@param default? ks.Config
---@return ks.Config? pick
---@return string outcome
function verdict.decide(finalists, default)
  local others = {}
  local holder
  for _, finalist in ipairs(finalists) do
    local works = finalist.result.score < math.huge
    if works and config.same(finalist.result.config, default) then
      holder = finalist
    elseif works then
      table.insert(others, finalist)
    end
  end
  local winner = best_of(util.filter(others, function(other)
    return not holder or other.high < holder.low
  end))
  if winner then return winner.result.config, default and "better" or "no default" end
  if not holder then return nil, "failed" end
  for _, other in ipairs(others) do
    if other.low <= holder.high then return holder.result.config, "tie" end
  end
  return holder.result.config, "default"
end

---@param kernel ks.Kernel
---@param fields { pick: ks.Config?, outcome: string, results: ks.Result[], rounds: integer, tried: integer }
---@return ks.Verdict
function verdict.new(kernel, fields)
  local self = util.merge(fields, { kernel = kernel })
  self.compiler = self.compiler or kernel.meta.compiler
  if not kernel.unsupported then self.default = kernel.default end
  for _, r in ipairs(fields.results) do
    if config.same(r.config, kernel.default) then self.default_us = r.time_us end
    if config.same(r.config, fields.pick) then
      self.result = r
      self.pick_us = r.time_us
    end
  end
  if self.default_us and self.pick_us and self.pick_us > 0 then self.speedup = self.default_us / self.pick_us end
  return self
end

---@param verdicts ks.Verdict[]
---@return { default_us: number, pick_us: number, speedup: number?, kernels: integer } # weighted by calls
function verdict.total(verdicts)
  local total = { default_us = 0, pick_us = 0, kernels = 0 }
  for _, v in ipairs(verdicts) do
    if v.speedup then
      total.default_us = total.default_us + v.default_us * v.kernel.calls
      total.pick_us = total.pick_us + v.pick_us * v.kernel.calls
      total.kernels = total.kernels + 1
    end
  end
  if total.pick_us > 0 then total.speedup = total.default_us / total.pick_us end
  return total
end

return verdict
