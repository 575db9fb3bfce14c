-- Reads other tuners' recordings: Kernel Tuner's caches, and T4 results.
local errors = require("kscript.errors")
local files = require("kscript.files")
local json = require("kscript.json")
local rules = require("kscript.readers.rules")
local t4 = require("kscript.report.t4")

local foreign = {}

local a, optional, text = rules.a, rules.optional, rules.text

local CACHE = { cache = a("table"), tune_params_keys = rules.list_of(a("string")), device_name = text,
  kernel_name = text, default_config = optional(a("table")) }
local T4 = { results = rules.list_of(a("table")), metadata = optional(a("table")) }
local T4_METADATA = { timeunit = text, device_name = text, kernel_name = text, default_config = optional(a("table")) }
local T4_RESULT = { configuration = a("table"), invalidity = a("string"), times = optional(a("table")),
  measurements = optional(rules.list_of(a("table"))) }

local OLD_FAILURE_MS = 1e20 -- what older versions of Kernel Tuner wrote for a config that failed
local INVALIDITIES = { CompilationFailedConfig = "compile", InvalidConfig = "constraints" }
-- By the start of the unit's name, since published files spell it in several ways.
local MICROSECONDS = { { "^mil", 1e3 }, { "^ms$", 1e3 }, { "^mic", 1 }, { "^us$", 1 }, { "^n", 1e-3 }, { "^s", 1e6 } }

---Most of a Kernel Tuner cache is each config's samples, which are slow to parse and are not used.
---@param contents string
---@return string
function foreign.lightened(contents)
  if not contents:find('"tune_params_keys"', 1, true) then return contents end
  local parts, at = {}, 1
  while true do
    local _, opening = contents:find('"times": [', at, true)
    local closing = opening and contents:find("]", opening, true)
    if not (opening and closing) then break end
    local newline = contents:sub(opening, closing):find("\n", 1, true) -- keep those, for line numbers
    parts[#parts + 1], at = contents:sub(at, newline and closing - 1 or opening), closing
  end
  return table.concat(parts) .. contents:sub(at)
end

---Texts that may be valid JSON where a file that Python wrote, or left unfinished, is not.
---@param contents string
---@return { text: string, warning: string? }[]
function foreign.repairs(contents)
  local finite, count = contents, 0
  for _, word in ipairs({ "NaN", "-?Infinity" }) do
    if contents:find(word:match("%a+"), 1, true) then
      local found
      finite, found = finite:gsub("([:,%[]%s*)" .. word .. "%f[%s,%]}]", "%1null")
      count = count + found
    end
  end
  local repairs = { count > 0 and { text = finite } or nil }
  if not finite:find('"tune_params_keys"', 1, true) then return repairs end
  -- Kernel Tuner appends a line and a comma for each config, and closes the braces when it ends.
  local function closed(start)
    local last = #start
    while start:find("^[%s,]", last) and last > 0 do
      last = last - 1
    end
    return start:sub(1, last) .. "}}"
  end
  table.insert(repairs, { text = closed(finite) })
  local last_line = finite:reverse():find("\n", 1, true)
  local warning = "its last line is cut short, and was left out"
  repairs[#repairs + 1] = last_line and { text = closed(finite:sub(1, -last_line)), warning = warning }
  return repairs
end

---@param source table
---@param names? table<string, any> those to take; all without it
---@return ks.Config # with a list, such as a tuple of sizes, as its text
local function config_of(source, names)
  local c = {}
  for name in pairs(names or source) do
    local value = source[name]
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

---@param file string
---@param header table
---@param outcomes table[]
---@return ks.Recorded[]
local function one_kernel(file, header, outcomes)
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
    unordered = true,
  } }
end

---@param data table
---@param file string
---@return ks.Recorded[]
local function read_cache(data, file)
  rules.check(data, CACHE, file)
  local outcomes, params = {}, {}
  for _, name in ipairs(data.tune_params_keys) do
    params[name] = true
  end
  for key, entry in pairs(data.cache) do
    if type(entry) ~= "table" then errors.input("%s: the entry '%s' is damaged", file, key) end
    local failure = entry.__error__ or type(entry.time) == "string" and entry.time or nil
    local invalidity = failure and (INVALIDITIES[failure] or "runtime") or "correct"
    local c = config_of(entry, params)
    if not rules.config(c) then errors.input("%s: the entry '%s' is damaged", file, key) end
    outcomes[#outcomes + 1] = outcome_of(c, entry.time, 1e3, invalidity, tostring(failure or "it has no time"), file)
  end
  return one_kernel(file, data, outcomes)
end

---@param name string
---@param where string
---@return number
local function microseconds_in(name, where)
  for _, unit in ipairs(MICROSECONDS) do
    if name:lower():find(unit[1]) then return unit[2] end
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

---@param data table
---@param file string
---@return ks.Recorded[]
local function read_t4(data, file)
  rules.check(data, T4, file)
  local metadata, outcomes = data.metadata or {}, {}
  rules.check(metadata, T4_METADATA, file)
  for i, r in ipairs(data.results) do
    local where = ("%s, result %d"):format(file, i)
    rules.check(r, T4_RESULT, where)
    local c, time, unit = config_of(r.configuration), time_of(r)
    if not rules.config(c) then errors.input("%s: 'configuration' is missing or damaged", where) end
    outcomes[#outcomes + 1] = outcome_of(c, time, microseconds_in(unit or metadata.timeunit or "ms", where),
      r.invalidity == "correct" and r.correctness == 0 and "correctness" or r.invalidity,
      type(time) == "string" and time or nil, where)
  end
  return one_kernel(file, metadata, outcomes)
end

---@param data table
---@param file string
---@return ks.Recorded[]? # nil if it is another format
function foreign.read(data, file)
  if data.tune_params_keys then return read_cache(data, file) end
  if data.results and (data.schema_version or data.metadata) then return read_t4(data, file) end
end

return foreign
