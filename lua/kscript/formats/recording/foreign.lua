-- Reads other tuners' recordings: Kernel Tuner's caches, and T4 results.
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local json = require("kscript.json")
local log = require("kscript.base.log")
local rules = require("kscript.base.rules")
local t4 = require("kscript.report.t4")
local util = require("kscript.base.util")

local foreign = {}

local a, optional, text = rules.a, rules.optional, rules.text

---@param value any
---@return boolean # T4's schema asks for a number, and some tuners write a boolean
local function is_correctness(value)
  return type(value) == "number" or type(value) == "boolean"
end

-- The keys of the objects that hold configs, in which a null is a param's value.
foreign.NULLABLE = { cache = true, configuration = true, default_config = true }

local CACHE = { cache = a("table"), tune_params_keys = rules.list_of(a("string")), device_name = text,
  kernel_name = text, default_config = optional(a("table")) }
local T4 = { results = rules.list_of(a("table")), metadata = optional(a("table")) }
local T4_METADATA = { timeunit = text, device_name = text, kernel_name = text, default_config = optional(a("table")) }
local T4_RESULT = { configuration = a("table"), invalidity = a("string"), times = optional(a("table")),
  measurements = optional(rules.list_of(a("table"))), correctness = optional(is_correctness) }

local OLD_FAILURE_MS = 1e20 -- what older versions of Kernel Tuner wrote for a config that failed
-- Kernel Tuner's names for failures, and T4's.
local INVALIDITIES = { CompilationFailedConfig = "compile", InvalidConfig = "constraints",
  RuntimeFailedConfig = "runtime", ErrorConfig = "runtime" }
-- By the start of the unit's name, since published files spell it in several ways.
local MICROSECONDS = { { "^mil", 1e3 }, { "^ms", 1e3 }, { "^mic", 1 }, { "^us", 1 }, { "^nano", 1e-3 }, { "^ns", 1e-3 },
  { "^s$", 1e6 }, { "^sec", 1e6 } }
local MICRO_SIGN, GREEK_MU = "\u{B5}", "\u{3BC}"

---@param source table
---@param names? table<string, any> those to take; all without it
---@return ks.Config # with a list, such as a tuple of sizes, as its text, and null as the None that Python compiled
local function config_of(source, names)
  local c = {}
  for name in pairs(names or source) do
    local value = source[name]
    if value == json.null then value = "None" end
    c[name] = type(value) == "table" and json.encode(value) or value
  end
  return c
end

---@param c ks.Config
---@param time any
---@param unit number microseconds
---@param invalidity string as T4 names it
---@param reason? string
---@param where string
---@return table? # nil for a config that is not in the space
local function outcome_of(c, time, unit, invalidity, reason, where)
  -- Text stands for a failure, which this would pass for.
  if type(time) == "string" and tonumber(time) then errors.input('%s: the time "%s" is in quotes', where, time) end
  if invalidity == "constraints" then return nil end
  if invalidity == "correct" and type(time) == "number" and time > 0 and time < OLD_FAILURE_MS then
    return { config = c, status = "ok", time_us = time * unit }
  end
  local status = t4.STATUSES[invalidity] or "launch_error"
  return { config = c, status = status, message = "recorded as failed: " .. (reason or invalidity) }
end

---Neither format says whether an objective is to be high or low, so only time can rank.
---@param file string
---@param objectives table<string, boolean> the names of what it was tuned for
---@param outcomes table[]
---@return string? # a note, if that is not time alone
local function check_objectives(file, objectives, outcomes)
  local names = util.sorted_keys(objectives)
  local others = util.filter(names, function(name)
    return name:lower() ~= "time"
  end)
  if not others[1] then return nil end
  local goal = table.concat(names, " and ")
  local timed = util.filter(outcomes, function(outcome)
    return outcome.time_us
  end)
  if not timed[1] then errors.input("%s was tuned for %s and has no times, which kscript ranks by", file, goal) end
  local note = ("it was tuned for %s, but is ranked here by time, so its best config may be another"):format(goal)
  log.warn("%s: %s", file, note)
  return note
end

---@param objectives table<string, boolean> receives the names
---@param given any a name, or a list of them
local function add_objectives(objectives, given)
  for _, objective in ipairs(type(given) == "table" and given or { given }) do
    local name = type(objective) == "table" and objective.name or objective
    objectives[tostring(name)] = true
  end
end

---@param file string
---@param header table
---@param outcomes table[]
---@param objectives table<string, boolean>
---@return ks.RecordingEntry[]
local function one_kernel(file, header, outcomes, objectives)
  local stem, default = files.name(file):gsub("%.[gG][zZ]$", ""):gsub("%.%w+$", ""), header.default_config
  local name = header.kernel_name or stem
  return { {
    fields = {
      name = name,
      key = stem,
      default = default and config_of(default),
      meta = { category = outcomes[1] and outcomes[1].config.num_warps and "triton" or "cuda" },
    },
    conditions = { device = { name = header.device_name or "an unknown GPU" }, timer = "unknown", cache = "unknown" },
    outcomes = outcomes,
    notes = { check_objectives(file, objectives, outcomes) },
    unordered = true,
  } }
end

---Kernel Tuner puts a failure's name under `__error__`. Its earlier releases put it in the objective's place.
---@param entry table
---@param params table<string, boolean>
---@return string?
local function failure_of(entry, params)
  if type(entry.__error__) == "string" then return entry.__error__ end
  for name, value in pairs(entry) do
    if INVALIDITIES[value] and not params[name] then return value end
  end
  if type(entry.time) == "string" then return entry.time end
end

---@param data table
---@param file string
---@return ks.RecordingEntry[]
local function read_cache(data, file)
  rules.check(data, CACHE, file)
  local outcomes, params = {}, {}
  for _, name in ipairs(data.tune_params_keys) do
    params[name] = true
  end
  for key, entry in pairs(data.cache) do
    if type(entry) ~= "table" then errors.input("%s: the entry '%s' is damaged", file, key) end
    local failure = failure_of(entry, params)
    local invalidity = failure and (INVALIDITIES[failure] or "runtime") or "correct"
    local c = config_of(entry, params)
    if not rules.config(c) then errors.input("%s: the entry '%s' is damaged", file, key) end
    outcomes[#outcomes + 1] = outcome_of(c, entry.time, 1e3, invalidity, failure or "it has no time", file)
  end
  local objectives = {}
  add_objectives(objectives, data.objective)
  return one_kernel(file, data, outcomes, objectives)
end

---@param name string
---@param where string
---@return number
local function microseconds_in(name, where)
  local spelling = name:lower():gsub(MICRO_SIGN, "u"):gsub(GREEK_MU, "u")
  for _, unit in ipairs(MICROSECONDS) do
    if spelling:find(unit[1]) then return unit[2] end
  end
  return errors.input("%s: '%s' is not a unit of time", where, name)
end

---@param r table a T4 result
---@return any time its `time` measurement, or else the mean of its runs
---@return string? unit
local function time_of(r)
  for _, measurement in ipairs(r.measurements or {}) do
    local unit = type(measurement.unit) == "string" and measurement.unit ~= "" and measurement.unit or nil
    if measurement.name == "time" then return measurement.value, unit end
  end
  local runs, sum = r.times and r.times.runtimes, 0
  if not (rules.list_of(a("number"))(runs) and runs[1]) then return "it has no time" end
  for _, time in ipairs(runs) do
    sum = sum + time
  end
  return sum / #runs
end

---@param r table a T4 result
---@return string
local function invalidity_of(r)
  if r.invalidity ~= "correct" then return r.invalidity end
  if r.correctness == 0 or r.correctness == false then return "correctness" end
  for _, measurement in ipairs(r.measurements or {}) do
    if INVALIDITIES[measurement.value] then return INVALIDITIES[measurement.value] end
  end
  return "correct"
end

---@param data table
---@param file string
---@return ks.RecordingEntry[]
local function read_t4(data, file)
  rules.check(data, T4, file)
  local metadata, outcomes = data.metadata or {}, {}
  rules.check(metadata, T4_METADATA, file)
  local objectives = {}
  for i, r in ipairs(data.results) do
    local where = ("%s, result %d"):format(file, i)
    rules.check(r, T4_RESULT, where)
    local c, time, unit = config_of(r.configuration), time_of(r)
    if not rules.config(c) then errors.input("%s: 'configuration' is missing or damaged", where) end
    local microseconds = microseconds_in(unit or metadata.timeunit or "ms", where)
    local reason = type(time) == "string" and time or nil
    outcomes[#outcomes + 1] = outcome_of(c, time, microseconds, invalidity_of(r), reason, where)
    add_objectives(objectives, r.objectives)
  end
  return one_kernel(file, metadata, outcomes, objectives)
end

---@param data table
---@param file string
---@return ks.RecordingEntry[]? # nil if it is another format
function foreign.read(data, file)
  if data.tune_params_keys then return read_cache(data, file) end
  if data.results and (data.schema_version or data.metadata) then return read_t4(data, file) end
end

return foreign
