-- Tables, as text and as Markdown.
local config = require("kscript.data.config")
local errors = require("kscript.base.errors")
local log = require("kscript.base.log")
local util = require("kscript.base.util")

local tabulate = {}

---@class ks.Column
---@field title string
---@field value fun(row: any): any nil leaves the cell empty
---@field format? string for a number; numbers are aligned right

---@param name string
---@param title string
---@param format? string
---@return ks.Column
local function field(name, title, format)
  return {
    title = title,
    format = format,
    value = function(row)
      if row[name] ~= nil or not row.outcome or type(row.kernel) ~= "table" then return row[name] end
      return name == "key" and util.short_key(row.kernel.key) or row.kernel[name] -- a verdict's kernel's
    end,
  }
end

---@param name string
---@param title string
---@param format? string
---@param scale? number what to multiply by
---@return ks.Column # that shows a field of each row
function tabulate.column(name, title, format, scale)
  local column = field(name, title, format)
  return not scale and column or util.merge(column, { value = function(row)
    local value = column.value(row)
    return value and value * scale
  end })
end

local MESSAGE_WIDTH = 200
local MOST_PADDED = 1000 -- one huge cell must not make every row as long

---@param message string
---@return string # the line of a compiler's log that matters, and any hint
local function gist(message)
  local line = ("\n" .. message):match("\n([^\n]-[eE]rror[^\n]*)") or message:match("[^\n]*")
  line = line:gsub("^/[^(]*/", "")
  local cut = utf8.len(line) and utf8.offset(line, MESSAGE_WIDTH + 1)
  local hint = message:match("\nhint: ([^\n]*)")
  return (cut and cut <= #line and line:sub(1, cut - 1) .. "..." or line) .. (hint and " (" .. hint .. ")" or "")
end

---@param row table
---@return string? # its status, with its flags and the gist of its message
function tabulate.status(row)
  local flags = row.flags and #row.flags > 0 and " [" .. table.concat(row.flags, ", ") .. "]" or ""
  return row.status and row.status .. flags .. (row.message and ": " .. gist(row.message) or "")
end

---@type table<string, ks.Column>
local COLUMNS = {
  time_us = field("time_us", "time us", "%.2f"),
  in_model_us = field("in_model_us", "in model us", "%.2f"),
  gb = field("gb", "GB", "%.4f"),
  gbps = field("gbps", "GB/s", "%.0f"),
  tflops = field("tflops", "TFLOP/s", "%.1f"),
  default_us = field("default_us", "default us", "%.2f"),
  pick_us = field("pick_us", "pick us", "%.2f"),
  speedup = field("speedup", "speed-up", "%.3fx"),
  interval_us = {
    title = "interval",
    format = "%s",
    value = function(row)
      return row.interval_us and ("%.2f-%.2f"):format(row.interval_us[1], row.interval_us[2])
    end,
  },
  ranges = {
    title = "sizes",
    value = function(row)
      return row.ranges and table.concat(util.map(util.sorted_keys(row.ranges), function(name)
        local range = row.ranges[name]
        return ("%s=%s..%s%s"):format(name, range.min, range.max, (range.step or 1) > 1 and "/" .. range.step or "")
      end), " ")
    end,
  },
  status = { title = "status", value = tabulate.status },
}

---@param text string
---@return integer
local function width_of(text)
  return utf8.len(text) or #text
end

---@param column ks.Column
---@param rows any[]
---@param escape fun(text: string): string
---@return string[]? cells padded, with the title first; nil if the column is empty
---@return boolean? is_right how they are aligned
local function render_column(column, rows, escape)
  local cells, right, used = { escape(column.title) }, column.format ~= nil, false
  local width = width_of(cells[1])
  for i, row in ipairs(rows) do
    local value = column.value(row)
    local text = value == nil and "" or type(value) == "number" and (column.format or "%s"):format(value)
      or type(value) == "table" and not (getmetatable(value) or {}).__tostring and config.format(value)
      or tostring(value)
    right, used = right or type(value) == "number", used or text ~= ""
    cells[i + 1] = type(value) == "number" and text or escape(text)
    width = math.max(width, math.min(width_of(cells[i + 1]), MOST_PADDED))
  end
  if not used and rows[1] then return nil end
  return util.map(cells, function(cell)
    local padding = (" "):rep(width - width_of(cell))
    return right and padding .. cell or cell .. padding
  end), right
end

---@param rows any[]
---@param columns (string|ks.Column)[] a field's name, or a table; an empty one is left out
---@param escape fun(text: string): string
---@return string[][] cells by line, with the titles first
---@return boolean[] rights whether each column is aligned right
local function lay_out(rows, columns, escape)
  local lines, rights = { {} }, {}
  for _, column in ipairs(columns) do
    if type(column) == "string" then column = COLUMNS[column] or field(column, column) end
    errors.check_keys(column, { "title", "value", "format" }, "a column")
    if not (column.title and column.value) then errors.blame("a column needs a title and a value function") end
    local cells, right = render_column(column, rows, escape)
    for line, cell in ipairs(cells or {}) do
      lines[line] = util.extend(lines[line] or {}, { cell })
    end
    rights[#rights + 1] = right
  end
  return lines, rights
end

---@param rows any[]
---@param columns (string|ks.Column)[]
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
---@param columns (string|ks.Column)[]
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
