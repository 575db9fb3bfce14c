-- A first-in, first-out queue.

---@class ks.Queue
---@field private first integer
---@field private last integer
local Queue = {}
Queue.__index = Queue

---@return ks.Queue
function Queue.new()
  return setmetatable({ first = 1, last = 0 }, Queue)
end

---@param item any
function Queue:push(item)
  self.last = self.last + 1
  self[self.last] = item
end

---Puts an item ahead of those at the back that are less urgent.
---@param item { urgency: number }
function Queue:push_by_urgency(item)
  local place = self.last + 1
  while place > self.first and self[place - 1].urgency < item.urgency do
    self[place] = self[place - 1]
    place = place - 1
  end
  self[place] = item
  self.last = self.last + 1
end

---@param item any
function Queue:push_front(item)
  self.first = self.first - 1
  self[self.first] = item
end

---@return any
function Queue:peek()
  return self[self.first]
end

---@return any
function Queue:pop()
  local item = self[self.first]
  if item ~= nil then
    self[self.first] = nil
    self.first = self.first + 1
  end
  return item
end

---@return integer
function Queue:size()
  return self.last - self.first + 1
end

return Queue
