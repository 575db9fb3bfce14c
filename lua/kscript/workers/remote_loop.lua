-- A compile worker on another machine than the runner. It uses the compiler that it finds there, and first says
-- which that is, so that the runner can refuse one that is not its own.
local compile_loop = require("kscript.workers.compile_loop")
local compilers = require("kscript.compilers")
local frames = require("kscript.base.frames")
local uv = require("luv")

---Hands the pipe to another program, and ends as that does.
---@param executable string
---@param args string[]
---@param environment table<string, string>
local function hand_over(executable, args, environment)
  for name, value in pairs(environment) do
    uv.os_setenv(name, value)
  end
  assert(uv.spawn(executable, { args = args, stdio = { 0, 1, 2, 3 } }, function(code, signal)
    if signal ~= 0 then uv.kill(uv.os_getpid(), signal) end
    os.exit(code)
  end))
  uv.run()
end

---@param compiler ks.Compiler
---@return table<string, string> # by variant
local function identities_of(compiler)
  local identities = {}
  for variant, identify in pairs(compiler.identities) do
    identities[variant] = identify()
  end
  return identities
end

---@param name string the compiler's
return function(name)
  local compiler = compilers.get(name)
  local ok, identities = pcall(identities_of, compiler)
  if not ok then return frames.send({ problem = tostring(identities) }) end
  frames.send({ identities = identities })
  local folder = uv.os_tmpdir() -- the actor's own, which it removes
  if compiler.worker_command then return hand_over(compiler.worker_command(folder)) end
  compile_loop(folder, true)
end
