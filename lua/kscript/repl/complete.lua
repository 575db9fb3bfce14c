-- Tab completion: of names, of fields and methods, of params inside { }, and of paths inside quotes.
-- It looks values up, and never calls anything that was typed.
local files = require("kscript.base.files")
local help = require("kscript.repl.help")
local util = require("kscript.base.util")

local KEYWORDS = { "break", "do", "else", "elseif", "end", "false", "for", "function", "if", "in", "local", "nil",
  "repeat", "return", "then", "true", "until", "while" }
local WIDTH = 80
local MOST_SHOWN = 200

---@param text string
---@return string? open_string what has been typed of a string that is not closed yet
---@return boolean in_braces
local function context(text)
  local quote -- the one that opened the current string
  local quote_at = 0
  local is_escaped = false
  local depth = 0
  for at, character in text:gmatch("()(.)") do
    if quote then
      local is_closing = character == quote and not is_escaped
      if is_closing or character == "\n" then quote = nil end
      is_escaped = character == "\\" and not is_escaped
    elseif character == '"' or character == "'" then
      quote = character
      quote_at = at --[[@as integer]]
    elseif character == "{" then
      depth = depth + 1
    elseif character == "}" then
      depth = depth - 1
    end
  end
  return quote and text:sub(quote_at + 1), depth > 0
end

---@param typed string
---@return string[] names
---@return string start what has been typed of one
local function paths(typed)
  local start = typed:reverse():match("^[^/]*"):reverse()
  local folder = typed:sub(1, #typed - #start)
  if folder == "" then folder = "." end
  local pattern = start:find("^%.") and "" or "^[^.]" -- hidden files are offered only after a dot
  local names = {}
  for _, path in ipairs(files.list(folder, pattern)) do
    local escaped = files.name(path):gsub('[\\"\']', "\\%0")
    table.insert(names, files.is_folder(path) and escaped .. "/" or escaped)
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

---@param page ks.Page
---@param only_methods boolean otherwise only the members that are not methods
---@return string[]
local function documented_members(page, only_methods)
  local names = {}
  for _, topic in ipairs(page.members) do
    local is_method = topic.usage:find(":") ~= nil
    if is_method == only_methods then table.insert(names, topic.name) end
  end
  return names
end

---@param value any
---@param only_methods boolean
---@return string[] # those of its keys that can follow a dot or a colon
local function actual_members(value, only_methods)
  local fields = type(value) == "string" and string or value
  if type(fields) ~= "table" then return {} end
  local names = {}
  for key, item in pairs(fields) do
    local is_name = type(key) == "string" and key:find("^[%a_][%w_]*$")
    local is_wanted = not only_methods or type(item) == "function"
    if is_name and is_wanted then table.insert(names, key) end
  end
  return names
end

---@param value any
---@param only_methods boolean
---@return string[] # of one of kscript's objects, the documented ones
local function members(value, only_methods)
  local class = help.class_of(value)
  local page = help.pages()[class]
  if not page then return actual_members(value, only_methods) end
  local names = documented_members(page, only_methods)
  if class == "Arguments" then util.extend(names, actual_members(value, only_methods)) end
  return names
end

---@param text string
---@return string chain the "a.b" of a text that ends with "a.b:c"
---@return string separator a dot, a colon, or ""
---@return string start the "c"
local function split_ending(text)
  -- Reversed, so that the pattern can be anchored.
  local start, separator, chain = text:reverse():match("^([%w_]*)([.:]?)([%w_.%[%]]*)")
  return chain:reverse(), separator, start:reverse()
end

---@param text string
---@param globals table
---@return string[] names
---@return string start what has been typed of one
local function candidates(text, globals)
  local open_string, in_braces = context(text)
  if open_string then return paths(open_string) end
  local chain, separator, start = split_ending(text)
  local is_member = separator ~= "" and chain:sub(-1) ~= "." -- two dots are the operator
  if is_member then
    local ok, value = pcall(look_up, chain, globals)
    if not ok or chain == "" then return {}, start end
    return members(value, separator == ":"), start
  end
  local names = util.extend(members(globals, false), KEYWORDS)
  local kernel = rawget(globals, "kernel")
  if in_braces and help.class_of(kernel) == "Kernel" then
    for _, axis in ipairs(kernel.space.axes) do
      table.insert(names, axis.name)
    end
  end
  return names, start
end

---@param names string[]
---@return string
local function in_columns(names)
  local width = 0
  for _, name in ipairs(names) do
    width = math.max(width, #name + 2)
  end
  local per_row = math.max(WIDTH // width, 1)
  local cells = {}
  for i = 1, math.min(#names, MOST_SHOWN) do
    local after = i % per_row == 0 and "\n" or (" "):rep(width - #names[i])
    cells[i] = util.printable(names[i]) .. after
  end
  local shown = table.concat(cells):match("^(.*%S)")
  local rest = #names > MOST_SHOWN and ("\n... and %d more"):format(#names - MOST_SHOWN) or ""
  return shown .. rest
end

---@param sorted string[] at least one
---@param known integer how many bytes they are known to share
---@return integer # how many bytes they all start with, stopping short of the middle of a character
local function shared_length(sorted, known)
  local first, last = sorted[1], sorted[#sorted]
  local shared = known
  while shared < #first and first:byte(shared + 1) == last:byte(shared + 1) do
    shared = shared + 1
  end
  while shared > known and first:find("^[\x80-\xBF]", shared + 1) do
    shared = shared - 1
  end
  return shared
end

---@param text string the entry, up to the cursor
---@param globals table
---@return string? insert
---@return string? choices to show, when nothing can be inserted
return function(text, globals)
  local is_line_blank = text:reverse():find("^[ \t]*\n") or not text:find("%S")
  if is_line_blank then return "  " end
  local names, start = candidates(text, globals)
  local fitting = {}
  for _, name in ipairs(names) do
    if name:sub(1, #start) == start then fitting[name] = true end
  end
  local sorted = util.sorted_keys(fitting)
  if not sorted[1] then return nil end
  local shared = shared_length(sorted, #start)
  if shared > #start then return sorted[1]:sub(#start + 1, shared) end
  return nil, sorted[2] and in_columns(sorted)
end
