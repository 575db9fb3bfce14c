-- Calling a module's kernel in this process, on arguments that the recipe holds.
local Buffer = require("kscript.gpu.buffer")
local Compilers = require("kscript.workers.compile_queue")
local config = require("kscript.data.config")
local device = require("kscript.gpu.device")
local errors = require("kscript.base.errors")
local kernel_type = require("kscript.data.kernel")
local LoadedLaunch = require("kscript.gpu.loaded_launch")
local Runner = require("kscript.runner")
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

---@param kernel ks.Kernel
---@return table # buffers and numbers, by position and by name
function call.arguments(kernel)
  local lowering = kernel_type.lowering(kernel)
  kernel_type.runnable(kernel)
  device.need_support()
  local setup, blobs = lowering.setup()
  local workspace, args, buffers = Workspace.new(setup), {}, {}
  workspace:fill(blobs)
  workspace:reset()
  local function hold(value)
    if type(value) ~= "table" then return value end
    if not util.whole(value.storage) then -- a struct's values, or a record's fields
      local held = {}
      for key, part in pairs(value) do
        held[key] = hold(part)
      end
      return held
    end
    buffers[value] = buffers[value]
      or Buffer.wrap(workspace:at(workspace.live, value), { name = value.name, role = value.role })
    return buffers[value]
  end
  for key, value in pairs(lowering.parameters()) do
    args[key] = hold(value)
  end
  states[args] = { kernel = kernel, workspace = workspace, loaded = {} }
  return setmetatable(args, Held)
end

---@param state ks.CallState
---@param c ks.Config
---@return ks.LoadedLaunch
local function load(state, c)
  local plan = kernel_type.lowering(state.kernel).plan(c, device.open())
  local built = Runner.compile(plan.builds) or errors.interrupted()
  local loaded = LoadedLaunch.new(state.workspace, plan.lower(kernel_type.facts_of(state.kernel, c, plan, built)))
  loaded:load(util.map(built, Compilers.cubin))
  return loaded
end

---@param kernel ks.Kernel
---@param args table
---@param given? ks.Config
---@return ks.LoadedLaunch
function call.loaded(kernel, args, given)
  local state = state_of(args)
  if state.kernel ~= kernel then errors.blame("these are the arguments of %s", state.kernel.name) end
  local key = config.key(given or kernel.default)
  state.loaded[key] = state.loaded[key] or load(state, kernel_type.runnable(kernel, given))
  return state.loaded[key]
end

---Queues the kernel, and returns without waiting for it.
---@param kernel ks.Kernel
---@param args table
---@param given? ks.Config
function call.call(kernel, args, given)
  call.loaded(kernel, args, given):queue()
end

return call
