-- The line that totals what the picks gain, and what that comes to in their program.
local errors = require("kscript.base.errors")
local program_share = require("kscript.report.program_share")
local terminal = require("kscript.base.terminal")
local util = require("kscript.base.util")
local verdict = require("kscript.data.verdict")

---@param verdicts ks.Verdict[]
---@param options? { idle_below: number? }
---@return string # whole lines; empty if no kernel has both a default's time and a pick's
return function(verdicts, options)
  options = options or {}
  errors.check_keys(options, { "idle_below" }, "ks.total_line's options")
  if type(options.idle_below or 0) ~= "number" then errors.blame("idle_below must be a number, such as 0.5") end
  for _, v in ipairs(verdicts) do
    if v.kernel.meta.job then return "" end -- a program runs one of a job's variants, so their sum means nothing
  end
  local total = verdict.total(verdicts)
  if not total.speedup then return "" end
  local counted = util.counted(total.kernels, "kernel")
  if total.kernels < #verdicts then counted = ("%d of %d kernels"):format(total.kernels, #verdicts) end
  local form = "total of %s, weighted by calls: %.2f us by default, %.2f us with the picks, %.3fx"
  local lines = { form:format(counted, total.default_us, total.pick_us, total.speedup) }
  util.extend(lines, program_share.about(verdicts, options.idle_below))
  return table.concat(util.map(lines, function(line)
    return terminal.wrap(line) .. "\n"
  end))
end
