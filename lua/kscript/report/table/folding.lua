-- Which rows a terminal shows, in what order, and the line that stands for the others.
local columns = require("kscript.report.table.columns")
local config = require("kscript.data.config")
local errors = require("kscript.base.errors")
local util = require("kscript.base.util")
local verdict = require("kscript.data.verdict")

local FEWEST_FOLDED = 2
local SHORT_TABLE = 5 -- with no more rows than this, a table is not folded away altogether

---@class ks.Fold
---@field when fun(row: any): any whether a row is folded
---@field line fun(rows: any[]): string what is said in place of the folded rows

---@class ks.Arrangement
---@field order integer[] the indices of the rows to show
---@field line? string for the folded rows
---@field line_after? integer how many of the shown rows come before it

---@param v ks.Verdict
---@return boolean
local function kept_default(v)
  return v.outcome ~= "failed" and v.pick_us ~= nil and config.same(v.pick, v.default)
end

---@type ks.Fold
local KEPT_DEFAULTS = {
  when = kept_default,
  line = function(verdicts)
    local total_us = verdict.total(verdicts).default_us
    return ("%d kernels keep their default: %.2f us, weighted by calls"):format(#verdicts, total_us)
  end,
}

---@param v ks.Verdict
---@return number # lowest for a failure, then by the time saved over all its calls
local function rank_of(v)
  if v.outcome == "failed" then return -math.huge end
  if kept_default(v) then return math.huge end
  if not v.speedup then return 0 end
  return (v.pick_us - v.default_us) * v.kernel.calls
end

---A job's variants are there to be compared with each other, so they are neither ranked by gain nor folded.
---@param rows any[]
---@return boolean
local function are_ranked_verdicts(rows)
  for _, row in ipairs(rows) do
    if not columns.is_verdict(row) or (row.kernel.meta or {}).job then return false end
  end
  return true
end

---@param rows any[]
---@param order integer[]
---@param fold ks.Fold
---@return ks.Arrangement
local function folded(rows, order, fold)
  local shown = {}
  local hidden = {}
  local line_after
  for _, index in ipairs(order) do
    if fold.when(rows[index]) then
      line_after = line_after or #shown
      table.insert(hidden, rows[index])
    else
      table.insert(shown, index)
    end
  end
  if #hidden < FEWEST_FOLDED or (not shown[1] and #rows <= SHORT_TABLE) then return { order = order } end
  local line = fold.line(hidden)
  if type(line) ~= "string" then errors.blame("a fold's line function must return a string, not %s", type(line)) end
  return { order = shown, line = util.printable(line), line_after = line_after }
end

---@param rows any[]
---@param fold? ks.Fold|false without one, verdicts are ranked, and those that keep their default are folded
---@return ks.Arrangement
return function(rows, fold)
  local order = util.map(rows, function(_, index)
    return index
  end)
  if fold then return folded(rows, order, fold) end
  if fold == false or not are_ranked_verdicts(rows) then return { order = order } end
  order = util.sorted_by(order, function(index)
    return rank_of(rows[index])
  end)
  return folded(rows, order, KEPT_DEFAULTS)
end
