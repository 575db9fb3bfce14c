-- A timeline's totals as plain data, in the form of the JSON file.
local core = require("kscript.core")
local json = require("kscript.json")
local names = require("kscript.external.trace.names")
local util = require("kscript.base.util")

local COLUMNS = { "name", "category", "calls", "total_us", "share", "mean_us", "median_us", "min_us", "max_us",
  "bytes", "subcategory" }
local LEFT_OUT = {
  { key = "outside", text = "outside cudaProfilerStart and cudaProfilerStop" },
  { key = "autotuning", text = "of autotuning" },
  { key = "skipped", text = "in the time that was skipped" },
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
  local total = 0
  local least, most = math.huge, 0
  for _, time in ipairs(times) do
    total = total + time
    least, most = math.min(least, time), math.max(most, time)
  end
  local median = core.median(times)
  return { calls = #times, total_us = total, mean_us = total / #times, median_us = median, min_us = least,
    max_us = most }
end

---@param events ks.Events
---@param counted integer[]
---@return table<string, table<string, { operation: ks.Operation, times: number[] }>> # by symbol and launch shape
local function times_of(events, counted)
  local by_symbol = {}
  local by_operation = {}
  for _, i in ipairs(counted) do
    local operation = events.operations[i]
    if not by_operation[operation] then -- each process has its own table for the same operation
      local shapes = by_symbol[operation.symbol] or {}
      by_symbol[operation.symbol] = shapes
      local key = operation.bytes or json.encode({ operation.grid, operation.block, operation.regs, operation.shared })
      shapes[key] = shapes[key] or { operation = operation, times = {} }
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
  local keys = util.sorted_keys(shapes)
  local all_times = {}
  for _, key in ipairs(keys) do
    util.extend(all_times, shapes[key].times)
  end
  local overall = statistics(all_times)

  local launches = {}
  local bytes = 0
  for _, key in ipairs(keys) do
    local operation, times = shapes[key].operation, shapes[key].times
    if operation.grid then
      local own = #keys == 1 and overall or statistics(times)
      local shape = { grid = operation.grid, block = operation.block, regs = operation.regs, shared = operation.shared }
      table.insert(launches, util.merge(own, shape))
    else
      bytes = bytes + operation.bytes * #times
    end
  end

  local name = core.demangle(symbol)
  local is_copy = #launches == 0
  local row = util.merge(overall, { name = name, stem = names.stem(name), category = names.category(name, is_copy) })
  if row.category == "library" then row.subcategory = names.subcategory(name) end
  if is_copy then
    row.bytes = bytes
  else
    row.launches = launches
  end
  return row
end

---@param items table[] rows or categories
---@param total_us number
local function set_shares(items, total_us)
  for _, item in ipairs(items) do
    item.share = total_us > 0 and item.total_us / total_us or 0
  end
end

---Also gives each row its share.
---@param rows table[]
---@param category_of fun(row: table): string?
---@return table[] categories
---@return number total_us
local function categories_of(rows, category_of)
  local categories = {}
  local by_name = {}
  local total = 0
  for _, row in ipairs(rows) do
    local category = assert(category_of(row))
    local sum = by_name[category]
    if not sum then
      sum = { category = category, kernels = 0, calls = 0, total_us = 0 }
      by_name[category] = sum
      table.insert(categories, sum)
    end
    sum.kernels = sum.kernels + 1
    sum.calls = sum.calls + row.calls
    sum.total_us = sum.total_us + row.total_us
    total = total + row.total_us
  end
  set_shares(rows, total)
  set_shares(categories, total)
  return heaviest_first(categories), total
end

---Adds an interval to a union of intervals, whose `reach` is its latest end. Add them in the order of their starts.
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
    if a.time ~= b.time then return a.time < b.time end
    return a.change < b.change
  end)
  local held, peak = 0, 0
  for _, one in ipairs(changes) do
    held = held + one.change
    peak = math.max(peak, held)
  end
  return peak
end

---The span runs from the first event to the last in each stretch, and leaves out the time between stretches.
---@param events ks.Events
---@param counted integer[] those of one GPU, in the order of their starts
---@param first integer the place in `counted` to begin at
---@return { busy_us: number, span_us: number, busy: number }
local function activity_of(events, counted, first)
  local busy = { length = 0, reach = 0 }
  local spans = {}
  local span_of = {}
  for place = first, #counted do
    local i = counted[place]
    local stretch = events.stretches[i]
    if not span_of[stretch] then
      span_of[stretch] = { start = events.starts[i], finish = 0 }
      table.insert(spans, span_of[stretch])
    end
    span_of[stretch].finish = math.max(span_of[stretch].finish, events.ends[i])
    cover(busy, events.starts[i], events.ends[i])
  end
  local whole = { length = 0, reach = 0 }
  for _, span in ipairs(spans) do
    cover(whole, span.start, span.finish)
  end
  local share = whole.length > 0 and busy.length / whole.length or 0
  return { busy_us = busy.length / 1000, span_us = whole.length / 1000, busy = share }
end

---@param events ks.Events
---@param gpu table what devices_of has gathered about it
---@return table
local function device_row(events, gpu)
  local later_half = activity_of(events, gpu.counted, #gpu.counted // 2 + 1) -- after start-up and compiling
  local own = { name = gpu.name, steady_busy = later_half.busy, peak_bytes = peak_of(gpu.memory) }
  return util.merge(activity_of(events, gpu.counted, 1), own)
end

---Processes may number the GPUs differently, so they are told apart by UUID.
---@param timeline ks.Timeline
---@param counted integer[]
---@return table[]
local function devices_of(timeline, counted)
  local events = timeline.events
  local gpus = {}
  local by_uuid = {}
  local function gpu_of(process, id)
    local known = process.devices[id] or { name = "GPU " .. id, uuid = id }
    if not by_uuid[known.uuid] then
      local gpu = { name = known.name, counted = {}, memory = {} }
      by_uuid[known.uuid] = gpu
      table.insert(gpus, gpu)
    end
    return by_uuid[known.uuid]
  end
  for _, i in ipairs(counted) do
    local lane = events.lanes[i]
    table.insert(gpu_of(lane.process, lane.device).counted, i)
  end
  for _, process in ipairs(timeline.processes) do
    for _, change in ipairs(process.memory) do
      table.insert(gpu_of(process, change.device).memory, change)
    end
  end
  return util.map(gpus, function(gpu)
    return device_row(events, gpu)
  end)
end

---@param process ks.TracedProcess
---@return string? # a warning, if its journal does not cover its whole run
local function why_incomplete(process)
  if process.problem then
    local how_much = process.last > 0 and "was traced only in part" or "was not traced"
    return ("process %d %s: %s"):format(process.pid, how_much, process.problem)
  end
  if process.has_ended then return nil end
  return ("process %d was killed, or is still running, or its records filled the temporary folder: its last work may"
    .. " be missing"):format(process.pid)
end

---@param process ks.TracedProcess one that lost records
---@return string
local function loss_warning(process)
  local verb = process.lost == 1 and "was" or "were"
  local warning = ("%s of process %d %s lost"):format(util.counted(process.lost, "record"), process.pid, verb)
  if why_incomplete(process) then return warning end -- the other warning gives the cause
  return warning .. "; it ended without waiting for them, or a profiler of its own took them"
end

---@param processes ks.TracedProcess[]
---@return string[] warnings
---@return integer lost
local function warnings_of(processes)
  local warnings = {}
  local lost = 0
  for _, process in ipairs(processes) do
    local reason = why_incomplete(process)
    if reason then table.insert(warnings, reason) end
    if process.lost > 0 then table.insert(warnings, loss_warning(process)) end
    lost = lost + process.lost
  end
  if not processes[1] then
    table.insert(warnings, "no process started CUDA under the tracer; does the command use a GPU, keep its"
      .. " environment, and run no tool such as nsys?")
  end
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
    local chosen = category and category(row)
    if chosen then row.category = chosen end
    if row.category ~= "library" then row.subcategory = nil end
    table.insert(trace.rows, row)
  end
  heaviest_first(trace.rows)
  trace.categories, trace.total_us = categories_of(trace.rows, function(row)
    return row.category
  end)
  trace.breakdown = categories_of(trace.rows, names.split_category)
  trace.devices = devices_of(timeline, counted)
  trace.warnings, trace.lost = warnings_of(timeline.processes)
  for _, reason in ipairs(LEFT_OUT) do
    local count = left_out[reason.key]
    if count > 0 then table.insert(trace.notes, ("left out %s %s"):format(util.counted(count, "call"), reason.text)) end
  end
  return trace
end
