-- Reads kscript's own results.
local entries = require("kscript.data.entries")
local errors = require("kscript.base.errors")
local rules = require("kscript.base.rules")
local schema = require("kscript.store.schema")
local util = require("kscript.base.util")

local results = {}

local a, optional, text = rules.a, rules.optional, rules.text

local tables = rules.list_of(a("table"))
local REPORT = { device = a("table"), timer = text, cache = text, kernels = tables, floor_curve = optional(tables) }
local ENTRY = util.merge(schema.KERNEL, { best = optional(rules.config), check = text, results = tables,
  notes = optional(rules.list_of(a("string"))), recorded = optional(a("table")), finish = optional(a("table")),
  floor = optional(a("table")), ceiling = optional(a("table")), dispatch = optional(schema.is_dispatch),
  pin = optional(a("table")) })
local PIN = { name = a("string"), code = a("string"), is_autotuned = a("boolean"), key = rules.config,
  sizes = rules.config, triton = a("string"),
  grids = rules.list_of(rules.record({ config = rules.config, grid = rules.list_of(rules.amount) })) }
local POINT = { time_us = rules.amount, bytes = rules.amount }

---@param list table[]
---@param extra_fields ks.MetricField[]
---@param where string
local function check_results(list, extra_fields, where)
  local result_rules = schema.result(extra_fields)
  for i, r in ipairs(list) do
    rules.check(r, result_rules, ("%s, result %d"):format(where, i))
  end
end

---@param entry table
---@param where string
---@return ks.MetricField[] # those that it declares
local function check_entry(entry, where)
  rules.check(entry, ENTRY, where)
  local extra_fields, problem = schema.read_fields(entry.fields)
  if not extra_fields then return errors.input("%s: 'fields' is damaged: %s", where, problem) end
  check_results(entry.results, extra_fields, where)
  if entry.finish then
    rules.check(entry.finish, schema.FINISH, where .. "'s finish")
    check_results(entry.finish.results, extra_fields, where .. "'s finish")
  end
  if entry.pin and type(entry.pin.why_none) ~= "string" then rules.check(entry.pin, PIN, where .. "'s pin") end
  if entry.floor then rules.check(entry.floor, schema.LIMIT, where .. "'s floor") end
  if entry.ceiling then rules.check(entry.ceiling, schema.LIMIT, where .. "'s ceiling") end
  return extra_fields
end

---@param source table a kernel's own conditions, or else the report
---@param check? string
---@return ks.Conditions
local function conditions_of(source, check)
  local device = type(source.device) == "table" and source.device or {}
  local method = util.whole(source.method)
  local is_from_other_tuner = source.timer == "unknown"
  if not (method or is_from_other_tuner) then method = 1 end
  return {
    device = { name = tostring(device.name or "an unknown GPU"), arch = device.arch and tostring(device.arch) },
    timer = source.timer and tostring(source.timer),
    cache = source.cache and tostring(source.cache),
    method = method,
    check = check,
  }
end

---@param entry table
---@param report table
---@param where string
---@return ks.RecordingEntry
local function read_kernel(entry, report, where)
  local extra_fields = check_entry(entry, where)
  local fields = {}
  for name in pairs(schema.KERNEL) do
    fields[name] = entry[name]
  end
  local scored = util.filter(entry.results, function(r)
    return r.score
  end)
  return {
    fields = fields,
    extra_fields = extra_fields,
    conditions = conditions_of(entry.recorded or report, entry.check),
    outcomes = entry.results,
    notes = entry.notes,
    roofline = { floor = entry.floor, ceiling = entry.ceiling, curve = report.floor_curve },
    best = entry.best or false,
    finish = entry.finish,
    is_scored = scored[1] ~= nil,
    dispatch = entry.dispatch,
    pin = entry.pin,
  }
end

---@param t table
local function make_whole(t)
  for key, value in pairs(t) do
    if type(value) == "table" then make_whole(value) end
    t[key] = util.whole(value) or value
  end
end

---@param report table
---@param file string
---@return ks.RecordingEntry[]? # nil if it is another format
function results.read(report, file)
  if report.format ~= entries.FORMAT then return nil end
  rules.check(report, { version = a("number") }, file)
  if report.version ~= entries.VERSION then
    local complaint = "%s has format version %s, and this kscript reads %d; upgrade it"
    errors.input(complaint, file, report.version, entries.VERSION)
  end
  -- A tool that has only floats has saved it, and so 256.0 is a block's size.
  if math.type(report.version) == "float" then make_whole(report) end
  rules.check(report, REPORT, file)
  for _, point in ipairs(report.floor_curve or {}) do
    rules.check(point, POINT, file .. "'s floor_curve")
  end
  return util.map(report.kernels, function(entry, i)
    return read_kernel(entry, report, ("%s, kernel %d"):format(file, i))
  end)
end

return results
