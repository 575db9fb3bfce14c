-- Tells kernels what part of their program they are, in their meta. Reports work out the picks' share from that.
local Collection = require("kscript.external.collection")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local join = require("kscript.external.trace.join")
local kernel_type = require("kscript.data.kernel")
local lfs = require("lfs")
local log = require("kscript.base.log")
local util = require("kscript.base.util")

local program = {}

local COPYING_SECONDS = 2 -- a copy of a folder may give its files times that are this far apart, in any order
local TRACE_FACTS = { "program_us", "program_busy", "traced_us", "trace_problem" }

---@param kernel ks.Kernel
---@param facts table
---@return ks.Kernel
local function with_facts(kernel, facts)
  local meta = util.plain(kernel.meta)
  for _, name in ipairs(TRACE_FACTS) do
    meta[name] = nil -- a recording may have another trace's
  end
  return kernel_type.copy(kernel, util.merge(kernel, { meta = util.merge(meta, facts) }))
end

---@param trace table
---@return number? # of the GPU that did the most; the traces of earlier releases lack it
local function steady_busy_of(trace)
  local busiest
  for _, gpu in ipairs(trace.devices or {}) do
    if not busiest or gpu.busy_us > busiest.busy_us then busiest = gpu end
  end
  return busiest and busiest.steady_busy
end

---@param kernels ks.Kernel[]
---@param trace table from join.read
---@param found table<ks.Kernel, ks.Traced>
---@return table[] # for each kernel, what its meta gains
local function facts_of(kernels, trace, found)
  local busy = steady_busy_of(trace)
  return util.map(kernels, function(kernel)
    return { program_us = trace.total_us, program_busy = busy, traced_us = found[kernel] and found[kernel].sum_us or 0 }
  end)
end

---Also gives the kernels the trace's calls and times.
---@param kernels ks.Kernel[]
---@param given string|table a trace, or its file
---@param others ks.Kernel[] of the same modules, whose calls are not those of `kernels`
---@param finds_sizes boolean whether to add the sizes that only the trace has
---@return ks.Kernel[]
function program.weighed_by(kernels, given, others, finds_sizes)
  local trace, title = join.read(given)
  if finds_sizes then kernels = join.at_traced_sizes(kernels, trace, others) end
  local found = join.match(kernels, trace, others, title)
  local facts = facts_of(kernels, trace, found)
  return util.map(kernels, function(kernel, i)
    return with_facts(join.with_trace(kernel, found[kernel]), facts[i])
  end)
end

---@param kernels ks.Kernel[]
---@param problem string why the trace is not used
---@return table[] # for each kernel, what its meta gains
local function facts_of_unused_trace(kernels, problem)
  return util.map(kernels, function()
    return { trace_problem = problem }
  end)
end

---@param folder string a capture
---@param kernels ks.Kernel[]
---@param others ks.Kernel[]
---@return table[] # for each kernel, what its meta gains; none if the capture has no trace
local function facts_from_own_trace(folder, kernels, others)
  local path = files.join(folder, "trace.json")
  if not files.is_file(path) then return {} end
  local captured_at = lfs.attributes(files.join(folder, Collection.MARKER), "modification")
  if lfs.attributes(path, "modification") < captured_at - COPYING_SECONDS then
    return facts_of_unused_trace(kernels, "it is older than the capture")
  end
  local trace, title = join.read(path)
  if trace.warnings and trace.warnings[1] then return facts_of_unused_trace(kernels, trace.warnings[1]) end
  return facts_of(kernels, trace, join.match(kernels, trace, others, title))
end

---The kernels' calls stay as they are.
---@param kernels ks.Kernel[]
---@param paths string[] that they were read from
---@param others ks.Kernel[]
---@return ks.Kernel[] # as they are, unless they are all of one capture
function program.of_capture(kernels, paths, others)
  if paths[2] or not files.is_file(files.join(paths[1], Collection.MARKER)) then return kernels end
  local ok, facts = pcall(facts_from_own_trace, paths[1], kernels, others)
  if not ok then
    if not errors.is(facts) or errors.code_of(facts, 0) ~= errors.BAD_INPUT then error(facts, 0) end
    log.warn("the capture's trace is not used: %s", facts) -- nobody asked for it, so it must not end the run
    facts = {}
  end
  return util.map(kernels, function(kernel, i)
    return with_facts(kernel, util.merge({ is_captured = true }, facts[i]))
  end)
end

return program
