-- Tuning a kernel, or a group that is to share one config: the search, its final rounds, and the pick.
local config = require("kscript.data.config")
local final_rounds = require("kscript.search.final_rounds")
local log = require("kscript.base.log")
local recompiled = require("kscript.search.recompiled")
local result = require("kscript.data.result")
local run_search = require("kscript.search")
local sanitize = require("kscript.search.sanitize")
local util = require("kscript.base.util")

local tuning = {}

---@param search ks.Search
local function compile_start(search)
  log.say("--compile-only times nothing, so nothing is searched; sweep_configs compiles every config")
  search:measure({ search.start })
end

---A strategy's error is reported, and fails the run, but what it measured is kept.
---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param strategy fun(search: ks.Search)
---@param options ks.SearchOptions
---@return ks.Searched
function tuning.search(runner, kernels, strategy, options)
  for _, kernel in ipairs(kernels) do
    local session = runner:session(kernel)
    session.group = kernels
    session.verdict = nil
    if kernel.unsupported then return { results = {}, ended = "done", seconds = 0 } end
  end
  if not runner:session(kernels[1]).evaluator.has_times then strategy = compile_start end
  local searched, failure = run_search(runner, kernels, strategy, options)
  for _, kernel in ipairs(kernels) do
    runner:session(kernel).left = not searched.results[2] and searched.reason or nil
  end
  if failure then runner:report_failure(failure) end
  if searched.ended == "time limit" then log.say("searches were cut short, to finish within the time limit") end
  return searched
end

---Holds the final rounds, and keeps their verdicts.
---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param options { finalists: integer?, rounds: integer? }
---@return ks.Verdict[] # one for each kernel
function tuning.pick(runner, kernels, options)
  local others = recompiled.kernels(runner, kernels)
  local verdicts = others and recompiled.final_rounds(runner, kernels, others, options)
    or final_rounds.run(runner, kernels, options)
  for _, verdict in ipairs(verdicts) do
    local session = runner:session(verdict.kernel)
    session.verdict = verdict
    if not others then session.evaluator:keep_pick(verdict) end
  end
  return verdicts
end

---@param session ks.Session
---@return ks.Verdict # that of its final rounds; without those, a recording's own, or else one by the times so far
function tuning.verdict(session)
  local kernel = session.kernel
  if not (session.verdict or session.group) then session.verdict = kernel.verdict end
  if session.verdict then return session.verdict end
  local kernels = session.group or { kernel }
  return final_rounds.untimed(session.runner, kernels)[util.find(kernels, kernel)]
end

---@param session ks.Session
---@return boolean # whether it has a verdict to go by, and not only results
function tuning.is_tuned(session)
  return session.group ~= nil or session.verdict ~= nil
end

---@param session ks.Session
---@return ks.Result? # the pick of a search; otherwise the lowest score, or the default if none is lower
function tuning.best(session)
  if tuning.is_tuned(session) then return tuning.verdict(session).result end
  local best = result.fastest_first(session:all_results())[1]
  if not best or best.score == math.huge then return nil end
  local default = session.kernel.default and session.results[config.key(session.kernel.default)]
  if default and default.score <= best.score then return default end
  return best
end

---For --sanitize, goes down a kernel's results until one passes.
---@param session ks.Session
function tuning.sanitize_best(session)
  if not session.runner.options.sanitize then return end
  repeat
    local best = tuning.best(session)
  until not (best and sanitize.rejects(session, best.config))
end

return tuning
