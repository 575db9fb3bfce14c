-- Messages and the progress line, which share stderr.
local util = require("kscript.base.util")
local uv = require("luv")

local log = {}

local status_shown = false
local said = {}

---@param descriptor integer
---@return boolean
function log.is_terminal(descriptor)
  return uv.guess_handle(descriptor) == "tty" and os.getenv("TERM") ~= "dumb"
end

---Replaces the progress line, or clears it.
---@param text? string
function log.status(text)
  if text or status_shown then io.stderr:write("\r\27[K", text or "") end
  status_shown = text ~= nil
end

---Prints a message, unless the same one has been printed before.
---@param format string
function log.say(format, ...)
  local message = format:format(...)
  if said[message] then return end
  said[message] = true
  log.status()
  io.stdout:flush()
  local printable = message:gsub("[^\n\t]+", util.printable)
  io.stderr:write("kscript: ", printable, "\n")
end

---Lets each message be printed once more.
function log.forget()
  said = {}
end

---@param format string
function log.warn(format, ...)
  log.say("warning: " .. format, ...)
end

return log
