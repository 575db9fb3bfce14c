-- Writes events in Chrome's trace format, which Perfetto opens. It goes straight to the file, as it can be huge.
local core = require("kscript.core")
local destinations = require("kscript.base.destinations")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local json = require("kscript.json")
local names = require("kscript.external.trace.names")
local util = require("kscript.base.util")

local EVENT = '{"ph":"X","pid":%d,"tid":%d,"ts":%.3f,"dur":%.3f,%s'

---@param operation ks.Operation
---@return string # the rest of its events' fields, and the closing brace
local function fields_of(operation)
  local name = core.demangle(operation.symbol)
  local category = names.category(name, operation.bytes ~= nil)
  local args = util.merge(operation)
  args.symbol = nil
  return json.encode({ name = name, cat = category, args = args }):sub(2)
end

---@param lane ks.Lane
---@param id integer
---@param is_extra boolean whether it holds what overlaps on the stream's first track
---@return string # the event that gives a track its title
local function title_event(lane, id, is_extra)
  local title = ("GPU %d, stream %d%s"):format(lane.device, lane.stream, is_extra and ", overlapping" or "")
  return json.encode({ ph = "M", name = "thread_name", pid = lane.process.pid, tid = id, args = { name = title } })
end

---Slices on one track must not overlap, but a kernel can start before the one ahead of it on its stream has ended.
---So a stream gets as many tracks as it needs.
---@param put fun(text: string)
---@return fun(lane: ks.Lane, start: integer, finish: integer): integer # the track for a slice
local function track_chooser(put)
  local by_lane = {}
  local count = 0
  return function(lane, start, finish)
    by_lane[lane] = by_lane[lane] or {}
    local tracks = by_lane[lane]
    local level = 1
    while tracks[level] and tracks[level].busy_until > start do
      level = level + 1
    end
    if not tracks[level] then
      count = count + 1
      tracks[level] = { id = count }
      put(title_event(lane, count, level > 1))
    end
    tracks[level].busy_until = finish
    return tracks[level].id
  end
end

---@param write fun(...: string)
---@param events ks.Events
---@param counted integer[] in the order of their starts
local function write_events(write, events, counted)
  local separator = "\n"
  local function put(text)
    write(separator, text)
    separator = ",\n"
  end
  local track_of = track_chooser(put)
  local origin = events.starts[counted[1]]
  local fields = {}
  for _, i in ipairs(counted) do
    local operation = events.operations[i]
    local lane = events.lanes[i]
    local start, finish = events.starts[i], events.ends[i]
    fields[operation] = fields[operation] or fields_of(operation)
    local track = track_of(lane, start, finish)
    put(EVENT:format(lane.process.pid, track, (start - origin) / 1000, (finish - start) / 1000, fields[operation]))
  end
end

---@param path string
---@param events ks.Events
---@param counted integer[] in the order of their starts
return function(path, events, counted)
  local function check(result, reason)
    if result then return result end
    return errors.input("cannot write %s (%s)", path, files.without_path(reason))
  end
  local problem = destinations.why_refused(path, "chrome")
  if problem then errors.input("cannot write %s (%s)", path, problem) end
  local stream = destinations.STREAMS[path]
  local opened <close> = not stream and check(io.open(path, "wb")) or nil
  local file = stream or opened
  local function write(...)
    check(file:write(...))
  end
  write('{"displayTimeUnit":"ns","traceEvents":[')
  write_events(write, events, counted)
  write("\n]}\n")
  check(file:flush())
end
