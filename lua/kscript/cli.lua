-- The command line: runs a recipe, a line of Lua, the REPL or a worker, and returns the exit code. It loads each of
-- those only when it is wanted, since a worker must start quickly.
local cache = require("kscript.base.cache")
local core = require("kscript.core")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local log = require("kscript.base.log")
local util = require("kscript.base.util")

local WORKERS = {
  compile = "kscript.workers.compile_loop",
  gpu = "kscript.workers.gpu_loop",
  remote = "kscript.workers.remote_loop",
  graph = "kscript.external.graph",
}

local USAGE = [[
Usage: kscript RECIPE [options] [MODULE...]
       kscript -i [options] [MODULE...]   explore at a prompt; kscript alone does too
       kscript -e CODE                    run a line of Lua
       kscript --version

RECIPE is a Lua file, or the name of one of these. Each has its own --help.
]]

---@return string
local function usage()
  local shipped = require("kscript.api.recipe").shipped()
  local lines = util.map(util.sorted_keys(shipped), function(name)
    return ("  %-20s%s\n"):format(name, shipped[name]:match('about = "(.-)"') or "")
  end)
  return USAGE .. table.concat(lines)
end

---@param name string
---@param parent string its process id
---@param argument? string
local function run_worker(name, parent, argument)
  core.die_with_parent(math.floor(tonumber(parent) or 0))
  require(WORKERS[name])(argument)
end

---@param first? string a recipe, -i or -e
---@param rest string[] with that at 0
---@return integer
local function run_lua(first, rest)
  collectgarbage("generational") -- as the lua program has it; most of a run's tables are short-lived
  core.defer_interrupts(false)
  local _ <close> = cache.limiter()
  if not first or first == "-i" then
    rawset(_G, "arg", rest)
    return require("kscript.repl")()
  end
  local recipe = require("kscript.api.recipe")
  if first ~= "-e" then return recipe.run(first, rest) end
  rawset(_G, "ks", require("kscript"))
  return recipe.run_text(table.remove(rest, 1), "=(command line)", rest)
end

---@param args string[]
---@return integer
local function main(args)
  local first = args[1]
  local has_code = first == "-e" and args[2] ~= nil
  if first == "--worker" then
    run_worker(args[2], args[3], args[4])
  elseif first == "-h" or first == "--help" then
    io.write(usage())
  elseif first == "--version" then
    print("kscript " .. require("kscript.api.installation").version())
  elseif first and first:find("^%-") and first ~= "-i" and not has_code then
    io.stderr:write(usage())
    return errors.BAD_INPUT
  else
    return run_lua(first, table.move(args, 2, #args, 1, { [0] = first }))
  end
  return 0
end

---@param args string[]
---@return integer
return function(args)
  local ok, outcome = xpcall(main, errors.adopt_with_callers, args)
  if not ok then log.say("%s", outcome) end
  if core.interrupted() then return errors.INTERRUPTED end
  if not ok then return errors.code_of(outcome, errors.BAD_INPUT) end
  if files.is_stdout_lost() then
    log.say("cannot write the standard output; is the disk full?")
    return errors.BAD_INPUT
  end
  return outcome
end
