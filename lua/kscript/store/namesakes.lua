-- The store's kernels by their names, whatever their sizes, GPUs and conditions. Their times can order a search.
local rules = require("kscript.base.rules")
local Store = require("kscript.store")
local util = require("kscript.base.util")

local MOST_OF_ONE_NAME = 64 -- the most recently used

local is_timed = rules.record({ config = rules.config, time_us = rules.amount })

---@class ks.Namesake
---@field subject string
---@field gpu string
---@field kernel table as in a results file; it may be damaged

---@class ks.Namesakes
---@field private store ks.RunStore
---@field private subjects table<string, string[]> by their names' stems
local Namesakes = {}
Namesakes.__index = Namesakes

---@param name any
---@return string # without the number that Inductor gives a kernel for its place in a module
local function stem_of(name)
  return (tostring(name):gsub("^(triton_.*)_%d+$", "%1"))
end

---@param store ks.RunStore
---@return ks.Namesakes # of the subjects that it has now
function Namesakes.new(store)
  local subjects = {}
  for _, row in ipairs(store:subjects()) do
    local stem = stem_of(row.name)
    subjects[stem] = subjects[stem] or {}
    if #subjects[stem] < MOST_OF_ONE_NAME then table.insert(subjects[stem], row.subject) end
  end
  return setmetatable({ store = store, subjects = subjects }, Namesakes)
end

---@param name string
---@return ks.Namesake[]
function Namesakes:of(name)
  return util.map(self.subjects[stem_of(name)] or {}, function(subject)
    local row = self.store:subject(subject) or {}
    return { subject = subject, gpu = tostring(row.gpu), kernel = Store.decode(row.kernel) or {} }
  end)
end

---@param namesake ks.Namesake
---@return ks.Config[] # those that worked, the fastest first
function Namesakes:ranking(namesake)
  local timed = {}
  for _, row in ipairs(self.store:measurements(namesake.subject)) do
    local outcome = Store.decode(row.value)
    if outcome and is_timed(outcome) then table.insert(timed, outcome) end
  end
  local ranked = util.sorted_by(timed, function(outcome)
    return outcome.time_us
  end)
  return util.map(ranked, function(outcome)
    return outcome.config
  end)
end

return Namesakes
