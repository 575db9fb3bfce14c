-- One config's launch, made ready to run: its code loaded, scratch allocated and arguments packed.
local core = require("kscript.core")
local util = require("kscript.base.util")
local uv = require("luv")

---@class ks.LoadedLaunch
---@field steps table[] for core.launch
---@field scratch? ks.Workspace
---@field workspace ks.Workspace
---@field seconds number that its last `run` took
---@field private launch ks.Launch
---@field private programs ks.RawProgram[]
local LoadedLaunch = {}
LoadedLaunch.__index = LoadedLaunch

---@param workspace ks.Workspace
---@param launch ks.Launch
---@return ks.LoadedLaunch # with nothing loaded yet, so that the caller can close it even if `load` fails halfway
function LoadedLaunch.new(workspace, launch)
  return setmetatable({ workspace = workspace, launch = launch, programs = {} }, LoadedLaunch)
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
---@param param ks.Param
---@return string
function LoadedLaunch:pack(param)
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
  local is_buffer = value.pointer and not value.box
  if is_buffer then return core.read(self:buffer(value.pointer)) end
  return self:pack(value)
end

---@param cubins string[]
function LoadedLaunch:load(cubins)
  for i, cubin in ipairs(cubins) do
    self.programs[i] = core.load(cubin)
  end
  if self.launch.scratch.views[1] then self.scratch = self.workspace:new_scratch(self.launch.scratch) end
  self.steps = util.map(self.launch.steps, function(step)
    local params = util.map(step.params, function(param)
      return self:pack(param)
    end)
    local func = self.programs[step.program]:find(step.symbol)
    local shared_bytes = step.shared + func:facts().shared
    return util.merge(step, { func = func, params = params, has_shared = shared_bytes > 0 })
  end)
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
  for _, program in ipairs(self.programs) do
    program:close()
  end
  if self.scratch then self.scratch:close() end
end
LoadedLaunch.__close = LoadedLaunch.close

return LoadedLaunch
