-- The arguments and the grid of an Inductor kernel, from the bridge's description to a launch.
local cache = require("kscript.base.cache")
local config = require("kscript.data.config")
local dtype = require("kscript.data.dtype")
local fill = require("kscript.data.fill")
local formula = require("kscript.data.formula")
local layout = require("kscript.data.layout")
local triton = require("kscript.compilers.triton.build")
local util = require("kscript.base.util")

---@class ks.InductorLaunch
---@field setup ks.Setup
---@field parameters table<any, any>
---@field digest fun(): string a hash of its arguments
---@field private grids table[]
---@field private deciding string[] the params that choose among the grids
---@field private scratch ks.Scratch its workspace and semaphores, which belong to one config's run
---@field private params ks.Param[]
local Launch = {}
Launch.__index = Launch

local NOT_FINITE = { inf = math.huge, ["-inf"] = -math.huge, nan = 0 / 0 }

---@param described table
---@return string? # why it cannot be launched
function Launch.why_unsupported(described)
  for _, argument in ipairs(described.arguments or {}) do
    if not dtype.named_by("triton", argument.type) then
      return ("%s has the type %s, which kscript lacks"):format(argument.name, argument.type)
    end
  end
  return described.unsupported
end

---@param argument table a tensor
---@param name string its dtype
---@param storage integer
---@return ks.View
local function view_of(argument, name, storage)
  local view = {
    name = argument.name,
    role = argument.role,
    storage = storage,
    dtype = name,
    shape = argument.shape,
    strides = argument.strides,
    offset = argument.offset,
    fill = argument.fill,
    partial = true, -- a kernel may write only part of a buffer, as the one for each input of a concatenation does
  }
  if view.role == "input" or view.role == "inout" then view.fill = view.fill or fill.default(name) end
  local loose = argument.tolerance
  view.tolerance = loose and { rtol = (dtype.get(name).rtol or 0) * loose.widen, mismatches = loose.mismatches }
  return view
end

---@param argument table a tensor
---@param name string its dtype
---@param owner ks.Setup|ks.Scratch
---@param storage_of table<integer, integer> the owner's storage for each of the bridge's
---@return ks.View
local function add_view(argument, name, owner, storage_of)
  local storage = storage_of[argument.storage] or #owner.storages + 1
  storage_of[argument.storage] = storage
  local view = view_of(argument, name, storage)
  owner.storages[storage] = math.max(owner.storages[storage] or 0, layout.end_offset(view))
  table.insert(owner.views, view)
  return view
end

---A kernel has its indexing in its code, so all that it sees of a dense tensor is where that starts and ends.
---Hashing such a tensor as a flat one gives launches that differ only in its shape the same digest.
---@param param ks.Param
---@return ks.Param
local function flattened(param)
  local view = param.pointer
  if not view or param.is_descriptor then return param end
  local fill_follows_shape = view.fill and (view.fill.kind == "cycle" or view.fill.blob)
  if fill_follows_shape or not layout.is_dense(view) then return param end
  return { pointer = util.merge(view, { shape = { layout.count(view.shape) }, strides = { 1 } }) }
end

---Fills in `params`, `parameters`, and the storages and views of `setup` and `scratch`.
---@private
---@param arguments table[] as the bridge describes them
function Launch:add_arguments(arguments)
  local storage_of = { [self.setup] = {}, [self.scratch] = {} }
  for i, argument in ipairs(arguments) do
    local name = assert(dtype.named_by("triton", argument.type))
    local value -- a scalar's number, a tensor's view, or false for scratch
    if argument.storage then
      local is_scratch = argument.role == "scratch"
      local owner = is_scratch and self.scratch or self.setup
      local view = add_view(argument, name, owner, storage_of[owner])
      self.params[i] = { pointer = view, is_descriptor = argument.is_descriptor or nil }
      value = not is_scratch and view
    else
      value = NOT_FINITE[argument.value] or argument.value
      self.params[i] = dtype.param(name, value)
    end
    self.parameters[i] = value
    self.parameters[argument.name] = value
  end
end

---@package
---@return string
function Launch:hash_arguments()
  return cache.key({ util.map(self.params, flattened), self.setup.storages, self.scratch.storages })
end

---@param described table
---@return ks.InductorLaunch
function Launch.new(described)
  local self = setmetatable({ grids = described.grids, parameters = {}, params = {} }, Launch)
  self.setup = { storages = {}, views = {}, check = "default" }
  if described.traffic.read == 0 then self.setup.reads_nothing = true end
  self.scratch = { storages = {}, views = {} }
  self:add_arguments(described.arguments)
  self.deciding = util.filter(util.sorted_keys(self.grids[1].when), function(name)
    return described.space.axes[name]
  end)
  self.digest = util.once(function()
    return self:hash_arguments()
  end)
  return self
end

---@param known table<string, string>
---@return table<string, string> # those of them that its tensors are filled from
function Launch:blobs(known)
  local blobs = {}
  for _, view in ipairs(self.setup.views) do
    local name = view.fill and view.fill.blob
    if name then blobs[name] = known[name] end
  end
  return blobs
end

---@param c ks.Config
---@return integer[]
function Launch:grid(c)
  local applying = util.filter(self.grids, function(grid)
    return config.agree(c, grid.when, self.deciding)
  end)
  return util.map(applying[1].sizes, function(expression)
    return formula.evaluate(expression, c)
  end)
end

---@param c ks.Config
---@param facts ks.Facts
---@return ks.Launch
function Launch:lower(c, facts)
  local scratch = util.plain(self.scratch)
  local step = triton.step(facts, 1, self:grid(c), self.params, scratch)
  return { steps = { step }, scratch = scratch, constants = {} }
end

---@param c ks.Config
---@return table # all of its launch that is known before compiling
function Launch:outline(c)
  return { self:grid(c), self.digest() }
end

return Launch
