-- Runs a user's command as a shell would, and can trace it or collect its modules.
local claims = require("kscript.base.claims")
local Collection = require("kscript.external.collection")
local core = require("kscript.core")
local destinations = require("kscript.base.destinations")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local log = require("kscript.base.log")
local Process = require("kscript.base.process")
local python = require("kscript.toolchain.python")
local Stopwatch = require("kscript.base.stopwatch")
local Timeline = require("kscript.external.trace.timeline")
local toolkit = require("kscript.toolchain.toolkit")
local util = require("kscript.base.util")
local uv = require("luv")

local external = {}

local OPTIONS = { "environment", "time_limit", "trace", "collect", "input_bytes", "jit_input_bytes", "autotune" }
local GRACE_SECONDS = 10 -- between asking a program that is out of time to end, and killing it
local SIGNALLED = 128 -- a shell adds this to the signal's number

---@class ks.Execution
---@field code integer its exit status, as a shell gives it
---@field timed_out? boolean
---@field timeline? ks.Timeline
---@field modules? integer how many were collected

---@param folder string a temporary one
---@param name string
---@param bytes string
---@return string path
local function unpack_into(folder, name, bytes)
  local path = folder .. "/" .. name
  local written, reason = files.write(path, bytes)
  if not written then errors.missing("cannot write %s; set TMPDIR", reason) end
  return path
end

---@param folder string
---@param given? table<string, string> what the recipe adds to the environment
---@return table<string, string> # the environment in which Python runs the bridge's hooks first
local function hook_environment(folder, given)
  if folder:find(":") then errors.input("PYTHONPATH cannot name %s, which has a ':'; set TMPDIR", folder) end
  local own = (given or {}).PYTHONPATH or files.environment("PYTHONPATH")
  return { PYTHONPATH = table.concat({ python.hooks(folder), own }, ":") }
end

---@param folder string
---@param waits boolean until the program's first cuProfilerStart
---@return table<string, string> # the environment in which the driver loads the tracer
local function tracer_environment(folder, waits)
  if files.environment("CUDA_INJECTION64_PATH") then
    errors.input("CUDA_INJECTION64_PATH is set, so another tool is tracing already; CUDA takes only one")
  end
  local library = unpack_into(folder, "tracer.so", core.embedded("tracer.so")[""])
  -- It is loaded here first, because the driver says nothing when it cannot load it.
  local loads, reason = package.loadlib(library, "*")
  if not loads then errors.missing("cannot load the tracer (%s); set TMPDIR to where programs may run", reason) end
  local journals = folder .. "/journals"
  files.make_folders(journals)
  return {
    CUDA_INJECTION64_PATH = library,
    KSCRIPT_TRACE_FOLDER = journals,
    KSCRIPT_TRACE_CUPTI = toolkit.cupti(),
    KSCRIPT_TRACE_WAITS = waits and "1" or nil,
  }
end

---@param overtime number seconds past the time limit, which is negative before it
---@return string|integer|nil # the signal that the command should get now, if any
local function signal_due(overtime)
  if overtime > GRACE_SECONDS then return "sigkill" end
  if overtime > 0 then return "sigint" end
  return core.signal_for_child()
end

---The command shares this process's terminal, and so its Ctrl-C. A signal from elsewhere is passed on.
---@param command string[]
---@param environment table<string, string>
---@param time_limit number
---@return ks.Execution
local function run(command, environment, time_limit)
  log.status()
  io.stdout:flush()
  core.survive_broken_pipes() -- the results must be saved even if stdout has been closed
  local execution = {}
  local started = Stopwatch.now()
  local settings = { args = { table.unpack(command, 2) }, stdio = { 0, 1, 2 }, env = Process.environment(environment) }
  local handle, reason = uv.spawn(command[1], settings, function(code, signal)
    execution.code = signal ~= 0 and SIGNALLED + signal or code
  end)
  if not handle then
    uv.run("nowait") -- as Process.start must
    local without_code = tostring(reason):gsub("^%u+: ", "")
    errors.input("cannot run %s: %s", command[1], without_code)
  end
  local sent = {}
  while not execution.code do
    local overtime = Stopwatch.now() - started - time_limit
    local signal = signal_due(overtime)
    if signal and not sent[signal] then sent[signal] = handle:kill(signal) end
    if overtime > 0 then execution.timed_out = true end
    Process.wait()
  end
  handle:close()
  uv.run("nowait")
  return execution
end

---@class ks.ExecuteOptions: ks.CaptureSettings
---@field environment? table<string, string>
---@field time_limit? number
---@field trace? boolean|"on_request" the second traces only from the program's first cudaProfilerStart
---@field collect? string the folder that gets the Triton kernels which the program launches

---@param command string[]
---@param options ks.ExecuteOptions
local function check_files(command, options)
  for _, word in ipairs(command) do
    local path = word:match("^%-[%w-]+=(.+)") or word
    if files.is_file(path) then claims.input(path, "which the command is given") end
  end
  if options.collect and options.trace then
    local path = files.join(options.collect, "trace.json")
    destinations.reserve({ option = "the capture's trace", path = path, kind = "kscript-trace" })
  end
end

---@param command string[]
---@param options? ks.ExecuteOptions
---@return ks.Execution
function external.execute(command, options)
  options = options or {}
  errors.check_keys(options, OPTIONS, "ks.execute's options")
  if not (util.is_list(command) and command[1]) then errors.blame("a command is a list of words") end
  local scratch <close> = files.scratch()
  local words = util.map(command, tostring)
  check_files(words, options)
  local tracer, hooks
  if options.trace then tracer = tracer_environment(scratch.path, options.trace == "on_request") end
  local collection <close> = options.collect and Collection.new(options.collect, words, options)
  if tracer or collection then hooks = hook_environment(scratch.path, options.environment) end
  local environment = util.merge(options.environment, tracer, collection and collection.environment, hooks)
  local execution = run(words, environment, options.time_limit or math.huge)
  execution.modules = collection and collection:finish()
  if tracer then execution.timeline = Timeline.read(tracer.KSCRIPT_TRACE_FOLDER, words) end
  return execution
end

return external
