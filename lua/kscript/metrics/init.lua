-- The metrics: what is found out about a config. Each other file here returns a ks.Metric, as a user's file does.
local errors = require("kscript.base.errors")
local fields = require("kscript.data.fields")
local files = require("kscript.base.files")
local plugins = require("kscript.base.plugins")
local util = require("kscript.base.util")

local metrics = {}

---Its functions return values by field.
---@class ks.Metric
---@field fields ks.MetricField[]
---@field measure? fun(launch: ks.MetricLaunch): table in the GPU worker, for a config that has passed its checks
---@field derive? fun(result: ks.Result, kernel: ks.Kernel, device: table?): table from the other fields
---@field from_compile? fun(launch: ks.Launch, facts: ks.Facts[]): table in the runner, before anything is run
---@field over_rounds? fun(rounds: ks.Result[]): table for what its fields' own `over_rounds` cannot say
---@field source? ks.MetricSource of one that was asked for

---Plain data, from which a worker on any machine can load a metric.
---@alias ks.MetricSource { name: string, text: string? } a shipped one's name, or a file's path and text

-- Every result has these, in this order. The rest are measured only when they are asked for.
local STANDARD = { "time", "throughput", "resources" }
local USERS_KEYS = { "name", "fields", "measure", "derive" }

---@type ks.Metric[]
metrics.standard = util.map(STANDARD, function(name)
  return plugins.load("metrics", name)
end)

---@param list ks.Metric[]
---@return ks.MetricField[]
function metrics.fields_of(list)
  local all = {}
  for _, metric in ipairs(list) do
    util.extend(all, metric.fields)
  end
  return all
end

metrics.standard_fields = metrics.fields_of(metrics.standard)

---@return string[] # of the shipped metrics that can be asked for
function metrics.optional_names()
  return util.filter(plugins.files("metrics"), function(name)
    return not util.find(STANDARD, name)
  end)
end

---Checks a field that a metric or a file declares.
---@param given any
---@param earlier ks.MetricField[] those declared before it
---@return ks.MetricField? field
---@return string? problem
function metrics.declare_field(given, earlier)
  return fields.declare(given, util.extend(util.merge(metrics.standard_fields), earlier))
end

---@param metric ks.Metric
---@param step string
---@param values any what that step returned
---@return table<string, number>
local function checked(metric, step, values)
  local name = metric.source.name
  if type(values) ~= "table" then
    errors.input("%s: %s must return a table of numbers by field, not %s", name, step, type(values))
  end
  for key, value in pairs(values) do
    if not util.named(metric.fields, key) then
      errors.input("%s: %s returned '%s', which is not among its fields", name, step, key)
    end
    if not fields.is_value(value) then
      errors.input("%s: %s gave %s for %s, which must be a finite number", name, step, value, key)
    end
  end
  return values
end

---@param source ks.MetricSource
---@return table # what its file returns
local function run_file(source)
  if not source.text then return plugins.load("metrics", source.name) end
  local given = errors.guard(errors.load(source.text, source.name, {}))
  if type(given) ~= "table" then
    errors.input("%s must end with return { fields = { ... }, measure = function(launch) ... end }", source.name)
  end
  for key in pairs(given) do
    if not util.find(USERS_KEYS, key) then
      errors.input("%s: unknown key '%s' in a metric; %s", source.name, key, errors.suggest(key, USERS_KEYS))
    end
  end
  return given
end

---@param source ks.MetricSource
---@param earlier? ks.MetricField[] those of the metrics that were asked for before it
---@return ks.Metric # whose functions check what they return
function metrics.load(source, earlier)
  local given = run_file(source)
  if not (util.is_list(given.fields) and given.fields[1]) then
    errors.input('%s: a metric needs a list of fields, such as { { name = "watts" } }', source.name)
  end
  local step = given.measure and "measure" or "derive"
  if type(given[step]) ~= "function" or given.measure and given.derive then
    errors.input("%s: a metric needs one function, either measure or derive", source.name)
  end
  local metric = { source = source, fields = {} }
  for _, declared in ipairs(given.fields) do
    local field, problem = metrics.declare_field(declared, util.extend(util.merge(earlier), metric.fields))
    if not field then return errors.input("%s: %s", source.name, problem) end
    field.is_derived = step == "derive"
    table.insert(metric.fields, field)
  end
  if step == "measure" then
    function metric.measure(launch)
      return checked(metric, step, errors.guard(given.measure, launch))
    end
  else
    function metric.derive(result, kernel)
      if not result.time_us then return {} end
      return checked(metric, step, errors.guard(given.derive, util.freeze(result), kernel))
    end
  end
  return metric
end

---@param name string a shipped metric's, or a file's
---@return ks.MetricSource
local function source_of(name)
  local shipped = metrics.optional_names()
  if util.find(shipped, name) then return { name = name } end
  if not files.is_file(name) then
    errors.input("there is no metric or file %s; %s", name, errors.suggest(name, shipped))
  end
  local text, reason = files.read_text(name)
  if text and not utf8.len(text) then errors.input("%s is not UTF-8; save it as that", name) end
  return { name = name, text = text or errors.input("cannot read %s", reason) }
end

---@param name string of a field, or of a shipped metric
---@return string? metric the shipped one that it is, or is from
---@return string field that one, or the metric's first
function metrics.find_field(name)
  for _, metric_name in ipairs(plugins.files("metrics")) do
    local own = plugins.load("metrics", metric_name).fields
    if metric_name == name then return metric_name, own[1].name end
    if util.named(own, name) then return metric_name, name end
  end
  return nil, name
end

---@param names string[] as --measure gives them
---@param objective? string as --objective does; a shipped metric that has this field is measured too
---@return ks.Metric[] # without the standard ones
function metrics.choose(names, objective)
  local chosen = {}
  local is_chosen = {}
  local function add(name)
    if is_chosen[name] or util.find(STANDARD, name) then return end
    is_chosen[name] = true
    table.insert(chosen, metrics.load(source_of(name), metrics.fields_of(chosen)))
  end
  util.map(names, add)
  if objective and not util.named(metrics.fields_of(chosen), objective) then
    local owner = metrics.find_field(objective)
    if owner then add(owner) end
  end
  return chosen
end

---@param chosen ks.Metric[]
---@return ks.Metric[] # those that need the GPU
function metrics.measuring(chosen)
  return util.filter(chosen, function(metric)
    return metric.measure
  end)
end

---@param chosen ks.Metric[]
---@param extra_fields ks.MetricField[] theirs, and any that a recording has
---@return ks.Scoring # by time
function metrics.scoring(chosen, extra_fields)
  return {
    metrics = util.extend(util.merge(metrics.standard), chosen),
    fields = util.extend(util.merge(metrics.standard_fields), extra_fields),
  }
end

---@param result table
---@return string[] # of its fields that are from no standard metric
function metrics.extra_names_in(result)
  return util.filter(util.sorted_keys(result), function(name)
    return not (fields.is_reserved(name) or util.named(metrics.standard_fields, name))
  end)
end

local FROM_COMPILE = util.filter(metrics.standard, function(metric)
  return metric.from_compile
end)
local COMPILE_FIELDS = metrics.fields_of(FROM_COMPILE)

---@param launch ks.Launch
---@param facts ks.Facts[]
---@return table # what is known of a config once it has compiled
function metrics.from_compile(launch, facts)
  local values = {}
  for _, metric in ipairs(FROM_COMPILE) do
    values = util.merge(values, metric.from_compile(launch, facts))
  end
  return values
end

---@param outcome table or a result
---@return table # the part of it that `from_compile` gave
function metrics.compile_part(outcome)
  local values = {}
  for _, field in ipairs(COMPILE_FIELDS) do
    values[field.name] = outcome[field.name]
  end
  return values
end

return metrics
