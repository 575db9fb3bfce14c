-- The configs of a captured launch, and what each one changes in it.
local config = require("kscript.data.config")
local errors = require("kscript.base.errors")
local formula = require("kscript.data.formula")
local Space = require("kscript.data.space")
local util = require("kscript.base.util")

local configs = {}

local OPTIONS = { num_warps = { 1, 2, 4, 8, 16, 32 }, num_stages = { 1, 2, 3, 4, 5 } }
local TRITONS_DEFAULTS = { num_warps = 4, num_stages = 3 }
local NOTES = {
  first = "the default is the author's first config that fits; after capture --autotune it is Triton's choice",
  read = "the program reads its best_config, so only the author's configs are tried, and those that lay the outputs"
    .. " out differently from the default fail the check; capture --autotune starts from Triton's choice",
  cut_down = "the full space has only some combinations of the author's values, as all are too many",
  fixed_grid = "its grid is fixed by the program, and so is the same for every config; params.lua can give a grid",
}

---@class ks.JitConfigs
---@field space ks.Space
---@field default ks.Config
---@field candidates fun(): ks.Config[]
---@field changes fun(c: ks.Config): ks.JitConfig
---@field notes string[]
---@field is_default_untuned? boolean Triton's autotuner would choose among the candidates, and has not been asked

---@param launch ks.JitLaunch
---@return table # what a user's functions get: each number by its name, and each tensor's `shape` and `strides`
local function values_for_user(launch)
  local values = {}
  for _, parameter in ipairs(launch.parameters) do
    local tensor = launch.tensors[parameter.name]
    values[parameter.name] = tensor and { shape = tensor.shape, strides = tensor.strides } or parameter.value
  end
  return util.freeze(values)
end

---@param launch ks.JitLaunch
---@param is_default_untuned boolean
---@return string[]
local function notes_on_autotuned(launch, is_default_untuned)
  local notes = {}
  if is_default_untuned then table.insert(notes, NOTES.first) end
  if launch.is_config_read then table.insert(notes, NOTES.read) end
  for _, reason in ipairs(util.sorted_keys(launch.left_out or {})) do
    table.insert(notes, ("left out %s: %s"):format(util.counted(launch.left_out[reason], "config"), reason))
  end
  if launch.is_cut_down then table.insert(notes, NOTES.cut_down) end
  return notes
end

---The capture has asked the program's own code about each config.
---@param launch ks.JitLaunch
---@param entry? ks.Definition from params.lua
---@return ks.JitConfigs
local function of_autotuned(launch, entry)
  local spec = entry and entry.spec or {}
  local refused = spec.params and "params" or spec.grid and "grid"
  if entry and refused then
    entry:fail(refused, "%s has a @triton.autotune, so add configs there; it takes no %s here",
      launch.name, refused)
  end
  local values = values_for_user(launch)
  local by_key = {}
  local all, candidates = {}, {}
  for _, one in ipairs(launch.configs) do
    local is_default = config.same(one.values, launch.default)
    local is_safe = one.is_candidate or not launch.is_config_read
    local is_valid = not spec.valid or errors.guard(spec.valid, util.freeze(one.values), values)
    if is_default or (is_safe and is_valid) then
      by_key[config.key(one.values)] = one
      table.insert(all, one.values)
      if one.is_candidate or is_default then table.insert(candidates, one.values) end
    end
  end
  local space = Space.of(all)
  if not (space and space:contains(launch.default)) then
    return errors.input("the configs of %s are damaged; capture the program again", launch.name)
  end
  local is_default_untuned = #candidates > 1 and not launch.is_default_tuned
  return {
    space = space,
    default = launch.default,
    candidates = function()
      return util.plain(candidates)
    end,
    changes = function(c)
      return by_key[config.key(c)]
    end,
    notes = notes_on_autotuned(launch, is_default_untuned),
    is_default_untuned = is_default_untuned,
  }
end

---@param launch ks.JitLaunch
---@param entry ks.Definition
---@param constexprs table<string, ks.JitParameter>
local function check_named_params(launch, entry, constexprs)
  for name in pairs(entry.spec.params or {}) do
    if not (OPTIONS[name] or constexprs[name]) then
      local suggestion = errors.suggest(name, util.sorted_keys(constexprs))
      errors.at(entry:locate(name, "params"), "%s has no constexpr %s; %s", launch.name, name, suggestion)
    end
    if constexprs[name] and not (launch.grid_formula or entry.spec.grid) then
      entry:fail("params", "the grid of %s is not plain arithmetic on its constexprs; add grid = function(c, args)"
        .. " return { ... } end", launch.name)
    end
  end
end

---@param launch ks.JitLaunch
---@param entry? ks.Definition
---@param c ks.Config
---@param values table
---@return integer[]
local function plain_grid(launch, entry, c, values)
  if entry and entry.spec.grid then
    local given = errors.guard(entry.spec.grid, util.freeze(c), values)
    local sizes = util.map(type(given) == "table" and given or { given }, util.whole)
    local count = type(given) == "table" and #given or 1
    if count > 3 or count == 0 or #util.sorted_keys(sizes) < count then
      entry:fail("grid", "grid must return 1 to 3 whole numbers")
    end
    return { sizes[1], sizes[2] or 1, sizes[3] or 1 }
  end
  if not launch.grid_formula then return launch.grid end
  local known = util.merge(values, c)
  return util.map(launch.grid_formula, function(size)
    return formula.evaluate(size, known)
  end)
end

---@param launch ks.JitLaunch
---@param entry? ks.Definition from params.lua
---@return ks.JitConfigs
local function of_plain(launch, entry)
  local spec = entry and entry.spec or {}
  local values = values_for_user(launch)
  local constexprs = {}
  for _, parameter in ipairs(launch.parameters) do
    if parameter.type == "constexpr" and not parameter.path[2] then constexprs[parameter.name] = parameter end
  end
  if entry then check_named_params(launch, entry, constexprs) end

  local axes = util.plain(util.merge(OPTIONS, spec.params))
  local default = {}
  local notes = {}
  for name, axis in pairs(axes) do
    default[name] = util.merge(TRITONS_DEFAULTS, launch.options, values)[name]
    if values[name] ~= nil and not constexprs[name] then axes[name] = { default[name] } end -- the program's own number
    if not util.find(axis, default[name]) then table.insert(axis, default[name]) end
    if spec.params and spec.params[name] and constexprs[name] and launch.has_fixed_grid and not spec.grid then
      notes[1] = NOTES.fixed_grid
    end
  end
  local function allows(c)
    return config.same(c, default) or errors.guard(spec.valid, c, values)
  end
  local space = Space.new(axes, spec.valid and allows, entry and entry.place)

  ---@param c ks.Config
  ---@return ks.JitConfig
  local function changes(c)
    local changed = { values = c, parameters = {}, options = util.merge(launch.options), zeroed = {} }
    for _, name in ipairs(util.sorted_keys(c)) do
      local parameter = constexprs[name]
      if OPTIONS[name] then changed.options[name] = c[name] end
      if parameter and c[name] ~= parameter.value then
        table.insert(changed.parameters, { name = name, path = parameter.path, type = "constexpr", value = c[name] })
      end
    end
    changed.grid = config.same(c, default) and launch.grid or plain_grid(launch, entry, c, values)
    return changed
  end
  local function candidates()
    return spec.params and space:list() or { util.plain(default) }
  end
  return { space = space, default = default, candidates = candidates, changes = changes, notes = notes }
end

---@param launch ks.JitLaunch
---@param entry? ks.Definition from params.lua
---@return ks.JitConfigs
function configs.of(launch, entry)
  if launch.configs then return of_autotuned(launch, entry) end
  return of_plain(launch, entry)
end

return configs
