-- Params that change what a kernel computes, such as how many time steps it takes in one launch. Configs that agree in
-- those have the same answer, and one config stands for them all when that answer is worked out.
local config = require("kscript.data.config")
local errors = require("kscript.base.errors")
local util = require("kscript.base.util")

local answers = {}

---@param f any
---@param position integer
---@return boolean # whether it is a function that declares so many parameters
function answers.takes(f, position)
  return type(f) == "function" and debug.getinfo(f, "u").nparams >= position
end

---A reference function that takes the config may depend on any param, unless the module says which.
---@param definition ks.Definition
---@param space ks.Space
---@return string[] # of the params that change the answer
function answers.params(definition, space)
  local all = util.map(space.axes, function(axis)
    return axis.name
  end)
  local named = definition.spec.changes_answer
  if not named then return answers.takes(definition.spec.reference, 3) and all or {} end
  if not util.is_list(named) then
    definition:fail("changes_answer", 'changes_answer must be a list of params, such as { "STEPS" }')
  end
  for _, name in ipairs(named) do
    if not util.find(all, name) then
      definition:fail("changes_answer", "there is no param '%s'; %s", name, errors.suggest(name, all))
    end
  end
  return named
end

---@param c ks.Config
---@param names string[]
---@return ks.Config # with only those params
function answers.part_of(c, names)
  local part = {}
  for _, name in ipairs(names) do
    part[name] = c[name]
  end
  return part
end

---@param space ks.Space
---@param default ks.Config
---@param names string[]
---@return fun(c: ks.Config): ks.Config # the default with its answer; if that is not valid, the first config with it
function answers.chooser(space, default, names)
  local chosen = {}

  ---@param part ks.Config
  ---@return ks.Config?
  local function choose(part)
    local like_default = util.merge(default, part)
    if space:contains(like_default) then return like_default end
    if not space:is_walkable() then return nil end
    for c in space:each() do
      if config.agree(c, part, names) then return c end
    end
  end

  return function(c)
    local part = answers.part_of(c, names)
    local key = config.key(part)
    chosen[key] = chosen[key] or util.freeze(choose(part) or c)
    return chosen[key]
  end
end

return answers
