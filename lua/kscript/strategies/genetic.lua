-- A genetic search: the best configs so far breed, by taking each value from one of two parents.
local ks = require("kscript")

local TRIES = 50 -- for a child that is valid and new, before a stranger takes its place

---@param search ks.Search
---@param parents ks.Result[] best first
---@param mutation number how many of a child's values are drawn afresh, on average
---@return ks.Config
local function breed(search, parents, mutation)
  local rng, axes, child = search.rng, search.space.axes, {}
  local function tournament()
    return parents[math.min(rng(#parents), rng(#parents))].config
  end
  local pair = { tournament(), tournament() }
  for _, axis in ipairs(axes) do
    child[axis.name] = rng:choice(pair)[axis.name]
    if rng() < mutation / #axes then child[axis.name] = rng:choice(axis.values) end
  end
  return child
end

---@param search ks.Search
return function(search)
  -- Without a budget, it stops after `patience` generations that find nothing better.
  local settings = search:settings({ population = 12, mutation = 1.5, patience = 5 })
  local space, seen, stale = search.space, {}, 0
  local generation = { search.start, table.unpack(space:sample(settings.population - 1, search.rng)) }
  while stale < settings.patience or search:remaining() < math.huge do
    local before = search:best()
    for _, result in ipairs(search:measure(generation)) do
      seen[space:id(result.config)] = true
    end
    stale = search:best() == before and stale + 1 or 0
    local parents = table.move(ks.fastest_first(search:results()), 1, settings.population, 1, {})
    generation = space:sample(settings.population, search.rng)
    if not generation[1] then return end
    for i = 1, #generation do
      for _ = 1, TRIES do
        local child = breed(search, parents, settings.mutation)
        if not seen[space:id(child)] and space:contains(child) then
          generation[i], seen[space:id(child)] = child, true
          break
        end
      end
    end
  end
end
