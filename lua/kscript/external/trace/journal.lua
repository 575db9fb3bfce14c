-- Reads what the tracer wrote in one process. core/trace/journal.h has the format.
local files = require("kscript.base.files")
local util = require("kscript.base.util")

local HEADER, HEADER_BYTES = "=I2I2I4i8", 16
local WORK, DETAILS = "=i8i8i8i8c40", "=i8I4I4I4I4I4I4I4I4"
local TEXT, DEVICE, LAUNCH, CANCEL, NODE, CLONE, DONE = 1, 2, 3, 4, 5, 6, 7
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
  local bytes, at = "", 1
  for chunk in file:lines(CHUNK) do
    bytes, at = bytes:sub(at) .. chunk, 1
    while at + HEADER_BYTES <= #bytes + 1 do
      local kind, size, correlation, subject, payload = HEADER:unpack(bytes, at)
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
  local bytes, gx, gy, gz, bx, by, bz, regs, shared = DETAILS:unpack(details)
  if bx == 0 then return { symbol = symbol, bytes = bytes } end
  return { symbol = symbol, grid = { gx, gy, gz }, block = { bx, by, bz }, regs = regs, shared = shared }
end

---@param marks { after: integer, kind: integer }[]
---@return ks.Stretch[] # in order
local function stretches_of(marks)
  table.sort(marks, function(a, b)
    return a.after < b.after
  end)
  local depth, is_started = 0, false
  return util.extend({ { after = -1 } }, util.map(marks, function(mark)
    depth = math.max(0, depth + (mark.kind == TUNING and 1 or mark.kind == TUNED and -1 or 0))
    is_started = mark.kind == START or is_started and mark.kind ~= STOP
    return { after = mark.after, is_started = is_started, is_tuning = depth > 0 }
  end))
end

---@param stretches ks.Stretch[]
---@param correlation integer
---@return ks.Stretch
local function stretch_with(stretches, correlation)
  local low, high = 1, #stretches
  while low < high do
    local middle = (low + high + 1) // 2
    if stretches[middle].after < correlation then low = middle else high = middle - 1 end
  end
  return stretches[low]
end

---@param records { key: integer, time: integer, bytes: integer, device: integer }[] with no bytes for a release
---@param last integer when the process ended, which frees the rest
---@return table[]
local function memory_changes(records, last)
  table.sort(records, function(a, b)
    return a.time < b.time or a.time == b.time and a.bytes < b.bytes
  end)
  local held, changes = {}, {}
  local function release(key, time)
    if held[key] then table.insert(changes, { time = time, device = held[key].device, change = -held[key].bytes }) end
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

---@param path string
---@param events ks.Events which gets the process's own
---@return ks.TracedProcess
return function(path, events)
  local process = { pid = tonumber(files.name(path):match("^%d+")), devices = {}, memory = {}, lost = 0, last = 0 }
  local texts, owed, nodes, marks, memory, operations, lanes = {}, {}, {}, {}, {}, {}, {}
  local first, count, dropped = #events.starts + 1, #events.starts, 0

  local function add_work(correlation, name, start, finish, node, place, details)
    name, owed[correlation] = owed[correlation] or node ~= 0 and nodes[node] or name, nil
    if start == 0 or finish < start then -- it had not run when the process ended
      process.lost = process.lost + 1
      return
    end
    local shapes = operations[name] or {}
    operations[name], shapes[details] = shapes, shapes[details] or operation_of(texts[name] or "?", details)
    lanes[place] = lanes[place] or { process = process, device = place & 0xFFFFFFFF, stream = place >> 32 }
    count, process.last = count + 1, math.max(process.last, finish)
    events.starts[count], events.ends[count], events.stretches[count] = start, finish, correlation
    events.operations[count], events.lanes[count] = shapes[details], lanes[place]
  end

  each_entry(path, function(kind, correlation, subject, bytes, at, size)
    if kind == DONE then
      add_work(correlation, subject, WORK:unpack(bytes, at))
    elseif kind == LAUNCH or kind == CANCEL then
      owed[correlation] = kind == LAUNCH and subject or nil
    elseif kind == TEXT then
      texts[subject] = bytes:sub(at, at + size - 1)
    elseif kind == NODE or kind == CLONE then
      nodes[("=i8"):unpack(bytes, at)] = kind == NODE and subject or nodes[subject]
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

  local stretches = stretches_of(marks)
  for i = first, count do
    events.stretches[i] = stretch_with(stretches, events.stretches[i] --[[@as integer]])
  end
  process.lost = process.lost + math.max(dropped, #util.sorted_keys(owed))
  process.memory = memory_changes(memory, process.last)
  return process
end
