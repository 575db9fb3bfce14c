-- Gives kernels the calls and the times that a trace has for them.
local errors = require("kscript.base.errors")
local kernel_type = require("kscript.data.kernel")
local names = require("kscript.external.trace.names")
local recording = require("kscript.formats.recording.read")
local rules = require("kscript.base.rules")
local util = require("kscript.base.util")

local is_launch = rules.record({ calls = rules.amount, median_us = rules.amount, grid = rules.list_of(rules.amount) })
local is_row = rules.record({ name = rules.a("string"), launches = rules.optional(rules.list_of(is_launch)) })
local TRACE = { version = rules.amount, rows = rules.list_of(is_row) }

local NOTES = {
  absent = "the trace has no call of it",
  shared = "the trace cannot tell it from another kernel of its name, so their calls are shared out",
  regridded = "in the trace it has another grid, and so another config or size",
}

---What a trace has for one kernel.
---@alias ks.Traced { calls: number, total_us: number, note: string? }

---@param given string|table
---@return table trace
---@return string title
local function read(given)
  local title = type(given) == "string" and given or "the trace"
  local trace = type(given) == "string" and recording.parse(given) or given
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
---@param grid number[]
---@return boolean? # nil if its own is not known
local function has_grid(kernel, grid)
  local own = kernel_type.lowering(kernel).grid
  if not own then return nil end
  local sizes = own()
  return sizes[1] == grid[1] and (sizes[2] or 1) == grid[2] and (sizes[3] or 1) == grid[3]
end

---@param launch table
---@param namesakes ks.Kernel[]
---@param found table<ks.Kernel, ks.Traced>
local function assign(launch, namesakes, found)
  local fitting = util.filter(namesakes, function(kernel)
    return has_grid(kernel, launch.grid)
  end)
  local owners, weight = fitting[1] and fitting or namesakes, 0
  for _, kernel in ipairs(owners) do
    weight = weight + math.max(kernel.calls, 1)
  end
  for _, kernel in ipairs(owners) do
    local sum, calls = found[kernel] or { calls = 0, total_us = 0 }, launch.calls * math.max(kernel.calls, 1) / weight
    found[kernel], sum.calls, sum.total_us = sum, sum.calls + calls, sum.total_us + calls * launch.median_us
    local is_regridded = has_grid(kernel, launch.grid) == false
    sum.note = owners[2] and NOTES.shared or sum.note or is_regridded and NOTES.regridded or nil
  end
end

---@param kernel ks.Kernel
---@param traced ks.Traced
---@return ks.Kernel
local function with(kernel, traced)
  local fields, lowering = util.merge(kernel), util.merge(kernel_type.lowering(kernel))
  fields.calls = math.floor(traced.calls + 0.5)
  fields.in_model_us = traced.calls > 0 and traced.note ~= NOTES.shared and traced.total_us / traced.calls or nil
  fields.modules = util.map(kernel.modules, function(module)
    return util.merge(module, { calls = math.floor(traced.calls * module.calls / math.max(kernel.calls, 1) + 0.5) })
  end)
  lowering.notes = util.extend(util.plain(lowering.notes or {}), { traced.note })
  return kernel_type.new(fields, lowering)
end

---Kernels are matched by name; those that share one, by their grids.
---@param kernels ks.Kernel[]
---@param given string|table a trace, or its file
---@param others ks.Kernel[] of the same modules, whose calls are not those of `kernels`
---@return ks.Kernel[]
return function(kernels, given, others)
  local trace, title = read(given)
  local by_name, found = {}, {}
  for _, kernel in ipairs(util.extend(util.extend({}, kernels), others)) do
    local entry = kernel_type.lowering(kernel).entry
    local name = names.stem(entry and entry() or kernel.name)
    by_name[name] = util.extend(by_name[name] or {}, { kernel })
  end
  for _, row in ipairs(trace.rows) do
    local namesakes = by_name[names.stem(row.name)]
    for _, launch in ipairs(namesakes and row.launches or {}) do
      assign(launch, namesakes, found)
    end
  end
  if not next(found) then errors.input("%s has none of these kernels, such as %s", title, kernels[1].name) end
  return util.map(kernels, function(kernel)
    return with(kernel, found[kernel] or { calls = 0, total_us = 0, note = NOTES.absent })
  end)
end
