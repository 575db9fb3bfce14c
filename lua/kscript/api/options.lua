-- A recipe's command line: its own options, and those that every recipe shares.
local argparse = require("argparse")
local claims = require("kscript.base.claims")
local command_line = require("kscript.api.command_line")
local config = require("kscript.data.config")
local destinations = require("kscript.base.destinations")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local formats = require("kscript.formats")
local settings = require("kscript.runner.settings")
local shapes = require("kscript.data.shapes")
local SHARED = require("kscript.api.shared_options")
local Stopwatch = require("kscript.base.stopwatch")
local Store = require("kscript.store")
local util = require("kscript.base.util")

local options = {}

local KEYS = { 1, 2, "type", "choices", "default", "min", "value", "many", "writes", "kind" }

---@class ks.Options: { [integer]: ks.Option }
---@field about? string
---@field without? string[]
---@field only? string[]
---@field arguments? string[]
---@field command? string an example of what must follow --
---@field format? string the `format` of what --json writes, so that a file with another is refused at once

---A shared option under one of its names.
---@class ks.OfferedOption: ks.Option
---@field is_hidden? boolean from the help
---@field key string its value's name among the shared ones

---@param flag string such as "--time-limit"
---@return string # such as "time_limit"
local function key_of(flag)
  return (flag:gsub("^%-+", ""):gsub("%-", "_"))
end

---@param option ks.Option
---@return fun(text: string): any, string?
local function converter(option)
  local is_whole = option.type == "integer"
  local wanted = is_whole and "a whole number" or "a number"
  if option.min then wanted = wanted .. " from " .. option.min end
  return function(text)
    local value = tonumber(text)
    if is_whole then value = util.whole(value) end
    if value and value >= (option.min or -math.huge) then return value end
    return nil, ("%s must be %s, not '%s'"):format(option[1], wanted, text)
  end
end

---@param parser any
---@param option ks.Option
---@return any
local function declare(parser, option)
  if option.type == "flag" then return parser:flag(option[1], option[2]) end
  local help = option[2] or ""
  if option.default ~= nil then help = ("%s (default: %s)"):format(help, option.default) end
  local declared = parser:option(option[1], help)
  if option.many then declared:count("*") end
  if option.choices then return declared:choices(option.choices) end
  local is_numeric = option.type == "number" or option.type == "integer"
  if is_numeric then declared:convert(converter(option)) end
  return declared:argname(option.value or (is_numeric and "N" or "TEXT"))
end

---@param list string[]
---@param option ks.Option
---@return boolean # whether it is listed, under either name
local function is_in(list, option)
  return util.find(list, option[1]) ~= nil or util.find(list, option.older) ~= nil
end

---@param spec ks.Options
---@return ks.OfferedOption[] # the shared ones that the recipe has neither left out nor declared for itself
local function shared_with(spec)
  local own = util.map(spec, function(option)
    return option[1]
  end)
  local offered = {}
  for _, option in ipairs(SHARED) do
    local is_left_out = is_in(spec.without or {}, option) or spec.only and not is_in(spec.only, option)
    if not is_left_out and not util.find(own, option.older) then
      local flags = util.filter({ option[1], option.older }, function(flag)
        return not util.find(own, flag)
      end)
      for i, flag in ipairs(flags) do
        table.insert(offered, util.merge(option, { flag, key = key_of(flag), is_hidden = i > 1 }))
      end
    end
  end
  return offered
end

---@param spec ks.Options
---@param offered ks.OfferedOption[]
---@return any parser
local function make_parser(spec, offered)
  local name = "kscript " .. (arg[0] or "")
  local shown, meaning = table.unpack(spec.arguments or { "MODULE...", formats.choices() })
  local usage = ("Usage: %s [options]"):format(name)
  if shown then usage = usage .. " " .. shown end
  if spec.command then usage = usage .. " -- COMMAND" end
  local parser = argparse(name, spec.about):usage(usage):help_max_width(100)
  if shown then parser:argument("modules", meaning):args("*"):argname(shown) end
  local own = util.map(spec, function(option)
    errors.check_keys(util.merge(option), KEYS, "an option")
    return declare(parser, option)
  end)
  if own[1] then parser:group("This recipe's options", table.unpack(own)) end
  local shared = util.map(offered, function(option)
    return declare(parser, option):hidden(option.is_hidden)
  end)
  if shared[1] then parser:group("Shared options", table.unpack(shared)) end
  return parser
end

---@param text? string
---@return integer[]
local function devices_of(text)
  if not text then return {} end
  return util.map(util.split(text, ","), function(word)
    local number = word:find("^%d+$") and util.whole(tonumber(word))
    return number or errors.input("--devices must be a number, or several as in 0,1, not '%s'", text)
  end)
end

---@param given string[] each is a file, or names with commas between them
---@return string[]?
local function metrics_of(given)
  local names = {}
  for _, text in ipairs(given) do
    util.extend(names, files.is_file(text) and { text } or util.split(text, ","))
  end
  if names[1] then return names end
end

---@param assignments string[]
---@return table<string, ks.Value>
local function values_of(assignments)
  local values = {}
  for _, text in ipairs(assignments) do
    local name, value = text:match("^([^=]+)=(.*)$")
    if not name then errors.input("--set takes KEY=VALUE, not '%s'", text) end
    values[name] = config.value_of(value)
  end
  return values
end

-- A recipe may read or set a runner's option by its older name.
local WITH_OLDER_NAMES = {
  __index = function(runner, name)
    return rawget(runner, settings.OLDER_NAMES[name])
  end,
  __newindex = function(runner, name, value)
    rawset(runner, settings.OLDER_NAMES[name] or name, value)
  end,
}

---@param shared table the values of the shared options
---@return table # for ks.runner
local function runner_options(shared)
  local runner = {}
  for _, name in ipairs(settings.NAMES) do
    runner[name] = shared[name]
  end
  local devices = devices_of(shared.devices)
  runner.device = devices[1]
  runner.devices = devices[2] and devices
  runner.floors = shared.html and true
  runner.measure = metrics_of(shared.measure or {})
  settings.metrics(settings.resolve(runner)) -- so that a mistake is found before any module is read
  return setmetatable(runner, WITH_OLDER_NAMES)
end

---@param offered ks.OfferedOption[]
---@param parsed table which gets their defaults, and each value under all of its names
---@return table # their values, by their present names
local function shared_values(offered, parsed)
  local given = {}
  for _, option in ipairs(offered) do
    if parsed[option.key] == nil then parsed[option.key] = option.default end
    given[option.key] = parsed[option.key]
  end
  local shared = settings.with_present_names(given)
  for _, option in ipairs(offered) do
    parsed[option.key] = shared[settings.OLDER_NAMES[option.key] or option.key]
  end
  return shared
end

---@param spec ks.Options
---@param all ks.Option[]
---@param parsed table
---@return ks.Destination[]
local function destinations_of(spec, all, parsed)
  local written = {}
  for _, option in ipairs(all) do
    local path = parsed[key_of(option[1])]
    if option.writes and path then
      local kind = option.kind == "json" and spec.format or option.kind
      table.insert(written, { option = option[1], path = path, kind = kind })
    end
  end
  return written
end

---@param shared table the values of the shared options
---@param written ks.Destination[]
local function apply(shared, written)
  local given = { trace = shared.trace, compiler = shared.compiler, writing = {} }
  given.shape = shared.shape and shapes.parse(shared.shape)
  given.deadline = Stopwatch.now() + (shared.time_limit or math.huge)
  Store.claim(shared.store or Store.default_path())
  if shared.trace then claims.input(shared.trace) end
  destinations.check(written)
  for _, destination in ipairs(written) do
    given.writing[destination.option] = destination
  end
  command_line.set(given)
end

---Parses the recipe's arguments. Options are named with _ for -.
---@param spec? ks.Options
---@return table # also `modules`, `command` (what follows --), `runner`, `search` and `output`
function options.parse(spec)
  spec = spec or {}
  local offered = shared_with(spec)
  local split = util.find(arg, "--") or #arg + 1
  local ok, parsed = make_parser(spec, offered):pparse(table.move(arg, 1, split - 1, 1, {}))
  if spec.command and not arg[split + 1] then
    errors.input("give the command to run after --, as in: kscript %s %s", arg[0], spec.command)
  end
  if not ok then errors.input("%s; see --help", parsed:gsub("\n", " ")) end
  for _, option in ipairs(spec) do
    local key = key_of(option[1])
    if parsed[key] == nil then parsed[key] = option.default end
  end
  local shared = shared_values(offered, parsed)
  local written = destinations_of(spec, util.extend(util.merge(offered), spec), parsed)
  parsed.command = table.move(arg, split + 1, #arg, 1, {})
  parsed.runner = runner_options(shared)
  parsed.output = { json = shared.json, csv = shared.csv, html = shared.html, t4 = shared.t4 }
  if parsed.search == nil then
    parsed.search = { budget = shared.budget, seed = shared.seed, options = values_of(shared.set or {}) }
  end
  apply(shared, written)
  return parsed
end

return options
