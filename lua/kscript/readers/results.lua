-- Reads kscript's own results.
local document = require("kscript.report.document")
local errors = require("kscript.errors")
local result = require("kscript.runner.result")
local rules = require("kscript.readers.rules")
local util = require("kscript.util")
local verdict = require("kscript.search.verdict")

local results = {}

local a, optional, list_of, number, text = rules.a, rules.optional, rules.list_of, rules.number, rules.text
local config, tables, record = optional(rules.config), list_of(a("table")), optional(a("table"))

local REPORT = { device = a("table"), timer = text, cache = text, kernels = tables, floor_curve = optional(tables) }
local KERNEL = { name = a("string"), key = a("string"), shape = config, default = config, best = config, bytes = number,
  flops = number, calls = number, meta = record, check = text, unsupported = text, recorded = record, finish = record,
  notes = optional(list_of(a("string"))), results = tables, bytes_read = number, bytes_written = number,
  bytes_upper_bound = optional(a("boolean")), modules = optional(tables), floor = record, ceiling = record }
local MODULE = { path = a("string"), name = a("string"), calls = rules.amount }
local LIMIT = { time_us = rules.amount }
local POINT = { time_us = rules.amount, bytes = rules.amount }
local FIELDS = { "name", "key", "shape", "default", "bytes", "bytes_read", "bytes_written", "bytes_upper_bound",
  "flops", "calls", "modules", "meta", "unsupported" }
local FINISH = { outcome = rules.one_of(verdict.OUTCOMES), rounds = a("number"), results = tables }
local RESULT = {
  config = rules.config, time_us = number, samples = number, regs = number, spills = number, shared = number,
  message = text, timer = text, same_as = config, flags = optional(list_of(a("string"))),
  status = rules.one_of(result.STATUSES),
  interval_us = optional(function(value)
    return list_of(a("number"))(value) and #value == 2
  end),
}

---@param list table[]
---@param where string
local function check_results(list, where)
  for i, r in ipairs(list) do
    rules.check(r, RESULT, ("%s, result %d"):format(where, i))
  end
end

---@param entry table
---@param report table
---@param where string
---@return ks.Recorded
local function read_kernel(entry, report, where)
  rules.check(entry, KERNEL, where)
  check_results(entry.results, where)
  if entry.finish then
    rules.check(entry.finish, FINISH, where .. "'s finish")
    check_results(entry.finish.results, where .. "'s finish")
  end
  for _, module in ipairs(entry.modules or {}) do
    rules.check(module, MODULE, where .. "'s module")
  end
  local limits = { floor = entry.floor, ceiling = entry.ceiling }
  for name, limit in pairs(limits) do
    rules.check(limit, LIMIT, ("%s's %s"):format(where, name))
  end
  local source, fields = entry.recorded or report, {}
  for _, name in ipairs(FIELDS) do
    fields[name] = entry[name]
  end
  local device = type(source.device) == "table" and source.device or {}
  return {
    fields = fields,
    conditions = {
      device = { name = tostring(device.name or "an unknown GPU"), arch = device.arch and tostring(device.arch) },
      timer = source.timer and tostring(source.timer),
      cache = source.cache and tostring(source.cache),
      check = entry.check,
    },
    outcomes = entry.results,
    notes = entry.notes,
    limits = util.merge(limits, { curve = report.floor_curve }),
    best = entry.best or false,
    finish = entry.finish,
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
