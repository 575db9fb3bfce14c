-- Compile workers, one at most in each of some places. They start only when there is work for them.
local compilers = require("kscript.compilers")
local log = require("kscript.base.log")
local Process = require("kscript.base.process")
local Queue = require("kscript.base.queue")
local Stopwatch = require("kscript.base.stopwatch")
local util = require("kscript.base.util")

local STARTING_SECONDS = 120 -- for Ray to find room for a worker

---@class ks.CompileTask
---@field key string
---@field build ks.Build
---@field waiting fun(built: ks.Built)[]
---@field urgency number
---@field kills? integer

---@class ks.CompileWorker
---@field place ks.WorkerPlace
---@field compiler string
---@field process ks.Process
---@field known table<string, boolean> the files that it has been sent
---@field is_starting? boolean on another machine, until it has said what it compiles with
---@field identities? table<string, string> what it said, by variant
---@field task? ks.CompileTask
---@field deadline number

---@class ks.CompilePool
---@field queue ks.Queue
---@field free? ks.WorkerPlace[] with no worker; absent until they are known
---@field private workers ks.CompileWorker[]
---@field private retired ks.Process[]
---@field private timeout number
---@field private done fun(task: ks.CompileTask, facts: table, cubin: string?, timed_out: boolean?)
local CompilePool = {}
CompilePool.__index = CompilePool

---@param places? ks.WorkerPlace[]
---@param timeout number seconds for one build
---@param done fun(task: ks.CompileTask, facts: table, cubin: string?, timed_out: boolean?)
---@return ks.CompilePool
function CompilePool.new(places, timeout, done)
  local self = { free = places, timeout = timeout, done = done, queue = Queue.new(), workers = {}, retired = {} }
  return setmetatable(self, CompilePool)
end

---@return boolean # whether it has no place left
function CompilePool:is_exhausted()
  return self.free ~= nil and not (self.free[1] or self.workers[1])
end

---@private
---@param worker ks.CompileWorker
---@param problem? string why its place is not to be used again
function CompilePool:retire(worker, problem)
  worker.process:kill()
  table.insert(self.retired, worker.process)
  table.remove(self.workers, util.find(self.workers, worker))
  if not problem then return table.insert(self.free, worker.place) end
  log.warn("compile workers on %s are left out: %s", worker.place.node or "Ray", problem)
  if worker.task then self.queue:push_front(worker.task) end
end

---@private
---@param worker ks.CompileWorker
---@param late boolean
function CompilePool:worker_lost(worker, late)
  local process = worker.process
  local log_text = ("the compiler %s\n%s"):format(process.ending, process.printed:sub(-2000))
  if late then log_text = ("compiling took more than %g s; --compile-timeout sets the limit"):format(self.timeout) end
  if worker.place.lost then return self:retire(worker, worker.place.lost) end
  if worker.is_starting then return self:retire(worker, late and "Ray did not start them" or log_text) end
  self:retire(worker)
  local task = worker.task
  if not task then return end
  local gets_another_try = not late and process:was_killed() and Process.may_retry(task)
  if gets_another_try then return self.queue:push_front(task) end
  self.done(task, { failed = true, transient = true, log = log_text }, nil, late)
end

---@private
---@param worker ks.CompileWorker
---@param now number
function CompilePool:hear(worker, now)
  local message, blobs = worker.process:receive()
  local is_awaited = worker.task or worker.is_starting
  if message and worker.is_starting then
    worker.is_starting = nil
    worker.identities = message.identities
    if message.problem then self:retire(worker, message.problem) end
  elseif message and blobs then
    local task = assert(worker.task)
    worker.task = nil
    self.done(task, message, blobs.cubin)
  elseif worker.process:is_finished() then
    self:worker_lost(worker, false)
  elseif is_awaited and now > worker.deadline then
    self:worker_lost(worker, true)
  end
end

---@private
---@param compiler string
---@return ks.CompileWorker? # one that is ready; else it may start one for later
function CompilePool:idle_worker(compiler)
  local other -- an idle one with another compiler
  local starting = 0
  for _, worker in ipairs(self.workers) do
    if worker.is_starting then
      starting = starting + 1
    elseif not worker.task then
      if worker.compiler == compiler then return worker end
      other = other or worker
    end
  end
  if starting >= self.queue:size() then return nil end
  if other and not self.free[1] then self:retire(other) end
  local place = table.remove(self.free)
  if not place then return nil end
  table.insert(self.workers, { place = place, compiler = compiler, process = place.start(compiler), known = {},
    is_starting = place.is_remote, deadline = Stopwatch.now() + STARTING_SECONDS })
  return self:idle_worker(compiler)
end

---@private
---@param worker ks.CompileWorker
---@param task ks.CompileTask
function CompilePool:assign(worker, task)
  worker.task = task
  worker.deadline = Stopwatch.now() + self.timeout
  if worker.identities then
    local theirs = worker.identities[compilers.variant(task.build)]
    local ours = compilers.identity(task.build)
    if theirs ~= ours then return self:retire(worker, ("it has %s, and this machine %s"):format(theirs, ours)) end
  end
  local new = {}
  for hash, bytes in pairs(task.build.blobs) do
    if not worker.known[hash] then new[hash] = bytes end
    worker.known[hash] = true
  end
  worker.process:send(task.build.request, new)
end

---Takes in the workers' answers, and hands out queued builds.
---@param now number seconds, read before the event loop last ran
function CompilePool:step(now)
  for _, worker in ipairs(util.merge(self.workers)) do
    self:hear(worker, now)
  end
  while self.free and self.queue:peek() do
    local worker = self:idle_worker(self.queue:peek().build.request.compiler)
    if not worker then return end
    self:assign(worker, self.queue:pop())
  end
end

---Kills the workers without waiting for them.
function CompilePool:stop()
  while self.workers[1] do
    self:retire(self.workers[1])
  end
end

function CompilePool:close()
  self:stop()
  for _, process in ipairs(self.retired) do
    process:close()
  end
  self.retired = {}
end

return CompilePool
