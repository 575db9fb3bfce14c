-- Where the REPL's lines come from: an editor with a history at a terminal, or else a pipe.
local core = require("kscript.core")
local files = require("kscript.base.files")
local json = require("kscript.json")
local log = require("kscript.base.log")
local util = require("kscript.base.util")
local uv = require("luv")

local KEPT = 1000
local OWNER_ONLY = tonumber("600", 8)

---@class ks.Input
---@field editor? ks.Editor
---@field private path? string of the history, given a home: a JSON string on each line, only added to while in use
---@field private last? string
local Input = {}
Input.__index = Input

---@private
---@param mode "a"|"w"
---@param lines string[]
function Input:save(mode, lines)
  files.make_folders(files.parent(self.path))
  local file, reason = uv.fs_open(self.path, mode, OWNER_ONLY)
  local written
  if file then
    written, reason = uv.fs_write(file, table.concat(lines, "\n") .. "\n")
    uv.fs_close(file)
  end
  if not (written or self.has_warned) then log.warn("cannot save the history in %s (%s)", self.path, reason) end
  self.has_warned = self.has_warned or not written
end

---@private
function Input:load()
  local lines = {}
  for line in (files.read(self.path) or ""):gmatch("[^\n]+") do
    table.insert(lines, line)
  end
  local recent = table.move(lines, math.max(#lines - KEPT + 1, 1), #lines, 1, {})
  util.map(recent, function(line)
    local ok, text = pcall(json.decode, line)
    return ok and type(text) == "string" and self.editor:remember(text)
  end)
  if #lines > 2 * KEPT then self:save("w", recent) end
end

---@return ks.Input
function Input.new()
  local self = setmetatable({}, Input)
  -- Whatever has been read ahead would be lost to a restart.
  io.stdin:setvbuf("no")
  if uv.guess_handle(0) ~= "tty" then return self end
  self.editor = core.editor(KEPT)
  local folder = files.user_folder("XDG_STATE_HOME", ".local/state")
  if not folder then return self end
  self.path = folder .. "/history"
  self:load()
  return self
end

---@param prompt string
---@param complete? fun(typed: string): string?, string?
---@return string? # nil at the end of the input, or on Ctrl-C
function Input:read(prompt, complete)
  local line = self.editor and self.editor:read(prompt, complete) or not self.editor and io.stdin:read("L")
  if not line then return nil end
  local text, reason = files.as_text(line, "the input")
  if not text then log.say("%s", reason) end
  return text and text:gsub("\n$", "")
end

---@param text string
function Input:remember(text)
  if not (self.editor and text:find("%S")) or text == self.last then return end
  self.last = text
  self.editor:remember(text)
  if self.path then self:save("a", { json.encode(text) }) end
end

---Moves past a prompt that was left without Enter.
function Input:end_line()
  if self.editor then io.stderr:write("\n") end
end

---@param question string whose usual answer is yes
---@return boolean # false for a pipe, which cannot be asked
function Input:agrees(question)
  local answer = self.editor and self:read(question)
  return answer ~= nil and (answer:find("^%s*[yY]") or answer:find("^%s*$")) ~= nil
end

function Input:__close()
  if self.editor then self.editor:close() end
end

return Input
