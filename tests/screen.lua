-- Runs kscript on a pseudo-terminal of a given width, played by `script`.
local t = require("support")
local util = require("kscript.base.util")

local screen = {}

--- Runs kscript with these arguments. The run has its exit `code`, the `raw` bytes of stdout and stderr together, the
--- `lines` that stay on the screen (without colours), those as one `text`, and each `progress` line that was replaced.
function screen.run(width, args, environment)
  t.need("script")
  local command = t.command(args, util.merge({ TERM = "xterm" }, environment))
  local session = ("unset COLUMNS NO_COLOR; stty cols %d rows 50; %s"):format(width, command)
  local run = t.shell(("SHELL=/bin/sh script -qec %s /dev/null"):format(t.quote(session)))
  local raw = run.stdout:gsub("\r\n", "\n")
  t.assertNil(raw:find("Sanitizer") or raw:find("runtime error:"), raw)
  local shown = { code = run.code, width = width, raw = raw, lines = {}, progress = {} }
  for written in raw:gsub("\27%[[%d;]*m", ""):gsub("[^\n]$", "%0\n"):gmatch("(.-)\n") do
    local drawn = written:gsub("\r\27%[K", "\r") .. "\r"
    for line in drawn:gmatch("(.-)\r") do
      table.insert(shown.progress, line)
    end
    table.insert(shown.lines, table.remove(shown.progress))
  end
  shown.text = table.concat(shown.lines, "\n")
  return shown
end

--- The same, and fails if any line is wider than the terminal.
function screen.fitting(width, args, environment)
  local run = screen.run(width, args, environment)
  for _, line in ipairs(util.extend(util.extend({}, run.lines), run.progress)) do
    local length = utf8.len(line)
    t.assertTrue(length ~= nil and length <= width, ("this does not fit %d columns:\n%s"):format(width, line))
  end
  return run
end

return screen
