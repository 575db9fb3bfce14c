-- Measures, cuts and breaks a line of text. A UTF-8 character takes one column, and a colour's escape takes none.
local text_lines = {}

local COLOUR = "\27%[[%d;]*m"
local CHARACTER = ".[\x80-\xBF]*"
local ELLIPSIS = ".."

---@param text string
---@return string
function text_lines.without_colour(text)
  return (text:gsub(COLOUR, ""))
end

---@param text string
---@return string[] # what is in each column; an escape goes with the character before it, or with the first
function text_lines.characters(text)
  local characters = {}
  local start = 1
  local position = 1
  while position <= #text do
    local after_colour = text:match("^" .. COLOUR .. "()", position)
    position = after_colour or text:match("^" .. CHARACTER .. "()", position)
    if not after_colour then
      table.insert(characters, text:sub(start, position - 1))
      start = position
    elseif characters[1] then
      characters[#characters] = characters[#characters] .. text:sub(start, position - 1)
      start = position
    end
  end
  return characters
end

---@param text string
---@return integer
function text_lines.width(text)
  local _, count = text_lines.without_colour(text):gsub(CHARACTER, "")
  return count
end

---@param text string
---@param width integer
---@param tail? integer how many of its last characters to keep
---@return string # with ".." for what does not fit
function text_lines.cut(text, width, tail)
  local characters = text_lines.characters(text)
  if #characters <= width then return text end
  tail = tail or 0
  local head = table.concat(characters, "", 1, math.max(width - #ELLIPSIS - tail, 0))
  return head .. ELLIPSIS .. table.concat(characters, "", #characters - tail + 1)
end

---@param characters string[]
---@param from integer
---@param to integer
---@param pattern string for a character and the one after it
---@return integer? # the last position in that range at which it matches
local function last_match(characters, from, to, pattern)
  for position = to, from, -1 do
    local pair = text_lines.without_colour(characters[position] .. (characters[position + 1] or ""))
    if pair:find(pattern) then return position end
  end
end

---@param characters string[]
---@param start integer
---@return integer # the position of the first character from there on that is no space
local function skip_spaces(characters, start)
  while characters[start] == " " do
    start = start + 1
  end
  return start
end

---@param characters string[]
---@param from integer
---@param to integer the last that would fit
---@param next_width integer of the next line
---@return integer # the last character of this line
local function end_of_line(characters, from, to, next_width)
  local word_end = last_match(characters, from, to, "^[^ ]+ ")
  if word_end then
    local next_word = skip_spaces(characters, word_end + 1)
    local limit = next_word + next_width - 1
    local next_fits = limit >= #characters or last_match(characters, next_word, limit, "^[^ ]+ ")
    if next_fits or next_word > to then return word_end end
  end
  -- The next word is longer than a line, as a path or a kernel's name can be, so it starts here.
  return last_match(characters, (from + to) // 2, to, "^[_/]") or to
end

---@param text string one line
---@param width integer of the first line
---@param next_width integer of the others
---@param at_commas? boolean break after a comma rather than at any space
---@return string[] # at least one
function text_lines.split(text, width, next_width, at_commas)
  if text_lines.width(text) <= width then return { text } end
  local characters = text_lines.characters(text)
  local lines = {}
  local from = 1
  while from <= #characters do
    local to = math.min(from + (lines[1] and next_width or width) - 1, #characters)
    if to < #characters then
      local comma = at_commas and last_match(characters, from, to, "^, ")
      to = comma or end_of_line(characters, from, to, next_width)
    end
    table.insert(lines, table.concat(characters, "", from, to))
    from = skip_spaces(characters, to + 1)
  end
  return lines
end

return text_lines
