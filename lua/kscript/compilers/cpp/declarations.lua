-- Finds the kernels that a CUDA source defines, and what it calls their parameters. It reads tokens,
-- not C++: what the types mean is left to the compiler.
local cpp_text = require("kscript.compilers.cpp.text")
local util = require("kscript.base.util")

local declarations = {}

---@class ks.Declared
---@field name? string
---@field text string as it is written, without a default
---@field is_type? boolean of a template's parameter
---@field is_only_assigned? boolean the body uses it as `name[...] = ...`, and in no other way

---@class ks.Declaration
---@field name string with its namespaces
---@field template ks.Declared[]
---@field params ks.Declared[]

local CLOSING = { ["("] = ")", ["["] = "]", ["{"] = "}" }
local TYPE_WORDS = { "const", "volatile", "restrict", "void", "bool", "char", "short", "int", "long", "float", "double",
  "signed", "unsigned", "typename", "class" }

---Strings are emptied and characters become 0, so that no bracket inside one is taken for code.
---@param tokens string[]
---@param line string
local function add_tokens(tokens, line)
  local without_escapes = line:gsub("\\.", "")
  local without_literals = without_escapes:gsub('"[^"]*"', '""'):gsub("'[^']?'", "0")
  for word, mark in without_literals:gmatch("([%w_]*)([^%w_]?)") do
    if word ~= "" then table.insert(tokens, word) end
    if mark:find("%S") then table.insert(tokens, mark) end
  end
end

---@param text string
---@return string[] tokens words and single marks, outside the preprocessor's lines
---@return table<string, number> defaults the macros that are defined as a number, right after their own #ifndef
local function tokenize(text)
  local tokens = {}
  local defaults = {}
  local guarded -- the macro of the previous directive, if that was an #ifndef
  local code = cpp_text.without_comments(text):gsub("\\\n", " ")
  for line in code:gmatch("[^\n]+") do
    if line:find("^%s*#") then
      local name, value = line:match("^%s*#%s*define%s+([%a_][%w_]*)%s+(%S+)%s*$")
      local number = value and tonumber(value)
      if name == guarded and number and number < math.huge then defaults[name] = number end
      guarded = line:match("^%s*#%s*ifndef%s+([%w_]+)")
    else
      add_tokens(tokens, line)
    end
  end
  return tokens, defaults
end

---@param tokens string[]
---@return table<integer, integer> # where each bracket is closed
local function match_brackets(tokens)
  local ends = {}
  local open = {}
  for at, token in ipairs(tokens) do
    local innermost = open[#open]
    if CLOSING[token] then
      table.insert(open, at)
    elseif innermost and token == CLOSING[tokens[innermost]] then
      ends[innermost] = at
      table.remove(open)
    end
  end
  return ends
end

---A word that starts with two underscores is an attribute, such as __launch_bounds__ or __restrict__.
---@param token string
---@return boolean
local function could_be_name(token)
  return token:find("^[%a_]") ~= nil and not token:find("^__")
end

---@param words string[] of one parameter
---@return string? # nil if they are only a type
local function name_in(words)
  local bracket = util.find(words, "[")
  local last = bracket and bracket - 1 or #words
  if last <= 1 then return nil end
  local name = words[last]
  if not could_be_name(name) or util.find(TYPE_WORDS, name) then return nil end
  if words[last - 1] == ":" then return nil end -- as in std::size_t
  if last == 2 and words[1] == "const" then return nil end -- as in const T
  return name
end

---@param words string[]
---@return string # the words, with spaces only where a programmer would write them
local function text_of(words)
  local text = table.concat(words, " ")
  text = text:gsub(" ?: : ?", "::")
  text = text:gsub("([*&%[<(]) ", "%1")
  text = text:gsub(" ([%[%]<>,)])", "%1")
  return text
end

---@param words string[]
---@return ks.Declared
local function declared(words)
  local is_type = words[1] == "typename" or words[1] == "class"
  return { name = name_in(words), text = text_of(words), is_type = is_type }
end

---Reads a list of parameters, up to the bracket that closes it.
---@param tokens string[]
---@param opening integer
---@param limit integer
---@return ks.Declared[]
local function read_list(tokens, opening, limit)
  local list = {}
  local words = {}
  local depth = 0
  local in_default = false
  for at = opening + 1, limit do
    local token = tokens[at]
    if token:find("^[<(%[{]") then depth = depth + 1 end
    if token:find("^[>)%]}]") then depth = depth - 1 end
    local ends_list = depth < 0
    if ends_list or (depth == 0 and token == ",") then
      local is_void = #words == 1 and words[1] == "void"
      if #words > 0 and not is_void then table.insert(list, declared(words)) end
      if ends_list then break end
      words = {}
      in_default = false
    elseif depth == 0 and token == "=" then
      in_default = true
    elseif not in_default then
      table.insert(words, token)
    end
  end
  return list
end

---@param tokens string[]
---@param ends table<integer, integer>
---@param at integer
---@return boolean # whether `name[...] = ...` starts there
local function is_element_assignment(tokens, ends, at)
  local closing = tokens[at + 1] == "[" and ends[at + 1]
  if not closing then return false end
  return tokens[closing + 1] == "=" and tokens[closing + 2] ~= "="
end

---@param params ks.Declared[]
---@param tokens string[]
---@param ends table<integer, integer>
---@param body integer
local function mark_assigned(params, tokens, ends, body)
  local is_only_assigned = {}
  for at = body, ends[body] do
    local token = tokens[at]
    local has_other_use = is_only_assigned[token] == false
    if not has_other_use then is_only_assigned[token] = is_element_assignment(tokens, ends, at) end
  end
  for _, param in ipairs(params) do
    if param.name then param.is_only_assigned = is_only_assigned[param.name] end
  end
end

---@param tokens string[]
---@param ends table<integer, integer>
---@param first integer where the statement starts
---@param body integer its opening brace
---@return ks.Declaration?
local function kernel_in(tokens, ends, first, body)
  local is_global = false
  local template = {}
  local at = first
  while at < body do
    local token = tokens[at]
    if token == "__global__" then is_global = true end
    if token == "template" and tokens[at + 1] == "<" and not template[1] then
      template = read_list(tokens, at + 1, body)
    end
    local params_end = tokens[at + 1] == "(" and ends[at + 1]
    if is_global and params_end and could_be_name(token) then
      local params = read_list(tokens, at + 1, params_end)
      mark_assigned(params, tokens, ends, body)
      return { name = token, template = template, params = params }
    end
    at = (ends[at] or at) + 1
  end
end

---@param tokens string[]
---@param first integer where the statement starts
---@param brace integer
---@return string? # what the brace adds to the names inside it, if it opens a namespace or an extern "C" block
local function scope_prefix(tokens, first, brace)
  if tokens[first] == "namespace" then
    local name = table.concat(tokens, "", first + 1, brace - 1)
    return name == "" and "" or name .. "::"
  end
  if tokens[brace - 1] == '"' then return "" end
end

---@param text string
---@return ks.Declaration[] kernels
---@return table<string, number> defaults of macros, under #ifndef
function declarations.read(text)
  local tokens, defaults = tokenize(text)
  local ends = match_brackets(tokens)
  local kernels = {}
  local seen = {}
  local scopes = { { prefix = "" } }
  local first = 1 -- where the current statement starts
  local at = 1
  while tokens[at] do
    local token = tokens[at]
    local scope = scopes[#scopes]
    local opens_block = token == "{" and ends[at]
    local inner_prefix = opens_block and scope_prefix(tokens, first, at)
    if inner_prefix then
      table.insert(scopes, { prefix = scope.prefix .. inner_prefix, closing = ends[at] })
    elseif opens_block then
      local kernel = kernel_in(tokens, ends, first, at)
      if kernel and not seen[scope.prefix .. kernel.name] then
        kernel.name = scope.prefix .. kernel.name
        seen[kernel.name] = true
        table.insert(kernels, kernel)
      end
      at = ends[at]
    elseif token == "(" and ends[at] then -- a brace in there, as in decltype(int{}), opens no body
      at = ends[at]
    elseif at == scope.closing then
      table.remove(scopes)
    end
    if token:find("^[{};]") then first = at + 1 end
    at = at + 1
  end
  return kernels, defaults
end

return declarations
