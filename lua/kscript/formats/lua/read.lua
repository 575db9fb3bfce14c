-- Reads a module.lua.
local Arguments = require("kscript.formats.lua.arguments")
local cache = require("kscript.base.cache")
local checking = require("kscript.formats.lua.checking")
local config = require("kscript.data.config")
local core = require("kscript.core")
local Definition = require("kscript.formats.lua.definition")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local kernel = require("kscript.data.kernel")
local Planner = require("kscript.formats.lua.plan")
local Space = require("kscript.data.space")
local util = require("kscript.base.util")
local uv = require("luv")
local watchdog = require("kscript.base.watchdog")

local native = {}

local REFERENCE_KEYS = { "entry", "launch", "source", "options", "arch", "defines", "constants" }

---@param definition ks.Definition
---@param shape table
---@return ks.Space
---@return ks.Config default
local function space_of(definition, shape)
  local valid = definition.spec.valid
  local space = Space.new(definition.spec.params or {}, valid and function(c)
    return errors.guard(valid, c, shape)
  end, definition:locate("params"))
  local default = definition:evaluate("default", "table", shape)
  local objection = default and space:why_invalid(default)
  if default and not objection then return space, space:canonical(default) end
  local first = space:first()
  local at = next(util.plain(shape)) and (" (at %s)"):format(config.format(shape)) or ""
  if not (first or objection or space:is_walkable()) then
    definition:fail("valid", "valid accepted none of the configs that were tried; loosen it or give a default%s", at)
  end
  if not first and space:is_walkable() then
    definition:fail("valid", "the space is empty: valid accepts no config; loosen it or add values%s", at)
  end
  if objection then definition:fail("default", "the default is outside the space: %s%s", objection, at) end
  return space, first --[[@as ks.Config]]
end

---A reference in the kernel's own source is compiled as the default config is.
---@param definition ks.Definition
---@return ks.Definition
local function reference_of(definition)
  local spec, given = definition.spec, definition.spec.reference
  definition:check_keys(given, REFERENCE_KEYS, "reference")
  if type(given.launch) ~= "function" or not given.entry then
    definition:fail("reference", "a reference kernel needs an entry and a launch function")
  end
  local inherited = given.source and { defines = {} }
    or {
      source = spec.source,
      options = spec.options,
      arch = spec.arch,
      defines = spec.defines,
      constants = spec.constants,
    }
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

---@param definition ks.Definition
---@param given_shape table
---@param place { path: string, position: integer }
---@return ks.Kernel
local function instantiate(definition, given_shape, place)
  local spec, shape = definition.spec, util.freeze(given_shape)
  local space, default = space_of(definition, shape)
  local arguments = Arguments.new(definition, shape)
  local planner = Planner.new(definition, arguments, shape)
  local reference = checking.has_reference_kernel(spec) and Planner.new(reference_of(definition), arguments, shape)
  local read, written = arguments:bytes()
  local bytes = amount(definition, "bytes", shape) or read + written
  -- Bytes that the module declares are split as its arguments' are.
  written = math.floor(bytes * (written / math.max(read + written, 1)) + 0.5)
  local folder = uv.fs_realpath(definition.folder) or definition.folder
  return kernel.new({
    name = spec.name,
    key = cache.key({ spec.name, core.hash(planner.text) }),
    shape = shape,
    space = space,
    default = default,
    bytes = bytes,
    bytes_read = bytes - written,
    bytes_written = written,
    modules = { { path = definition.folder, name = files.name(folder), calls = 1 } },
    flops = amount(definition, "flops", shape),
    meta = { category = planner.is_triton and "triton" or "cuda", source = planner.path },
  }, {
    notes = arguments:notes(),
    source = { text = planner.text, path = planner.path },
    place = place,
    locate_param = function(name)
      return definition:locate(name, "params")
    end,
    why_zero = "is an input or a __constant__ unset?",
    candidates = function()
      return space:list()
    end,
    at = function(other)
      return watchdog.reading(instantiate, definition, other, place)
    end,
    entry = function()
      return definition:evaluate("entry", "string", util.freeze(default), shape)
    end,
    dimensions = definition.dimensions,
    allows = spec.valid and function(c, other)
      return errors.guard(spec.valid, c, other)
    end,
    setup = function()
      return errors.guard(checking.setup, arguments, shape) -- it calls the fill functions
    end,
    parameters = function()
      return arguments:parameters()
    end,
    plan = function(c, device)
      return planner:plan(c, device)
    end,
    reference = reference and function(device)
      return reference:plan(util.freeze(default), device)
    end or nil,
    blame_reference = function(outcome)
      definition:fail("reference", "the reference kernel failed (%s): %s", outcome.status, outcome.message)
    end,
  })
end

---@param path string
---@return ks.Kernel[]
local function read_module(path)
  local text, reason = files.read_text(path)
  if not text then return errors.input("cannot read %s", reason) end
  local returned = errors.guard(errors.load(text, path, {}))
  local definitions = getmetatable(returned) == Definition and { returned } or returned
  local function is_definition(value)
    return getmetatable(value) == Definition
  end
  local count = util.is_list(definitions) and #definitions or 0
  if count == 0 or #util.filter(definitions, is_definition) < count then
    local last_line = select(2, text:gsub("%s+$", ""):gsub("\n", "")) + 1
    errors.at({ file = path, line = last_line }, "a module must end with return { ks.kernel({ ... }) }")
  end
  return util.map(definitions, function(definition, position)
    local shape = util.merge(definition.spec.shape)
    for name, dimension in pairs(definition.dimensions) do
      shape[name] = dimension.values[#dimension.values]
    end
    return instantiate(definition, shape, { path = path, position = position })
  end)
end

---@param path string
---@return ks.Kernel[]
function native.read(path)
  return watchdog.reading(read_module, path)
end

return native
