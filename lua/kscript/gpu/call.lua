-- Calling a module's kernel in this process, on arguments that the recipe holds.
local Buffer = require("kscript.gpu.buffer")
local built = require("kscript.compilers.built")
local config = require("kscript.data.config")
local device = require("kscript.gpu.device")
local errors = require("kscript.base.errors")
local kernel_type = require("kscript.data.kernel")
local LoadedLaunch = require("kscript.gpu.loaded_launch")
local util = require("kscript.base.util")
local Workspace = require("kscript.gpu.workspace")

local call = {}

---@class ks.CallState
---@field kernel ks.Kernel
---@field workspace ks.Workspace
---@field loaded table<string, ks.LoadedLaunch> by config

---@type table<table, ks.CallState> of the arguments that are open
local states = setmetatable({}, { __mode = "k" })

---@param args any
---@return ks.CallState
local function state_of(args)
  return states[args] or errors.blame("expected what kernel:arguments() returned, and not yet closed")
end

local Held = { __name = "kscript.Arguments" }
Held.__index = Held
call.Arguments = Held

function Held:reset()
  state_of(self).workspace:reset()
end

function Held:close()
  local state = states[self]
  if not state then return end
  states[self] = nil
  device.synchronize()
  for _, loaded in pairs(state.loaded) do
    loaded:close()
  end
  state.workspace:close()
end
Held.__close = Held.close

---@param value any one of a kernel's parameters
---@param workspace ks.Workspace
---@param buffers table<ks.View, ks.Buffer> those made so far, since a view may have a name and a position
---@return any # with buffers in place of its views
local function with_buffers(value, workspace, buffers)
  if type(value) ~= "table" then return value end
  if util.whole(value.storage) then
    local labels = { name = value.name, role = value.role }
    buffers[value] = buffers[value] or Buffer.wrap(workspace:at(workspace.live, value), labels)
    return buffers[value]
  end
  local parts = {} -- a struct's values, or a record's fields
  for key, part in pairs(value) do
    parts[key] = with_buffers(part, workspace, buffers)
  end
  return parts
end

---@param kernel ks.Kernel
---@return table # buffers and numbers, by position and by name
function call.arguments(kernel)
  kernel_type.config_to_run(kernel)
  device.need_support()
  local runnable = kernel_type.runnable(kernel)
  local setup, blobs = runnable.setup()
  local workspace = Workspace.new(setup)
  workspace:fill(blobs)
  workspace:reset()
  local args = {}
  local buffers = {}
  for key, value in pairs(runnable.parameters()) do
    args[key] = with_buffers(value, workspace, buffers)
  end
  states[args] = { kernel = kernel, workspace = workspace, loaded = {} }
  return setmetatable(args, Held)
end

---@param state ks.CallState
---@param c ks.Config
---@param compile ks.Compile
---@return ks.LoadedLaunch
local function load(state, c, compile)
  local plan = kernel_type.runnable(state.kernel).plan(c, device.open())
  local all = compile(plan.builds) or errors.interrupted()
  local loaded = LoadedLaunch.new(state.workspace, built.launch(state.kernel, c, plan, all))
  loaded:load(util.map(all, built.cubin))
  return loaded
end

---@param kernel ks.Kernel
---@param args table
---@param given ks.Config?
---@param compile ks.Compile for a config's first use
---@return ks.LoadedLaunch
function call.loaded(kernel, args, given, compile)
  local state = state_of(args)
  if state.kernel ~= kernel then errors.blame("these are the arguments of %s", state.kernel.name) end
  local key = config.key(given or kernel.default)
  state.loaded[key] = state.loaded[key] or load(state, kernel_type.config_to_run(kernel, given), compile)
  return state.loaded[key]
end

return call
