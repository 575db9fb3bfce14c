-- Bayesian optimization: a Gaussian process predicts each config's score from those measured so
-- far, and the configs with the most expected improvement are measured next.
local ks = require("kscript")

local POOL = 5000 -- configs that the model weighs at once; a larger space is sampled
local POOL_TRIES = 500000 -- draws to fill it with, where few combinations are valid
local LEADERS = 3 -- in a sampled space, variations on this many of the best configs are weighed too
local MUTANTS = 150 -- variations on each of them
local SMALL = 500 -- a space this small is searched in smaller batches, outwards from the start
local HINTED_SHARE = 0.1 -- of the pool: how many hints to ask for
local FIRST_HINTS = 16 -- the most of them that a search begins with
local HINTED_RESULTS = 50 -- until it has this many results, three in four of a batch are chosen among the hints
local REMEMBERED = 250 -- results that the model is fitted to
local RELEARN = 1.15 -- the growth in results after which its weights are learned again
local NEGLIGIBLE = 0.01 -- an expected gain in merit (see `merits`), which is about 0.5% in time

-- How much each kind of feature is first expected to matter.
local SIZE, SWITCH, IDENTITY, POWER_OF_TWO = 1, 0.3, 0.1, 0.1

---@class ks.Feature
---@field axis string
---@field weight number
---@field of table<ks.Value, number>

---@generic T
---@param values T[]
---@param test fun(value: T): boolean
---@return boolean
local function all(values, test)
  for _, value in ipairs(values) do
    if not test(value) then return false end
  end
  return true
end

---Adds the features of one param. The first only tells its values apart. A param with three or more numbers gets two
---more: their size, on a log scale if they are positive, and whether each is a power of two, which matters to a GPU.
---@param axis { name: string, values: ks.Value[] }
---@param features ks.Feature[]
local function add_features(axis, features)
  -- Scales the transformed values to run from 0 to `width`. A feature that does not vary is left out.
  local function add(weight, width, transform)
    local of = {}
    local least, most = math.huge, -math.huge
    for position, value in ipairs(axis.values) do
      of[value] = transform(value, position)
      least, most = math.min(least, of[value]), math.max(most, of[value])
    end
    for value, x in pairs(of) do
      of[value] = width * (x - least) / (most - least)
    end
    if most > least then table.insert(features, { axis = axis.name, weight = weight, of = of }) end
  end
  local is_numeric = #axis.values > 2 and all(axis.values, function(value) return type(value) == "number" end)
  add(is_numeric and IDENTITY or SWITCH, #axis.values, function(_, position) return position end)
  if not is_numeric then return end
  if all(axis.values, function(value) return value > 0 end) then
    add(SIZE, 1, function(value) return math.log(value) end)
    add(POWER_OF_TWO, 1, function(value) return math.log(value, 2) % 1 == 0 and 1 or 0 end)
  else
    add(SIZE, 1, function(value) return value end)
  end
end

---A point is the model's number for a config.
---@param space ks.Space
---@return ks.Model model
---@return fun(config: ks.Config): integer point_of adds the config to the model if it is new
---@return ks.Config[] configs by point
local function model_of(space)
  local features = {}
  for _, axis in ipairs(space.axes) do
    add_features(axis, features)
  end
  local weights = {}
  for i, feature in ipairs(features) do
    weights[i] = feature.weight
  end
  local model = ks.model(weights)
  local points = {} -- by the config's id
  local configs = {}
  local row = {} -- reused, since the model copies it
  local function point_of(config)
    local id = space:id(config) --[[@as integer]]
    if not points[id] then
      for i, feature in ipairs(features) do
        row[i] = feature.of[config[feature.axis]]
      end
      points[id] = model:add(row)
      configs[points[id]] = config
    end
    return points[id]
  end
  return model, point_of, configs
end

---@param items table[] configs, or results
---@param point_of fun(config: ks.Config): integer
---@return integer[]
local function points_of(items, point_of)
  local points = {}
  for i, item in ipairs(items) do
    local config = type(item.config) == "table" and item.config or item
    points[i] = point_of(config)
  end
  return points
end

---@param lists integer[][]
---@param tried integer[]
---@return integer[] # the other points in the lists, once each
local function untried(lists, tried)
  local seen = {}
  for _, point in ipairs(tried) do
    seen[point] = true
  end
  local points = {}
  for _, list in ipairs(lists) do
    for _, point in ipairs(list) do
      if not seen[point] then
        seen[point] = true
        points[#points + 1] = point
      end
    end
  end
  return points
end

---The model is fitted to merits, not scores. The best result has a merit of 1, and slow ones are all near 0, so the
---model's accuracy goes to telling the good ones apart. A failure counts as the worst result that worked.
---@param ranked ks.Result[] best first
---@return number[]
local function merits(ranked)
  local best = ranked[1].score
  local worst = best
  for _, result in ipairs(ranked) do
    if result.score < math.huge then worst = result.score end
  end
  local unit = best > 0 and best or math.max((worst - best) / 2, 1e-30)
  local values = {}
  for i, result in ipairs(ranked) do
    local behind = math.min(result.score, worst) - best
    values[i] = (1 + behind / unit) ^ -2
  end
  return values
end

---@param search ks.Search
---@param ranked ks.Result[]
---@return ks.Config[] # the best configs, with one to three values changed
local function mutants(search, ranked)
  local rng = search.rng
  local found = {}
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
  local kept = table.move(ranked, 1, half, 1, {})
  local rest = table.move(ranked, half + 1, #ranked, 1, {})
  local shuffled = search.rng:shuffle(rest, half)
  return table.move(shuffled, 1, half, half + 1, kept)
end

---A search stops after `patience` results without progress if the model expects no gain, and after many more
---whatever it expects.
---@param search ks.Search
---@param gain number what the model expects of the next batch
---@param patience integer
---@param listed integer how many of the results the model did not choose
---@return boolean
local function has_stalled(search, gain, patience, listed)
  local _, fruitless = search:patience()
  local limit = gain < NEGLIGIBLE and patience or 2 * patience + 30
  return math.min(fruitless, #search:results() - listed) >= limit
end

---A kernel's own configs all come first, if the budget allows, so the pick is no worse than its autotuner's.
---@param search ks.Search
---@return ks.Config start the best of them, or else the default
---@return integer count how many configs were measured
local function measure_listed(search)
  if not search.listed[1] or #search.listed >= search:remaining() then return search.start, 0 end
  search:measure({ search.start, table.unpack(search.listed) })
  local best = search:best()
  return best and best.config or search.start, #search:results()
end

---The best hints are often much alike, and this GPU or size may favour another kind of config. So after the first two,
---a hint is taken only if over half of its params differ from those of each earlier one.
---@param hints ks.Config[] the best first
---@param space ks.Space
---@return ks.Config[]
local function spread_out(hints, space)
  local varying = {}
  for _, axis in ipairs(space.axes) do
    if axis.values[2] ~= nil then table.insert(varying, axis.name) end
  end
  local taken = { hints[1], hints[2] }
  for _, hint in ipairs(hints) do
    local is_apart = all(taken, function(other)
      local differing = 0
      for _, name in ipairs(varying) do
        if hint[name] ~= other[name] then differing = differing + 1 end
      end
      return differing > #varying / 2
    end)
    if is_apart and #taken < FIRST_HINTS then table.insert(taken, hint) end
  end
  return taken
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
  local start, listed = measure_listed(search)
  local first = is_small and rng:shuffle(space:neighbours(start)) or pool
  local model <close>, point_of, configs = model_of(space)
  local pooled = points_of(pool, point_of)
  local hints = search:hints(math.ceil(HINTED_SHARE * #pool))
  local hinted = points_of(hints, point_of)
  local learned_at = 0 -- how many results there were when the weights were last learned

  ---@param results ks.Result[] at least one of which worked
  ---@return integer[] points to measure next
  ---@return number gain what the model expects of them
  local function choose(results)
    local ranked = remembered(search)
    local points = points_of(ranked, point_of)
    local values = merits(ranked)
    if #results >= RELEARN * learned_at then
      learned_at = #results
      model:learn(points, values)
    end
    local varied = is_whole and {} or points_of(mutants(search, ranked), point_of)
    local tried = points_of(results, point_of)
    local candidates = untried({ varied, pooled }, tried)
    local count = math.max(settings.batch, #results // 16)
    local hinted_count = #results < HINTED_RESULTS and 3 * count // 4 or 0
    local chosen = model:choose(points, values, untried({ hinted }, tried), hinted_count)
    local others, gain = model:choose(points, values, untried({ candidates }, chosen), count - #chosen)
    return table.move(others, 1, #others, #chosen + 1, chosen), gain
  end

  local first_count = math.min(#first, math.max(settings.batch, 4))
  local opening = spread_out(hints, space)
  table.move(first, 1, first_count - #opening, #opening + 1, opening)
  search:measure({ start, table.unpack(opening) })
  while true do
    local results = search:results()
    local chosen = {}
    local gain = math.huge
    if search:best() then chosen, gain = choose(results) end
    if not spends_budget and has_stalled(search, gain, settings.patience, listed) then return end
    local batch = {}
    for i, point in ipairs(chosen) do
      batch[i] = configs[point]
    end
    if not batch[1] then batch = space:sample(settings.batch, rng) end
    if not batch[1] then return end
    search:measure(batch)
  end
end
