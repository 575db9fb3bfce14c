-- The pool of compile workers, and the cache in front of it. Workers start only for a miss.
local cache = require("kscript.cache")
local core = require("kscript.core")
local facts_of = require("kscript.compile.facts").read
local files = require("kscript.files")
local Process = require("kscript.runner.process")
local python = require("kscript.compile.python")
local Queue = require("kscript.runner.queue")
local util = require("kscript.util")
local uv = require("luv")

local NICENESS = 5 -- so that the GPU worker is never kept waiting for a core

---A finished build. Its cubin stays on disk, unless the cache cannot hold it.
---@class ks.Built
---@field key string
---@field facts ks.Facts
---@field cubin? string
---@field timed_out? boolean

---@class ks.Compilers
---@field compiled integer builds that were not in the cache
---@field private jobs integer
---@field private timeout number
---@field private queue ks.Queue
---@field private pending table<string, table> by key
---@field private workers table[]
---@field private retired ks.Process[]
---@field private folder? string
local Compilers = {}
Compilers.__index = Compilers

---@param jobs integer
---@param timeout number seconds for one build
---@return ks.Compilers
function Compilers.new(jobs, timeout)
  local self = { jobs = jobs, timeout = timeout, compiled = 0 }
  self.queue, self.pending, self.workers, self.retired = Queue.new(), {}, {}, {}
  return setmetatable(self, Compilers)
end

---@private
---@param build ks.Build
---@param deliver fun(built: ks.Built) called now on a hit, else from `step`
function Compilers:submit(build, deliver)
  local key = cache.key(build.request)
  local facts = not build.uncached and not self.pending[key] and cache.get("builds", key)
  if facts then return deliver({ key = key, facts = facts }) end
  if not self.pending[key] then
    self.pending[key] = { key = key, build = build, waiting = {} }
    self.queue:push(self.pending[key])
  end
  table.insert(self.pending[key].waiting, deliver)
end

---@param builds ks.Build[] at least one
---@param deliver fun(built: ks.Built[])
function Compilers:submit_all(builds, deliver)
  local built, waiting = {}, #builds
  for i, build in ipairs(builds) do
    self:submit(build, function(one)
      built[i], waiting = one, waiting - 1
      if waiting == 0 then deliver(built) end
    end)
  end
end

---@param built ks.Built
---@return string? cubin nil if the cache has lost it since
function Compilers.cubin(built)
  if built.cubin then return built.cubin end
  local facts, blobs = cache.get("builds", built.key)
  return facts and blobs and facts.cubin == built.facts.cubin and blobs.cubin or nil
end

---@private
---@param worker table
---@param facts ks.Facts|{ transient: boolean? }
---@param cubin? string
---@param timed_out? boolean
function Compilers:finish(worker, facts, cubin, timed_out)
  local task = worker.task
  if facts.triton and cubin then
    facts = util.merge(facts, facts_of(facts.log, ""), { cubin = core.hash(cubin) })
  end
  -- A compiler's verdict is cached even when it is an error; a crash or a timeout is not.
  local lasting = not (facts.transient or task.build.uncached)
  local stored = lasting and cache.put("builds", task.key, facts, cubin and { cubin = cubin } or nil)
  worker.task, self.pending[task.key], self.compiled = nil, nil, self.compiled + 1
  for _, deliver in ipairs(task.waiting) do
    deliver({ key = task.key, facts = facts, cubin = not stored and cubin or nil, timed_out = timed_out })
  end
end

---@private
---@param worker table
function Compilers:retire(worker)
  worker.process:kill()
  table.insert(self.retired, worker.process)
  table.remove(self.workers, util.find(self.workers, worker))
end

---@private
---@param compiler string
---@return table? worker
function Compilers:idle_worker(compiler)
  local other
  for _, worker in ipairs(self.workers) do
    if not worker.task and worker.compiler == compiler then return worker end
    other = other or not worker.task and worker
  end
  if #self.workers >= self.jobs and other then self:retire(other) end
  if #self.workers >= self.jobs then return nil end
  self.folder = self.folder or files.temporary_folder()
  local process = compiler == "triton" and python.start_worker(self.folder) or Process.worker("compile", self.folder)
  uv.os_setpriority(process.pid, math.min(19, uv.os_getpriority(0) + NICENESS))
  table.insert(self.workers, { compiler = compiler, process = process, known = {} })
  return self.workers[#self.workers]
end

---@private
---@param worker table
---@param now number
function Compilers:hear(worker, now)
  local process = worker.process
  local facts, blobs = process:receive()
  if facts then return self:finish(worker, facts, blobs.cubin) end
  local late = worker.task and now > worker.deadline
  if not (late or process:is_finished()) then return end
  local log = late and ("compiling took more than %g s; --compile-timeout sets the limit"):format(self.timeout)
    or ("the compiler %s\n%s"):format(process.ending, process.printed:sub(-2000))
  self:retire(worker)
  if worker.task then self:finish(worker, { failed = true, transient = true, log = log }, nil, late) end
end

---Takes in the workers' answers, and hands out queued builds.
---@param now number seconds, read before the event loop last ran
function Compilers:step(now)
  for _, worker in ipairs(util.merge(self.workers)) do
    self:hear(worker, now)
  end
  while self.queue:peek() do
    local worker = self:idle_worker(self.queue:peek().build.request.compiler)
    if not worker then return end
    local task, new = self.queue:pop(), {}
    for hash, bytes in pairs(task.build.blobs) do
      new[hash], worker.known[hash] = not worker.known[hash] and bytes or nil, true
    end
    worker.task, worker.deadline = task, uv.hrtime() / 1e9 + self.timeout
    worker.process:send(task.build.request, new)
  end
end

---Kills the workers without waiting for them.
function Compilers:stop()
  while self.workers[1] do
    self:retire(self.workers[1])
  end
end

function Compilers:close()
  self:stop()
  for _, process in ipairs(self.retired) do
    process:close()
  end
  if self.folder then files.remove_tree(self.folder) end
  self.retired, self.folder = {}, nil
end

return Compilers
