-- The form of what results files and the store have in common. Both are data, and are checked as they are read.
local json = require("kscript.json")
local result = require("kscript.data.result")
local rules = require("kscript.base.rules")
local util = require("kscript.base.util")
local verdict = require("kscript.data.verdict")

local schema = {}

local a, optional, list_of, number, text = rules.a, rules.optional, rules.list_of, rules.number, rules.text
local config, texts, flag = optional(rules.config), list_of(a("string")), optional(a("boolean"))
local numbers = list_of(a("number"))

---What a kernel is, whatever was measured of it.
schema.KERNEL = { name = a("string"), key = a("string"), shape = config, default = config, bytes = number,
  bytes_read = number, bytes_written = number, bytes_upper_bound = flag, flops = number, calls = number,
  in_model_us = number, meta = optional(a("table")), unsupported = text,
  modules = optional(list_of(rules.record({ path = a("string"), name = a("string"), calls = rules.amount }))) }

schema.RESULT = {
  config = rules.config, time_us = number, samples = number, regs = number, spills = number, shared = number,
  message = text, timer = text, same_as = config, flags = optional(texts), device = number,
  status = rules.one_of(result.STATUSES),
  interval_us = optional(function(value)
    return numbers(value) and #value == 2
  end),
}
schema.is_result = rules.record(schema.RESULT)

local is_dissent = rules.record({ output = a("number"), sketch = list_of(function(sum)
  return type(sum) == "number"
end) })
local has_extras = rules.record({ digest = text, limits = optional(a("table")), dissent = optional(is_dissent) })

---@param value any
---@return boolean # whether it is all that a run needs of a result in the store
function schema.is_measurement(value)
  if not (schema.is_result(value) and has_extras(value)) then return false end
  for name, seconds in pairs(value.limits or {}) do
    if not ((name == "timeout" or name == "compile_timeout") and rules.amount(seconds)) then return false end
  end
  if value.status ~= "ok" then return not value.time_us and (value.message ~= nil or value.status == "compiled") end
  return value.time_us ~= nil and value.samples ~= nil and not value.message
end

schema.FINISH = { outcome = rules.one_of(verdict.OUTCOMES), rounds = a("number"), results = list_of(a("table")) }

schema.is_pick = rules.record({ best = config,
  finish = rules.record(util.merge(schema.FINISH, { results = list_of(schema.is_result), pick_us = number })) })

schema.is_checking = rules.record({ check = a("string"), notes = texts, weak = text, positive = flag })

---@param value any
---@return boolean
local function is_size(value)
  return (util.whole(value) or 0) >= 1
end
local is_range = rules.record({ min = is_size, max = is_size, step = optional(is_size) })

---@param ranges any
---@return boolean
function schema.are_ranges(ranges)
  if type(ranges) ~= "table" then return false end
  for name, range in pairs(ranges) do
    if type(name) ~= "string" or not is_range(range) or range.min > range.max then return false end
  end
  return true
end

local are_paths = list_of(rules.record({ config = rules.config, ranges = schema.are_ranges }))

---@param path ks.Path
---@return string
local function names_in(path)
  return json.encode({ util.sorted_keys(path.ranges), util.sorted_keys(path.config) })
end

---@param paths any
---@return boolean # whether it has rows, all with the same sizes and params
function schema.is_dispatch(paths)
  return are_paths(paths) and paths[1] ~= nil and not util.filter(paths, function(path)
    return names_in(path) ~= names_in(paths[1])
  end)[1]
end

return schema
