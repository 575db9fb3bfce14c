-- The runner's methods for tuning. They check what a recipe gives them, and leave the work to search/.
local errors = require("kscript.base.errors")
local finish = require("kscript.search.final_rounds")
local group = require("kscript.search.group")
local log = require("kscript.base.log")
local run_search = require("kscript.search")
local strategy = require("kscript.search.strategy")
local util = require("kscript.base.util")

---@class ks.Tuning
local tuning = {}

---@param search ks.Search
local function compile_start(search)
  log.say("--compile-only times nothing, so nothing is searched; sweep_configs compiles every config")
  search:measure({ search.start })
end

---Runs a strategy on a kernel, or on a group that is to share one config. Its error is reported, and
---fails the run, but what it measured is kept.
---@param self ks.Runner
---@param target ks.Kernel|ks.Kernel[]
---@param how? string|fun(search: ks.Search)
---@param options? { budget: number?, seed: integer?, options: table? }
---@return ks.Searched
function tuning.search(self, target, how, options)
  errors.check_keys(options or {}, { "budget", "seed", "options" }, "a search's options")
  local kernels, run = group.of(target), strategy.load(how)
  for _, kernel in ipairs(kernels) do
    self:session(kernel).group, self:session(kernel).verdict = kernels, nil
    if kernel.unsupported then return { results = {}, ended = "done", seconds = 0 } end
  end
  local can_time = not self.options.compile_only or self:session(kernels[1]).lowering.replay
  local searched, failure = run_search(self, kernels, can_time and run or compile_start, options or {})
  if failure then self:report_failure(failure) end
  if searched.ended == "time limit" then log.say("searches were cut short, to finish within the time limit") end
  return searched
end

---Times the best configs so far and the default again, in turns, and picks one.
---@param self ks.Runner
---@param target ks.Kernel|ks.Kernel[]
---@param options? { finalists: integer?, rounds: integer? }
---@return ks.Verdict ... one for each kernel
function tuning.finish(self, target, options)
  local verdicts = finish.run(self, group.of(target), options or {})
  for _, verdict in ipairs(verdicts) do
    local session = self:session(verdict.kernel)
    session.verdict = verdict
    if session.account then session.account:keep_pick(verdict) end
  end
  return table.unpack(verdicts)
end

---@param self ks.Runner
---@param kernel ks.Kernel
---@return ks.Verdict # its finish's; without one, a recording's own, or else one by the times so far
function tuning.verdict(self, kernel)
  local session = self:session(kernel)
  session.verdict = session.verdict or not session.group and kernel.verdict or nil
  local kernels = session.group or { kernel }
  return session.verdict or finish.untimed(self, kernels)[util.find(kernels, kernel)]
end

---@param self ks.Runner
---@param kernels ks.Kernel[]
---@return ks.Verdict[]
function tuning.verdicts(self, kernels)
  return util.map(kernels, function(kernel)
    return self:verdict(kernel)
  end)
end

---Times configs in turns, so that they can be compared whatever drifts meanwhile.
---@param self ks.Runner
---@param kernel ks.Kernel
---@param configs ks.Config[]
---@param options? { rounds: integer? }
---@return ks.Result[]? # in the order asked; nil if the run was stopped
function tuning.retime(self, kernel, configs, options)
  local rounds, results = finish.settings(options or {}).rounds, self:measure(kernel, configs)
  if not results or self:session(kernel).lowering.replay then return results end
  return finish.in_turns(self, kernel, results, rounds)
end

return tuning
