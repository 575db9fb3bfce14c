-- What a table's columns are: the standard ones, and those that a recipe makes.
local config = require("kscript.data.config")
local errors = require("kscript.base.errors")
local metrics = require("kscript.metrics")
local status = require("kscript.report.table.status")
local util = require("kscript.base.util")

local columns = {}

local KEYS = { "title", "value", "format", "field", "priority", "colour" }
local METRIC_PRIORITY = 85 -- a user who asks for a metric wants to see it

---@class ks.Column
---@field title string
---@field value fun(row: any): any nil leaves the cell empty
---@field format? string for a number; numbers are aligned right
---@field field? string the field that it shows; a terminal treats it as it does the standard column of that name
---@field priority? number on a terminal that is too narrow, the lowest are left out first; 100 and up stay
---@field colour? fun(row: any): string? # "red", "yellow" or "green" for its cell on a terminal

---@alias ks.Columns (string|ks.Column|(string|ks.Column)[])[] fields' names, columns, and lists of those

---@param row any
---@return boolean
function columns.is_verdict(row)
  return type(row) == "table" and row.outcome ~= nil and type(row.kernel) == "table"
end

---@param row table
---@param name string
---@return any # of a verdict, its kernel's fields count too
local function value_in(row, name)
  if row[name] ~= nil or not columns.is_verdict(row) then return row[name] end
  if name == "key" then return util.short_key(row.kernel.key) end
  return row.kernel[name]
end

---@param name string
---@param title string
---@param format? string
---@param scale? number what to multiply by
---@param priority? number
---@return ks.Column # that shows a field of each row
function columns.of_field(name, title, format, scale, priority)
  local function value(row)
    local found = value_in(row, name)
    if scale and found then return found * scale end
    return found
  end
  return { title = title, format = format, value = value, field = name, priority = priority }
end

---@param field ks.MetricField
---@return ks.Column # for rows that are results
function columns.of_metric(field)
  local priority = not util.named(metrics.standard_fields, field.name) and METRIC_PRIORITY or nil
  if not field.ends then return columns.of_field(field.name, field.title, field.format, nil, priority) end
  local function value(row)
    local ends = row[field.name]
    return ends and field.format:format(ends[1]) .. "-" .. field.format:format(ends[2])
  end
  return { title = field.title, format = "%s", value = value, field = field.name }
end

---@param field ks.MetricField
---@param side "default"|"pick"
---@return ks.Column # for rows that are verdicts
function columns.of_verdicts(field, side)
  local function value(verdict)
    for _, r in ipairs(verdict.results) do
      if config.same(r.config, verdict[side]) then return r[field.name] end
    end
  end
  return { title = side .. " " .. field.title, format = field.format, value = value, priority = METRIC_PRIORITY }
end

---@param row table
---@return string?
local function ranges_of(row)
  if not row.ranges then return nil end
  local texts = util.map(util.sorted_keys(row.ranges), function(name)
    local range = row.ranges[name]
    local step = (range.step or 1) > 1 and "/" .. range.step or ""
    return ("%s=%s..%s%s"):format(name, range.min, range.max, step)
  end)
  return table.concat(texts, " ")
end

---The columns that a name alone stands for.
---@type table<string, ks.Column>
local STANDARD = {
  in_model_us = columns.of_field("in_model_us", "in model us", "%.2f"),
  default_us = columns.of_field("default_us", "default us", "%.2f"),
  pick_us = columns.of_field("pick_us", "pick us", "%.2f"),
  speedup = columns.of_field("speedup", "speed-up", "%.3fx"),
  of_baseline = columns.of_field("of_baseline", "of baseline", "%.1f%%", 100),
  ranges = { title = "sizes", value = ranges_of, field = "ranges" },
  status = { title = "status", value = status.text, field = "status" },
}
for _, field in ipairs(metrics.standard_fields) do
  STANDARD[field.name] = columns.of_metric(field)
end

---@param column table
local function check(column)
  errors.check_keys(column, KEYS, "a column")
  if not (column.title and column.value) then errors.blame("a column needs a title and a value function") end
  local priority = column.priority or 0
  if type(priority) ~= "number" or priority ~= priority then
    errors.blame("a column's priority must be a number, such as 50, not %s", priority)
  end
  if column.colour and type(column.colour) ~= "function" then
    errors.blame("a column's colour must be a function of the row, not %s", column.colour)
  end
end

---@param given any[] names, columns, and lists of those
---@return ks.Column[]
function columns.list(given)
  local list = {}
  for _, column in ipairs(given) do
    if type(column) == "string" then
      table.insert(list, STANDARD[column] or columns.of_field(column, column))
    elseif util.is_list(column) then
      util.extend(list, columns.list(column))
    else
      check(column)
      table.insert(list, column)
    end
  end
  return list
end

return columns
