-- Workers on a Ray cluster. One Python process, the bridge's ray_cluster/driver.py, carries the bytes of
-- all their pipes over its own. To the runner, each of them is a process like any other.
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local frames = require("kscript.base.frames")
local Process = require("kscript.base.process")
local python = require("kscript.toolchain.python")
local Stopwatch = require("kscript.base.stopwatch")
local uv = require("luv")

local CONNECTING_SECONDS, LEAVING_SECONDS = 90, 10

---@class ks.Channel: ks.Process
---@field number integer
---@field slot integer
---@field relay ks.Process
local Channel = setmetatable({}, Process)
Channel.__index = Channel

---@param message table
---@param blobs? table<string, string>
function Channel:send(message, blobs)
  self.relay:send({ op = "write", slot = self.slot }, { bytes = frames.encode(message, blobs) })
end

---It counts as gone at once, because its actor starts no other until it is.
function Channel:kill()
  if not self.ending then self.relay:send({ op = "kill", slot = self.slot }) end
  self.ending = self.ending or "was stopped"
  self:discard()
end
Channel.close = Channel.kill

---@class ks.Cluster
---@field private address string
---@field private folder string
---@field private relay ks.Process
---@field private deadline number
---@field private resources? { gpu: integer, cpu: integer } once it is connected
---@field private slots ks.WorkerPlace[]
---@field private channels ks.Channel[] the latest of each slot
---@field private opened integer
local Cluster = {}
Cluster.__index = Cluster

---@param address string
---@return ks.Cluster
function Cluster.new(address)
  local executable, self = python.with_ray(), { address = address, slots = {}, channels = {}, opened = 0 }
  self.folder, self.deadline = files.temporary_folder(), Stopwatch.now() + CONNECTING_SECONDS
  local args = { python.script(self.folder, "ray_cluster.driver"), ("%d"):format(uv.os_getpid()), address }
  self.relay = Process.start(executable, args, { capture = true })
  return setmetatable(self, Cluster)
end

---@private
---@param needs "gpu"|"cpu"
---@return ks.WorkerPlace # an actor, which Ray places when its first worker is started
function Cluster:add_slot(needs)
  local slot = #self.slots + 1
  self.slots[slot] = { is_remote = true, start = function(kind)
    local channel = setmetatable(Process.blank(), Channel) --[[@as ks.Channel]]
    self.opened = self.opened + 1
    channel.number, channel.slot, channel.relay = self.opened, slot, self.relay
    channel.ending, self.channels[slot] = self.slots[slot].lost, channel
    self.relay:send({ op = "start", slot = slot, channel = channel.number, needs = needs, kind = kind })
    return channel
  end }
  return self.slots[slot]
end

---@param needs "gpu"|"cpu"
---@param count? integer without it, one for each that the cluster has
---@return ks.WorkerPlace[]? # nil until it is connected
function Cluster:places(needs, count)
  local resources, places = self.resources, {}
  if not resources then return nil end
  if needs == "gpu" and resources.gpu == 0 then errors.missing("the Ray cluster at %s has no GPU", self.address) end
  for i = 1, math.min(count or resources[needs], resources[needs]) do
    places[i] = self:add_slot(needs)
  end
  return places
end

---@private
---@param message table
---@param bytes? string
function Cluster:hear(message, bytes)
  if message.problem then errors.missing("cannot use Ray at %s: %s", self.address, message.problem) end
  self.resources = self.resources or message.resources
  local place, channel = self.slots[message.slot], self.channels[message.slot]
  if not place then return end
  place.node, place.lost = message.node or place.node, place.lost or message.lost
  if channel.ending or not (message.lost or message.channel == channel.number) then return end
  if bytes then channel:collect(bytes) end
  channel.ending, channel.printed = message.lost or message.ending, message.printed or ""
end

---Hands what the relay has brought to the workers' channels.
---@param now number
function Cluster:step(now)
  for message, blobs in self.relay.receive, self.relay do
    self:hear(message, blobs and blobs.bytes)
  end
  if self.relay:is_finished() then
    errors.missing("lost Ray at %s: its driver %s\n%s", self.address, self.relay.ending, self.relay.printed:sub(-1000))
  elseif not self.resources and now > self.deadline then
    errors.missing("cannot use Ray at %s: it did not answer in %d s\n%s", self.address, CONNECTING_SECONDS,
      self.relay.printed:sub(-1000))
  end
end

---Gives the relay a moment to clear up on the nodes.
function Cluster:close()
  local deadline = Stopwatch.now() + LEAVING_SECONDS
  self.relay:send({ op = "leave" })
  while self.resources and not self.relay.ending and Stopwatch.now() < deadline do
    Process.wait()
  end
  self.relay:close()
  files.remove_tree(self.folder)
end

return Cluster
