-- ks.tune: searches each kernel and picks its config. Inductor's kernels share out the effort by a recipe's rule.
local check = require("kscript.api.helpers.check")
local config = require("kscript.data.config")
local errors = require("kscript.base.errors")
local final_rounds = require("kscript.search.final_rounds")
local group = require("kscript.search.group")
local roofline = require("kscript.runner.roofline")
local strategy = require("kscript.search.strategy")
local util = require("kscript.base.util")

local OPTIONS = { "strategy", "search", "finalists", "rounds", "patience" }
-- Under a rule, the final rounds are for the configs within this share of the best, and there are fewer of them.
local CLOSE = 0.03
local FEWER_ROUNDS = 5
-- A gain of this share is far beyond noise, so fewer still confirm it.
local CLEAR_GAIN, FEWEST_ROUNDS = 0.05, 3
-- The searches with the most patience take longest, so their work goes first. No search starts without its default.
local URGENCY_OF_DEFAULTS = 1000

---What a search of one kernel can win. Each time is for all of its calls.
---@class ks.Stake
---@field time_us number with the best config so far
---@field floor_us number the least that it can take; 0 if that is not known
---@field total_us number the least that all the kernels can take together
---@field kernels integer how many there are

---@class ks.TuneOptions
---@field strategy? string|fun(search: ks.Search)
---@field search? ks.SearchOptions
---@field finalists? integer
---@field rounds? integer
---@field patience? fun(stake: ks.Stake): number, string?

---@param runner ks.Runner
---@param options ks.TuneOptions
---@return boolean # whether the caller has said how to search, or has a goal that no floor bounds
local function is_steered(runner, options)
  local search = options.search or {}
  local has_own_goal = runner.options.objective or runner.options.combine
  return (options.strategy or search.budget or next(search.options or {}) or has_own_goal) ~= nil
end

---The defaults compile meanwhile, so the workers do not wait for the floors.
---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@return table<ks.Kernel, number> floors for all of their calls, of those of Inductor's kernels that have one
local function measure_floors(runner, kernels)
  local floors = {}
  local generated = util.filter(kernels, function(kernel)
    return kernel.meta.fingerprint and kernel.default and not kernel.unsupported
  end)
  local heaviest_first = util.sorted_by(generated, function(kernel)
    return -kernel.calls * (kernel.bytes or 0)
  end)
  runner:run_tasks(heaviest_first, function(kernel)
    local session = runner:session(kernel)
    session.urgency = URGENCY_OF_DEFAULTS
    if not session:is_bitwise() then session:submit({ kernel.default }, { stored = true }) end
    local least_us = roofline.least_us(runner, kernel)
    floors[kernel] = least_us and least_us * kernel.calls
  end)
  return floors
end

---@param kernels ks.Kernel[]
---@param number_of fun(kernel: ks.Kernel, position: integer): number?
---@return number
local function sum(kernels, number_of)
  local total = 0
  for position, kernel in ipairs(kernels) do
    total = total + (number_of(kernel, position) or 0)
  end
  return total
end

---@param searched ks.Searched
---@param wanted ks.Config
---@return number
local function score_of(searched, wanted)
  for _, r in ipairs(searched.results) do
    if config.same(r.config, wanted) then return r.score end
  end
  return math.huge
end

---@param searched ks.Searched
---@param default_score number
---@return integer # how many configs beat the default, and are close to the best
local function count_contenders(searched, default_score)
  local count = 0
  for _, r in ipairs(searched.results) do
    if r.score < default_score and r.score <= (1 + CLOSE) * searched.best.score then count = count + 1 end
  end
  return count
end

---@param runner ks.PublicRunner
---@param sharing ks.Kernel[] that share one config
---@param stake { floor_us: number, total_us: number, kernels: integer }
---@param options ks.TuneOptions with a rule, and the settings of the final rounds
local function tune_by_rule(runner, sharing, stake, options)
  local function set_urgency(urgency)
    for _, kernel in ipairs(sharing) do
      runner.inner:session(kernel).urgency = urgency
    end
  end
  local function patience(best)
    local time_us = sum(sharing, function(kernel, i)
      return kernel.calls * (best.parts and best.parts[i] or best).time_us
    end)
    local configs, reason = errors.guard(options.patience, util.merge(stake, { time_us = time_us }))
    if type(configs) == "number" then set_urgency(math.min(configs, URGENCY_OF_DEFAULTS)) end
    return configs, reason
  end
  local floor = sharing[2] and stake.floor_us or stake.floor_us / math.max(sharing[1].calls, 1) -- as its scores count
  local search = util.merge(options.search, { patience = patience, floor = floor > 0 and floor or nil })
  local searched = runner:search(sharing, options.strategy, search)
  set_urgency(0)
  local default_score = score_of(searched, sharing[1].default)
  local finalists = math.min(count_contenders(searched, default_score), options.finalists)
  if finalists == 0 then return end
  local is_clear = (1 + CLEAR_GAIN) * searched.best.score < default_score
  local rounds = options.rounds or (is_clear and FEWEST_ROUNDS or FEWER_ROUNDS)
  runner:final_rounds(sharing, { finalists = finalists, rounds = rounds })
end

---@param runner ks.PublicRunner
---@param kernels ks.Kernel[]
---@param options? ks.TuneOptions
return function(runner, kernels, options)
  check.runner(runner, "ks.tune")
  check.kernels(kernels, "ks.tune")
  options = options or {}
  errors.check_keys(options, OPTIONS, "ks.tune's options")
  if options.patience ~= nil then check.type(options.patience, "function", "patience") end
  local rounds = final_rounds.settings({ finalists = options.finalists, rounds = options.rounds })
  local how = strategy.load(options.strategy)

  for _, kernel in ipairs(kernels) do
    runner.inner:session(kernel) -- reports list them in this order
  end
  local has_rule = options.patience and not is_steered(runner.inner, options)
  local floors = has_rule and measure_floors(runner.inner, kernels) or {}
  local function floor_of(kernel)
    return floors[kernel]
  end
  local whole = { total_us = sum(kernels, floor_of), kernels = #util.filter(kernels, floor_of) }
  local by_rule = { patience = options.patience, strategy = strategy.load("nearby"), finalists = rounds.finalists,
    rounds = options.rounds, search = util.merge(options.search, { like = kernels }) }

  runner:each(group.sharing(kernels), function(sharing)
    if whole.total_us > 0 and floors[sharing[1]] then
      return tune_by_rule(runner, sharing, util.merge(whole, { floor_us = sum(sharing, floor_of) }), by_rule)
    end
    runner:search(sharing, how, options.search)
    runner:final_rounds(sharing, rounds)
  end)
end
