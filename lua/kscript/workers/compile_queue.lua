-- Compiling for a runner: the compile cache, and behind it the pools of workers, here and on Ray.
local cache = require("kscript.base.cache")
local CompilePool = require("kscript.workers.compile_pool")
local compilers = require("kscript.compilers")
local files = require("kscript.base.files")
local Process = require("kscript.base.process")
local reads = require("kscript.compilers.reads")
local Stopwatch = require("kscript.base.stopwatch")
local util = require("kscript.base.util")
local uv = require("luv")

local NICENESS = 5 -- so that the GPU worker is never kept waiting for a core
local MOST_NICE = 19

---@class ks.CompileQueue
---@field compiled integer builds that were not in the cache
---@field compiling ks.Stopwatch
---@field private jobs? integer
---@field private cluster? ks.Cluster
---@field private own ks.CompilePool
---@field private remote? ks.CompilePool
---@field private pending table<string, ks.CompileTask> by key
---@field private unfinished integer of those, without queries
---@field private folder? string
local CompileQueue = {}
CompileQueue.__index = CompileQueue

---@return integer
local function count_cores()
  if uv.available_parallelism then return uv.available_parallelism() end
  return #uv.cpu_info()
end

---@param options { jobs: integer?, compile_timeout: number }
---@param cluster? ks.Cluster
---@return ks.CompileQueue
function CompileQueue.new(options, cluster)
  local self = { jobs = options.jobs, cluster = cluster, compiled = 0, unfinished = 0, pending = {} }
  setmetatable(self, CompileQueue)
  self.compiling = Stopwatch.new()
  local function done(...)
    self:finish(...)
  end
  local function start(compiler)
    return self:start_worker(compiler)
  end
  local places = {}
  for i = 1, options.jobs or count_cores() do
    places[i] = { start = start }
  end
  self.own = CompilePool.new(places, options.compile_timeout, done)
  self.remote = cluster and CompilePool.new(nil, options.compile_timeout, done)
  return self
end

---@package
---@param name string the compiler's
---@return ks.Process
function CompileQueue:start_worker(name)
  self.folder = self.folder or files.temporary_folder()
  local worker_command = compilers.get(name).worker_command
  local process
  if worker_command then
    local executable, args, environment = worker_command(self.folder)
    process = Process.start(executable, args, { environment = environment, capture = true })
  else
    process = Process.worker("compile", self.folder)
  end
  uv.os_setpriority(process.pid, math.min(MOST_NICE, uv.os_getpriority(0) + NICENESS))
  return process
end

---@private
---@param build ks.Build
---@param deliver fun(built: ks.Built) called now on a hit, else from `step`
---@param urgency? number
function CompileQueue:submit(build, deliver, urgency)
  local key = cache.key(build.request)
  if self.pending[key] then return table.insert(self.pending[key].waiting, deliver) end
  local facts = not build.uncached and cache.get("builds", key)
  if facts and reads.are_current(facts) then
    facts.read = nil -- it can be long, and every job keeps its facts
    return deliver({ key = key, facts = facts })
  end
  self.pending[key] = { key = key, build = build, waiting = { deliver }, urgency = urgency or 0 }
  if not build.is_query then self.unfinished = self.unfinished + 1 end
  local pool = self.remote or self.own
  if build.is_local then pool = self.own end
  pool.queue:push_by_urgency(self.pending[key])
end

---@param builds ks.Build[] at least one
---@param deliver fun(built: ks.Built[])
---@param urgency? number they go ahead of builds with less; 0 without it
function CompileQueue:submit_all(builds, deliver, urgency)
  local built = {}
  local waiting = #builds
  for i, build in ipairs(builds) do
    self:submit(build, function(one)
      built[i] = one
      waiting = waiting - 1
      if waiting == 0 then deliver(built) end
    end, urgency)
  end
end

---Gives one build each to the workers that have not started, and drops the rest and all the answers.
---@param builds ks.Build[]
function CompileQueue:warm_up(builds)
  for i = 1, math.min(#builds, #self.own.free) do
    self:submit(builds[i], function() end)
  end
  self.own:step(Stopwatch.now())
end

---@package
---@param task ks.CompileTask
---@param facts ks.Facts
---@param cubin? string
---@param timed_out? boolean
function CompileQueue:finish(task, facts, cubin, timed_out)
  local complete = compilers.of(task.build).complete
  if complete and cubin then facts = complete(facts, cubin) end
  -- A compiler's verdict is cached even when it is an error; a crash or a timeout is not.
  local is_lasting = not (facts.transient or task.build.uncached)
  local is_cached = is_lasting and cache.put("builds", task.key, facts, cubin and { cubin = cubin })
  facts.read = nil
  self.pending[task.key] = nil
  if not task.build.is_query then
    self.compiled = self.compiled + 1
    self.unfinished = self.unfinished - 1
  end
  local built = { key = task.key, facts = facts, timed_out = timed_out }
  if not is_cached then built.cubin = cubin end
  for _, deliver in ipairs(task.waiting) do
    deliver(built)
  end
end

---What is left for Ray when it has no compile worker to offer is compiled here.
---@param now number seconds, read before the event loop last ran
function CompileQueue:step(now)
  local remote = self.remote
  if remote then
    remote.free = remote.free or self.cluster:places("cpu", self.jobs)
    remote:step(now)
    while remote:is_exhausted() and remote.queue:peek() do
      self.own.queue:push(remote.queue:pop())
    end
  end
  self.own:step(now)
  self.compiling:set(self.unfinished)
end

---Kills the workers without waiting for them.
function CompileQueue:stop()
  util.map({ self.own, self.remote }, CompilePool.stop)
  self.compiling:set(0)
end

function CompileQueue:close()
  util.map({ self.own, self.remote }, CompilePool.close)
  if self.folder then files.remove_tree(self.folder) end
  self.folder = nil
end

return CompileQueue
