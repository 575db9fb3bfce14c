-- Compile workers, one at most in each of some places. They start only when there is work for them.
local identity = require("kscript.compilers.identity")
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
---@field kills? integer

---@class ks.CompileWorker
---@field place ks.WorkerPlace
---@field compiler string
---@field process ks.Process
---@field known table<string, boolean> the files that it has been sent
---@field is_starting? boolean on another machine, until it has said what it compiles with
---@field versions? table<string, string> what it said
---@field task? ks.CompileTask
---@field deadline number

---@class ks.Pool
---@field queue ks.Queue
---@field free? ks.WorkerPlace[] with no worker; absent until they are known
---@field private workers ks.CompileWorker[]
---@field private retired ks.Process[]
---@field private timeout number
---@field private done fun(task: ks.CompileTask, facts: table, cubin: string?, timed_out: boolean?)
local Pool = {}
Pool.__index = Pool

---@param places? ks.WorkerPlace[]
---@param timeout number seconds for one build
---@param done fun(task: ks.CompileTask, facts: table, cubin: string?, timed_out: boolean?)
---@return ks.Pool
function Pool.new(places, timeout, done)
  local self = { free = places, timeout = timeout, done = done, queue = Queue.new(), workers = {}, retired = {} }
  return setmetatable(self, Pool)
end

---@return boolean # whether it has no place left
function Pool:is_exhausted()
  return self.free ~= nil and not (self.free[1] or self.workers[1])
end

---@private
---@param worker ks.CompileWorker
---@param problem? string why its place is not to be used again
function Pool:retire(worker, problem)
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
function Pool:bury(worker, late)
  local process, task = worker.process, worker.task
  local log_text = late and ("compiling took more than %g s; --compile-timeout sets the limit"):format(self.timeout)
    or ("the compiler %s\n%s"):format(process.ending, process.printed:sub(-2000))
  if worker.place.lost or worker.is_starting then
    return self:retire(worker, worker.place.lost or late and "Ray did not start them" or log_text)
  end
  local is_forgiven = task and not late and process:was_killed() and Process.forgives(task)
  self:retire(worker)
  if is_forgiven then return self.queue:push_front(task) end
  if task then self.done(task, { failed = true, transient = true, log = log_text }, nil, late) end
end

---@private
---@param worker ks.CompileWorker
---@param now number
function Pool:hear(worker, now)
  local message, blobs = worker.process:receive()
  if message and worker.is_starting then
    worker.is_starting, worker.versions = nil, message.versions
    if message.problem then self:retire(worker, message.problem) end
  elseif message and blobs then
    local task = assert(worker.task)
    worker.task = nil
    self.done(task, message, blobs.cubin)
  elseif worker.process:is_finished() or (worker.task or worker.is_starting) and now > worker.deadline then
    self:bury(worker, not worker.process:is_finished())
  end
end

---@private
---@param compiler string
---@return ks.CompileWorker? # one that is ready; else it may start one for later
function Pool:idle_worker(compiler)
  local other, starting = nil, 0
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
function Pool:assign(worker, task)
  local kind, new = identity.kind(task.build), {}
  worker.task, worker.deadline = task, Stopwatch.now() + self.timeout
  local wanted = worker.versions and identity.compilers[kind]()
  if wanted and worker.versions[kind] ~= wanted then
    return self:retire(worker, ("it has %s, and this machine %s"):format(worker.versions[kind], wanted))
  end
  for hash, bytes in pairs(task.build.blobs) do
    new[hash], worker.known[hash] = not worker.known[hash] and bytes or nil, true
  end
  worker.process:send(task.build.request, new)
end

---Takes in the workers' answers, and hands out queued builds.
---@param now number seconds, read before the event loop last ran
function Pool:step(now)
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
function Pool:stop()
  while self.workers[1] do
    self:retire(self.workers[1])
  end
end

function Pool:close()
  self:stop()
  for _, process in ipairs(self.retired) do
    process:close()
  end
  self.retired = {}
end

return Pool
