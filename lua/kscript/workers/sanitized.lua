-- The program that compute-sanitizer watches: one launch of one config. Each storage is an allocation of its own
-- size, with no guards, and outputs are left unwritten, so that the tools see what is out of bounds or uninitialised.
local core = require("kscript.core")
local device = require("kscript.gpu.device")
local files = require("kscript.base.files")
local fill = require("kscript.data.fill")
local frames = require("kscript.base.frames")
local LoadedLaunch = require("kscript.gpu.loaded_launch")
local util = require("kscript.base.util")

---What a loaded launch needs of a workspace.
---@class ks.BareWorkspace
---@field live ks.RawBuffer[] by storage
local Bare = {}
Bare.__index = Bare

---@param data { storages: integer[], views: ks.View[], positive: boolean? }
---@param blobs table<string, string>
---@return ks.BareWorkspace
function Bare.new(data, blobs)
  local self = setmetatable({}, Bare)
  self.live = util.map(data.storages, function(bytes)
    return core.buffer("u8", { bytes })
  end)
  for _, view in ipairs(data.views) do
    if view.fill then fill.argument(self:at(self.live, view), view, blobs, data.positive) end
  end
  return self
end

---@param storages ks.RawBuffer[]
---@param view ks.View
---@return ks.RawBuffer
function Bare.at(_, storages, view)
  return storages[view.storage]:view(view.dtype, view.shape, view.strides, view.offset)
end

---@param data { storages: integer[], views: ks.View[], positive: nil }
---@return ks.BareWorkspace
function Bare.new_scratch(_, data)
  return Bare.new(data, {})
end

---There is nothing to reset, because the kernel is launched only once.
function Bare.reset() end

---@param path string a frame: the device's `index`, the `setup`, the `launch` and its `cubins`
return function(path)
  local job, blobs = frames.decode(assert(files.read(path)))
  device.open(job.index)
  device.need_support()
  local workspace = Bare.new(job.setup, blobs) --[[@as ks.Workspace]]
  local loaded = LoadedLaunch.new(workspace, job.launch)
  loaded:load_blobs(job.cubins, blobs)
  loaded:queue()
  core.synchronize()
end
