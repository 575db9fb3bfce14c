-- The kernel or host function whose outputs a module's kernel must match: the one in its `reference`, or a variant.
local checking = require("kscript.formats.lua.checking")
local Planner = require("kscript.formats.lua.plan")
local space_of = require("kscript.formats.lua.configs")
local util = require("kscript.base.util")

local KEYS = { "entry", "launch", "source", "options", "arch", "defines", "constants", "compiler", "host", "setup" }
local INHERITED = { "source", "options", "arch", "defines", "constexprs", "constants", "compiler" }

---A reference in the kernel's own source is compiled as the default config is.
---@param definition ks.Definition
---@return ks.Definition
local function definition_of(definition)
  local owner = definition.variant and definition.variant.job or definition
  local given = owner.spec.reference
  owner:check_keys(given, KEYS, "reference")
  if not (given.entry and (given.host or type(given.launch) == "function")) then
    owner:fail("reference", "a reference kernel needs an entry and a launch function")
  end
  local inherited = { defines = {} }
  if not given.source then
    for _, key in ipairs(INHERITED) do
      inherited[key] = owner.spec[key]
    end
    if owner.spec.host or given.host then inherited.compiler = "nvcc" end
    if not inherited.source then owner:fail("reference", "the reference needs a source") end
  end
  return owner:with(util.merge(inherited, given, { name = owner.spec.name }))
end

---@param planner ks.Planner the kernel's
---@return ks.Planner? planner
---@return ks.Config? default of a variant; a `reference` goes by the kernel's config
local function planner_of(planner)
  local definition = planner.definition
  local variant = definition.variant and definition.variant.reference
  if variant then
    local own = Planner.new(variant, planner.arguments, planner.shape, planner.wanted_compiler)
    return own, (select(2, space_of(own)))
  end
  if not checking.has_reference_kernel(definition.spec) then return nil end
  return Planner.new(definition_of(definition), planner.arguments, planner.shape, planner.wanted_compiler)
end

---@param planner ks.Planner the kernel's
---@param default ks.Config
---@param answer_of fun(c: ks.Config): ks.Config the params that change its answer
---@return ks.Reference?
return function(planner, default, answer_of)
  local own_planner, own_default = planner_of(planner)
  if not own_planner then return nil end
  return {
    plan = function(device, c)
      c = c or default
      if own_default then c = util.freeze(util.merge(own_default, answer_of(c))) end
      return own_planner:plan(c, device)
    end,
    blame = function(outcome)
      local name = own_planner.definition.spec.name
      local which = own_default and ("the reference, %s,"):format(name) or "the reference kernel"
      planner.definition:fail("reference", "%s failed (%s): %s", which, outcome.status, outcome.message)
    end,
  }
end
