-- The time during which some kind of work was going on, however much of it ran at once.
local uv = require("luv")

---@class ks.Stopwatch
---@field private running integer
---@field private total number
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
  if (count > 0) ~= (self.running > 0) then self.total = self.total + (count > 0 and -1 or 1) * Stopwatch.now() end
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
  return self.total + (self.running > 0 and Stopwatch.now() or 0)
end

-- Modules are read before there is a runner, so this one is the whole process's.
Stopwatch.describing = Stopwatch.new()

return Stopwatch
