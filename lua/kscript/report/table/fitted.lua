-- Draws a table that fits a terminal, and says under it what was moved or left out.
local briefs = require("kscript.report.table.briefs")
local cells = require("kscript.report.table.cells")
local folding = require("kscript.report.table.folding")
local names = require("kscript.report.table.names")
local terminal = require("kscript.base.terminal")
local text_lines = require("kscript.base.text_lines")
local util = require("kscript.base.util")
local widths = require("kscript.report.table.widths")

---@param text string
---@param separator string
---@param more string
---@return string
local function followed(text, separator, more)
  return text == "" and more or text .. separator .. more
end

---Puts each message after its cell's text, if the table is then no wider than the terminal.
---@param list ks.Brief[]
---@param width integer
---@return boolean # whether it did
local function inline_messages(list, width)
  local whole = {}
  local texts_of = {}
  for _, brief in ipairs(list) do
    texts_of[brief] = util.map(brief.texts, function(text, i)
      local message = brief.messages and brief.messages[i]
      return message and followed(text, ": ", message) or text
    end)
    whole[brief] = widths.widest(brief.title, texts_of[brief])
  end
  if widths.spare(whole, width) < 0 then return false end
  for brief, texts in pairs(texts_of) do
    brief.texts = texts
  end
  return true
end

---Gives each distinct message a number, and puts that in the cells of its rows.
---@param list ks.Brief[]
---@return string[] # the messages, each after its number
local function number_messages(list)
  local notes = {}
  local mark_of = {}
  for _, brief in ipairs(list) do
    for _, i in ipairs(util.sorted_keys(brief.messages or {})) do
      local message = brief.messages[i]
      if not mark_of[message] then
        mark_of[message] = ("(%d)"):format(#notes + 1)
        table.insert(notes, terminal.paint(mark_of[message], "red") .. " " .. message)
      end
      brief.texts[i] = followed(brief.texts[i], " ", mark_of[message])
    end
  end
  return notes
end

---@param brief ks.Brief
---@param text string
---@param width integer
---@param colour? ks.Style|false
---@return string
local function padded(brief, text, width, colour)
  local padding = (" "):rep(width - text_lines.width(text))
  text = terminal.paint(text, colour or nil)
  return brief.is_right and padding .. text or text .. padding
end

---@param shown ks.Brief[]
---@param chosen ks.Widths
---@return string
local function title_line(shown, chosen)
  local titles = util.map(shown, function(brief)
    return padded(brief, text_lines.cut(brief.title, chosen[brief]), chosen[brief])
  end)
  return terminal.paint(cells.join(titles), "bold")
end

---@param shown ks.Brief[]
---@param chosen ks.Widths
---@param row integer
---@return string # one line, or several if a cell is wrapped
local function row_text(shown, chosen, row)
  local height = 1
  local parts = util.map(shown, function(brief)
    local width = chosen[brief]
    local lines = text_lines.split(brief.texts[row], width, width - 1, brief.column.field == "pick")
    height = math.max(height, #lines)
    return lines
  end)
  local lines = {}
  for line = 1, height do
    lines[line] = cells.join(util.map(shown, function(brief, i)
      local part = parts[i][line] or ""
      if line > 1 and part ~= "" then part = " " .. part end
      return padded(brief, part, chosen[brief], brief.colours[row])
    end))
  end
  return table.concat(lines, "\n")
end

---@param left_out ks.Brief[]
---@param hint string where they can be seen
---@param width integer
---@return string # one line, with as many of their titles as it has room for
local function left_out_line(left_out, hint, width)
  local titles = util.map(left_out, function(brief)
    return brief.title ~= "" and brief.title or "marks"
  end)
  for count = #titles, 1, -1 do
    local more = count < #titles and (" and %d more"):format(#titles - count) or ""
    local line = ("left out: %s%s; %s"):format(table.concat(titles, ", ", 1, count), more, hint)
    if text_lines.width(line) <= width then return line end
  end
  local counted = util.counted(#titles, "column")
  local line = ("left out: %s; %s"):format(counted, hint)
  if text_lines.width(line) <= width then return line end
  return ("+%s; %s"):format(counted, hint)
end

---@param rows any[]
---@param all ks.Cells[]
---@param options { width: integer, fold: ks.Fold|false|nil, hint: string }
---@return string
return function(rows, all, options)
  local width = options.width
  local arranged = folding(rows, options.fold)
  if arranged.line and not arranged.order[1] then return terminal.wrap_to(arranged.line, width) end
  local function aside(text)
    return terminal.paint(terminal.wrap_to(text, width), "dim")
  end

  local shown_rows = util.map(arranged.order, function(index)
    return rows[index]
  end)
  local list = briefs.of_table(shown_rows, arranged.order, all)
  local messages = inline_messages(list, width) and {} or number_messages(list)
  local chosen = widths.choose(list, width)
  local shown = {}
  local left_out = {}
  for _, brief in ipairs(list) do
    table.insert(chosen[brief] and shown or left_out, brief)
    if chosen[brief] and brief.is_name then brief.texts = names.shorten(brief.texts, chosen[brief]) end
  end

  local lines = { title_line(shown, chosen) }
  for row in ipairs(shown_rows) do
    table.insert(lines, row_text(shown, chosen, row))
  end
  if arranged.line then table.insert(lines, arranged.line_after + 2, aside(arranged.line)) end
  for _, message in ipairs(messages) do
    table.insert(lines, terminal.wrap_to(message, width))
  end
  for _, brief in ipairs(shown) do
    if brief.constant then table.insert(lines, aside(("every %s has %s"):format(brief.title, brief.constant))) end
  end
  if left_out[1] then table.insert(lines, aside(left_out_line(left_out, options.hint, width))) end
  return table.concat(lines, "\n")
end
