-- ks.dispatch_table: turns the picks at a few sizes into a config for every size. docs/tuning.md describes it.
local check = require("kscript.api.helpers.check")
local config = require("kscript.data.config")
local errors = require("kscript.base.errors")
local log = require("kscript.base.log")
local result = require("kscript.data.result")
local util = require("kscript.base.util")

local DEFAULTS = { resolution = 0.05, rounds = 5 }

---@alias ks.Bisection { resolution: number, rounds: integer }

---@param family ks.Kernel[]
local function check_family(family)
  check.kernels(family, "ks.dispatch_table")
  local problem = "ks.dispatch_table takes a family from ks.families, or a list of one of its kernels"
  if not family[1] then errors.blame("%s, not an empty list", problem) end
  for _, kernel in ipairs(family) do
    if not kernel.ranges then errors.blame("%s; no size of %s varies", problem, kernel.name) end
  end
  local shape_count = 1
  for _, range in pairs(family[1].ranges) do
    shape_count = shape_count * #range.sizes
  end
  if #family > 1 and #family ~= shape_count then
    errors.blame("%s; %s has %d shapes, and the list has %d", problem, family[1].name, shape_count, #family)
  end
end

---@param options? table
---@return ks.Bisection
local function settings_of(options)
  errors.check_keys(options or {}, util.sorted_keys(DEFAULTS), "ks.dispatch_table's options")
  local settings = util.merge(DEFAULTS, options)
  check.type(settings.resolution, "number", "resolution")
  if settings.resolution < 0 then errors.blame("resolution must be 0 or more, not %s", settings.resolution) end
  check.count(settings.rounds, "rounds")
  return settings
end

---@param ranges table<string, ks.Range>
---@return string # the size with the most hints, along which crossovers are found; of several, the last by name
local function axis_of(ranges)
  local axis
  for _, name in ipairs(util.sorted_keys(ranges)) do
    if not axis or #ranges[name].sizes >= #ranges[axis].sizes then axis = name end
  end
  return axis
end

---@param family ks.Kernel[]
---@param axis string
---@return ks.Kernel[][] # lists of the kernels that differ only in that size
local function lines_along(family, axis)
  local lines = {}
  local line_of = {}
  for _, kernel in ipairs(family) do
    local other_sizes = {}
    for name in pairs(kernel.ranges) do
      if name ~= axis then other_sizes[name] = kernel.shape[name] end
    end
    local key = config.format(other_sizes)
    if not line_of[key] then
      line_of[key] = {}
      table.insert(lines, line_of[key])
    end
    local line = line_of[key]
    if line[1] and line[#line].shape[axis] >= kernel.shape[axis] then
      errors.blame("ks.dispatch_table takes a family in the order that ks.families gives it")
    end
    table.insert(line, kernel)
  end
  return lines
end

---@param kernel ks.Kernel
---@return table<string, ks.Range> # every size that it can have
local function whole_ranges(kernel)
  local ranges = {}
  for name, range in pairs(kernel.ranges) do
    ranges[name] = { min = range.min, max = range.max, step = range.step }
  end
  return ranges
end

---With hints at 1, 64 and 512, the kernel at 64 gets the sizes from 2 to 64.
---@param kernel ks.Kernel
---@return table<string, ks.Range>
local function ranges_up_to_hint(kernel)
  local ranges = whole_ranges(kernel)
  for name, range in pairs(kernel.ranges) do
    for _, size in ipairs(range.sizes) do
      if size < kernel.shape[name] then ranges[name].min = size + range.step end
      if size == kernel.shape[name] then ranges[name].max = size end
    end
  end
  return ranges
end

---@param low integer
---@param high integer
---@param step integer
---@return integer # a multiple of `step` that is strictly between them
local function geometric_middle(low, high, step)
  local mean = math.sqrt(low) * math.sqrt(high)
  local middle = math.floor(mean / step) * step
  return math.min(math.max(middle, low + step), high - step)
end

---Bisects between two neighbouring hints. If a pick stops working between them, it finds the exact size.
---@param runner ks.PublicRunner
---@param below ks.Kernel
---@param above ks.Kernel
---@param axis string
---@param settings ks.Bisection
---@return integer? # the largest size for the lower one's pick; nil if the run was stopped
local function crossover(runner, below, above, axis, settings)
  local low_pick, high_pick = runner:verdict(below).pick, runner:verdict(above).pick
  local low, high = below.shape[axis], above.shape[axis]
  if not (low_pick and high_pick) or config.same(low_pick, high_pick) then return low end

  local step = below.ranges[axis].step or 1
  local are_both_valid = below.space:contains(high_pick) and above.space:contains(low_pick)
  local resolution = are_both_valid and settings.resolution or 0
  while high - low > math.max(step, resolution * low) do
    local middle = geometric_middle(low, high, step)
    local options = { shape = { [axis] = middle }, rounds = settings.rounds }
    local results = runner:time_interleaved(below, { low_pick, high_pick }, options)
    if not results then return nil end
    if results[1].message or results[2].message then resolution = 0 end
    if results[1].score <= results[2].score then
      low = middle
    else
      high = middle
    end
  end
  return low
end

---@param runner ks.PublicRunner
---@param kernel ks.Kernel
---@param ranges table<string, ks.Range>
---@return ks.Config? # its pick; or, if that does not work all over the ranges, the fastest config that does
local function config_for(runner, kernel, ranges)
  local pick = runner:verdict(kernel).pick
  if not pick then return nil end
  local reason = runner:why_invalid(kernel, pick, ranges)
  if not reason then return pick end
  for _, other in ipairs(result.fastest_first(runner:results(kernel))) do
    if other.score < math.huge and not runner:why_invalid(kernel, other.config, ranges) then
      log.warn("%s: %s takes the place of %s: %s", kernel.name, config.format(other.config), config.format(pick),
        reason)
      return other.config
    end
  end
  log.warn("%s: nothing tried at %s works all over its range: %s", kernel.name, config.format(kernel.shape), reason)
end

---@param runner ks.PublicRunner
---@param family ks.Kernel[] all of a family, or one of its kernels
---@param options? { resolution: number?, rounds: integer? }
---@return ks.Path[]? # nil if some sizes have no config that works, or the run was stopped
return function(runner, family, options)
  check.runner(runner, "ks.dispatch_table")
  check_family(family)
  local settings = settings_of(options)

  local axis = axis_of(family[1].ranges)
  local ranges_of = #family == 1 and whole_ranges or ranges_up_to_hint
  local rows = {}
  for _, line in ipairs(lines_along(family, axis)) do
    for i, kernel in ipairs(line) do
      local ranges = ranges_of(kernel)
      local range = ranges[axis]
      if i > 1 then range.min = rows[#rows].ranges[axis].max + range.step end
      if i < #line then
        local last_size = crossover(runner, kernel, line[i + 1], axis, settings)
        if not last_size then return nil end
        range.max = last_size
      end
      local chosen = config_for(runner, kernel, ranges)
      if not chosen then return nil end
      table.insert(rows, { ranges = ranges, config = chosen })
    end
  end
  return runner:dispatch(family, rows)
end
