-- ks.trace_tables: a trace's heaviest rows and its categories, as text.
local check = require("kscript.api.helpers.check")
local errors = require("kscript.base.errors")
local names = require("kscript.external.trace.names")
local tabulate = require("kscript.report.table")
local util = require("kscript.base.util")

local OPTIONS = { "columns", "category_columns", "top", "name_width" }

---@param row table
---@param width? integer
---@param is_split boolean whether the trace splits "library"; those of earlier releases do not
---@return table # a copy of the row, as it is shown
local function shown_row(row, width, is_split)
  local shown = util.merge(row)
  if width and #row.name > width then shown.name = row.name:sub(1, width) .. "..." end
  if is_split then shown.category = names.split_category(row) end
  return shown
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
    shown[i] = shown_row(trace.rows[i], options.name_width, trace.breakdown ~= nil)
  end
  local lines = { tabulate.text(shown, options.columns) }
  local left_out = #trace.rows - #shown
  if left_out > 0 then table.insert(lines, ("and %d more; --top lists them"):format(left_out)) end
  table.insert(lines, "")
  table.insert(lines, tabulate.text(trace.breakdown or trace.categories, options.category_columns))
  return table.concat(lines, "\n")
end
