-- A run's GPUs: which model it measures on, which of them are left, and which gets what.
local device_type = require("kscript.gpu.device")
local errors = require("kscript.base.errors")
local GpuWorker = require("kscript.workers.gpu_worker")
local log = require("kscript.base.log")
local Process = require("kscript.base.process")
local Stopwatch = require("kscript.base.stopwatch")
local util = require("kscript.base.util")

---One kernel's work for the GPUs.
---@class ks.GpuClient
---@field is_prepared? boolean some GPU has set it up
---@field urgency fun(self): number
---@field expects_more fun(self): boolean whether some of its configs have yet to compile
---@field has_work fun(self, gpu: ks.GpuWorker): boolean whether that GPU can be given something
---@field send_next fun(self, gpu: ks.GpuWorker)

---@class ks.GpuPool
---@field device? ks.Device the model, once that is settled
---@field all ks.GpuWorker[] once they have been started
---@field usable ks.GpuWorker[]
---@field measuring ks.Stopwatch
---@field private options ks.RunnerOptions
---@field private cluster? ks.Cluster
---@field private store fun(): ks.RunStore
---@field private clients ks.GpuClient[] of the most urgent, the first gets a GPU first
---@field private is_wanted? boolean something is to be measured
local GpuPool = {}
GpuPool.__index = GpuPool

---@param options ks.RunnerOptions
---@param cluster? ks.Cluster
---@param store fun(): ks.RunStore
---@return ks.GpuPool
function GpuPool.new(options, cluster, store)
  local self = { options = options, cluster = cluster, store = store, all = {}, usable = {}, clients = {} }
  self.measuring = Stopwatch.new()
  return setmetatable(self, GpuPool)
end

---@param client ks.GpuClient
function GpuPool:add_client(client)
  table.insert(self.clients, client)
end

---@param client ks.GpuClient
function GpuPool:remove_client(client)
  -- A new list, since this can be called from inside a loop over the old one.
  self.clients = util.filter(self.clients, function(other)
    return other ~= client
  end)
end

---@param devices ks.Device[]
---@return string
local function names_of(devices)
  local names = {}
  for _, device in ipairs(devices) do
    names[device.name] = true
  end
  return next(names) and table.concat(util.sorted_keys(names), ", ") or "none"
end

---@param devices ks.Device[]
---@param wanted string
---@return ks.Device? # the first with that name, or with the only name that contains it
local function named(devices, wanted)
  local like = util.filter(devices, function(device)
    return device.name:lower():find(wanted:lower(), 1, true)
  end)
  for _, device in ipairs(like) do
    if device.name:lower() == wanted:lower() then return device end
  end
  local names = names_of(like)
  if like[1] and names ~= like[1].name then errors.input("--gpu %s fits several: %s", wanted, names) end
  return like[1]
end

---Begins to find out what the GPUs are. On Ray, that can begin only once it is connected.
function GpuPool:start()
  local wanted = self.options.gpu
  if self.options.store_only and wanted and not self.device then
    local stored = self.store():gpus()
    self.device = named(stored, wanted)
    if not self.device then
      local text = "--store-only: nothing in %s was measured on '%s'; its GPUs are: %s"
      errors.missing(text, self.store().path, wanted, names_of(stored))
    end
  end
  if not (self.device or self.all[1]) then self:enlist() end
end

---Gets the workers going while the recipe is still asking for configs.
---@param may_be_stored any
function GpuPool:expect(may_be_stored)
  if not (self.all[1] or self.cluster) then self:enlist() end
  self.is_wanted = self.is_wanted or not may_be_stored
end

---Has every GPU made ready for work.
function GpuPool:warm_up()
  self.is_wanted = true
end

---Has this machine's GPUs made ready at once, before the runner has any work.
function GpuPool:open()
  self:expect(false)
  util.map(self.usable, GpuWorker.open)
end

---Ends this machine's workers, unless something is to be measured. CUDA takes a tenth of a second or more to let a
---process go, which a run that only reads the store would otherwise wait for at its end.
function GpuPool:rest()
  if not (self.is_wanted or self.cluster) then util.map(self.usable, GpuWorker.stop) end
end

---@private
function GpuPool:enlist()
  local devices = self.options.devices
  if self.cluster then
    for i, place in ipairs(self.cluster:places("gpu", devices and #devices) or {}) do
      self.all[i] = GpuWorker.new(self.options, place, i - 1)
    end
  else
    for i, number in ipairs(devices --[[@as integer[] ]]) do
      self.all[i] = GpuWorker.new(self.options, { start = Process.worker }, number)
    end
  end
  self.usable = util.merge(self.all)
  util.map(self.all, GpuWorker.start)
end

---The first GPU decides. Ray may be slow to place one, so there it is the first to answer.
---@private
function GpuPool:settle()
  local wanted = self.options.gpu
  local known = {}
  for _, gpu in ipairs(self.usable) do
    known[#known + 1] = gpu.device
  end
  local is_complete = known[1] and #known == #self.usable
  if not (is_complete or self.cluster) then return end
  if wanted then
    self.device = named(known, wanted)
  else
    self.device = known[1]
  end
  if is_complete and not self.device then
    errors.missing("--gpu %s: there is no such GPU here, only %s", wanted, names_of(known))
  end
end

---@private
---@param gpu ks.GpuWorker
function GpuPool:drop(gpu)
  local reason = assert(gpu.lost)
  table.remove(self.usable, util.find(self.usable, gpu))
  if not self.usable[1] and self.options.store_only then
    errors.missing("--store-only needs a GPU, or --gpu with the name of one in the store: %s",
      names_of(self.store():gpus()))
  end
  if not self.usable[1] or reason.code == errors.BAD_INPUT then error(reason) end
  local node = gpu.place.node and " on " .. gpu.place.node or ""
  log.warn("GPU %d%s is left out, and the others take its work: %s", gpu.number, node, reason.message)
end

---@private
function GpuPool:drop_other_models()
  local chosen = device_type.model_of(self.device)
  for _, gpu in ipairs(util.merge(self.usable)) do
    local model = gpu.device and device_type.model_of(gpu.device)
    if model and model ~= chosen then
      local text = "it is a %s, whose times cannot be ranked with those of a %s; --gpu chooses"
      gpu:lose(errors.new(errors.FAILED, text, model, chosen))
      self:drop(gpu)
    end
  end
end

---@param now number
function GpuPool:step(now)
  for _, gpu in ipairs(util.merge(self.usable)) do
    gpu:step(now)
    if gpu.lost then self:drop(gpu) end
  end
  if not self.device then self:settle() end
  if self.device and self.usable[2] then self:drop_other_models() end
end

---Of two kernels, the one whose configs have all compiled goes first: the other would have to be set up twice.
---@param client ks.GpuClient
---@param other ks.GpuClient
---@return boolean
local function goes_before(client, other)
  if client:expects_more() ~= other:expects_more() then return other:expects_more() end
  return client:urgency() > other:urgency()
end

---A kernel that no GPU holds comes first. Failing that, an idle GPU helps with one that another has set up.
---@private
---@param gpu ks.GpuWorker
---@return ks.GpuClient?
function GpuPool:next_for(gpu)
  local is_held = {}
  for _, other in ipairs(self.usable) do
    local held = other.holding or other.suspect
    if held then is_held[held] = true end
  end
  local chosen, shared
  for _, client in ipairs(self.clients) do
    local has_work = client:has_work(gpu)
    if has_work and not is_held[client] then
      if not chosen or goes_before(client, chosen) then chosen = client end
    elseif has_work and client.is_prepared then
      shared = shared or client
    end
  end
  if not gpu:is_busy() then return chosen or shared end
  if chosen and not chosen:expects_more() then return chosen end
end

---Each GPU drains the kernel that it holds before it moves to another.
function GpuPool:hand_out_work()
  for _, gpu in ipairs(self.usable) do
    if self.is_wanted then gpu:open() end
    while gpu:has_room() and gpu.holding and gpu.holding:has_work(gpu) do
      gpu.holding:send_next(gpu)
    end
  end
  local busy = 0
  for _, gpu in ipairs(self.usable) do
    local chosen = gpu:has_room() and self:next_for(gpu)
    if chosen then chosen:send_next(gpu) end
    if gpu:is_busy() then busy = busy + 1 end
  end
  self.measuring:set(busy)
end

---@return boolean # whether a result needs to say which GPU it is from
function GpuPool:are_several()
  return self.all[2] ~= nil or self.cluster ~= nil
end

---@return integer # how often a config was run to be checked and timed
function GpuPool:measured()
  local count = 0
  for _, gpu in ipairs(self.all) do
    count = count + gpu.measured
  end
  return count
end

---@return table[]? # for a report
function GpuPool:describe()
  if not self:are_several() then return nil end
  return util.map(self.all, function(gpu)
    return {
      device = gpu.number,
      name = gpu.device and gpu.device.name,
      node = gpu.place.node,
      measured = gpu.measured,
      left_out = gpu.lost and gpu.lost.message,
    }
  end)
end

---Kills the workers without waiting for them.
function GpuPool:stop()
  util.map(self.all, GpuWorker.stop)
  self.measuring:set(0)
end

function GpuPool:close()
  util.map(self.all, GpuWorker.close)
end

return GpuPool
