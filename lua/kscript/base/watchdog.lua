-- Holds Lua code to the time limit and to Ctrl-C. A function of the user's that does not return is ended by an
-- error. A long loop of the library's asks `pace` whether to go on.
local core = require("kscript.core")
local errors = require("kscript.base.errors")
local log = require("kscript.base.log")
local Stopwatch = require("kscript.base.stopwatch")
local util = require("kscript.base.util")

local watchdog = {}

local GRACE_SECONDS = 0.5 -- for a loop to end by itself, or a call after Ctrl-C, before the user presses it again
local OVERTIME_SECONDS = 1.5 -- for a call to end by itself after the time limit
local SLOW_SECONDS = 10 -- a call that takes longer is pointed out
local TURN_SECONDS = 0.02 -- that a loop runs before it gives way to other work
local QUICK_STEPS = 64 -- of a loop, between two readings of the clock

local clock = Stopwatch.now

---The limits on a stretch of work.
---@class ks.Watch
---@field deadline number
---@field give_way? fun(): boolean lets other work run, and never returns if the run ends; false if it cannot from here
---@field ending? fun(): any an error to end the user's code with now, though no call of it is stuck
---@field is_over? boolean the run has stopped, and what goes on is the recipe's report
---@field stuck? ks.Error what a call was ended with
---@field stuck_function? function

---@type ks.Watch[] the last one applies
local watches = {}

---The guarded call that the last look found.
---@class ks.Sighting
---@field call? integer
---@field since number
---@field overdue_since? number
---@field was_ending? boolean the watch's `ending` gave an error
---@field ending? any the error to raise
---@field is_reported? boolean as slow
local seen = { since = 0 }

local steps_left = 0 -- until the clock is read; a look clears it, in case the steps are slow

---@param deadline number
---@return string? # what has come, if the work should end
local function overdue(deadline)
  if core.interrupted() then return "the interrupt" end
  if clock() > deadline then return "the time limit" end
end

---@param watch ks.Watch
---@return number # how long a call may go on once the work should have ended
local function allowance(watch)
  if watch.is_over then return SLOW_SECONDS end -- a report may need a slow objective
  return core.interrupted() and GRACE_SECONDS or OVERTIME_SECONDS
end

---@param cause string
---@param stuck_function? function
---@return ks.Error
local function end_stuck_call(cause, stuck_function)
  local text = ("this was still running at %s, and was ended; does it loop forever?"):format(cause)
  local failure = errors.adopt_with_callers(text)
  errors.fail_call(failure)
  for _, watch in ipairs(watches) do
    if overdue(watch.deadline) then
      watch.stuck = failure
      watch.stuck_function = stuck_function
    end
  end
  return failure
end

---An error is raised only in the user's own lines, so the library is never left half way through a change. It is
---raised again at each of them, so a pcall does not outlast it.
---@type ks.Watcher
local function look(in_library)
  local watch = watches[#watches]
  if not watch then return false end
  steps_left = 0
  local now = clock()
  local call, called = errors.running_call()
  local is_same_call = call ~= nil and call == seen.call
  if not is_same_call then
    local ending = watch.ending and watch.ending()
    local may_be_stuck = call ~= nil and not seen.was_ending -- one call is left to return, or to be named
    seen = { call = call, since = now, was_ending = ending ~= nil, ending = not may_be_stuck and ending }
  end
  local cause = call and overdue(watch.deadline)
  if cause then seen.overdue_since = seen.overdue_since or now end
  local is_stuck = cause and now - seen.overdue_since >= allowance(watch)
  local is_slow = now - seen.since >= SLOW_SECONDS and not seen.is_reported
  if not (seen.ending or is_stuck or is_slow) then return false end
  if in_library then return true end
  if is_stuck and not seen.ending then seen.ending = end_stuck_call(cause --[[@as string]], called) end
  if seen.ending then error(seen.ending) end
  seen.is_reported = true
  local place = assert(errors.caller())
  log.warn("%s:%d: this has been running for %d s; if it never returns, Ctrl-C or --time-limit ends it", place.file,
    place.line, SLOW_SECONDS)
  return false
end

---@param watch ks.Watch
---@return table # the watch applies until this is closed, except while a later one does
function watchdog.enter(watch)
  if not watches[1] then core.watch(look) end
  table.insert(watches, watch)
  return util.finally(function()
    local index = #watches
    while watches[index] ~= watch do
      index = index - 1
    end
    table.remove(watches, index)
    if not watches[1] then core.watch(nil) end
  end)
end

---Calls a function that reads a module, and so runs its code. There may be no runner yet to watch it.
---@generic T
---@param deadline number
---@param read fun(...): T
---@return T
function watchdog.reading(deadline, read, ...)
  local outer = watches[#watches]
  if outer then deadline = math.min(deadline, outer.deadline) end
  local _ <close> = watchdog.enter({ deadline = deadline })
  local was_deferred = core.defer_interrupts(true)
  local _ <close> = util.finally(function()
    core.defer_interrupts(was_deferred)
  end)
  local made = read(...)
  if core.interrupted() and not was_deferred then errors.interrupted() end
  return made
end

---@param share? number of the time that is left, for a loop whose results are of use even if it is cut short
---@return fun(): string? # for a loop to call at each step; it gives the cause once the loop must end
function watchdog.pace(share)
  local watch = watches[#watches]
  if not watch or watch.is_over and not share then return function() end end
  local started = clock()
  local deadline = started + (share or 1) * (watch.deadline - started)
  local turn_end = started + TURN_SECONDS
  return function()
    steps_left = steps_left - 1
    if steps_left > 0 then return nil end
    steps_left = QUICK_STEPS
    if clock() < turn_end then return nil end
    local has_given_way = not errors.running_call() and watch.give_way and watch.give_way()
    turn_end = clock() + TURN_SECONDS
    local is_ended_by_owner = has_given_way and not share
    if is_ended_by_owner or clock() - started < GRACE_SECONDS then return nil end
    return overdue(deadline)
  end
end

return watchdog
