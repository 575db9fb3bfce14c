-- The command line: runs a recipe, a line of Lua, the REPL or a worker, and returns the exit code.
local cache = require("kscript.cache")
local core = require("kscript.core")
local errors = require("kscript.errors")
local files = require("kscript.files")
local log = require("kscript.log")
local util = require("kscript.util")

local USAGE = [[
Usage: kscript RECIPE [options] [MODULE...]
       kscript -i [options] [MODULE...]   explore at a prompt; kscript alone does too
       kscript -e CODE                    run a line of Lua
       kscript --version

RECIPE is a Lua file, or the name of one of these. Each has its own --help.
]]

---@return table<string, string> # the shipped recipes' text, by name
local function recipes()
  local found = {}
  for file, text in pairs(core.embedded("recipes/")) do
    found[file:gsub("%.lua$", "")] = text
  end
  return found
end

---@return string
local function usage()
  local lines, shipped = { USAGE }, recipes()
  for _, name in ipairs(util.sorted_keys(shipped)) do
    lines[#lines + 1] = ("  %-20s%s\n"):format(name, shipped[name]:match('about = "(.-)"') or "")
  end
  return table.concat(lines)
end

---A bare name is a shipped recipe first, so a file in the current folder is never run by accident.
---@param name string
---@return string text
---@return string path
local function find_recipe(name)
  local shipped = recipes()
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
---@param args string[]
---@return any # what it returns
local function run(text, chunk_name, args)
  local chunk, syntax_error = load(text, chunk_name, "t")
  if not chunk then return errors.input("%s", syntax_error) end
  rawset(_G, "arg", args)
  return chunk(table.unpack(args))
end

---@param args string[]
---@return integer
local function main(args)
  local first, rest = args[1], table.move(args, 2, #args, 1, { [0] = args[1] })
  if first == "--worker" then
    core.die_with_parent(math.floor(tonumber(args[3]) or 0))
    require("kscript.workers." .. args[2])(args[4])
    return 0
  end
  if first == "-h" or first == "--help" then
    io.write(usage())
    return 0
  end
  if first == "--version" then
    print("kscript " .. require("kscript.installation").version())
    return 0
  end
  if first and first:find("^%-") and first ~= "-i" and not (first == "-e" and args[2]) then
    io.stderr:write(usage())
    return errors.BAD_INPUT
  end
  collectgarbage("generational") -- as the lua program has it; most of a run's tables are short-lived
  core.defer_interrupts(false)
  local _ <close> = cache.limiter()
  if not first or first == "-i" then
    rawset(_G, "arg", rest)
    return require("kscript.repl")()
  end
  local returned
  if first == "-e" then
    rawset(_G, "ks", require("kscript"))
    returned = run(table.remove(rest, 1), "=(command line)", rest)
  else
    local text, path = find_recipe(first)
    returned = run(text, "@" .. path, rest)
  end
  if type(returned) == "table" and getmetatable(returned[1] or returned) == require("kscript.module.definition") then
    errors.input("%s is a module; name a recipe first: kscript sweep_configs %s", first, first)
  end
  return returned == false and errors.FAILED or util.whole(returned) or 0
end

---@param args string[]
---@return integer
return function(args)
  local ok, outcome = xpcall(main, errors.adopt_with_callers, args)
  if not ok then log.say("%s", outcome) end
  if core.interrupted() then return errors.INTERRUPTED end
  if ok and files.is_stdout_lost() then
    log.say("cannot write the standard output; is the disk full?")
    return errors.BAD_INPUT
  end
  return ok and outcome or errors.code_of(outcome, errors.BAD_INPUT)
end
