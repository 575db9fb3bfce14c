-- One config's launch, made ready to run: its code loaded, scratch allocated and arguments packed.
local core = require("kscript.core")
local host_libraries = require("kscript.gpu.host_libraries")
local util = require("kscript.base.util")
local uv = require("luv")

---@class ks.LoadedLaunch
---@field steps table[] for core.launch
---@field scratch? ks.Workspace
---@field workspace ks.Workspace
---@field seconds number that its last `run` took
---@field is_host? boolean it calls a host function
---@field private launch ks.Launch
---@field private programs any[] cubins, or a host function's library
---@field private owned { close: fun(self) }[] what its arguments refer to, besides the workspaces
local LoadedLaunch = {}
LoadedLaunch.__index = LoadedLaunch

---@param workspace ks.Workspace
---@param launch ks.Launch
---@return ks.LoadedLaunch # with nothing loaded yet, so that the caller can close it even if `load` fails halfway
function LoadedLaunch.new(workspace, launch)
  local self = { workspace = workspace, launch = launch, is_host = launch.is_host, programs = {}, owned = {} }
  return setmetatable(self, LoadedLaunch)
end

---@private
---@param view ks.View
---@return ks.RawBuffer
function LoadedLaunch:buffer(view)
  local owner = view.role == "scratch" and self.scratch or self.workspace
  return owner:at(owner.live, view)
end

---@param hex string
---@return string
local function bytes_of_hex(hex)
  local bytes = hex:gsub("..", function(digits)
    return string.char(tonumber(digits, 16))
  end)
  return bytes
end

---@private
---@param pointers ks.Param[]
---@return string # the address of an array that holds them
function LoadedLaunch:pack_pointers(pointers)
  local addresses = util.map(pointers, function(pointer)
    return self:pack(pointer)
  end)
  local array = core.buffer("u64", { #addresses })
  table.insert(self.owned, array)
  core.write(array, table.concat(addresses))
  return ("<i8"):pack(array:address())
end

---@private
---@param param ks.Param
---@return string
function LoadedLaunch:pack_texture(param)
  local texture, bytes = core.texture(self:buffer(param.pointer), param.texture)
  table.insert(self.owned, texture)
  return bytes
end

---@private
---@param param ks.Param
---@return string
function LoadedLaunch:pack(param)
  if param.pointers then return self:pack_pointers(param.pointers) end
  if param.texture then return self:pack_texture(param) end
  if param.hex then return bytes_of_hex(param.hex) end
  if param.box then return core.tensor_map(self:buffer(param.pointer), param.box, param.swizzle) end
  if param.pointer then return ("<i8"):pack(self:buffer(param.pointer):address()) end
  return util.pack_fields(param.fields, param.size, function(value)
    return self:pack(value)
  end)
end

---@private
---@param value ks.Param
---@return string # what a `__constant__` variable is set to: a buffer's contents, and not its address
function LoadedLaunch:pack_constant(value)
  local is_buffer = value.pointer and not (value.box or value.texture)
  if is_buffer then return core.read(self:buffer(value.pointer)) end
  return self:pack(value)
end

---@private
---@param step ks.Step
---@return table # for core.launch
function LoadedLaunch:load_step(step)
  local params = util.map(step.params, function(param)
    return self:pack(param)
  end)
  local func = self.programs[step.program]:find(step.symbol)
  local has_shared = self.is_host or step.shared + func:facts().shared > 0
  return util.merge(step, { func = func, params = params, has_shared = has_shared })
end

---A set-up sees the arguments as the function will, and whatever it writes to them is undone.
---@private
function LoadedLaunch:set_up()
  if self.scratch then self.scratch:reset() end
  core.launch(self:load_step(self.launch.setup))
  core.synchronize()
  self.workspace:reset()
end

---@param cubins string[]
function LoadedLaunch:load(cubins)
  for i, cubin in ipairs(cubins) do
    self.programs[i] = self.is_host and host_libraries.open(cubin) or core.load(cubin)
  end
  if self.launch.scratch.views[1] then self.scratch = self.workspace:new_scratch(self.launch.scratch) end
  self.steps = util.map(self.launch.steps, function(step)
    return self:load_step(step)
  end)
  if self.launch.setup then self:set_up() end
end

---@param hashes string[] of its cubins
---@param blobs table<string, string> by hash
function LoadedLaunch:load_blobs(hashes, blobs)
  local cubins = util.map(hashes, function(hash)
    return blobs[hash]
  end)
  self:load(cubins)
end

---@param shared_byte? integer what to fill shared memory with before each kernel starts
function LoadedLaunch:queue_steps(shared_byte)
  for _, step in ipairs(self.steps) do
    if shared_byte and step.has_shared then core.spoil_shared(shared_byte) end
    core.launch(step)
  end
end

---Queues one run on the arguments as they are, with fresh scratch.
---@param shared_byte? integer
function LoadedLaunch:queue(shared_byte)
  if self.scratch then self.scratch:reset() end
  for _, constant in ipairs(self.launch.constants) do
    local bytes = self:pack_constant(constant.value)
    self.programs[constant.program]:set(constant.symbol, bytes)
  end
  self:queue_steps(shared_byte)
end

---Runs once on the arguments as they are. Shared memory starts as zeros, so nothing depends on what ran before.
function LoadedLaunch:run()
  local start = uv.hrtime()
  self:queue(0)
  core.synchronize()
  self.seconds = (uv.hrtime() - start) / 1e9
end

---@return ks.RawBuffer[][]
function LoadedLaunch:restores()
  local restores = self.workspace:restores()
  if self.scratch then util.extend(restores, self.scratch:restores()) end
  return restores
end

function LoadedLaunch:close()
  for _, held in ipairs(util.extend(self.programs, self.owned)) do
    held:close()
  end
  self.programs = {}
  self.owned = {}
  if self.scratch then self.scratch:close() end
end
LoadedLaunch.__close = LoadedLaunch.close

return LoadedLaunch
