-- Counts jobs, and shows the count and an estimate on a terminal.
local log = require("kscript.base.log")

local REDRAW_SECONDS = 0.1
local FEWEST_FOR_ESTIMATE = 3

---@class ks.Progress
---@field total integer
---@field done integer
---@field private visible boolean
---@field private drawn number
---@field private first? { time: number, done: integer } the rate is taken from here, after start-up
local Progress = {}
Progress.__index = Progress

---@return ks.Progress
function Progress.new()
  return setmetatable({ total = 0, done = 0, drawn = 0, visible = log.is_terminal(2) }, Progress)
end

function Progress:add()
  self.total = self.total + 1
end

function Progress:finish()
  self.done = self.done + 1
end

---@param count integer jobs that will never finish
function Progress:abandon(count)
  self.total = self.total - count
end

---@param now number
function Progress:draw(now)
  if not self.first and self.done > 0 then self.first = { time = now, done = self.done } end
  if not self.visible or now - self.drawn < REDRAW_SECONDS then return end
  local text = ("%d of %d configs"):format(self.done, self.total)
  local since = self.first and self.done - self.first.done or 0
  if since >= FEWEST_FOR_ESTIMATE then
    local left = math.ceil((self.total - self.done) * (now - self.first.time) / since)
    local estimate = left < 120 and ("%d s"):format(left) or ("%d min"):format(left // 60)
    text = ("%s, about %s left"):format(text, estimate)
  end
  self.drawn = now
  log.status(text)
end

return Progress
