-- Reads kscript's own results.
local document = require("kscript.report.document")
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
  floor = optional(a("table")), ceiling = optional(a("table")), dispatch = optional(schema.is_dispatch) })
local LIMIT = { time_us = rules.amount }
local POINT = { time_us = rules.amount, bytes = rules.amount }

---@param list table[]
---@param where string
local function check_results(list, where)
  for i, r in ipairs(list) do
    rules.check(r, schema.RESULT, ("%s, result %d"):format(where, i))
  end
end

---@param entry table
---@param report table
---@param where string
---@return ks.Recorded
local function read_kernel(entry, report, where)
  rules.check(entry, ENTRY, where)
  check_results(entry.results, where)
  if entry.finish then
    rules.check(entry.finish, schema.FINISH, where .. "'s finish")
    check_results(entry.finish.results, where .. "'s finish")
  end
  local limits = { floor = entry.floor, ceiling = entry.ceiling }
  for name, limit in pairs(limits) do
    rules.check(limit, LIMIT, ("%s's %s"):format(where, name))
  end
  local source, fields = entry.recorded or report, {}
  for name in pairs(schema.KERNEL) do
    fields[name] = entry[name]
  end
  local device = type(source.device) == "table" and source.device or {}
  local scored = util.filter(entry.results, function(r)
    return r.score
  end)
  return {
    fields = fields,
    conditions = {
      device = { name = tostring(device.name or "an unknown GPU"), arch = device.arch and tostring(device.arch) },
      timer = source.timer and tostring(source.timer),
      cache = source.cache and tostring(source.cache),
      method = util.whole(source.method) or source.timer ~= "unknown" and 1 or nil, -- another tuner's has none
      check = entry.check,
    },
    outcomes = entry.results,
    notes = entry.notes,
    limits = util.merge(limits, { curve = report.floor_curve }),
    best = entry.best or false,
    finish = entry.finish,
    is_scored = scored[1] ~= nil,
    dispatch = entry.dispatch,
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
---@return ks.Recorded[]? # nil if it is another format
function results.read(report, file)
  if report.format ~= document.FORMAT then return nil end
  rules.check(report, { version = a("number") }, file)
  if report.version ~= document.VERSION then
    local complaint = "%s has format version %s, and this kscript reads %d; upgrade it"
    errors.input(complaint, file, report.version, document.VERSION)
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
