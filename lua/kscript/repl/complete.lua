-- Tab completion: of names, of fields and methods, of params inside { }, and of paths inside quotes.
-- It looks values up, and never calls anything that was typed.
local files = require("kscript.base.files")
local help = require("kscript.repl.help")
local util = require("kscript.base.util")

local KEYWORDS = { "break", "do", "else", "elseif", "end", "false", "for", "function", "if", "in", "local", "nil",
  "repeat", "return", "then", "true", "until", "while" }
local WIDTH, MOST_SHOWN = 80, 200

---@param text string
---@return string? string the one that is still open
---@return boolean in_braces
local function context(text)
  local quote, start, depth, escaped = nil, 0, 0, false
  for at, character in text:gmatch("()(.)") do
    if quote then
      quote = (escaped or character ~= quote) and character ~= "\n" and quote or nil
      escaped = character == "\\" and not escaped
    elseif character == '"' or character == "'" then
      quote, start = character, at --[[@as integer]]
    else
      depth = depth + (character == "{" and 1 or character == "}" and -1 or 0)
    end
  end
  return quote and text:sub(start + 1), depth > 0
end

---@param typed string
---@return string[] names
---@return string start what has been typed of one
local function paths(typed)
  local start = typed:reverse():match("^[^/]*"):reverse()
  local folder, names = typed:sub(1, #typed - #start), {}
  for _, path in ipairs(files.list(folder == "" and "." or folder, start:find("^%.") and "" or "^[^.]")) do
    table.insert(names, files.name(path):gsub('[\\"\']', "\\%0") .. (files.is_folder(path) and "/" or ""))
  end
  return names, start
end

---@param chain string such as "kernels[2].space"
---@param globals table
---@return any
local function look_up(chain, globals)
  local value = globals
  for key in chain:gmatch("[%w_]+") do
    value = value[tonumber(key) or key]
  end
  return value
end

---@param value any
---@param only_methods boolean
---@return string[] # of one of kscript's objects, the documented ones
local function members(value, only_methods)
  local class, names = help.class_of(value), {}
  local page = help.pages()[class]
  for _, topic in ipairs(page and page.members or {}) do
    names[#names + 1] = (topic.usage:find(":") ~= nil) == only_methods and topic.name or nil
  end
  if page and class ~= "Arguments" then return names end
  for key, item in pairs(type(value) == "string" and string or type(value) == "table" and value or {}) do
    local fits = type(key) == "string" and key:find("^[%a_][%w_]*$") and (not only_methods or type(item) == "function")
    names[#names + 1] = fits and key or nil
  end
  return names
end

---@param text string
---@param globals table
---@return string[] names
---@return string start what has been typed of one
local function candidates(text, globals)
  local open_string, in_braces = context(text)
  if open_string then return paths(open_string) end
  local start, separator, chain = text:reverse():match("^([%w_]*)([.:]?)([%w_.%[%]]*)")
  if separator ~= "" and not chain:find("^%.") then
    local ok, value = pcall(look_up, chain:reverse(), globals)
    return ok and chain ~= "" and members(value, separator == ":") or {}, start:reverse()
  end
  local names, kernel = util.extend(members(globals, false), KEYWORDS), rawget(globals, "kernel")
  for _, axis in ipairs(in_braces and help.class_of(kernel) == "Kernel" and kernel.space.axes or {}) do
    table.insert(names, axis.name)
  end
  return names, start:reverse()
end

---@param names string[]
---@return string
local function in_columns(names)
  local width, cells = 0, {}
  for _, name in ipairs(names) do
    width = math.max(width, #name + 2)
  end
  for i = 1, math.min(#names, MOST_SHOWN) do
    local ends_row = i % math.max(WIDTH // width, 1) == 0
    cells[i] = util.printable(names[i]) .. (ends_row and "\n" or (" "):rep(width - #names[i]))
  end
  local rest = #names > MOST_SHOWN and ("\n... and %d more"):format(#names - MOST_SHOWN) or ""
  return table.concat(cells):match("^(.*%S)") .. rest
end

---@param text string the entry, up to the cursor
---@param globals table
---@return string? insert
---@return string? choices to show, when nothing can be inserted
return function(text, globals)
  if text:reverse():find("^[ \t]*\n") or not text:find("%S") then return "  " end
  local names, start = candidates(text, globals)
  local fitting = {}
  for _, name in ipairs(names) do
    fitting[name] = name:sub(1, #start) == start or nil
  end
  local sorted = util.sorted_keys(fitting)
  if not sorted[1] then return nil end
  local first, last, shared = sorted[1], sorted[#sorted], #start
  while shared < #first and first:byte(shared + 1) == last:byte(shared + 1) do
    shared = shared + 1
  end
  while shared > #start and first:find("^[\x80-\xBF]", shared + 1) do -- not into the middle of a character
    shared = shared - 1
  end
  if shared > #start then return first:sub(#start + 1, shared) end
  return nil, sorted[2] and in_columns(sorted)
end
