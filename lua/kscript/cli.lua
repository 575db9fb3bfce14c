-- The command line: runs a recipe, a line of Lua, the REPL or a worker, and returns the exit code.
local cache = require("kscript.base.cache")
local core = require("kscript.core")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local log = require("kscript.base.log")
local recipe = require("kscript.api.recipe")
local util = require("kscript.base.util")

local WORKERS = {
  compile = "kscript.workers.compile_loop",
  gpu = "kscript.workers.gpu_loop",
  remote = "kscript.workers.remote_loop",
  graph = "kscript.formats.lua.graph",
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
  local lines, shipped = { USAGE }, recipe.shipped()
  for _, name in ipairs(util.sorted_keys(shipped)) do
    lines[#lines + 1] = ("  %-20s%s\n"):format(name, shipped[name]:match('about = "(.-)"') or "")
  end
  return table.concat(lines)
end

---@param args string[]
---@return integer
local function main(args)
  local first, rest = args[1], table.move(args, 2, #args, 1, { [0] = args[1] })
  if first == "--worker" then
    core.die_with_parent(math.floor(tonumber(args[3]) or 0))
    require(WORKERS[args[2]])(args[4])
    return 0
  end
  if first == "-h" or first == "--help" then
    io.write(usage())
    return 0
  end
  if first == "--version" then
    print("kscript " .. require("kscript.api.installation").version())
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
  if first ~= "-e" then return recipe.run(first, rest) end
  rawset(_G, "ks", require("kscript"))
  return recipe.run_text(table.remove(rest, 1), "=(command line)", rest)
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
