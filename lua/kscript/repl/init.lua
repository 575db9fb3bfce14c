-- The REPL's loop: reads an entry, runs it, prints what it gives, and survives what goes wrong.
local Commands = require("kscript.repl.commands")
local complete = require("kscript.repl.complete")
local core = require("kscript.core")
local device = require("kscript.gpu.device")
local entry = require("kscript.repl.entry")
local errors = require("kscript.base.errors")
local Input = require("kscript.repl.input")
local ks = require("kscript")
local log = require("kscript.base.log")
local Runner = require("kscript.api.runner")
local show = require("kscript.repl.show")

local LOST = "CUDA is lost to this process: %s"
local OFFER = "Restart now? The history is kept, and variables are not. [Y/n] "
local GREETING = "kscript %s. help() lists what you can do; Ctrl-D leaves.\n"

---@class ks.Repl
---@field input ks.Input
---@field commands ks.Commands
---@field globals table
---@field code integer of the worst error so far
---@field is_lost? boolean
local Repl = {}
Repl.__index = Repl

---@return function? chunk nil at the end of the input, or if there is a failure
---@return string? failure
function Repl:read()
  local text
  while true do
    local line = self.input:read(text and ">> " or "> ", function(typed)
      return complete(text and text .. "\n" .. typed or typed, self.globals)
    end)
    if core.interrupted() or not (line or text) then return nil end
    text = text and line and text .. "\n" .. line or text or line --[[@as string]]
    local chunk, failure, is_unfinished = entry.compile(text, self.globals)
    if not (is_unfinished and line) then
      self.input:remember(text)
      return chunk, failure
    end
  end
end

---@param failure any
function Repl:fail(failure)
  self.code = math.max(self.code, errors.code_of(failure, errors.BAD_INPUT))
  log.say("%s", (tostring(failure):gsub("^input:1: ", "")))
end

---A launch returns before its kernel has run, so this waits, to blame the line that queued it.
---@return boolean # whether a fault was found just now
function Repl:check_gpu()
  local fault = not self.is_lost and device.fault()
  if not fault then return false end
  self.is_lost = true
  self:fail(errors.new(errors.FAILED, LOST, fault))
  if self.input:agrees(OFFER) then self.commands:restart() end
  log.say("restart() brings it back; a module's kernels run in a worker, and still work")
  return true
end

---@param chunk function
function Repl:run(chunk)
  local ok, failure = core.run_line(function()
    local values = table.pack(chunk())
    if values.n == 0 or core.interrupted() then return end
    self.globals._ = values[1]
    print(show.values(values))
  end, errors.adopt_with_callers)
  local had_stopped = Runner.close_stopped() -- and said so
  local has_faulted = not core.interrupted() and self:check_gpu()
  if core.interrupted() then -- in the line, or in that wait
    if not had_stopped then log.say("interrupted") end
  elseif not (ok or has_faulted) then
    self:fail(failure)
    if self.is_lost and tostring(failure):find(", from cu") then log.say(LOST, "restart() brings it back") end
  end
  io.stdout:flush()
end

---@return integer # the exit code: for piped input, that of the worst error
function Repl:loop()
  while not self.commands.has_quit do
    log.forget()
    local chunk, failure = self:read()
    if chunk then self:run(chunk) end
    if failure then self:fail(failure) end
    if core.interrupted() and not self.input.editor then return errors.INTERRUPTED end
    local was_interrupted = core.forget_interrupt()
    if not (chunk or failure) then
      self.input:end_line()
      if not was_interrupted then break end
    end
  end
  return self.input.editor and 0 or self.code
end

---@return integer
return function()
  local opts = ks.options({
    about = "Explore kernels at a prompt. help() there lists what you can do.",
    only = { "--kernel", "--shape", "--compile-only", "--arch", "--timer", "--l2", "--measure", "--precision",
      "--timeout", "--compile-timeout", "--jobs", "--devices", "--ray", "--gpu", "--store", "--bitwise" },
  })
  rawset(_G, "ks", ks)
  local input <close> = Input.new()
  local commands <close> = Commands.new(opts.runner)
  local self = setmetatable({ input = input, commands = commands, globals = commands.globals, code = 0 }, Repl)
  core.interrupt_lines(input.editor ~= nil)
  if input.editor then io.stderr:write(GREETING:format(ks.version())) end
  if opts.modules[1] then
    self:run(function()
      return commands.globals.open(opts.modules, opts.kernel)
    end)
    -- At a terminal, the module can be mended and reloaded.
    if self.code ~= 0 and not input.editor then return self.code end
    if input.editor then core.forget_interrupt() end
  end
  return self:loop()
end
