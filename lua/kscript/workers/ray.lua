-- Workers on a Ray cluster. One Python process, the bridge's ray_cluster/driver.py, carries the bytes of
-- all their pipes over its own. To the runner, each of them is a process like any other.
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local frames = require("kscript.base.frames")
local Process = require("kscript.base.process")
local python = require("kscript.toolchain.python")
local Stopwatch = require("kscript.base.stopwatch")
local uv = require("luv")

local CONNECTING_SECONDS = 90
local LEAVING_SECONDS = 10

---@class ks.Channel: ks.Process
---@field number integer
---@field slot integer
---@field driver ks.Process
local Channel = setmetatable({}, Process)
Channel.__index = Channel

---@param message table
---@param blobs? table<string, string>
function Channel:send(message, blobs)
  self.driver:send({ op = "write", slot = self.slot }, { bytes = frames.encode(message, blobs) })
end

---The worker counts as ended at once. That is safe because its actor starts no other worker until this one is gone.
function Channel:kill()
  if not self.ending then
    self.driver:send({ op = "kill", slot = self.slot })
    self.ending = "was stopped"
  end
  self:discard()
end
Channel.close = Channel.kill

---@class ks.Cluster
---@field private address string
---@field private folder string
---@field private driver ks.Process
---@field private deadline number
---@field private resources? { gpu: integer, cpu: integer } once it is connected
---@field private slots ks.WorkerPlace[]
---@field private channels ks.Channel[] the latest of each slot
---@field private opened integer how many channels there have been
local Cluster = {}
Cluster.__index = Cluster

---@param address string
---@return ks.Cluster
function Cluster.new(address)
  local executable = python.with_ray()
  local self = { address = address, slots = {}, channels = {}, opened = 0 }
  self.folder = files.temporary_folder()
  self.deadline = Stopwatch.now() + CONNECTING_SECONDS
  local script = python.script(self.folder, "ray_cluster.driver")
  local args = { script, ("%d"):format(uv.os_getpid()), address }
  self.driver = Process.start(executable, args, { capture = true })
  return setmetatable(self, Cluster)
end

---@private
---@param slot integer
---@param needs "gpu"|"cpu"
---@param kind string of worker
---@return ks.Channel
function Cluster:start_worker(slot, needs, kind)
  self.opened = self.opened + 1
  local channel = setmetatable(Process.blank(), Channel) --[[@as ks.Channel]]
  channel.number = self.opened
  channel.slot = slot
  channel.driver = self.driver
  channel.ending = self.slots[slot].lost
  self.channels[slot] = channel
  self.driver:send({ op = "start", slot = slot, channel = channel.number, needs = needs, kind = kind })
  return channel
end

---@private
---@param needs "gpu"|"cpu"
---@return ks.WorkerPlace # an actor, which Ray places when its first worker is started
function Cluster:add_slot(needs)
  local slot = #self.slots + 1
  self.slots[slot] = {
    is_remote = true,
    start = function(kind)
      return self:start_worker(slot, needs, kind)
    end,
  }
  return self.slots[slot]
end

---@param needs "gpu"|"cpu"
---@param count? integer without it, one for each that the cluster has
---@return ks.WorkerPlace[]? # nil until it is connected
function Cluster:places(needs, count)
  local resources = self.resources
  if not resources then return nil end
  if needs == "gpu" and resources.gpu == 0 then errors.missing("the Ray cluster at %s has no GPU", self.address) end
  local available = resources[needs]
  local places = {}
  for i = 1, math.min(count or available, available) do
    places[i] = self:add_slot(needs)
  end
  return places
end

---@private
---@param message table
---@param bytes? string
function Cluster:deliver(message, bytes)
  if message.problem then errors.missing("cannot use Ray at %s: %s", self.address, message.problem) end
  self.resources = self.resources or message.resources
  local place = self.slots[message.slot]
  if not place then return end
  place.node = message.node or place.node
  place.lost = place.lost or message.lost
  local channel = self.channels[message.slot]
  if channel.ending then return end
  -- A message can be from a worker that this one has replaced. The loss of the actor ends whichever it has now.
  if message.channel ~= channel.number and not message.lost then return end
  if bytes then channel:collect(bytes) end
  channel.ending = message.lost or message.ending
  channel.printed = message.printed or ""
end

---Hands what the driver has brought to the workers' channels.
---@param now number
function Cluster:step(now)
  for message, blobs in self.driver.receive, self.driver do
    self:deliver(message, blobs and blobs.bytes)
  end
  if self.driver:is_finished() then
    local printed = self.driver.printed:sub(-1000)
    errors.missing("lost Ray at %s: its driver %s\n%s", self.address, self.driver.ending, printed)
  elseif not self.resources and now > self.deadline then
    local printed = self.driver.printed:sub(-1000)
    errors.missing("cannot use Ray at %s: it did not answer in %d s\n%s", self.address, CONNECTING_SECONDS, printed)
  end
end

---Gives the driver a moment to clear up on the nodes.
function Cluster:close()
  local deadline = Stopwatch.now() + LEAVING_SECONDS
  self.driver:send({ op = "leave" })
  while self.resources and not self.driver.ending and Stopwatch.now() < deadline do
    Process.wait()
  end
  self.driver:close()
  files.remove_tree(self.folder)
end

return Cluster
