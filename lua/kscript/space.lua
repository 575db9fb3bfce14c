-- A space of configs: the product of some axes, less what a rule excludes. It is never held whole
-- unless it is small.
local config = require("kscript.config")
local errors = require("kscript.errors")
local util = require("kscript.util")

local MAX_WALKED = 2000000 -- combinations tried against the rule
local MAX_LISTED = 100000
local MAX_DRAWS = 300000 -- random tries in a row that find nothing new

---@class ks.Space
---@field axes { name: string, values: ks.Value[] }[] sorted by name
---@field combinations number before the rule is applied
---@field private allows fun(c: ks.Config): any
---@field private members? ks.Config[]
---@field private place? ks.Place
local Space = {}
Space.__index = Space

---@param values table<string, ks.Value[]>
---@param allows? fun(c: ks.Config): any
---@param place? ks.Place for errors
---@return ks.Space
function Space.new(values, allows, place)
  local axes, combinations = {}, 1.0
  for i, name in ipairs(util.sorted_keys(values)) do
    axes[i] = { name = name, values = util.plain(values[name]) }
    combinations = combinations * #values[name]
  end
  allows = allows or function()
    return true
  end
  return setmetatable({ axes = axes, combinations = combinations, allows = allows, place = place }, Space)
end

---The space of exactly these configs.
---@param configs ks.Config[] distinct, with the same names
---@return ks.Space
function Space.of(configs)
  local values, keys = {}, {}
  for _, c in ipairs(configs) do
    keys[config.key(c)] = true
    for name, value in pairs(c) do
      values[name] = values[name] or {}
      if not util.find(values[name], value) then table.insert(values[name], value) end
    end
  end
  local space = Space.new(values, function(c)
    return keys[config.key(c)]
  end)
  space.members = configs
  return space
end

---@param c any
---@return string? # why it is not in the space
function Space:objection(c)
  if type(c) ~= "table" then return "a config must be a table" end
  local names = {}
  for i, axis in ipairs(self.axes) do
    names[i] = axis.name
  end
  for name in pairs(c) do
    if not util.find(names, name) then return ("'%s' is not a param; %s"):format(name, errors.suggest(name, names)) end
  end
  for _, axis in ipairs(self.axes) do
    if c[axis.name] == nil then return ("it has no %s"):format(axis.name) end
    if not util.find(axis.values, c[axis.name]) then
      local shown = table.concat(util.map(axis.values, tostring), ", ", 1, math.min(#axis.values, 16))
      return ("%s=%s is not one of %s%s"):format(axis.name, c[axis.name], shown, #axis.values > 16 and ", ..." or "")
    end
  end
  if not self.allows(util.plain(c)) then return "the `valid` rule excludes it" end
end

---@param c any
---@return boolean
function Space:contains(c)
  return self:objection(c) == nil
end

---A member with the axes' own values, so that 4.0 becomes 4.
---@param c ks.Config
---@return ks.Config
function Space:canonical(c)
  local result = {}
  for _, axis in ipairs(self.axes) do
    result[axis.name] = axis.values[util.find(axis.values, c[axis.name])]
  end
  return result
end

---Iterates over the configs, with the last axis changing fastest.
---@param limit? integer stop after trying this many combinations
---@return fun(): ks.Config?
function Space:each(limit)
  local index, last = 0, math.min(self.members and #self.members or self.combinations, limit or math.huge)
  return function()
    while index < last do
      local c, rest = {}, index
      index = index + 1
      if self.members then return util.plain(self.members[index]) end
      for a = #self.axes, 1, -1 do
        local values = self.axes[a].values
        c[self.axes[a].name], rest = values[rest % #values + 1], rest // #values
      end
      if self.allows(c) then return c end
    end
  end
end

---@private
---@return boolean
function Space:is_walkable()
  return self.members ~= nil or self.combinations <= MAX_WALKED
end

---@private
function Space:refuse()
  errors.at(
    self.place,
    "the space is too large to list: it has %.6g combinations, and the limit is %d, of which %d valid;"
      .. " give fewer values, or sample it (--sample N)",
    self.combinations,
    MAX_WALKED,
    MAX_LISTED
  )
end

---@return integer
function Space:size()
  if not self:is_walkable() then self:refuse() end
  local count = 0
  for _ in self:each() do
    count = count + 1
  end
  return count
end

---@return ks.Config[]
function Space:list()
  if not self:is_walkable() then self:refuse() end
  local configs = {}
  for c in self:each() do
    if #configs == MAX_LISTED then self:refuse() end
    configs[#configs + 1] = c
  end
  return configs
end

---SplitMix64, so that sampling leaves math.random to the user.
---@param seed integer
---@return fun(n: integer): integer # from 1 to n
local function generator(seed)
  return function(n)
    seed = seed + 0x9e3779b97f4a7c15
    local x = (seed ~ seed >> 30) * 0xbf58476d1ce4e5b9
    x = (x ~ x >> 27) * 0x94d049bb133111eb
    return ((x ~ x >> 31) >> 1) % n + 1
  end
end

---Up to `count` distinct configs, chosen uniformly.
---@param count integer
---@param seed? integer
---@return ks.Config[]
function Space:sample(count, seed)
  if count > MAX_LISTED then errors.input("a sample can have at most %d configs", MAX_LISTED) end
  local random, chosen = generator(seed or 0), {}
  if self:is_walkable() then
    local seen = 0
    for c in self:each() do
      seen = seen + 1
      local slot = seen <= count and seen or random(seen)
      if slot <= count then chosen[slot] = c end
    end
    return chosen
  end
  local taken, misses = {}, 0
  while #chosen < count and misses < MAX_DRAWS do
    local c = {}
    for _, axis in ipairs(self.axes) do
      c[axis.name] = axis.values[random(#axis.values)]
    end
    misses = misses + 1
    if self.allows(c) and not taken[config.key(c)] then
      chosen[#chosen + 1], taken[config.key(c)], misses = c, true, 0
    end
  end
  return chosen
end

---The first config, or any one when the first is too far in to walk to.
---@return ks.Config?
function Space:first()
  if self:is_walkable() then return self:each()() end
  return self:each(MAX_DRAWS)() or self:sample(1)[1]
end

return Space
