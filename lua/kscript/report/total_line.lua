-- The line that totals what the picks gain.
local util = require("kscript.base.util")
local verdict = require("kscript.data.verdict")

---@param verdicts ks.Verdict[]
---@return string # a line with their total; empty if no kernel has both a default's time and a pick's
return function(verdicts)
  for _, v in ipairs(verdicts) do
    if v.kernel.meta.job then return "" end -- a program runs one of a job's variants, so their sum means nothing
  end
  local total = verdict.total(verdicts)
  if not total.speedup then return "" end
  local counted = util.counted(total.kernels, "kernel")
  if total.kernels < #verdicts then counted = ("%d of %d kernels"):format(total.kernels, #verdicts) end
  local form = "total of %s, weighted by calls: %.2f us by default, %.2f us with the picks, %.3fx\n"
  return form:format(counted, total.default_us, total.pick_us, total.speedup)
end
