-- Reading C++ as text, without a compiler.
local cpp_text = {}

-- Captures where an #include starts, the mark before its name, that name, and where it ends.
cpp_text.INCLUDE = '()#[ \t]*include[ \t]*([<"]?)([^>"\n]*)[>"]?()'

---@param text string
---@param start integer
---@return integer? # the last position of the comment that starts there, if one does
local function comment_end(text, start)
  local opening = text:sub(start, start + 1)
  if opening == "//" then
    local newline = text:find("\n", start, true)
    return newline and newline - 1 or #text
  elseif opening == "/*" then
    local _, stop = text:find("*/", start + 2, true)
    return stop or #text
  end
end

---@param text string
---@return string # the same text, with spaces where its comments were
function cpp_text.without_comments(text)
  local parts = {}
  local copy_from = 1
  local at = 1
  while true do
    local start = text:find('[/"]', at)
    if not start then break end
    local stop = comment_end(text, start)
    if stop then
      local blanks = text:sub(start, stop):gsub("[^\n]", " ")
      table.insert(parts, text:sub(copy_from, start - 1) .. blanks)
      copy_from = stop + 1
      at = stop + 1
    else
      -- A string is skipped whole, since a // inside it starts no comment.
      local _, string_end = text:find('^"[^"\n]*"', start)
      at = (string_end or start) + 1
    end
  end
  return table.concat(parts) .. text:sub(copy_from)
end

---@param code string
---@param at integer
---@return boolean # whether only blanks come before this place on its line
function cpp_text.starts_line(code, at)
  repeat
    at = at - 1
  until at == 0 or not code:find("^[ \t]", at)
  return at == 0 or code:sub(at, at) == "\n"
end

---@param code string without comments
---@return string[] # the headers whose presence it tests
function cpp_text.tested_headers(code)
  local names = {}
  for name in code:gmatch('__has_include%s*%(%s*[<"]([^>"\n]+)') do
    table.insert(names, name)
  end
  return names
end

return cpp_text
