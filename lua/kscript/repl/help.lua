-- help(). Its text is the comments of the stubs that editors read, and of the REPL's commands.
local Buffer = require("kscript.gpu.buffer")
local call = require("kscript.gpu.call")
local core = require("kscript.core")
local errors = require("kscript.base.errors")
local kernel_type = require("kscript.data.kernel")
local ks = require("kscript")
local Program = require("kscript.api.program")
local PublicRunner = require("kscript.api.runner")
local Space = require("kscript.data.space")
local util = require("kscript.base.util")

local help = {}

---A function or a field.
---@class ks.Topic
---@field name string
---@field usage string
---@field lines string[] the first says what it is

---@class ks.Page
---@field lines string[]
---@field members ks.Topic[]

local MOST_ALIGNED = 34 -- a longer usage does not push the other lines' text to the right

local OVERVIEW = [[
Type Lua. An expression is printed, and kept in _. Tab completes, and Ctrl-C stops a line.

%s

kernel, kernels  what open() and pick() chose
runner           what the commands measure with
ks               the whole API; help(ks) lists it. To start from nothing: ks.compile, ks.buffer, ks.time]]

---@param comments string[] the lines that start with ---, without that
---@param usage string
---@param name string
---@return ks.Topic
local function topic_of(comments, usage, name)
  local lines = {}
  for _, line in ipairs(comments) do
    local kind, rest = line:match("^@(%l+) (.*)")
    if not kind then
      table.insert(lines, line)
    elseif kind == "return" then
      table.insert(lines, "  returns " .. rest:gsub(" # ", ": "))
    elseif kind == "param" and not rest:find("^[%l_]+ ks%.Commands") then
      table.insert(lines, "  " .. rest:gsub(" # ", ": "))
    end
  end
  return { name = name, usage = usage, lines = lines }
end

---@param text string Lua with LuaCATS comments
---@param pages table<string, ks.Page> receives one for each class, and for each table of functions
local function read(text, pages)
  local comments = {}
  local page
  for line in text:gmatch("([^\n]*)\n") do
    local class = line:match("^%-%-%-@class ks%.(%w+)")
    local field = line:match("^%-%-%-@field ([%w_]+)")
    local owner, separator, name, params = line:match("^function (%w+)([.:])([%w_]+)%((.-)%)")
    if class then
      page = { lines = topic_of(comments, "", "").lines, members = {} }
      pages[class] = page
    elseif field and page then
      table.insert(page.members, { name = field, usage = field, lines = { line:match(" # (.*)") or "" } })
    elseif owner then
      pages[owner] = pages[owner] or { lines = {}, members = {} }
      local prefix = owner == "verbs" and "" or owner:lower() .. separator
      if owner == "verbs" then params = params:gsub("^[%l_]+,? ?", "") end
      table.insert(pages[owner].members, topic_of(comments, ("%s%s(%s)"):format(prefix, name, params), name))
    end
    comments = line:find("^%-%-%-") and util.extend(comments, { line:sub(4) }) or {}
  end
end

---@return table<string, ks.Page> # by class; `ks` and `verbs` too
help.pages = util.once(function()
  local pages = {}
  read(core.embedded("editor/")["kscript.lua"], pages)
  read(core.embedded("lua/kscript/repl/")["commands.lua"], pages)
  pages.Commands = nil
  return pages
end)

---@type table<function, string>
local command_names = setmetatable({}, { __mode = "k" })

---Tells help() which command a function is.
---@param name string
---@param f function
---@return function f
function help.named(name, f)
  command_names[f] = name
  return f
end

---@param value any
---@return string? # the name of its class in the stubs, if it is one of kscript's objects
function help.class_of(value)
  if rawequal(value, ks) then return "ks" end
  local meta = getmetatable(value)
  local name = type(meta) == "table" and type(meta.__name) == "string" and meta.__name:match("^kscript%.(%a+)$")
  if name then return name:sub(1, 1):upper() .. name:sub(2) end
  if type(value) ~= "table" then return nil end
  -- These are plain data, and are known by their fields.
  local fields = util.merge(value)
  if fields.status and fields.config and fields.score then return "Result" end
  if fields.outcome and fields.kernel and fields.results then return "Verdict" end
  if fields.sm_count and fields.arch then return "Device" end
  if fields.time_us and fields.samples and fields.timer then return "Timed" end
end

---@param page ks.Page
---@return string # a line for each member
local function listing(page)
  local width = 0
  for _, topic in ipairs(page.members) do
    if #topic.usage <= MOST_ALIGNED then width = math.max(width, #topic.usage) end
  end
  return table.concat(util.map(page.members, function(topic)
    return (("%s%s  %s"):format(topic.usage, (" "):rep(width - #topic.usage), topic.lines[1] or ""):gsub(" +$", ""))
  end), "\n")
end

---@param page ks.Page
---@return string
local function text_of(page)
  return table.concat(util.extend(util.plain(page.lines), { "", listing(page) }), "\n")
end

---@param owner string? any if nil
---@param name string
---@return string?
local function topics_named(owner, name)
  local found = {}
  for _, key in ipairs(util.sorted_keys(help.pages())) do
    local is_owner = not owner or owner:lower() == key:lower()
    for _, topic in ipairs(help.pages()[key].members) do
      if is_owner and topic.name == name then
        local is_field = topic.usage == topic.name
        local usage = is_field and key:lower() .. "." .. name or topic.usage
        table.insert(found, usage .. "\n  " .. table.concat(topic.lines, "\n  "))
      end
    end
  end
  return found[1] and table.concat(found, "\n\n")
end

---@return table<string, table> # the tables that hold each class's methods
local function method_tables()
  local tables = { ks = ks, Kernel = kernel_type.methods, Runner = PublicRunner, Space = Space, Buffer = Buffer,
    Program = Program, Function = Program.Function, Arguments = call.Arguments }
  for _, class in ipairs({ "Stream", "Event", "Graph", "Model" }) do
    tables[class] = debug.getregistry()["kscript." .. class:lower()].__index
  end
  return tables
end

---@param f function
---@return string?
function help.of_function(f)
  if command_names[f] then return topics_named("verbs", command_names[f]) end
  for class, methods in pairs(method_tables()) do
    for name, method in pairs(methods) do
      local text = method == f and topics_named(class, name)
      if text then return text end
    end
  end
end

---@param text string such as "time", "ks.time", "runner:measure" or "buffer"
---@return string
local function of_name(text)
  local owner, name = text:match("^(%w+)[.:]([%w_]+)$")
  local parts = { topics_named(owner, name or text) }
  local known = {}
  for _, key in ipairs(util.sorted_keys(help.pages())) do
    if key:lower() == text:lower() then table.insert(parts, text_of(help.pages()[key])) end
    for _, topic in ipairs(help.pages()[key].members) do
      table.insert(known, topic.name)
    end
  end
  if parts[1] then return table.concat(parts, "\n\n") end
  local guess = errors.suggest(name or text, known)
  return errors.input("there is no help on '%s'; %s", text,
    guess:find("^did") and guess or "help() lists what there is")
end

---@param thing? any
---@return string
function help.of(thing)
  if thing == nil then return OVERVIEW:format(listing(help.pages().verbs)) end
  if type(thing) == "string" then return of_name(thing) end
  local page = help.pages()[help.class_of(thing)]
  if page then return text_of(page) end
  local text = type(thing) == "function" and help.of_function(thing)
  return text or ("a Lua %s, which kscript has no help on"):format(type(thing))
end

return help
