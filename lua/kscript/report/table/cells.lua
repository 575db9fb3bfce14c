-- The cells of a table, and their layout when every one is shown whole.
local columns = require("kscript.report.table.columns")
local config = require("kscript.data.config")
local util = require("kscript.base.util")

local cells = {}

local MOST_PADDED = 1000 -- one huge cell must not make every row as long

---One column's cells.
---@class ks.Cells
---@field column ks.Column
---@field title string
---@field values any[] for each row; it has holes
---@field texts string[] for each row, escaped
---@field is_right boolean how they are aligned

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

---Calls the column's function once for each row, in their order.
---@param column ks.Column
---@param rows any[]
---@param escape fun(text: string): string
---@return ks.Cells
local function cells_of(column, rows, escape)
  local made = { column = column, title = escape(column.title), values = {}, texts = {} }
  made.is_right = column.format ~= nil
  for i, row in ipairs(rows) do
    local value = column.value(row)
    made.values[i] = value
    if type(value) == "number" then
      made.texts[i] = (column.format or "%s"):format(value)
      made.is_right = true
    else
      made.texts[i] = escape(text_of(value))
    end
  end
  return made
end

---@param column ks.Cells
---@return boolean # false if it has rows, and nothing in any of them
function cells.is_used(column)
  return not column.texts[1] or table.concat(column.texts) ~= ""
end

---@param rows any[]
---@param given ks.Columns
---@param escape fun(text: string): string
---@return ks.Cells[] # without the empty columns
function cells.of_table(rows, given, escape)
  local all = util.map(columns.list(given), function(column)
    return cells_of(column, rows, escape)
  end)
  return util.filter(all, cells.is_used)
end

---@param all ks.Cells[]
---@return string[][] # the padded cells of each line, with the titles first
function cells.padded(all)
  local lines = { {} }
  for _, column in ipairs(all) do
    local width = width_of(column.title)
    for _, text in ipairs(column.texts) do
      width = math.max(width, math.min(width_of(text), MOST_PADDED))
    end
    for line, text in ipairs(util.extend({ column.title }, column.texts)) do
      local padding = (" "):rep(width - width_of(text))
      lines[line] = lines[line] or {}
      table.insert(lines[line], column.is_right and padding .. text or text .. padding)
    end
  end
  return lines
end

---@param padded string[]
---@return string # one line of a table of text
function cells.join(padded)
  return table.concat(padded, "  "):match("^(.*%S)") or ""
end

return cells
