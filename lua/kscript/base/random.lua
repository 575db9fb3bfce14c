-- Seeded random numbers (SplitMix64) that leave math.random to the user.
local errors = require("kscript.base.errors")
local util = require("kscript.base.util")

---@class ks.Random
---@field private state integer
---@overload fun(m?: integer, n?: integer): number
local Random = {}
Random.__index = Random

---@param seed integer|ks.Random a generator is returned as it is
---@return ks.Random
function Random.new(seed)
  if getmetatable(seed) == Random then return seed --[[@as ks.Random]] end
  local state = util.whole(seed)
  if not state then errors.blame("a seed must be a whole number, not %s", seed) end
  return setmetatable({ state = state }, Random --[[@as table]])
end

---As math.random: a float from 0 to under 1, an integer from 1 to m, or one from m to n.
---@param m? integer
---@param n? integer
---@return any
function Random:random(m, n)
  local x = self.state + 0x9e3779b97f4a7c15
  self.state = x
  x = (x ~ x >> 30) * 0xbf58476d1ce4e5b9
  x = (x ~ x >> 27) * 0x94d049bb133111eb
  x = x ~ x >> 31
  if not m then return (x >> 11) * 2.0 ^ -53 end
  local low = n and m or 1
  local high = n or m
  if low > high then errors.blame("there is no number from %s to %s", low, high) end
  return low + (x >> 1) % (high - low + 1)
end
Random.__call = Random.random

---@generic T
---@param list T[]
---@return T # nil if the list is empty
function Random:choice(list)
  return list[self:random(math.max(#list, 1))]
end

---@generic T
---@param list T[]
---@param count? integer
---@return T[] # a new list of all its items, or of `count` of them, in random order
function Random:shuffle(list, count)
  -- This is a Fisher-Yates shuffle that does not copy the list: `moved` has only the positions that were swapped.
  local moved = {}
  local drawn = {}
  for i = 1, math.min(count or #list, #list) do
    local j = self:random(i, #list)
    drawn[i] = list[moved[j] or j]
    moved[j] = moved[i] or i
  end
  return drawn
end

return Random
