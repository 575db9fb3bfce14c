-- cuBLASLt's settings are names and not amounts, so a value says nothing about its neighbours. This tries every value
-- of one setting with the best config so far, and then of the next.
local ORDER = { "LISTED", "CLUSTER", "SPLIT_K", "CUSTOM", "TILE" }

---@param search ks.Search
---@param from ks.Config
---@param name string
---@return ks.Config[] # that config, with each of this param's values
local function along(search, from, name)
  local configs = {}
  for _, axis in ipairs(search.space.axes) do
    for _, value in ipairs(axis.name == name and axis.values or {}) do
      local changed = {}
      for key, own in pairs(from) do
        changed[key] = own
      end
      changed[name] = value
      table.insert(configs, changed)
    end
  end
  return configs
end

---@param search ks.Search
return function(search)
  local settings = search:settings({ passes = 2 })
  search:measure({ search.start })
  for _ = 1, settings.passes do
    for _, name in ipairs(ORDER) do
      local best = search:best()
      search:measure(along(search, best and best.config or search.start, name))
    end
  end
end
