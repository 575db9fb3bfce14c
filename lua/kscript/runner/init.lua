-- The runner: runs each kernel's task as a coroutine, and keeps the workers busy meanwhile. It
-- never touches the GPU itself.
local Cluster = require("kscript.workers.ray")
local CompileQueue = require("kscript.workers.compile_queue")
local core = require("kscript.core")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local GpuPool = require("kscript.workers.gpu_pool")
local kernel_type = require("kscript.data.kernel")
local log = require("kscript.base.log")
local Namesakes = require("kscript.store.namesakes")
local Process = require("kscript.base.process")
local Progress = require("kscript.runner.progress")
local Queue = require("kscript.base.queue")
local Session = require("kscript.runner.session")
local settings = require("kscript.runner.settings")
local Stopwatch = require("kscript.base.stopwatch")
local Store = require("kscript.store")
local util = require("kscript.base.util")
local uv = require("luv")
local watchdog = require("kscript.base.watchdog")

local BEGIN_AT_ONCE = 8 -- jobs begun between two looks at the workers
local MOST_IN_FLIGHT = 512 -- jobs begun and not finished; it bounds the runner's memory
-- Of a time limit, this is kept from searches for their final rounds.
local MOST_RESERVED_SECONDS = 15
local SHARE_RESERVED = 0.25

---@alias ks.Task { thread: thread, wake: (fun(): any)? } it has no `wake` while it runs, or once it has ended

---@class ks.Runner
---@field options ks.RunnerOptions
---@field metrics ks.Metric[] that were asked for
---@field compile_queue ks.CompileQueue
---@field gpus ks.GpuPool
---@field store fun(): ks.RunStore opens it on first use
---@field namesakes fun(): ks.Namesakes|false those in the store at the first call; false if there is no store
---@field twins table<string, ks.Twins> by the store's subject
---@field progress ks.Progress
---@field sessions ks.Session[]
---@field probes table<ks.Kernel, table<string, ks.Kernel|string>> a kernel at other sizes, or why there is none
---@field roofline_kernels table<string, ks.Kernel>
---@field floor_curve? ks.Limit[]
---@field started number
---@field seconds table<string, number>
---@field timer? string the one that results came from
---@field no_counters? string why none can be read
---@field stopped? string why the run ended early
---@field closed? boolean
---@field watch ks.Watch
---@field private watching table keeps `watch` in force while the runner is open
---@field private open_store? ks.RunStore
---@field private intake ks.Queue of jobs to begin
---@field private session_of table<ks.Kernel, ks.Session>
---@field private cluster? ks.Cluster
---@field private tasks ks.Task[]
---@field private needs_device? boolean
---@field private target? table the device, as modules see it
---@field private code integer the worst error so far
local Runner = {}
Runner.__index = Runner

local clock = Stopwatch.now

---@param given? table
---@return ks.Runner
function Runner.new(given)
  local options = settings.resolve(given)
  local self = { options = options, started = clock(), code = 0, seconds = { checking = 0, timing = 0 }, twins = {},
    sessions = {}, session_of = {}, tasks = {}, probes = {}, roofline_kernels = {} }
  setmetatable(self, Runner)
  self.metrics = settings.metrics(options)
  self.progress = Progress.new()
  self.intake = Queue.new()
  self.store = function()
    self.open_store = self.open_store or Store.open(options.store, options.store_only)
    return self.open_store
  end
  self.namesakes = util.once(function()
    return files.is_file(options.store or Store.default_path()) and Namesakes.new(self.store())
  end)
  self.cluster = options.ray and Cluster.new(options.ray)
  self.compile_queue = CompileQueue.new(options, self.cluster)
  self.gpus = GpuPool.new(options, self.cluster, self.store)
  self.watch = { deadline = self.started + options.time_limit }
  self.watch.give_way = function()
    return self:give_way()
  end
  self.watching = watchdog.enter(self.watch)
  core.survive_broken_pipes() -- a closed stdout must not keep the results from being saved
  return self
end

---@param kernel ks.Kernel
---@param role? ks.Role if the session is new; "own" by default
---@return ks.Session
function Runner:session(kernel, role)
  if not self.session_of[kernel] then
    self.session_of[kernel] = Session.new(self, kernel, role or "own")
    table.insert(self.sessions, self.session_of[kernel])
  end
  return self.session_of[kernel]
end

---@return ks.Session[] # those of the recipe's kernels
function Runner:own_sessions()
  return util.filter(self.sessions, function(session)
    return session.role == "own"
  end)
end

---@return string # the one that reports name: "model" only if some kernel has a history
function Runner:l2_state()
  for _, session in ipairs(self.sessions) do
    if session.history then return "model" end
  end
  return self.options.l2 == "model" and "cold" or self.options.l2
end

---@return table? # the device that configs are planned for
function Runner:device_if_known()
  if self.target then return self.target end
  local options = self.options
  if options.compile_only and options.arch then
    self.target = util.freeze(settings.absent_device(options.arch))
  elseif self.gpus.device then
    self.target = util.freeze(util.merge(self.gpus.device, { arch = options.arch }))
  end
  return self.target
end

---@return table? # nil if the run was stopped
function Runner:device()
  if not (self:device_if_known() or self.stopped) then
    self.needs_device = true
    self:wait(function()
      return self:device_if_known() ~= nil
    end)
  end
  return self:device_if_known()
end

---@param reply table a GPU worker's answer for one config
function Runner:note_timing(reply)
  for stage, seconds in pairs(reply.seconds or {}) do
    self.seconds[stage] = self.seconds[stage] + seconds
  end
  if reply.fallback then log.warn("timing with events, which read about 3 us high: %s", reply.fallback) end
  if reply.timer then
    local has_changed = self.timer ~= nil and self.timer ~= reply.timer
    self.timer = has_changed and "mixed" or reply.timer
  end
end

---Has the session's evaluator begin a job, once the GPU is known and there is room.
---@param session ks.Session
---@param job ks.Job
function Runner:queue_job(session, job)
  job.state = "queued"
  self.intake:push({ session = session, job = job })
end

---@private
---@return boolean # whether more could be begun at once
function Runner:begin_jobs()
  if not self:device_if_known() then
    if self.needs_device or self.intake:peek() then self.gpus:start() end
    if not self:device_if_known() then return false end
  end
  for _ = 1, BEGIN_AT_ONCE do
    local in_flight = self.progress.total - self.progress.done - self.intake:size()
    if not self.intake:peek() or in_flight >= MOST_IN_FLIGHT then return false end
    local entry = self.intake:pop()
    local evaluator = entry.session.evaluator
    entry.session:guarded(evaluator.begin, evaluator, entry.job)
    if core.interrupted() or clock() > self.watch.deadline then return true end -- a module's functions can be slow
  end
  return true
end

---@param failure any
function Runner:report_failure(failure)
  log.say("%s", failure)
  self.code = math.max(self.code, errors.code_of(failure, errors.BAD_INPUT))
end

---@private
---@return boolean # whether any ran
function Runner:resume_tasks()
  local ran = false
  for _, task in ipairs(self.tasks) do
    if self.watch.stuck then break end
    if task.wake and task.wake() then
      task.wake = nil
      ran = true
      local _, ok, failure = coroutine.resume(task.thread)
      if ok == false then self:report_failure(failure) end
    end
  end
  return ran
end

---@private
---@param now number
---@return boolean busy
function Runner:step(now)
  if self.cluster then self.cluster:step(now) end
  self.gpus:step(now)
  local more = self:begin_jobs()
  local waiting = self.intake:size() -- a job that ends can release a twin's
  self.compile_queue:step(now)
  self.gpus:hand_out_work()
  local has_run_tasks = self:resume_tasks()
  return has_run_tasks or more or self.intake:size() > waiting
end

---Works until `finished` says so, or the run is stopped.
---@private
---@param finished fun(): boolean
function Runner:drive(finished)
  local _ <close> = watchdog.enter(self.watch)
  local busy = true
  while not (self.stopped or finished()) do
    local now = clock()
    if busy then
      uv.run("nowait")
    else
      Process.wait()
    end
    local ok, outcome = pcall(self.step, self, now)
    busy = outcome
    if self.watch.stuck then
      self:stop_for_stuck_call()
    elseif not ok then
      self:stop("error")
      -- Once something has been measured, the recipe must get to print and save it.
      if self.progress.done == 0 then error(outcome, 0) end
      self:report_failure(outcome)
    elseif core.interrupted() then
      self:stop("interrupted")
    elseif clock() > self.watch.deadline and not finished() then
      self:stop("time limit")
    end
    self.progress:draw(now)
  end
  log.status()
end

---@return boolean # whether searches should end, so that their final rounds come within the time limit
function Runner:is_short_of_time()
  local limit = self.options.time_limit
  return clock() - self.started > limit - math.min(MOST_RESERVED_SECONDS, SHARE_RESERVED * limit)
end

---@private
---@param reason string
function Runner:stop(reason)
  self.stopped = reason
  self.watch.is_over = true
  self.gpus:stop()
  self.compile_queue:stop()
  if reason == "error" then return end
  local cause = reason == "interrupted" and reason or "out of time"
  log.say("%s after %d of %d configs", cause, self.progress.done, self.progress.total)
end

local function always()
  return true
end

local function rejects_all()
  return math.huge
end

---Stops the run after the watchdog has ended a function of the user's, such that the recipe can still report.
function Runner:stop_for_stuck_call()
  local failure = assert(self.watch.stuck)
  self.watch.stuck = nil
  for _, session in ipairs(self.sessions) do
    if session.failure and session.failure.message:find(failure.message, 1, true) then
      failure = assert(session.failure) -- it names the config too
      session:note(failure.message:match("[^\n]*"))
      session.failure = nil -- `measure` would raise it
    end
  end
  self:report_failure(failure)
  if not self.stopped then self:stop(core.interrupted() and "interrupted" or "time limit") end
  for _, name in ipairs({ "objective", "combine" }) do -- a report calls these again
    if self.options[name] == self.watch.stuck_function then self.options[name] = rejects_all end
  end
end

---Runs `work(item)` for all the items side by side. Returns early if the run is stopped.
---@generic T
---@param items T[]
---@param work fun(item: T)
function Runner:run_tasks(items, work)
  if self.tasks[1] then errors.blame("runner:each cannot be used inside itself") end
  self.tasks = util.map(items, function(item)
    local thread = coroutine.create(function()
      return xpcall(work, errors.adopt_with_callers, item)
    end)
    return { thread = thread, wake = always }
  end)
  local ok, failure = pcall(self.drive, self, function()
    for _, task in ipairs(self.tasks) do
      if task.wake then return false end
    end
    return true
  end)
  self.tasks = {}
  if not ok then error(failure, 0) end
end

---@private
---@return ks.Task?
function Runner:running_task()
  for _, task in ipairs(self.tasks) do
    if task.thread == coroutine.running() then return task end
  end
end

---Suspends the running task until `wake` says so; outside a task, does the runner's work meanwhile.
---@param wake fun(): boolean
function Runner:wait(wake)
  local _ <close> = errors.suspend_call()
  local task = self:running_task()
  if not task then return self:drive(wake) end
  task.wake = wake
  coroutine.yield()
end

---Lets the workers and the other tasks have a turn. If the run is stopped meanwhile, this never returns.
---@return boolean # false outside a task
function Runner:give_way()
  if not (self:running_task() and coroutine.isyieldable()) then return false end
  self:wait(always)
  return true
end

---Compiles outside any session.
---@param builds ks.Build[]
---@return ks.Built[]? # nil if the run was stopped
function Runner:build(builds)
  local all
  self.compile_queue:submit_all(builds, function(built)
    all = built
  end)
  if all then return all end
  self:wait(function()
    return all ~= nil
  end)
  return all
end

---Starts this machine's workers ahead of their work, and does not wait for them.
---@param builds ks.Build[] that each make a compile worker ready
function Runner:warm_up(builds)
  if self.cluster or self.options.store_only then return end
  if not self.options.compile_only then self.gpus:open() end
  self.compile_queue:warm_up(builds)
end

---Compiles, checks and measures the configs.
---@param kernel ks.Kernel
---@param configs ks.Config[]
---@param options? ks.MeasureOptions
---@return ks.Result[]? # in the order asked; nil if the run was stopped
function Runner:measure(kernel, configs, options)
  if self.closed then errors.blame("the runner is closed") end
  return self:session(kernel):measure(configs, options or {})
end

---@param session ks.Session
---@return boolean # whether all that it asked for is done, and none of that worked
local function has_all_failed(session)
  if not session.asked[1] or session.unfinished > 0 then return false end
  for _, r in pairs(session.results) do
    local is_only_compiled = r.status == "compiled" and not util.find(r.flags, "filtered")
    if r.score < math.huge or is_only_compiled then return false end
  end
  return true
end

---@return integer
function Runner:exit_code()
  if core.interrupted() then return errors.INTERRUPTED end
  for _, session in ipairs(self:own_sessions()) do
    if has_all_failed(session) or kernel_type.is_unreadable(session.kernel) then
      return math.max(self.code, errors.FAILED)
    end
  end
  return self.code
end

---Ends the workers, and waits until they are gone.
function Runner:close()
  if self.closed then return end
  self.closed = true
  local _ <close> = self.watching
  log.status()
  io.stdout:flush()
  self.gpus:stop()
  if self.open_store then self.open_store:close() end
  self.compile_queue:close()
  self.gpus:close()
  if self.cluster then self.cluster:close() end
end
Runner.__close = Runner.close

return Runner
