-- Reads recordings, to replay them. They are data: checked, and never run.
local core = require("kscript.core")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local foreign = require("kscript.formats.recording.foreign")
local json = require("kscript.json")
local kernel = require("kscript.data.kernel")
local lfs = require("lfs")
local log = require("kscript.base.log")
local memory = require("kscript.base.memory")
local mending = require("kscript.formats.recording.mending")
local own = require("kscript.formats.recording.results")
local Space = require("kscript.data.space")
local util = require("kscript.base.util")
local verdict_of = require("kscript.formats.recording.verdict")

local recording = {}

local MAX_BYTES = 1 << 30
local MAX_PARAMS = 1000
local SCORED = "%s was tuned for a score other than time. Its pick stands, but the scores are not replayed: its configs"
  .. " are ranked by time, or by this recipe's own objective"

---One kernel of a recording, whatever the format.
---@class ks.RecordingEntry
---@field fields table of the kernel
---@field extra_fields? ks.MetricField[] that its results have
---@field conditions ks.Conditions
---@field outcomes table[] each with its `config`; a later one replaces an earlier
---@field unordered? boolean
---@field notes? string[]
---@field roofline? table
---@field best? ks.Config|false what the run chose, or that it chose nothing
---@field finish? table
---@field is_scored? boolean its recipe had an objective other than time
---@field pin? ks.Pin|ks.NoPin
---@field dispatch? ks.Path[]

---@param folder string
---@return string[]
function recording.files_in(folder)
  return util.filter(files.list(folder), function(path)
    return path:lower():find("%.json$") or path:lower():find("%.json%.gz$")
  end)
end

---@param path string
---@return string
local function text_of(path)
  local attributes = lfs.attributes(path) or {}
  if attributes.mode == "char device" then errors.input("cannot read %s: it is a device", path) end
  if (attributes.size or 0) > MAX_BYTES then
    errors.input("%s has %d MiB, and the limit for a recording is %d", path, attributes.size >> 20, MAX_BYTES >> 20)
  end
  local bytes, reason = files.read(path)
  if bytes and bytes:find("^\x1f\x8b") then
    local ok, unpacked = memory.try(core.gunzip, bytes, MAX_BYTES)
    if not ok then errors.input("cannot unpack %s: %s", path, unpacked) end
    bytes = unpacked
  end
  if bytes then
    bytes, reason = files.as_text(bytes, path)
  end
  return bytes or errors.input("cannot read %s", reason)
end

---@param path string
---@return any
local function parse(path)
  local text = mending.without_samples(text_of(path))
  local ok, data = memory.try(json.decode, text, foreign.NULLABLE)
  if ok then return data end
  if not text:find("%S") then errors.input("%s is empty", path) end
  if text:find("^version https://git%-lfs") then errors.input("%s is a Git LFS pointer; run git lfs pull", path) end
  if data:find("^JSON is nested") then errors.input("cannot read %s: its %s", path, data) end
  for _, repaired in ipairs(mending.repairs(text)) do
    local mended, value = memory.try(json.decode, repaired.text, foreign.NULLABLE)
    if mended and repaired.warning then log.warn("%s: %s", path, repaired.warning) end
    if mended then return value end
  end
  return errors.input("%s is not valid JSON: %s", path, data)
end

---@param path string
---@return any
function recording.parse(path)
  return memory.reading(path, parse)
end

---@param entry ks.RecordingEntry
---@param where string
---@return ks.Space
local function space_of(entry, where)
  local configs = util.map(entry.outcomes, function(outcome)
    return outcome.config
  end)
  local names = util.sorted_keys(configs[1] or {})
  if #names > MAX_PARAMS then errors.input("%s has %d params, and the limit is %d", where, #names, MAX_PARAMS) end
  return Space.of(configs, entry.unordered) or errors.input("%s: its configs do not all have the same params", where)
end

---@param outcome table
---@return ks.Work # that its rates were worked out from
local function work_in(outcome)
  local gb, tflops = tonumber(outcome.gb), tonumber(outcome.tflops)
  return { bytes = gb and gb * 1e9, flops = tflops and outcome.time_us and tflops * outcome.time_us * 1e6 }
end

---@param entry ks.RecordingEntry
---@param file string
---@param position integer
---@return ks.Kernel
local function kernel_of(entry, file, position)
  local space = space_of(entry, ("%s, kernel %d"):format(file, position))
  local outcomes = {}
  for _, outcome in ipairs(entry.outcomes) do
    outcome.origin = "recording"
    outcomes[space:id(outcome.config)] = outcome
  end
  local function outcome_of(c)
    if c and space:contains(c) then return outcomes[space:id(c)] end
  end
  local fields = entry.fields
  fields.space = space
  if not outcome_of(fields.default) then fields.default = nil end
  if not (fields.unsupported or next(outcomes)) then fields.unsupported = "the recording has no results for it" end
  ---@type ks.Recorded
  local recorded = {
    conditions = entry.conditions,
    fields = entry.extra_fields or {},
    pin = entry.pin,
    roofline = util.freeze(entry.roofline or {}),
    outcome_of = function(c)
      if entry.is_scored then log.warn(SCORED, file) end
      return outcome_of(c) --[[@as ks.Outcome]]
    end,
    verdict = function(self)
      return verdict_of(self, entry, outcome_of)
    end,
  }
  local function candidates()
    return space:list()
  end
  local parts = { candidates = candidates, recorded = recorded, notes = entry.notes, origin = { format = "recording" } }
  if fields.meta and fields.meta.work_varies then
    function parts.work_of(c)
      return work_in(outcome_of(c) or {})
    end
  end
  return kernel.new(fields, parts)
end

---@param file string
---@return ks.RecordingEntry[]
local function entries_in(file)
  local data = recording.parse(file)
  local entries = type(data) == "table" and (own.read(data, file) or foreign.read(data, file))
  return entries or errors.input("%s is not a results file, a Kernel Tuner cache or a T4 file", file)
end

---@param path string a file, or a folder of them
---@return ks.Kernel[]
local function read(path)
  local kernels = {}
  local paths = files.is_folder(path) and recording.files_in(path) or { path }
  for _, file in ipairs(paths) do
    for i, entry in ipairs(entries_in(file)) do
      local fields = entry.fields
      fields.modules = fields.modules or { { path = path, name = files.name(path), calls = fields.calls or 1 } }
      table.insert(kernels, kernel_of(entry, file, i))
    end
  end
  if not kernels[1] then errors.input("%s holds no kernels", path) end
  return kernels
end

---@param path string a file, or a folder of them
---@return ks.Kernel[]
function recording.read(path)
  return memory.reading(path, read)
end

return recording
