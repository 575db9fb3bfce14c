-- Reads a module.lua.
local Arguments = require("kscript.formats.lua.arguments")
local cache = require("kscript.base.cache")
local checking = require("kscript.formats.lua.checking")
local compilers = require("kscript.compilers")
local core = require("kscript.core")
local Definition = require("kscript.formats.lua.definition")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local kernel = require("kscript.data.kernel")
local Planner = require("kscript.formats.lua.plan")
local space_of = require("kscript.formats.lua.configs")
local util = require("kscript.base.util")
local uv = require("luv")
local watchdog = require("kscript.base.watchdog")

---@class ks.LuaOrigin
---@field format "lua"
---@field path string of the module.lua
---@field position integer in the list that it returns
---@field deadline number for the module's code, as it is read at any size

local REFERENCE_KEYS = { "entry", "launch", "source", "options", "arch", "defines", "constants" }

---A reference in the kernel's own source is compiled as the default config is.
---@param definition ks.Definition
---@return ks.Definition
local function reference_of(definition)
  local spec = definition.spec
  local given = spec.reference
  definition:check_keys(given, REFERENCE_KEYS, "reference")
  if type(given.launch) ~= "function" or not given.entry then
    definition:fail("reference", "a reference kernel needs an entry and a launch function")
  end
  local inherited = { defines = {} }
  if not given.source then
    for _, key in ipairs({ "source", "options", "arch", "defines", "constexprs", "constants" }) do
      inherited[key] = spec[key]
    end
  end
  return definition:with(util.merge(inherited, given, { name = spec.name }))
end

---@param definition ks.Definition
---@param key "bytes"|"flops"
---@param shape table
---@return number?
local function amount(definition, key, shape)
  local value = definition:evaluate(key, "number", shape)
  if value and not (value >= 0 and value < math.huge) then definition:fail(key, "%s must be a number >= 0", key) end
  return value
end

---Bytes that the module declares are split as its arguments' are.
---@param arguments ks.Arguments
---@param shape table
---@return number bytes
---@return number written
local function bytes_of(arguments, shape)
  local read, written = arguments:bytes()
  local bytes = amount(arguments.definition, "bytes", shape) or read + written
  local share_written = written / math.max(read + written, 1)
  return bytes, math.floor(bytes * share_written + 0.5)
end

---@param planner ks.Planner
---@param default ks.Config
---@return ks.Reference?
local function reference_kernel(planner, default)
  local definition = planner.definition
  if not checking.has_reference_kernel(definition.spec) then return nil end
  local own_planner = Planner.new(reference_of(definition), planner.arguments, planner.shape)
  return {
    plan = function(device)
      return own_planner:plan(default, device)
    end,
    blame = function(outcome)
      definition:fail("reference", "the reference kernel failed (%s): %s", outcome.status, outcome.message)
    end,
  }
end

---@param planner ks.Planner
---@param default ks.Config
---@return ks.Runnable
local function runnable_of(planner, default)
  local definition = planner.definition
  return {
    setup = function()
      return errors.guard(checking.setup, planner.arguments, planner.shape) -- it calls the fill functions
    end,
    plan = function(c, device)
      return planner:plan(c, device)
    end,
    parameters = function()
      return planner.arguments:parameters()
    end,
    reference = reference_kernel(planner, default),
    traced_as = function()
      return definition:evaluate("entry", "string", default, planner.shape)
    end,
    pin = planner.compiler.pin and function(configs, device)
      return planner:pin(configs, device)
    end,
    advice = {
      why_zero = "is an input or a __constant__ unset?",
      locate_param = function(name)
        return definition:locate(name, "params")
      end,
    },
  }
end

---@param definition ks.Definition
---@param given_shape table
---@param origin ks.LuaOrigin
---@return ks.Kernel
local function instantiate(definition, given_shape, origin)
  local spec = definition.spec
  local shape = util.freeze(given_shape)
  local arguments = Arguments.new(definition, shape, compilers.for_source(spec.source).takes_none)
  local planner = Planner.new(definition, arguments, shape)
  local space, default = space_of(planner)
  local runnable = runnable_of(planner, util.freeze(default))
  local bytes, written = bytes_of(arguments, shape)
  local folder = uv.fs_realpath(definition.folder) or definition.folder
  local fields = {
    name = spec.name,
    key = cache.key({ spec.name, core.hash(planner.source.text) }),
    shape = shape,
    space = space,
    default = default,
    bytes = bytes,
    bytes_read = bytes - written,
    bytes_written = written,
    modules = { { path = definition.folder, name = files.name(folder), calls = 1 } },
    flops = amount(definition, "flops", shape),
    meta = { category = planner.compiler.category, source = planner.source.path },
  }
  local function at(other_shape)
    return watchdog.reading(origin.deadline, instantiate, definition, other_shape, origin)
  end
  local function allows(c, other_shape)
    return errors.guard(spec.valid, c, other_shape)
  end
  return kernel.new(fields, {
    candidates = function()
      return space:list()
    end,
    is_autotuned = planner.uses_own_configs,
    runnable = runnable,
    resizing = { at = at, dimensions = definition.dimensions, allows = spec.valid and allows },
    source = planner.source,
    origin = origin,
    notes = arguments:notes(),
  })
end

---@param value any
---@return boolean
local function is_definition(value)
  return getmetatable(value) == Definition
end

---@param path string
---@return ks.Definition[]
local function definitions_in(path)
  local text, reason = files.read_text(path)
  if not text then return errors.input("cannot read %s", reason) end
  local returned = errors.guard(errors.load(text, path, {}))
  if is_definition(returned) then
    returned:place_in(path)
    return { returned }
  end
  local is_list = util.is_list(returned) and returned[1] ~= nil
  if is_list and #util.filter(returned, is_definition) == #returned then return returned end
  local _, line_ends = text:gsub("%s+$", ""):gsub("\n", "")
  return errors.at({ file = path, line = line_ends + 1 }, "a module must end with return { ks.kernel({ ... }) }")
end

---@param path string
---@param deadline number
---@return ks.Kernel[]
local function read_module(path, deadline)
  return util.map(definitions_in(path), function(definition, position)
    local shape = util.merge(definition.spec.shape)
    for name, dimension in pairs(definition.dimensions) do
      shape[name] = dimension.values[#dimension.values]
    end
    return instantiate(definition, shape, { format = "lua", path = path, position = position, deadline = deadline })
  end)
end

---@param path string
---@param deadline number
---@return ks.Kernel[]
return function(path, deadline)
  return watchdog.reading(deadline, read_module, path, deadline)
end
