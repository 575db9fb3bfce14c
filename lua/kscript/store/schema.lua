-- The form of what results files and the store have in common. Both are data, and are checked as they are read.
local fields = require("kscript.data.fields")
local json = require("kscript.json")
local metrics = require("kscript.metrics")
local result = require("kscript.data.result")
local rules = require("kscript.base.rules")
local util = require("kscript.base.util")
local verdict = require("kscript.data.verdict")

local schema = {}

local a, optional, list_of = rules.a, rules.optional, rules.list_of
local number, text = rules.number, rules.text
local config = optional(rules.config)
local flag = optional(a("boolean"))
local texts = list_of(a("string"))
local numbers = list_of(a("number"))

---What a kernel is, whatever was measured of it.
schema.KERNEL = {
  name = a("string"),
  key = a("string"),
  shape = config,
  default = config,
  bytes = number,
  bytes_read = number,
  bytes_written = number,
  bytes_upper_bound = flag,
  flops = number,
  calls = number,
  in_model_us = number,
  meta = optional(rules.record({ compiler = text, job = text, variant = text, baseline = text })),
  unsupported = text,
  modules = optional(list_of(rules.record({ path = a("string"), name = a("string"), calls = rules.amount }))),
}

local interval = optional(function(value)
  return numbers(value) and #value == 2
end)

local RESULT = {
  config = rules.config,
  status = rules.one_of(result.STATUSES),
  message = text,
  timer = text,
  same_as = config,
  flags = optional(texts),
  device = number,
}
for _, field in ipairs(metrics.standard_fields) do
  if not field.is_derived then RESULT[field.name] = field.ends and interval or number end
end
local is_result = rules.record(RESULT)
schema.is_result = is_result

---@param extra_fields ks.MetricField[]
---@return table<string, ks.Rule> # for a result that may have those too
function schema.result(extra_fields)
  local all = util.merge(RESULT)
  for _, field in ipairs(extra_fields) do
    all[field.name] = optional(fields.is_value)
  end
  return all
end

---@param declared any a kernel's `fields`
---@return ks.MetricField[]? fields
---@return string? problem
function schema.read_fields(declared)
  if not util.is_list(declared or {}) then return nil, "it is not a list" end
  local list = {}
  for i, given in ipairs(declared or {}) do
    local field, problem = metrics.declare_field(given, list)
    if not field then return nil, problem end
    list[i] = field
  end
  return list
end

local is_dissent = rules.record({ output = a("number"), sketch = numbers })
local has_extras = rules.record({ digest = text, limits = optional(a("table")), dissent = optional(is_dissent) })

---@param value any
---@param extra_fields ks.MetricField[]
---@return boolean # whether it is all that a run needs of a result in the store
function schema.is_measurement(value, extra_fields)
  if not (is_result(value) and has_extras(value)) then return false end
  for name, seconds in pairs(value.limits or {}) do
    local is_limit = name == "timeout" or name == "compile_timeout"
    if not (is_limit and rules.amount(seconds)) then return false end
  end
  for _, field in ipairs(extra_fields) do
    if value[field.name] ~= nil and not fields.is_value(value[field.name]) then return false end
  end
  if value.status == "ok" then return value.time_us ~= nil and value.samples ~= nil and not value.message end
  return not value.time_us and (value.message ~= nil or value.status == "compiled")
end

schema.FINISH = { outcome = rules.one_of(verdict.OUTCOMES), rounds = a("number"), results = list_of(a("table")),
  compiler = text, left = text }

local is_finish = rules.record(util.merge(schema.FINISH, { results = list_of(is_result), pick_us = number }))
schema.is_pick = rules.record({ best = config, finish = is_finish })

schema.LIMIT = { time_us = rules.amount, tflops = number, unit = text }
local limit = optional(rules.record(schema.LIMIT))
schema.is_roofline = rules.record({ floor = limit, ceiling = limit })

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
  if not (are_paths(paths) and paths[1]) then return false end
  for _, path in ipairs(paths) do
    if names_in(path) ~= names_in(paths[1]) then return false end
  end
  return true
end

return schema
