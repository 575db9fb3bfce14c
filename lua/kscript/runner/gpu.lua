-- The runner's side of a GPU worker: what it has been sent, its deadline, and replacing it.
local errors = require("kscript.errors")
local Process = require("kscript.runner.process")
local Queue = require("kscript.runner.queue")
local uv = require("luv")

local WINDOW = 3 -- requests sent ahead, so that the worker never waits for the runner
local SETUP_SECONDS = 120 -- for starting, allocating and filling, which no config is to blame for

---Something sent to the worker. Exactly one of its functions is called.
---@class ks.GpuRequest
---@field message table
---@field blobs? table<string, string>
---@field answered fun(reply: table, stage: string?)
---@field returned fun() the worker died before getting to it

---@class ks.Gpu
---@field device? ks.Device
---@field holding? ks.Session the kernel whose arguments the worker has, or will have
---@field private options table
---@field private process? ks.Process
---@field private dying? ks.Process
---@field private sent ks.Queue
---@field private stage? string
---@field private heard number when it last spoke
local Gpu = {}
Gpu.__index = Gpu

---@param options table the runner's
---@return ks.Gpu
function Gpu.new(options)
  return setmetatable({ options = options, sent = Queue.new(), heard = 0 }, Gpu)
end

---Starts a worker, unless one is running or the last is not gone yet.
function Gpu:start()
  if self.process or self.dying and not self.dying.ending then return end
  local options = self.options
  local settings = { timer = options.timer, cache = options.cache, precision = options.precision }
  settings.max_seconds = math.min(0.25, options.timeout / 4)
  self.process, self.dying = Process.worker("gpu"), nil
  self:send({
    message = { op = "start", device = options.device, settings = settings, describe_only = options.compile_only },
    answered = function(reply)
      if reply.fatal or reply.status then
        error(errors.new(reply.code or errors.FAILED, "%s", reply.fatal or ("cannot use the GPU: " .. reply.message)))
      end
    end,
    returned = function() end,
  })
end

---@return boolean
function Gpu:has_room()
  self:start()
  return self.process ~= nil and self.sent:size() < WINDOW
end

---@param request ks.GpuRequest
function Gpu:send(request)
  if not self.sent:peek() then self.heard = uv.hrtime() / 1e9 end
  self.process:send(request.message, request.blobs)
  request.message, request.blobs = nil, nil
  self.sent:push(request)
end

---Answers the request in progress. If the worker is lost, gives back those behind it.
---@private
---@param reply table
function Gpu:answer(reply)
  local request, stage = self.sent:pop(), self.stage
  self.stage = nil
  if reply.lost then
    self:stop()
    local behind = {}
    while self.sent:peek() do
      table.insert(behind, 1, self.sent:pop())
    end
    for _, waiting in ipairs(behind) do
      waiting.returned()
    end
  end
  if request then request.answered(reply, stage) end
end

---@param now number seconds, read before the event loop last ran
function Gpu:step(now)
  while self.process do
    local message, blobs = self.process:receive()
    if not message then break end
    self.heard = uv.hrtime() / 1e9
    self.device, self.stage = self.device or message.device, message.stage or self.stage
    message.blobs = message.outputs and blobs
    if message.done then self:answer(message) end
  end
  if not self.process then return end
  -- Timing adds its own bounded work to one run of the kernel.
  local limit = self.stage == "time" and 1.25 * self.options.timeout + 0.5 or self.stage and self.options.timeout
  if self.process:is_finished() then
    self:answer({ status = "crash", message = "the GPU worker " .. self.process.ending, lost = true })
  elseif self.sent:peek() and now - self.heard > (limit or SETUP_SECONDS) then
    local message = limit and ("still running after %g s; --timeout sets the limit"):format(self.options.timeout)
    self:answer({ status = "timeout", message = message or "the GPU worker does not answer", lost = true })
  end
end

---Kills the worker without waiting for it.
function Gpu:stop()
  if self.process then self.process:kill() end
  self.dying, self.process, self.holding = self.process or self.dying, nil, nil
end

function Gpu:close()
  self:stop()
  if self.dying then self.dying:close() end
end

return Gpu
