-- --sanitize: running picks under compute-sanitizer, and rejecting those that fail.
local config = require("kscript.data.config")
local log = require("kscript.base.log")

local sanitizing = {}

sanitizing.TIMEOUTS_PER_TOOL = 60 -- racecheck can slow a kernel by thousands of times

---@param runner ks.Runner
---@param session ks.Session
---@param c ks.Config
---@return table? outcome nil if the run was stopped
local function outcome_of(runner, session, c)
  if session.lowering.replay then return { not_sanitized = "a recording holds no code" } end
  local request = { op = "sanitize", seconds = sanitizing.TIMEOUTS_PER_TOOL * runner.options.timeout }
  return runner:run_unchecked(session.kernel, c, request)
end

---A rejection lasts for this run only, since a run without --sanitize must not depend on one with it.
---@param runner ks.Runner
---@param kernel ks.Kernel
---@param c ks.Config
---@return boolean # whether that has rejected it
function sanitizing.rejects(runner, kernel, c)
  local session, key = runner:session(kernel), config.key(c)
  if not runner.options.sanitize or session.sanitized[key] then return false end
  local outcome = outcome_of(runner, session, c)
  if not outcome then return false end
  if outcome.status == "wrong_result" then
    session:reject(c, { status = outcome.status, message = "compute-sanitizer's " .. outcome.message }, false)
    return true
  end
  local obstacle = outcome.not_sanitized or outcome.message
  if obstacle then log.warn("--sanitize cannot check every pick: %s", obstacle) end
  session.sanitized[key] = { obstacle = obstacle }
  return false
end

---Goes down each kernel's results until one passes.
---@param runner ks.Runner
---@param kernels ks.Kernel[]
function sanitizing.settle_best(runner, kernels)
  for _, kernel in ipairs(runner.options.sanitize and kernels or {}) do
    repeat
      local best = runner:best(kernel)
    until not (best and sanitizing.rejects(runner, kernel, best.config))
  end
end

---@param session ks.Session
---@return boolean? has_passed nil without --sanitize, or without a pick
---@return string? note
function sanitizing.standing(session)
  local runner = session.runner
  local pick = runner.options.sanitize and runner:best(session.kernel)
  if not pick then return nil end
  local run = session.sanitized[config.key(pick.config)] or { obstacle = "the run ended first" }
  if run.obstacle then return false, "the pick was NOT run under compute-sanitizer: " .. run.obstacle end
  return true, "the pick passed compute-sanitizer's memcheck, racecheck and initcheck"
end

return sanitizing
