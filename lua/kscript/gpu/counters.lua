-- Hardware counters, by kscript's names for the usual ones or by Nsight Compute's for any.
local core = require("kscript.core")
local device = require("kscript.gpu.device")
local errors = require("kscript.base.errors")
local log = require("kscript.base.log")
local toolkit = require("kscript.toolchain.toolkit")
local util = require("kscript.base.util")

local counters = {}

---The outcome of reading counters. It is plain data, so that a worker can send it to the runner.
---@class ks.Reading
---@field values? table<string, number>
---@field absent? string says which of the usual counters this GPU does not have
---@field reason? string why there are no values
---@field kind? "failed"|"denied"|"unknown"

-- Each counter is read from the first of its metrics that the chip has. With CUPTI 13, GB202 and related chips have the
-- second names for DRAM. Chips that share the CPU's memory, such as GB10 and Jetson, have neither.
local USUAL = {
  dram_read_bytes = { "dram__bytes_read.sum", "dram__bytes_op_read.sum" },
  dram_written_bytes = { "dram__bytes_write.sum", "dram__bytes_op_write.sum" },
  l2_hit_rate = { "lts__t_sector_hit_rate.pct", divisor = 100 },
  occupancy = { "sm__warps_active.avg.pct_of_peak_sustained_active", divisor = 100 },
}

---@type table<string, true> the metrics that CUPTI has refused for this process's GPU
local refused = {}

local REASONS = {
  failed = "cannot read hardware counters: %s",
  denied = "there is no permission to read hardware counters (%s). Run as root, in a container with"
    .. " --cap-add SYS_ADMIN; or allow all users: put `options nvidia NVreg_RestrictProfilingToAdminUsers=0` in a file"
    .. " under /etc/modprobe.d, and reboot",
  unknown = "%s; `ncu --query-metrics-mode all` lists their full names, such as dram__bytes_read.sum",
}

---@param names any
---@return boolean # whether it is a list of one or more names
local function are_names(names)
  if not (util.is_list(names) and names[1]) then return false end
  for _, name in ipairs(names) do
    if type(name) ~= "string" or not name:find("^[%w_.:]+$") then return false end
  end
  return true
end

---@param given? string[]
---@return string[] # those, or the usual ones
function counters.names(given)
  local names = given or util.sorted_keys(USUAL)
  if not are_names(names) then errors.blame("metrics must be a list of names, such as dram__bytes_read.sum") end
  return names
end

---@param name string
---@return string? # the metric to ask CUPTI for; nil for a usual counter that this GPU does not have
local function metric_of(name)
  if not USUAL[name] then return name end
  for _, metric in ipairs(USUAL[name]) do
    if not refused[metric] then return metric end
  end
end

---@param names string[]
---@return string[] # distinct
local function metrics_of(names)
  local metrics = {}
  for _, name in ipairs(names) do
    local metric = metric_of(name)
    if metric then metrics[metric] = true end
  end
  return util.sorted_keys(metrics)
end

---@param names string[]
---@param raw table<string, number> by metric
---@return ks.Reading
local function reading_of(names, raw)
  local reading = { values = {} }
  local absent = {}
  for _, name in ipairs(names) do
    local metric = metric_of(name)
    if metric then
      local divisor = USUAL[name] and USUAL[name].divisor or 1
      local value = raw[metric] / divisor
      local is_nan = value ~= value -- as a hit rate is when there were no accesses
      if not is_nan then reading.values[name] = value end
    else
      table.insert(absent, name)
    end
  end
  if absent[1] then
    reading.absent = ("%s has no counter for %s"):format(device.open().name, table.concat(absent, " or "))
  end
  return reading
end

---When the chip lacks a usual counter's metric, this tries again with that counter's next one.
---@param launches table[] for core.launch
---@param restores ks.RawBuffer[][]
---@param l2 { cache: string?, history: ks.RawAccess[]? } its state before each run
---@param names string[]
---@return ks.Reading
function counters.read(launches, restores, l2, names)
  local path = toolkit.cupti(device.arch())
  if not path then return { reason = REASONS.failed:format("CUPTI (libcupti.so) was not found"), kind = "failed" } end
  while true do
    local metrics = metrics_of(names)
    if not metrics[1] then return reading_of(names, {}) end
    local raw, reason, kind, unknown = core.counters(launches, restores, l2, metrics, path)
    if raw then return reading_of(names, raw) end
    local was_named = util.find(names, unknown) ~= nil
    if kind ~= "unknown" or was_named then return { reason = REASONS[kind]:format(reason), kind = kind } end
    refused[unknown] = true
  end
end

---@param reading ks.Reading
---@return table<string, number>? values
---@return string? reason why this machine gives none; a metric that it lacks is an error
function counters.accept(reading)
  if reading.kind == "unknown" then errors.input("%s", reading.reason) end
  if reading.absent then log.warn("%s", reading.absent) end
  return reading.values, reading.reason
end

return counters
