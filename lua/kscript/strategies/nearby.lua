-- A short search for a Triton kernel whose default is close to right. A Gaussian process chooses among the configs
-- near the best so far, and each batch has a hint from a like kernel.
local ks = require("kscript")

local POOL = 5000 -- configs that can be chosen; a larger space is sampled, and the best's neighbours are added
local STEPS = 2 -- along the axes, from the best config to a candidate
local FRUITLESS_PER_STEP = 3 -- candidates lie one step further off for every this many configs without a gain
-- A kernel that takes this many times its floor looks everywhere once a step gains nothing, if it has the patience.
local FAR, PATIENCE_TO_ROAM = 3, 5
local FEWEST_IN_BATCH, MOST_IN_BATCH = 2, 6
local MOST_PER_THREAD = 32 -- elements; beyond this a config seldom wins, and compiles slowly
local FEW_PER_THREAD = 8 -- up to this many compile quickly, whatever the best config has
local STEP_WEIGHT = 0.25 -- how much one step of a param, or a doubling of the elements per thread, sets configs apart
local FEATURE_STEPS = 16 -- the model needs features from 0 to 1, so this many steps make 1

---@param kernel ks.Kernel
---@return number # the length of its rows, if it is a reduction whose blocks hold whole rows; else 1
local function whole_row(kernel)
  local meta = kernel.meta
  local holds_rows = meta.category == "persistent_reduction" or meta.category == "mix_order_reduction"
  if not (holds_rows and type(meta.rnumel) == "number" and meta.rnumel > 0) then return 1 end
  return 2 ^ math.ceil(math.log(meta.rnumel, 2))
end

---@param kernel ks.Kernel
---@param config ks.Config
---@return number # the elements of a block for each of its threads; 1 if the config does not say
local function per_thread(kernel, config)
  local elements = whole_row(kernel)
  for name, value in pairs(config) do
    if name:find("BLOCK") and type(value) == "number" and value > 0 then elements = elements * value end
  end
  local warps = config.num_warps
  return type(warps) == "number" and warps > 0 and elements / (32 * warps) or 1
end

---A config, with its position along each axis and its point in the model.
---@alias ks.Spot { config: ks.Config, positions: integer[], per_thread: number, point: integer }

---@param kernel ks.Kernel
---@param space ks.Space
---@return ks.Model model
---@return fun(config: ks.Config): ks.Spot spot_of adds the config to the model if it is new
local function model_of(kernel, space)
  local weight = STEP_WEIGHT * FEATURE_STEPS ^ 2
  local weights = { weight }
  local position_of = {}
  for a, axis in ipairs(space.axes) do
    weights[a + 1] = weight
    position_of[a] = {}
    for position, value in ipairs(axis.values) do
      position_of[a][value] = position
    end
  end
  local model = ks.model(weights)
  local spots = {} -- by the config's id
  local function spot_of(config)
    local id = space:id(config) --[[@as integer]]
    if spots[id] then return spots[id] end
    local spot = { config = config, positions = {}, per_thread = per_thread(kernel, config) }
    local features = { math.log(spot.per_thread, 2) / FEATURE_STEPS }
    for a, axis in ipairs(space.axes) do
      spot.positions[a] = position_of[a][config[axis.name]]
      features[a + 1] = spot.positions[a] / FEATURE_STEPS
    end
    spot.point = model:add(features)
    spots[id] = spot
    return spot
  end
  return model, spot_of
end

---@param a ks.Spot
---@param b ks.Spot
---@return integer
local function steps_between(a, b)
  local steps = 0
  for i, position in ipairs(a.positions) do
    steps = steps + math.abs(position - b.positions[i])
  end
  return steps
end

---@param spots ks.Spot[]
---@param centre ks.Spot
---@param steps number
---@return ks.Spot[] # those within that many steps; if there are none, the nearest
local function near(spots, centre, steps)
  local fewest = math.huge
  for _, spot in ipairs(spots) do
    fewest = math.min(fewest, steps_between(spot, centre))
  end
  local found = {}
  for _, spot in ipairs(spots) do
    if steps_between(spot, centre) <= math.max(steps, fewest) then table.insert(found, spot) end
  end
  return found
end

---A compile takes longer the more each thread is given, and a batch waits for its slowest.
---@param spots ks.Spot[]
---@param centre ks.Spot
---@return ks.Spot[] # those that give a thread few elements, or at most twice the centre's; if there are none, all
local function quick_to_compile(spots, centre)
  local most = math.max(FEW_PER_THREAD, 2 * centre.per_thread)
  local found = {}
  for _, spot in ipairs(spots) do
    if spot.per_thread <= most then table.insert(found, spot) end
  end
  return found[1] and found or spots
end

---With one result, a model has nothing to go by. Defaults tend to give a thread too little, so more goes first.
---@param candidates ks.Spot[]
---@param count integer
---@return ks.Spot[]
local function first_steps(candidates, count)
  table.sort(candidates, function(a, b)
    if a.per_thread == b.per_thread then return a.point < b.point end
    return a.per_thread > b.per_thread
  end)
  return table.move(candidates, 1, math.min(count, #candidates), 1, {})
end

---@param model ks.Model
---@param results ks.Result[]
---@param best ks.Result
---@param spot_of fun(config: ks.Config): ks.Spot
---@param candidates ks.Spot[]
---@param count integer
---@return ks.Spot[] # those with the most expected improvement
local function most_promising(model, results, best, spot_of, candidates, count)
  local points, merits = {}, {}
  for i, result in ipairs(results) do
    points[i] = spot_of(result.config).point
    merits[i] = (1 + (result.score - best.score) / math.max(math.abs(best.score), 1e-30)) ^ -2
  end
  local offered, spot_at = {}, {}
  for i, spot in ipairs(candidates) do
    offered[i] = spot.point
    spot_at[spot.point] = spot
  end
  local chosen = {}
  for i, point in ipairs((model:choose(points, merits, offered, count))) do
    chosen[i] = spot_at[point]
  end
  return chosen
end

---@param search ks.Search
return function(search)
  local space = search.space
  local settings = search:settings({ patience = 8 })
  search:measure({ search.start, table.unpack(search.listed) })
  local model <close>, spot_of = model_of(search.kernel, space)
  local pool = space:sample(POOL, search.rng, 100 * POOL)
  local most_per_thread = math.max(MOST_PER_THREAD, spot_of(search.start).per_thread)
  local spends_budget = search:remaining() < math.huge and not search.options.patience

  ---@param centre ks.Config
  ---@param hints ks.Config[]
  ---@return ks.Spot[] # those that are neither measured nor among the hints
  local function open_spots(centre, hints)
    local is_taken = {}
    for _, result in ipairs(search:results()) do
      is_taken[spot_of(result.config)] = true
    end
    for _, config in ipairs(hints) do
      is_taken[spot_of(config)] = true
    end
    local spots = {}
    for _, configs in ipairs({ pool, space:neighbours(centre) }) do
      for _, config in ipairs(configs) do
        local spot = spot_of(config)
        if not is_taken[spot] and spot.per_thread <= most_per_thread then table.insert(spots, spot) end
        is_taken[spot] = true
      end
    end
    return spots
  end

  while true do
    local results, best = search:results(), search:best()
    local patience, fruitless = search:patience()
    if best and not (patience or spends_budget) and fruitless >= settings.patience then return end
    patience = patience or settings.patience
    local count = math.max(FEWEST_IN_BATCH, math.min(MOST_IN_BATCH, math.ceil(patience / 2)))
    if fruitless < patience then count = math.min(count, math.ceil(patience - fruitless)) end

    local batch = search:hints(1)
    local centre = best and best.config or search.start
    local is_first = not (best and results[2])
    local steps = is_first and 1 or STEPS + fruitless / FRUITLESS_PER_STEP
    local is_far = best and search.floor and best.score > FAR * search.floor
    if is_far and fruitless > 0 and patience >= PATIENCE_TO_ROAM then steps = math.huge end
    local candidates = quick_to_compile(open_spots(centre, batch), spot_of(centre))
    candidates = near(candidates, spot_of(centre), steps)
    local chosen
    if best and not is_first then
      chosen = most_promising(model, results, best, spot_of, candidates, count - #batch)
    else
      chosen = first_steps(candidates, count - #batch)
    end
    for _, spot in ipairs(chosen) do
      table.insert(batch, spot.config)
    end
    if not batch[1] then return end
    search:measure(batch)
  end
end
