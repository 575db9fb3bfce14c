-- --objective NAME: scoring a config by one of its fields.
local errors = require("kscript.base.errors")
local metrics = require("kscript.metrics")
local util = require("kscript.base.util")

local objective = {}

---@param name string of a field, or of a shipped metric, which stands for its first
---@param known ks.MetricField[] those that the kernel's results can have
---@return ks.MetricField
function objective.field(name, known)
  local numbers = util.filter(known, function(field)
    return not field.ends
  end)
  local _, field_name = metrics.find_field(name)
  local field = util.named(numbers, name) or util.named(numbers, field_name)
  if field then return field end
  local names = util.map(numbers, function(one)
    return one.name
  end)
  for _, metric_name in ipairs(metrics.optional_names()) do
    table.insert(names, metric_name)
  end
  return errors.input("--objective: there is no field '%s'; %s", name, errors.suggest(name, names))
end

---@param field ks.MetricField
---@return fun(result: ks.Result, kernel: ks.Kernel): number # the lowest score wins, so it may be the value's negative
function objective.of(field)
  return function(result, kernel)
    local value = result[field.name]
    if not value then errors.input("--objective: the results of %s have no %s", kernel.name, field.name) end
    return field.higher_is_better and -value or value
  end
end

return objective
