-- A timeline's totals as plain data, in the form of the JSON file.
local core = require("kscript.core")
local json = require("kscript.json")
local names = require("kscript.external.trace.names")
local util = require("kscript.base.util")

local COLUMNS = { "name", "category", "calls", "total_us", "share", "mean_us", "median_us", "min_us", "max_us",
  "bytes" }
local LEFT_OUT = {
  { "outside", "outside cudaProfilerStart and cudaProfilerStop" },
  { "autotuning", "of autotuning" },
  { "skipped", "in the time that was skipped" },
}

---@param list table[] with a `name` or a `category`
---@return table[] list
local function heaviest_first(list)
  table.sort(list, function(a, b)
    if a.total_us ~= b.total_us then return a.total_us > b.total_us end
    return (a.name or a.category or "") < (b.name or b.category or "")
  end)
  return list
end

---@param times number[]
---@return table
local function statistics(times)
  local total, least, most = 0, math.huge, 0
  for _, time in ipairs(times) do
    total, least, most = total + time, math.min(least, time), math.max(most, time)
  end
  return { calls = #times, total_us = total, mean_us = total / #times, median_us = (core.median(times)), min_us = least,
    max_us = most }
end

---@param events ks.Events
---@param counted integer[]
---@return table<string, table<string, { operation: ks.Operation, times: number[] }>> # by symbol and launch shape
local function times_of(events, counted)
  local by_symbol, by_operation = {}, {}
  for _, i in ipairs(counted) do
    local operation = events.operations[i]
    if not by_operation[operation] then -- each process has its own
      local shapes = by_symbol[operation.symbol] or {}
      local key = operation.bytes or json.encode({ operation.grid, operation.block, operation.regs, operation.shared })
      by_symbol[operation.symbol], shapes[key] = shapes, shapes[key] or { operation = operation, times = {} }
      by_operation[operation] = shapes[key].times
    end
    table.insert(by_operation[operation], (events.ends[i] - events.starts[i]) / 1000)
  end
  return by_symbol
end

---@param symbol string
---@param shapes table<string, { operation: ks.Operation, times: number[] }>
---@return table
local function row_of(symbol, shapes)
  local all, launches, bytes = {}, {}, nil
  for _, key in ipairs(util.sorted_keys(shapes)) do
    local operation, times = shapes[key].operation, shapes[key].times
    util.extend(all, times)
    bytes = operation.bytes and (bytes or 0) + operation.bytes * #times
    launches[#launches + 1] = operation.grid and util.merge(statistics(times),
      { grid = operation.grid, block = operation.block, regs = operation.regs, shared = operation.shared })
  end
  local name = core.demangle(symbol)
  return util.merge(statistics(all), { name = name, stem = names.stem(name), bytes = bytes,
    category = names.category(name, bytes ~= nil), launches = launches[1] and launches })
end

---Also gives each row its share.
---@param rows table[]
---@return table[] categories
---@return number total_us
local function categories_of(rows)
  local categories, by_name, total = {}, {}, 0
  for _, row in ipairs(rows) do
    local sum = by_name[row.category] or { category = row.category, kernels = 0, calls = 0, total_us = 0 }
    if not by_name[row.category] then table.insert(categories, sum) end
    sum.kernels, sum.calls, sum.total_us = sum.kernels + 1, sum.calls + row.calls, sum.total_us + row.total_us
    by_name[row.category], total = sum, total + row.total_us
  end
  for _, item in ipairs(util.extend(util.extend({}, rows), categories)) do
    item.share = total > 0 and item.total_us / total or 0
  end
  return heaviest_first(categories), total
end

---Adds an interval to a union. They come in the order of their starts.
---@param union { length: integer, reach: integer }
---@param start integer
---@param finish integer
local function cover(union, start, finish)
  union.length = union.length + math.max(0, finish - math.max(start, union.reach))
  union.reach = math.max(union.reach, finish)
end

---@param changes { time: integer, change: integer }[]
---@return integer
local function peak_of(changes)
  table.sort(changes, function(a, b)
    return a.time < b.time or a.time == b.time and a.change < b.change
  end)
  local held, peak = 0, 0
  for _, one in ipairs(changes) do
    held = held + one.change
    peak = math.max(peak, held)
  end
  return peak
end

---Processes may number the GPUs differently. The time between two counted stretches is no part of the span.
---@param timeline ks.Timeline
---@param counted integer[]
---@return table[]
local function devices_of(timeline, counted)
  local events, gpus, by_uuid = timeline.events, {}, {}
  local function gpu_of(process, id)
    local known = process.devices[id] or { name = "GPU " .. id, uuid = id }
    if not by_uuid[known.uuid] then
      gpus[#gpus + 1] = { name = known.name, busy = { length = 0, reach = 0 }, spans = {}, span_of = {}, memory = {} }
      by_uuid[known.uuid] = gpus[#gpus]
    end
    return by_uuid[known.uuid]
  end
  for _, i in ipairs(counted) do
    local gpu, stretch = gpu_of(events.lanes[i].process, events.lanes[i].device), events.stretches[i]
    if not gpu.span_of[stretch] then
      gpu.span_of[stretch] = { events.starts[i], 0 }
      table.insert(gpu.spans, gpu.span_of[stretch])
    end
    gpu.span_of[stretch][2] = math.max(gpu.span_of[stretch][2], events.ends[i])
    cover(gpu.busy, events.starts[i], events.ends[i])
  end
  for _, process in ipairs(timeline.processes) do
    for _, change in ipairs(process.memory) do
      table.insert(gpu_of(process, change.device).memory, change)
    end
  end
  return util.map(gpus, function(gpu)
    local span = { length = 0, reach = 0 }
    for _, one in ipairs(gpu.spans) do
      cover(span, one[1], one[2])
    end
    return { name = gpu.name, busy_us = gpu.busy.length / 1000, span_us = span.length / 1000,
      busy = span.length > 0 and gpu.busy.length / span.length or 0, peak_bytes = peak_of(gpu.memory) }
  end)
end

---@param processes ks.TracedProcess[]
---@return string[] warnings
---@return integer lost
local function warnings_of(processes)
  local warnings, lost = {}, 0
  for _, process in ipairs(processes) do
    local how_much = process.last > 0 and "was traced only in part" or "was not traced"
    warnings[#warnings + 1] = process.problem and ("process %d %s: %s"):format(process.pid, how_much, process.problem)
      or not process.has_ended and ("process %d was killed, or is still running, or its records filled the temporary"
        .. " folder: its last work may be missing"):format(process.pid) or nil
    if process.lost > 0 then
      local cause = process.has_ended and not process.problem
        and "; it ended without waiting for them, or a profiler of its own took them" or ""
      table.insert(warnings, ("%s of process %d %s lost%s"):format(util.counted(process.lost, "record"), process.pid,
        process.lost == 1 and "was" or "were", cause))
    end
    lost = lost + process.lost
  end
  warnings[#warnings + 1] = not processes[1] and "no process started CUDA under the tracer; does the command use a GPU,"
    .. " keep its environment, and run no tool such as nsys?" or nil
  return warnings, lost
end

---@param timeline ks.Timeline
---@param counted integer[]
---@param left_out table<string, integer>
---@param category? fun(row: table): string?
---@return table
return function(timeline, counted, left_out, category)
  local trace = { format = "kscript-trace", version = 1, command = timeline.command, processes = #timeline.processes,
    calls = #counted, left_out = left_out, columns = util.plain(COLUMNS), rows = {}, notes = {} }
  for symbol, shapes in pairs(times_of(timeline.events, counted)) do
    local row = row_of(symbol, shapes)
    row.category = category and category(row) or row.category
    table.insert(trace.rows, row)
  end
  trace.categories, trace.total_us = categories_of(heaviest_first(trace.rows))
  trace.devices = devices_of(timeline, counted)
  trace.warnings, trace.lost = warnings_of(timeline.processes)
  for _, reason in ipairs(LEFT_OUT) do
    local count = left_out[reason[1]]
    if count > 0 then table.insert(trace.notes, ("left out %s %s"):format(util.counted(count, "call"), reason[2])) end
  end
  return trace
end
