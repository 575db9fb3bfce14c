-- --compile-only: compiles each config, and runs none.
local compiling = require("kscript.runner.compiling")
local Evaluator = require("kscript.runner.evaluators.evaluator")

---@class ks.CompileOnly: ks.Evaluator
local CompileOnly = Evaluator.kind()
CompileOnly.has_times = false

---@param session ks.Session
---@return ks.CompileOnly
function CompileOnly.new(session)
  return setmetatable({ session = session }, CompileOnly) --[[@as ks.CompileOnly]]
end

---@param job ks.Job
function CompileOnly:begin(job)
  local session = self.session
  session:setup() -- finds the mistakes in the module's fills
  compiling.start_job(session, job, nil, function()
    session:finish(job, { status = "compiled" })
  end)
end

---@param what string
---@return string
function CompileOnly.why_no(_, what)
  return "--compile-only runs nothing, so there are no " .. what
end

return CompileOnly
