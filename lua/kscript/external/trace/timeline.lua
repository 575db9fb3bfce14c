-- All that a traced command did on its GPUs, and the part of it that counts.
local chrome = require("kscript.external.trace.chrome")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local read_journal = require("kscript.external.trace.journal")
local summarize = require("kscript.external.trace.summary")
local util = require("kscript.base.util")

---@class ks.Timeline
---@field command string[]
---@field processes ks.TracedProcess[]
---@field events ks.Events
---@field private order integer[] of the events' starts
local Timeline = { __name = "kscript.Timeline" }
Timeline.__index = Timeline

---@alias ks.Selection { whole: boolean?, skip: number?, category: (fun(row: table): string?)? }

---@param starts integer[]
---@return integer[]
local function order_of(starts)
  local order = {}
  local is_sorted = true
  for i = 1, #starts do
    order[i] = i
    if starts[i] < (starts[i - 1] or 0) then is_sorted = false end
  end
  if not is_sorted then
    table.sort(order, function(a, b)
      if starts[a] ~= starts[b] then return starts[a] < starts[b] end
      return a < b
    end)
  end
  return order
end

---@param folder string with a journal for each process
---@param command string[]
---@return ks.Timeline
function Timeline.read(folder, command)
  local events = { starts = {}, ends = {}, operations = {}, lanes = {}, stretches = {} }
  local processes = util.map(files.list(folder), function(path)
    return read_journal(path, events)
  end)
  local self = { command = command, events = events, processes = processes, order = order_of(events.starts) }
  return setmetatable(self, Timeline)
end

---@private
---@param selection ks.Selection
---@return integer[] counted events, in order
---@return table<string, integer> left_out how many were, for each reason
function Timeline:select(selection)
  errors.check_keys(selection, { "whole", "skip", "category" }, "a selection")
  local events = self.events
  local first = events.starts[self.order[1]]
  local skipped_ns = (selection.skip or 0) * 1e9
  local with_ranges = util.filter(self.processes, function(process)
    return process.has_range
  end)
  local drops_tuning = not selection.whole
  local drops_outside = not selection.whole and #with_ranges > 0
  local counted = {}
  local left_out = { skipped = 0, outside = 0, autotuning = 0 }
  for _, i in ipairs(self.order) do
    local stretch = events.stretches[i] --[[@as ks.Stretch]]
    if drops_tuning and stretch.is_tuning then
      left_out.autotuning = left_out.autotuning + 1
    elseif drops_outside and not stretch.is_started then
      left_out.outside = left_out.outside + 1
    elseif events.starts[i] - first < skipped_ns then
      left_out.skipped = left_out.skipped + 1
    else
      counted[#counted + 1] = i
    end
  end
  return counted, left_out
end

---@param selection? ks.Selection
---@return table # in the form of the JSON file
function Timeline:summary(selection)
  selection = selection or {}
  local counted, left_out = self:select(selection)
  return summarize(self, counted, left_out, selection.category)
end

---@param path string
---@param selection? ks.Selection
function Timeline:write_chrome(path, selection)
  local counted = self:select(selection or {})
  chrome(path, self.events, counted)
end

return Timeline
