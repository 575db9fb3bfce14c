-- Chooses a kernel's evaluator, once. Nothing else asks whether a run measures, replays or only compiles.
local CompileOnly = require("kscript.runner.evaluators.compile_only")
local kernel_type = require("kscript.data.kernel")
local Live = require("kscript.runner.evaluators.live")
local Replay = require("kscript.runner.evaluators.replay")
local Stored = require("kscript.runner.evaluators.stored")
local StoreOnly = require("kscript.runner.evaluators.store_only")

local evaluators = {}

---@param session ks.Session
---@param inspection? ks.Inspection
---@return ks.Evaluator
function evaluators.choose(session, inspection)
  local options = session.runner.options
  local recorded = kernel_type.recorded(session.kernel)
  if recorded then return Replay.new(session, recorded) end
  if options.compile_only then return CompileOnly.new(session) end
  if session.role == "helper" then return Live.new(session, inspection) end
  if options.store_only then return StoreOnly.new(session) end
  return Stored.new(session, Live.new(session))
end

return evaluators
