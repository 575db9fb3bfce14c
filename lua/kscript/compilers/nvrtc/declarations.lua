-- Finds the kernels that a CUDA source defines, and what it calls their parameters. It reads tokens,
-- not C++: what the types mean is left to the compiler.
local includes = require("kscript.compilers.nvrtc.includes")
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

---@param text string
---@return string[] tokens words and single marks, outside the preprocessor's lines
---@return table<string, number> defaults macros that are defined, as a number, only if they are not yet
local function tokenize(text)
  local tokens, defaults, guarded = {}, {}, nil
  for line in includes.without_comments(text):gsub("\\\n", " "):gmatch("[^\n]+") do
    if line:find("^%s*#") then
      local name, value = line:match("^%s*#%s*define%s+([%a_][%w_]*)%s+(%S+)%s*$")
      if name and name == guarded and (tonumber(value) or math.huge) < math.huge then
        defaults[name] = tonumber(value)
      end
      guarded = line:match("^%s*#%s*ifndef%s+([%w_]+)")
    else
      for word, mark in line:gsub("\\.", ""):gsub('"[^"]*"', '""'):gsub("'[^']?'", "0"):gmatch("([%w_]*)([^%w_]?)") do
        tokens[#tokens + 1] = word ~= "" and word or nil
        tokens[#tokens + 1] = mark:find("%S") and mark or nil
      end
    end
  end
  return tokens, defaults
end

---@param tokens string[]
---@return table<integer, integer> # where each bracket is closed
local function match_brackets(tokens)
  local ends, open = {}, {}
  for at, token in ipairs(tokens) do
    if CLOSING[token] then
      table.insert(open, at)
    elseif open[1] and token == CLOSING[tokens[open[#open]]] then
      ends[table.remove(open)] = at
    end
  end
  return ends
end

---@param words string[]
---@return ks.Declared
local function declared(words)
  local last = (util.find(words, "[") or #words + 1) - 1
  local name = words[last]
  local is_named = last > 1 and name:find("^[%a_]") and not name:find("^__") and not util.find(TYPE_WORDS, name)
    and words[last - 1] ~= ":" and not (last == 2 and words[1] == "const")
  local text = table.concat(words, " "):gsub(" ?: : ?", "::"):gsub("([*&%[<(]) ", "%1"):gsub(" ([%[%]<>,)])", "%1")
  return { name = is_named and name or nil, text = text, is_type = words[1] == "typename" or words[1] == "class" }
end

---Reads a list of parameters, up to the bracket that closes it.
---@param tokens string[]
---@param opening integer
---@param limit integer
---@return ks.Declared[]
local function read_list(tokens, opening, limit)
  local list, words, depth, in_default = {}, {}, 0, false
  for at = opening + 1, limit do
    local token = tokens[at]
    depth = depth + (token:find("^[<(%[{]") and 1 or token:find("^[>)%]}]") and -1 or 0)
    if depth < 0 or depth == 0 and token == "," then
      list[#list + 1] = words[1] and (words[2] or words[1] ~= "void") and declared(words) or nil
      words, in_default = {}, false
      if depth < 0 then break end
    else
      in_default = in_default or depth == 0 and token == "="
      words[#words + 1] = not in_default and token or nil
    end
  end
  return list
end

---@param params ks.Declared[]
---@param tokens string[]
---@param ends table<integer, integer>
---@param body integer
local function mark_assigned(params, tokens, ends, body)
  local assigned = {}
  for at = body, ends[body] do
    local after = tokens[at + 1] == "[" and ends[at + 1]
    local is_assignment = after and tokens[after + 1] == "=" and tokens[after + 2] ~= "="
    assigned[tokens[at]] = assigned[tokens[at]] ~= false and is_assignment == true
  end
  for _, param in ipairs(params) do
    param.is_only_assigned = assigned[param.name or ""]
  end
end

---@param tokens string[]
---@param ends table<integer, integer>
---@param first integer where the statement starts
---@param body integer its opening brace
---@return ks.Declaration?
local function kernel_in(tokens, ends, first, body)
  local is_global, template, at = false, {}, first
  while at < body do
    local token = tokens[at]
    is_global = is_global or token == "__global__"
    if token == "template" and tokens[at + 1] == "<" and not template[1] then
      template = read_list(tokens, at + 1, body)
    end
    -- What starts with two underscores is an attribute, such as __launch_bounds__.
    if is_global and tokens[at + 1] == "(" and ends[at + 1] and token:find("^[%a_]") and not token:find("^__") then
      local params = read_list(tokens, at + 1, ends[at + 1])
      mark_assigned(params, tokens, ends, body)
      return { name = token, template = template, params = params }
    end
    at = (ends[at] or at) + 1
  end
end

---@param text string
---@return ks.Declaration[] kernels
---@return table<string, number> defaults of macros, under #ifndef
function declarations.read(text)
  local tokens, defaults = tokenize(text)
  local ends, kernels, seen, scopes = match_brackets(tokens), {}, {}, { { prefix = "" } }
  local first, at = 1, 1
  while tokens[at] do
    local token, prefix = tokens[at], scopes[#scopes].prefix
    if token == "{" and ends[at] and (tokens[first] == "namespace" or tokens[at - 1] == '"') then
      local name = tokens[first] == "namespace" and table.concat(tokens, "", first + 1, at - 1) or ""
      table.insert(scopes, { prefix = name == "" and prefix or prefix .. name .. "::", closing = ends[at] })
    elseif token == "{" and ends[at] then
      local kernel = kernel_in(tokens, ends, first, at)
      if kernel and not seen[prefix .. kernel.name] then
        kernel.name = prefix .. kernel.name
        kernels[#kernels + 1], seen[kernel.name] = kernel, true
      end
      at = ends[at]
    elseif at == scopes[#scopes].closing then
      table.remove(scopes)
    end
    first = token:find("^[{};]") and at + 1 or first
    at = at + 1
  end
  return kernels, defaults
end

return declarations
