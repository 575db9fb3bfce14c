-- Bayesian optimization: a Gaussian process predicts each config's score from those measured so
-- far, and the configs with the most expected improvement are measured next.
local ks = require("kscript")

local POOL = 5000 -- configs that the model weighs at once; a larger space is sampled
local POOL_TRIES = 500000 -- draws to fill it with, where few combinations are valid
local LEADERS, MUTANTS = 3, 150 -- and then this many variations on each of the best are added
local SMALL = 500 -- a space this small is searched in smaller batches, outwards from the start
local REMEMBERED = 250 -- results that the model is fitted to
local RELEARN = 1.15 -- the growth in results after which its weights are learned again
local WORTHWHILE = 0.01 -- the least gain that counts as progress
local NEGLIGIBLE = 0.01 -- an expected gain in merit, which is about 0.5% in time

-- How much each kind of feature is first expected to matter.
local SIZE, SWITCH, IDENTITY, POWER_OF_TWO = 1, 0.3, 0.1, 0.1

---@class ks.Feature
---@field axis string
---@field weight number
---@field of table<ks.Value, number>

---Every value differs from every other. Numbers are also near or far by their logarithms, and are
---powers of two or not, which matters to a GPU.
---@param axis { name: string, values: ks.Value[] }
---@param features ks.Feature[]
local function add_features(axis, features)
  local function add(weight, width, transform)
    local of, least, most = {}, math.huge, -math.huge
    for position, value in ipairs(axis.values) do
      of[value] = transform(value, position)
      least, most = math.min(least, of[value]), math.max(most, of[value])
    end
    for value, x in pairs(of) do
      of[value] = width * (x - least) / (most - least)
    end
    if most > least then table.insert(features, { axis = axis.name, weight = weight, of = of }) end
  end
  local numeric, positive = #axis.values > 2, true
  for _, value in ipairs(axis.values) do
    numeric = numeric and type(value) == "number"
    positive = numeric and positive and value > 0
  end
  add(numeric and IDENTITY or SWITCH, #axis.values, function(_, position) return position end)
  if not numeric then return end
  add(SIZE, 1, function(value) return positive and math.log(value) or value end)
  add(POWER_OF_TWO, 1, function(value) return positive and math.log(value, 2) % 1 == 0 and 1 or 0 end)
end

---@param space ks.Space
---@return ks.Model model
---@return fun(config: ks.Config): integer point_of adds it if need be
---@return ks.Config[] configs by point
local function model_of(space)
  local features, weights, points, configs, row = {}, {}, {}, {}, {}
  for _, axis in ipairs(space.axes) do
    add_features(axis, features)
  end
  for i, feature in ipairs(features) do
    weights[i] = feature.weight
  end
  local model = ks.model(weights)
  return model, function(config)
    local id = space:id(config) --[[@as integer]]
    if not points[id] then
      for i, feature in ipairs(features) do
        row[i] = feature.of[config[feature.axis]]
      end
      points[id] = model:add(row)
      configs[points[id]] = config
    end
    return points[id]
  end, configs
end

---@param items table[] configs, or results
---@param point_of fun(config: ks.Config): integer
---@return integer[]
local function points_of(items, point_of)
  local points = {}
  for i, item in ipairs(items) do
    points[i] = point_of(type(item.config) == "table" and item.config or item)
  end
  return points
end

---@param lists integer[][]
---@param tried integer[]
---@return integer[] # the other points in the lists, once each
local function untried(lists, tried)
  local seen, points = {}, {}
  for _, point in ipairs(tried) do
    seen[point] = true
  end
  for _, list in ipairs(lists) do
    for _, point in ipairs(list) do
      if not seen[point] then points[#points + 1], seen[point] = point, true end
    end
  end
  return points
end

---1 for the best, and towards 0 for the worst, so that the model spends itself on the good ones.
---A failure counts as the worst that worked.
---@param ranked ks.Result[] best first
---@return number[]
local function merits(ranked)
  local best, worst, values = ranked[1].score, ranked[1].score, {}
  for _, result in ipairs(ranked) do
    worst = result.score < math.huge and result.score or worst
  end
  local unit = best > 0 and best or math.max((worst - best) / 2, 1e-30)
  for i, result in ipairs(ranked) do
    values[i] = (1 + (math.min(result.score, worst) - best) / unit) ^ -2
  end
  return values
end

---@param search ks.Search
---@param ranked ks.Result[]
---@return ks.Config[] # the best configs, with one to three values changed
local function mutants(search, ranked)
  local found, rng = {}, search.rng
  for leader = 1, math.min(LEADERS, #ranked) do
    for _ = 1, MUTANTS do
      local config = search.space:canonical(ranked[leader].config)
      for _ = 1, rng(3) do
        local axis = rng:choice(search.space.axes)
        config[axis.name] = rng:choice(axis.values)
      end
      if search.space:contains(config) then table.insert(found, config) end
    end
  end
  return found
end

---@param search ks.Search
---@return ks.Result[] # best first; when there are too many, the best and a sample of the rest
local function remembered(search)
  local ranked = ks.fastest_first(search:results())
  if #ranked <= REMEMBERED then return ranked end
  local half = REMEMBERED // 2
  local rest = search.rng:shuffle(table.move(ranked, half + 1, #ranked, 1, {}), half)
  return table.move(rest, 1, half, half + 1, table.move(ranked, 1, half, 1, {}))
end

---@param results ks.Result[]
---@return integer # how many have come since the last worthwhile gain
local function since_progress(results)
  local mark, at = math.huge, 0
  for i, result in ipairs(results) do
    if result.score + WORTHWHILE * math.abs(result.score) < mark then mark, at = result.score, i end
  end
  return #results - at
end

---@param search ks.Search
return function(search)
  local space, rng = search.space, search.rng
  local pool = space:sample(POOL, rng, POOL_TRIES)
  local is_whole = #pool < POOL and space:is_walkable()
  local is_small = is_whole and #pool <= SMALL
  local settings = search:settings({ batch = is_small and 2 or 4, patience = math.max(4, #pool // 40) })
  if space.combinations == 1 then -- a model needs a param that varies
    search:measure({ search.start })
    return
  end
  local spends_budget = search:remaining() < math.huge and not search.options.patience
  local first = is_small and rng:shuffle(space:neighbours(search.start)) or pool
  local model <close>, point_of, configs = model_of(space)
  local pooled, learned = points_of(pool, point_of), 0
  search:measure({ search.start, table.unpack(first, 1, math.min(#first, math.max(settings.batch, 4))) })

  while true do
    local results, chosen, gain = search:results(), {}, math.huge
    if search:best() then
      local ranked = remembered(search)
      local points, values = points_of(ranked, point_of), merits(ranked)
      if #results >= RELEARN * learned then
        learned = #results
        model:learn(points, values)
      end
      local varied = points_of(is_whole and {} or mutants(search, ranked), point_of)
      local candidates = untried({ varied, pooled }, points_of(results, point_of))
      chosen, gain = model:choose(points, values, candidates, math.max(settings.batch, #results // 16))
    end

    -- It stops when it has been a while without progress and expects none, or a long while whatever it expects.
    local patience = gain < NEGLIGIBLE and settings.patience or 2 * settings.patience + 30
    if not spends_budget and since_progress(results) >= patience then return end
    local batch = {}
    for i, point in ipairs(chosen) do
      batch[i] = configs[point]
    end
    if not batch[1] then batch = space:sample(settings.batch, rng) end
    if not batch[1] then return end
    search:measure(batch)
  end
end
