-- The tensors of a captured launch as a kernel's buffers: their roles, their fills, and how closely they are checked.
local dtype = require("kscript.data.dtype")
local errors = require("kscript.base.errors")
local fill = require("kscript.data.fill")
local layout = require("kscript.data.layout")
local util = require("kscript.base.util")

local ZEROS = { kind = "bits", bits = 0 }
local SUMMED_MISMATCHES = 1e-4 -- of the integers that are rounded or chosen from sums
local NARROW_ATOMICS = { widen = 4, mismatches = 0.01 } -- each update of a 16-bit float rounds, in any order
local ANY_VALUES = { mismatches = 1 }

---@class ks.JitArguments
---@field setup ks.Setup
---@field scratch ks.Scratch
---@field views table<string, ks.View> by name
---@field read integer bytes
---@field written integer
---@field notes string[]

---@param launch ks.JitLaunch
---@param tensor ks.JitTensor
---@return boolean # whether no other argument overlaps it
local function is_alone(launch, tensor)
  for _, other in pairs(launch.tensors) do
    if other ~= tensor and other.storage == tensor.storage then return false end
  end
  return true
end

---What the config in use does with a tensor stands for all configs. One that it leaves alone may be the workspace of
---another, as in a matmul that can split its sum.
---@param launch ks.JitLaunch
---@param name string
---@param zeroed string[] by the pre_hook of the config in use
---@return "input"|"output"|"inout"|"scratch"
local function role_of(launch, name, zeroed)
  local tensor = launch.tensors[name]
  if util.find(zeroed, name) then return "output" end -- so a config that needs the hook, and lacks it, fails
  if tensor.is_written then
    local is_kept = util.find(launch.reset_to_zero or {}, name) or util.find(launch.restore_value or {}, name)
    return (tensor.is_read or is_kept) and "inout" or "output"
  end
  local has_data = tensor.contents and tensor.contents.blob
  local may_be_workspace = launch.configs and not tensor.is_read and not has_data and is_alone(launch, tensor)
  return may_be_workspace and "scratch" or "input"
end

---@param launch ks.JitLaunch
---@param name string
---@param notes string[]
---@return ks.Fill
local function fill_of(launch, name, notes)
  local tensor = launch.tensors[name]
  local contents = tensor.contents
  if util.find(launch.reset_to_zero or {}, name) then return ZEROS end
  if not contents then
    local is_float = dtype.is_float(tensor.dtype)
    if tensor.is_read and layout.count(tensor.shape) > 0 then
      local made_up = is_float and "random values" or "zeros"
      table.insert(notes, ("%s holds %s, as the launch was first seen inside a CUDA graph"):format(name, made_up))
    end
    return is_float and fill.default(tensor.dtype) or ZEROS
  end
  if contents.kind == "integers" and tensor.is_read then
    local note = "%s was past --input-limit, so it holds random integers from %d to %d"
    table.insert(notes, note:format(name, contents.low, contents.high))
  elseif contents.kind == "quantiles" and tensor.is_past_limit then
    table.insert(notes, ("%s was past --input-limit, so it holds random values in no order"):format(name))
  end
  return contents
end

---Right configs add in different orders. Where tensor cores do the adding, or a value is rounded to 16 bits on the
---way, even an output of 32 bits differs as a 16-bit one does.
---@param launch ks.JitLaunch
---@param tensor ks.JitTensor
---@return ks.Tolerance?
local function tolerance_of(launch, tensor)
  local arithmetic = launch.arithmetic
  local own = dtype.get(tensor.dtype)
  if not own.rtol then return arithmetic.sums and { mismatches = SUMMED_MISMATCHES } or nil end
  if tensor.is_atomic and own.size <= 2 then
    return { rtol = own.rtol * NARROW_ATOMICS.widen, mismatches = NARROW_ATOMICS.mismatches }
  end
  if not arithmetic.uses_tensor_cores then return nil end
  local narrowest = dtype.get(arithmetic.rounds_to_bf16 and "bf16" or "f16")
  return { rtol = math.max(own.rtol, narrowest.rtol) }
end

---@param arguments ks.JitArguments
---@param view ks.View
---@param storage_of table<table, table<integer, integer>> for the setup and the scratch, by the capture's storage
local function add_view(arguments, view, storage_of)
  local owner = view.role == "scratch" and arguments.scratch or arguments.setup
  local storage = storage_of[owner][view.storage] or #owner.storages + 1
  storage_of[owner][view.storage] = storage
  view.storage = storage
  owner.storages[storage] = math.max(owner.storages[storage] or 0, layout.end_offset(view))
  table.insert(owner.views, view)
  arguments.views[view.name] = view
end

---Arguments that are the same memory count once.
---@param launch ks.JitLaunch
---@return integer read
---@return integer written
local function bytes_of(launch)
  local read, written = 0, 0
  local has_read = {}
  for _, tensor in pairs(launch.tensors) do
    local bytes = layout.bytes(tensor)
    local place = ("%d %d %d"):format(tensor.storage, tensor.offset, bytes)
    if tensor.is_read and not has_read[place] then
      has_read[place] = true
      read = read + bytes
    end
    if tensor.is_written then
      written = written + (tensor.written and tensor.written * dtype.get(tensor.dtype).size or bytes)
    end
  end
  return read, written
end

---@param launch ks.JitLaunch
---@param entry ks.Definition from params.lua, with a `scratch`
local function check_scratch(launch, entry)
  local names = util.map(launch.parameters, function(parameter)
    return parameter.name
  end)
  for _, name in ipairs(entry.spec.scratch) do
    local parameter = launch.parameters[util.find(names, name)]
    if not parameter then
      entry:fail("scratch", "%s has no argument '%s'; %s", launch.name, name, errors.suggest(name, names))
    elseif not launch.tensors[name] and parameter.constant ~= "None" then -- another launch may pass a tensor for None
      entry:fail("scratch", "scratch lists tensors, and %s is not one", name)
    end
  end
  for name, tensor in pairs(launch.tensors) do
    if tensor.is_written and not util.find(entry.spec.scratch, name) then return end
  end
  entry:fail("scratch", "scratch leaves %s with no output to check", launch.name)
end

---@param launch ks.JitLaunch
---@param zeroed string[] by the pre_hook of the config in use
---@param entry? ks.Definition from params.lua
---@return ks.JitArguments
return function(launch, zeroed, entry)
  local spec = entry and entry.spec or {}
  if entry and spec.scratch then check_scratch(launch, entry) end
  local arguments = { views = {}, notes = {}, scratch = { storages = {}, views = {} } }
  arguments.setup = { storages = {}, views = {}, check = "default" }
  arguments.read, arguments.written = bytes_of(launch)
  if arguments.read == 0 then arguments.setup.reads_nothing = true end
  local storage_of = { [arguments.setup] = {}, [arguments.scratch] = {} }
  for _, parameter in ipairs(launch.parameters) do
    local name = parameter.name
    local tensor = launch.tensors[name]
    if tensor then
      local view = { name = name, role = role_of(launch, name, zeroed), storage = tensor.storage, dtype = tensor.dtype,
        shape = tensor.shape, strides = tensor.strides, offset = tensor.offset, partial = true }
      if util.find(spec.scratch or {}, name) then
        view.role = "inout" -- the kernel may need its first contents
        view.tolerance = ANY_VALUES
        table.insert(arguments.notes, ("%s is not checked, as params.lua calls it scratch"):format(name))
      elseif tensor.is_written then
        view.tolerance = util.merge(tolerance_of(launch, tensor), spec.tolerance)
      end
      if view.role ~= "output" then view.fill = fill_of(launch, name, arguments.notes) end
      add_view(arguments, view, storage_of)
    end
  end
  return arguments
end
