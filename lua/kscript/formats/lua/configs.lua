-- The space and the default of a module's kernel: from its params, and from the configs that its source lists.
local config = require("kscript.data.config")
local errors = require("kscript.base.errors")
local Space = require("kscript.data.space")
local util = require("kscript.base.util")

local OPTIONS = { "num_warps", "num_stages", "num_ctas", "maxnreg" }

---A module that gives every constexpr of those configs itself, or has `defines`, does without them.
---@param planner ks.Planner
---@return ks.Config[]?
local function own_configs(planner)
  local spec = planner.definition.spec
  local entry = spec.entry or spec.name
  if spec.defines or type(entry) ~= "string" or not planner.compiler.own_configs then return nil end
  local own = planner.compiler.own_configs(planner.source, entry)
  if not (own and next(spec.params or {})) then return own end
  for name in pairs(own[1]) do
    if not (spec.params[name] or util.find(OPTIONS, name)) then return own end
  end
end

---@param own ks.Config[]
---@param of_params ks.Config[]
---@return ks.Config[] # each of the first with each of the second, whose values win
local function crossed(own, of_params)
  local all = {}
  for _, base in ipairs(own) do
    for _, c in ipairs(of_params) do
      table.insert(all, util.merge(base, c))
    end
  end
  return all
end

---@param planner ks.Planner learns whether the configs are the source's own
---@return ks.Space
---@return ks.Config default
return function(planner)
  local definition, shape = planner.definition, planner.shape
  local valid = definition.spec.valid
  local function allows(c)
    return errors.guard(valid, c, shape)
  end
  local params = definition.spec.params or {}
  local own = own_configs(planner)
  planner.uses_own_configs = own ~= nil
  local space = Space.new(params, valid and allows, definition:locate("params"))
  if own then
    local all = crossed(own, Space.new(params, nil, space.place):list())
    space = assert(Space.of(valid and util.filter(all, allows) or all))
  end
  local default = definition:evaluate("default", "table", shape)
  local reason = default and space:why_invalid(default)
  if default and not reason then return space, space:canonical(default) end
  local first = space:first()
  local at = next(util.plain(shape)) and (" (at %s)"):format(config.format(shape)) or ""
  if not first and space:is_walkable() then
    definition:fail("valid", "the space is empty: valid accepts no config; loosen it or add values%s", at)
  end
  if reason then definition:fail("default", "the default is outside the space: %s%s", reason, at) end
  if not first then
    definition:fail("valid", "valid accepted none of the configs that were tried; loosen it or give a default%s", at)
  end
  return space, first --[[@as ks.Config]]
end
