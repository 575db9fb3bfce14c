-- Lowers one config of a module's kernel to its builds and its launch.
local config = require("kscript.data.config")
local cuda = require("kscript.compilers.nvrtc.build")
local dtype = require("kscript.data.dtype")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local parameters = require("kscript.data.parameters")
local scan = require("kscript.compilers.nvrtc.scan")
local triton = require("kscript.compilers.triton.build")
local util = require("kscript.base.util")
local values = require("kscript.data.values")

local STEP_KEYS = { "grid", "block", "shared", "cluster", "cooperative", "entry", "args" }
local TRITON_STEP_KEYS = { "grid", "entry", "args", "cooperative" }

---@class ks.Planner
---@field definition ks.Definition
---@field arguments ks.Arguments
---@field shape table
---@field path string
---@field text string the source, as it was when the module was read
---@field is_triton boolean
---@field sources table<string, table> read once for each set of include folders
---@field scans table<string, ks.Scan> of those sources
local Planner = {}
Planner.__index = Planner

---@param definition ks.Definition
---@param arguments ks.Arguments
---@param shape table
---@return ks.Planner
function Planner.new(definition, arguments, shape)
  local path = files.join(definition.folder, definition.spec.source)
  local text, reason = files.read_text(path)
  if not text then definition:fail("source", "cannot read %s; source is a path from the module's folder", reason) end
  local self = { definition = definition, arguments = arguments, shape = shape, path = path, text = text, sources = {} }
  self.scans = {}
  self.is_triton = path:find("%.py$") ~= nil
  return setmetatable(self, Planner)
end

---@private
---@param step table
---@param key string
---@return integer[]
function Planner:dimensions(step, key)
  local given = type(step[key]) == "number" and { step[key] } or step[key]
  local valid = util.is_list(given) and #given >= 1 and #given <= 3
  local sizes = valid and util.map(given, util.whole) or {}
  if not valid or #sizes ~= #given or not util.is_list(sizes) then
    local fix = "%s must be 1 to 3 whole numbers, such as { ks.cdiv(n, 256) }"
    errors.at(self.definition:locate(key, "launch"), fix, key)
  end
  return sizes
end

---Calls `launch`, and checks the form of what it returns.
---@private
---@param c ks.Config
---@param device table
---@return table[]
function Planner:steps(c, device)
  local definition = self.definition
  local launch = definition:evaluate("launch", "table", c, self.shape, device, self.arguments.given)
  local entry = definition:evaluate("entry", "string", c, self.shape) or definition.spec.name
  return util.map(util.is_list(launch) and launch[1] and launch or { launch }, function(step)
    definition:check_keys(step, self.is_triton and TRITON_STEP_KEYS or STEP_KEYS, "launch")
    if (util.whole(step.shared or 0) or -1) < 0 then definition:fail("launch", "shared must be a number of bytes") end
    if type(step.entry or "") ~= "string" then definition:fail("launch", "entry must be a string") end
    if step.args and (values.is_argument(step.args) or not util.is_list(step.args)) then
      definition:fail("launch", "a launch's args must be a list with no nil in it")
    end
    return {
      entry = step.entry or entry,
      args = step.args or self.arguments.given,
      owner = (step.args or not definition.spec.args) and "launch" or "args",
      grid = self:dimensions(step, "grid"),
      block = not self.is_triton and self:dimensions(step, "block") or nil,
      cluster = step.cluster and self:dimensions(step, "cluster"),
      shared = util.whole(step.shared or 0),
      cooperative = step.cooperative and true or nil,
    }
  end)
end

---@private
---@param c ks.Config
---@return ks.Config
function Planner:defines(c)
  local defines = self.definition:evaluate("defines", "table", c, self.shape) or c
  local problem = cuda.why_invalid_defines(defines)
  if problem then self.definition:fail(self.definition.spec.defines and "defines" or "params", "%s", problem) end
  return util.plain(defines)
end

---@private
---@param c ks.Config
---@param device table
---@return string
function Planner:arch(c, device)
  local arch = self.definition:evaluate("arch", "string", c, self.shape) or device.arch
  if not arch:find(cuda.ARCH_PATTERN) then self.definition:fail("arch", "arch is '%s'; write it like sm_90a", arch) end
  return arch
end

---@private
---@return table<string, any> # the value for each symbol
function Planner:constants()
  local definition, constants = self.definition, {}
  for symbol, value in pairs(definition:evaluate("constants", "table", self.shape, self.arguments.given) or {}) do
    constants[symbol] = type(value) == "table" and value or self.arguments.given[value]
    if type(symbol) ~= "string" or not constants[symbol] then
      definition:fail("constants", "constants maps a symbol to a position or name in args, and '%s' is neither", value)
    end
  end
  return constants
end

---@private
---@param step table
---@param scratch ks.Scratch
---@param ctypes? ks.Type[]
---@return ks.Param[]
function Planner:params(step, scratch, ctypes)
  return util.map(step.args, function(a, i)
    return self.arguments:param(a, "argument " .. i, scratch, step.owner, ctypes and ctypes[i])
  end)
end

---@private
---@param steps table[]
---@param constants table<string, any>
---@return table # all of a launch that is known before compiling; an entry is the first step that has it
function Planner:outline(steps, constants)
  local scratch, entries, set = { storages = {}, views = {}, storage_of = {} }, {}, {}
  local outlined = util.map(steps, function(step, i)
    entries[step.entry] = entries[step.entry] or i
    return { entry = entries[step.entry], params = self:params(step, scratch), grid = step.grid, block = step.block,
      shared = step.shared, cluster = step.cluster, cooperative = step.cooperative }
  end)
  for _, symbol in ipairs(util.sorted_keys(constants)) do
    set[symbol] = self.arguments:param(constants[symbol], symbol, scratch, "constants")
  end
  return { outlined, set, scratch.storages, scratch.views }
end

---@param facts ks.Facts
---@param step table
---@return ks.Type[]? # unless they were not asked for, or the arguments are too many or too few
local function param_types(facts, step)
  local ctypes = facts.types and facts.types.params[facts.types.symbols[step.entry]]
  return ctypes and #ctypes == #step.args and ctypes or nil
end

---@private
---@param c ks.Config
---@param device table
---@return ks.Plan
function Planner:cuda_plan(c, device)
  local steps, constants = self:steps(c, device), self:constants()
  local options = self.definition:evaluate("options", "table", c, self.shape) or {}
  local flags, folders = cuda.split_options(options, self.definition.folder)
  if not flags then
    return self.definition:fail("options", 'options must be a list of strings, such as { "--use_fast_math" }')
  end
  local key = table.concat(folders, "\0")
  self.sources[key] = self.sources[key] or cuda.read(self.path, self.text, folders)
  local names = util.map(steps, function(step)
    return step.entry
  end)
  for _, symbol in ipairs(util.sorted_keys(constants)) do
    names[#names + 1] = "&" .. symbol
  end
  local build = cuda.build(self.sources[key], self:defines(c), flags, self:arch(c, device), names)
  self.scans[key] = self.scans[key] or scan.source(build)
  local needs_types = parameters.need_types(constants)
  for _, step in ipairs(steps) do
    needs_types = needs_types or parameters.need_types(step.args)
  end
  build.request.types = (needs_types or self.scans[key].has_structs) or nil

  local function lower(built)
    local facts, scratch = built[1], { storages = {}, views = {}, storage_of = {} }
    local launch = { steps = {}, constants = {}, scratch = { storages = scratch.storages, views = scratch.views } }
    for i, step in ipairs(steps) do
      local symbol, ctypes = facts.symbols[step.entry], param_types(facts, step)
      local params = self:params(step, scratch, ctypes)
      local found = facts.kernels[symbol]
        or self.definition:fail("entry", "%s is not a __global__ function", step.entry)
      local objection = found.params and parameters.why_invalid(step.args, found.params, step.entry, ctypes)
      if objection then self.definition:fail(step.owner, "%s", objection) end
      launch.steps[i] = { program = 1, symbol = symbol, params = params, grid = step.grid, block = step.block,
        shared = step.shared, cluster = step.cluster, cooperative = step.cooperative }
    end
    for i, symbol in ipairs(util.sorted_keys(constants)) do
      local ctype = facts.types and facts.types.variables[facts.types.symbols["&" .. symbol]]
      local value = self.arguments:param(constants[symbol], symbol, scratch, "constants", ctype)
      launch.constants[i] = { program = 1, symbol = facts.symbols["&" .. symbol], value = value }
    end
    return launch
  end
  local function warnings(built)
    local facts = built[1]
    local found = scan.overridden(build, facts.log, self.scans[key].redefined)
    for _, step in ipairs(steps) do
      local ctypes = param_types(facts, step)
      if ctypes then util.extend(found, parameters.warnings(step.args, ctypes)) end
    end
    if needs_types and not facts.types then
      table.insert(found, "the layout of its structs was not checked: " .. facts.types_log:match("[^\n]*"))
    end
    return found
  end
  local function explain(failure)
    local name = cuda.unknown_name(build, failure.log)
    if name then
      local owner = name:find("^&") and "constants" or self.definition.spec.entry and "entry" or "name"
      self.definition:fail(owner, "%s has no '%s'; name it as C++ does, with any namespace and template arguments",
        files.name(self.path), name:gsub("^&", ""))
    end
    return cuda.hint(build, failure.log)
  end
  local function outline()
    return self:outline(steps, constants)
  end
  return { builds = { build }, lower = lower, warnings = warnings, explain = explain, outline = outline }
end

---@private
---@param step table
---@return table[] # each argument, as Triton specialises on it
function Planner:triton_arguments(step)
  self:params(step, { storages = {}, views = {}, storage_of = {} })
  return util.map(step.args, function(a, i)
    if a.kind == "buffer" then return { type = "*" .. dtype.get(a.dtype).triton, aligned = a.offset % 16 == 0 } end
    if a.kind ~= "scalar" then self.definition:fail(step.owner, "argument %d: Triton takes buffers and scalars", i) end
    local whole = not dtype.is_float(a.dtype) and a.dtype ~= "bool"
    return { type = dtype.get(a.dtype).triton, aligned = whole and a.value % 16 == 0, one = whole and a.value == 1 }
  end)
end

---@private
---@param c ks.Config
---@param device table
---@return ks.Plan
function Planner:triton_plan(c, device)
  local definition, steps = self.definition, self:steps(c, device)
  if definition.spec.constants then definition:fail("constants", "Triton has no __constant__ memory; pass a buffer") end
  local options = definition:evaluate("options", "table", c, self.shape) or {}
  if options[1] then definition:fail("options", "Triton's options have names, as in { enable_fp_fusion = false }") end
  self.sources.triton = self.sources.triton or triton.read(self.path, self.text)
  local builds = util.map(steps, function(step)
    return triton.build(self.sources.triton, {
      entry = step.entry,
      arguments = self:triton_arguments(step),
      values = self:defines(c),
      options = util.merge(options, { launch_cooperative_grid = step.cooperative }),
      arch = self:arch(c, device),
    })
  end)
  local function lower(built)
    local scratch = { storages = {}, views = {}, storage_of = {} }
    local lowered = util.map(steps, function(step, i)
      return triton.step(built[i], i, step.grid, self:params(step, scratch), scratch)
    end)
    return { steps = lowered, constants = {}, scratch = { storages = scratch.storages, views = scratch.views } }
  end
  local function explain(failure)
    if failure.mistake then definition:fail(failure.mistake, "%s", failure.log) end
  end
  local function outline()
    return self:outline(steps, {})
  end
  return { builds = builds, lower = lower, explain = explain, outline = outline }
end

---@param c ks.Config
---@param device table
---@return ks.Plan
function Planner:plan(c, device)
  local ok, plan = pcall(self.is_triton and self.triton_plan or self.cuda_plan, self, c, device)
  if ok then return plan end
  if errors.code_of(plan, errors.FAILED) == errors.BAD_INPUT and next(util.plain(c)) then
    errors.input("%s (with %s)", plan, config.format(c))
  end
  error(plan, 0)
end

return Planner
