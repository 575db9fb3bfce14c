-- Translates the arguments of a T1 file into the lines of a module's `args`.
local errors = require("kscript.base.errors")
local lua_text = require("kscript.api.helpers.lua_text")
local rules = require("kscript.base.rules")
local terms = require("kscript.api.helpers.t1.terms")
local translate = require("kscript.api.helpers.t1.translate")
local util = require("kscript.base.util")

local DTYPES = { bool = "bool", int8 = "i8", uint8 = "u8", int16 = "i16", uint16 = "u16", int32 = "i32", uint32 = "u32",
  int64 = "i64", uint64 = "u64", half = "f16", float = "f32", double = "f64", int = "i32" }
local BYTES = { bool = 1, ["8"] = 1, ["16"] = 2, ["32"] = 4, ["64"] = 8 }
local ROLES = { ReadOnly = "input", WriteOnly = "output", ReadWrite = "inout" }
local ARGUMENT = {
  Name = rules.text,
  Type = rules.a("string"),
  MemoryType = rules.one_of({ "Scalar", "Vector", "Local", "Symbol" }),
  AccessType = rules.optional(rules.one_of(util.sorted_keys(ROLES))),
  FillType = rules.text,
  FillValue = rules.optional(rules.a("number")),
  DataSource = rules.text,
  Size = rules.optional(function(size)
    return type(size) == "string" or rules.amount(size)
  end),
}

---@param given table
---@param where string
---@return string dtype
---@return integer lanes as a float4 has 4
local function type_of(given, where)
  if DTYPES[given.Type] then return DTYPES[given.Type], 1 end
  local base, lanes = given.Type:match("^(%l+)(%d%d?)$")
  if base == "half" or base == "float" or base == "double" then return DTYPES[base], math.floor(lanes) end
  local bytes = given.Type == "custom" and util.whole(given.TypeSize) or 0
  if bytes <= 0 or given.MemoryType == "Scalar" then
    errors.input("%s: the type '%s' cannot be translated", where, util.printable(given.Type))
  end
  return "u8", bytes
end

---@param given table
---@param dtype string
---@param problem ks.Problem
---@param where string
---@return string # what follows a buffer's shape
local function fill_of(given, dtype, problem, where)
  if given.FillType == "Constant" then
    local value = given.FillValue or 0
    return (", { fill = %s }"):format(lua_text.literal(util.whole(value) or value))
  end
  if given.FillType == "Generator" and given.DataSource then
    local names = util.merge(problem.size_names, { i = terms.atom("number", "i") })
    local value = translate(given.DataSource, names, where, terms.number)
    return (", { fill = function(i) return %s end }"):format(value.code)
  end
  if given.FillType and given.FillType ~= "Random" then
    problem:doubt("%s gets random values, and not those of its %s; give it a fill", where, given.FillType)
  elseif not dtype:find("^f") and util.whole(given.FillValue) then
    return (", { fill = { 0, %d } }"):format(given.FillValue)
  end
  return ""
end

---@param given table
---@return string
local function role_of(given)
  if given.MemoryType == "Symbol" or given.MemType == "Constant" then return "input" end
  local role = ROLES[given.AccessType] or "inout"
  if role == "input" and given.Output == 1 then return "inout" end
  return role
end

---@param given table
---@param problem ks.Problem
---@param where string
---@return string
local function buffer_of(given, problem, where)
  local dtype, lanes = type_of(given, where)
  if not given.Size and given.MemoryType ~= "Symbol" then errors.input("%s has no Size", where) end
  local shape = translate(given.Size or 1, problem.size_names, where, terms.number).code
  if lanes > 1 then shape = ("%s, %d"):format(shape, lanes) end
  local role = role_of(given)
  -- T1 does not say whether a kernel writes all of an output.
  local options = role == "output" and ", { partial = true }" or fill_of(given, dtype, problem, where)
  return ('ks.%s("%s", { %s }%s)'):format(role, dtype, shape, options)
end

---@param given table
---@param where string
---@return string
local function scalar_of(given, where)
  local dtype, lanes = type_of(given, where)
  if not given.FillValue then errors.input("%s has no FillValue", where) end
  local value = dtype == "bool" and tostring(given.FillValue ~= 0)
    or lua_text.literal(util.whole(given.FillValue) or given.FillValue)
  local scalar = ("ks.%s(%s)"):format(dtype, value)
  if lanes == 1 then return scalar end
  return ("ks.struct({ %s })"):format(scalar:rep(lanes, ", "))
end

---@param given table
---@param problem ks.Problem
---@param where string
---@return ks.Term bytes
local function local_memory_of(given, problem, where)
  local dtype, lanes = type_of(given, where)
  local count = translate(given.Size or 1, problem.launch_names, where, terms.number)
  return terms.binary("*", count, terms.known(lanes * BYTES[dtype:match("%d+") or dtype]))
end

---@param problem ks.Problem
---@return string[] lines of `args`
---@return string[] constants the entries of that key
---@return ks.Term shared bytes of dynamic shared memory
return function(problem)
  local lines = {}
  local constants = {}
  local shared = terms.known(problem.kernel.SharedMemory or 0)
  local position = 0
  for i, given in ipairs(problem.kernel.Arguments or {}) do
    rules.check(given, ARGUMENT, "argument " .. i)
    local name = given.Name or ("argument " .. i)
    local where = given.Name and "the argument " .. util.printable(name) or name
    if given.MemoryType == "Local" then
      shared = terms.binary("+", shared, local_memory_of(given, problem, where))
    elseif given.MemoryType == "Symbol" then
      table.insert(lines, ("%s = %s,"):format(lua_text.key(name), buffer_of(given, problem, where)))
      table.insert(constants, ("%s = %s"):format(lua_text.key(name), lua_text.literal(name)))
    else
      position = position + 1
      local value = given.MemoryType == "Scalar" and scalar_of(given, where) or buffer_of(given, problem, where)
      table.insert(lines, ("%s, -- %s"):format(value, util.printable(name)))
      if given.MemType == "Constant" then table.insert(constants, ("%s = %d"):format(lua_text.key(name), position)) end
    end
  end
  return lines, constants, shared
end
