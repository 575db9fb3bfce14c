-- Errors meant for users: a message with no traceback, and the exit code that goes with it.
local util = require("kscript.base.util")

local errors = {}

local MOST_FRAMES_SHOWN = 10

errors.FAILED = 1
errors.BAD_INPUT = 2
errors.INTERRUPTED = 130

---@class ks.Error
---@field message string
---@field code integer
local Error = {}

function Error:__tostring()
  return self.message
end

---@class ks.Place
---@field file string
---@field line integer

---@param code integer
---@param format string
---@return ks.Error
function errors.new(code, format, ...)
  return setmetatable({ code = code, message = format:format(...) }, Error)
end

---@param value any
---@return boolean
function errors.is(value)
  return getmetatable(value) == Error
end

---@param value any
---@param otherwise integer for an error that is not one of ours
---@return integer
function errors.code_of(value, otherwise)
  return errors.is(value) and value.code or otherwise
end

---Raises an error about the user's input.
---@param format string
---@return any # never
function errors.input(format, ...)
  error(errors.new(errors.BAD_INPUT, format, ...))
end

---Raises an error about something that this machine lacks.
---@param format string
---@return any # never
function errors.missing(format, ...)
  error(errors.new(errors.FAILED, format, ...))
end

---Raises the error of Ctrl-C.
---@return any ... never
function errors.interrupted()
  error(errors.new(errors.INTERRUPTED, "interrupted"))
end

---Raises an error about a place in the user's code.
---@param place ks.Place?
---@param format string
---@return any # never
function errors.at(place, format, ...)
  local prefix = place and ("%s:%d: "):format(place.file, place.line) or ""
  return errors.input("%s%s", prefix, format:format(...))
end

---The calls in progress that are in the user's code, innermost first.
---@return { file: string, line: integer, short: string }[]
local function user_frames()
  local frames = {}
  for level = 2, 200 do
    local info = debug.getinfo(level, "Sl")
    if not info then break end
    local is_library = info.source:find("^@lua/kscript/") or info.source == "@lua/argparse.lua"
    if info.currentline > 0 and not is_library then
      local file = info.source:match("^@(.*)") or info.short_src
      frames[#frames + 1] = { file = file, line = info.currentline, short = info.short_src }
    end
  end
  return frames
end

---@return ks.Place? # the line of the user's code that is running
function errors.caller()
  return user_frames()[1]
end

---Raises an error about the line of the user's code that is running.
---@param format string
---@return any # never
function errors.blame(format, ...)
  return errors.at(errors.caller(), format, ...)
end

---@param message string
---@param frames { file: string, line: integer, short: string }[]
---@return string # the message, starting with a place in the user's code if there is one
local function with_place(message, frames)
  for _, frame in ipairs(frames) do
    -- Lua shortens a long path in its own messages, so the whole path is put back.
    local prefix = frame.short .. ":"
    if message:sub(1, #prefix) == prefix then return frame.file .. message:sub(#prefix) end
  end
  local innermost = frames[1]
  if not innermost then return message end
  return ("%s:%d: %s"):format(innermost.file, innermost.line, message)
end

---A message handler for xpcall. It turns any error into a ks.Error that names the user's line.
---@param value any
---@param with_callers? boolean also list the user's functions that led there
---@return ks.Error
function errors.adopt(value, with_callers)
  if errors.is(value) then return value end
  local frames = user_frames()
  local message = with_place(tostring(value), frames)
  if with_callers then
    for i = 2, math.min(#frames, MOST_FRAMES_SHOWN) do
      message = ("%s\n  called from %s:%d"):format(message, frames[i].file, frames[i].line)
    end
  end
  return errors.new(errors.BAD_INPUT, "%s", message)
end

---@param value any
---@return ks.Error
function errors.adopt_with_callers(value)
  return errors.adopt(value, true)
end

---@param ok boolean
---@return any ...
local function rethrow(ok, ...)
  if not ok then error(..., 0) end
  return ...
end

-- The outermost guarded call in progress: its number, its function, and the error that it must end with.
local running, running_function, running_failure
local calls = 0

---@param ok boolean
---@return any ...
local function end_call(ok, ...)
  local failure = running_failure
  running = nil
  running_function = nil
  running_failure = nil
  if failure then error(failure) end
  if not ok then error(..., 0) end
  return ...
end

---Calls a module's function, so that an error in it names its line and has no traceback, and so that the watchdog
---can end it.
---@param f function
---@return any ...
function errors.guard(f, ...)
  if running then return rethrow(xpcall(f, errors.adopt, ...)) end
  calls = calls + 1
  running_function = f -- first, since the watchdog's hook may run between these two lines
  running = calls
  return end_call(xpcall(f, errors.adopt, ...))
end

---@return integer? call a number that is different for each guarded call, if one is in progress
---@return function? called
function errors.running_call()
  return running, running_function
end

---Makes the guarded call in progress end with this error, even if its function catches the error.
---@param failure ks.Error
function errors.fail_call(failure)
  running_failure = failure
end

---@return table # until this is closed, what runs is no part of the guarded call in progress
function errors.suspend_call()
  local call, called = errors.running_call()
  running = nil
  running_function = nil
  return util.finally(function()
    running_function = called
    running = call
  end)
end

---@param a string
---@param b string
---@return integer
local function edit_distance(a, b)
  local above = {}
  for j = 0, #b do
    above[j] = j
  end
  for i = 1, #a do
    local row = { [0] = i }
    for j = 1, #b do
      local substitution = a:byte(i) == b:byte(j) and 0 or 1
      row[j] = math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + substitution)
    end
    above = row
  end
  return above[#b]
end

---@param given any
---@param names string[]
---@return string # the nearest name as a question, or else all of them
function errors.suggest(given, names)
  local text = tostring(given):lower():sub(1, 60)
  local nearest
  local least = 3 -- a name that is this many edits away is not suggested
  for _, name in ipairs(names) do
    local distance = edit_distance(text, tostring(name):lower())
    if distance < least and distance < #tostring(name) then
      nearest = name
      least = distance
    end
  end
  if nearest then return ("did you mean '%s'?"):format(nearest) end
  if #names == 0 then return "there are none" end
  return "choose from " .. table.concat(names, ", ")
end

---Refuses a table that has keys other than `known`.
---@param t any
---@param known any[]
---@param what string
---@param locate? fun(key: any): ks.Place? where a key is; the caller's line by default
function errors.check_keys(t, known, what, locate)
  locate = locate or errors.caller
  if type(t) ~= "table" then errors.at(locate(what), "%s must be a table, not %s", what, type(t)) end
  for key in pairs(t) do
    if not util.find(known, key) then
      errors.at(locate(key), "unknown key '%s' in %s; %s", key, what, errors.suggest(key, known))
    end
  end
end

---Compiles a user's Lua file, with globals of its own.
---@param text string
---@param path string
---@param globals table
---@return function
function errors.load(text, path, globals)
  setmetatable(globals, { __index = _G })
  local chunk, failure = load(text, "@" .. path, "t", globals)
  if chunk then return chunk end
  -- Lua shortens a long path in its own message, so only what follows the path is kept.
  local after_path = tostring(failure):match(":(%d+: .*)")
  return errors.input("%s:%s", path, after_path or failure)
end

return errors
