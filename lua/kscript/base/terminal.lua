-- The terminal that the output goes to, if there is one: its width, its colours, and text that fits it.
local errors = require("kscript.base.errors")
local text_lines = require("kscript.base.text_lines")
local uv = require("luv")

local terminal = {}

local USUAL_WIDTH = 80 -- for a terminal that does not say
local LEAST_WIDTH = 20
local HANGING_INDENT = "  "

---@alias ks.Style "bold"|"dim"|"red"|"green"|"yellow"

---@type table<ks.Style, integer>
local STYLES = { bold = 1, dim = 2, red = 31, green = 32, yellow = 33 }

---A terminal handle of libuv.
---@class ks.Window
---@field get_winsize fun(self: ks.Window): integer?, integer?

---@type table<integer, ks.Window|false> by descriptor; they stay open, since a window can be resized
local windows = {}

---libuv makes the descriptor of a terminal handle non-blocking and close-on-exec, which would break print and the
---programs that a recipe starts. So the handle gets a descriptor of its own.
---@param descriptor integer
---@return ks.Window?
local function open_window(descriptor)
  local flags = uv.constants.O_WRONLY | uv.constants.O_NOCTTY
  local own = uv.fs_open("/proc/self/fd/" .. descriptor, flags, 0)
  own = own or uv.fs_open("/dev/tty", flags, 0) -- after su, the terminal belongs to another user
  if not own then return nil end
  local window = uv.new_tty(own, false)
  local is_in_use = window and window:fileno() == own -- libuv opens the terminal once more if it can
  if not is_in_use then uv.fs_close(own) end
  return window
end

---@param descriptor integer
---@return integer?
local function window_width(descriptor)
  if windows[descriptor] == nil then windows[descriptor] = open_window(descriptor) or false end
  local window = windows[descriptor]
  local columns = window and window:get_winsize()
  if columns and columns > 0 then return columns end
end

---@return integer?
local function width_asked_for()
  local digits = (os.getenv("COLUMNS") or ""):match("^[1-9]%d?%d?%d?%d?$")
  return digits and math.tointeger(tonumber(digits))
end

---@param descriptor integer
---@return integer? # its columns; nil for a file or a pipe
function terminal.width(descriptor)
  if uv.guess_handle(descriptor) ~= "tty" then return nil end
  return math.max(width_asked_for() or window_width(descriptor) or USUAL_WIDTH, LEAST_WIDTH)
end

---@param descriptor integer
---@return boolean # whether it is a terminal that acts on escape sequences
function terminal.has_escapes(descriptor)
  return uv.guess_handle(descriptor) == "tty" and os.getenv("TERM") ~= "dumb"
end

---@param text string
---@param style? ks.Style
---@return string # in that style, if the standard output shows colour
function terminal.paint(text, style)
  if not style or text == "" or os.getenv("NO_COLOR") or not terminal.has_escapes(1) then return text end
  return ("\27[%dm%s\27[0m"):format(STYLES[style], text)
end

---@param text string
---@param width integer
---@return string # with each line that is too long broken between words, and its further lines indented
function terminal.wrap_to(text, width)
  return (text:gsub("[^\n]+", function(line)
    local indent = line:match("^ *"):sub(1, width // 2) .. HANGING_INDENT
    local lines = text_lines.split(line, width, width - #indent)
    return table.concat(lines, "\n" .. indent)
  end))
end

---@param text string
---@return string # broken between words, if the standard output is a terminal
function terminal.wrap(text)
  if type(text) ~= "string" then errors.blame("ks.wrap takes a string, not %s", type(text)) end
  local width = terminal.width(1)
  return width and terminal.wrap_to(text, width) or text
end

return terminal
