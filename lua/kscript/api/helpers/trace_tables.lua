-- ks.trace_tables: a trace's heaviest rows and its categories, as text.
local check = require("kscript.api.helpers.check")
local errors = require("kscript.base.errors")
local tabulate = require("kscript.report.table")
local util = require("kscript.base.util")

local OPTIONS = { "columns", "category_columns", "top", "name_width" }

---@param row table
---@param width? integer
---@return table # the row, or a copy with a shorter name
local function with_short_name(row, width)
  if not width or #row.name <= width then return row end
  return util.merge(row, { name = row.name:sub(1, width) .. "..." })
end

---@param trace table from timeline:summary
---@param options { columns: table, category_columns: table, top: integer?, name_width: integer? }
---@return string
return function(trace, options)
  if not (type(trace) == "table" and util.is_list(trace.rows) and util.is_list(trace.categories)) then
    errors.blame("ks.trace_tables takes what timeline:summary() returns as its first argument")
  end
  errors.check_keys(options, OPTIONS, "ks.trace_tables's options")
  check.type(options.columns, "table", "columns")
  check.type(options.category_columns, "table", "category_columns")
  if options.top ~= nil then check.count(options.top, "top") end
  if options.name_width ~= nil then check.count(options.name_width, "name_width") end

  local shown = {}
  for i = 1, math.min(#trace.rows, options.top or #trace.rows) do
    shown[i] = with_short_name(trace.rows[i], options.name_width)
  end
  local lines = { tabulate.text(shown, options.columns) }
  local left_out = #trace.rows - #shown
  if left_out > 0 then table.insert(lines, ("and %d more; --top lists them"):format(left_out)) end
  table.insert(lines, "")
  table.insert(lines, tabulate.text(trace.categories, options.category_columns))
  return table.concat(lines, "\n")
end
