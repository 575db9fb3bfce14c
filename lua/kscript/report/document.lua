-- A run's results as plain data, in the form of the JSON file.
local json = require("kscript.json")
local result = require("kscript.data.result")
local sanitizing = require("kscript.search.sanitize")
local Stopwatch = require("kscript.base.stopwatch")
local util = require("kscript.base.util")

local document = {}

document.FORMAT, document.VERSION = "kscript-results", 1

document.CHECKS = {
  off = "outputs were NOT checked (check = false)",
  none = "there are no outputs to check",
  default = "outputs were checked against the default config",
  reference = "outputs were checked against the reference",
}
local OUTDATED = "an earlier release measured this: it checked one launch of each config, and its cold cache kept"
  .. " what was loaded with evict_last"
local FLAGS = {
  throttled = "the GPU's clocks were held down by power or heat",
  shared_gpu = "another process had the GPU open",
  noisy = "the median did not settle in the time allowed",
  gave_up = "sampling stopped early, as it was clearly slower than the best",
  filtered = "the recipe's filter rules it out",
  upper_bound = "GB and GB/s are at most this: which elements it touches is not known from its code alone",
  above_peak = "faster than the memory's peak: some of the bytes stayed in L2, or fewer moved than were counted",
}

---@param session ks.Session
---@return string[]
function document.notes(session)
  local notes, flagged, recorded = {}, {}, session.lowering.recorded
  if session.kernel.unsupported then return { "not run: " .. session.kernel.unsupported } end
  if recorded then notes[1] = ("RECORDING made on %s: nothing was measured now"):format(recorded.device.name) end
  if recorded and (recorded.method or result.METHOD) < result.METHOD then table.insert(notes, OUTDATED) end
  local replaced = table.concat(session.notes, "\n"):find("checked against")
  notes[#notes + 1] = not replaced and document.CHECKS[session.check] or nil
  util.extend(notes, session:all_notes())
  for _, r in pairs(util.merge(session.results, session.verdict and session.verdict.results)) do
    for _, flag in ipairs(r.flags) do
      flagged[flag] = FLAGS[flag]
    end
  end
  for _, flag in ipairs(util.sorted_keys(flagged)) do
    notes[#notes + 1] = ("%s: %s"):format(flag, FLAGS[flag])
  end
  return notes
end

---@param t table?
---@return any # an object even when it is empty, or null
local function object(t)
  return t and json.object(util.plain(t)) or json.null
end

---@param r ks.Result
---@return table
local function result_entry(r)
  local entry = util.plain(r) --[[@as table]]
  entry.config, entry.score = object(r.config), r.score ~= r.time_us and r.score < math.huge and r.score or nil
  return entry
end

---@param v ks.Verdict
---@param entry_of fun(r: ks.Result): table
---@return table
function document.finish_entry(v, entry_of)
  return { outcome = v.outcome, rounds = v.rounds, default_us = v.default_us, pick_us = v.pick_us, speedup = v.speedup,
    results = util.map(v.results, entry_of) }
end

---@param kernel ks.Kernel
---@return table # the fields of its entry that no measurement changes
function document.description(kernel)
  return {
    name = kernel.name,
    key = kernel.key,
    shape = object(kernel.shape),
    meta = object(kernel.meta),
    bytes = kernel.bytes,
    bytes_read = kernel.bytes_read,
    bytes_written = kernel.bytes_written,
    bytes_upper_bound = kernel.bytes_upper_bound,
    flops = kernel.flops,
    calls = kernel.calls,
    in_model_us = kernel.in_model_us,
    modules = util.plain(kernel.modules),
    default = object(kernel.default),
    unsupported = kernel.unsupported,
  }
end

---@param paths ks.Path[]
---@return table[]
function document.dispatch_entry(paths)
  return util.map(paths, function(path)
    return { ranges = object(path.ranges), config = object(path.config) }
  end)
end

---@param runner ks.Runner
---@param session ks.Session
---@return table
local function kernel_entry(runner, session)
  local kernel, best, twin = session.kernel, runner:best(session.kernel), session:twin()
  local verdict = (session.group or session.verdict) and runner:verdict(kernel)
  return util.merge(document.description(kernel), {
    floor = util.plain(session.floor),
    ceiling = util.plain(session.ceiling),
    best = object(best and best.config),
    finish = verdict and document.finish_entry(verdict, result_entry),
    dispatch = verdict and verdict.dispatch and document.dispatch_entry(verdict.dispatch),
    same_as = twin and twin.name,
    error = session.failure and session.failure.message,
    check = session.check,
    sanitized = sanitizing.standing(session),
    notes = session:all_notes(),
    recorded = session.lowering.recorded and object(session.lowering.recorded),
    results = util.map(runner:results(kernel), result_entry),
  })
end

---@param runner ks.Runner
---@param seconds number
---@return table
function document.build(runner, seconds)
  local options, first = runner.options, runner.sessions[1]
  local device = runner:device_if_known()
  local recorded = not runner.gpus.device and first and first.lowering.recorded
  if options.compile_only and device then device = { name = device.name, arch = device.arch } end
  local report = {
    format = document.FORMAT,
    version = document.VERSION,
    device = object(recorded and recorded.device or device or { name = "no GPU" }),
    timer = runner.timer or recorded and recorded.timer or options.timer,
    cache = recorded and recorded.cache or options.cache,
    method = (recorded or { method = result.METHOD }).method,
    floor_curve = util.plain(runner.floor_curve or recorded and (first.lowering.limits or {}).curve or nil),
    stopped = runner.stopped,
    compiled = runner.compilers.compiled,
    measured = runner.gpus:measured(),
    devices = runner.gpus:describe(),
    seconds = util.merge(runner.seconds, { total = seconds, describing = Stopwatch.describing:seconds(),
      compiling = runner.compilers.compiling:seconds(), measuring = runner.gpus.measuring:seconds() }),
  }
  report.kernels = util.map(runner:own_sessions(), function(session)
    return kernel_entry(runner, session)
  end)
  return report
end

document.summary = require("kscript.report.summary")

return document
