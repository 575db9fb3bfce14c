-- A report as one page that needs no network. This works out what it shows, and page/ draws that.
local config = require("kscript.data.config")
local core = require("kscript.core")
local document = require("kscript.report.document")
local job_plots = require("kscript.report.job_plots")
local json = require("kscript.json")
local notes = require("kscript.report.notes")
local program_share = require("kscript.report.program_share")
local summary = require("kscript.report.summary")
local tabulate = require("kscript.report.table")
local util = require("kscript.base.util")

---@param r table
---@param c any a config, or null
---@return boolean
local function has_config(r, c)
  return c ~= json.null and config.same(r.config, c)
end

---@param results table[]
---@param c any a config, or null
---@return table # its result; empty if it has none
local function result_of(results, c)
  for _, r in ipairs(results) do
    if has_config(r, c) then return r end
  end
  return {}
end

---@param kernel table
---@return number? # the longer of its floor and its ceiling
local function limit_of(kernel)
  if not (kernel.floor or kernel.ceiling) then return nil end
  local floor_us = kernel.floor and kernel.floor.time_us or 0
  local ceiling_us = kernel.ceiling and kernel.ceiling.time_us or 0
  return math.max(floor_us, ceiling_us)
end

---What a kernel takes now, at best, and at its limit; and what the gap comes to over its calls.
---@param kernel table
---@return table
local function standing(kernel)
  local finish = kernel.finish or {}
  local best_us = finish.pick_us or result_of(kernel.results, kernel.best).time_us
  local now_us = finish.default_us or result_of(kernel.results, kernel.default).time_us or best_us
  local limit_us = limit_of(kernel)
  local times = { now_us = now_us, best_us = best_us, limit_us = limit_us }
  if not now_us then return times end
  times.tuning_us = math.max(0, now_us - (best_us or now_us)) * kernel.calls
  times.win_us = math.max(times.tuning_us, (now_us - (limit_us or now_us)) * kernel.calls)
  return times
end

---@param kernel table
---@param r table
---@param more_fields ks.MetricField[]
---@return table
local function result_view(kernel, r, more_fields)
  local shown = {}
  for name, value in pairs(r.config) do
    shown[name] = config.text_of(value)
  end
  return {
    config = json.object(shown),
    time_us = r.time_us,
    interval_us = r.interval_us,
    values = util.map(more_fields, function(field)
      return r[field.name] or json.null
    end),
    status = tabulate.status(r),
    is_default = has_config(r, kernel.default),
    is_best = has_config(r, kernel.best),
  }
end

---@param field ks.MetricField
---@return table # without `digits`, the page shows four significant ones
local function field_view(field)
  return { title = field.title, digits = math.tointeger(field.format:match("%.(%d+)f")) }
end

---@param kernel table
---@return { name: string, values: string[] }[] # those that were tried
local function params_of(kernel)
  local values = {}
  for _, r in ipairs(kernel.results) do
    for name, value in pairs(r.config) do
      values[name] = values[name] or {}
      values[name][value] = true
    end
  end
  return util.map(util.sorted_keys(values), function(name)
    return { name = name, values = util.map(util.sorted_keys(values[name]), config.text_of) }
  end)
end

---@param kernel table
---@return string[]
local function notes_of(kernel)
  local lines = util.extend({}, kernel.notes or {})
  if kernel.unsupported then table.insert(lines, "not run: " .. kernel.unsupported) end
  lines[#lines + 1] = kernel.error
  local meta = kernel.meta ~= json.null and kernel.meta or {}
  lines[#lines + 1] = notes.about_compiler(meta.compiler, (kernel.finish or {}).compiler)
  lines[#lines + 1] = notes.CHECKS[kernel.check]
  if kernel.bytes_upper_bound then table.insert(lines, "its bytes, and so its GB/s, are an upper bound") end
  return lines
end

---@param kernel table
---@return { gbps: number, tflops: number }? # of its best config
local function rates_of(kernel)
  local best = result_of(kernel.results, kernel.best)
  if best.gbps and best.tflops then return { gbps = best.gbps, tflops = best.tflops } end
end

---@param kernel table
---@param position integer
---@return table
local function kernel_view(kernel, position)
  local more_fields = document.fields_beside_time(kernel)
  return util.merge(standing(kernel), {
    position = position,
    name = kernel.name,
    key = util.short_key(kernel.key),
    shape = config.format(kernel.shape),
    calls = kernel.calls,
    bytes = kernel.bytes,
    in_model_us = kernel.in_model_us,
    of_baseline = kernel.of_baseline,
    rates = rates_of(kernel),
    outcome = kernel.finish and kernel.finish.outcome,
    notes = notes_of(kernel),
    params = params_of(kernel),
    fields = util.map(more_fields, field_view),
    results = util.map(kernel.results, function(r)
      return result_view(kernel, r, more_fields)
    end),
  })
end

---Floors of one size differ by how much of it is written, so the curve takes the median one of each octave.
---@param report table
---@return { bytes: number, time_us: number }[] # points that were measured, by size
local function floor_curve(report)
  local points = util.extend({}, report.floor_curve or {})
  for _, kernel in ipairs(report.kernels) do
    if kernel.floor and kernel.bytes then
      table.insert(points, { bytes = kernel.bytes, time_us = kernel.floor.time_us })
    end
  end
  local octaves = {}
  for _, point in ipairs(points) do
    if point.bytes > 0 and point.time_us > 0 then
      local octave = math.floor(math.log(point.bytes, 2) + 0.5)
      octaves[octave] = util.extend(octaves[octave] or {}, { point })
    end
  end
  return util.map(util.sorted_keys(octaves), function(octave)
    table.sort(octaves[octave], function(a, b)
      return a.bytes / a.time_us < b.bytes / b.time_us
    end)
    return octaves[octave][util.cdiv(#octaves[octave], 2)]
  end)
end

---@param report table
---@return { unit: string, tflops: number }[] # one for each type that a kernel multiplies
local function ceilings_of(report)
  local rates = {}
  for _, kernel in ipairs(report.kernels) do
    local ceiling = kernel.ceiling or {}
    if ceiling.unit then rates[ceiling.unit] = ceiling.tflops end
  end
  return util.map(util.sorted_keys(rates), function(unit)
    return { unit = unit, tflops = rates[unit] }
  end)
end

---@param value any
---@return any
local function cell_of(value)
  if value == nil then return json.null end
  if type(value) == "table" then return config.format(value) end
  return value
end

---@param report table
---@return any[][] # of the table that a recipe made
local function rows_of(report)
  if not (report.columns and report.rows) then return {} end
  return util.map(report.rows, function(row)
    return util.map(report.columns, function(name)
      return cell_of(row[name])
    end)
  end)
end

---@param report table
---@return table
local function view_of(report)
  local view = { summary = "", warnings = report.warnings or {}, kernels = {}, floor = {}, program = {} }
  view.columns = report.columns or {}
  view.rows = rows_of(report)
  if not report.kernels then return view end
  view.summary = summary(report)
  if report.stopped then view.summary = view.summary .. "; stopped early: " .. report.stopped end
  if report.program then view.program = program_share.paragraphs(report.program) end
  view.kernels = util.map(report.kernels, kernel_view)
  view.floor = floor_curve(report)
  view.ceilings = ceilings_of(report)
  view.jobs = job_plots(report.kernels)
  table.sort(view.kernels, function(a, b)
    if a.win_us ~= b.win_us then return (a.win_us or -1) > (b.win_us or -1) end
    return a.position < b.position
  end)
  return view
end

---Users' text reaches the page only as JSON, in which nothing can end the element that holds it.
---@param report table
---@return string
return function(report)
  local parts = core.embedded("page/")
  parts.data = json.encode(view_of(report)):gsub("[<>&]", { ["<"] = "\\u003c", [">"] = "\\u003e", ["&"] = "\\u0026" })
  return (parts["report.html"]:gsub("/%* ([%w.]+) %*/", parts))
end
