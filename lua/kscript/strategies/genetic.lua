-- A genetic search: the best configs so far breed, by taking each value from one of two parents.
local ks = require("kscript")

local TRIES = 50 -- to breed a child that is valid and new, before a random config takes its place

---@param search ks.Search
---@param parents ks.Result[] best first
---@param mutation number how many of a child's values are drawn afresh, on average
---@return ks.Config
local function breed(search, parents, mutation)
  local rng = search.rng
  local axes = search.space.axes
  local function tournament() -- the better of two parents drawn at random
    local rank = math.min(rng(#parents), rng(#parents))
    return parents[rank].config
  end
  local pair = { tournament(), tournament() }
  local child = {}
  for _, axis in ipairs(axes) do
    local parent = rng:choice(pair)
    child[axis.name] = parent[axis.name]
    if rng() < mutation / #axes then child[axis.name] = rng:choice(axis.values) end
  end
  return child
end

---@param search ks.Search
---@param parents ks.Result[] best first
---@param mutation number
---@param seen table<integer|string, boolean> the ids of the configs so far, to which the child's is added
---@return ks.Config? # a child that is valid and has not been seen, if one is found
local function new_child(search, parents, mutation, seen)
  for _ = 1, TRIES do
    local child = breed(search, parents, mutation)
    local id = search.space:id(child)
    if id and not seen[id] and search.space:contains(child) then
      seen[id] = true
      return child
    end
  end
  return nil
end

---@param search ks.Search
return function(search)
  -- Without a budget, it stops after `patience` generations that find nothing better.
  local settings = search:settings({ population = 12, mutation = 1.5, patience = 5 })
  local space = search.space
  local seen = {}
  local stale = 0 -- generations since the best changed
  local others = space:sample(settings.population - 1, search.rng)
  local generation = { search.start, table.unpack(others) }
  while stale < settings.patience or search:remaining() < math.huge do
    local before = search:best()
    for _, result in ipairs(search:measure(generation)) do
      seen[space:id(result.config)] = true
    end
    stale = search:best() == before and stale + 1 or 0
    local ranked = ks.fastest_first(search:results())
    local parents = table.move(ranked, 1, settings.population, 1, {})
    generation = space:sample(settings.population, search.rng)
    if not generation[1] then return end
    for i = 1, #generation do
      generation[i] = new_child(search, parents, settings.mutation, seen) or generation[i]
    end
  end
end
