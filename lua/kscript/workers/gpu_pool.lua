-- A run's GPUs: which model it measures on, which of them are left, and which gets what.
local errors = require("kscript.base.errors")
local Gpu = require("kscript.workers.gpu_worker")
local log = require("kscript.base.log")
local Process = require("kscript.base.process")
local Stopwatch = require("kscript.base.stopwatch")
local util = require("kscript.base.util")

---@class ks.Gpus
---@field device? ks.Device the model, once that is settled
---@field all ks.Gpu[] once they have been started
---@field usable ks.Gpu[]
---@field measuring ks.Stopwatch
---@field private options ks.RunnerOptions
---@field private cluster? ks.Cluster
---@field private ledger ks.Ledger
---@field private is_wanted? boolean something is to be measured
local Gpus = {}
Gpus.__index = Gpus

---@param options ks.RunnerOptions
---@param cluster? ks.Cluster
---@param ledger ks.Ledger
---@return ks.Gpus
function Gpus.new(options, cluster, ledger)
  local self = { options = options, cluster = cluster, ledger = ledger, all = {}, usable = {} }
  self.measuring = Stopwatch.new()
  return setmetatable(self, Gpus)
end

---@param device ks.Device
---@return string # the same for GPUs whose times can be held against each other
function Gpus.model_of(device)
  return ("%s (%s, %s SMs, %s bytes of L2)"):format(device.name, device.arch, device.sm_count, device.l2_bytes)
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
function Gpus:start()
  local options = self.options
  if options.cache_only and options.gpu and not self.device then
    local store = self.ledger:store()
    self.device = named(store:gpus(), options.gpu) or errors.missing(
      "--cache-only: nothing in %s was measured on '%s'; its GPUs are: %s", store.path, options.gpu,
      names_of(store:gpus()))
  end
  if not (self.device or self.all[1]) then self:enlist() end
end

---Gets the workers going while the recipe is still asking for configs.
---@param may_be_stored any
function Gpus:expect(may_be_stored)
  local options = self.options
  if options.compile_only or options.cache_only then return end
  if not (self.all[1] or self.cluster) then self:enlist() end
  self.is_wanted = self.is_wanted or not may_be_stored
end

---Has every GPU made ready for work.
function Gpus:warm_up()
  self.is_wanted = true
end

---Ends this machine's workers, unless something is to be measured. CUDA takes a tenth of a second or more to let a
---process go, which a run that only reads the store would otherwise wait for at its end.
function Gpus:rest()
  if not (self.is_wanted or self.cluster) then util.map(self.usable, Gpu.stop) end
end

---@private
function Gpus:enlist()
  local devices = self.options.devices
  local places = self.cluster and self.cluster:places("gpu", devices and #devices)
  for i, place in ipairs(places or {}) do
    self.all[i] = Gpu.new(self.options, place, i - 1)
  end
  for i, number in ipairs(not self.cluster and devices or {}) do
    self.all[i] = Gpu.new(self.options, { start = Process.worker }, number)
  end
  self.usable = util.merge(self.all)
  util.map(self.all, Gpu.start)
end

---The first GPU decides. Ray may be slow to place one, so there it is the first to answer.
---@private
function Gpus:settle()
  local known, wanted = {}, self.options.gpu
  for _, gpu in ipairs(self.usable) do
    known[#known + 1] = gpu.device
  end
  local is_complete = known[1] and #known == #self.usable
  if not (is_complete or self.cluster) then return end
  self.device = (wanted and { named(known, wanted) } or known)[1]
  if is_complete and not self.device then
    errors.missing("--gpu %s: there is no such GPU here, only %s", wanted, names_of(known))
  end
end

---@private
---@param gpu ks.Gpu
function Gpus:drop(gpu)
  local reason = assert(gpu.lost)
  table.remove(self.usable, util.find(self.usable, gpu))
  if not self.usable[1] and self.options.cache_only then
    errors.missing("--cache-only needs a GPU, or --gpu with the name of one in the store: %s",
      names_of(self.ledger:store():gpus()))
  end
  if not self.usable[1] or reason.code == errors.BAD_INPUT then error(reason) end
  local node = gpu.place.node and " on " .. gpu.place.node or ""
  log.warn("GPU %d%s is left out, and the others take its work: %s", gpu.number, node, reason.message)
end

---@param now number
function Gpus:step(now)
  for _, gpu in ipairs(util.merge(self.usable)) do
    gpu:step(now)
    if gpu.lost then self:drop(gpu) end
  end
  if not self.device then self:settle() end
  for _, gpu in ipairs(self.device and self.usable[2] and util.merge(self.usable) or {}) do
    if gpu.device and Gpus.model_of(gpu.device) ~= Gpus.model_of(self.device) then
      gpu:lose(errors.new(errors.FAILED, "it is a %s, whose times cannot be ranked with those of a %s; --gpu chooses",
        Gpus.model_of(gpu.device), Gpus.model_of(self.device)))
      self:drop(gpu)
    end
  end
end

---A kernel that no GPU holds comes first. Failing that, an idle GPU helps with one that another has set up.
---@private
---@param gpu ks.Gpu
---@param sessions ks.Session[]
---@return ks.Session?
function Gpus:next_for(gpu, sessions)
  local is_held, shared = {}, nil
  for _, other in ipairs(self.usable) do
    local held = other.holding or other.suspect
    if held then is_held[held] = true end
  end
  for _, session in ipairs(sessions) do
    if session.unfinished > 0 and session:has_work(gpu) then
      if not is_held[session] then return session end
      shared = shared or session.is_prepared and session or nil
    end
  end
  return not gpu:is_busy() and shared or nil
end

---Each GPU drains the kernel that it holds before it moves to another.
---@param sessions ks.Session[]
function Gpus:feed(sessions)
  for _, gpu in ipairs(self.usable) do
    if self.is_wanted then gpu:open() end
    while gpu:has_room() and gpu.holding and gpu.holding:has_work(gpu) do
      gpu.holding:feed(gpu)
    end
  end
  local busy = 0
  for _, gpu in ipairs(self.usable) do
    local chosen = gpu:has_room() and self:next_for(gpu, sessions)
    if chosen then chosen:feed(gpu) end
    busy = busy + (gpu:is_busy() and 1 or 0)
  end
  self.measuring:set(busy)
end

---@return boolean # whether a result needs to say which GPU it is from
function Gpus:are_several()
  return self.all[2] ~= nil or self.cluster ~= nil
end

---@return integer # how often a config was run to be checked and timed
function Gpus:measured()
  local count = 0
  for _, gpu in ipairs(self.all) do
    count = count + gpu.measured
  end
  return count
end

---@return table[]? # for a report
function Gpus:describe()
  return self:are_several() and util.map(self.all, function(gpu)
    return { device = gpu.number, name = gpu.device and gpu.device.name, node = gpu.place.node, measured = gpu.measured,
      left_out = gpu.lost and gpu.lost.message }
  end) or nil
end

---Kills the workers without waiting for them.
function Gpus:stop()
  util.map(self.all, Gpu.stop)
  self.measuring:set(0)
end

function Gpus:close()
  util.map(self.all, Gpu.close)
end

return Gpus
