-- Reads one side of ks.changes: the times in a results file, or those of a module's defaults, measured now.
local config = require("kscript.data.config")
local kernel_type = require("kscript.data.kernel")
local open = require("kscript.api.open")
local PublicRunner = require("kscript.api.runner")
local result = require("kscript.data.result")
local util = require("kscript.base.util")

---One kernel's times in one run.
---@class ks.KernelTimes
---@field kernel ks.Kernel
---@field default? ks.Result
---@field best? ks.Result
---@field tried_several boolean more than one config has a result
---@field conditions table the `device`, `timer`, `cache` and `method` that it was timed with

---After a search, the times are those of its final rounds.
---@param runner ks.PublicRunner
---@param kernel ks.Kernel
---@param conditions table
---@return ks.KernelTimes
local function times_of(runner, kernel, conditions)
  local verdict = runner:verdict(kernel)
  local results = runner:results(kernel)
  local times = { kernel = kernel, tried_several = #results > 1, conditions = conditions }
  for _, finalist in ipairs(verdict.results) do
    if config.same(finalist.config, kernel.default) then times.default = finalist end
  end
  local pick = verdict.rounds > 0 and verdict.result
  times.best = pick or result.fastest_first(results)[1]
  return times
end

---@param path string
---@param match? string only kernels whose name or key contains this; there may be none
---@param runner_options? table
---@return ks.KernelTimes[] times
---@return boolean is_interrupted
return function(path, match, runner_options)
  local kernels = util.filter(open.kernels(path), function(kernel)
    return kernel_type.matches(kernel, match)
  end)
  local options = util.merge(runner_options)
  options.floors = nil -- --html asks for them, but a table of changes has no use for them
  local runner <close> = PublicRunner.new(options)
  runner:each(kernels, function(kernel)
    local is_recording = kernel.verdict ~= nil
    runner:measure(kernel, is_recording and kernel.candidates or { kernel.default })
  end)

  local report = runner:report()
  local times = util.map(kernels, function(kernel, i)
    return times_of(runner, kernel, report.kernels[i].recorded or report)
  end)
  return times, report.stopped == "interrupted"
end
