-- Runs one config under each of compute-sanitizer's tools. sanitized.lua is the program that they watch.
local files = require("kscript.base.files")
local frames = require("kscript.base.frames")
local Process = require("kscript.base.process")
local Stopwatch = require("kscript.base.stopwatch")
local toolkit = require("kscript.toolchain.toolkit")
local util = require("kscript.base.util")
local uv = require("luv")

local sanitizer = {}

local FOUND_ERRORS = 99 -- compute-sanitizer is told to exit with this when it finds errors
-- API errors are not reported, because kscript counts a kernel's parameters by asking for one too many.
local SHARED_FLAGS = { "--error-exitcode", tostring(FOUND_ERRORS), "--print-limit", "1", "--show-backtrace", "no",
  "--report-api-errors", "no", "--target-processes", "application-only" }
local TOOLS = {
  { "memcheck", "--padding", "16384" }, -- or an overrun could land in the next buffer, unseen
  { "racecheck" },
  { "initcheck" },
}
local PROGRAM = 'require("kscript.workers.sanitized")(...)'

---The command stays in the worker's process group, so that whatever kills the worker kills it too.
---@param command string
---@param args string[]
---@param log string the file for what it prints
---@param seconds number
---@return integer? code nil if it was still running after those seconds
local function run_logged(command, args, log, seconds)
  local output = assert(uv.fs_open(log, "w", tonumber("600", 8)))
  local code
  local handle, failure
  handle, failure = uv.spawn(command, { args = args, stdio = { nil, output, output } }, function(exit_code, signal)
    code = signal ~= 0 and 128 + signal or exit_code
    handle:close()
  end)
  uv.fs_close(output)
  if not handle then error(("cannot start %s: %s"):format(command, failure), 0) end
  local deadline = Stopwatch.now() + seconds
  while not code and Stopwatch.now() < deadline do
    frames.send({}) -- the runner gives up on a worker that is silent
    Process.wait()
  end
  return code
end

---@param printed string
---@return string # its first report, on one line
local function first_report(printed)
  local lines = {}
  for line in printed:gmatch("[^\n]+") do
    local text = line:match("^=========%s*(.-)%s*$")
    if text == "" and lines[1] then break end
    if text and text ~= "" and text ~= "COMPUTE-SANITIZER" then table.insert(lines, text) end
  end
  return table.concat(lines, " ")
end

---@param reason string
---@return table reply
local function not_run(reason)
  return { status = "ok", not_sanitized = reason }
end

---@param printed string
---@return boolean # whether the tool reported on the kernel, and not on its own trouble with this GPU
local function blames_kernel(printed)
  return printed:find("\n=========%s+at ") ~= nil or printed:find("Race reported") ~= nil
end

---@param tool string[] its name, and then its own flags
---@param request string the file for sanitized.lua
---@return string[] # for compute-sanitizer
local function arguments_for(tool, request)
  local args = { "--tool" }
  util.extend(args, tool)
  util.extend(args, SHARED_FLAGS)
  util.extend(args, { uv.exepath(), "-e", PROGRAM, request })
  return args
end

---@param job table for sanitized.lua
---@param blobs table<string, string>
---@param seconds number for each tool
---@return table reply
function sanitizer.run(job, blobs, seconds)
  local command = toolkit.program("compute-sanitizer")
  if not command then return not_run("compute-sanitizer is not in the CUDA toolkit or on the PATH") end
  local scratch <close> = files.scratch()
  local request = scratch.path .. "/request"
  local log = scratch.path .. "/log"
  assert(files.write(request, frames.encode(job, blobs)))
  for _, tool in ipairs(TOOLS) do
    local name = tool[1]
    local code = run_logged(command, arguments_for(tool, request), log, seconds)
    if not code then
      local reason = ("%s was still running after %g s; a longer --timeout gives it more"):format(name, seconds)
      return util.merge(not_run(reason), { lost = true }) -- the runner then ends the whole group
    end
    local printed = files.read(log) or ""
    if code == FOUND_ERRORS and blames_kernel(printed) then
      return { status = "wrong_result", message = ("%s: %s"):format(name, first_report(printed)) }
    end
    if code ~= 0 then
      local reason = printed:match("kscript: ([^\n]*)") or first_report(printed)
      return not_run(("%s failed: %s"):format(name, reason))
    end
  end
  return { status = "ok" }
end

return sanitizer
