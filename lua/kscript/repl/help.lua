-- help(). Its text is the comments of the stubs that editors read, and of the REPL's commands.
local core = require("kscript.core")
local errors = require("kscript.base.errors")
local ks = require("kscript")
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
    if not kind or (kind == "param" or kind == "return") and not rest:find("^[%l_]+ ks%.Commands") then
      local indent = kind == "return" and "  returns " or "  "
      table.insert(lines, kind and indent .. rest:gsub(" # ", ": ") or line)
    end
  end
  return { name = name, usage = usage, lines = lines }
end

---@param text string Lua with LuaCATS comments
---@param pages table<string, ks.Page> receives one for each class, and for each table of functions
local function read(text, pages)
  local comments, page = {}, nil
  for line in text:gmatch("([^\n]*)\n") do
    local class, field = line:match("^%-%-%-@class ks%.(%w+)"), line:match("^%-%-%-@field ([%w_]+)")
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
  return fields.status and fields.config and fields.score and "Result"
    or fields.outcome and fields.kernel and fields.results and "Verdict"
    or fields.sm_count and fields.arch and "Device"
    or fields.time_us and fields.samples and fields.timer and "Timed"
    or nil
end

---@param page ks.Page
---@return string # a line for each member
local function listing(page)
  local width = 0
  for _, topic in ipairs(page.members) do
    width = #topic.usage <= 34 and math.max(width, #topic.usage) or width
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
    for _, topic in ipairs((owner or key):lower() == key:lower() and help.pages()[key].members or {}) do
      local usage = topic.usage == topic.name and key:lower() .. "." .. name or topic.usage
      found[#found + 1] = topic.name == name and usage .. "\n  " .. table.concat(topic.lines, "\n  ") or nil
    end
  end
  return found[1] and table.concat(found, "\n\n")
end

---The tables that hold each class's methods. Those of a kernel are reached only through one.
---@return table<string, table>
local function method_tables()
  local tables = { ks = ks, Kernel = require("kscript.data.kernel").methods, Runner = require("kscript.api.runner"),
    Space = require("kscript.data.space"), Buffer = require("kscript.gpu.buffer") }
  tables.Program = require("kscript.api.program")
  tables.Function, tables.Arguments = tables.Program.Function, require("kscript.gpu.call").Arguments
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
  local parts, known = { topics_named(owner, name or text) }, {}
  for _, key in ipairs(util.sorted_keys(help.pages())) do
    parts[#parts + 1] = key:lower() == text:lower() and text_of(help.pages()[key]) or nil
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
  return page and text_of(page) or type(thing) == "function" and help.of_function(thing)
    or ("a Lua %s, which kscript has no help on"):format(type(thing))
end

return help
