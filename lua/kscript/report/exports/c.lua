-- Turns users' names and values into C identifiers, comments and literals.
local config = require("kscript.data.config")

local c = {}

local KEYWORDS = {}
for word in ([[alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t
  class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype
  default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int
  linux long mutable namespace new noexcept not not_eq NULL nullptr operator or or_eq private protected public
  register reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct
  switch template this thread_local throw true try typedef typeid typename typeof union unix unsigned using virtual
  void volatile wchar_t while xor xor_eq]]):gmatch("%S+") do
  KEYWORDS[word] = true
end

---@param text string
---@return string # in capitals; it may be empty
function c.prefix(text)
  local prefix = text:upper():gsub("[^%w]+", "_")
  prefix = prefix:gsub("^_", ""):gsub("_$", "")
  if prefix:find("^%d") then return "K" .. prefix end
  return prefix
end

---@param text string
---@param taken table<string, boolean> the names in use; the new one is added
---@return string # a name that C and C++ accept: the text itself, if possible
function c.name(text, taken)
  local name = text:gsub("[^%w_]", "_")
  local is_reserved = name:find("^_[_%u]")
  if name == "" or name:find("^%d") or is_reserved then name = "k" .. name end
  while KEYWORDS[name] or taken[name] do
    name = name .. "_"
  end
  taken[name] = true
  return name
end

---@param text string
---@return string # with nothing that could end a comment, or join it to the next line
function c.comment(text)
  local safe = text:gsub("[%c*\\?]", " ")
  return ("/* %s */"):format(safe)
end

---@param text string
---@return string
function c.string(text)
  local escaped = text:gsub('[%c"\\?\128-\255]', function(character)
    return ("\\%03o"):format(character:byte())
  end)
  return '"' .. escaped .. '"'
end

---A string value is the C++ that was compiled, so it is written as it is.
---@param value ks.Value one that macro.why_invalid accepts
---@return string
function c.literal(value)
  if type(value) == "boolean" then return value and "1" or "0" end
  if type(value) == "string" then return value end
  local text = config.text_of(value)
  if value < 0 then return "(" .. text .. ")" end
  return text
end

return c
