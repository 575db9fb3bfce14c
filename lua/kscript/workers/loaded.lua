-- One config's launch, made ready to run: its code loaded, scratch allocated and arguments packed.
local core = require("kscript.core")
local util = require("kscript.util")
local uv = require("luv")
local Workspace = require("kscript.workers.workspace")

---@class ks.Loaded
---@field steps table[] for core.launch
---@field scratch? ks.Workspace
---@field private workspace ks.Workspace
---@field private launch ks.Launch
---@field private programs ks.RawProgram[]
local Loaded = {}
Loaded.__index = Loaded

---@param workspace ks.Workspace
---@param launch ks.Launch
---@return ks.Loaded # empty, so that it can be closed whatever `load` gets to
function Loaded.new(workspace, launch)
  return setmetatable({ workspace = workspace, launch = launch, programs = {} }, Loaded)
end

---@private
---@param view ks.View
---@return ks.RawBuffer
function Loaded:buffer(view)
  local owner = view.role == "scratch" and self.scratch or self.workspace
  return owner:at(owner.live, view)
end

---@private
---@param param ks.Param
---@return string
function Loaded:pack(param)
  if param.hex then
    return (param.hex:gsub("..", function(digits)
      return string.char(tonumber(digits, 16))
    end))
  end
  if param.box then return core.tensor_map(self:buffer(param.pointer), param.box, param.swizzle) end
  if param.pointer then return ("<i8"):pack(self:buffer(param.pointer):address()) end
  local bytes = ""
  for _, field in ipairs(param.fields) do
    bytes = bytes .. ("\0"):rep(field.offset - #bytes) .. self:pack(field.value)
  end
  return bytes .. ("\0"):rep(param.size - #bytes)
end

---@param cubins string[]
function Loaded:load(cubins)
  for i, cubin in ipairs(cubins) do
    self.programs[i] = core.load(cubin)
  end
  if self.launch.scratch.views[1] then
    self.scratch = Workspace.new(self.launch.scratch, false)
    self.scratch:fill({})
  end
  self.steps = util.map(self.launch.steps, function(step)
    local params = util.map(step.params, function(param)
      return self:pack(param)
    end)
    return util.merge(step, { func = self.programs[step.program]:find(step.symbol), params = params })
  end)
end

---Queues one run on the arguments as they are, with fresh scratch.
function Loaded:queue()
  if self.scratch then self.scratch:reset() end
  for _, constant in ipairs(self.launch.constants) do
    local value = constant.value
    local bytes = value.pointer and not value.box and core.read(self:buffer(value.pointer)) or self:pack(value)
    self.programs[constant.program]:set(constant.symbol, bytes)
  end
  for _, step in ipairs(self.steps) do
    core.launch(step)
  end
end

---Runs once, from pristine buffers.
---@param after_reset? fun()
---@return number seconds
function Loaded:run(after_reset)
  self.workspace:reset()
  if after_reset then after_reset() end
  local start = uv.hrtime()
  self:queue()
  core.synchronize()
  return (uv.hrtime() - start) / 1e9
end

---@return string? # where it wrote that it should not have
function Loaded:stray_write()
  return self.workspace:stray_write() or self.scratch and self.scratch:stray_write() or nil
end

---@return ks.RawBuffer[][]
function Loaded:restores()
  return util.extend(self.workspace:restores(), self.scratch and self.scratch:restores() or {})
end

function Loaded:close()
  for _, program in ipairs(self.programs) do
    program:close()
  end
  if self.scratch then self.scratch:close() end
end
Loaded.__close = Loaded.close

return Loaded
