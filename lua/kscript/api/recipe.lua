-- Finds and runs recipes.
local claims = require("kscript.base.claims")
local command_line = require("kscript.api.command_line")
local core = require("kscript.core")
local Definition = require("kscript.formats.lua.definition")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local log = require("kscript.base.log")
local util = require("kscript.base.util")

local recipe = {}

---@return table<string, string> # the shipped recipes' text, by name
function recipe.shipped()
  local found = {}
  for file, text in pairs(core.embedded("recipes/")) do
    found[file:gsub("%.lua$", "")] = text
  end
  return found
end

---A bare name is a shipped recipe first, so a file in the current folder is never run by accident.
---@param name string
---@return string text
---@return string path
local function find(name)
  local shipped = recipe.shipped()
  if shipped[name] then return shipped[name], "recipes/" .. name .. ".lua" end
  if files.is_folder(name) then
    errors.input("%s is a folder; name a recipe first: kscript sweep_configs %s", name, name)
  end
  local text, reason = files.read_text(name)
  if text then return text:gsub("^#", "--"), name end
  if files.is_file(name) then errors.input("cannot read %s", reason) end
  local stem = name:gsub("^recipes/", ""):gsub("%.lua$", "")
  if shipped[stem] then return shipped[stem], "recipes/" .. stem .. ".lua" end
  local suggestion = errors.suggest(stem, util.sorted_keys(shipped))
  error(errors.new(errors.BAD_INPUT, "there is no recipe %s; %s", name, suggestion))
end

---@param text string
---@param chunk_name string
---@param args string[] with the recipe's name at 0
---@return integer code
---@return any result the second value that it returned
function recipe.run_text(text, chunk_name, args)
  local chunk, syntax_error = load(text, chunk_name, "t")
  if not chunk then return errors.input("%s", syntax_error) end
  rawset(_G, "arg", args)
  local returned, result = chunk(table.unpack(args))
  if type(returned) == "table" and getmetatable(returned[1] or returned) == Definition then
    errors.input("%s is a module; name a recipe first: kscript sweep_configs %s", args[0], args[0])
  end
  if returned == false then return errors.FAILED, result end
  return util.whole(returned) or 0, result
end

---@param name string
---@param args string[]
---@return integer code
---@return any result
function recipe.run(name, args)
  local text, path = find(name)
  return recipe.run_text(text, "@" .. path, util.merge(args, { [0] = name }))
end

---Runs one recipe from another, as if it were a command of its own: an error is printed, and becomes the exit code.
---@param name string
---@param args? string[]
---@return integer code
---@return any result the second value that it returned
function recipe.call(name, args)
  if type(name) ~= "string" or not util.is_list(args or {}) then
    errors.blame("ks.recipe takes a recipe's name and a list of its arguments")
  end
  local _ <close> = claims.nested()
  local _ <close> = command_line.nested()
  local ok, outcome, result = xpcall(recipe.run, errors.adopt_with_callers, name, util.map(args or {}, tostring))
  if ok then return outcome, result end
  log.say("%s", outcome)
  return errors.code_of(outcome, errors.BAD_INPUT)
end

return recipe
