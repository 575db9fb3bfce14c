-- Writes events in Chrome's trace format, which Perfetto opens. It goes straight to the file, as it can be huge.
local core = require("kscript.core")
local destinations = require("kscript.base.destinations")
local errors = require("kscript.base.errors")
local json = require("kscript.json")
local names = require("kscript.external.trace.names")
local util = require("kscript.base.util")

local EVENT = '{"ph":"X","pid":%d,"tid":%d,"ts":%.3f,"dur":%.3f,%s'

---@param operation ks.Operation
---@return string # the rest of its events' fields, and the closing brace
local function fields_of(operation)
  local name, args = core.demangle(operation.symbol), util.merge(operation)
  args.symbol = nil
  return json.encode({ name = name, cat = names.category(name, operation.bytes ~= nil), args = args }):sub(2)
end

---A track's slices must not overlap, and a stream's do when a kernel starts before the one ahead has ended.
---@param put fun(text: string)
---@return fun(lane: ks.Lane, start: integer, finish: integer): integer # the track for a slice
local function tracks(put)
  local by_lane, count = {}, 0
  return function(lane, start, finish)
    local own, level = by_lane[lane] or {}, 1
    while own[level] and own[level].reach > start do
      level = level + 1
    end
    if not own[level] then
      count = count + 1
      by_lane[lane], own[level] = own, { id = count }
      local title = ("GPU %d, stream %d%s"):format(lane.device, lane.stream, level > 1 and ", overlapping" or "")
      put(json.encode({ ph = "M", name = "thread_name", pid = lane.process.pid, tid = count, args = { name = title } }))
    end
    own[level].reach = finish
    return own[level].id
  end
end

---@param path string
---@param events ks.Events
---@param counted integer[] in the order of their starts
return function(path, events, counted)
  local function check(done, reason)
    return done or errors.input("cannot write %s (%s)", path, reason:match("[^:]*$"):match("^%s*(.*)"))
  end
  local objection = destinations.why_refused(path, "chrome")
  if objection then errors.input("cannot write %s (%s)", path, objection) end
  local stream = destinations.STREAMS[path]
  local opened <close> = not stream and check(io.open(path, "wb")) or nil
  local file = stream or opened
  local separator, fields, origin = "\n", {}, events.starts[counted[1]]
  local function put(text)
    check(file:write(separator, text))
    separator = ",\n"
  end
  local track_of = tracks(put)
  check(file:write('{"displayTimeUnit":"ns","traceEvents":['))
  for _, i in ipairs(counted) do
    local operation, lane, start, finish = events.operations[i], events.lanes[i], events.starts[i], events.ends[i]
    fields[operation] = fields[operation] or fields_of(operation)
    put(EVENT:format(lane.process.pid, track_of(lane, start, finish), (start - origin) / 1000, (finish - start) / 1000,
      fields[operation]))
  end
  check(file:write("\n]}\n"))
  check(file:flush())
end
