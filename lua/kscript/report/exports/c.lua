-- Users' text as C.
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
  return (text:upper():gsub("[^%w]+", "_"):gsub("^_", ""):gsub("_$", ""):gsub("^%f[%d]", "K"))
end

---@param text string
---@param taken table<string, boolean> receives it
---@return string # a name that C and C++ accept, and that is the text itself if that can be
function c.name(text, taken)
  local name = text:gsub("[^%w_]", "_"):gsub("^%f[%d]", "k"):gsub("^_[_%u]", "k%0"):gsub("^$", "k")
  while KEYWORDS[name] or taken[name] do
    name = name .. "_"
  end
  taken[name] = true
  return name
end

---@param text string
---@return string # with nothing that could end a comment, or join it to the next line
function c.comment(text)
  return ("/* %s */"):format(text:gsub("[%c*\\?]", " "))
end

---@param text string
---@return string
function c.string(text)
  return '"' .. text:gsub('[%c"\\?\128-\255]', function(character)
    return ("\\%03o"):format(character:byte())
  end) .. '"'
end

---Text is the C++ that was compiled, so it is written as it is.
---@param value ks.Value to which macro.why_invalid has none
---@return string
function c.literal(value)
  if type(value) == "boolean" then return value and "1" or "0" end
  if type(value) ~= "string" then return (value < 0 and "(%s)" or "%s"):format(config.text_of(value)) end
  return value
end

return c
