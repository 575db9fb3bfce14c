-- Evaluates a module's functions for one config, and has the compiler of its source plan the builds and the launch.
local compilers = require("kscript.compilers")
local config = require("kscript.data.config")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local util = require("kscript.base.util")
local validity = require("kscript.compilers.validity")
local values = require("kscript.data.values")

---@class ks.Planner
---@field definition ks.Definition
---@field arguments ks.Arguments
---@field shape table
---@field compiler ks.Compiler
---@field source ks.WrittenSource as it was when the module was read
---@field uses_own_configs? boolean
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
  local self = { definition = definition, arguments = arguments, shape = shape, compiler = compilers.for_source(path) }
  self.source = { path = path, text = text, folder = definition.folder, memo = {} }
  return setmetatable(self, Planner)
end

---@param given any
---@return integer[]? # if it is one to three whole numbers
local function sizes_of(given)
  if type(given) == "number" then given = { given } end
  if not util.is_list(given) or #given < 1 or #given > 3 then return nil end
  local sizes = {}
  for i, size in ipairs(given) do
    sizes[i] = util.whole(size)
    if not sizes[i] then return nil end
  end
  return sizes
end

---@private
---@param step table
---@param key string
---@return integer[]
function Planner:dimensions(step, key)
  local sizes = sizes_of(step[key])
  if sizes then return sizes end
  local fix = "%s must be 1 to 3 whole numbers, such as { ks.cdiv(n, 256) }"
  return errors.at(self.definition:locate(key, "launch"), fix, key)
end

---@private
---@param given table one step of what `launch` returned
---@param entry string the kernel's own
---@return ks.WrittenStep
function Planner:step(given, entry)
  local definition = self.definition
  local keys = self.compiler.step_keys
  definition:check_keys(given, keys, "launch")
  local shared = util.whole(given.shared or 0)
  if not shared or shared < 0 then definition:fail("launch", "shared must be a number of bytes") end
  if type(given.entry or "") ~= "string" then definition:fail("launch", "entry must be a string") end
  if given.args and (values.is_argument(given.args) or not util.is_list(given.args)) then
    definition:fail("launch", "a launch's args must be a list with no nil in it")
  end
  local has_own_args = given.args or not definition.spec.args
  local step = {
    entry = given.entry or entry,
    args = given.args or self.arguments.given,
    owner = has_own_args and "launch" or "args",
    grid = self:dimensions(given, "grid"),
    shared = shared,
  }
  if util.find(keys, "block") then step.block = self:dimensions(given, "block") end
  step.cluster = given.cluster and self:dimensions(given, "cluster")
  if given.cooperative then step.cooperative = true end
  return step
end

---@private
---@param c ks.Config
---@param device table
---@return ks.WrittenStep[]
function Planner:steps(c, device)
  local definition = self.definition
  local launch = definition:evaluate("launch", "table", c, self.shape, device, self.arguments.given)
  local entry = definition:evaluate("entry", "string", c, self.shape) or definition.spec.name
  local has_several = util.is_list(launch) and launch[1] ~= nil
  return util.map(has_several and launch or { launch }, function(step)
    return self:step(step, entry)
  end)
end

---@private
---@return ks.Config
function Planner:constexprs()
  local definition = self.definition
  local constexprs = util.plain(definition:evaluate("constexprs", "table", self.shape) or {})
  if next(constexprs) and not self.compiler.pin then
    definition:fail("constexprs", "only a Triton kernel has constexprs; for macros, use defines")
  end
  local problem = validity.why_invalid_defines(constexprs)
  if problem then definition:fail("constexprs", "%s", problem) end
  return constexprs
end

---@private
---@param c ks.Config
---@return ks.Config
function Planner:defines(c)
  local definition = self.definition
  local defines = definition:evaluate("defines", "table", c, self.shape) or c
  local problem = validity.why_invalid_defines(defines)
  if problem then definition:fail(definition.spec.defines and "defines" or "params", "%s", problem) end
  return util.plain(defines)
end

---@private
---@param c ks.Config
---@param device table
---@return string
function Planner:arch(c, device)
  local arch = self.definition:evaluate("arch", "string", c, self.shape) or device.arch
  if not validity.is_arch(arch) then self.definition:fail("arch", "arch is '%s'; write it like sm_90a", arch) end
  return arch
end

---@private
---@return table<string, any> # the value for each symbol
function Planner:constants()
  local definition = self.definition
  local constants = {}
  for symbol, value in pairs(definition:evaluate("constants", "table", self.shape, self.arguments.given) or {}) do
    constants[symbol] = type(value) == "table" and value or self.arguments.given[value]
    if type(symbol) ~= "string" or not constants[symbol] then
      definition:fail("constants", "constants maps a symbol to a position or name in args, and '%s' is neither", value)
    end
  end
  return constants
end

---@private
---@param c ks.Config
---@param device table
---@return ks.WrittenKernel
function Planner:evaluate(c, device)
  local definition = self.definition
  local arguments = self.arguments
  local constexprs = self:constexprs()
  return {
    source = self.source,
    steps = self:steps(c, device),
    constants = self:constants(),
    options = definition:evaluate("options", "table", c, self.shape) or {},
    defines = util.merge(constexprs, self:defines(c)),
    constexprs = constexprs,
    uses_own_configs = self.uses_own_configs,
    arch = self:arch(c, device),
    entry_key = definition.spec.entry and "entry" or "name",
    param = function(...)
      return arguments:param(...)
    end,
    params = function(step, scratch, ctypes)
      return util.map(step.args, function(a, i)
        return arguments:param(a, "argument " .. i, scratch, step.owner, ctypes and ctypes[i])
      end)
    end,
    fail = function(...)
      return definition:fail(...)
    end,
  }
end

---@param written ks.WrittenKernel
---@return table # all of a launch that is known before compiling; an entry is the first step that has it
local function outline_of(written)
  local scratch = { storages = {}, views = {}, storage_of = {} }
  local first_step_of = {}
  local steps = util.map(written.steps, function(step, i)
    first_step_of[step.entry] = first_step_of[step.entry] or i
    return {
      entry = first_step_of[step.entry],
      params = written.params(step, scratch),
      grid = step.grid,
      block = step.block,
      shared = step.shared,
      cluster = step.cluster,
      cooperative = step.cooperative,
    }
  end)
  local constants = {}
  for _, symbol in ipairs(util.sorted_keys(written.constants)) do
    constants[symbol] = written.param(written.constants[symbol], symbol, scratch, "constants")
  end
  return { steps, constants, scratch.storages, scratch.views }
end

---@private
---@param c ks.Config
---@param device table
---@return ks.Plan
function Planner:make_plan(c, device)
  local written = self:evaluate(c, device)
  local plan = self.compiler.plan(written)
  function plan.outline()
    return outline_of(written)
  end
  return plan
end

---A mistake in the module is reported with the config that showed it.
---@param c ks.Config
---@param device table
---@return ks.Plan
function Planner:plan(c, device)
  local ok, outcome = pcall(self.make_plan, self, c, device)
  if ok then return outcome end
  local is_mistake = errors.code_of(outcome, errors.FAILED) == errors.BAD_INPUT
  if is_mistake and next(util.plain(c)) then errors.input("%s (with %s)", outcome, config.format(c)) end
  error(outcome, 0)
end

---@param configs ks.Config[] that have passed their checks
---@param device table
---@return ks.Pin|ks.NoPin
function Planner:pin(configs, device)
  if self.definition.spec.defines then
    return { why_none = "a pick cannot apply its defines; use params and constexprs" }
  end
  local all = util.map(configs, function(c)
    return self:evaluate(c, device)
  end)
  return self.compiler.pin(all, configs)
end

return Planner
