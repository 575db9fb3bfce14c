-- Compiling for a runner: the cache, and behind it the pools of workers, here and on Ray.
local cache = require("kscript.base.cache")
local core = require("kscript.core")
local facts_of = require("kscript.compilers.facts").read
local files = require("kscript.base.files")
local Pool = require("kscript.workers.compile_pool")
local Process = require("kscript.base.process")
local python = require("kscript.toolchain.python")
local settings = require("kscript.runner.settings")
local Stopwatch = require("kscript.base.stopwatch")
local util = require("kscript.base.util")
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
---@field compiling ks.Stopwatch
---@field private options ks.RunnerOptions
---@field private cluster? ks.Cluster
---@field private own ks.Pool
---@field private remote? ks.Pool
---@field private pending table<string, ks.CompileTask> by key
---@field private unfinished integer of those, without requests to describe
---@field private folder? string
local Compilers = {}
Compilers.__index = Compilers

---@param options ks.RunnerOptions
---@param cluster? ks.Cluster
---@return ks.Compilers
function Compilers.new(options, cluster)
  local self = setmetatable({ options = options, cluster = cluster, compiled = 0, unfinished = 0 }, Compilers)
  local function done(...)
    self:finish(...)
  end
  local here, places = { start = function(compiler) return self:start_worker(compiler) end }, {}
  for i = 1, options.jobs or settings.cores() do
    places[i] = here
  end
  self.own = Pool.new(places, options.compile_timeout, done)
  self.remote = cluster and Pool.new(nil, options.compile_timeout, done)
  self.pending, self.compiling = {}, Stopwatch.new()
  return self
end

---@package
---@param compiler string
---@return ks.Process
function Compilers:start_worker(compiler)
  self.folder = self.folder or files.temporary_folder()
  local process = compiler == "triton" and python.start_worker(self.folder) or Process.worker("compile", self.folder)
  uv.os_setpriority(process.pid, math.min(19, uv.os_getpriority(0) + NICENESS))
  return process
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
    self.unfinished = self.unfinished + (build.request.op and 0 or 1)
    local pool = not build.is_local and self.remote or self.own
    pool.queue:push(self.pending[key])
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

---@package
---@param task ks.CompileTask
---@param facts ks.Facts
---@param cubin? string
---@param timed_out? boolean
function Compilers:finish(task, facts, cubin, timed_out)
  if facts.triton and cubin then
    facts = util.merge(facts, facts_of(facts.log, ""), { cubin = core.hash(cubin) })
  end
  -- A compiler's verdict is cached even when it is an error; a crash or a timeout is not.
  local lasting = not (facts.transient or task.build.uncached)
  local stored = lasting and cache.put("builds", task.key, facts, cubin and { cubin = cubin } or nil)
  self.pending[task.key] = nil
  if not task.build.request.op then self.compiled, self.unfinished = self.compiled + 1, self.unfinished - 1 end
  for _, deliver in ipairs(task.waiting) do
    deliver({ key = task.key, facts = facts, cubin = not stored and cubin or nil, timed_out = timed_out })
  end
end

---What is left for Ray when it has no compile worker to offer is compiled here.
---@param now number seconds, read before the event loop last ran
function Compilers:step(now)
  local remote = self.remote
  if remote then
    remote.free = remote.free or self.cluster:places("cpu", self.options.jobs)
    remote:step(now)
    while remote:is_exhausted() and remote.queue:peek() do
      self.own.queue:push(remote.queue:pop())
    end
  end
  self.own:step(now)
  self.compiling:set(self.unfinished)
end

---Kills the workers without waiting for them.
function Compilers:stop()
  util.map({ self.own, self.remote }, Pool.stop)
  self.compiling:set(0)
end

function Compilers:close()
  util.map({ self.own, self.remote }, Pool.close)
  if self.folder then files.remove_tree(self.folder) end
  self.folder = nil
end

return Compilers
