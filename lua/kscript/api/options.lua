-- A recipe's command line: its own options, and those that every recipe shares.
local argparse = require("argparse")
local claims = require("kscript.base.claims")
local config = require("kscript.data.config")
local destinations = require("kscript.base.destinations")
local errors = require("kscript.base.errors")
local settings = require("kscript.runner.settings")
local shapes = require("kscript.data.shapes")
local Store = require("kscript.store")
local strategy = require("kscript.search.strategy")
local util = require("kscript.base.util")
local watchdog = require("kscript.base.watchdog")

local options = {}

---What the command line says of how modules are read, which ks.open applies unless it is told otherwise.
---@type { shape: table<string, any>?, trace: string? }
options.reading = {}

---The files that the command line asks for, by option.
---@type table<string, ks.Destination>
options.writing = {}

---@class ks.Option
---@field [1] string "--name"
---@field [2] string what it does
---@field type? "flag"|"string"|"number"|"integer"
---@field choices? string[]
---@field default? any
---@field min? number
---@field many? boolean it can be given several times, and makes a list
---@field value? string what to call its value in the help
---@field writes? boolean it names a file to write, which is refused at once if that cannot be done
---@field kind? string with `writes`, the only kind of file that it may replace

---@type ks.Option[]
local SHARED = {
  { "--kernel", "only kernels whose name or key contains this", value = "TEXT" },
  { "--shape", "sizes to run at, as rows=512,4096 or rows=1..16384", value = "NAME=SIZES", many = true },
  { "--trace", "weigh kernels by their calls in this --json file of a trace", value = "FILE" },
  { "--json", "also write the results there", value = "FILE", writes = true, kind = "json" },
  { "--csv", "also write the results there", value = "FILE", writes = true, kind = "csv" },
  { "--html", "also write a page with plots there", value = "FILE", writes = true, kind = "html" },
  { "--t4", "also write the results there, in the T4 format", value = "FILE", writes = true, kind = "t4" },
  { "--compile-only", "compile and report registers, spills and shared memory; needs no GPU", type = "flag" },
  { "--arch", "compile for this, such as sm_90 (default: the GPU's)", value = "ARCH" },
  { "--timer", "where times come from (default: cupti)", choices = settings.TIMERS },
  { "--cache", "the state of L2 before each sample (default: cold)", choices = settings.CACHES },
  { "--precision", "sample until the median is known to this share (default: 0.012)", type = "number" },
  { "--timeout", "the limit for running one config (default: 10)", type = "number", value = "S" },
  { "--compile-timeout", "the limit for compiling one config (default: 120)", type = "number", value = "S" },
  { "--time-limit", "the limit for the whole run", type = "number", value = "S" },
  { "--jobs", "compile workers (default: one a core)", type = "integer" },
  { "--devices", "the GPUs, as CUDA numbers them (default: 0)", value = "N,N" },
  { "--ray", "run the workers on this Ray cluster, such as auto or HOST:6379", value = "ADDRESS" },
  { "--gpu", "the model to measure on, or with --cache-only to look up (default: the first's)", value = "NAME" },
  { "--store", "keep times in this file (default: store.sqlite, in the cache's folder)", value = "FILE" },
  { "--refresh", "measure again what the store has, and replace it", type = "flag" },
  { "--cache-only", "measure nothing, and fail on what the store lacks", type = "flag" },
  { "--bitwise", "reject a config unless its output is the default's to the bit", type = "flag" },
  { "--sanitize", "run each pick under compute-sanitizer, and reject one that fails", type = "flag" },
  { "--seed", "for choosing configs at random", type = "integer", default = 0 },
  { "--strategy", "a .lua file, or one of " .. table.concat(strategy.names(), ", "), value = "NAME",
    default = strategy.DEFAULT },
  { "--budget", "distinct configs to try for each kernel (default: the strategy decides)", type = "integer", min = 1 },
  { "--set", "a setting of the strategy", value = "KEY=VALUE", many = true },
}

local KEYS = { 1, 2, "type", "choices", "default", "min", "value", "many", "writes", "kind" }
local MODULES = { "MODULE...", "a folder with module.lua, Inductor's output, or a results file" }

---@param option ks.Option
---@return fun(text: string): any, string?
local function converter(option)
  return function(text)
    local value = tonumber(text)
    value = option.type == "integer" and util.whole(value) or option.type == "number" and value or nil
    if value and value >= (option.min or -math.huge) then return value end
    local wanted = option.type == "integer" and "a whole number" or "a number"
    return nil, ("%s must be %s%s, not '%s'"):format(
      option[1], wanted, option.min and " from " .. option.min or "", text
    )
  end
end

---@param parser any
---@param option ks.Option
---@return any
local function declare(parser, option)
  errors.check_keys(util.merge(option), KEYS, "an option")
  if option.type == "flag" then return parser:flag(option[1], option[2]) end
  local default = option.default ~= nil and (" (default: %s)"):format(option.default) or ""
  local declared = parser:option(option[1], (option[2] or "") .. default)
  if option.many then declared:count("*") end
  if option.choices then return declared:choices(option.choices) end
  local numeric = option.type == "number" or option.type == "integer"
  if numeric then declared:convert(converter(option)) end
  return declared:argname(option.value or numeric and "N" or "TEXT")
end

---@param text? string
---@return integer[]
local function devices_of(text)
  return util.map(text and util.split(text, ",") or {}, function(word)
    return word:find("^%d+$") and util.whole(tonumber(word))
      or errors.input("--devices must be a number, or several as in 0,1, not '%s'", text)
  end)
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

---@class ks.Options: { [integer]: ks.Option }
---@field about? string
---@field without? string[]
---@field only? string[]
---@field arguments? string[]
---@field command? string an example of what must follow --
---@field format? string the `format` of what --json writes, so that a file with another is refused at once

---@param spec ks.Options
---@return ks.Option[] # those that the recipe has neither left out nor declared for itself
local function shared_with(spec)
  local taken = util.extend(util.map(spec, function(option)
    return option[1]
  end), spec.without or {})
  return util.filter(SHARED, function(option)
    return not util.find(taken, option[1]) and (not spec.only or util.find(spec.only, option[1]))
  end)
end

---@param spec ks.Options
---@return any parser
local function make_parser(spec)
  local name = "kscript " .. (arg[0] or "")
  local shown, meaning = table.unpack(spec.arguments or MODULES)
  local usage = ("Usage: %s [options]%s%s"):format(name, shown and " " .. shown or "",
    spec.command and " -- COMMAND" or "")
  local parser = argparse(name, spec.about):usage(usage):help_max_width(100)
  if shown then parser:argument("modules", meaning):args("*"):argname(shown) end
  local function declare_all(list)
    return table.unpack(util.map(list, function(option)
      return declare(parser, option)
    end))
  end
  if spec[1] then parser:group("This recipe's options", declare_all(spec)) end
  if shared_with(spec)[1] then parser:group("Shared options", declare_all(shared_with(spec))) end
  return parser
end

---@param shared table the values of the shared options
---@param written ks.Destination[]
local function check_files(shared, written)
  Store.claim(shared.store or Store.default_path())
  if shared.trace then claims.input(shared.trace) end
  destinations.check(written)
  options.writing = {}
  for _, destination in ipairs(written) do
    options.writing[destination.option] = destination
  end
end

---Parses the recipe's arguments. Options are named with _ for -.
---@param spec? ks.Options
---@return table # also `modules`, `command` (what follows --), `runner`, `search` and `output`
function options.parse(spec)
  spec = spec or {}
  local split = util.find(arg, "--") or #arg + 1
  local ok, parsed = make_parser(spec):pparse(table.move(arg, 1, split - 1, 1, {}))
  if spec.command and not arg[split + 1] then
    errors.input("give the command to run after --, as in: kscript %s %s", arg[0], spec.command)
  end
  if not ok then errors.input("%s; see --help", parsed:gsub("\n", " ")) end
  local shared = {}
  local written = {}
  for _, option in ipairs(util.extend(shared_with(spec), spec)) do
    local name = option[1]:gsub("^%-+", ""):gsub("%-", "_")
    if parsed[name] == nil then parsed[name] = option.default end
    if util.find(SHARED, option) then shared[name] = parsed[name] end
    if option.writes and parsed[name] then
      local kind = option.kind == "json" and spec.format or option.kind
      table.insert(written, { option = option[1], path = parsed[name], kind = kind })
    end
  end
  parsed.command, parsed.runner = table.move(arg, split + 1, #arg, 1, {}), {}
  for _, name in ipairs(settings.NAMES) do
    parsed.runner[name] = shared[name]
  end
  local devices = devices_of(shared.devices)
  parsed.runner.device, parsed.runner.devices = devices[1], devices[2] and devices
  parsed.runner.floors = shared.html and true
  options.reading = { shape = shared.shape and shapes.parse(shared.shape), trace = shared.trace }
  parsed.output = { json = shared.json, csv = shared.csv, html = shared.html, t4 = shared.t4 }
  if parsed.search == nil then
    parsed.search = { budget = shared.budget, seed = shared.seed, options = values_of(shared.set or {}) }
  end
  settings.resolve(parsed.runner)
  watchdog.limit_reading(shared.time_limit)
  check_files(shared, written)
  return parsed
end

return options
