-- What a kernel's configs show only together: that the config which they are checked against may be the wrong one,
-- and that a param has no effect.
local config = require("kscript.data.config")
local kernel_type = require("kscript.data.kernel")
local util = require("kscript.base.util")

local doubts = {}

---How a wrong config's values differ from the expected ones; core/kernels/elements.h defines a sketch.
---@class ks.Dissent
---@field output integer the position of the first output that differs
---@field sketch number[]

local AGREEING_SHARE = 0.5 -- of their distance from the expected values, that two configs may be apart
local MOST_COMPARED = 200 -- dissenters; each is held against every other

---@param a number[]
---@param b? number[] none is all zeros
---@return number
local function distance(a, b)
  local squares = 0
  for i, value in ipairs(a) do
    squares = squares + (value - (b and b[i] or 0)) ^ 2
  end
  return math.sqrt(squares)
end

---@param a ks.Dissent
---@param b ks.Dissent
---@return boolean
local function agree(a, b)
  local nearest = math.min(distance(a.sketch), distance(b.sketch))
  return a.output == b.output and distance(a.sketch, b.sketch) <= AGREEING_SHARE * nearest
end

---@param session ks.Session
---@return ks.Job[] # in the order they were asked for; of those that share their code and launch, one
local function dissenters(session)
  local found = {}
  for _, key in ipairs(session.asked) do
    local job = session.jobs[key]
    if job.outcome and job.outcome.dissent and not job.outcome.same_as then table.insert(found, job) end
    if #found == MOST_COMPARED then break end
  end
  return found
end

---@param session ks.Session
---@param c ks.Config the baseline
---@return string # to follow the message of a config that differs from it
function doubts.caveat(session, c)
  local baseline = config.same(c, session.kernel.default) and "the default config" or config.format(c)
  local advice = kernel_type.advice(session.kernel) and "; a reference in the module would tell" or ""
  return ("; that is against %s, which may be the wrong one%s"):format(baseline, advice)
end

---@param session ks.Session
---@return string? # if configs that agree with each other were rejected
function doubts.about_default(session)
  local all = dissenters(session)
  local largest = {}
  for _, one in ipairs(all) do
    local alike = util.filter(all, function(other)
      return agree(one.outcome.dissent, other.outcome.dissent)
    end)
    if #alike > #largest then largest = alike end
  end
  if #largest < 2 then return nil end
  local advice = kernel_type.advice(session.kernel) and "; give the module a reference to settle it" or ""
  local text = "the default may be the config that is wrong: %d configs that differ from it agree with each other, "
    .. "such as %s and %s%s"
  return text:format(#largest, config.format(largest[1].config), config.format(largest[2].config), advice)
end

---Only configs that differ in nothing else are compared. Each value must have been in such a pair.
---@param session ks.Session
---@param axis { name: string, values: ks.Value[] }
---@return boolean # whether all those pairs had the same code and launch
local function has_no_effect(session, axis)
  local first_of = {}
  local is_compared = {}
  for _, job in pairs(session.jobs) do
    if job.identity then
      local others = util.merge(job.config)
      others[axis.name] = nil
      local key = config.key(others)
      local first = first_of[key] or job
      first_of[key] = first
      if first.identity ~= job.identity then return false end
      if first ~= job then
        is_compared[first.config[axis.name]] = true
        is_compared[job.config[axis.name]] = true
      end
    end
  end
  return #util.sorted_keys(is_compared) == #axis.values
end

---@param session ks.Session
---@return string[] # for each of a module's params that has no effect
function doubts.about_params(session)
  local advice = kernel_type.advice(session.kernel)
  if not advice then return {} end
  local found = {}
  for _, axis in ipairs(session.kernel.space.axes) do
    if has_no_effect(session, axis) then
      local place = advice.locate_param(axis.name)
      local text = "%s:%d: changing %s changed neither the code nor the launch of any config that was tried"
      table.insert(found, text:format(place.file, place.line, axis.name))
    end
  end
  return found
end

return doubts
