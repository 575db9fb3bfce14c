-- A space of configs: the product of some axes, less what a rule excludes. It is never held whole
-- unless it is small.
local errors = require("kscript.base.errors")
local log = require("kscript.base.log")
local sampling = require("kscript.data.sampling")
local util = require("kscript.base.util")
local watchdog = require("kscript.base.watchdog")

local MAX_COUNTED = 100000000 -- combinations tried against the rule, to count them
local MAX_WALKED = 2000000 -- and to list them
local MAX_LISTED = 100000
local MAX_SKIPPED = 300000 -- combinations walked past, before any valid config will do as the first
local PUBLIC = { "id", "why_invalid", "objection", "contains", "canonical", "each", "is_walkable", "size", "list",
  "sample", "first", "neighbours" }

---@class ks.Space
---@field axes { name: string, values: ks.Value[] }[] sorted by name
---@field combinations number before the rule is applied
---@field private positions table<string, table<ks.Value, integer>> of each axis's values
---@field allows? fun(c: ks.Config): any
---@field members? ks.Config[]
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
    self.axes[i], self.positions[name] = { name = name, values = util.plain(values[name]) }, {}
    self.combinations = self.combinations * #values[name]
    for position, value in ipairs(values[name]) do
      self.positions[name][value] = position
    end
  end
  return setmetatable(self, Space)
end

---The space of exactly these configs, in their order, with each axis's values sorted.
---@param configs ks.Config[] repeats are dropped
---@param sort? boolean put them in the order of their values instead
---@return ks.Space? # nil unless they all have the same names
function Space.of(configs, sort)
  local sets, values, member_of = {}, {}, {}
  for _, c in ipairs(configs) do
    for name, value in pairs(c) do
      sets[name] = sets[name] or {}
      sets[name][value] = value
    end
  end
  for name, set in pairs(sets) do
    values[name] = util.map(util.sorted_keys(set), function(key)
      return set[key]
    end)
  end
  local space = Space.new(values)
  function space.allows(c)
    return member_of[space:id(c)]
  end
  local ids = {}
  for _, c in ipairs(configs) do
    local id = space:id(c)
    if not id then return nil end
    if not member_of[id] then ids[#ids + 1], member_of[id] = id, c end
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
  local fits, positions = self.combinations < 2 ^ 62, self.positions
  local id = fits and 0 or ""
  for _, axis in ipairs(self.axes) do
    local position = positions[axis.name][c[axis.name]]
    if not position then return nil end
    id = fits and id * #axis.values + position - 1 or id .. "," .. position
  end
  return id
end

---@param c any
---@return string? # why it is not in the space
function Space:why_invalid(c)
  if type(c) ~= "table" then return "a config must be a table" end
  for name in pairs(c) do
    if not self.positions[name] then
      return ("'%s' is not a param; %s"):format(name, errors.suggest(name, util.sorted_keys(self.positions)))
    end
  end
  for _, axis in ipairs(self.axes) do
    if c[axis.name] == nil then return ("it has no %s"):format(axis.name) end
    if not self.positions[axis.name][c[axis.name]] then
      local shown = table.concat(util.map(axis.values, tostring), ", ", 1, math.min(#axis.values, 16))
      return ("%s=%s is not one of %s%s"):format(axis.name, c[axis.name], shown, #axis.values > 16 and ", ..." or "")
    end
  end
  if self.allows and not self.allows(self.members and c or self:canonical(c)) then
    return self.members and "it is not among the recorded configs" or "the `valid` rule excludes it"
  end
end

Space.objection = Space.why_invalid -- its older name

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
    result[axis.name] = axis.values[self.positions[axis.name][c[axis.name]]]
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
  local c, rest = {}, index
  for a = #self.axes, 1, -1 do
    local values = self.axes[a].values
    c[self.axes[a].name] = values[rest % #values + 1]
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
---@return fun(cause: string) # raises the error of work that was cut short, and is of no use unless it is whole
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
  local axis, count = self.axes[a], 0
  if not axis then
    local cause = pace()
    if cause then self:failure_of("the space was being counted")(cause) end
    return self.allows(c) and 1 or 0
  end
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
  local configs, limit = {}, ("%d, of which %d valid"):format(MAX_WALKED, MAX_LISTED)
  if not self:is_walkable() then self:refuse("list", limit) end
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
  return self:walk(fail, { limit = MAX_SKIPPED })() or sampling.any(self, fail)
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
  return util.extend(table.move(above, 1, math.min(radius, #above), 1, {}),
    table.move(below, 1, math.min(radius, #below), 1, {}))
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
  local radius = util.whole(options.radius or 1) or errors.blame("a radius must be a whole number")
  local found, box = {}, {}
  for _, axis in ipairs(self.axes) do
    local moves = (options.axis or axis.name) == axis.name and values_near(axis.values, c[axis.name], radius) or {}
    box[axis.name] = util.extend({ c[axis.name] }, moves)
    for _, value in ipairs(moves) do
      local other = self:canonical(c)
      other[axis.name] = value
      if not self.allows or self.allows(other) then table.insert(found, other) end
    end
  end
  if not options.all then return found end
  local around = Space.new(box, self.allows)
  if self.members and not around:is_walkable() then
    around.members = util.filter(self.members, function(member)
      return around:id(member)
    end)
  end
  if not around:is_walkable() then
    errors.blame("all directions are %.6g configs, and the limit is %d", around.combinations, MAX_WALKED)
  end
  return util.filter(around:list(), function(other)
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
