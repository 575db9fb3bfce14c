-- --final-compiler: holding a search's final rounds with the code of another compiler. A search is quickest under
-- NVRTC, but the pick should be timed as the compiler that will ship it builds it.
local config = require("kscript.data.config")
local final_rounds = require("kscript.search.final_rounds")
local group = require("kscript.search.group")
local kernel_type = require("kscript.data.kernel")
local util = require("kscript.base.util")

local recompiled = {}

local CANDIDATES_PER_FINALIST = 3 -- the compilers may rank configs differently

---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@return ks.Kernel[]? # as the final compiler builds them; nil unless that is another one, and they are being timed
function recompiled.kernels(runner, kernels)
  local name = runner.options.final_compiler
  if not (name and runner:session(kernels[1]).evaluator.has_times) then return nil end
  local others = {}
  for i, kernel in ipairs(kernels) do
    others[i] = kernel_type.with_compiler(kernel, name)
    if not others[i] then return nil end
  end
  return others
end

---@param runner ks.Runner
---@param kernels ks.Kernel[] that have been searched
---@param others ks.Kernel[] the same, under the final compiler
---@param options table of the rounds
---@return ks.Verdict[] # of the kernels, with the others' results
function recompiled.final_rounds(runner, kernels, others, options)
  for _, other in ipairs(others) do
    runner:session(other, "probe")
  end
  local count = CANDIDATES_PER_FINALIST * final_rounds.settings(options).finalists
  local candidates = util.map(final_rounds.best_so_far(runner, kernels, count), function(r)
    return r.config
  end)
  group.measure(runner, others, candidates)
  return util.map(final_rounds.run(runner, others, options), function(verdict, i)
    local own = runner:session(kernels[i])
    local others_session = runner:session(others[i])
    others_session.evaluator:keep_pick(verdict)
    own.sanitized = util.merge(own.sanitized, others_session.sanitized)
    for _, r in ipairs(others_session:all_results()) do
      local before = own.results[config.key(r.config)]
      if r.message and before and before.status == "ok" then
        own:warn(("a finalist failed under %s (%s): %s"):format(verdict.compiler, r.status, r.message:match("[^\n]*")))
      end
    end
    return util.merge(verdict, { kernel = kernels[i], tried = #own:all_results() })
  end)
end

return recompiled
