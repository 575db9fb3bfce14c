-- Draws configs from a space, however few of its combinations are valid.
local Random = require("kscript.base.random")
local util = require("kscript.base.util")
local watchdog = require("kscript.base.watchdog")

local sampling = {}

local MAX_MISSES = 300000 -- random tries in a row that find nothing new
local SHARE_OF_TIME = 0.5 -- of what a time limit leaves; the rest is for measuring the sample

---@class ks.SampleRequest
---@field count integer
---@field random ks.Random
---@field patience number how many draws in a row may find nothing new
---@field tries number how many draws may be made in all
---@field pace fun(): string?

---@param space ks.Space
---@param request ks.SampleRequest
---@return ks.Config[] chosen
---@return string? cause if the watchdog cut it short
local function draw(space, request)
  local chosen = {}
  local taken = {}
  local misses = 0
  local tries = 0
  while #chosen < request.count and misses < request.patience and tries < request.tries do
    local cause = request.pace()
    if cause then return chosen, cause end
    local c = {}
    for _, axis in ipairs(space.axes) do
      c[axis.name] = request.random:choice(axis.values)
    end
    tries = tries + 1
    local is_valid = not space.allows or space.allows(c)
    if is_valid and not taken[space:id(c)] then
      table.insert(chosen, c)
      taken[space:id(c)] = true
      misses = 0
    else
      misses = misses + 1
    end
  end
  return chosen
end

---Walks the whole space, and keeps a uniform sample of what it has seen. This is reservoir sampling.
---@param space ks.Space
---@param request ks.SampleRequest
---@return ks.Config[] chosen
---@return string? cause if the watchdog cut it short
local function walk(space, request)
  local chosen = {}
  local seen = 0
  local cause
  local function note_cause(given)
    cause = given
  end
  for c in space:walk(note_cause, { pace = request.pace }) do
    seen = seen + 1
    local slot = seen <= request.count and seen or request.random(seen)
    if slot <= request.count then chosen[slot] = c end
  end
  return request.random:shuffle(chosen), cause
end

---Drawing is quicker than walking, until the space is nearly used up or mostly invalid.
---@param space ks.Space
---@param request ks.SampleRequest
---@return ks.Config[] chosen
---@return string? cause if the watchdog cut it short
local function draw_or_walk(space, request)
  local patience = space.combinations / request.count
  local drawn, cause = draw(space, util.merge(request, { patience = patience }))
  if cause or #drawn == request.count then return drawn, cause end
  local walked, walk_cause = walk(space, request)
  -- Part of a walk is not uniform, so it is used only if the draws found nothing.
  if walk_cause and drawn[1] then return drawn, walk_cause end
  return walked, walk_cause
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
    local members = random:shuffle(space.members, count)
    return util.map(members, function(c)
      return space:canonical(c)
    end)
  end
  local is_walkable = space:is_walkable()
  local method = is_walkable and draw_or_walk or draw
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
