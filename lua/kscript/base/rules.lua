-- Rules for the fields of a file that cannot be trusted.
local errors = require("kscript.base.errors")
local util = require("kscript.base.util")

local rules = {}

---@alias ks.Rule fun(value: any): boolean

---@param wanted type
---@return ks.Rule
function rules.a(wanted)
  return function(value)
    return type(value) == wanted
  end
end

---@param holds ks.Rule
---@return ks.Rule
function rules.optional(holds)
  return function(value)
    return value == nil or holds(value)
  end
end

---@param holds ks.Rule
---@return ks.Rule
function rules.list_of(holds)
  return function(value)
    if not util.is_list(value) then return false end
    for i = 1, #value do
      if not holds(value[i]) then return false end
    end
    return true
  end
end

---@param choices any[]
---@return ks.Rule
function rules.one_of(choices)
  return function(value)
    return util.find(choices, value) ~= nil
  end
end

---@param value any
---@return boolean
function rules.config(value)
  if type(value) ~= "table" then return false end
  for name, item in pairs(value) do
    if type(name) ~= "string" or type(item) == "table" then return false end
  end
  return true
end

---@param value any
---@return boolean # whether it could be a time, a count or a size
function rules.amount(value)
  return type(value) == "number" and value >= 0
end

rules.number = rules.optional(rules.amount)
rules.text = rules.optional(rules.a("string"))

---@param value table
---@param fields table<string, ks.Rule>
---@param where string
function rules.check(value, fields, where)
  for name, holds in pairs(fields) do
    if not holds(value[name]) then errors.input("%s: '%s' is missing or damaged", where, name) end
  end
end

---@param fields table<string, ks.Rule>
---@return ks.Rule
function rules.record(fields)
  local required = util.filter(util.sorted_keys(fields), function(name)
    return not fields[name](nil)
  end)
  return function(value)
    if type(value) ~= "table" then return false end
    for i = 1, #required do
      if value[required[i]] == nil then return false end
    end
    for name, item in pairs(value) do
      if fields[name] and not fields[name](item) then return false end
    end
    return true
  end
end

return rules
