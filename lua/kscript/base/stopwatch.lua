-- Measures how long some kind of work was going on. Time during which several pieces of it overlap counts once.
local uv = require("luv")

---@class ks.Stopwatch
---@field private running integer
---@field private total number the sum of the times at which it stopped, less those at which it started
local Stopwatch = {}
Stopwatch.__index = Stopwatch

---@return number seconds
function Stopwatch.now()
  return uv.hrtime() / 1e9
end

---@return ks.Stopwatch
function Stopwatch.new()
  return setmetatable({ running = 0, total = 0 }, Stopwatch)
end

---@param count integer how many pieces of that work are in progress from now on
function Stopwatch:set(count)
  local was_running = self.running > 0
  local is_running = count > 0
  if is_running and not was_running then
    self.total = self.total - Stopwatch.now()
  elseif was_running and not is_running then
    self.total = self.total + Stopwatch.now()
  end
  self.running = count
end

---@return ks.Stopwatch # to be closed when this piece ends
function Stopwatch:start()
  self:set(self.running + 1)
  return self
end

function Stopwatch:__close()
  self:set(self.running - 1)
end

---@return number
function Stopwatch:seconds()
  if self.running > 0 then return self.total + Stopwatch.now() end
  return self.total
end

-- This one times the reading of modules. That happens before there is a runner, so the whole process shares it.
Stopwatch.describing = Stopwatch.new()

return Stopwatch
