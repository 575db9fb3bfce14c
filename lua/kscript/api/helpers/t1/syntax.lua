-- Parses the Python expressions of a T1 file: arithmetic, comparisons, lists and calls, and nothing else.
local errors = require("kscript.base.errors")
local util = require("kscript.base.util")

---@class ks.Expression
---@field kind "value"|"name"|"unary"|"binary"|"comparison"|"choice"|"call"|"index"|"list"|"comprehension"
---@field value? number|string|boolean
---@field name? string of a variable, a function or an operator
---@field operators? string[] between the operands of a comparison
---@field [integer] ks.Expression its operands

---@class ks.Parser
---@field tokens string[]
---@field at integer
---@field depth integer
local Parser = {}
Parser.__index = Parser

local MOST_DEPTH = 100
local TOKENS = { "0[xX]%x+", "%d*%.?%d+[eE][+-]?%d+", "%d+%.%d*", "%.?%d+", "[%a_][%w_.]*", "'[^'\\]*'", '"[^"\\]*"',
  "%*%*", "//", "<<", ">>", "[<>=!]=", "[-+*/%%<>()%[%],&|^~]" }
local COMPARISONS = { "==", "!=", "<", "<=", ">", ">=", "in" }
-- From the loosest to the tightest.
local ARITHMETIC = { { "|" }, { "^" }, { "&" }, { "<<", ">>" }, { "+", "-" }, { "*", "/", "//", "%" } }
local KEYWORDS = { "and", "or", "not", "in", "if", "else", "for", "is", "lambda", "None" }

---@param text string
---@return string[]
local function tokenize(text)
  local tokens = {}
  local at = text:find("%S")
  while at do
    local token
    for _, pattern in ipairs(TOKENS) do
      token = token or text:match("^" .. pattern, at)
    end
    if not token then errors.input("'%s' has no meaning here", text:sub(at, at + 9)) end
    table.insert(tokens, token)
    at = text:find("%S", at + #token)
  end
  return tokens
end

---@param ... string
---@return string? # the next token, which is passed, if it is one of these
function Parser:take(...)
  local token = self.tokens[self.at]
  if not util.find({ ... }, token) then return nil end
  self.at = self.at + 1
  return token
end

---@return any # never
function Parser:refuse()
  local token = self.tokens[self.at]
  if token then return errors.input("'%s' is not expected there", token) end
  return errors.input("it ends too early")
end

---@param token string
function Parser:need(token)
  if not self:take(token) then self:refuse() end
end

---@param read fun(self: ks.Parser): ks.Expression
---@return ks.Expression
function Parser:nested(read)
  self.depth = self.depth + 1
  if self.depth > MOST_DEPTH then errors.input("it is nested too deeply") end
  local node = read(self)
  self.depth = self.depth - 1
  return node
end

---@return string
function Parser:name()
  local token = self.tokens[self.at] or ""
  if not token:find("^[%a_]") or util.find(KEYWORDS, token) then self:refuse() end
  self.at = self.at + 1
  return token
end

---@param item ks.Expression what comes before `for`
---@return ks.Expression
function Parser:comprehension(item)
  local node = { kind = "comprehension", name = self:name(), item }
  self:need("in")
  node[2] = self:disjunction()
  node[3] = self:take("if") and self:disjunction() or nil
  return node
end

---@param closing string
---@return ks.Expression list or a comprehension
---@return boolean has_comma
function Parser:items(closing)
  local node = { kind = "list" }
  local has_comma = false
  while not self:take(closing) do
    if node[1] and not has_comma then self:refuse() end
    table.insert(node, self:nested(self.expression))
    if not node[2] and self:take("for") then
      node = self:comprehension(node[1])
      self:need(closing)
      return node, true
    end
    has_comma = self:take(",") ~= nil
  end
  return node, has_comma or #node ~= 1
end

---@return ks.Expression
function Parser:atom()
  if self:take("[") then return (self:items("]")) end
  if self:take("(") then
    local inside, is_tuple = self:items(")")
    return is_tuple and inside or inside[1]
  end
  local truth = self:take("True", "False", "true", "false")
  if truth then return { kind = "value", value = truth:lower() == "true" } end
  local token = self.tokens[self.at] or ""
  local value = token:find("^[%d.]") and tonumber(token) or token:match("^['\"](.*).$")
  if value then
    self.at = self.at + 1
    return { kind = "value", value = value }
  end
  local name = self:name()
  if not self:take("(") then return { kind = "name", name = name } end
  local arguments = self:items(")")
  if arguments.kind == "comprehension" then return { kind = "call", name = name, arguments } end
  return util.merge(arguments, { kind = "call", name = name })
end

---@return ks.Expression
function Parser:power()
  local node = self:atom()
  while self:take("[") do
    node = { kind = "index", node, self:nested(self.expression) }
    self:need("]")
  end
  if self:take("**") then return { kind = "binary", name = "**", node, self:nested(self.unary) } end
  return node
end

---@return ks.Expression
function Parser:unary()
  local operator = self:take("-", "+", "~")
  if operator then return { kind = "unary", name = operator, self:nested(self.unary) } end
  return self:power()
end

---@param operators string[] that bind equally, from the left
---@param read fun(): ks.Expression an operand
---@return ks.Expression
function Parser:chain(operators, read)
  local node = read()
  local length = 0
  for operator in function() return self:take(table.unpack(operators)) end do
    length = length + 1
    if length > MOST_DEPTH then errors.input("it is too long") end
    node = { kind = "binary", name = operator, node, read() }
  end
  return node
end

---@param level integer in ARITHMETIC
---@return ks.Expression
function Parser:arithmetic(level)
  if not ARITHMETIC[level] then return self:unary() end
  return self:chain(ARITHMETIC[level], function()
    return self:arithmetic(level + 1)
  end)
end

---@return string?
function Parser:comparing_operator()
  if not self:take("not") then return self:take(table.unpack(COMPARISONS)) end
  self:need("in")
  return "not in"
end

---@return ks.Expression
function Parser:negation()
  if self:take("not") then return { kind = "unary", name = "not", self:nested(self.negation) } end
  local node = { kind = "comparison", operators = {}, self:arithmetic(1) }
  for operator in self.comparing_operator, self do
    table.insert(node.operators, operator)
    table.insert(node, self:arithmetic(1))
  end
  return node[2] and node or node[1]
end

---@return ks.Expression
function Parser:disjunction()
  return self:chain({ "or" }, function()
    return self:chain({ "and" }, function()
      return self:negation()
    end)
  end)
end

---@return ks.Expression
function Parser:expression()
  local node = self:disjunction()
  if not self:take("if") then return node end
  local condition = self:disjunction()
  self:need("else")
  return { kind = "choice", condition, node, self:nested(self.expression) }
end

---@param text string
---@return ks.Expression
return function(text)
  local parser = setmetatable({ tokens = tokenize(text), at = 1, depth = 0 }, Parser)
  local node = parser:expression()
  if parser.tokens[parser.at] then parser:refuse() end
  return node
end
