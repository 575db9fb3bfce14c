-- Every config, in the space's order, after the start.
local BATCH = 256

---@param search ks.Search
return function(search)
  search:settings({})
  local batch = { search.start }
  for config in search.space:each() do
    table.insert(batch, config)
    if #batch == BATCH then
      search:measure(batch)
      batch = {}
    end
  end
  search:measure(batch)
end
