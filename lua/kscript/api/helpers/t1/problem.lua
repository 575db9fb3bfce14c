-- Reads a T1 file, the Auto-Tuning Association's format for a tuning problem, as far as its params and sizes.
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local json = require("kscript.json")
local lua_text = require("kscript.api.helpers.lua_text")
local rules = require("kscript.base.rules")
local terms = require("kscript.api.helpers.t1.terms")
local translate = require("kscript.api.helpers.t1.translate")
local util = require("kscript.base.util")

---@class ks.Problem
---@field kernel table its KernelSpecification
---@field conditions string[]
---@field params { name: string, values: ks.Value[], default: ks.Value? }[]
---@field sizes { name: string, value: number }[] from its ProblemSize
---@field size_names table<string, ks.Term> for an argument's size, where a param stands for the list of its values
---@field launch_names table<string, ks.Term> for the rest, where it stands for the config's value
---@field doubts string[] what could not be translated, and so is left for the user to put right
local Problem = {}
Problem.__index = Problem

local SIZE_NAMES = { "x", "y", "z" }

local a, optional, list_of = rules.a, rules.optional, rules.list_of

---@param value any
---@return boolean
local function is_expression(value)
  return type(value) == "string" or type(value) == "number"
end

local maybe_expression = optional(is_expression)
local dimensions = optional(rules.record({ X = is_expression, Y = maybe_expression, Z = maybe_expression }))
local divisors = optional(list_of(is_expression))
local SPACE = {
  TuningParameters = list_of(rules.record({ Name = a("string") })),
  Conditions = optional(list_of(rules.record({ Expression = a("string") }))),
}
local KERNEL = {
  KernelName = a("string"),
  KernelFile = a("string"),
  Language = rules.text,
  GlobalSizeType = rules.text,
  CompilerOptions = optional(list_of(a("string"))),
  GlobalSize = dimensions,
  LocalSize = dimensions,
  GridDivX = divisors,
  GridDivY = divisors,
  GridDivZ = divisors,
  ProblemSize = optional(function(value)
    return is_expression(value) or list_of(is_expression)(value) and #value <= #SIZE_NAMES
  end),
  SharedMemory = rules.number,
  Arguments = optional(list_of(a("table"))),
}

---@param format string
function Problem:doubt(format, ...)
  table.insert(self.doubts, util.printable(format:format(...)))
end

---A macro is tested with #if, so a truth value becomes 1 or 0.
---@param value any
---@return any
local function as_macro(value)
  if type(value) == "boolean" then return value and 1 or 0 end
  return value
end

---@param given table
---@return ks.Value[]
local function values_of(given)
  local where = "the param " .. given.Name
  local listed = given.Values
  if type(listed) == "string" then
    local items = translate(listed, {}, where).items or errors.input("%s: its Values are not a list", where)
    listed = util.map(items, function(item)
      return item.items or item.value
    end)
  end
  if not (util.is_list(listed) and listed[1] ~= nil) then errors.input("%s has no Values", where) end
  local values = {}
  local is_seen = {}
  for _, item in ipairs(listed) do
    local value = as_macro(item)
    if not is_expression(value) then errors.input("%s: each of its Values must be a number or a string", where) end
    if not is_seen[value] then table.insert(values, value) end
    is_seen[value] = true
  end
  return values
end

---@private
---@param given table
function Problem:add_param(given)
  local name = given.Name
  if not name:find("^[%a_][%w_]*$") then errors.input("the param '%s' cannot be a macro", util.printable(name)) end
  if self.launch_names[name] then errors.input("the param %s is there twice", name) end
  local values = values_of(given)
  local default = given.Default
  if type(default) == "table" then default = default[1] end
  table.insert(self.params, { name = name, values = values, default = as_macro(default) })
  self.size_names[name] = terms.list(util.map(values, terms.known))
  self.launch_names[name] = terms.atom(type(values[1]), lua_text.field("c", name))
end

---A size that depends on a param cannot be in the shape, and stays an expression.
---@private
function Problem:add_sizes()
  local given = self.kernel.ProblemSize or {}
  local for_launch = {}
  local for_arguments = {}
  local sizes = type(given) == "table" and given or { given } ---@type any[]
  for i, text in ipairs(sizes) do
    for_launch[i] = translate(text, self.launch_names, "ProblemSize", terms.number)
    if for_launch[i].value then
      table.insert(self.sizes, { name = SIZE_NAMES[i], value = util.whole(for_launch[i].value) or for_launch[i].value })
      for_launch[i] = terms.atom("number", "s." .. SIZE_NAMES[i])
      if #for_arguments == i - 1 then for_arguments[i] = for_launch[i] end
    end
  end
  self.launch_names.ProblemSize = terms.list(for_launch)
  self.size_names.ProblemSize = terms.list(for_arguments)
end

---@param path string
---@return ks.Problem
function Problem.read(path)
  local text, reason = files.read_text(path)
  if not text then return errors.input("cannot read %s", reason) end
  local is_json, data = pcall(json.decode, text)
  if not is_json then errors.input("it is not valid JSON: %s", data) end
  local is_t1 = type(data) == "table" and type(data.ConfigurationSpace) == "table"
  if not (is_t1 and type(data.KernelSpecification) == "table") then
    errors.input("it is not a T1 file, which has a ConfigurationSpace and a KernelSpecification")
  end
  rules.check(data.ConfigurationSpace, SPACE, "ConfigurationSpace")
  rules.check(data.KernelSpecification, KERNEL, "KernelSpecification")

  local self = { kernel = data.KernelSpecification, params = {}, sizes = {}, size_names = {}, launch_names = {},
    doubts = {} }
  setmetatable(self, Problem)
  for _, given in ipairs(data.ConfigurationSpace.TuningParameters) do
    self:add_param(given)
  end
  self:add_sizes()
  self.conditions = util.map(data.ConfigurationSpace.Conditions or {}, function(condition)
    return condition.Expression
  end)
  return self
end

return Problem
