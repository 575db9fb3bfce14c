-- Reads a module.lua.
local answers = require("kscript.formats.lua.answers")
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
local reference_of = require("kscript.formats.lua.references")
local space_of = require("kscript.formats.lua.configs")
local util = require("kscript.base.util")
local uv = require("luv")
local variants = require("kscript.formats.lua.variants")
local watchdog = require("kscript.base.watchdog")

---@class ks.LuaOrigin
---@field format "lua"
---@field path string of the module.lua
---@field position integer among its kernels
---@field compiler? string the run's choice
---@field deadline number for the module's code, as it is read at any size

---@param definition ks.Definition
---@param key "bytes"|"flops"
---@param shape table
---@param c ks.Config
---@return number?
local function amount(definition, key, shape, c)
  local value = definition:evaluate(key, "number", shape, c)
  if value and not (value >= 0 and value < math.huge) then definition:fail(key, "%s must be a number >= 0", key) end
  return value
end

---Bytes that the module declares are split as its arguments' are.
---@param arguments ks.Arguments
---@param shape table
---@param c ks.Config
---@return ks.Work
local function work_of(arguments, shape, c)
  local read, written = arguments:bytes()
  local bytes = amount(arguments.definition, "bytes", shape, c) or read + written
  local share_written = written / math.max(read + written, 1)
  local bytes_written = math.floor(bytes * share_written + 0.5)
  local flops = amount(arguments.definition, "flops", shape, c)
  return { bytes = bytes, bytes_read = bytes - bytes_written, bytes_written = bytes_written, flops = flops }
end

---@param planner ks.Planner
---@param space ks.Space
---@param default ks.Config
---@param deadline number
---@return ks.Runnable
local function runnable_of(planner, space, default, deadline)
  local definition = planner.definition
  local changing = answers.params(definition, space)
  local function answer_of(c)
    return answers.part_of(c, changing)
  end
  return {
    setup = function(c)
      local answer = answer_of(c or default)
      return errors.guard(checking.setup, planner.arguments, planner.shape, answer, deadline) -- it calls users' code
    end,
    plan = function(c, device)
      return planner:plan(c, device)
    end,
    parameters = function()
      return planner.arguments:parameters()
    end,
    reference = reference_of(planner, default, answer_of),
    stands_for = changing[1] and answers.chooser(space, default, changing),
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

---@param planner ks.Planner
---@return table<string, any>
local function meta_of(planner)
  local spec = planner.definition.spec
  local variant = planner.definition.variant
  local meta = { category = planner.compiler.category, source = planner.source.path }
  meta.compiler = planner.compiler.language and planner.compiler_name
  meta.host = spec.host or nil
  meta.work_varies = answers.takes(spec.bytes, 2) or answers.takes(spec.flops, 2) or nil
  if not variant then return meta end
  return util.merge(meta, { job = variant.job.spec.name, variant = variant.name, baseline = variant.baseline })
end

---@param planner ks.Planner
---@return string[]
local function notes_of(planner)
  local definition = planner.definition
  local notes = planner.arguments:notes()
  local changing = definition.spec.changes_answer or {}
  local has_reference = definition.spec.reference or definition.variant and definition.variant.reference
  if changing[1] and not has_reference then
    local note = "with no reference, a config is compared only with those that have the same %s"
    table.insert(notes, note:format(table.concat(changing, " and ")))
  end
  return notes
end

---@param definition ks.Definition
---@param given_shape table
---@param origin ks.LuaOrigin
---@return ks.Kernel
local function instantiate(definition, given_shape, origin)
  local spec = definition.spec
  local shape = util.freeze(given_shape)
  local compiler_name = Planner.compiler_of(definition, origin.compiler)
  local arguments = Arguments.new(definition, shape, compilers.get(compiler_name).takes_none)
  local planner = Planner.new(definition, arguments, shape, origin.compiler)
  local space, default = space_of(planner)
  default = util.freeze(default)
  local runnable = runnable_of(planner, space, default, origin.deadline)
  local folder = uv.fs_realpath(definition.folder) or definition.folder
  local fields = util.merge(work_of(arguments, shape, default), {
    name = spec.name,
    key = cache.key({ spec.name, core.hash(planner.source.text) }),
    shape = shape,
    space = space,
    default = default,
    modules = { { path = definition.folder, name = files.name(folder), calls = 1 } },
    meta = meta_of(planner),
  })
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
    work_of = fields.meta.work_varies and function(c)
      return work_of(arguments, shape, c)
    end,
    with_compiler = function(name)
      if Planner.compiler_of(definition, name) == compiler_name then return nil end
      return watchdog.reading(origin.deadline, instantiate, definition, shape, util.merge(origin, { compiler = name }))
    end,
    source = planner.source,
    origin = origin,
    notes = notes_of(planner),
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
---@param context ks.ReadContext
---@return ks.Kernel[]
local function read_module(path, context)
  local definitions = {}
  for _, definition in ipairs(definitions_in(path)) do
    util.extend(definitions, variants.expand(definition))
  end
  return util.map(definitions, function(definition, position)
    local shape = util.merge(definition.spec.shape)
    for name, dimension in pairs(definition.dimensions) do
      shape[name] = dimension.values[#dimension.values]
    end
    local origin = { format = "lua", path = path, position = position, deadline = context.deadline }
    origin.compiler = context.compiler
    return instantiate(definition, shape, origin)
  end)
end

---@param path string
---@param context ks.ReadContext
---@return ks.Kernel[]
return function(path, context)
  return watchdog.reading(context.deadline, read_module, path, context)
end
