-- Configs drawn uniformly, after the start.
local MOST_AT_ONCE = 10000

---@param search ks.Search
return function(search)
  local settings = search:settings({ count = 100 }) -- how many, when there is no budget
  local has_budget = search:remaining() < math.huge
  local wanted = has_budget and search:remaining() or settings.count
  search:measure({ search.start })
  while #search:results() < wanted do
    local count = math.min(wanted - #search:results(), MOST_AT_ONCE)
    local drawn = search.space:sample(count, search.rng)
    if not drawn[1] then return end
    search:measure(drawn)
  end
end
