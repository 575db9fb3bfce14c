-- The fields that metrics add to a result: checking how one is declared, and combining its values over rounds.
local core = require("kscript.core")
local util = require("kscript.base.util")

local fields = {}

---@class ks.MetricField
---@field name string
---@field title string heads its column
---@field format string for string.format, such as "%.1f"
---@field over_rounds? "median"|"mean"|"sum"|"min"|"max" without it, the first round's value stands
---@field higher_is_better? boolean for --objective
---@field is_derived? boolean it is worked out from other fields each time, and so is not stored
---@field is_minor? boolean it is in JSON and CSV, but not on the page or in T4
---@field ends? string[] it is a low and a high number, whose columns in CSV have these names

-- What results, and the rows that are made from them, have besides the fields of metrics.
local RESERVED = { "config", "status", "origin", "score", "message", "timer", "device", "flags", "same_as", "parts",
  "digest", "limits", "dissent", "transient", "seconds", "fallback", "done", "lost", "stage", "blobs", "outputs",
  "metric_error", "kernel", "key", "shape", "default", "best", "low_us", "high_us", "outcome", "calls", "category",
  "in_model_us" }
local DECLARED_KEYS = { "name", "title", "format", "over_rounds", "higher_is_better" }
local MOST_TEXT = 100 -- characters in a name, a title or a format

---@param values number[]
---@return number
local function sum_of(values)
  local sum = 0
  for _, value in ipairs(values) do
    sum = sum + value
  end
  return sum
end

---@type table<string, fun(values: number[]): number>
local OVER_ROUNDS = {
  median = function(values) return (core.median(values)) end,
  mean = function(values) return sum_of(values) / #values end,
  sum = sum_of,
  min = function(values) return math.min(table.unpack(values)) end,
  max = function(values) return math.max(table.unpack(values)) end,
}

---@param name string
---@return boolean # whether no metric's field may have it
function fields.is_reserved(name)
  return util.find(RESERVED, name) ~= nil
end

---@param value any
---@return boolean # whether a field can have it
function fields.is_value(value)
  return type(value) == "number" and value - value == 0
end

---@param value any
---@return boolean
local function is_short_text(value)
  return type(value) == "string" and #value <= MOST_TEXT and utf8.len(value) ~= nil
end

---@param format any
---@return boolean # whether it shows one number, whatever that is
local function is_number_format(format)
  if not is_short_text(format) then return false end
  local without_percents = format:gsub("%%%%", "")
  return without_percents:find("^[^%%]*%%[+]?%d?%d?%.?%d?%d?[feg][^%%]*$") ~= nil and pcall(string.format, format, 1.5)
end

---Checks a field that a user's metric or a results file declares, and fills in its defaults.
---@param given any
---@param earlier ks.MetricField[] those that a result has besides
---@return ks.MetricField? field
---@return string? problem
function fields.declare(given, earlier)
  if type(given) ~= "table" then return nil, 'a field is a table, such as { name = "watts" }' end
  local name = given.name
  if not (is_short_text(name) and name:find("^[%a_][%w_]*$")) then
    return nil, "a field needs a name of letters, digits and _"
  end
  local is_taken = fields.is_reserved(name) or util.named(earlier, name)
  if is_taken then return nil, ("a result has '%s' already; give the field another name"):format(name) end
  for key in pairs(given) do
    if not util.find(DECLARED_KEYS, key) then
      return nil, ("the field %s has the key '%s'; choose from %s"):format(name, key, table.concat(DECLARED_KEYS, ", "))
    end
  end
  local field = util.merge({ title = name, format = "%.4g", over_rounds = "median" }, given)
  if field.format == "%d" then field.format = "%.0f" end -- the median of counts need not be whole
  if not is_short_text(field.title) then return nil, ("the title of %s must be a short string"):format(name) end
  if not is_number_format(field.format) then
    return nil, ('the format of %s must show one number, as "%%.1f" does'):format(name)
  end
  if not OVER_ROUNDS[field.over_rounds] then
    local choices = table.concat(util.sorted_keys(OVER_ROUNDS), ", ")
    return nil, ("over_rounds of %s must be one of %s"):format(name, choices)
  end
  if type(field.higher_is_better or false) ~= "boolean" then
    return nil, ("higher_is_better of %s must be true or false"):format(name)
  end
  return field
end

---@param list ks.MetricField[]
---@return table[]? # as files declare them; nil if there are none
function fields.describe(list)
  if not list[1] then return nil end
  return util.map(list, function(field)
    local declared = {}
    for _, key in ipairs(DECLARED_KEYS) do
      declared[key] = field[key]
    end
    return declared
  end)
end

---@param list ks.MetricField[] receives those of `more` whose names it lacks
---@param more ks.MetricField[]
---@return ks.MetricField[] list
function fields.add_new(list, more)
  for _, field in ipairs(more) do
    if not util.named(list, field.name) then table.insert(list, field) end
  end
  return list
end

---@param list ks.MetricField[]
---@param rounds ks.Result[] of one config
---@return table<string, number> # the fields that every round has, and that say how rounds combine
function fields.over_rounds(list, rounds)
  local combined = {}
  for _, field in ipairs(list) do
    local values = {}
    for _, round in ipairs(rounds) do
      values[#values + 1] = round[field.name]
    end
    if field.over_rounds and #values == #rounds then combined[field.name] = OVER_ROUNDS[field.over_rounds](values) end
  end
  return combined
end

return fields
