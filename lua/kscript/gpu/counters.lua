-- Hardware counters, by kscript's names for the usual ones or by Nsight Compute's for any.
local core = require("kscript.core")
local errors = require("kscript.errors")
local toolkit = require("kscript.compile.toolkit")
local util = require("kscript.util")

local counters = {}

---What a process that has the GPU found. It is plain data, as a worker sends it.
---@alias ks.Reading { values: table<string, number>?, reason: string?, kind: "failed"|"denied"|"unknown"|nil }

local USUAL = {
  dram_read_bytes = { "dram__bytes_read.sum" },
  dram_written_bytes = { "dram__bytes_write.sum" },
  l2_hit_rate = { "lts__t_sector_hit_rate.pct", divisor = 100 },
  occupancy = { "sm__warps_active.avg.pct_of_peak_sustained_active", divisor = 100 },
}

local REASONS = {
  failed = "cannot read hardware counters: %s",
  denied = "there is no permission to read hardware counters (%s). Run as root, in a container with"
    .. " --cap-add SYS_ADMIN; or allow all users: put `options nvidia NVreg_RestrictProfilingToAdminUsers=0` in a file"
    .. " under /etc/modprobe.d, and reboot",
  unknown = "%s; `ncu --query-metrics-mode all` lists their full names, such as dram__bytes_read.sum",
}

---@param given? string[]
---@return string[] # those, or the usual ones
function counters.names(given)
  local names = given or util.sorted_keys(USUAL)
  local are_names = util.is_list(names) and names[1] and not util.filter(names, function(name)
    return type(name) ~= "string" or not name:find("^[%w_.:]+$")
  end)[1]
  return are_names and names or errors.blame("metrics must be a list of names, such as dram__bytes_read.sum")
end

---@param launches table[] for core.launch
---@param restores ks.RawBuffer[][]
---@param cache? string
---@param names string[]
---@return ks.Reading
function counters.read(launches, restores, cache, names)
  local path, metrics = toolkit.cupti(), {}
  if not path then return { reason = REASONS.failed:format("CUPTI (libcupti.so) was not found"), kind = "failed" } end
  for _, name in ipairs(names) do
    metrics[(USUAL[name] or { name })[1]] = true
  end
  local raw, reason, kind = core.counters(launches, restores, { cache = cache }, util.sorted_keys(metrics), path)
  if not raw then return { reason = REASONS[kind]:format(reason), kind = kind } end
  local values = {}
  for _, name in ipairs(names) do
    local metric = USUAL[name] or { name }
    local value = raw[metric[1]] / (metric.divisor or 1)
    values[name] = value == value and value or nil -- a ratio of nothing to nothing
  end
  return { values = values }
end

---@param reading ks.Reading
---@return table<string, number>? values
---@return string? reason why this machine gives none; a name that it lacks is an error
function counters.accept(reading)
  if reading.kind == "unknown" then errors.input("%s", reading.reason) end
  return reading.values, reading.reason
end

return counters
