-- A kernel's results in T4, the results format that several tuners share.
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
---@return table
local function entry_of(r)
  local time = r.time_us and r.time_us / 1e3 or r.message or r.status
  local measurements = { { name = "time", value = time, unit = "ms" } }
  for _, name in ipairs({ "gbps", "tflops", "regs", "spills", "shared" }) do
    measurements[#measurements + 1] = r[name] and { name = name, value = r[name], unit = "" }
  end
  return {
    configuration = r.config,
    times = json.object({}),
    invalidity = INVALIDITIES[r.status],
    correctness = r.status == "ok" and 1 or 0,
    measurements = measurements,
    objectives = { "time" },
  }
end

---@param report table
---@param kernel table one of its kernels
---@return string
function t4.text(report, kernel)
  local device = (kernel.recorded or report).device
  return json.encode({
    schema_version = "1.0.0",
    metadata = { timeunit = "milliseconds", kernel_name = kernel.name, device_name = device.name,
      default_config = kernel.default },
    results = util.map(kernel.results, entry_of),
  }, true) .. "\n"
end

return t4
