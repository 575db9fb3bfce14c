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
---@field compiler_name string
---@field wanted_compiler? string the run's choice
---@field source ks.WrittenSource as it was when the module was read
---@field uses_own_configs? boolean
local Planner = {}
Planner.__index = Planner

local HOST_COMPILER = "nvcc"
local HOST_STEP_KEYS = { "entry", "args" }

---The run's choice comes before the module's, for the sources that it can compile.
---@param definition ks.Definition
---@param wanted? string
---@return string # the name of its compiler
function Planner.compiler_of(definition, wanted)
  local spec = definition.spec
  local usual = compilers.for_source(spec.source)
  local choices = compilers.choices()
  if spec.compiler and not util.find(choices, spec.compiler) then
    definition:fail("compiler", "unknown compiler '%s'; %s", spec.compiler, errors.suggest(spec.compiler, choices))
  end
  local named = spec.compiler or spec.host and HOST_COMPILER
  if named and not compilers.are_alike(usual, named) then
    definition:fail(spec.compiler and "compiler" or "host", "%s cannot compile %s", named, spec.source)
  end
  if spec.host and not compilers.get(named).builds_host_code then
    definition:fail("compiler", "%s compiles no host code; leave compiler out", named)
  end
  if spec.setup and not spec.host then definition:fail("setup", "only a host function has a setup; add host = true") end
  if wanted and not spec.host and compilers.are_alike(usual, wanted) then return wanted end
  return named or usual
end

---@param definition ks.Definition
---@param arguments ks.Arguments
---@param shape table
---@param wanted_compiler? string
---@return ks.Planner
function Planner.new(definition, arguments, shape, wanted_compiler)
  local name = Planner.compiler_of(definition, wanted_compiler)
  local compiler = compilers.get(name)
  local path = files.join(definition.folder, definition.spec.source)
  local text, reason = (compiler.read_source or files.read_text)(path)
  if not text then definition:fail("source", "cannot read %s; source is a path from the module's folder", reason) end
  local self = { definition = definition, arguments = arguments, shape = shape, compiler = compiler,
    compiler_name = name, wanted_compiler = wanted_compiler }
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
  local keys = definition.spec.host and HOST_STEP_KEYS or self.compiler.step_keys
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
    shared = shared,
  }
  if util.find(keys, "grid") then step.grid = self:dimensions(given, "grid") end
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
  local launch = definition:evaluate("launch", "table", c, self.shape, device, self.arguments.given) or {}
  local entry = definition:evaluate("entry", "string", c, self.shape) or definition.spec.name
  local has_several = util.is_list(launch) and launch[1] ~= nil
  if has_several and definition.spec.host then
    definition:fail("launch", "a host function is called once; have it launch all that is to be timed")
  end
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
  if definition.spec.host and definition.spec.constants then
    definition:fail("constants", "a host function sets its own constants, as in its setup")
  end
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
    is_host = definition.spec.host,
    setup = definition.spec.setup,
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

---The other compiler is asked once for each error, and not for each config that has it.
---@private
---@param written ks.WrittenKernel
---@param log string
---@return ks.SecondOpinion?
function Planner:second_opinion(written, log)
  local alternative = self.compiler.alternative
  if not (alternative and alternative.is_worth_trying(log)) then return nil end
  local key = "second opinion on " .. (log:match("[^\n]*error[^\n]*") or log)
  local memo = self.source.memo
  if memo[key] == nil then
    local is_planned, plan = pcall(compilers.get(alternative.name).plan, written)
    memo[key] = is_planned and util.merge(plan.builds[1], { is_query = true })
  end
  local hint = '%s compiles this; add compiler = "%s" to the module, or give --compiler %s'
  if not memo[key] then return nil end
  return { build = memo[key], hint = hint:format(alternative.name, alternative.name, alternative.name) }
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
  function plan.second_opinion(failure)
    return self:second_opinion(written, failure.log)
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
