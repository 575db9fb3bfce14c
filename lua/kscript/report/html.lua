-- A report as one page that needs no network. This works out what it shows, and page/ draws that.
local config = require("kscript.data.config")
local core = require("kscript.core")
local document = require("kscript.report.document")
local json = require("kscript.json")
local tabulate = require("kscript.report.table")
local util = require("kscript.base.util")

---@param results table[]
---@param c any a config, or null
---@return table?
local function result_for(results, c)
  return util.filter(c ~= json.null and results or {}, function(r)
    return config.same(r.config, c)
  end)[1]
end

---What a kernel takes now, at best, and at its limit; and what the gap comes to over its calls.
---@param kernel table
---@return table
local function standing(kernel)
  local finish = kernel.finish or {}
  local default, best = result_for(kernel.results, kernel.default), result_for(kernel.results, kernel.best)
  local best_us = finish.pick_us or best and best.time_us
  local now_us = finish.default_us or default and default.time_us or best_us
  local floor_us, ceiling_us = kernel.floor and kernel.floor.time_us, kernel.ceiling and kernel.ceiling.time_us
  local limit_us = (floor_us or ceiling_us) and math.max(floor_us or 0, ceiling_us or 0)
  local fields = { now_us = now_us, best_us = best_us, limit_us = limit_us }
  if not now_us then return fields end
  fields.tuning_us = math.max(0, now_us - (best_us or now_us)) * kernel.calls
  fields.win_us = math.max(fields.tuning_us, (now_us - (limit_us or now_us)) * kernel.calls)
  return fields
end

---@param kernel table
---@param position integer
---@return table
local function kernel_view(kernel, position)
  local values, params = {}, {}
  local results = util.map(kernel.results, function(r)
    local shown = {}
    for name, value in pairs(r.config) do
      values[name] = values[name] or {}
      values[name][value], shown[name] = true, config.text_of(value)
    end
    return { config = json.object(shown), time_us = r.time_us, interval_us = r.interval_us, gbps = r.gbps,
      tflops = r.tflops, regs = r.regs, spills = r.spills, shared = r.shared, status = tabulate.status(r),
      is_default = kernel.default ~= json.null and config.same(r.config, kernel.default),
      is_best = kernel.best ~= json.null and config.same(r.config, kernel.best) }
  end)
  for i, name in ipairs(util.sorted_keys(values)) do
    params[i] = { name = name, values = util.map(util.sorted_keys(values[name]), config.text_of) }
  end
  local notes = util.extend({}, kernel.notes or {})
  notes[#notes + 1] = kernel.unsupported and "not run: " .. kernel.unsupported
  notes[#notes + 1] = kernel.error
  notes[#notes + 1] = document.CHECKS[kernel.check]
  notes[#notes + 1] = kernel.bytes_upper_bound and "its bytes, and so its GB/s, are an upper bound" or nil
  return util.merge(standing(kernel), { position = position, name = kernel.name, key = util.short_key(kernel.key),
    shape = config.format(kernel.shape), calls = kernel.calls, bytes = kernel.bytes, notes = notes, params = params,
    in_model_us = kernel.in_model_us, results = results, outcome = kernel.finish and kernel.finish.outcome })
end

---Floors of one size differ by how much of it is written, so the curve takes the median one of each octave.
---@param report table
---@return { bytes: number, time_us: number }[] # points that were measured, by size
local function floor_curve(report)
  local points, octaves = util.extend({}, report.floor_curve or {}), {}
  for _, kernel in ipairs(report.kernels) do
    points[#points + 1] = kernel.floor and kernel.bytes and { bytes = kernel.bytes, time_us = kernel.floor.time_us }
  end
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
---@return table
local function view_of(report)
  local view = { summary = "", warnings = report.warnings or {}, kernels = {}, floor = {},
    columns = report.columns or {} }
  view.rows = util.map(report.columns and report.rows or {}, function(row)
    return util.map(report.columns, function(name)
      local value = row[name]
      return value == nil and json.null or type(value) == "table" and config.format(value) or value
    end)
  end)
  if not report.kernels then return view end
  view.summary = document.summary(report) .. (report.stopped and "; stopped early: " .. report.stopped or "")
  view.kernels, view.floor = util.map(report.kernels, kernel_view), floor_curve(report)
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
