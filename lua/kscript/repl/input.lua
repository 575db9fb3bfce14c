-- Where the REPL's lines come from: an editor with a history at a terminal, or else a pipe.
local core = require("kscript.core")
local files = require("kscript.base.files")
local json = require("kscript.json")
local log = require("kscript.base.log")
local uv = require("luv")

local KEPT = 1000 -- entries of the history
local OWNER_ONLY = tonumber("600", 8)

---@class ks.Input
---@field editor? ks.Editor
---@field private path? string the history file, if the user has a home folder. Each line is a JSON string
---@field private last? string the latest entry
---@field private has_warned? boolean that the history cannot be saved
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
  if written or self.has_warned then return end
  log.warn("cannot save the history in %s (%s)", self.path, reason)
  self.has_warned = true
end

---@private
function Input:load()
  local history = files.read(self.path) or ""
  local lines = {}
  for line in history:gmatch("[^\n]+") do
    table.insert(lines, line)
  end
  local first_kept = math.max(#lines - KEPT + 1, 1)
  local recent = table.move(lines, first_kept, #lines, 1, {})
  for _, line in ipairs(recent) do
    local ok, text = pcall(json.decode, line)
    if ok and type(text) == "string" then self.editor:remember(text) end
  end
  -- Other sessions may be appending to the file, so it is rewritten only when it has grown long.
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
  local line
  if self.editor then
    line = self.editor:read(prompt, complete)
  else
    line = io.stdin:read("L")
  end
  if not line then return nil end
  local text, reason = files.as_text(line, "the input")
  if not text then
    log.say("%s", reason)
    return nil
  end
  return (text:gsub("\n$", ""))
end

---@param text string
function Input:remember(text)
  if not self.editor then return end
  if not text:find("%S") or text == self.last then return end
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
  if not self.editor then return false end
  local answer = self:read(question)
  if not answer then return false end
  return answer:find("^%s*[yY]") ~= nil or answer:find("^%s*$") ~= nil
end

function Input:__close()
  if self.editor then self.editor:close() end
end

return Input
