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
local verdict = require("kscript.data.verdict")

local recording = {}

local MAX_BYTES = 1 << 30
local MAX_PARAMS = 1000
local SCORED = "%s was tuned for a score other than time. Its pick stands, but the scores are not replayed: its configs"
  .. " are ranked by time, or by this recipe's own objective"

---One kernel of a recording, whatever the format.
---@class ks.Recorded
---@field fields table of the kernel
---@field conditions { device: table, timer: string?, cache: string?, method: integer?, check: string? }
---@field outcomes table[] each with its `config`; a later one replaces an earlier
---@field unordered? boolean
---@field notes? string[]
---@field limits? table
---@field best? ks.Config|false what the run chose, or that it chose nothing
---@field finish? table
---@field is_scored? boolean its recipe had an objective other than time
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
    bytes = ok and unpacked or errors.input("cannot unpack %s: %s", path, unpacked)
  end
  if bytes then
    bytes, reason = files.as_text(bytes, path)
  end
  return bytes or errors.input("cannot read %s", reason)
end

---@param path string
---@return any
local function parse(path)
  local text = mending.lightened(text_of(path))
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

---@param recorded ks.Recorded
---@param file string
---@param position integer
---@return ks.Kernel
local function replayable(recorded, file, position)
  local where = ("%s, kernel %d"):format(file, position)
  local configs = util.map(recorded.outcomes, function(outcome)
    return outcome.config
  end)
  local names = util.sorted_keys(configs[1] or {})
  if #names > MAX_PARAMS then errors.input("%s has %d params, and the limit is %d", where, #names, MAX_PARAMS) end
  local space = Space.of(configs, recorded.unordered)
    or errors.input("%s: its configs do not all have the same params", where)
  local outcomes, fields = {}, recorded.fields
  for _, outcome in ipairs(recorded.outcomes) do
    outcomes[space:id(outcome.config)], outcome.origin = outcome, "recording"
  end
  local function outcome_of(c)
    return c and space:contains(c) and outcomes[space:id(c)] or nil
  end
  fields.space, fields.default = space, outcome_of(fields.default) and fields.default
  fields.unsupported = fields.unsupported or not next(outcomes) and "the recording has no results for it" or nil
  return kernel.new(fields, {
    notes = recorded.notes,
    limits = util.freeze(recorded.limits),
    recorded = recorded.conditions,
    candidates = function()
      return space:list()
    end,
    replay = function(c)
      if recorded.is_scored then log.warn(SCORED, file) end
      return outcome_of(c) --[[@as table]]
    end,
    verdict = function(self)
      return verdict.recorded(self, recorded, outcome_of)
    end,
  })
end

---@param path string a file, or a folder of them
---@return ks.Kernel[]
local function read(path)
  local kernels = {}
  for _, file in ipairs(files.is_folder(path) and recording.files_in(path) or { path }) do
    local data = recording.parse(file)
    local entries = type(data) == "table" and (own.read(data, file) or foreign.read(data, file))
      or errors.input("%s is not a results file, a Kernel Tuner cache or a T4 file", file)
    for i, recorded in ipairs(entries) do
      local fields = recorded.fields
      fields.modules = fields.modules or { { path = path, name = files.name(path), calls = fields.calls or 1 } }
      kernels[#kernels + 1] = replayable(recorded, file, i)
    end
  end
  return kernels[1] and kernels or errors.input("%s holds no kernels", path)
end

---@param path string a file, or a folder of them
---@return ks.Kernel[]
function recording.read(path)
  return memory.reading(path, read)
end

return recording
