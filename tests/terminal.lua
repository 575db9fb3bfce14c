-- A real terminal for the REPL, played by tmux.
local t = require("support")
local uv = require("luv")

local PATIENCE_SECONDS = 60

local Terminal = {}
Terminal.__index = Terminal

function Terminal:tmux(...)
  local words = { "tmux", "-u", "-f", "/dev/null", "-S", self.socket, ... }
  for i, word in ipairs(words) do
    words[i] = t.quote(word)
  end
  return t.shell(table.concat(words, " "))
end

--- Starts kscript, and waits for its prompt. When it ends, its exit code is printed.
function Terminal.start(args, environment, folder)
  t.need("tmux")
  local self = setmetatable({ socket = t.folder() .. "/tmux" }, Terminal)
  local script = ("trap : INT; cd %s; %s; echo exit $?; sleep 600")
    :format(t.quote(folder or "."), t.command(args, environment))
  local started = self:tmux("new-session", "-d", "-x", "160", "-y", "400", "sh", "-c", script)
  t.assertEquals(started.code, 0, started.stderr)
  self.from = 1
  self:wait("\n> ?$")
  return self
end

function Terminal:screen()
  return (self:tmux("capture-pane", "-p", "-J", "-S", "-").stdout:gsub(" +\n", "\n"):gsub("%s+$", ""))
end

--- Waits until what has appeared since the last Enter matches, and returns that.
function Terminal:wait(pattern, other)
  local deadline, text = uv.hrtime() + PATIENCE_SECONDS * 1e9, ""
  while uv.hrtime() < deadline do
    text = self:screen():sub(self.from)
    if text:find(pattern) or other and text:find(other) then return text end
    uv.sleep(20)
  end
  t.fail(("the terminal never showed %q; it shows:\n%s"):format(pattern, text))
end

function Terminal:type(text)
  self:tmux("send-keys", "-l", "--", (text:gsub(";$", "\\;")))
end

function Terminal:press(...)
  self:tmux("send-keys", ...)
end

--- Types a line and Enter, without waiting.
function Terminal:send(line)
  self.from = self:screen():match("^.*\n()") or 1
  self:type(line)
  self:press("Enter")
end

--- Returns what the line prints before the next prompt, or the next question.
function Terminal:enter(line)
  self:send(line)
  return (self:wait("\n>+$", "%[Y/n%]$"):match("^[^\n]*\n(.*)"):gsub("\n?>+$", ""))
end

function Terminal:__close()
  local screen = self:screen()
  self:tmux("kill-server")
  t.assertNil(screen:find("Sanitizer") or screen:find("runtime error:"), screen)
end

return Terminal
