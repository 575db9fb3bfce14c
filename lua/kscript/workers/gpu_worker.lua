-- The runner's side of one GPU's worker: what it has been sent, its deadline, and replacing it.
local errors = require("kscript.base.errors")
local Process = require("kscript.base.process")
local Queue = require("kscript.base.queue")
local Stopwatch = require("kscript.base.stopwatch")

local WINDOW = 3 -- requests sent ahead, so that the worker never waits for the runner
local SETUP_SECONDS = 120 -- for starting, allocating and filling, which no config is to blame for
local MOST_TIMING_SECONDS = 0.25 -- for one config

---Something sent to the worker. Exactly one of its functions is called.
---@class ks.GpuRequest
---@field message table
---@field blobs? table<string, string>
---@field owner? { kills: integer? } what it is for, which lasts when it is sent again
---@field answered fun(reply: table, stage: string?)
---@field returned fun() the worker or the GPU was lost, and it is not to blame

---@class ks.GpuWorker
---@field number integer what results and messages call it
---@field place ks.WorkerPlace
---@field device? ks.Device
---@field lost? ks.Error why it is no longer used
---@field is_ready? boolean its worker has a context
---@field holding? ks.GpuClient the kernel whose arguments the worker has, or will have
---@field suspect? ks.GpuClient the one that its last worker died with, until that has been judged
---@field is_preparing? boolean
---@field measured integer
---@field private index integer as CUDA numbers it in the worker
---@field private options table
---@field private process? ks.Process
---@field private dying? ks.Process
---@field private is_opening? boolean its worker has been told to make a context
---@field private accused? { request: ks.GpuRequest, reply: table, stage: string? } what the last worker died in
---@field private sent ks.Queue
---@field private stage? string
---@field private heard number when it last spoke, or was killed
local GpuWorker = {}
GpuWorker.__index = GpuWorker

---@param options table the runner's
---@param place ks.WorkerPlace
---@param number integer
---@return ks.GpuWorker
function GpuWorker.new(options, place, number)
  local self = { options = options, place = place, number = number, sent = Queue.new(), heard = 0, measured = 0 }
  self.index = place.is_remote and 0 or number -- Ray shows an actor only its own GPU
  return setmetatable(self, GpuWorker)
end

---@param request ks.GpuRequest
function GpuWorker:send(request)
  if not self.sent:peek() then self.heard = Stopwatch.now() end
  self.process:send(request.message, request.blobs)
  request.message = nil
  request.blobs = nil
  self.sent:push(request)
end

local function do_nothing() end

---@private
---@return boolean # whether its last worker has been killed, and is not gone yet
function GpuWorker:is_dying()
  return self.dying ~= nil and not self.dying.ending
end

---Starts a worker, unless one is running or the last is not gone yet. It only describes the GPU at first: the
---compilers and the store need no more, and making a context takes far longer.
function GpuWorker:start()
  if self.lost or self.process or self:is_dying() then return end
  self.process = self.place.start("gpu")
  self.dying = nil
  self:send({
    message = { op = "describe", index = self.index },
    answered = function(reply)
      self.device = self.device or reply.properties
    end,
    returned = do_nothing,
  })
end

---A config is blamed for a worker's death only once the GPU has shown that it still works.
---@private
function GpuWorker:judge()
  local accused = self.accused
  self.accused = nil
  self.suspect = nil
  if not accused then return end
  local request = accused.request
  if accused.reply.was_killed and Process.may_retry(request.owner) then return request.returned() end
  request.answered(accused.reply, accused.stage)
end

---Has the worker make its context.
function GpuWorker:open()
  self:start()
  if self.is_opening or not self.process then return end
  local options = self.options
  local l2 = options.l2 == "model" and "cold" or options.l2 -- a kernel's history comes with its arguments
  local settings = { timer = options.timer, cache = l2, precision = options.precision }
  settings.max_seconds = math.min(MOST_TIMING_SECONDS, options.timeout / 4)
  self.is_opening = true
  self:send({
    message = { op = "start", index = self.index, settings = settings },
    answered = function()
      self.is_ready = true
      self:judge()
    end,
    returned = do_nothing,
  })
end

---@return boolean
function GpuWorker:has_room()
  return self.is_ready == true and not self.is_preparing and self.sent:size() < WINDOW
end

---@return boolean # whether it is checking or timing
function GpuWorker:is_busy()
  return self.is_ready == true and self.sent:peek() ~= nil
end

---Stops using this GPU, and gives back its work.
---@param reason ks.Error
function GpuWorker:lose(reason)
  self.lost = reason
  self:stop()
  if self.accused then self.accused.request.returned() end
  self.accused = nil
end

---@private
---@param reply table
function GpuWorker:worker_lost(reply)
  local request = self.sent:pop()
  local stage = self.stage
  local was_ready = self.is_ready
  self.suspect = self.suspect or self.holding
  self:stop()
  if request and not self.accused then self.accused = { request = request, reply = reply, stage = stage } end
  if was_ready and not self.place.lost then return end
  local reason = self.place.lost or reply.fatal or "cannot use the GPU: " .. reply.message
  self:lose(errors.new(reply.code or errors.FAILED, "%s", reason))
end

---@private
function GpuWorker:read_messages()
  while self.process do
    local message, blobs = self.process:receive()
    if not message then return end
    self.heard = Stopwatch.now()
    self.stage = message.stage or self.stage
    if message.outputs then message.blobs = blobs end
    if message.lost then
      self:worker_lost(message)
    elseif message.done then
      local stage = self.stage
      self.stage = nil
      self.sent:pop().answered(message, stage)
    end
  end
end

---@private
---@return number? seconds that the worker may be silent in this stage; nil if no config is running
function GpuWorker:stage_limit()
  if not self.stage or self.stage == "setup" then return nil end
  -- Measuring adds its own bounded work to one run of the kernel.
  if self.stage == "time" or self.stage == "metric" then return 1.25 * self.options.timeout + 0.5 end
  return self.options.timeout
end

---@private
---@return table reply for a worker that has been silent for too long
function GpuWorker:timeout_reply()
  local timeout = self.options.timeout
  local reply = { status = "timeout", limits = { timeout = timeout }, transient = not self:stage_limit() }
  if not reply.transient then
    local doing = self.stage == "metric" and "measuring a metric" or "running"
    reply.message = ("still %s after %g s; --timeout sets the limit"):format(doing, timeout)
  elseif self.place.is_remote and not self.place.node then
    reply.message = "Ray has had no GPU free for it"
  else
    reply.message = "the GPU worker does not answer"
  end
  return reply
end

---@param now number seconds, read before the event loop last ran
function GpuWorker:step(now)
  self:read_messages()
  if self.accused then self:open() end
  if self:is_dying() and now - self.heard > SETUP_SECONDS then
    self:lose(errors.new(errors.FAILED, "cannot use the GPU: its worker does not end when it is killed"))
    self.dying = nil
  end
  if not self.process then return end
  if self.process:is_finished() then
    local message = "the GPU worker " .. self.process.ending
    self:worker_lost({ status = "crash", message = message, transient = true, was_killed = self.process:was_killed() })
  elseif self.sent:peek() and now - self.heard > (self:stage_limit() or SETUP_SECONDS) then
    self:worker_lost(self:timeout_reply())
  end
end

---Kills the worker without waiting for it, and gives back what it has not answered.
function GpuWorker:stop()
  if self.process then
    self.process:kill()
    self.dying = self.process
    self.process = nil
    self.heard = Stopwatch.now()
  end
  self.holding = nil
  self.is_preparing = nil
  self.is_opening = nil
  self.is_ready = nil
  self.stage = nil
  local behind = {}
  while self.sent:peek() do
    table.insert(behind, 1, self.sent:pop())
  end
  for _, waiting in ipairs(behind) do
    waiting.returned()
  end
end

function GpuWorker:close()
  self:stop()
  if self.dying then self.dying:close() end
end

return GpuWorker
