-- A kernel's results in T4, the results format that several tuners share.
local document = require("kscript.report.document")
local json = require("kscript.json")
local util = require("kscript.base.util")

local t4 = {}

-- T4 calls a status an invalidity, and has no word for a config that was only compiled.
t4.STATUSES = { compile = "compile_error", runtime = "launch_error", correctness = "wrong_result", timeout = "timeout" }
local INVALIDITIES = { ok = "correct", crash = "runtime", compiled = "constraints" }
for invalidity, status in pairs(t4.STATUSES) do
  INVALIDITIES[status] = invalidity
end

---@param r table
---@param more_fields ks.MetricField[]
---@param objective string
---@return table
local function entry_of(r, more_fields, objective)
  local time = r.message or r.status -- text in its place marks a failure
  if r.time_us then time = r.time_us / 1e3 end
  local measurements = { { name = "time", value = time, unit = "ms" } }
  for _, field in ipairs(more_fields) do
    if r[field.name] then table.insert(measurements, { name = field.name, value = r[field.name], unit = "" }) end
  end
  return {
    configuration = r.config,
    times = json.object({}),
    invalidity = INVALIDITIES[r.status],
    correctness = r.status == "ok" and 1 or 0,
    measurements = measurements,
    objectives = { objective },
  }
end

---@param report table
---@param kernel table one of its kernels
---@return string
function t4.text(report, kernel)
  local device = (kernel.recorded or report).device
  local more_fields = document.fields_beside_time(kernel)
  local objective = report.objective or "time"
  if objective == "time_us" then objective = "time" end
  return json.encode({
    schema_version = "1.0.0",
    metadata = { timeunit = "milliseconds", kernel_name = kernel.name, device_name = device.name,
      default_config = kernel.default },
    results = util.map(kernel.results, function(r)
      return entry_of(r, more_fields, objective)
    end),
  }, true) .. "\n"
end

return t4
