-- The runner's methods for a kernel whose sizes vary: trying configs at other sizes, and keeping its table.
local config = require("kscript.data.config")
local errors = require("kscript.base.errors")
local finish = require("kscript.search.final_rounds")
local kernel_type = require("kscript.data.kernel")
local result = require("kscript.data.result")
local schema = require("kscript.store.schema")
local Space = require("kscript.data.space")
local util = require("kscript.base.util")

---A row of a dispatch table.
---@class ks.Path
---@field ranges table<string, { min: integer, max: integer, step: integer? }>
---@field config ks.Config

---@class ks.Ranging
local ranging = {}

local MOST_ASKED = 1 << 16 -- sizes from each end of a range that `valid` is asked about

---@param runner ks.Runner
---@param kernel ks.Kernel
---@param sizes table
---@return ks.Kernel|string # it at those sizes, as no part of the report; or why there is no such kernel
local function probe(runner, kernel, sizes)
  errors.check_keys(sizes, util.sorted_keys(util.merge(kernel.shape, kernel_type.lowering(kernel).sizes)), "the shape")
  local known, key = runner.probes[kernel] or {}, config.key(sizes)
  runner.probes[kernel] = known
  if not known[key] then
    local ok, made = pcall(kernel.at, kernel, sizes)
    if not ok and errors.code_of(made, errors.FAILED) ~= errors.BAD_INPUT then error(made, 0) end
    known[key] = not ok and tostring(made) or made.unsupported or made
    if type(known[key]) ~= "string" then runner:session(made).is_probe = true end
  end
  return known[key]
end

---@param runner ks.Runner
---@param kernel ks.Kernel
---@param sizes table
---@param configs ks.Config[]
---@return ks.Result[]? results with a failure for a config that is not in the space there
---@return ks.Kernel? probe
local function measure_at(runner, kernel, sizes, configs)
  local there, reasons = probe(runner, kernel, sizes), {}
  local possible = util.filter(configs, function(c)
    reasons[c] = type(there) == "string" and there or there.space:why_invalid(c)
    return not reasons[c]
  end)
  ---@cast there ks.Kernel
  local measured = possible[1] and runner:measure(there, possible, { stored = true }) or {}
  if runner.stopped then return nil end
  return util.map(configs, function(c)
    return reasons[c] and result.new(kernel, c, { status = "launch_error", message = reasons[c] })
      or measured[util.find(possible, c)]
  end), there
end

---Times configs in turns, at other sizes than the kernel's own.
---@param self ks.Runner
---@param kernel ks.Kernel
---@param sizes table
---@param configs ks.Config[]
---@param options? { rounds: integer? }
---@return ks.Result[]? # nil if the run was stopped
function ranging.race(self, kernel, sizes, configs, options)
  local rounds, results, there = finish.settings(options or {}).rounds, measure_at(self, kernel, sizes, configs)
  return results and there and finish.in_turns(self, there, results, rounds, true)
end

---@param kernel ks.Kernel
---@param c ks.Config
---@param ranges table
---@return string? # about the first size where the module's own rule excludes it
local function invalidity(kernel, c, ranges)
  local allows = kernel_type.lowering(kernel).allows
  if not allows then return nil end
  for _, name in ipairs(util.sorted_keys(ranges)) do
    local range, shape = ranges[name], util.plain(kernel.shape)
    local step = range.step or 1
    local count = (range.max - range.min) // step + 1
    for i = 0, math.min(count, 2 * MOST_ASKED) - 1 do
      local is_from_end = count > 2 * MOST_ASKED and i >= MOST_ASKED
      shape[name] = is_from_end and range.max - (i - MOST_ASKED) * step or range.min + i * step
      if not allows(c, shape) then return ("at %s=%d, the `valid` rule excludes it"):format(name, shape[name]) end
    end
  end
end

---A config can serve some ranges if it is valid at every size in them, and passes its check at their ends.
---@param self ks.Runner
---@param kernel ks.Kernel
---@param given ks.Config
---@param ranges table<string, { min: integer, max: integer, step: integer? }>
---@return string? # why it cannot
function ranging.objection(self, kernel, given, ranges)
  local c, ends = util.freeze(kernel_type.members(kernel, { given })[1]), {}
  if not schema.are_ranges(ranges) then errors.blame("each range needs a whole min and max") end
  for name, range in pairs(ranges) do
    ends[name] = { range.min, range.max > range.min and range.max or nil }
  end
  local invalid = invalidity(kernel, c, ranges)
  if invalid then return invalid end
  for corner in Space.new(ends):each() do
    local r = (measure_at(self, kernel, corner, { c }) or { { score = math.huge, status = "not run" } })[1]
    if r.score == math.huge then
      local reason = r.message and r.status .. ": " .. r.message:match("[^\n]*") or self.stopped or "it is ruled out"
      return ("at %s, %s"):format(config.format(corner), reason)
    end
  end
end

---@param a ks.Path
---@param b ks.Path
---@return string? # the size along which `b` carries on from `a`, if they are otherwise the same
local function seam(a, b)
  local along
  for name, range in pairs(a.ranges) do
    local other = b.ranges[name]
    if range.min ~= other.min or range.max ~= other.max or range.step ~= other.step then
      if along or range.step ~= other.step or range.max + (range.step or 1) ~= other.min then return nil end
      along = name
    end
  end
  return config.same(a.config, b.config) and along or nil
end

---Gives finished kernels their dispatch table, for their verdicts, the report and so the export.
---@param self ks.Runner
---@param kernels ks.Kernel[] one kernel, at the sizes that it was tuned at
---@param paths ks.Path[]
---@return ks.Path[] # with neighbours of one config joined
function ranging.dispatch(self, kernels, paths)
  if not schema.is_dispatch(paths) then
    errors.blame("a table is a list of { ranges, config }, all with the same names, and each range has a min and a max")
  end
  local joined = {}
  for _, path in ipairs(paths) do
    local along = joined[1] and seam(joined[#joined], path)
    if along then
      joined[#joined].ranges[along].max = path.ranges[along].max
    else
      joined[#joined + 1] = { ranges = util.plain(path.ranges), config = util.plain(path.config) }
    end
  end
  joined = util.freeze(joined)
  for _, kernel in ipairs(kernels) do
    self:session(kernel).verdict = util.merge(self:verdict(kernel), { dispatch = joined })
  end
  return joined
end

return ranging
