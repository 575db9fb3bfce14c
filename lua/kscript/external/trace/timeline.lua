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
  local order, is_sorted = {}, true
  for i = 1, #starts do
    order[i], is_sorted = i, is_sorted and (starts[i - 1] or 0) <= starts[i]
  end
  if not is_sorted then
    table.sort(order, function(a, b)
      return starts[a] < starts[b]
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
  return setmetatable({ command = command, events = events, processes = processes, order = order_of(events.starts) },
    Timeline)
end

---@private
---@param selection ks.Selection
---@return integer[] counted events, in order
---@return table<string, integer> left_out how many were, for each reason
function Timeline:select(selection)
  errors.check_keys(selection, { "whole", "skip", "category" }, "a selection")
  local events, counted, left_out = self.events, {}, { skipped = 0, outside = 0, autotuning = 0 }
  local first, skipped_ns = events.starts[self.order[1]], (selection.skip or 0) * 1e9
  local has_ranges = util.filter(self.processes, function(process)
    return process.has_range
  end)[1]
  for _, i in ipairs(self.order) do
    local stretch = events.stretches[i] --[[@as ks.Stretch]]
    local marked = stretch.is_tuning and "autotuning" or has_ranges and not stretch.is_started and "outside"
    local reason = not selection.whole and marked or events.starts[i] - first < skipped_ns and "skipped"
    if reason then left_out[reason] = left_out[reason] + 1 else counted[#counted + 1] = i end
  end
  return counted, left_out
end

---@param selection? ks.Selection
---@return table # in the form of the JSON file
function Timeline:summary(selection)
  local counted, left_out = self:select(selection or {})
  return summarize(self, counted, left_out, (selection or {}).category)
end

---@param path string
---@param selection? ks.Selection
function Timeline:write_chrome(path, selection)
  chrome(path, self.events, (self:select(selection or {})))
end

return Timeline
