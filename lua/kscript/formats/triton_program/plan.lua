-- Plans one config of a captured launch.
local dtype = require("kscript.data.dtype")
local triton = require("kscript.compilers.triton.build")
local util = require("kscript.base.util")
local zeroing = require("kscript.compilers.triton.zeroing")

local plan = {}

local NOT_FINITE = { inf = math.huge, ["-inf"] = -math.huge, nan = 0 / 0 }

---@param type_name string Triton's
---@return string? # the dtype of a scalar of that type
local function scalar_dtype(type_name)
  return type_name == "u1" and "bool" or dtype.named_by("triton", type_name)
end

---@param launch ks.JitLaunch
---@return string? # why it cannot be launched
function plan.why_unsupported(launch)
  if launch.unsupported then return launch.unsupported end
  for _, parameter in ipairs(launch.parameters) do
    if not (parameter.type == "constexpr" or launch.tensors[parameter.name] or scalar_dtype(parameter.type)) then
      return ("%s has the type %s, which kscript lacks"):format(parameter.name, parameter.type)
    end
  end
end

---@param parameter ks.JitParameter a scalar
---@return number|boolean
function plan.number_of(parameter)
  local value = parameter.value
  if type(value) ~= "string" then return value --[[@as number]] end
  if NOT_FINITE[value] then return NOT_FINITE[value] end
  local bits = 0 -- a u64 of 2^63 or more is text, and wraps around as Lua holds it
  for digit in value:gmatch("%d") do
    bits = 10 * bits + tonumber(digit)
  end
  return bits
end

---@param parameter ks.JitParameter
---@param arguments ks.JitArguments
---@return ks.Param
local function param_of(parameter, arguments)
  local view = arguments.views[parameter.name]
  if view then return { pointer = view, is_descriptor = parameter.type:find("^tensordesc") and true or nil } end
  if parameter.type == "constexpr" then return {} end
  local name = assert(scalar_dtype(parameter.type))
  local number = plan.number_of(parameter)
  if type(number) == "boolean" and name ~= "bool" then number = number and 1 or 0 end
  return dtype.param(name, number)
end

---@param parameter ks.JitParameter
---@return table # all of it that decides the code
local function specialised(parameter)
  local is_named_by_user = parameter.type == "constexpr" and not parameter.constant
  local compiled = { path = parameter.path, type = parameter.type, attributes = parameter.attributes }
  compiled.constant = parameter.constant
  if is_named_by_user then compiled.value = parameter.value end
  return compiled
end

---@param launch ks.JitLaunch
---@param changes ks.JitConfig
---@return ks.JitParameter[]
local function parameters_with(launch, changes)
  local changed = {}
  for _, parameter in ipairs(changes.parameters) do
    changed[parameter.name] = parameter
  end
  return util.map(launch.parameters, function(parameter)
    return changed[parameter.name] or parameter
  end)
end

---@param launch ks.JitLaunch
---@param source ks.TritonSource
---@param arguments ks.JitArguments
---@param changes ks.JitConfig
---@param arch string
---@return ks.Plan
function plan.new(launch, source, arguments, changes, arch)
  local parameters = parameters_with(launch, changes)
  local params = util.map(parameters, function(parameter)
    return param_of(parameter, arguments)
  end)
  local zeroed = util.map(changes.zeroed, function(name)
    return arguments.views[name]
  end)
  local builds = { triton.build(source, { captured = true, entry = launch.entry, arch = arch, values = {},
    arguments = util.map(parameters, specialised), options = changes.options }) }
  if zeroed[1] then builds[2] = zeroing.build(arch) end
  return {
    builds = builds,
    lower = function(facts)
      local scratch = util.plain(arguments.scratch)
      local steps = util.map(zeroed, function(view)
        return zeroing.step(facts[2], 2, view)
      end)
      table.insert(steps, triton.step(facts[1], 1, changes.grid, params, scratch))
      return { steps = steps, scratch = scratch, constants = {} }
    end,
    outline = function()
      return { changes.grid, changes.zeroed, params }
    end,
  }
end

return plan
