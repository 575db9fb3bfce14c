-- Gives kernels the calls and the times that a trace has for them.
local errors = require("kscript.base.errors")
local kernel_type = require("kscript.data.kernel")
local names = require("kscript.external.trace.names")
local recording = require("kscript.formats.recording.read")
local rules = require("kscript.base.rules")
local sizes = require("kscript.external.trace.sizes")
local util = require("kscript.base.util")

local join = {}

local is_launch = rules.record({ calls = rules.amount, median_us = rules.amount, grid = rules.list_of(rules.amount),
  total_us = rules.optional(rules.amount) })
local is_row = rules.record({ name = rules.a("string"), launches = rules.optional(rules.list_of(is_launch)) })
local is_device = rules.record({ busy_us = rules.amount, steady_busy = rules.optional(rules.amount) })
local TRACE = {
  version = rules.amount,
  rows = rules.list_of(is_row),
  total_us = rules.optional(rules.amount),
  devices = rules.optional(rules.list_of(is_device)),
  warnings = rules.optional(rules.list_of(rules.a("string"))),
}

local NOTES = {
  absent = "the trace has no call of it",
  shared = "the trace cannot tell it from another kernel of its name, so their calls are shared out",
  regridded = "in the trace it has another grid, and so another config or size",
}

---What a trace has for one kernel. `total_us` counts each call at its median, and `sum_us` as it was.
---@alias ks.Traced { calls: number, total_us: number, sum_us: number, note: string? }

---@param given string|table
---@return table trace
---@return string title
function join.read(given)
  local title = type(given) == "string" and given or "the trace"
  local trace = given
  if type(given) == "string" then trace = recording.parse(given) end
  if type(trace) ~= "table" or trace.format ~= "kscript-trace" then
    errors.input("%s is not a trace; make one with: kscript trace --json FILE -- COMMAND", title)
  end
  if type(trace.version) == "number" and trace.version > 1 then
    errors.input("%s has format version %s, and this kscript reads 1; upgrade it", title, trace.version)
  end
  rules.check(trace, TRACE, title)
  return trace --[[@as table]], title
end

---@param kernel ks.Kernel
---@return integer
local function weight_of(kernel)
  return math.max(kernel.calls, 1)
end

---@param launch table
---@param namesakes ks.Kernel[]
---@param found table<ks.Kernel, ks.Traced>
local function assign(launch, namesakes, found)
  local fits = {}
  local fitting = util.filter(namesakes, function(kernel)
    fits[kernel] = sizes.has_grid(kernel, launch.grid)
    return fits[kernel]
  end)
  local owners = fitting[1] and fitting or namesakes
  local total_weight = 0
  for _, kernel in ipairs(owners) do
    total_weight = total_weight + weight_of(kernel)
  end
  for _, kernel in ipairs(owners) do
    found[kernel] = found[kernel] or { calls = 0, total_us = 0, sum_us = 0 }
    local sum = found[kernel]
    local calls = launch.calls * weight_of(kernel) / total_weight
    local launch_us = launch.total_us or launch.calls * launch.median_us
    sum.sum_us = sum.sum_us + launch_us * weight_of(kernel) / total_weight
    sum.calls = sum.calls + calls
    sum.total_us = sum.total_us + calls * launch.median_us
    if owners[2] then
      sum.note = NOTES.shared
    elseif fits[kernel] == false and not sum.note then
      sum.note = NOTES.regridded
    end
  end
end

---@param kernel ks.Kernel
---@param traced? ks.Traced
---@return ks.Kernel
function join.with_trace(kernel, traced)
  traced = traced or { calls = 0, total_us = 0, sum_us = 0, note = NOTES.absent }
  local fields = util.merge(kernel)
  fields.calls = math.floor(traced.calls + 0.5)
  local has_own_time = traced.calls > 0 and traced.note ~= NOTES.shared
  fields.in_model_us = has_own_time and traced.total_us / traced.calls or nil
  fields.modules = util.map(kernel.modules, function(module)
    return util.merge(module, { calls = math.floor(traced.calls * module.calls / weight_of(kernel) + 0.5) })
  end)
  return kernel_type.copy(kernel, fields, traced.note)
end

---@param kernel ks.Kernel
---@return string
local function name_of(kernel)
  return names.stem((kernel_type.traced_as(kernel)))
end

---@param kernels ks.Kernel[]
---@param others ks.Kernel[]
---@return table<string, ks.Kernel[]>
local function index_by_name(kernels, others)
  local by_name = {}
  for _, kernel in ipairs(util.extend(util.extend({}, kernels), others)) do
    by_name[name_of(kernel)] = util.extend(by_name[name_of(kernel)] or {}, { kernel })
  end
  return by_name
end

---@param kernels ks.Kernel[]
---@param trace table
---@param others ks.Kernel[]
---@return ks.Kernel[] # with the other sizes that the trace shows
function join.at_traced_sizes(kernels, trace, others)
  local launches = {}
  for _, row in ipairs(trace.rows) do
    local name = names.stem(row.name)
    launches[name] = util.extend(launches[name] or {}, row.launches or {})
  end
  local by_name = index_by_name(kernels, others)
  return sizes.add(kernels, function(kernel)
    if not by_name[name_of(kernel)][2] then return launches[name_of(kernel)] end
  end)
end

---Kernels are matched by name; those that share one, by their grids.
---@param kernels ks.Kernel[]
---@param trace table
---@param others ks.Kernel[] of the same modules, whose calls are not those of `kernels`
---@param title string the trace's
---@return table<ks.Kernel, ks.Traced>
function join.match(kernels, trace, others, title)
  local by_name = index_by_name(kernels, others)
  local found = {}
  for _, row in ipairs(trace.rows) do
    local namesakes = by_name[names.stem(row.name)]
    if namesakes and row.launches then
      for _, launch in ipairs(row.launches) do
        assign(launch, namesakes, found)
      end
    end
  end
  if not next(found) then errors.input("%s has none of these kernels, such as %s", title, kernels[1].name) end
  return found
end

return join
