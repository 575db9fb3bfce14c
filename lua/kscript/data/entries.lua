-- Kernels, results and verdicts as plain data, in the form that results files and the store share.
local json = require("kscript.json")
local util = require("kscript.base.util")

local entries = {}

entries.FORMAT = "kscript-results"
entries.VERSION = 1

---@param t table?
---@return any # an object even when it is empty, or null
function entries.object(t)
  if not t then return json.null end
  return json.object(util.plain(t))
end

---@param kernel ks.Kernel
---@return table # the fields of its entry that no measurement changes
function entries.kernel(kernel)
  return {
    name = kernel.name,
    key = kernel.key,
    shape = entries.object(kernel.shape),
    meta = entries.object(kernel.meta),
    bytes = kernel.bytes,
    bytes_read = kernel.bytes_read,
    bytes_written = kernel.bytes_written,
    bytes_upper_bound = kernel.bytes_upper_bound,
    flops = kernel.flops,
    calls = kernel.calls,
    in_model_us = kernel.in_model_us,
    modules = util.plain(kernel.modules),
    default = entries.object(kernel.default),
    unsupported = kernel.unsupported,
  }
end

---@param r ks.Result
---@return table # with a score only if an objective gave it
function entries.result(r)
  local entry = util.plain(r) --[[@as table]]
  entry.config = entries.object(r.config)
  if r.score == r.time_us or r.score == math.huge then entry.score = nil end
  return entry
end

---@param v ks.Verdict
---@param entry_of fun(r: ks.Result): table
---@return table # what files call the `finish`
function entries.verdict(v, entry_of)
  return {
    outcome = v.outcome,
    rounds = v.rounds,
    compiler = v.compiler,
    left = v.left,
    default_us = v.default_us,
    pick_us = v.pick_us,
    speedup = v.speedup,
    results = util.map(v.results, entry_of),
  }
end

---@param paths ks.Path[]
---@return table[]
function entries.dispatch(paths)
  return util.map(paths, function(path)
    return { ranges = entries.object(path.ranges), config = entries.object(path.config) }
  end)
end

---@param pin ks.Pin|ks.NoPin|nil
---@return table?
function entries.pin(pin)
  if not pin or pin.why_none then return util.plain(pin) end
  local grids = util.map(pin.grids, function(checked)
    return { config = entries.object(checked.config), grid = util.plain(checked.grid) }
  end)
  return util.merge(pin, { key = entries.object(pin.key), sizes = entries.object(pin.sizes), grids = grids })
end

return entries
