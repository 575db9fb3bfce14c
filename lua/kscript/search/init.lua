-- Runs a strategy. It has a coroutine of its own, so that it can be ended by never resuming it.
local config = require("kscript.data.config")
local core = require("kscript.core")
local errors = require("kscript.base.errors")
local group = require("kscript.search.group")
local Hints = require("kscript.search.hints")
local kernel_type = require("kscript.data.kernel")
local Random = require("kscript.base.random")
local Space = require("kscript.data.space")
local Stopwatch = require("kscript.base.stopwatch")
local util = require("kscript.base.util")
local uv = require("luv")
local watchdog = require("kscript.base.watchdog")

local MOST_IDLE_CALLS = 1000 -- to `measure` in a row, that ask for nothing new
local CHUNK = 256 -- configs measured between two looks at the clock
local WORTHWHILE = 0.01 -- the least gain that renews a search's patience
local SLOW_START_SECONDS = 0.25 -- if a strategy is still busy with the space by then, the default is measured for it

---What a strategy is given. Its methods work with . or :
---@class ks.Search
---@field kernel ks.Kernel of several that share a config, the first
---@field space ks.Space
---@field start ks.Config
---@field listed ks.Config[] those of the kernel's own @triton.autotune, if it has one
---@field floor? number the least score that a config can be expected to reach
---@field rng ks.Random
---@field options table<string, ks.Value>
---@field remaining fun(): number
---@field measure fun(self, configs: ks.Config[]): ks.Result[]
---@field hints fun(self, count: integer): ks.Config[]
---@field patience fun(): number?, integer
---@field best fun(): ks.Result?
---@field results fun(): ks.Result[]
---@field settings fun(self, defaults: table): table

---What a search came to.
---@class ks.Searched
---@field results ks.Result[] in the order they were first asked for
---@field best? ks.Result
---@field ended "done"|"budget"|"patience"|"time limit"|"space used up"|"nothing new"|"stopped"|"error"
---@field reason? string why its patience ran out, if the recipe said
---@field seconds number the strategy's own

---@class ks.SearchOptions
---@field budget? number
---@field seed? integer
---@field options? table
---@field space? "listed"|"full" by default, the first if the kernel has a @triton.autotune
---@field floor? number
---@field like? ks.Kernel[] others of this run, whose best configs can be hints
---@field patience? fun(best: ks.Result): number, string? how many configs in a row may gain nothing; and why so few

---@class ks.Driver: ks.Searched
---@field runner ks.Runner
---@field kernels ks.Kernel[]
---@field space ks.Space
---@field budget number
---@field known table<any, ks.Result> by the config's id
---@field options ks.SearchOptions
---@field hints? ks.Hints
---@field fruitless integer how many results have come since the last worthwhile gain
---@field score_to_beat number
---@field idle integer
---@field thread thread
---@field measuring? boolean
---@field started number
---@field walked integer the space's combinations that are known to be measured or invalid
---@field has_default? boolean it was measured ahead of the strategy
local Driver = {}
Driver.__index = Driver

local ENDED = errors.new(errors.FAILED, "the search has ended")

---@return boolean
function Driver:is_out_of_time()
  local has_something = self.results[1] ~= nil or self.has_default == true
  return has_something and self.runner:is_short_of_time()
end

---@return boolean # false too if there is no time to find out
function Driver:is_used_up()
  local space = self.space
  if not (self.results[1] and space:is_walkable()) then return false end
  local pace = watchdog.pace()
  while self.walked < space:extent() do
    local c = space:at(self.walked)
    if c and not self.known[space:id(c)] then return false end
    self.walked = self.walked + 1
    if not c and (pace() or self:is_out_of_time()) then return false end
  end
  return true
end

---@return number? # nil without a rule, or until a config has worked
---@return string? reason
function Driver:patience()
  local rule = self.options.patience
  if not (rule and self.best) then return nil end
  local patience, reason = rule(self.best)
  if type(patience) ~= "number" then errors.blame("patience must return a number, not %s", type(patience)) end
  return patience, reason and tostring(reason)
end

---@return string? # why nothing more is to be measured
function Driver:limit()
  if self.runner.stopped then return "stopped" end
  if self:is_used_up() then return "space used up" end
  if #self.results >= self.budget then return "budget" end
  local patience, reason = self:patience()
  if patience and self.fruitless >= patience then
    self.reason = reason
    return "patience"
  end
  if self:is_out_of_time() then return "time limit" end
  if self.idle >= MOST_IDLE_CALLS then return "nothing new" end
end

---@param configs ks.Config[]
---@return ks.Config[] # those not measured yet, once each
function Driver:new_among(configs)
  local listed = {}
  return util.filter(kernel_type.members(self.kernels[1], configs), function(c)
    local is_left_out = self.space ~= self.kernels[1].space and not self.space:contains(c)
    if is_left_out then errors.blame("%s is not one of the listed configs; try --space full", config.format(c)) end
    local id = assert(self.space:id(c))
    local is_new = not (self.known[id] or listed[id])
    listed[id] = true
    return is_new
  end)
end

---@param r ks.Result
function Driver:add(r)
  self.known[self.space:id(r.config)] = r
  table.insert(self.results, r)
  if r.score < (self.best and self.best.score or math.huge) then self.best = r end
  self.fruitless = self.fruitless + 1
  if r.score + WORTHWHILE * math.abs(r.score) < self.score_to_beat then
    self.score_to_beat = r.score
    self.fruitless = 0
  end
end

---@param configs ks.Config[] new ones
function Driver:record(configs)
  local done = 0
  while done < #configs and not self:limit() do
    local count = math.min(#configs - done, CHUNK, self.budget - #self.results)
    local chunk = table.move(configs, done + 1, done + count, 1, {})
    for _, r in ipairs(group.measure(self.runner, self.kernels, chunk)) do
      self:add(r)
    end
    done = done + count
  end
  self.ended = self.ended or self:limit()
end

---@return boolean # false in a coroutine of the strategy's own, or a sort's comparison, where `run` is out of reach
function Driver:can_yield()
  return coroutine.running() == self.thread and coroutine.isyieldable()
end

---Does work that may wait for the runner, which the strategy's own coroutine cannot. It returns only if the search
---goes on.
---@param work fun()
function Driver:serve(work)
  local function apart()
    self.measuring = true
    local started = uv.hrtime()
    work()
    self.measuring = false
    self.seconds = self.seconds - (uv.hrtime() - started) / 1e9
  end
  if self:can_yield() then return coroutine.yield(self, apart) end
  apart()
  if self.ended then error(ENDED) end
end

---@param count any
---@return ks.Config[]
function Driver:next_hints(count)
  if (util.whole(count) or -1) < 0 then errors.blame("hints takes a whole number from 0, not %s", count) end
  local function is_new(c)
    return not self.known[self.space:id(c)]
  end
  local configs
  self:serve(function()
    self.hints = self.hints or Hints.new(self.runner, self.kernels, self.space, self.options.like or {})
    configs = self.hints:next(math.floor(count), is_new, self.best and self.best.config)
  end)
  return util.plain(configs)
end

---@param configs ks.Config[]
---@return ks.Result[]
function Driver:measure(configs)
  local new = self:new_among(configs)
  self.idle = new[1] and 0 or self.idle + 1
  self:serve(function()
    self:record(new)
  end)
  return util.map(configs, function(c)
    return self.known[self.space:id(c)]
  end)
end

---@param options table<string, ks.Value>
---@param defaults table<string, ks.Value>
---@return table
local function settings_from(options, defaults)
  for _, name in ipairs(util.sorted_keys(options)) do
    if defaults[name] == nil then
      errors.input("the strategy has no setting '%s'; %s", name, errors.suggest(name, util.sorted_keys(defaults)))
    end
    ---@type string
    local wanted = type(defaults[name])
    local fits = type(options[name]) == wanted
    if math.type(defaults[name]) == "integer" then
      wanted = "whole number from 1"
      fits = (util.whole(options[name]) or 0) >= 1
    end
    if not fits then errors.input("--set %s must be a %s, not '%s'", name, wanted, options[name]) end
  end
  return util.merge(defaults, options)
end

---@return ks.Search
function Driver:interface()
  local options = self.options
  local rng = Random.new(options.seed or 0)
  local given = util.plain(options.options or {})
  ---@type table<string, any>
  local search = { space = self.space:view(), rng = rng, options = given, floor = options.floor }
  search.kernel = self.kernels[1]
  search.start = util.plain(self.kernels[1].default or self.space:sample(1, rng)[1])
  search.listed = util.plain(kernel_type.authors_configs(self.kernels[1]))
  for name, method in pairs({
    remaining = function() return self.budget - #self.results end,
    measure = function(configs) return self:measure(configs) end,
    hints = function(count) return self:next_hints(count) end,
    patience = function() return self:patience(), self.fruitless end,
    best = function() return self.best end,
    results = function() return util.merge(self.results) end,
    settings = function(defaults) return settings_from(given, defaults) end,
  }) do
    search[name] = function(first, second)
      return method(first == search and second or first)
    end
  end
  return search
end

---Takes a turn while the strategy is in a long loop over the space.
function Driver:pause()
  local paused = uv.hrtime()
  local default = self.kernels[1].default
  local is_slow_start = not self.results[1] and (paused - self.started) / 1e9 > SLOW_START_SECONDS
  if default and is_slow_start and not self.has_default then
    group.measure(self.runner, self.kernels, { default })
    self.has_default = true
  end
  self.runner:give_way()
  self.ended = self:cutoff()
  self.seconds = self.seconds - (uv.hrtime() - paused) / 1e9
end

---@return string? # why the strategy must end, whatever it is doing
function Driver:cutoff()
  if self.runner.stopped or core.interrupted() then return "stopped" end
  if self:is_out_of_time() or Stopwatch.now() > self.runner.watch.deadline then return "time limit" end
end

---@return ks.Watch # for the strategy's own code
function Driver:watch()
  return {
    deadline = self.runner.watch.deadline,
    give_way = function()
      if not self:can_yield() then return false end
      coroutine.yield(self)
      return true
    end,
    ending = function()
      if self.measuring then return nil end
      self.ended = self.ended or self:cutoff()
      return self.ended and ENDED
    end,
  }
end

---Runs the strategy until it asks for something, or ends.
---@param watch ks.Watch
---@return any ... as coroutine.resume
function Driver:resume(watch)
  local _ <close> = watchdog.enter(watch)
  return coroutine.resume(self.thread)
end

---@param strategy fun(search: ks.Search)
---@param search ks.Search
---@return any failure
function Driver:run(strategy, search)
  self.thread = coroutine.create(function()
    return xpcall(strategy, errors.adopt_with_callers, search)
  end)
  local watch = self:watch()
  while not self.ended do
    local _, first, second = self:resume(watch)
    if first == self and second then
      second()
    elseif first == self then
      self:pause()
    elseif coroutine.status(self.thread) == "dead" then
      local has_failed = not first and second ~= ENDED
      self.ended = self.ended or (has_failed and "error" or "done")
      return has_failed and second or nil
    end
  end
end

---@param kernel ks.Kernel
---@param wanted? string
---@return ks.Space
local function space_to_search(kernel, wanted)
  if wanted and wanted ~= "listed" and wanted ~= "full" then
    errors.blame("a search's space is 'listed' or 'full', not '%s'", wanted)
  end
  local is_listed = wanted == "listed" or (not wanted and kernel_type.authors_configs(kernel)[1])
  if not (is_listed and kernel.space:is_walkable()) then return kernel.space end
  return assert(Space.of(util.extend({ util.plain(kernel.default) }, kernel.candidates)))
end

---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param strategy fun(search: ks.Search)
---@param options ks.SearchOptions
---@return ks.Searched
---@return any failure the strategy's error
return function(runner, kernels, strategy, options)
  local budget = options.budget or math.huge
  if not (budget == math.huge or (util.whole(budget) or 0) >= 1) then
    errors.blame("a budget must be a whole number from 1, not %s", budget)
  end
  local space = space_to_search(kernels[1], options.space)
  local self = { runner = runner, kernels = kernels, space = space, budget = util.whole(budget) or budget,
    options = options, results = {}, known = {}, fruitless = 0, score_to_beat = math.huge, idle = 0, seconds = 0,
    walked = 0, started = uv.hrtime() }
  setmetatable(self, Driver)
  local ok, failure = pcall(self.run, self, strategy, self:interface())
  if runner.watch.stuck then
    runner:stop_for_stuck_call()
    self.ended = "stopped"
  elseif not ok then
    error(failure, 0)
  end
  local seconds = self.seconds + (uv.hrtime() - self.started) / 1e9
  return { results = self.results, best = self.best, ended = self.ended, reason = self.reason, seconds = seconds },
    failure
end
