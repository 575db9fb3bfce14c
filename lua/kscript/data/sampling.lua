-- Draws configs from a space, however few of its combinations are valid.
local Random = require("kscript.base.random")
local util = require("kscript.base.util")
local watchdog = require("kscript.base.watchdog")

local sampling = {}

local MAX_MISSES = 300000 -- random tries in a row that find nothing new
local SHARE_OF_TIME = 0.5 -- of what a time limit leaves; the rest is for measuring the sample

---@class ks.Drawing
---@field count integer
---@field random ks.Random
---@field patience number misses in a row
---@field tries number in all
---@field pace fun(): string?

---@param space ks.Space
---@param drawing ks.Drawing
---@return ks.Config[] chosen
---@return string? cause if the watchdog cut it short
local function draw(space, drawing)
  local chosen, taken = {}, {}
  local misses, tries = 0, 0
  while #chosen < drawing.count and misses < drawing.patience and tries < drawing.tries do
    local cause = drawing.pace()
    if cause then return chosen, cause end
    local c = {}
    for _, axis in ipairs(space.axes) do
      c[axis.name] = drawing.random:choice(axis.values)
    end
    misses, tries = misses + 1, tries + 1
    if (not space.allows or space.allows(c)) and not taken[space:id(c)] then
      table.insert(chosen, c)
      taken[space:id(c)] = true
      misses = 0
    end
  end
  return chosen
end

---Walks the whole space, and keeps a uniform sample of what it has seen.
---@param space ks.Space
---@param drawing ks.Drawing
---@return ks.Config[] chosen
---@return string? cause if the watchdog cut it short
local function sift(space, drawing)
  local chosen, seen = {}, 0
  local cause
  local function note_cause(given)
    cause = given
  end
  for c in space:walk(note_cause, { pace = drawing.pace }) do
    seen = seen + 1
    local slot = seen <= drawing.count and seen or drawing.random(seen)
    if slot <= drawing.count then chosen[slot] = c end
  end
  return drawing.random:shuffle(chosen), cause
end

---Drawing is quicker than walking, until the space is nearly used up or mostly invalid.
---@param space ks.Space
---@param drawing ks.Drawing
---@return ks.Config[] chosen
---@return string? cause if the watchdog cut it short
local function draw_or_sift(space, drawing)
  local drawn, cause = draw(space, util.merge(drawing, { patience = space.combinations / drawing.count }))
  if cause or #drawn == drawing.count then return drawn, cause end
  local sifted, sifting_cause = sift(space, drawing)
  -- Part of a walk is not uniform, so it is used only if the draws found nothing.
  if sifting_cause and drawn[1] then return drawn, sifting_cause end
  return sifted, sifting_cause
end

---@param space ks.Space
---@param count integer
---@param seed integer|ks.Random
---@param tries number
---@return ks.Config[] chosen
---@return string? shortfall why they are fewer than `count`, unless they are the whole space
function sampling.sample(space, count, seed, tries)
  local random = Random.new(seed)
  if space.members then
    return util.map(random:shuffle(space.members, count), function(c)
      return space:canonical(c)
    end)
  end
  local is_walkable = space:is_walkable()
  local method = is_walkable and draw_or_sift or draw
  local chosen, cause = method(space, {
    count = count,
    random = random,
    patience = MAX_MISSES,
    tries = is_walkable and math.huge or tries,
    pace = watchdog.pace(SHARE_OF_TIME),
  })
  if #chosen >= count then return chosen end
  if cause then return chosen, "it was cut short by " .. cause end
  if not is_walkable then return chosen, "too few of the space's combinations are valid" end
  return chosen
end

---@param space ks.Space
---@param on_cut fun(cause: string)
---@return ks.Config? # the same one each time
function sampling.any(space, on_cut)
  local chosen, cause = draw(space, {
    count = 1,
    random = Random.new(0),
    patience = MAX_MISSES,
    tries = math.huge,
    pace = watchdog.pace(),
  })
  if cause then on_cut(cause) end
  return chosen[1]
end

return sampling
