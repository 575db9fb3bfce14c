-- Reads other tuners' recordings: Kernel Tuner's caches, and T4 results.
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local json = require("kscript.json")
local log = require("kscript.base.log")
local rules = require("kscript.base.rules")
local t4 = require("kscript.report.t4")
local util = require("kscript.base.util")

local foreign = {}

local a = rules.a
local optional = rules.optional
local text = rules.text
local are_numbers = rules.list_of(a("number"))

---@param value any
---@return boolean # T4's schema asks for a number, and some tuners write a boolean
local function is_correctness(value)
  return type(value) == "number" or type(value) == "boolean"
end

-- The keys of the objects that hold configs, in which a null is a param's value.
foreign.NULLABLE = { cache = true, configuration = true, default_config = true }

local KERNEL_TUNER = {
  cache = a("table"),
  tune_params_keys = rules.list_of(a("string")),
  device_name = text,
  kernel_name = text,
  default_config = optional(a("table")),
}
local T4 = { results = rules.list_of(a("table")), metadata = optional(a("table")) }
local T4_METADATA = { timeunit = text, device_name = text, kernel_name = text, default_config = optional(a("table")) }
local T4_RESULT = {
  configuration = a("table"),
  invalidity = a("string"),
  times = optional(a("table")),
  measurements = optional(rules.list_of(a("table"))),
  correctness = optional(is_correctness),
}

local OLD_FAILURE_MS = 1e20 -- what older versions of Kernel Tuner wrote for a config that failed
-- T4's name for each of Kernel Tuner's failures.
local INVALIDITIES = {
  CompilationFailedConfig = "compile",
  InvalidConfig = "constraints",
  RuntimeFailedConfig = "runtime",
  ErrorConfig = "runtime",
}
-- The microseconds in each unit. A unit is known by the start of its name, since published files spell it in many ways.
local MICROSECONDS = {
  { "^mil", 1e3 }, { "^ms", 1e3 },
  { "^mic", 1 }, { "^us", 1 },
  { "^nano", 1e-3 }, { "^ns", 1e-3 },
  { "^s$", 1e6 }, { "^sec", 1e6 },
}
local MICRO_SIGN = "\u{B5}"
local GREEK_MU = "\u{3BC}"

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
---@param unit number the microseconds in one unit of that time
---@param invalidity string as T4 names it
---@param reason? string
---@param where string
---@return table? # nil for a config that is not in the space
local function outcome_of(c, time, unit, invalidity, reason, where)
  -- Text in place of a time means a failure, so a number in quotes would be mistaken for one.
  if type(time) == "string" and tonumber(time) then errors.input('%s: the time "%s" is in quotes', where, time) end
  if invalidity == "constraints" then return nil end
  local is_timed = type(time) == "number" and time > 0 and time < OLD_FAILURE_MS
  if invalidity == "correct" and is_timed then return { config = c, status = "ok", time_us = time * unit } end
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
  local list = type(given) == "table" and given or { given }
  for _, objective in ipairs(list) do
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
  local unzipped = files.name(file):gsub("%.[gG][zZ]$", "")
  local stem = unzipped:gsub("%.%w+$", "")
  local is_triton = outcomes[1] and outcomes[1].config.num_warps
  local recorded = {
    fields = {
      name = header.kernel_name or stem,
      key = stem,
      default = header.default_config and config_of(header.default_config),
      meta = { category = is_triton and "triton" or "cuda" },
    },
    conditions = { device = { name = header.device_name or "an unknown GPU" }, timer = "unknown", cache = "unknown" },
    outcomes = outcomes,
    notes = { check_objectives(file, objectives, outcomes) },
    unordered = true,
  }
  return { recorded }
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
local function read_kernel_tuner(data, file)
  rules.check(data, KERNEL_TUNER, file)
  local params = {}
  for _, name in ipairs(data.tune_params_keys) do
    params[name] = true
  end
  local outcomes = {}
  for key, entry in pairs(data.cache) do
    if type(entry) ~= "table" then errors.input("%s: the entry '%s' is damaged", file, key) end
    local failure = failure_of(entry, params)
    local invalidity = "correct"
    if failure then invalidity = INVALIDITIES[failure] or "runtime" end
    local c = config_of(entry, params)
    if not rules.config(c) then errors.input("%s: the entry '%s' is damaged", file, key) end
    local outcome = outcome_of(c, entry.time, 1e3, invalidity, failure or "it has no time", file)
    if outcome then outcomes[#outcomes + 1] = outcome end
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

---@param result table one of T4's
---@return any time its `time` measurement, or else the mean of its runs
---@return string? unit
local function time_of(result)
  for _, measurement in ipairs(result.measurements or {}) do
    if measurement.name == "time" then
      local has_unit = type(measurement.unit) == "string" and measurement.unit ~= ""
      if has_unit then return measurement.value, measurement.unit end
      return measurement.value
    end
  end
  local runs = result.times and result.times.runtimes
  if not (are_numbers(runs) and runs[1]) then return "it has no time" end
  local sum = 0
  for _, time in ipairs(runs) do
    sum = sum + time
  end
  return sum / #runs
end

---@param result table one of T4's
---@return string
local function invalidity_of(result)
  if result.invalidity ~= "correct" then return result.invalidity end
  if result.correctness == 0 or result.correctness == false then return "correctness" end
  for _, measurement in ipairs(result.measurements or {}) do
    if INVALIDITIES[measurement.value] then return INVALIDITIES[measurement.value] end
  end
  return "correct"
end

---@param data table
---@param file string
---@return ks.RecordingEntry[]
local function read_t4(data, file)
  rules.check(data, T4, file)
  local metadata = data.metadata or {}
  rules.check(metadata, T4_METADATA, file)
  local outcomes = {}
  local objectives = {}
  for i, result in ipairs(data.results) do
    local where = ("%s, result %d"):format(file, i)
    rules.check(result, T4_RESULT, where)
    local c = config_of(result.configuration)
    local time, unit = time_of(result)
    if not rules.config(c) then errors.input("%s: 'configuration' is missing or damaged", where) end
    local microseconds = microseconds_in(unit or metadata.timeunit or "ms", where)
    local reason = type(time) == "string" and time or nil
    local outcome = outcome_of(c, time, microseconds, invalidity_of(result), reason, where)
    if outcome then outcomes[#outcomes + 1] = outcome end
    add_objectives(objectives, result.objectives)
  end
  return one_kernel(file, metadata, outcomes, objectives)
end

---@param data table
---@param file string
---@return ks.RecordingEntry[]? # nil if it is another format
function foreign.read(data, file)
  if data.tune_params_keys then return read_kernel_tuner(data, file) end
  if data.results and (data.schema_version or data.metadata) then return read_t4(data, file) end
end

return foreign
