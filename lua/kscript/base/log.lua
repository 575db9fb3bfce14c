-- Messages and the progress line, which share stderr.
local terminal = require("kscript.base.terminal")
local text_lines = require("kscript.base.text_lines")
local util = require("kscript.base.util")

local log = {}

local status_shown = false
local said = {}

-- Whether a descriptor can show the progress line.
log.is_terminal = terminal.has_escapes

---What follows a message's first line is a compiler's log or a traceback, whose layout matters, and perhaps a hint.
---@param message string
---@return string # with its first line and any hint wrapped, on a terminal
local function fitted(message)
  local width = terminal.width(2)
  if not width then return message end
  local first, rest = message:match("^([^\n]*)(.*)$")
  rest = rest:gsub("\nhint: [^\n]*", function(hint)
    return terminal.wrap_to(hint, width)
  end)
  return terminal.wrap_to(first, width) .. rest
end

---Replaces the progress line, or clears it.
---@param text? string
function log.status(text)
  local width = text and terminal.width(2)
  if text and width then text = text_lines.cut(text, width - 1) end -- a line that wrapped could not be replaced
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
  io.stderr:write(fitted("kscript: " .. printable), "\n")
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
