-- The GPU that this process uses, opened on first need.
local core = require("kscript.core")
local errors = require("kscript.base.errors")
local support = require("kscript.gpu.support")
local util = require("kscript.base.util")

local device = {}

---@class ks.Device
---@field index integer
---@field name string
---@field arch string such as "sm_90"
---@field memory integer bytes
---@field sm_count integer
---@field max_threads_per_sm integer
---@field warp_size integer
---@field peak_gbps number
---@field l2_bytes integer
---@field driver_version integer 1000 * major + 10 * minor, of CUDA

---@type ks.Device?
local current

---@return ks.Device[] devices
---@return string? reason why there are none
function device.list()
  local ok, count = pcall(core.device_count)
  if not ok then
    local reason = tostring(count)
    if reason:find("^libcuda.so.1: cannot open") then reason = "there is no NVIDIA driver (libcuda.so.1)" end
    return {}, reason
  end
  if count == 0 then return {}, "the NVIDIA driver sees no device" end
  local devices = {}
  for index = 0, count - 1 do
    devices[index + 1] = core.device_properties(index)
  end
  return devices
end

---@param gpu ks.Device
---@return string # the same for GPUs whose times can be held against each other
function device.model_of(gpu)
  return ("%s (%s, %s SMs, %s bytes of L2)"):format(gpu.name, gpu.arch, gpu.sm_count, gpu.l2_bytes)
end

---Describes a device without opening it.
---@param index integer
---@return ks.Device
function device.describe(index)
  local devices, reason = device.list()
  if reason then errors.missing("no GPU: %s. To compile without one, use --compile-only --arch sm_90", reason) end
  return devices[index + 1]
    or errors.input("there is no device %s: CUDA sees %s, numbered from 0", index, util.counted(#devices, "GPU"))
end

---@param index? integer
---@return ks.Device
function device.open(index)
  if not current or index then
    local chosen = device.describe(index or 0)
    core.device_open(chosen.index)
    current = util.freeze(chosen)
  end
  return current --[[@as ks.Device]]
end

---@return string? # of the open device, or else of the first
function device.arch()
  local gpu = current or device.list()[1]
  return gpu and gpu.arch
end

---Opens the device and loads kscript's own kernels.
device.need_support = util.once(function()
  for _, cubin in ipairs(support.cubins(device.open().arch)) do
    core.load_support(cubin)
  end
  return true
end)

---Waits for the GPU, if this process has opened one.
---@return string? # the fault that has ruined its context, if there was one
function device.fault()
  if not current then return nil end
  local alive, reason = pcall(core.synchronize)
  if not alive then return (tostring(reason):gsub(", from cuCtxSynchronize", "")) end
end

function device.synchronize()
  device.open()
  core.synchronize()
end

---@return integer bytes
function device.free_memory()
  device.open()
  return core.free_memory()
end

return device
