-- ks.roofline: times each kernel's default, and holds it against its memory floor and its compute ceiling.
local check = require("kscript.api.helpers.check")
local config = require("kscript.data.config")
local errors = require("kscript.base.errors")
local heaviest_first = require("kscript.api.helpers.heaviest_first")
local module_totals = require("kscript.api.helpers.module_totals")
local time_defaults = require("kscript.api.helpers.time_defaults")
local util = require("kscript.base.util")

local OPTIONS = { "flag", "counters", "show_shapes" }
local FROM_DEFAULT = { "kernel", "key", "category", "calls", "in_model_us", "status", "message", "flags", "time_us",
  "gbps", "tflops" }

---@alias ks.RooflineOptions { flag: (fun(row: table): any)?, counters: string[]?, show_shapes: boolean? }
---@alias ks.RooflineRows { rows: table[], modules: table[], total: table, has_counters: boolean }

---@param options ks.RooflineOptions
local function check_options(options)
  errors.check_keys(options, OPTIONS, "ks.roofline's options")
  if options.flag ~= nil then check.type(options.flag, "function", "flag") end
  if options.counters ~= nil then check.list(options.counters, "string", "counters") end
  if options.show_shapes ~= nil then check.type(options.show_shapes, "boolean", "show_shapes") end
end

---@alias ks.RooflineTimes { default: table, floor: ks.Limit?, ceiling: ks.Limit? }

---@param runner ks.PublicRunner
---@param kernels ks.Kernel[]
---@return ks.RooflineTimes[] # for each
local function measure(runner, kernels)
  local floors = {}
  local ceilings = {}
  local defaults = time_defaults(runner, kernels, function(kernel)
    floors[kernel] = runner:floor(kernel)
    ceilings[kernel] = runner:ceiling(kernel)
  end)
  return util.map(kernels, function(kernel, i)
    return { default = defaults[i], floor = floors[kernel], ceiling = ceilings[kernel] }
  end)
end

---Counters are read only once everything has been timed.
---@param runner ks.PublicRunner
---@param kernels ks.Kernel[]
---@param names string[]
---@return table<ks.Kernel, table<string, number>> # for the kernels whose counters could be read
local function read_counters(runner, kernels, names)
  local counters = {}
  if not names[1] then return counters end
  runner:each(kernels, function(kernel)
    counters[kernel] = runner:counters(kernel, nil, names)
  end)
  return counters
end

---@param row table
---@return number # the least time of one call; 0 if it has neither a floor nor a ceiling
local function limit_us(row)
  return math.max(row.floor_us or 0, row.ceiling_us or 0)
end

---@param row table
---@param calls integer
---@return number # what reaching its limit would save over that many calls
local function saving_us(row, calls)
  return math.max(0, row.time_us - limit_us(row)) * calls
end

---@param kernel ks.Kernel
---@param measured ks.RooflineTimes
---@return table
local function row_of(kernel, measured)
  local row = {
    gb = kernel.bytes and kernel.bytes / 1e9,
    bytes_read = kernel.bytes_read,
    bytes_written = kernel.bytes_written,
    upper_bound = kernel.bytes_upper_bound == true,
    floor_us = measured.floor and measured.floor.time_us,
    ceiling_us = measured.ceiling and measured.ceiling.time_us,
    flagged = false,
  }
  for _, name in ipairs(FROM_DEFAULT) do
    row[name] = util.plain(measured.default[name])
  end
  if not row.time_us then return row end
  row.total_us = row.time_us * row.calls
  if limit_us(row) > 0 then
    row.of_limit = limit_us(row) / row.time_us
    row.saving_us = saving_us(row, row.calls)
  end
  return row
end

---@param row table
---@param calls integer
---@return table<string, number> # what that many calls of its kernel add to a module's totals
local function amounts_of(row, calls)
  local amounts = { flagged = row.flagged and 1 or 0 }
  if row.time_us then
    amounts.time_us = row.time_us * calls
    amounts.gb = row.gb and row.gb * calls
    amounts.saving_us = row.saving_us and saving_us(row, calls)
  end
  return amounts
end

---@param total table of a module, or of all the kernels
local function add_rate(total)
  if total.gb and total.time_us > 0 then total.gbps = total.gb / total.time_us * 1e6 end
end

---@param time_us? number
---@param total table of all the kernels
---@return number?
local function share_of(time_us, total)
  if time_us and total.time_us > 0 then return time_us / total.time_us end
end

---@param runner ks.PublicRunner
---@param kernels ks.Kernel[]
---@param options? ks.RooflineOptions
---@return ks.RooflineRows
return function(runner, kernels, options)
  check.runner(runner, "ks.roofline")
  check.kernels(kernels, "ks.roofline")
  options = options or {}
  check_options(options)

  local measured = measure(runner, kernels)
  local counters = read_counters(runner, kernels, options.counters or {})
  local rows = {}
  local row_by_kernel = {}
  for i, kernel in ipairs(kernels) do
    local row = util.merge(row_of(kernel, measured[i]), counters[kernel])
    row.order = i
    if options.show_shapes or kernel.ranges then row.shape = config.format(kernel.shape) end
    if row.time_us and options.flag and options.flag(row) then row.flagged = true end
    rows[i] = row
    row_by_kernel[kernel] = row
  end

  local modules, total = module_totals(kernels, function(kernel, calls)
    return amounts_of(row_by_kernel[kernel], calls)
  end)
  add_rate(total)
  for _, module in ipairs(modules) do
    add_rate(module)
    module.share = share_of(module.time_us, total)
  end
  for _, row in ipairs(rows) do
    row.share = share_of(row.total_us, total)
  end
  return { rows = heaviest_first(rows), modules = modules, total = total, has_counters = next(counters) ~= nil }
end
