-- ks.heaviest_first: sorts a recipe's rows by their time over all calls.
local check = require("kscript.api.helpers.check")
local util = require("kscript.base.util")

---@generic T: table
---@param rows T[]
---@return T[] # a copy sorted by `total_us`; rows without one come last, and equal ones keep their order
return function(rows)
  check.list(rows, "table", "ks.heaviest_first's rows")
  local position = {}
  for i, row in ipairs(rows) do
    if row.total_us ~= nil then check.type(row.total_us, "number", "a row's total_us") end
    position[row] = i
  end
  local sorted = util.extend({}, rows)
  table.sort(sorted, function(a, b)
    if a.total_us == b.total_us then return position[a] < position[b] end
    return (a.total_us or -math.huge) > (b.total_us or -math.huge)
  end)
  return sorted
end
