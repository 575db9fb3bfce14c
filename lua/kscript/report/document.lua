-- A run's results as plain data, in the form of the JSON file.
local entries = require("kscript.data.entries")
local fields = require("kscript.data.fields")
local metrics = require("kscript.metrics")
local notes = require("kscript.report.notes")
local program_share = require("kscript.report.program_share")
local result = require("kscript.data.result")
local sanitize = require("kscript.search.sanitize")
local schema = require("kscript.store.schema")
local shares = require("kscript.report.shares")
local Stopwatch = require("kscript.base.stopwatch")
local tuning = require("kscript.search.tuning")
local util = require("kscript.base.util")

local document = {}

---@param session ks.Session
---@return table
local function kernel_entry(session)
  local best = tuning.best(session)
  local verdict = tuning.is_tuned(session) and tuning.verdict(session) or nil
  local twin = session.evaluator:twin()
  local conditions = session.evaluator.conditions
  return util.merge(entries.kernel(session.kernel), {
    fields = fields.describe(session.extra_fields),
    floor = util.plain(session.roofline.floor),
    ceiling = util.plain(session.roofline.ceiling),
    best = entries.object(best and best.config),
    of_baseline = shares.of(shares.baseline_us(session.runner, session.kernel), best and best.time_us),
    finish = verdict and entries.verdict(verdict, entries.result),
    dispatch = verdict and verdict.dispatch and entries.dispatch(verdict.dispatch),
    pin = entries.pin(session:pin()),
    same_as = twin and twin.name,
    error = session.failure and session.failure.message,
    check = session.check,
    sanitized = sanitize.standing(session, best),
    notes = notes.for_file(session),
    recorded = conditions and entries.object(conditions),
    results = util.map(session:all_results(), entries.result),
  })
end

---@param runner ks.Runner
---@return table # this run's own, as a recording has them
local function own_conditions(runner)
  local options = runner.options
  local device = runner:device_if_known() or { name = "no GPU" }
  if options.compile_only then device = { name = device.name, arch = device.arch } end
  return { device = device, timer = options.timer, cache = runner:l2_state(), method = result.METHOD }
end

---A run that used no GPU gives the conditions of the recording that it replayed first.
---@param runner ks.Runner
---@return table conditions
---@return ks.Limit[]? floor_curve
local function conditions_of(runner)
  local own = own_conditions(runner)
  local first = runner.sessions[1]
  local recorded = first and first.evaluator.conditions
  if runner.gpus.device or not recorded then return own, runner.floor_curve end
  own.method = nil -- another tuner's recording has none
  return util.merge(own, recorded), runner.floor_curve or first.roofline.curve
end

---@param sessions ks.Session[]
---@return ks.ProgramShare? # of those that were tuned
local function program_of(sessions)
  return program_share.of(util.map(util.filter(sessions, tuning.is_tuned), function(session)
    return tuning.verdict(session)
  end))
end

---@param runner ks.Runner
---@return table
function document.build(runner)
  local conditions, floor_curve = conditions_of(runner)
  local sessions = runner:own_sessions()
  local objective = sessions[1] and sessions[1].objective_field
  return {
    format = entries.FORMAT,
    version = entries.VERSION,
    device = entries.object(conditions.device),
    timer = runner.timer or conditions.timer,
    cache = conditions.cache,
    method = conditions.method,
    objective = objective and objective.name,
    floor_curve = util.plain(floor_curve),
    stopped = runner.stopped,
    compiled = runner.compile_queue.compiled,
    measured = runner.gpus:measured(),
    devices = runner.gpus:describe(),
    seconds = util.merge(runner.seconds, {
      total = Stopwatch.now() - runner.started,
      describing = Stopwatch.describing:seconds(),
      compiling = runner.compile_queue.compiling:seconds(),
      measuring = runner.gpus.measuring:seconds(),
    }),
    kernels = util.map(sessions, kernel_entry),
    program = program_of(sessions),
  }
end

---@param kernels table[] entries of a report
---@return ks.MetricField[] # those that they declare, each once
function document.extra_fields(kernels)
  local all = {}
  for _, kernel in ipairs(kernels) do
    fields.add_new(all, schema.read_fields(kernel.fields) or {})
  end
  return all
end

---@param kernel table an entry of a report
---@return ks.MetricField[] # those that the page and T4 give beside the time, which each has its own place for
function document.fields_beside_time(kernel)
  local standard = util.filter(metrics.standard_fields, function(field)
    return field.name ~= "time_us" and not field.is_minor
  end)
  return util.extend(standard, document.extra_fields({ kernel }))
end

return document
