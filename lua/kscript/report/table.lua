-- Tables, as text and as Markdown.
local config = require("kscript.data.config")
local errors = require("kscript.base.errors")
local log = require("kscript.base.log")
local metrics = require("kscript.metrics")
local util = require("kscript.base.util")

local tabulate = {}

---@class ks.Column
---@field title string
---@field value fun(row: any): any nil leaves the cell empty
---@field format? string for a number; numbers are aligned right

---@alias ks.Columns (string|ks.Column|(string|ks.Column)[])[] fields' names, columns, and lists of those

---@param row table
---@param name string
---@return any # of a verdict, its kernel's fields count too
local function value_in(row, name)
  local is_verdict = row.outcome and type(row.kernel) == "table"
  if row[name] ~= nil or not is_verdict then return row[name] end
  if name == "key" then return util.short_key(row.kernel.key) end
  return row.kernel[name]
end

---@param name string
---@param title string
---@param format? string
---@param scale? number what to multiply by
---@return ks.Column # that shows a field of each row
function tabulate.column(name, title, format, scale)
  local function value(row)
    local found = value_in(row, name)
    if scale and found then return found * scale end
    return found
  end
  return { title = title, format = format, value = value }
end

---@param field ks.MetricField
---@return ks.Column # for rows that are results
function tabulate.field_column(field)
  if not field.ends then return tabulate.column(field.name, field.title, field.format) end
  local function value(row)
    local ends = row[field.name]
    return ends and field.format:format(ends[1]) .. "-" .. field.format:format(ends[2])
  end
  return { title = field.title, format = "%s", value = value }
end

---@param field ks.MetricField
---@param side "default"|"pick"
---@return ks.Column # for rows that are verdicts
function tabulate.verdict_column(field, side)
  local function value(verdict)
    for _, r in ipairs(verdict.results) do
      if config.same(r.config, verdict[side]) then return r[field.name] end
    end
  end
  return { title = side .. " " .. field.title, format = field.format, value = value }
end

local MESSAGE_WIDTH = 200
local MOST_PADDED = 1000 -- one huge cell must not make every row as long

---@param message string
---@return string # the line of a compiler's log that matters, and any hint
local function gist(message)
  local line = ("\n" .. message):match("\n([^\n]-[eE]rror[^\n]*)") or message:match("[^\n]*")
  line = line:gsub("^/[^(]*/", "")
  local cut = utf8.len(line) and utf8.offset(line, MESSAGE_WIDTH + 1)
  if cut and cut <= #line then line = line:sub(1, cut - 1) .. "..." end
  local hint = message:match("\nhint: ([^\n]*)")
  if hint then return ("%s (%s)"):format(line, hint) end
  return line
end

---@param row table
---@return string? # its status, with its flags and the gist of its message
function tabulate.status(row)
  local text = row.status
  if not text then return text end
  if row.flags and #row.flags > 0 then text = ("%s [%s]"):format(text, table.concat(row.flags, ", ")) end
  if row.message then text = ("%s: %s"):format(text, gist(row.message)) end
  return text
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
local COLUMNS = {
  in_model_us = tabulate.column("in_model_us", "in model us", "%.2f"),
  default_us = tabulate.column("default_us", "default us", "%.2f"),
  pick_us = tabulate.column("pick_us", "pick us", "%.2f"),
  speedup = tabulate.column("speedup", "speed-up", "%.3fx"),
  of_baseline = tabulate.column("of_baseline", "of baseline", "%.1f%%", 100),
  ranges = { title = "sizes", value = ranges_of },
  status = { title = "status", value = tabulate.status },
}
for _, field in ipairs(metrics.standard_fields) do
  COLUMNS[field.name] = tabulate.field_column(field)
end

---@param text string
---@return integer
local function width_of(text)
  return utf8.len(text) or #text
end

---@param value any that is no number
---@return string
local function text_of(value)
  if value == nil then return "" end
  local is_plain_table = type(value) == "table" and not (getmetatable(value) or {}).__tostring
  return is_plain_table and config.format(value) or tostring(value)
end

---@param column ks.Column
---@param rows any[]
---@param escape fun(text: string): string
---@return string[]? cells padded, with the title first; nil if the column is empty
---@return boolean? is_right how they are aligned
local function render_column(column, rows, escape)
  local cells = { escape(column.title) }
  local width = width_of(cells[1])
  local is_right = column.format ~= nil
  local is_used = false
  for i, row in ipairs(rows) do
    local value = column.value(row)
    if type(value) == "number" then
      cells[i + 1] = (column.format or "%s"):format(value)
      is_right = true
    else
      cells[i + 1] = escape(text_of(value))
    end
    is_used = is_used or cells[i + 1] ~= ""
    width = math.max(width, math.min(width_of(cells[i + 1]), MOST_PADDED))
  end
  if rows[1] and not is_used then return nil end
  local padded = util.map(cells, function(cell)
    local padding = (" "):rep(width - width_of(cell))
    return is_right and padding .. cell or cell .. padding
  end)
  return padded, is_right
end

---@param given any[] names, columns, and lists of those
---@param columns ks.Column[] receives them
---@return ks.Column[] columns
local function add_columns(given, columns)
  for _, column in ipairs(given) do
    if type(column) == "string" then
      table.insert(columns, COLUMNS[column] or tabulate.column(column, column))
    elseif util.is_list(column) then
      add_columns(column, columns)
    else
      errors.check_keys(column, { "title", "value", "format" }, "a column")
      if not (column.title and column.value) then errors.blame("a column needs a title and a value function") end
      table.insert(columns, column)
    end
  end
  return columns
end

---@param rows any[]
---@param columns any[] an empty one is left out
---@param escape fun(text: string): string
---@return string[][] cells by line, with the titles first
---@return boolean[] rights whether each column is aligned right
local function lay_out(rows, columns, escape)
  local lines = { {} }
  local rights = {}
  for _, column in ipairs(add_columns(columns, {})) do
    local cells, is_right = render_column(column, rows, escape)
    for line, cell in ipairs(cells or {}) do
      lines[line] = util.extend(lines[line] or {}, { cell })
    end
    rights[#rights + 1] = is_right
  end
  return lines, rights
end

---@param rows any[]
---@param columns ks.Columns
---@return string
function tabulate.text(rows, columns)
  local lines = util.map(lay_out(rows, columns, util.printable), function(cells)
    return table.concat(cells, "  "):match("^(.*%S)") or ""
  end)
  if log.is_terminal(1) and not os.getenv("NO_COLOR") then lines[1] = "\27[1m" .. lines[1] .. "\27[0m" end
  return table.concat(lines, "\n")
end

local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;" }

---An underscore inside a word is not emphasis, and kernels' names are full of them.
---@param text string
---@return string # Markdown that shows just this text
function tabulate.escape(text)
  local escaped = util.printable(text):gsub("[\\`*~|%[%]$#]", "\\%0"):gsub("[&<>]", ENTITIES)
  return (escaped:gsub("()(_+)()", function(start, run, after)
    local is_inside = start > 1 and escaped:find("^%w", start - 1) and escaped:find("^%w", after)
    return is_inside and run or run:gsub("_", "\\_")
  end))
end

---@param rows any[]
---@param columns ks.Columns
---@return string # a table in GitHub's Markdown
function tabulate.markdown(rows, columns)
  local lines, rights = lay_out(rows, columns, tabulate.escape)
  table.insert(lines, 2, util.map(rights, function(right)
    return right and "---:" or "---"
  end))
  return table.concat(util.map(lines, function(cells)
    return "| " .. table.concat(cells, " | ") .. " |"
  end), "\n")
end

return tabulate
