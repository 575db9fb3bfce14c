-- --sanitize: running picks under compute-sanitizer, and rejecting those that fail.
local config = require("kscript.data.config")
local inspection = require("kscript.runner.inspection")
local log = require("kscript.base.log")

local sanitize = {}

sanitize.TIMEOUTS_PER_TOOL = 60 -- racecheck can slow a kernel by thousands of times

---@param session ks.Session
---@param c ks.Config
---@return table? outcome nil if the run was stopped
local function outcome_of(session, c)
  local reason = session.evaluator:why_no("code")
  if reason then return { not_sanitized = reason } end
  local runner = session.runner
  local request = { op = "sanitize", seconds = sanitize.TIMEOUTS_PER_TOOL * runner.options.timeout }
  return inspection.run_unchecked(runner, session.kernel, c, request)
end

---A rejection lasts for this run only, since a run without --sanitize must not depend on one with it.
---@param session ks.Session
---@param c ks.Config
---@return boolean # whether that has rejected it
function sanitize.rejects(session, c)
  local key = config.key(c)
  if not session.runner.options.sanitize or session.sanitized[key] then return false end
  local outcome = outcome_of(session, c)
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

---@param session ks.Session
---@param pick? ks.Result
---@return boolean? has_passed nil without --sanitize, or without a pick
---@return string? note
function sanitize.standing(session, pick)
  if not (session.runner.options.sanitize and pick) then return nil end
  local run = session.sanitized[config.key(pick.config)] or { obstacle = "the run ended first" }
  if run.obstacle then return false, "the pick was NOT run under compute-sanitizer: " .. run.obstacle end
  return true, "the pick passed compute-sanitizer's memcheck, racecheck and initcheck"
end

return sanitize
