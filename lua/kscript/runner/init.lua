-- The runner: runs each kernel's task as a coroutine, and keeps the workers busy meanwhile. It
-- never touches the GPU itself.
local Cluster = require("kscript.workers.ray")
local Compilers = require("kscript.workers.compile_queue")
local config = require("kscript.data.config")
local core = require("kscript.core")
local document = require("kscript.report.document")
local errors = require("kscript.base.errors")
local Gpus = require("kscript.workers.gpu_pool")
local group = require("kscript.search.group")
local inspecting = require("kscript.runner.inspection")
local Ledger = require("kscript.runner.ledger")
local limits = require("kscript.runner.roofline")
local log = require("kscript.base.log")
local measuring = require("kscript.runner.measuring")
local Process = require("kscript.base.process")
local Progress = require("kscript.runner.progress")
local Queue = require("kscript.base.queue")
local ranging = require("kscript.search.dispatch")
local result = require("kscript.data.result")
local sanitizing = require("kscript.search.sanitize")
local Session = require("kscript.runner.session")
local settings = require("kscript.runner.settings")
local Stopwatch = require("kscript.base.stopwatch")
local tuning = require("kscript.search.tuning")
local util = require("kscript.base.util")
local uv = require("luv")
local watchdog = require("kscript.base.watchdog")

local BEGIN_AT_ONCE = 8 -- jobs lowered between two looks at the workers
local MOST_IN_FLIGHT = 512 -- jobs lowered and not finished; it bounds the runner's memory
local MOST_RESERVED, SHARE_RESERVED = 15, 0.25 -- of a time limit, kept from searches for their finish

---@class ks.Runner: ks.Measuring, ks.Tuning, ks.Ranging, ks.Limits, ks.Inspecting
---@field options ks.RunnerOptions
---@field compilers ks.Compilers
---@field progress ks.Progress
---@field gpus ks.Gpus
---@field ledger ks.Ledger
---@field intake ks.Queue of jobs to begin
---@field probes table<ks.Kernel, table<string, ks.Kernel|string>> a kernel at other sizes, or why there is none
---@field closed? boolean
---@field sessions ks.Session[]
---@field yardsticks table<string, ks.Kernel>
---@field floor_curve? ks.Limit[]
---@field seconds table<string, number>
---@field stopped? string why the run ended early
---@field no_counters? string why none can be read
---@field timer? string the one that results came from
---@field watch ks.Watch
---@field private watching table keeps `watch` in force while the runner is open
---@field private session_of table<ks.Kernel, ks.Session>
---@field private cluster? ks.Cluster
---@field private tasks table<thread, { wake: (fun(): boolean)? }>
---@field private needs_device? boolean
---@field private target? table the device, as modules see it
---@field private code integer the worst error so far
---@field private started number
local Runner = util.merge(measuring, tuning, ranging, limits, inspecting, { __name = "kscript.Runner" })
Runner.__index = Runner

---@type ks.Runner[]
local open_runners = {}

local clock = Stopwatch.now

---@param options? table
---@return ks.Runner
function Runner.new(options)
  local self = setmetatable({ options = settings.resolve(options), started = clock(), code = 0 }, Runner)
  self.cluster, self.ledger = self.options.ray and Cluster.new(self.options.ray), Ledger.new(self.options)
  self.compilers = Compilers.new(self.options, self.cluster)
  self.gpus = Gpus.new(self.options, self.cluster, self.ledger)
  self.progress, self.intake = Progress.new(), Queue.new()
  self.sessions, self.session_of, self.tasks, self.seconds = {}, {}, {}, { checking = 0, timing = 0 }
  self.yardsticks, self.probes = {}, {}
  self.watch = { deadline = self.started + self.options.time_limit, give_way = function() return self:give_way() end }
  self.watching = watchdog.enter(self.watch)
  table.insert(open_runners, self)
  core.defer_interrupts(true)
  core.survive_broken_pipes() -- a closed stdout must not keep the results from being saved
  return self
end

---@param kernel ks.Kernel
---@return ks.Session
function Runner:session(kernel)
  if not self.session_of[kernel] then
    table.insert(self.sessions, Session.new(self, kernel))
    self.session_of[kernel] = self.sessions[#self.sessions]
  end
  return self.session_of[kernel]
end

---@return table? # the device that configs are lowered for
function Runner:device_if_known()
  local options = self.options
  if not self.target and options.compile_only and options.arch then
    self.target = util.freeze(settings.absent_device(options.arch))
  elseif not self.target and self.gpus.device then
    self.target = util.freeze(util.merge(self.gpus.device, { arch = options.arch }))
  end
  return self.target
end

---@return ks.Session[] # without those of yardsticks and probes
function Runner:own_sessions()
  return util.filter(self.sessions, function(session)
    return session.is_own and not session.is_probe
  end)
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
function Runner:account(reply)
  for stage, seconds in pairs(reply.seconds or {}) do
    self.seconds[stage] = self.seconds[stage] + seconds
  end
  if reply.fallback then log.warn("timing with events, which read about 3 us high: %s", reply.fallback) end
  self.timer = reply.timer and (self.timer or reply.timer) ~= reply.timer and "mixed" or reply.timer or self.timer
end

---@private
---@return boolean # whether more could be begun at once
function Runner:begin_jobs()
  if (self.needs_device or self.intake:peek()) and not self:device_if_known() then self.gpus:start() end
  for _ = 1, BEGIN_AT_ONCE do
    local in_flight = self.progress.total - self.progress.done - self.intake:size()
    if not (self.intake:peek() and self:device_if_known()) or in_flight >= MOST_IN_FLIGHT then return false end
    local entry = self.intake:pop()
    entry.session:guarded(Session.begin, entry.job)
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
      task.wake, ran = nil, true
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
  self.compilers:step(now)
  self.gpus:feed(self.sessions)
  return self:resume_tasks() or more or self.intake:size() > waiting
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

---@return boolean # whether searches should end, so that their finish comes within the time limit
function Runner:is_short_of_time()
  local limit = self.options.time_limit
  return clock() - self.started > limit - math.min(MOST_RESERVED, SHARE_RESERVED * limit)
end

---@private
---@param reason string
function Runner:stop(reason)
  self.stopped = reason
  self.watch.is_over = true
  self.gpus:stop()
  self.compilers:stop()
  if reason ~= "error" then
    log.say("%s after %d of %d configs", reason == "interrupted" and reason or "out of time", self.progress.done,
      self.progress.total)
  end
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

---Runs `work(kernel)` for all the kernels side by side. Returns early if the run is stopped.
---@generic K: ks.Kernel|ks.Kernel[]
---@param kernels K[] kernels, or groups of them
---@param work fun(kernel: K)
function Runner:each(kernels, work)
  if self.tasks[1] then errors.blame("runner:each cannot be used inside itself") end
  for _, kernel in ipairs(group.members(kernels)) do
    self:session(kernel)
  end
  self.tasks = util.map(kernels, function(kernel)
    local thread = coroutine.create(function()
      return xpcall(function()
        work(kernel)
        sanitizing.settle_best(self, group.members({ kernel }))
        if self.options.floors then self:measure_limits(group.members({ kernel })) end
      end, errors.adopt_with_callers)
    end)
    return { thread = thread, wake = clock }
  end)
  local ok, failure = pcall(self.drive, self, function()
    return not util.filter(self.tasks, function(task)
      return task.wake
    end)[1]
  end)
  self.tasks = {}
  if not ok then error(failure, 0) end
end

---@private
---@return { wake: (fun(): boolean)? }?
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
  self:wait(function()
    return true
  end)
  return true
end

---Compiles outside any session.
---@param builds ks.Build[]
---@return ks.Built[]? # nil if the run was stopped
function Runner:build(builds)
  local all
  self.compilers:submit_all(builds, function(built)
    all = built
  end)
  if all then return all end
  self:wait(function()
    return all ~= nil
  end)
  return all
end

---@return ks.Runner? # a new one to close, unless one is open: its workers then last over several calls of `compile`
function Runner.borrow()
  return not open_runners[1] and Runner.new() or nil
end

---Compiles with the workers of the open runner, if there is one.
---@param builds ks.Build[]
---@return ks.Built[]? # nil if the run was stopped
function Runner.compile(builds)
  local _ <close> = Runner.borrow()
  return open_runners[#open_runners]:build(builds)
end

---Closes the runners that were stopped, for a program that goes on after that.
---@return boolean # whether there were any
function Runner.close_stopped()
  local stopped = util.filter(open_runners, function(runner)
    return runner.stopped
  end)
  util.map(stopped, Runner.close)
  return stopped[1] ~= nil
end

---@param kernel ks.Kernel
---@param c ks.Config
---@return ks.Result?
function Runner:result(kernel, c)
  return self:session(kernel).results[config.key(c)]
end

---@param kernel ks.Kernel
---@return ks.Result[] # all so far, in the order they were first asked for
function Runner:results(kernel)
  local session, results = self:session(kernel), {}
  for _, key in ipairs(session.asked) do
    results[#results + 1] = session.results[key]
  end
  return results
end

---@param kernel ks.Kernel
---@return ks.Result? # the pick of a search; otherwise the lowest score, or the default if none is lower
function Runner:best(kernel)
  local session = self:session(kernel)
  if session.group or session.verdict then return self:verdict(kernel).result end
  local best = result.fastest_first(self:results(kernel))[1]
  if not (best and best.score < math.huge) then return nil end
  local default = kernel.default and self:result(kernel, kernel.default)
  return default and default.score <= best.score and default or best
end

---@param kernel ks.Kernel
---@return string[] # how it was checked, and whatever else qualifies its results
function Runner:notes(kernel)
  return document.notes(self:session(kernel))
end

---@return table # the results as plain data, in the form of the JSON file
function Runner:report()
  return document.build(self, clock() - self.started)
end

---@return integer
function Runner:exit_code()
  if core.interrupted() then return errors.INTERRUPTED end
  local code = self.code
  for _, session in ipairs(self:own_sessions()) do
    local working = util.filter(self:results(session.kernel), function(r)
      return r.score < math.huge or r.status == "compiled" and not util.find(r.flags, "filtered")
    end)
    local all_failed = session.asked[1] and session.unfinished == 0 and not working[1]
    if all_failed or session.lowering.is_unreadable then code = math.max(code, errors.FAILED) end
  end
  return code
end

---Ends the workers, and waits until they are gone.
function Runner:close()
  if self.closed then return end
  self.closed = true
  local _ <close> = self.watching
  table.remove(open_runners, util.find(open_runners, self))
  log.status()
  io.stdout:flush()
  self.gpus:stop()
  self.ledger:close()
  self.compilers:close()
  self.gpus:close()
  if self.cluster then self.cluster:close() end
  core.defer_interrupts(open_runners[1] ~= nil)
end
Runner.__close = Runner.close

return Runner
