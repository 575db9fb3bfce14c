-- A compile worker on another machine than the runner. It uses the compilers that it finds there, and first says
-- which they are, so that the runner can refuse any that are not its own.
local compile = require("kscript.workers.compile_loop")
local frames = require("kscript.base.frames")
local identity = require("kscript.compilers.identity")
local python = require("kscript.toolchain.python")
local toolkit = require("kscript.toolchain.toolkit")
local uv = require("luv")

local KINDS = { nvrtc = { "nvrtc" }, triton = { "triton", "inductor" } }

---Hands the pipe to Triton's worker, and ends as that does.
---@param folder string
local function run_python(folder)
  local executable, args, environment = python.worker_command(folder)
  for name, value in pairs(environment) do
    uv.os_setenv(name, value)
  end
  assert(uv.spawn(executable, { args = args, stdio = { 0, 1, 2, 3 } }, function(code, signal)
    if signal ~= 0 then uv.kill(uv.os_getpid(), signal) end
    os.exit(code)
  end))
  uv.run()
end

---@param compiler "nvrtc"|"triton"
return function(compiler)
  local versions, folder = {}, uv.os_tmpdir() -- the actor's own, which it removes
  local ok, failure = pcall(function()
    for _, kind in ipairs(KINDS[compiler]) do
      versions[kind] = identity.compilers[kind]()
    end
  end)
  frames.send({ versions = versions, problem = not ok and tostring(failure) or nil })
  if not ok then return end
  if compiler == "triton" then return run_python(folder) end
  compile(folder, toolkit.compiler())
end
