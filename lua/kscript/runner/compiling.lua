-- Takes a config from its plan to its code and its launch.
local cache = require("kscript.base.cache")
local kernel_type = require("kscript.data.kernel")
local metrics = require("kscript.metrics")

local compiling = {}

---@class ks.Compiled
---@field built ks.Built[]
---@field launch ks.Launch
---@field identity string the hash of its code and launch
---@field values table of the metrics that a compile gives, such as registers

---@param session ks.Session
---@param c ks.Config
---@return ks.Plan
function compiling.plan(session, c)
  return kernel_type.runnable(session.kernel).plan(c, assert(session.runner:device_if_known()))
end

---@param session ks.Session
---@param plan ks.Plan
---@param one ks.Built that failed
---@param other_hint? string from a compiler that has taken it
---@return ks.Outcome
local function failure_of(session, plan, one, other_hint)
  local message = one.facts.log:match("^%s*(.-)%s*$")
  if one.timed_out then
    local limits = { compile_timeout = session.runner.options.compile_timeout }
    return { status = "timeout", message = message, limits = limits }
  end
  local hint = other_hint or plan.explain and plan.explain(one.facts)
  if hint then message = message .. "\nhint: " .. hint end
  return { status = "compile_error", message = message, transient = one.facts.transient }
end

---@param session ks.Session
---@param plan ks.Plan
---@param built ks.Built[]
---@param other_hint? string
---@return ks.Compiled? compiled
---@return ks.Outcome? failure
local function lower(session, plan, built, other_hint)
  local facts = {}
  local cubins = {}
  for i, one in ipairs(built) do
    if one.facts.unforeseen then session:keep_from_store(one.facts.unforeseen) end
    if one.facts.failed then return nil, failure_of(session, plan, one, other_hint) end
    facts[i] = one.facts
    cubins[i] = one.facts.cubin
  end
  local launch = plan.lower(facts)
  if plan.warnings then
    for _, text in ipairs(plan.warnings(facts)) do
      session:warn(text)
    end
  end
  local identity = cache.key({ cubins, launch })
  return { built = built, launch = launch, identity = identity, values = metrics.from_compile(launch, facts) }
end

---@param session ks.Session
---@param plan ks.Plan
---@param deliver fun(compiled: ks.Compiled?, failure: ks.Outcome?) now or later, unless the session has ended
function compiling.start(session, plan, deliver)
  local queue = session.runner.compile_queue
  queue:submit_all(plan.builds, function(built)
    local function finish(other_hint)
      session:guarded(function()
        deliver(lower(session, plan, built, other_hint))
      end)
    end
    local opinion = built[1].facts.failed and plan.second_opinion and plan.second_opinion(built[1].facts)
    if not opinion then return finish() end
    queue:submit_all({ opinion.build }, function(others)
      finish(not others[1].facts.failed and opinion.hint or nil)
    end)
  end, session.urgency)
end

---Gives a job its code, and finishes it if there is none or the recipe's filter rules it out.
---@param session ks.Session
---@param job ks.Job
---@param compiled? ks.Compiled
---@param failure? ks.Outcome
---@return boolean # whether the job goes on
function compiling.accept(session, job, compiled, failure)
  if job.state == "done" then return false end
  if not compiled then
    session:finish(job, assert(failure))
    return false
  end
  job.state = "compiled"
  job.compiled = compiled
  if session:filter_out(job, compiled.values) then return false end
  job.identity = compiled.identity
  return true
end

---@param session ks.Session
---@param job ks.Job
---@param plan ks.Plan? if it has been made already
---@param go_on fun() is called if the job has its code, and is still to be measured
function compiling.start_job(session, job, plan, go_on)
  job.state = "compiling"
  compiling.start(session, plan or compiling.plan(session, job.config), function(compiled, failure)
    if compiling.accept(session, job, compiled, failure) then go_on() end
  end)
end

return compiling
