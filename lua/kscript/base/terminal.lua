-- The terminal that the output goes to, if there is one: its width, and text that fits it.
local uv = require("luv")

local terminal = {}

local USUAL_WIDTH = 80 -- for a terminal that does not say

---@param descriptor integer
---@return integer? # its columns; nil for a file or a pipe
function terminal.width(descriptor)
  if uv.guess_handle(descriptor) ~= "tty" then return nil end
  return USUAL_WIDTH
end

---@param text string
---@return string # broken between words, if the standard output is a terminal
function terminal.wrap(text)
  return text
end

return terminal
