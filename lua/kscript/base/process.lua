-- A child process that sends and receives frames. Its callbacks only collect what arrives; the owner reads it
-- after running the event loop, so no error is ever raised inside libuv.
local core = require("kscript.core")
local errors = require("kscript.base.errors")
local frames = require("kscript.base.frames")
local util = require("kscript.base.util")
local uv = require("luv")

local OUTPUT_KEPT = 16384 -- bytes, from the end of what a captured process prints
local MOST_RETRIES = 2 -- of work whose worker was killed from outside
local STDERR = 2

---Where a worker can run: on this machine, or in an actor of Ray's.
---@class ks.WorkerPlace
---@field start fun(kind: string): ks.Process
---@field is_remote? boolean
---@field node? string
---@field lost? string why nothing can run there any more

---@class ks.Process
---@field pid integer
---@field printed string if that is captured: the end of what it printed
---@field ending? string how it ended, once it has
---@field private pipes any[] the one for frames, then the one for captured output
---@field private shares_group? boolean
---@field private open_pipes integer
---@field private chunks string[]
---@field private buffered integer
---@field private wanted integer the bytes needed before another frame can be read
---@field private inbox table[]
local Process = {}
Process.__index = Process

---@return ks.Process # one that has sent nothing yet
function Process.blank()
  local self = { printed = "", open_pipes = 0, chunks = {}, buffered = 0, wanted = frames.HEADER_BYTES, inbox = {} }
  return setmetatable(self, Process)
end

---@param chunk string more of what it has sent
function Process:collect(chunk)
  table.insert(self.chunks, chunk)
  self.buffered = self.buffered + #chunk
  if self.buffered < self.wanted then return end
  local bytes = table.concat(self.chunks)
  local at = 1
  while true do
    local left = #bytes - at + 1
    self.wanted = left < frames.HEADER_BYTES and frames.HEADER_BYTES or frames.size(bytes, at)
    if left < self.wanted then break end
    table.insert(self.inbox, bytes:sub(at, at + self.wanted - 1))
    at = at + self.wanted
  end
  local rest = bytes:sub(at)
  self.chunks = { rest }
  self.buffered = #rest
end

---@private
---@param pipe any
---@param consume fun(chunk: string)
function Process:read_from(pipe, consume)
  self.open_pipes = self.open_pipes + 1
  pipe:read_start(function(_, chunk)
    if chunk then return consume(chunk) end
    self.open_pipes = self.open_pipes - 1
    pipe:close()
  end)
end

---@private
---@param descriptor integer of the pipe that it prints to
---@param on_output? fun(chunk: string) without this, the end of the output is kept in `printed`
function Process:capture_output(descriptor, on_output)
  local function keep_end(chunk)
    self.printed = (self.printed .. chunk):sub(-OUTPUT_KEPT)
  end
  local pipe = assert(uv.new_pipe())
  self.pipes[2] = pipe
  pipe:open(descriptor)
  self:read_from(pipe, on_output or keep_end)
end

---@param additions? table<string, string>
---@return string[] # this process's environment with the additions, for uv.spawn
function Process.environment(additions)
  local list = {}
  for name, value in pairs(util.merge(uv.os_environ(), additions)) do
    list[#list + 1] = name .. "=" .. value
  end
  return list
end

---@class ks.ProcessOptions
---@field environment? table<string, string>
---@field capture? boolean
---@field on_output? fun(chunk: string)
---@field folder? string where it runs
---@field shares_group? boolean it stays in this process's group, so that whatever kills this one kills it too
---@field deadline? number for `output`, in seconds by uv.hrtime

---Starts a process in a group of its own, where the terminal's Ctrl-C does not reach it and its
---children can be killed with it. Unless it is captured, what it prints goes to stderr.
---@param command string
---@param args string[]
---@param options? ks.ProcessOptions
---@return ks.Process
function Process.start(command, args, options)
  options = options or {}
  core.survive_broken_pipes()
  local self = Process.blank()
  self.pipes = { uv.new_pipe() }
  local output = options.capture and assert(uv.pipe({ nonblock = true }, {}))
  local prints_to = output and output.write or STDERR
  local stdio = { nil, prints_to, prints_to, self.pipes[1] }
  local settings = { args = args, stdio = stdio, env = Process.environment(options.environment), cwd = options.folder }
  settings.detached = not options.shares_group
  self.shares_group = options.shares_group
  local handle, pid
  handle, pid = uv.spawn(command, settings, function(code, signal)
    self.ending = signal ~= 0 and "was killed by signal " .. signal or "exited with code " .. code
    uv.kill(-self.pid, "sigkill")
    handle:close()
  end)
  if output then uv.fs_close(output.write) end
  if not handle then
    self.pipes[1]:close()
    if output then uv.fs_close(output.read) end
    uv.run("nowait") -- luv crashes at exit if a failed spawn's handle is left half closed
    errors.missing("cannot start %s: %s", command, pid)
  end
  self.pid = pid
  self:read_from(self.pipes[1], function(chunk)
    self:collect(chunk)
  end)
  if output then self:capture_output(output.read, options.on_output) end
  return self
end

---Starts one of this program's own workers.
---@param kind "gpu"|"compile"
---@param argument? string
---@return ks.Process
function Process.worker(kind, argument)
  local args = { "--worker", kind, ("%d"):format(uv.os_getpid()), argument }
  -- The program's own path is not used, since the file there may have been rebuilt since this process started.
  return Process.start("/proc/self/exe", args, { capture = kind == "compile" })
end

---@param message table
---@param blobs? table<string, string>
function Process:send(message, blobs)
  if not self.pipes[1]:is_closing() then self.pipes[1]:write(frames.encode(message, blobs)) end
end

---@return table? message
---@return table<string, string>? blobs
function Process:receive()
  if self.inbox[1] then return frames.decode(table.remove(self.inbox, 1)) end
end

---@return boolean # whether it has ended, and all that it sent has been received
function Process:is_finished()
  return self.ending ~= nil and self.open_pipes == 0 and not self.inbox[1]
end

---@return boolean # whether something else ended it, as when its machine is short of memory or is shutting down
function Process:was_killed()
  return self.ending == "was killed by signal 9" or self.ending == "was killed by signal 15"
end

---@param work { kills: integer? } what a worker was doing when it was killed
---@return boolean # whether that gets another try
function Process.may_retry(work)
  work.kills = (work.kills or 0) + 1
  return work.kills <= MOST_RETRIES
end

---Drops what it has sent.
function Process:discard()
  self.open_pipes = 0
  self.inbox = {}
end

---Kills it and its children, and stops listening. `ending` is set once it is gone.
function Process:kill()
  if not self.ending then uv.kill(self.shares_group and self.pid or -self.pid, "sigkill") end
  for _, pipe in ipairs(self.pipes) do
    if not pipe:is_closing() then pipe:close() end
  end
  self:discard()
end

---Kills it, and waits until it is gone.
function Process:close()
  self:kill()
  while not self.ending do
    uv.run("once")
  end
  uv.run("nowait")
end
Process.__close = Process.close

---Runs the event loop until something happens, or for a moment at most.
function Process.wait()
  local timer = uv.new_timer()
  uv.update_time()
  timer:start(50, 50, function() end)
  uv.run("once")
  timer:close()
  uv.run("nowait")
end

---@param command string
---@param args string[]
---@param options? ks.ProcessOptions
---@return string? printed if it ran and succeeded
---@return string? reason
---@return string? printed_before if it ran and failed
function Process.output(command, args, options)
  options = options or {}
  local chunks = {}
  local function keep(chunk)
    table.insert(chunks, chunk)
  end
  local ok, started = pcall(Process.start, command, args, util.merge(options, { capture = true, on_output = keep }))
  if not ok then return nil, tostring(started) end
  local process <close> = started
  while not process:is_finished() do
    if core.interrupted() then errors.interrupted() end
    if uv.hrtime() / 1e9 > (options.deadline or math.huge) then return nil, "it was still running at the time limit" end
    Process.wait()
  end
  local printed = table.concat(chunks)
  if process.ending == "exited with code 0" then return printed end
  return nil, ("it %s\n%s"):format(process.ending, printed), printed
end

return Process
