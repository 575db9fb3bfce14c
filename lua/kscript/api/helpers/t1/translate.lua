-- Translates one of a T1 file's expressions. The file is data: what is not known here is refused, and nothing is run.
local errors = require("kscript.base.errors")
local parse = require("kscript.api.helpers.t1.syntax")
local terms = require("kscript.api.helpers.t1.terms")
local util = require("kscript.base.util")

local MOST_STEPS = 200000 -- for one expression, counting each item of each list that it makes
local MOST_CODE = 20000 -- characters; a chain of comparisons repeats its operands
local MOST_OPERANDS = 200 -- of one call, as Lua has a limit

---@class ks.Translation
---@field names table<string, ks.Term>
---@field budget { steps: integer }

local translate

---@param scope ks.Translation
---@param steps number
local function spend(scope, steps)
  scope.budget.steps = scope.budget.steps + steps
  if scope.budget.steps > MOST_STEPS then errors.input("it makes too long a list") end
end

---@param term ks.Term
---@return ks.Term[]
local function items_of(term)
  return term.items or errors.input("a %s is used as a list", term.type)
end

---@param term ks.Term
---@return integer
local function known_integer(term)
  return util.whole(term.value) or errors.input("%s is used where a fixed whole number is needed", term.code)
end

---@param operands ks.Term[]
---@param scope ks.Translation
---@return ks.Term
local function range(operands, scope)
  local bounds = util.map(operands, known_integer)
  if not bounds[2] then table.insert(bounds, 1, 0) end
  local first, stop, step = bounds[1], bounds[2], bounds[3] or 1
  if step == 0 then errors.input("a range's step is 0") end
  local count = math.max(0, math.ceil((stop + 0.0 - first) / step))
  spend(scope, count)
  local items = {}
  for i = 1, count do
    items[i] = terms.known(first + (i - 1) * step)
  end
  return terms.list(items)
end

---@param name "min"|"max"
---@return fun(operands: ks.Term[]): ks.Term
local function extreme(name)
  return function(operands)
    local among = operands[2] and operands or items_of(operands[1])
    if not among[1] then errors.input("%s is given an empty list", name) end
    local found = among[1]
    for first = 2, #among, MOST_OPERANDS do
      found = terms.math(name, table.move(among, first, math.min(#among, first + MOST_OPERANDS - 1), 2, { found }))
    end
    return found
  end
end

---@param name string
---@return fun(operands: ks.Term[]): ks.Term
local function of_one(name)
  return function(operands)
    return terms.math(name, { operands[1] })
  end
end

---@param operands ks.Term[]
---@return ks.Term # rounded towards zero
local function truncated(operands)
  local number = terms.number(operands[1])
  if number.value then return terms.math(number.value < 0 and "ceil" or "floor", { number }) end
  return terms.atom("number", ("(math.modf(%s))"):format(number.code))
end

---@type table<string, { most: number, call: fun(operands: ks.Term[], scope: ks.Translation): ks.Term }>
local FUNCTIONS = {
  range = { most = 3, call = range },
  min = { most = math.huge, call = extreme("min") },
  max = { most = math.huge, call = extreme("max") },
  abs = { most = 1, call = of_one("abs") },
  ceil = { most = 1, call = of_one("ceil") },
  floor = { most = 1, call = of_one("floor") },
  sqrt = { most = 1, call = of_one("sqrt") },
  int = { most = 1, call = truncated },
  list = { most = 1, call = function(operands) return terms.list(items_of(operands[1])) end },
  len = { most = 1, call = function(operands) return terms.known(#items_of(operands[1])) end },
}

---@param operator string
---@param left ks.Term
---@param right ks.Term
---@return ks.Term
local function compare(operator, left, right)
  if not operator:find("in$") then return terms.binary(operator, left, right) end
  local is_among = terms.known(false)
  for _, item in ipairs(items_of(right)) do
    is_among = terms.logical("or", is_among, function()
      return terms.binary("==", left, item)
    end)
    if #is_among.code > MOST_CODE then errors.input("it is too long") end
  end
  return operator == "in" and is_among or terms.negation(is_among)
end

---@type table<string, fun(node: ks.Expression, scope: ks.Translation): ks.Term> by the node's kind
local KINDS = {}

---@param node ks.Expression
---@param scope ks.Translation
---@return ks.Term[]
local function operands_of(node, scope)
  return util.map(node, function(operand)
    return translate(operand, scope)
  end)
end

function KINDS.value(node)
  return terms.known(node.value)
end

function KINDS.name(node, scope)
  return scope.names[node.name] or errors.input("'%s' is not a name that it may use", node.name)
end

function KINDS.list(node, scope)
  return terms.list(operands_of(node, scope))
end

function KINDS.unary(node, scope)
  local operand = translate(node[1], scope)
  if node.name == "not" then return terms.negation(operand) end
  if node.name == "+" then return terms.number(operand) end
  return terms.binary("-", terms.known(node.name == "-" and 0 or -1), operand)
end

function KINDS.binary(node, scope)
  local left = translate(node[1], scope)
  local function right_of()
    return translate(node[2], scope)
  end
  if node.name == "and" or node.name == "or" then return terms.logical(node.name, left, right_of) end
  if not (left.items and node.name == "+") then return terms.binary(node.name, left, right_of()) end
  local joined = util.extend(util.merge(left.items), items_of(right_of()))
  spend(scope, #joined)
  return terms.list(joined)
end

function KINDS.comparison(node, scope)
  local operands = operands_of(node, scope)
  local holds = terms.known(true)
  for i, operator in ipairs(node.operators) do
    holds = terms.logical("and", holds, function()
      return compare(operator, operands[i], operands[i + 1])
    end)
  end
  return holds
end

function KINDS.choice(node, scope)
  local condition = terms.truth(translate(node[1], scope))
  if condition.value ~= nil then return translate(condition.value and node[2] or node[3], scope) end
  local yes, no = translate(node[2], scope), translate(node[3], scope)
  if yes.type == "string" and no.type == "string" then return terms.choice(condition, yes, no) end
  return terms.choice(condition, terms.number(yes), terms.number(no))
end

function KINDS.call(node, scope)
  local known = FUNCTIONS[node.name:match("^math%.(.*)") or node.name]
  if not known then
    return errors.input("it calls %s, and may call only %s", node.name, table.concat(util.sorted_keys(FUNCTIONS), ", "))
  end
  if #node == 0 or #node > known.most then errors.input("%s is given %d arguments", node.name, #node) end
  return known.call(operands_of(node, scope), scope)
end

function KINDS.index(node, scope)
  local index = translate(node[2], scope)
  local is_param = node[1].name == "p" and type(index.value) == "string" -- Kernel Tuner's p["name"]
  if is_param then return translate({ kind = "name", name = index.value --[[@as string]] }, scope) end
  local items = items_of(translate(node[1], scope))
  local position = known_integer(index)
  return items[position < 0 and #items + position + 1 or position + 1] or errors.input("there is no item %d", position)
end

function KINDS.comprehension(node, scope)
  local items = {}
  local inner = { names = util.merge(scope.names), budget = scope.budget }
  for _, item in ipairs(items_of(translate(node[2], scope))) do
    inner.names[node.name] = item
    local is_kept = not node[3] or terms.truth(translate(node[3], inner)).value
    if is_kept == nil then errors.input("the items of a list depend on a param") end
    if is_kept then table.insert(items, translate(node[1], inner)) end
  end
  return terms.list(items)
end

---@param node ks.Expression
---@param scope ks.Translation
---@return ks.Term
function translate(node, scope)
  spend(scope, 1)
  local term = KINDS[node.kind](node, scope)
  if #term.code > MOST_CODE then errors.input("it is too long") end
  return term
end

---@param text string|number an expression, or a number that JSON has read already
---@param names table<string, ks.Term>
---@param where string the place in the file, for an error
---@param as? fun(term: ks.Term): ks.Term such as terms.number
---@return ks.Term
return function(text, names, where, as)
  local is_translated, outcome = pcall(function()
    local node = type(text) == "string" and parse(text) or { kind = "value", value = text }
    local term = translate(node, { names = names, budget = { steps = 0 } })
    return as and as(term) or term
  end)
  if is_translated then return outcome end
  if not errors.is(outcome) then error(outcome, 0) end
  return errors.input("%s: cannot translate '%s': %s", where, util.printable(tostring(text):sub(1, 200)), outcome)
end
