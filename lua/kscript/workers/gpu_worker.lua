-- The runner's side of one GPU's worker: what it has been sent, its deadline, and replacing it.
local errors = require("kscript.base.errors")
local Process = require("kscript.base.process")
local Queue = require("kscript.base.queue")
local Stopwatch = require("kscript.base.stopwatch")

local WINDOW = 3 -- requests sent ahead, so that the worker never waits for the runner
local SETUP_SECONDS = 120 -- for starting, allocating and filling, which no config is to blame for

---Something sent to the worker. Exactly one of its functions is called.
---@class ks.GpuRequest
---@field message table
---@field blobs? table<string, string>
---@field owner? { kills: integer? } what it is for, which lasts when it is sent again
---@field answered fun(reply: table, stage: string?)
---@field returned fun() the worker or the GPU was lost, and it is not to blame

---@class ks.Gpu
---@field number integer what results and messages call it
---@field place ks.WorkerPlace
---@field device? ks.Device
---@field lost? ks.Error why it is no longer used
---@field is_ready? boolean its worker has a context
---@field holding? ks.Session the kernel whose arguments the worker has, or will have
---@field suspect? ks.Session the one that its last worker died with, until that has been judged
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
local Gpu = {}
Gpu.__index = Gpu

---@param options table the runner's
---@param place ks.WorkerPlace
---@param number integer
---@return ks.Gpu
function Gpu.new(options, place, number)
  local self = { options = options, place = place, number = number, index = place.is_remote and 0 or number }
  self.sent, self.heard, self.measured = Queue.new(), 0, 0
  return setmetatable(self, Gpu)
end

---@param request ks.GpuRequest
function Gpu:send(request)
  if not self.sent:peek() then self.heard = Stopwatch.now() end
  self.process:send(request.message, request.blobs)
  request.message, request.blobs = nil, nil
  self.sent:push(request)
end

local function do_nothing() end

---Starts a worker, unless one is running or the last is not gone yet. It only describes the GPU at first: the
---compilers and the store need no more, and making a context takes far longer.
function Gpu:start()
  if self.lost or self.process or self.dying and not self.dying.ending then return end
  self.process, self.dying = self.place.start("gpu"), nil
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
function Gpu:judge()
  local accused = self.accused
  self.accused, self.suspect = nil, nil
  if not accused then return end
  local request = accused.request
  if accused.reply.was_killed and Process.forgives(request.owner) then return request.returned() end
  request.answered(accused.reply, accused.stage)
end

---Has the worker make its context.
function Gpu:open()
  self:start()
  if self.is_opening or not self.process then return end
  local options = self.options
  local settings = { timer = options.timer, cache = options.cache, precision = options.precision }
  settings.max_seconds, self.is_opening = math.min(0.25, options.timeout / 4), true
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
function Gpu:has_room()
  return self.is_ready == true and not self.is_preparing and self.sent:size() < WINDOW
end

---@return boolean # whether it is checking or timing
function Gpu:is_busy()
  return self.is_ready == true and self.sent:peek() ~= nil
end

---Stops using this GPU, and gives back its work.
---@param reason ks.Error
function Gpu:lose(reason)
  self.lost = reason
  self:stop()
  if self.accused then self.accused.request.returned() end
  self.accused = nil
end

---@private
---@param reply table
function Gpu:worker_lost(reply)
  local request, stage, was_ready = self.sent:pop(), self.stage, self.is_ready
  self.suspect = self.suspect or self.holding
  self:stop()
  self.accused = self.accused or request and { request = request, reply = reply, stage = stage }
  if was_ready and not self.place.lost then return end
  local reason = self.place.lost or reply.fatal or "cannot use the GPU: " .. reply.message
  self:lose(errors.new(reply.code or errors.FAILED, "%s", reason))
end

---@param now number seconds, read before the event loop last ran
function Gpu:step(now)
  while self.process do
    local message, blobs = self.process:receive()
    if not message then break end
    self.heard, self.stage, message.blobs = Stopwatch.now(), message.stage or self.stage, message.outputs and blobs
    if message.lost then
      self:worker_lost(message)
    elseif message.done then
      local stage = self.stage
      self.stage = nil
      self.sent:pop().answered(message, stage)
    end
  end
  if self.accused then self:open() end
  if self.dying and not self.dying.ending and now - self.heard > SETUP_SECONDS then
    self:lose(errors.new(errors.FAILED, "cannot use the GPU: its worker does not end when it is killed"))
    self.dying = nil
  end
  if not self.process then return end
  -- Timing adds its own bounded work to one run of the kernel.
  local timeout = self.options.timeout
  local limit = self.stage == "time" and 1.25 * timeout + 0.5 or self.stage and timeout
  if self.process:is_finished() then
    self:worker_lost({ status = "crash", message = "the GPU worker " .. self.process.ending, transient = true,
      was_killed = self.process:was_killed() })
  elseif self.sent:peek() and now - self.heard > (limit or SETUP_SECONDS) then
    local message = limit and ("still running after %g s; --timeout sets the limit"):format(timeout)
      or self.place.is_remote and not self.place.node and "Ray has had no GPU free for it"
    self:worker_lost({ status = "timeout", message = message or "the GPU worker does not answer",
      limits = { timeout = timeout }, transient = not limit })
  end
end

---Kills the worker without waiting for it, and gives back what it has not answered.
function Gpu:stop()
  if self.process then
    self.process:kill()
    self.dying, self.process, self.heard = self.process, nil, Stopwatch.now()
  end
  self.holding, self.is_preparing, self.is_opening, self.is_ready, self.stage = nil, nil, nil, nil, nil
  local behind = {}
  while self.sent:peek() do
    table.insert(behind, 1, self.sent:pop())
  end
  for _, waiting in ipairs(behind) do
    waiting.returned()
  end
end

function Gpu:close()
  self:stop()
  if self.dying then self.dying:close() end
end

return Gpu
