-- Arithmetic on a config's values, as plain data. The bridge gives grids in this form.
local formula = {}

local OPERATORS = {
  ["+"] = function(a, b) return a + b end,
  ["-"] = function(a, b) return a - b end,
  ["*"] = function(a, b) return a * b end,
  ["//"] = function(a, b) return a // b end,
  ["=="] = function(a, b) return a == b end,
  max = math.max,
  min = math.min,
}

---@param expression integer|string|table a number, a config's name, or an operator and its operands
---@param c ks.Config
---@return integer
function formula.evaluate(expression, c)
  if type(expression) ~= "table" then return c[expression] or expression --[[@as integer]] end
  if expression[1] == "if" then -- only the side that is taken, as the other may divide by zero
    local test, if_true, if_false = table.unpack(expression, 2)
    local taken = formula.evaluate(test, c) and if_true or if_false
    return formula.evaluate(taken, c)
  end
  local operands = {}
  for i = 2, #expression do
    operands[i - 1] = formula.evaluate(expression[i], c)
  end
  return OPERATORS[expression[1]](table.unpack(operands))
end

return formula
