-- Decides whether a param's text can be a macro's body. It can if nothing in it could affect the code after the macro.
local macro = {}

local CLOSERS = { ["("] = ")", ["["] = "]", ["{"] = "}" }

-- The preprocessor acts on these before it knows what is in quotes.
local NEVER_SAFE = {
  { pattern = "%c", name = "a line break or another control character" },
  { pattern = "\\", name = "a backslash" },
  { pattern = "%?%?[=/'()!<>-]", name = "a trigraph" },
}

local SAFE_ONLY_IN_QUOTES = {
  { pattern = "/[/*]", name = "the start of a comment" },
  { pattern = "%*/", name = "the end of a comment" },
  { pattern = "#", name = "a #" },
  { pattern = "%%:", name = "a %:, which stands for #" },
  { pattern = 'R"', name = "a raw string" },
  { pattern = "__VA_", name = "a name that only a variadic macro may use" },
  { pattern = "[@`\128-\255]", name = "a character that is not C++" },
}

---@param text string
---@param faults { pattern: string, name: string }[]
---@return string? # the name of the first that it has
local function fault_in(text, faults)
  for _, fault in ipairs(faults) do
    if text:find(fault.pattern) then return fault.name end
  end
end

---@param text string with no backslash
---@return string? # with nothing between its quotes; nil if one is left open
local function without_quoted(text)
  local without_separators = text:gsub("%f[%w_]%d[%w.']*%w", "0") -- as in 1'000
  if not without_separators:find("['\"]") then return text end
  local parts = {}
  local at = 1
  while true do
    local opening = text:find("['\"]", at)
    if not opening then return table.concat(parts) .. text:sub(at) end
    local closing = text:find(text:sub(opening, opening), opening + 1, true)
    local may_be_separator = text:sub(at, opening + 1):find("%f[%w_]%d[%w.]*'%w$") -- C and C++ would disagree
    if not closing or may_be_separator then return nil end
    table.insert(parts, text:sub(at, opening) .. text:sub(closing, closing))
    at = closing + 1
  end
end

---@param code string with nothing between its quotes
---@return string?
local function fault_of_nesting(code)
  local awaited = {}
  for mark in code:gmatch("[][(){};]") do
    if CLOSERS[mark] then
      table.insert(awaited, CLOSERS[mark])
    elseif mark == ";" then
      if not awaited[1] then return "a ; outside brackets" end
    elseif table.remove(awaited) ~= mark then
      return "unbalanced brackets"
    end
  end
  if awaited[1] then return "unbalanced brackets" end
end

---@param text string
---@return string? # what in it is not safe
local function fault_of(text)
  local fault = fault_in(text, NEVER_SAFE)
  if fault then return fault end
  local code = without_quoted(text)
  if not code then return "an unbalanced quote" end
  return fault_in(code, SAFE_ONLY_IN_QUOTES) or fault_of_nesting(code)
end

---@param name string a param's
---@param value ks.Value
---@return string? # why the value cannot be written as it is
function macro.why_invalid(name, value)
  if type(value) ~= "string" then return nil end
  local fault = fault_of(value)
  if not fault then return nil end
  return ("the value of %s is not safe in a header: it has %s"):format(name, fault)
end

---@param text string that is safe
---@return boolean # whether it would be taken for several of another macro's arguments
function macro.has_bare_comma(text)
  local code = without_quoted(text) or text
  local outside_parentheses = code:gsub("%b()", "")
  return outside_parentheses:find(",", 1, true) ~= nil
end

return macro
