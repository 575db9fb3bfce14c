-- Hints: configs that have done well on like kernels, in the store or in this run. They only order a search, which
-- measures each one for itself.
local config = require("kscript.data.config")
local result = require("kscript.data.result")
local util = require("kscript.base.util")

local MOST_STORED = 3 -- kernels of the store that hints come from
local MOST_OPENED = 8 -- in looking for those
local MOST_OF_RUN = 4
local WORTHWHILE = 0.01 -- how much faster a like kernel must have been with its best config
local SIZES_IN_META = { "xnumel", "ynumel", "rnumel" }
local NOTE = "its search began with configs that were fast for a kernel of the same name in the store"

---@class ks.Hints
---@field private session ks.Session of the first of the kernels that are searched
---@field private space ks.Space
---@field private like ks.Session[] the nearest first
---@field private stored? ks.Config[][] the faster configs of the store's nearest kernels, the fastest first
---@field private name? string under which the answers are remembered
---@field private answers { configs: ks.Config[], has_stored: boolean }[] of an earlier run, and then of this one
---@field private calls integer
local Hints = {}
Hints.__index = Hints

---@param kernel table a kernel, or what the store has of one
---@return table<string, number> # the logarithm of each
local function sizes_of(kernel)
  local sizes = {}
  local given = type(kernel.shape) == "table" and util.merge(kernel.shape) or {}
  for _, name in ipairs(type(kernel.meta) == "table" and SIZES_IN_META or {}) do
    given[name] = kernel.meta[name]
  end
  for name, size in pairs(given) do
    if type(size) == "number" and size > 0 then sizes[name] = math.log(size, 2) end
  end
  return sizes
end

---@generic T: { kernel: table }
---@param others T[]
---@param kernel ks.Kernel
---@return T[] # by how many doublings their sizes are from this kernel's
local function nearest_first(others, kernel)
  local own = sizes_of(kernel)
  local names = util.sorted_keys(own)
  return util.sorted_by(others, function(other)
    local theirs = sizes_of(other.kernel)
    local doublings = 0
    for _, name in ipairs(names) do
      doublings = doublings + math.abs(own[name] - (theirs[name] or own[name]))
    end
    return doublings
  end)
end

---@param a ks.Kernel
---@param b ks.Kernel
---@return boolean
local function are_alike(a, b)
  local is_same_kind = a.meta.category == b.meta.category and a.meta.reduction_hint == b.meta.reduction_hint
  return is_same_kind and not b.unsupported and #a.space.axes == #b.space.axes
end

---@param runner ks.Runner
---@param kernels ks.Kernel[] that are searched together
---@param space ks.Space
---@param others ks.Kernel[] of this run, among which like ones are looked for
---@return ks.Hints
function Hints.new(runner, kernels, space, others)
  local kernel = kernels[1]
  local like = {}
  for _, other in ipairs(others) do
    if are_alike(kernel, other) and not util.find(kernels, other) then table.insert(like, runner:session(other)) end
  end
  local self = { session = runner:session(kernel), space = space, like = nearest_first(like, kernel), calls = 0 }
  return setmetatable(self, Hints)
end

---A replay must not be told its own optimum, so it leaves out whatever has its GPU and its sizes.
---@private
---@param namesake ks.Namesake
---@return boolean
function Hints:is_of_this_run(namesake)
  local session = self.session
  local recorded = session.evaluator.conditions
  if not recorded then return session.runner.twins[namesake.subject] ~= nil end
  return namesake.gpu == recorded.device.name and config.same(sizes_of(namesake.kernel), sizes_of(session.kernel))
end

---@private
---@return ks.Config[][]
function Hints:stored_rankings()
  local namesakes = self.session.runner.namesakes()
  if not namesakes then return {} end
  local others = util.filter(namesakes:of(self.session.kernel.name), function(namesake)
    return not self:is_of_this_run(namesake)
  end)
  local rankings = {}
  for i, namesake in ipairs(nearest_first(others, self.session.kernel)) do
    if i > MOST_OPENED or #rankings == MOST_STORED then break end
    local ranking = util.filter(namesakes:ranking(namesake), function(c)
      return self.space:contains(c)
    end)
    local better_half = table.move(ranking, 1, #ranking // 2, 1, {})
    if better_half[1] then table.insert(rankings, better_half) end
  end
  return rankings
end

---@private
---@param own_best? ks.Config
---@return ks.Config[] # the best of each near kernel, if that beat this kernel's best there, or else its default
function Hints:of_run(own_best)
  local configs = {}
  local asked = 0
  for _, session in ipairs(self.like) do
    if asked == MOST_OF_RUN then break end
    local ranked = result.fastest_first(session:all_results())
    if ranked[2] then
      asked = asked + 1
      local to_beat = own_best and session.results[config.key(own_best)] or session:all_results()[1]
      if ranked[1].score * (1 + WORTHWHILE) < to_beat.score then table.insert(configs, ranked[1].config) end
    end
  end
  return configs
end

---The store's best come first, then those of this run, and then the store's next best in turns.
---@private
---@param count integer
---@param is_new fun(c: ks.Config): boolean
---@param own_best? ks.Config
---@return { configs: ks.Config[], has_stored: boolean }
function Hints:work_out(count, is_new, own_best)
  self.stored = self.stored or self:stored_rankings()
  local answer = { configs = {}, has_stored = false }
  local is_taken = {}
  local function offer(c, is_stored)
    local id = c and #answer.configs < count and self.space:contains(c) and is_new(c) and self.space:id(c)
    if not id or is_taken[id] then return end
    is_taken[id] = true
    table.insert(answer.configs, self.space:canonical(c))
    answer.has_stored = answer.has_stored or is_stored
  end
  local longest = 1
  for _, ranking in ipairs(self.stored) do
    longest = math.max(longest, #ranking)
    offer(ranking[1], true)
  end
  for _, c in ipairs(self:of_run(own_best)) do
    offer(c, false)
  end
  for rank = 2, longest do
    if #answer.configs == count then break end
    for _, ranking in ipairs(self.stored) do
      offer(ranking[rank], true)
    end
  end
  return answer
end

---Each call is answered as the same call of the first such search was. By now the store and this run know more, and
---other hints would lead to configs that the store lacks.
---@param count integer the most to give
---@param is_new fun(c: ks.Config): boolean whether the search has yet to measure it
---@param own_best? ks.Config
---@return ks.Config[]
function Hints:next(count, is_new, own_best)
  local evaluator = self.session.evaluator
  if not self.name then
    self.name = ("%d hints from %s"):format(count, config.format(self.session.kernel.default or {}))
    local remembered = evaluator:remembered(self.name)
    self.answers = util.is_list(remembered) and remembered or {}
  end
  self.calls = self.calls + 1
  local answer = self.answers[self.calls]
  if not (type(answer) == "table" and util.is_list(answer.configs)) then
    answer = self:work_out(count, is_new, own_best)
    self.answers[self.calls] = answer
    evaluator:remember(self.name, self.answers)
  end
  if answer.has_stored then self.session:note(NOTE) end
  local usable = util.filter(answer.configs, function(c)
    return self.space:contains(c) and is_new(c)
  end)
  return table.move(usable, 1, math.min(#usable, count), 1, {})
end

return Hints
