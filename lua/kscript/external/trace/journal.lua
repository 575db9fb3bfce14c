-- Reads what the tracer wrote in one process. core/trace/journal.h has the format.
local files = require("kscript.base.files")
local util = require("kscript.base.util")

local HEADER_FORMAT, HEADER_BYTES = "=I2I2I4i8", 16
local WORK_FORMAT = "=i8i8i8i8c40" -- start, end, graph node, device with stream, and the details
local DETAILS_FORMAT = "=i8I4I4I4I4I4I4I4I4" -- bytes, grid, block, registers and shared memory
-- The values of ks_entry_kind, and then those of ks_mark.
local TEXT, DEVICE, LAUNCH, CANCEL, NODE, CLONE, WORK = 1, 2, 3, 4, 5, 6, 7
local MEMORY, MARK, DROPPED, PROBLEM, END = 8, 9, 10, 11, 12
local START, STOP, TUNING, TUNED = 1, 2, 3, 4
local CHUNK = 1 << 22

---A kernel with one launch shape, or a copy of one size.
---@class ks.Operation
---@field symbol string
---@field bytes? integer of a copy
---@field grid? integer[] of a kernel, as the next three are
---@field block? integer[]
---@field regs? integer
---@field shared? integer

---@alias ks.Lane { process: ks.TracedProcess, device: integer, stream: integer }

---The calls between two of a process's marks.
---@alias ks.Stretch { after: integer, is_started: boolean?, is_tuning: boolean? }

---A column for each field, since there can be millions. Times are in nanoseconds.
---@class ks.Events
---@field starts integer[]
---@field ends integer[]
---@field operations ks.Operation[]
---@field lanes ks.Lane[]
---@field stretches (ks.Stretch|integer)[]

---@class ks.TracedProcess
---@field pid integer
---@field devices table<integer, { name: string, uuid: string }>
---@field memory { time: integer, device: integer, change: integer }[]
---@field lost integer records
---@field last integer the latest time in its journal
---@field has_range? boolean it called cuProfilerStart
---@field has_ended? boolean in good order
---@field problem? string

---@param path string
---@param take fun(kind: integer, correlation: integer, subject: integer, bytes: string, at: integer, size: integer)
local function each_entry(path, take)
  local file <close> = assert(io.open(path, "rb"))
  local bytes = ""
  local at = 1
  for chunk in file:lines(CHUNK) do
    bytes = bytes:sub(at) .. chunk
    at = 1
    while at + HEADER_BYTES <= #bytes + 1 do
      local kind, size, correlation, subject, payload = HEADER_FORMAT:unpack(bytes, at)
      if payload + size > #bytes + 1 then break end
      take(kind, correlation, subject, bytes, payload, size)
      at = payload + size
    end
  end
end

---@param symbol string
---@param details string
---@return ks.Operation
local function operation_of(symbol, details)
  local bytes, gx, gy, gz, bx, by, bz, regs, shared = DETAILS_FORMAT:unpack(details)
  if bx == 0 then return { symbol = symbol, bytes = bytes } end
  return { symbol = symbol, grid = { gx, gy, gz }, block = { bx, by, bz }, regs = regs, shared = shared }
end

---@param marks { after: integer, kind: integer }[]
---@return ks.Stretch[] # in order
local function stretches_of(marks)
  table.sort(marks, function(a, b)
    return a.after < b.after
  end)
  local stretches = { { after = -1 } }
  local tuning_depth = 0
  local is_started = false
  for _, mark in ipairs(marks) do
    if mark.kind == START then
      is_started = true
    elseif mark.kind == STOP then
      is_started = false
    elseif mark.kind == TUNING then
      tuning_depth = tuning_depth + 1
    elseif mark.kind == TUNED then
      tuning_depth = math.max(0, tuning_depth - 1)
    end
    table.insert(stretches, { after = mark.after, is_started = is_started, is_tuning = tuning_depth > 0 })
  end
  return stretches
end

---@param stretches ks.Stretch[]
---@param correlation integer
---@return ks.Stretch
local function stretch_with(stretches, correlation)
  local low, high = 1, #stretches
  while low < high do
    local middle = (low + high + 1) // 2
    if stretches[middle].after < correlation then
      low = middle
    else
      high = middle - 1
    end
  end
  return stretches[low]
end

---@param records { key: integer, time: integer, bytes: integer, device: integer }[] with no bytes for a release
---@param last integer when the process ended, which frees the rest
---@return table[]
local function memory_changes(records, last)
  table.sort(records, function(a, b)
    if a.time ~= b.time then return a.time < b.time end
    return a.bytes < b.bytes
  end)
  local held = {}
  local changes = {}
  local function release(key, time)
    local allocation = held[key]
    if not allocation then return end
    table.insert(changes, { time = time, device = allocation.device, change = -allocation.bytes })
    held[key] = nil
  end
  for _, record in ipairs(records) do
    release(record.key, record.time)
    if record.bytes > 0 then
      held[record.key] = record
      table.insert(changes, { time = record.time, device = record.device, change = record.bytes })
    end
  end
  for key in pairs(held) do
    release(key, last + 1)
  end
  return changes
end

---Until the marks are known, an event's entry in `stretches` is its correlation id.
---@param events ks.Events
---@param process ks.TracedProcess
---@param texts table<integer, string> by hash
---@return fun(name: integer, correlation: integer, start: integer, finish: integer, place: integer, details: string)
local function event_adder(events, process, texts)
  local operations = {} -- by name, and then by details
  local lanes = {}
  local count = #events.starts
  return function(name, correlation, start, finish, place, details)
    if start == 0 or finish < start then -- it had not run when the process ended
      process.lost = process.lost + 1
      return
    end
    local shapes = operations[name] or {}
    operations[name] = shapes
    shapes[details] = shapes[details] or operation_of(texts[name] or "?", details)
    lanes[place] = lanes[place] or { process = process, device = place & 0xFFFFFFFF, stream = place >> 32 }
    process.last = math.max(process.last, finish)
    count = count + 1
    events.starts[count], events.ends[count] = start, finish
    events.operations[count] = shapes[details]
    events.lanes[count] = lanes[place]
    events.stretches[count] = correlation
  end
end

---@param events ks.Events
---@param first integer the first event of the process that the marks belong to
---@param marks { after: integer, kind: integer }[]
local function assign_stretches(events, first, marks)
  local stretches = stretches_of(marks)
  for i = first, #events.starts do
    local correlation = events.stretches[i] --[[@as integer]]
    events.stretches[i] = stretch_with(stretches, correlation)
  end
end

---@param path string
---@param events ks.Events which gets the process's own
---@return ks.TracedProcess
return function(path, events)
  local pid = tonumber(files.name(path):match("^%d+"))
  local process = { pid = pid, devices = {}, memory = {}, lost = 0, last = 0 }
  local texts = {} -- by hash
  local pending = {} -- the names of the launches that have no record yet, by correlation id
  local node_names = {} -- by the graph node's id
  local marks = {}
  local memory = {}
  local dropped = 0
  local first = #events.starts + 1
  local add_event = event_adder(events, process, texts)

  each_entry(path, function(kind, correlation, subject, bytes, at, size)
    if kind == WORK then
      local start, finish, node, place, details = WORK_FORMAT:unpack(bytes, at)
      -- A record's own name can be stale, so that of its launch or its graph node comes first.
      local name = pending[correlation]
      if not name and node ~= 0 then name = node_names[node] end
      pending[correlation] = nil
      add_event(name or subject, correlation, start, finish, place, details)
    elseif kind == LAUNCH then
      pending[correlation] = subject
    elseif kind == CANCEL then
      pending[correlation] = nil
    elseif kind == TEXT then
      texts[subject] = bytes:sub(at, at + size - 1)
    elseif kind == NODE then
      local node = ("=i8"):unpack(bytes, at)
      node_names[node] = subject
    elseif kind == CLONE then
      local copy = ("=i8"):unpack(bytes, at)
      node_names[copy] = node_names[subject]
    elseif kind == MEMORY then
      local time, taken, device = ("=i8i8i8"):unpack(bytes, at)
      table.insert(memory, { key = subject, time = time, bytes = taken, device = device })
      process.last = math.max(process.last, time)
    elseif kind == MARK then
      table.insert(marks, { after = correlation, kind = subject })
      process.has_range = process.has_range or subject == START
    elseif kind == DEVICE then
      local uuid, id = ("=c16I4"):unpack(bytes, at)
      process.devices[id] = { name = texts[subject], uuid = uuid }
    elseif kind == DROPPED then
      dropped = dropped + subject
    elseif kind == PROBLEM then
      process.problem = texts[subject]
    elseif kind == END then
      process.has_ended = true
    end
  end)

  assign_stretches(events, first, marks)
  process.lost = process.lost + math.max(dropped, #util.sorted_keys(pending))
  process.memory = memory_changes(memory, process.last)
  return process
end
