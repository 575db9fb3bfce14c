-- Tables and text as Markdown.
local cells = require("kscript.report.table.cells")
local util = require("kscript.base.util")

local markdown = {}

local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;" }

---An underscore inside a word is not emphasis, and kernels' names are full of them.
---@param text string
---@return string # Markdown that shows just this text
function markdown.escape(text)
  local escaped = util.printable(text):gsub("[\\`*~|%[%]$#]", "\\%0"):gsub("[&<>]", ENTITIES)
  return (escaped:gsub("()(_+)()", function(start, run, after)
    local is_inside = start > 1 and escaped:find("^%w", start - 1) and escaped:find("^%w", after)
    return is_inside and run or run:gsub("_", "\\_")
  end))
end

---@param rows any[]
---@param columns ks.Columns
---@return string # a table in GitHub's Markdown
function markdown.table(rows, columns)
  local all = cells.of_table(rows, columns, markdown.escape)
  local lines = cells.padded(all)
  table.insert(lines, 2, util.map(all, function(column)
    return column.is_right and "---:" or "---"
  end))
  return table.concat(util.map(lines, function(line)
    return "| " .. table.concat(line, " | ") .. " |"
  end), "\n")
end

return markdown
