-- Finds a strategy by its name or its file.
local core = require("kscript.core")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local util = require("kscript.base.util")

local strategy = {}

strategy.DEFAULT = "model"

---@return table<string, { text: string, path: string }> # by name
local function shipped()
  local found = {}
  for file, text in pairs(core.embedded("lua/kscript/strategies/")) do
    found[file:gsub("%.lua$", "")] = { text = text, path = "lua/kscript/strategies/" .. file }
  end
  local recipe = "coordinate_descent.lua"
  found.coordinate_descent = { text = core.embedded("recipes/")[recipe], path = "recipes/" .. recipe }
  return found
end

---@return string[]
function strategy.names()
  return util.sorted_keys(shipped())
end

---@param path string
---@return { text: string, path: string }
local function read_file(path)
  if not files.is_file(path) then
    errors.input("there is no strategy or file %s; %s", path, errors.suggest(path, strategy.names()))
  end
  local text, reason = files.read_text(path)
  return { text = text or errors.input("cannot read %s", reason), path = path }
end

---@param name? string|function
---@return fun(search: ks.Search)
function strategy.load(name)
  if type(name) == "function" then return name end
  name = tostring(name or strategy.DEFAULT)
  local source = shipped()[name] or read_file(name)
  -- With no `arg`, a file that is also a recipe knows that only its strategy is wanted.
  local run = errors.guard(errors.load(source.text, source.path, { arg = false }))
  if type(run) ~= "function" then errors.input("%s must end with return function(search) ... end", name) end
  return run
end

return strategy
