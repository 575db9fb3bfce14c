-- Reads kscript's own results, to replay them. They are data: checked, and never run.
local config = require("kscript.config")
local document = require("kscript.report.document")
local errors = require("kscript.errors")
local files = require("kscript.files")
local json = require("kscript.json")
local kernel = require("kscript.kernel")
local result = require("kscript.runner.result")
local Space = require("kscript.space")
local util = require("kscript.util")

local recording = {}

---@param wanted type
---@return fun(value: any): boolean
local function a(wanted)
  return function(value)
    return type(value) == wanted
  end
end

---@param holds fun(value: any): boolean
---@return fun(value: any): boolean
local function optional(holds)
  return function(value)
    return value == nil or holds(value)
  end
end

---@param holds fun(value: any): boolean
---@return fun(value: any): boolean
local function list_of(holds)
  return function(value)
    return util.is_list(value) and #util.filter(value, holds) == #value
  end
end

---@param value any
---@return boolean
local function is_config(value)
  for name, item in pairs(type(value) == "table" and value or { false }) do
    if type(name) ~= "string" or type(item) == "table" then return false end
  end
  return true
end

local number, text = optional(a("number")), optional(a("string"))
local REPORT = { device = a("table"), timer = text, cache = text, kernels = list_of(a("table")) }
local KERNEL = { name = a("string"), key = a("string"), shape = optional(is_config), default = optional(is_config),
  bytes = number, flops = number, calls = number, meta = optional(a("table")), check = text, unsupported = text,
  notes = optional(list_of(a("string"))), recorded = optional(a("table")), results = list_of(a("table")) }
local RESULT = {
  config = is_config, time_us = number, samples = number, regs = number, spills = number, shared = number,
  message = text, timer = text, same_as = optional(is_config), flags = optional(list_of(a("string"))),
  status = function(value)
    return util.find(result.STATUSES, value) ~= nil
  end,
  interval_us = optional(function(value)
    return list_of(a("number"))(value) and #value == 2
  end),
}

---@param value table
---@param rules table<string, fun(value: any): boolean>
---@param where string
local function check(value, rules, where)
  for name, holds in pairs(rules) do
    if not holds(value[name]) then errors.input("%s: '%s' is missing or damaged", where, name) end
  end
end

---@param entry table
---@param report table
---@param where string
---@return ks.Kernel
local function replayable(entry, report, where)
  check(entry, KERNEL, where)
  local outcomes, configs = {}, {}
  for i, r in ipairs(entry.results) do
    check(r, RESULT, ("%s, result %d"):format(where, i))
    local key = config.key(r.config)
    if not outcomes[key] then configs[#configs + 1] = r.config end
    outcomes[key] = util.merge(r, { origin = "recording" })
  end
  local space = Space.of(configs)
  for _, c in ipairs(configs) do
    if not space:contains(c) then errors.input("%s: its configs do not all have the same params", where) end
  end
  local source = entry.recorded or report
  local device = { name = tostring(type(source.device) == "table" and source.device.name or "an unknown GPU") }
  return kernel.new({
    name = entry.name,
    key = entry.key,
    shape = entry.shape,
    space = space,
    default = entry.default and space:contains(entry.default) and entry.default or configs[1] or {},
    bytes = entry.bytes,
    flops = entry.flops,
    calls = entry.calls,
    meta = entry.meta,
    unsupported = entry.unsupported or not configs[1] and "the recording has no results for it" or nil,
  }, {
    notes = entry.notes,
    recorded = { device = device, timer = source.timer, cache = source.cache, check = entry.check },
    candidates = function()
      return util.plain(configs)
    end,
    replay = function(c)
      return outcomes[config.key(c)]
    end,
  })
end

---@param path string a file, or a folder of them
---@return ks.Kernel[]
function recording.read(path)
  local kernels = {}
  for _, file in ipairs(files.is_folder(path) and files.list(path, "%.json$") or { path }) do
    local contents, reason = files.read_text(file)
    local ok, report = pcall(json.decode, contents or errors.input("cannot read %s", reason))
    if not ok then errors.input("%s is not valid JSON: %s", file, report) end
    if type(report) ~= "table" or report.format ~= document.FORMAT then
      errors.input('%s is not a results file: it lacks "format": "%s"', file, document.FORMAT)
    end
    check(report, { version = a("number") }, file)
    if report.version ~= document.VERSION then
      errors.input(
        "%s has format version %s, and this kscript reads %d; upgrade it", file, report.version, document.VERSION
      )
    end
    check(report, REPORT, file)
    for i, entry in ipairs(report.kernels) do
      kernels[#kernels + 1] = replayable(entry, report, ("%s, kernel %d"):format(file, i))
    end
  end
  return kernels[1] and kernels or errors.input("%s holds no kernels", path)
end

return recording
