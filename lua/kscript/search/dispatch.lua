-- For a kernel whose sizes vary: trying configs at other sizes, and its dispatch table, which gives a config for each
-- range of sizes.
local config = require("kscript.data.config")
local errors = require("kscript.base.errors")
local interleaved = require("kscript.search.interleaved")
local kernel_type = require("kscript.data.kernel")
local metrics = require("kscript.metrics")
local result = require("kscript.data.result")
local schema = require("kscript.store.schema")
local Space = require("kscript.data.space")
local tuning = require("kscript.search.tuning")
local util = require("kscript.base.util")

---A row of a dispatch table.
---@class ks.Path
---@field ranges table<string, { min: integer, max: integer, step: integer? }>
---@field config ks.Config

local dispatch = {}

local MOST_ASKED = 1 << 16 -- sizes from each end of a range that `valid` is asked about

---@param runner ks.Runner
---@param kernel ks.Kernel
---@param sizes table
---@return ks.Kernel|string # it at those sizes, as no part of the report; or why there is no such kernel
local function make_probe(runner, kernel, sizes)
  local ok, made = pcall(kernel.at, kernel, sizes)
  if not ok and errors.code_of(made, errors.FAILED) ~= errors.BAD_INPUT then error(made, 0) end
  if not ok then return tostring(made) end
  if made.unsupported then return made.unsupported end
  runner:session(made, "probe")
  return made
end

---@param runner ks.Runner
---@param kernel ks.Kernel
---@param sizes table
---@return ks.Kernel|string # the same one each time
local function probe(runner, kernel, sizes)
  errors.check_keys(sizes, kernel_type.size_names(kernel), "the shape")
  runner.probes[kernel] = runner.probes[kernel] or {}
  local known = runner.probes[kernel]
  local key = config.key(sizes)
  known[key] = known[key] or make_probe(runner, kernel, sizes)
  return known[key]
end

---@param runner ks.Runner
---@param kernel ks.Kernel
---@param sizes table
---@param configs ks.Config[]
---@return ks.Result[]? results with a failure for a config that is not in the space there
---@return ks.Kernel? probe
local function measure_at(runner, kernel, sizes, configs)
  local there = probe(runner, kernel, sizes)
  local reasons = {}
  local possible = util.filter(configs, function(c)
    reasons[c] = type(there) == "string" and there or there.space:why_invalid(c)
    return not reasons[c]
  end)
  ---@cast there ks.Kernel
  local measured = possible[1] and runner:measure(there, possible, { stored = true }) or {}
  if runner.stopped then return nil end
  local results = util.map(configs, function(c)
    if not reasons[c] then return measured[util.find(possible, c)] end
    return result.new(kernel, c, { status = "launch_error", message = reasons[c] }, metrics.scoring({}, {}))
  end)
  return results, there
end

---Times configs in turns, at other sizes than the kernel's own. The store may have those rounds already.
---@param runner ks.Runner
---@param kernel ks.Kernel
---@param sizes table
---@param configs ks.Config[]
---@param rounds integer
---@return ks.Result[]? # nil if the run was stopped
function dispatch.time_at(runner, kernel, sizes, configs, rounds)
  local results, there = measure_at(runner, kernel, sizes, configs)
  if results and there then return interleaved.time_again(runner, there, results, rounds, true) end
end

---@param kernel ks.Kernel
---@param c ks.Config
---@param ranges table
---@return string? # about the first size where the module's own rule excludes it
local function why_excluded(kernel, c, ranges)
  local allows = kernel_type.resizing(kernel).allows
  if not allows then return nil end
  for _, name in ipairs(util.sorted_keys(ranges)) do
    local range = ranges[name]
    local shape = util.plain(kernel.shape)
    local step = range.step or 1
    local count = (range.max - range.min) // step + 1
    for i = 0, math.min(count, 2 * MOST_ASKED) - 1 do
      local is_from_end = count > 2 * MOST_ASKED and i >= MOST_ASKED
      shape[name] = is_from_end and range.max - (i - MOST_ASKED) * step or range.min + i * step
      if not allows(c, shape) then return ("at %s=%d, the `valid` rule excludes it"):format(name, shape[name]) end
    end
  end
end

---@param runner ks.Runner
---@param kernel ks.Kernel
---@param c ks.Config
---@param sizes table
---@return string?
local function why_failing_at(runner, kernel, c, sizes)
  local results = measure_at(runner, kernel, sizes, { c })
  if not results then return runner.stopped end
  local r = results[1]
  if r.message then return r.status .. ": " .. r.message:match("[^\n]*") end
  if r.score == math.huge then return "it is ruled out" end
end

---A config can serve some ranges if it is valid at every size in them, and passes its check at their ends.
---@param runner ks.Runner
---@param kernel ks.Kernel
---@param given ks.Config
---@param ranges table<string, { min: integer, max: integer, step: integer? }>
---@return string? # why it cannot
function dispatch.why_invalid(runner, kernel, given, ranges)
  local c = util.freeze(kernel_type.members(kernel, { given })[1])
  if not schema.are_ranges(ranges) then errors.blame("each range needs a whole min and max") end
  local excluded = why_excluded(kernel, c, ranges)
  if excluded then return excluded end
  local ends = {}
  for name, range in pairs(ranges) do
    ends[name] = range.max > range.min and { range.min, range.max } or { range.min }
  end
  for corner in Space.new(ends):each() do
    local reason = why_failing_at(runner, kernel, c, corner)
    if reason then return ("at %s, %s"):format(config.format(corner), reason) end
  end
end

---@param a ks.Path
---@param b ks.Path
---@return string? # the size along which `b` carries on from `a`, if they are otherwise the same
local function seam(a, b)
  if not config.same(a.config, b.config) then return nil end
  local along
  for name, range in pairs(a.ranges) do
    local other = b.ranges[name]
    local is_same = range.min == other.min and range.max == other.max and range.step == other.step
    if not is_same then
      local carries_on = range.step == other.step and range.max + (range.step or 1) == other.min
      if along or not carries_on then return nil end
      along = name
    end
  end
  return along
end

---Gives tuned kernels their dispatch table, for their verdicts, the report and so the export.
---@param runner ks.Runner
---@param kernels ks.Kernel[] one kernel, at the sizes that it was tuned at
---@param paths ks.Path[]
---@return ks.Path[] # with neighbours of one config joined
function dispatch.set_table(runner, kernels, paths)
  if not schema.is_dispatch(paths) then
    errors.blame("a table is a list of { ranges, config }, all with the same names, and each range has a min and a max")
  end
  local joined = {}
  for _, path in ipairs(paths) do
    local along = joined[1] and seam(joined[#joined], path)
    if along then
      joined[#joined].ranges[along].max = path.ranges[along].max
    else
      table.insert(joined, { ranges = util.plain(path.ranges), config = util.plain(path.config) })
    end
  end
  joined = util.freeze(joined)
  for _, kernel in ipairs(kernels) do
    local session = runner:session(kernel)
    session.verdict = util.merge(tuning.verdict(session), { dispatch = joined })
  end
  return joined
end

return dispatch
