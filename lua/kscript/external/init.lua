-- Runs a user's command as a shell would, and can trace it, collect its modules, or give it picks.
local changes = require("kscript.external.changes")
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

local OPTIONS = { "environment", "time_limit", "trace", "collect", "input_bytes", "jit_input_bytes", "autotune",
  "picks", "settings", "compare_outputs", "quiet" }
local GRACE_SECONDS = 10 -- between asking a program that is out of time to end, and killing it
local SIGNALLED = 128 -- a shell adds this to the signal's number
local LAST_LINES = 20 -- of a quiet command that fails

---@class ks.Execution
---@field code integer its exit status, as a shell gives it
---@field seconds number
---@field timed_out? boolean
---@field failure? string of a quiet command: its status, and the end of its output
---@field changed? ks.Changed
---@field timeline? ks.Timeline
---@field modules? integer how many were collected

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
  local library = folder .. "/tracer.so"
  files.write_temporary(library, core.embedded("tracer.so")[""])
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
---@param stdio integer[]
---@return ks.Execution
local function run(command, environment, time_limit, stdio)
  io.stdout:flush()
  core.survive_broken_pipes() -- the results must be saved even if stdout has been closed
  local execution = {}
  local started = Stopwatch.now()
  local settings = { args = { table.unpack(command, 2) }, stdio = stdio, env = Process.environment(environment) }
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
  execution.seconds = Stopwatch.now() - started
  return execution
end

---The command reads nothing, and what it prints is shown only if it fails. Nobody sees it end, so Ctrl-C is an error.
---@param command string[]
---@param environment table<string, string>
---@param time_limit number
---@param path string for its output
---@return ks.Execution
local function run_quietly(command, environment, time_limit, path)
  local output, reason = uv.fs_open(path, "a", tonumber("600", 8))
  if not output then errors.missing("cannot write %s; set TMPDIR", reason) end
  local _ <close> = util.finally(function() uv.fs_close(output) end)
  local nothing = assert(uv.fs_open("/dev/null", "r", 0))
  local _ <close> = util.finally(function() uv.fs_close(nothing) end)
  local execution = run(command, environment, time_limit, { nothing, output, output })
  if core.interrupted() then errors.interrupted() end
  if execution.code == 0 then return execution end

  local lines = {}
  for line in (files.read(path) or ""):gmatch("[^\r\n]+") do
    table.insert(lines, line)
  end
  local last_lines = table.concat(lines, "\n  ", math.max(1, #lines - LAST_LINES + 1))
  local printed = lines[1] and "its output ended with:\n  " .. last_lines or "it printed nothing"
  execution.failure = ("it ended with status %d, and %s"):format(execution.code, printed)
  return execution
end

---@class ks.ExecuteOptions: ks.CaptureSettings, ks.ChangeOptions
---@field quiet? boolean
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
  local changing = changes.request(scratch.path .. "/changes", options)
  local tracer, hooks
  if options.trace then tracer = tracer_environment(scratch.path, options.trace == "on_request") end
  local collection <close> = options.collect and Collection.new(options.collect, words, options)
  local is_hooked = tracer or collection or changing.KSCRIPT_CHANGES
  if is_hooked then hooks = hook_environment(scratch.path, options.environment) end
  local environment = util.merge(options.environment, tracer, changing, collection and collection.environment, hooks)
  local time_limit = options.time_limit or math.huge
  local execution
  if options.quiet then
    execution = run_quietly(words, environment, time_limit, scratch.path .. "/output")
  else
    log.status()
    execution = run(words, environment, time_limit, { 0, 1, 2 })
  end
  if changing.KSCRIPT_CHANGES then execution.changed = changes.read(changing.KSCRIPT_CHANGES) end
  execution.modules = collection and collection:finish()
  if tracer then execution.timeline = Timeline.read(tracer.KSCRIPT_TRACE_FOLDER, words) end
  return execution
end

return external
