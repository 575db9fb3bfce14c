-- The lines under a table that has a row for each kernel.
local util = require("kscript.base.util")
local verdict = require("kscript.data.verdict")

local footnotes = {}

local MOST_KEYS = 8

---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@return string # a line for each distinct note, with the kernels that it is about unless it is all
function footnotes.of_kernels(runner, kernels)
  local notes, noted = {}, {}
  for _, kernel in ipairs(kernels) do
    for _, note in ipairs(runner:notes(kernel)) do
      if not noted[note] then table.insert(notes, note) end
      noted[note] = util.extend(noted[note] or {}, { util.short_key(kernel.key) })
    end
  end
  return table.concat(util.map(notes, function(note)
    local keys, distinct = noted[note], {} -- a kernel has one key at all its shapes
    for _, key in ipairs(#keys <= MOST_KEYS and keys or { #keys .. " kernels" }) do
      if not util.find(distinct, key) then table.insert(distinct, key) end
    end
    local subject = #keys == #kernels and "" or table.concat(distinct, ", ") .. ": "
    return util.printable(("note: %s%s"):format(subject, note)) .. "\n"
  end))
end

---@param verdicts ks.Verdict[]
---@return string # a line with their total; empty if no kernel has both a default's time and a pick's
function footnotes.of_verdicts(verdicts)
  local total = verdict.total(verdicts)
  if not total.speedup then return "" end
  local counted = util.counted(total.kernels, "kernel")
  if total.kernels < #verdicts then counted = ("%d of %d kernels"):format(total.kernels, #verdicts) end
  local form = "total of %s, weighted by calls: %.2f us by default, %.2f us with the picks, %.3fx\n"
  return form:format(counted, total.default_us, total.pick_us, total.speedup)
end

return footnotes
