-- A space of configs: every combination of the values of some axes, except those that a rule excludes. Only a small
-- space is ever listed in memory.
local errors = require("kscript.base.errors")
local log = require("kscript.base.log")
local sampling = require("kscript.data.sampling")
local util = require("kscript.base.util")
local watchdog = require("kscript.base.watchdog")

local MAX_COUNTED = 100000000 -- combinations that are tried against the rule to count a space
local MAX_WALKED = 2000000 -- combinations that are tried against the rule to list a space
local MAX_LISTED = 100000 -- configs in a list or a sample
local MAX_SKIPPED = 300000 -- combinations that `first` tries in order, before it settles for any valid config
local MAX_SHOWN = 16 -- values of an axis in a message
local PUBLIC = { "id", "why_invalid", "objection", "contains", "canonical", "each", "is_walkable", "size", "list",
  "sample", "first", "neighbours" }

---@class ks.Space
---@field axes { name: string, values: ks.Value[] }[] sorted by name
---@field combinations number before the rule is applied
---@field private positions table<string, table<ks.Value, integer>> of each axis's values
---@field allows? fun(c: ks.Config): any
---@field members? ks.Config[] all of its configs, if it was made from a list of them
---@field private count? integer
---@field has_warned? boolean of a short sample
---@field place? ks.Place
local Space = { __name = "kscript.Space" }
Space.__index = Space

---@param values table<string, ks.Value[]>
---@param allows? fun(c: ks.Config): any
---@param place? ks.Place for errors
---@return ks.Space
function Space.new(values, allows, place)
  local self = { axes = {}, positions = {}, combinations = 1.0, allows = allows, place = place }
  for i, name in ipairs(util.sorted_keys(values)) do
    self.axes[i] = { name = name, values = util.plain(values[name]) }
    self.combinations = self.combinations * #values[name]
    self.positions[name] = {}
    for position, value in ipairs(values[name]) do
      self.positions[name][value] = position
    end
  end
  return setmetatable(self, Space)
end

---@param configs ks.Config[]
---@return table<string, ks.Value[]> # the values that each name has in them, sorted
local function distinct_values(configs)
  local sets = {}
  for _, c in ipairs(configs) do
    for name, value in pairs(c) do
      sets[name] = sets[name] or {}
      sets[name][value] = value -- as a key, 4.0 would become 4
    end
  end
  local values = {}
  for name, set in pairs(sets) do
    values[name] = util.map(util.sorted_keys(set), function(key)
      return set[key]
    end)
  end
  return values
end

---The space of exactly these configs, in their order, with each axis's values sorted.
---@param configs ks.Config[] repeats are dropped
---@param sort? boolean put them in the order of their values instead
---@return ks.Space? # nil unless they all have the same names
function Space.of(configs, sort)
  local space = Space.new(distinct_values(configs))
  local member_of = {}
  function space.allows(c)
    return member_of[space:id(c)]
  end
  local ids = {}
  for _, c in ipairs(configs) do
    local id = space:id(c)
    if not id then return nil end
    if not member_of[id] then
      member_of[id] = c
      ids[#ids + 1] = id
    end
  end
  if sort then table.sort(ids) end
  space.members = util.map(ids, function(id)
    return member_of[id]
  end)
  return space
end

---@param c ks.Config
---@return (integer|string)? # the same for equal configs only; nil if a value is not on its axis
function Space:id(c)
  local positions = self.positions
  local fits_integer = self.combinations < 2 ^ 62
  local id = fits_integer and 0 or ""
  for _, axis in ipairs(self.axes) do
    local position = positions[axis.name][c[axis.name]]
    if not position then return nil end
    if fits_integer then
      id = id * #axis.values + position - 1
    else
      id = id .. "," .. position
    end
  end
  return id
end

---@param values ks.Value[]
---@return string # the first few, for a message
local function values_text(values)
  local texts = util.map(values, tostring)
  if #texts <= MAX_SHOWN then return table.concat(texts, ", ") end
  return table.concat(texts, ", ", 1, MAX_SHOWN) .. ", ..."
end

---@param c any
---@return string? # why it is not in the space
function Space:why_invalid(c)
  if type(c) ~= "table" then return "a config must be a table" end
  for name in pairs(c) do
    if not self.positions[name] then
      local suggestion = errors.suggest(name, util.sorted_keys(self.positions))
      return ("'%s' is not a param; %s"):format(name, suggestion)
    end
  end
  for _, axis in ipairs(self.axes) do
    local value = c[axis.name]
    if value == nil then return ("it has no %s"):format(axis.name) end
    if not self.positions[axis.name][value] then
      return ("%s=%s is not one of %s"):format(axis.name, value, values_text(axis.values))
    end
  end
  if not self.allows then return end
  if self.members then
    if not self.allows(c) then return "it is not among the kernel's configs" end
  elseif not self.allows(self:canonical(c)) then
    return "the `valid` rule excludes it"
  end
end

Space.objection = Space.why_invalid -- its older public name

---@param c any
---@return boolean
function Space:contains(c)
  return self:why_invalid(c) == nil
end

---A copy of a member with the axes' own values, so that 4.0 becomes 4.
---@param c ks.Config
---@return ks.Config
function Space:canonical(c)
  local result = {}
  for _, axis in ipairs(self.axes) do
    local name = axis.name
    local position = self.positions[name][c[name]]
    result[name] = axis.values[position]
  end
  return result
end

---@return number # how many indices `at` takes
function Space:extent()
  return self.members and #self.members or self.combinations
end

---@param index integer from 0, with the last axis changing fastest
---@return ks.Config? # nil if the rule excludes that combination
function Space:at(index)
  if self.members then return self:canonical(self.members[index + 1]) end
  local c = {}
  local rest = index
  for a = #self.axes, 1, -1 do
    local axis = self.axes[a]
    local values = axis.values
    c[axis.name] = values[rest % #values + 1]
    rest = rest // #values
  end
  if not self.allows or self.allows(c) then return c end
end

---Iterates over the configs, until the watchdog cuts that short.
---@param on_cut fun(cause: string)
---@param options? { limit: integer?, pace: (fun(): string?)? } `limit` is how many combinations to try
---@return fun(): ks.Config?
function Space:walk(on_cut, options)
  options = options or {}
  local pace = options.pace or watchdog.pace()
  local last = math.min(self:extent(), options.limit or math.huge)
  local index = 0
  return function()
    while index < last do
      local cause = not self.members and pace()
      if cause then
        last = index
        on_cut(cause)
        return nil
      end
      local c = self:at(index)
      index = index + 1
      if c then return c end
    end
  end
end

---@return fun(): ks.Config?
function Space:each()
  return self:walk(function(cause)
    log.warn("a walk through a space was cut short by %s", cause)
  end)
end

---@return boolean # whether trying every combination takes a moment at most
function Space:is_walkable()
  return self.members ~= nil or self.combinations <= MAX_WALKED
end

---@private
---@param verb string
---@param limit string|integer
function Space:refuse(verb, limit)
  local text = "the space is too large to %s: it has %.6g combinations, and the limit is %s;"
    .. " give fewer values, sample it (--sample N), or search it (kscript tune)"
  errors.at(self.place, text, verb, self.combinations, limit)
end

---@private
---@param doing string
---@return fun(cause: string) # raises an error, for work that the watchdog cut short and that is useless unfinished
function Space:failure_of(doing)
  return function(cause)
    errors.at(self.place, "%s came while %s", cause, doing)
  end
end

---Counts with one table, since making one for each combination would take far longer than the rule.
---@private
---@param c ks.Config with the values of the axes before `a`
---@param a integer
---@param pace fun(): string?
---@return integer
function Space:count_from(c, a, pace)
  local axis = self.axes[a]
  if not axis then
    local cause = pace()
    if cause then self:failure_of("the space was being counted")(cause) end
    return self.allows(c) and 1 or 0
  end
  local count = 0
  for _, value in ipairs(axis.values) do
    c[axis.name] = value
    count = count + self:count_from(c, a + 1, pace)
  end
  return count
end

---@return integer
function Space:size()
  if self.members then return #self.members end
  if not self.allows then return util.whole(self.combinations) or self.combinations --[[@as integer]] end
  if self.combinations > MAX_COUNTED then self:refuse("count", MAX_COUNTED) end
  self.count = self.count or self:count_from({}, 1, watchdog.pace())
  return self.count
end

---@return ks.Config[]
function Space:list()
  local limit = ("%d, of which %d valid"):format(MAX_WALKED, MAX_LISTED)
  if not self:is_walkable() then self:refuse("list", limit) end
  local configs = {}
  for c in self:walk(self:failure_of("the space was being listed")) do
    if #configs == MAX_LISTED and not self.members then self:refuse("list", limit) end
    configs[#configs + 1] = c
  end
  return configs
end

---Up to `count` distinct configs, chosen uniformly, in random order. It warns if there may be more than it found.
---@param count integer
---@param seed? integer|ks.Random
---@param tries? integer the most draws to make in a space that is too large to walk
---@return ks.Config[]
function Space:sample(count, seed, tries)
  if count > MAX_LISTED then errors.input("a sample can have at most %d configs", MAX_LISTED) end
  local chosen, shortfall = sampling.sample(self, count, seed or 0, tries or math.huge)
  if shortfall and not self.has_warned then
    self.has_warned = true
    local place = self.place and ("%s:%d: "):format(self.place.file, self.place.line) or ""
    log.warn("%sa sample has only %d of the %d configs that were asked for: %s", place, #chosen, count, shortfall)
  end
  return chosen
end

---The first config, or any one when the first is too far in to walk to.
---@return ks.Config?
function Space:first()
  local fail = self:failure_of("a valid config was being looked for; give a default")
  if self:is_walkable() then return self:walk(fail)() end
  local next_config = self:walk(fail, { limit = MAX_SKIPPED })
  return next_config() or sampling.any(self, fail)
end

---@param values ks.Value[]
---@param count integer
---@return ks.Value[] # the first `count` of them, or all if there are fewer
local function take(values, count)
  return table.move(values, 1, math.min(count, #values), 1, {})
end

---@param values ks.Value[]
---@param here ks.Value
---@param radius integer
---@return ks.Value[] # the next larger numbers, then the next smaller; any other value, if they are not numbers
local function values_near(values, here, radius)
  local others = util.filter(values, function(value)
    return value ~= here
  end)
  local above, below = {}, {}
  for _, value in ipairs(others) do
    if type(value) ~= "number" or type(here) ~= "number" then return others end
    table.insert(value > here and above or below, value)
  end
  table.sort(above)
  table.sort(below, function(a, b)
    return a > b
  end)
  return util.extend(take(above, radius), take(below, radius))
end

---@param space ks.Space
---@param box table<string, ks.Value[]> some of the values of each axis
---@return ks.Config[] # the space's configs that have only those values
local function configs_within(space, box)
  local around = Space.new(box, space.allows)
  if space.members and not around:is_walkable() then
    around.members = util.filter(space.members, function(member)
      return around:id(member)
    end)
  end
  if not around:is_walkable() then
    errors.blame("all directions are %.6g configs, and the limit is %d", around.combinations, MAX_WALKED)
  end
  return around:list()
end

---The configs within `radius` steps along one axis; with `all`, along any number of axes at once.
---@param c ks.Config
---@param options? { axis: string?, all: boolean?, radius: integer? }
---@return ks.Config[]
function Space:neighbours(c, options)
  options = options or {}
  errors.check_keys(options, { "axis", "all", "radius" }, "the options of neighbours")
  if type(c) ~= "table" or not self:id(c) then errors.blame("a config has no neighbours: %s", self:why_invalid(c)) end
  if options.axis and not self.positions[options.axis] then
    errors.blame("there is no axis '%s'; %s", options.axis, errors.suggest(options.axis, util.sorted_keys(c)))
  end
  local radius = util.whole(options.radius or 1)
  if not radius then return errors.blame("a radius must be a whole number") end
  local found = {}
  local box = {}
  for _, axis in ipairs(self.axes) do
    local here = c[axis.name]
    local may_move = not options.axis or options.axis == axis.name
    local moves = may_move and values_near(axis.values, here, radius) or {}
    box[axis.name] = util.extend({ here }, moves)
    for _, value in ipairs(moves) do
      local other = self:canonical(c)
      other[axis.name] = value
      if not self.allows or self.allows(other) then table.insert(found, other) end
    end
  end
  if not options.all then return found end
  return util.filter(configs_within(self, box), function(other)
    return self:id(other) ~= self:id(c)
  end)
end

---@return ks.Space # this space for code that must not change it: its axes and its methods, all read-only
function Space:view()
  ---@type table<string, any>
  local view = { axes = self.axes, combinations = self.combinations }
  for _, name in ipairs(PUBLIC) do
    view[name] = function(_, ...)
      return self[name](self, ...)
    end
  end
  return util.freeze(view)
end

return Space
