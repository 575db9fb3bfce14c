-- What a metric's `measure` is given in the GPU worker: a config that has passed its checks and been timed.
local core = require("kscript.core")
local counters = require("kscript.gpu.counters")
local errors = require("kscript.base.errors")
local frames = require("kscript.base.frames")
local Stopwatch = require("kscript.base.stopwatch")
local util = require("kscript.base.util")

local BATCH_US = 25000 -- of work that waits behind the running batch, so that a slow `watch` leaves no gap
local MOST_IN_GRAPH = 200 -- calls

---@class ks.MetricLaunch
---@field time_us number
---@field steps { grid: integer[]?, block: integer[]?, shared: integer }[] a host function has no grid or block
---@field flags string[] for the result, about what has been measured
---@field private loaded ks.LoadedLaunch
---@field private l2 table
local MetricLaunch = {}
MetricLaunch.__index = MetricLaunch

---@param loaded ks.LoadedLaunch
---@param time_us number
---@param l2 table the timer's settings, which give its state before each reading of counters
---@return ks.MetricLaunch
function MetricLaunch.new(loaded, time_us, l2)
  local steps = util.map(loaded.steps, function(step)
    return { grid = step.grid, block = step.block, shared = step.shared }
  end)
  local self = { loaded = loaded, time_us = time_us, l2 = l2, steps = util.freeze(steps), flags = {} }
  return setmetatable(self, MetricLaunch)
end

---Tells the runner that the worker is alive, which starts its timeout anew.
function MetricLaunch.announce()
  frames.send({ stage = "metric" })
end

---@private
---@param stream ks.Stream
---@param calls integer
---@return ks.Graph
function MetricLaunch:capture(stream, calls)
  local restores = self.loaded:restores()
  if restores[1] then self.flags = { "with_resets" } end
  local function queue_calls()
    for _ = 1, calls do
      core.queue_restores(restores, stream)
      for _, step in ipairs(self.loaded.steps) do
        core.launch(step, stream)
      end
    end
  end
  if not self.loaded.is_host then return stream:capture(queue_calls) end
  -- A host function may do what no graph can hold, so it is really called each time.
  return setmetatable({ launch = queue_calls }, { __close = function() end })
end

---Keeps the GPU busy with calls, back to back. They are replayed from a CUDA graph, since the host could not queue
---short kernels as fast as the GPU runs them.
---@param seconds number
---@param watch? fun(): boolean? is called again and again while the GPU is busy. True ends the calls early
---@return integer calls
---@return number seconds that they took, by the GPU's clock
function MetricLaunch:repeat_for(seconds, watch)
  if type(seconds) ~= "number" or not (seconds >= 0 and seconds < math.huge) then
    errors.blame("launch:repeat_for takes a number of seconds, not %s", seconds)
  end
  local wanted = math.ceil(BATCH_US / math.max(self.time_us, 1))
  local in_graph = math.min(wanted, MOST_IN_GRAPH)
  local graphs_in_batch = util.cdiv(wanted, in_graph)
  local stream <close> = core.stream()
  local graph <close> = self:capture(stream, in_graph)
  local start <close> = core.event()
  local even <close> = core.event()
  local odd <close> = core.event()
  local batches = 0

  ---@return ks.Event # its end
  local function queue_batch()
    for _ = 1, graphs_in_batch do
      graph:launch(stream)
    end
    batches = batches + 1
    return (batches % 2 == 0 and even or odd):record(stream)
  end

  graph:launch(stream) -- the first launch also uploads the graph
  stream:synchronize()
  self.announce()
  local deadline = Stopwatch.now() + seconds
  start:record(stream)
  local running = queue_batch()
  local is_enough
  repeat
    local waiting = queue_batch()
    repeat
      if watch and not is_enough then is_enough = watch() end
    until core.has_happened(running)
    self.announce()
    running = waiting
  until is_enough or Stopwatch.now() >= deadline
  return batches * graphs_in_batch * in_graph, running:us_since(start) / 1e6
end

---@param names? string[] the usual ones without it
---@return table<string, number>
function MetricLaunch:counters(names)
  frames.send({ stage = "setup" }) -- CUPTI takes long to set up
  local reading = counters.read(self.loaded.steps, self.loaded:restores(), self.l2, counters.names(names))
  self.announce()
  local values, reason = counters.accept(reading)
  return values or errors.missing("%s", reason)
end

return MetricLaunch
