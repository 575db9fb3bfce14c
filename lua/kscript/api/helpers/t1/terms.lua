-- The terms of a translation from Python to Lua, and the operators on them. An operator on known values gives a known
-- value, and any other gives Lua code that means what the Python does.
local errors = require("kscript.base.errors")
local lua_text = require("kscript.api.helpers.lua_text")
local util = require("kscript.base.util")

local terms = {}

---@class ks.Term
---@field type "number"|"boolean"|"string"|"list"|"truth" the last is of `2 or x`, of which only the truth is kept
---@field value? ks.Value if it is known
---@field items? ks.Term[] of a list
---@field code string
---@field binding integer how tightly that code holds together, by Lua's precedence

local ATOM, UNARY, COMPARISON = 13, 11, 3

---@type table<string, { lua: string, binding: integer, apply: fun(a: any, b: any): any }> by Python's name
local OPERATORS = {
  ["<"] = { lua = "<", binding = COMPARISON, apply = function(a, b) return a < b end },
  ["<="] = { lua = "<=", binding = COMPARISON, apply = function(a, b) return a <= b end },
  [">"] = { lua = ">", binding = COMPARISON, apply = function(a, b) return a > b end },
  [">="] = { lua = ">=", binding = COMPARISON, apply = function(a, b) return a >= b end },
  ["=="] = { lua = "==", binding = COMPARISON, apply = function(a, b) return a == b end },
  ["!="] = { lua = "~=", binding = COMPARISON, apply = function(a, b) return a ~= b end },
  ["|"] = { lua = "|", binding = 4, apply = function(a, b) return a | b end },
  ["^"] = { lua = "~", binding = 5, apply = function(a, b) return a ~ b end },
  ["&"] = { lua = "&", binding = 6, apply = function(a, b) return a & b end },
  ["<<"] = { lua = "<<", binding = 7, apply = function(a, b) return a << b end },
  [">>"] = { lua = ">>", binding = 7, apply = function(a, b) return a >> b end },
  ["+"] = { lua = "+", binding = 9, apply = function(a, b) return a + b end },
  ["-"] = { lua = "-", binding = 9, apply = function(a, b) return a - b end },
  ["*"] = { lua = "*", binding = 10, apply = function(a, b) return a * b end },
  ["/"] = { lua = "/", binding = 10, apply = function(a, b) return a / b end },
  ["//"] = { lua = "//", binding = 10, apply = function(a, b) return a // b end },
  ["%"] = { lua = "%", binding = 10, apply = function(a, b) return a % b end },
  ["**"] = { lua = "^", binding = 12, apply = function(a, b)
    local are_integers = math.type(a) == "integer" and math.type(b) == "integer"
    return are_integers and math.tointeger(a ^ b) or a ^ b
  end },
}

---@param value ks.Value
---@return ks.Term
function terms.known(value)
  if type(value) == "number" and value - value ~= 0 then errors.input("it divides by zero, or is too large") end
  local code = lua_text.literal(value)
  return { type = type(value), value = value, code = code, binding = code:find("^%-") and UNARY or ATOM }
end

---@param kind string
---@param code string that needs no parentheses around it
---@return ks.Term
function terms.atom(kind, code)
  return { type = kind, code = code, binding = ATOM }
end

---@param items ks.Term[]
---@return ks.Term
function terms.list(items)
  return { type = "list", items = items, code = "a list", binding = ATOM }
end

---@param term ks.Term
---@param binding integer
---@return string # its code, in parentheses unless it holds together at least that tightly
local function bound(term, binding)
  return term.binding >= binding and term.code or "(" .. term.code .. ")"
end

---@param condition ks.Term a boolean
---@param yes ks.Term a number or a string
---@param no ks.Term
---@return ks.Term
function terms.choice(condition, yes, no)
  return terms.atom(yes.type, ("(%s and %s or %s)"):format(bound(condition, 2), bound(yes, 3), bound(no, 3)))
end

---@param term ks.Term
---@return ks.Term # in Python, True is 1
function terms.number(term)
  if term.type == "number" then return term end
  if term.type == "truth" then errors.input("the value of `and` or `or` between numbers is not translated") end
  if term.type ~= "boolean" then errors.input("a %s is used as a number", term.type) end
  if term.value ~= nil then return terms.known(term.value and 1 or 0) end
  return terms.choice(term, terms.known(1), terms.known(0))
end

---@param name string Python's operator, for arithmetic or a comparison
---@param left ks.Term
---@param right ks.Term
---@return ks.Term
function terms.binary(name, left, right)
  local operator = OPERATORS[name]
  local is_comparison = operator.binding == COMPARISON
  local compares_text = (name == "==" or name == "!=") and (left.type == "string" or right.type == "string")
  if not compares_text or left.items or right.items then
    left = terms.number(left)
    right = terms.number(right)
  end
  if left.value ~= nil and right.value ~= nil then
    local is_defined, value = pcall(operator.apply, left.value, right.value)
    if not is_defined then errors.input("%s %s %s has no value", left.code, name, right.code) end
    return terms.known(value)
  end
  local left_binding = (is_comparison or name == "**") and operator.binding + 1 or operator.binding
  local code = ("%s %s %s"):format(bound(left, left_binding), operator.lua, bound(right, operator.binding + 1))
  return { type = is_comparison and "boolean" or "number", code = code, binding = operator.binding }
end

---@param term ks.Term
---@return ks.Term # in Python, 0 and "" are false
function terms.truth(term)
  if term.type == "boolean" or term.type == "truth" then return util.merge(term, { type = "boolean" }) end
  if term.items then return terms.known(term.items[1] ~= nil) end
  return terms.binary("!=", term, terms.known(term.type == "string" and "" or 0))
end

---@param term ks.Term
---@return ks.Term
function terms.negation(term)
  local truth = terms.truth(term)
  if truth.value ~= nil then return terms.known(not truth.value) end
  return { type = "boolean", code = "not " .. bound(truth, ATOM), binding = UNARY }
end

---@param name "and"|"or"
---@param left ks.Term
---@param right_of fun(): ks.Term is not called if the left decides
---@return ks.Term
function terms.logical(name, left, right_of)
  local left_truth = terms.truth(left)
  if left_truth.value == (name == "or") then return left end
  local right = right_of()
  if left_truth.value ~= nil then return right end
  local binding = name == "or" and 1 or 2
  local code = ("%s %s %s"):format(bound(left_truth, binding), name, bound(terms.truth(right), binding))
  local are_booleans = left.type == "boolean" and right.type == "boolean"
  return { type = are_booleans and "boolean" or "truth", code = code, binding = binding }
end

---@param name string one of Lua's `math` functions
---@param operands ks.Term[]
---@return ks.Term
function terms.math(name, operands)
  local values = {}
  local codes = {}
  for i, operand in ipairs(operands) do
    local number = terms.number(operand)
    values[#values + 1] = number.value
    codes[i] = number.code
  end
  if #values == #operands then return terms.known(math[name](table.unpack(values))) end
  return terms.atom("number", ("math.%s(%s)"):format(name, table.concat(codes, ", ")))
end

return terms
