-- The picks of kernels that a program launches through Triton itself. The bridge's export/jit_picks.py reads them.
local cache = require("kscript.base.cache")
local config = require("kscript.data.config")
local longest = require("kscript.report.exports.longest")
local util = require("kscript.base.util")

local jit_picks = {}

local CATEGORIES = { "triton", "triton_jit", "triton_autotune" }
local OPTIONS = { "num_warps", "num_stages", "num_ctas", "maxnreg" }

---@param verdict ks.Verdict
---@return boolean
function jit_picks.is_for(verdict)
  return util.find(CATEGORIES, verdict.kernel.meta.category) ~= nil
end

---@param verdict ks.Verdict
---@return integer[]? # of its pick
local function grid_of(verdict)
  for _, checked in ipairs(verdict.pin.grids) do
    if config.same(checked.config, verdict.pick) then return checked.grid end
  end
end

---@param verdict ks.Verdict
---@return string?
local function why_left_out(verdict)
  if not verdict.pick then return verdict.kernel.unsupported or "it has no pick" end
  if verdict.pin and verdict.pin.why_none then return verdict.pin.why_none end
  if not (verdict.pin and grid_of(verdict)) then return "these results do not say how it is launched; tune it again" end
end

---@param values table<string, ks.Value>
---@param pick ks.Config
---@return table<string, ks.Value> # those that the pick does not set
local function unpicked(values, pick)
  local rest = {}
  for name, value in pairs(values) do
    if pick[name] == nil then rest[name] = value end
  end
  return rest
end

---@param verdict ks.Verdict
---@return string
local function identity_of(verdict)
  local pin = verdict.pin --[[@as ks.Pin]]
  return cache.key({ pin.code, pin.is_autotuned, unpicked(pin.key, verdict.pick) })
end

---A pick takes the place of a program's own value only if a config with that value gave the same outputs. Otherwise the
---host may depend on it, as when it reads one partial sum for each block.
---@param group ks.Verdict[]
---@return table<string, ks.Value[]>
local function replaceable(group)
  local replaces = {}
  for name in pairs(group[1].pick) do
    local passes = {} -- how many of the group each value has passed for
    for _, verdict in ipairs(group) do
      local seen = {}
      for _, checked in ipairs(verdict.pin.grids) do
        local value = checked.config[name]
        if value ~= nil and not seen[value] then passes[value] = (passes[value] or 0) + 1 end
        if value ~= nil then seen[value] = true end
      end
    end
    local values = util.filter(util.sorted_keys(passes), function(value)
      return passes[value] == #group
    end)
    if not util.find(OPTIONS, name) then replaces[name] = values end
  end
  return replaces
end

---@param group ks.Verdict[]
---@return table # its entry in the template's JIT_PICKS, but for the label
local function entry_of(group)
  local first = group[1]
  local pin = first.pin --[[@as ks.Pin]]
  return {
    name = pin.name,
    code = pin.code,
    is_autotuned = pin.is_autotuned,
    key = unpicked(pin.key, first.pick),
    config = first.pick,
    replaces = replaceable(group),
    launches = util.map(group, function(verdict)
      return { sizes = unpicked(verdict.pin.sizes, first.pick), grid = grid_of(verdict) }
    end),
    gpu = first.device.name,
    arch = first.device.arch or "",
    triton = pin.triton,
  }
end

---A pick's label is its kernel's name, with what tells its key from those of the kernel's other picks.
---@param entries table[]
local function add_labels(entries)
  local by_name = {}
  for _, entry in ipairs(entries) do
    by_name[entry.name] = util.extend(by_name[entry.name] or {}, { entry })
  end
  for name, namesakes in pairs(by_name) do
    local varies = {}
    for _, entry in ipairs(namesakes) do
      for part in pairs(util.merge(entry.key, namesakes[1].key)) do
        if entry.key[part] ~= namesakes[1].key[part] then varies[part] = true end
      end
    end
    local is_taken = {}
    for i, entry in ipairs(namesakes) do
      local own = {}
      for part in pairs(varies) do
        own[part] = entry.key[part]
      end
      local label = next(own) and ("%s (%s)"):format(name, config.format(own)) or name
      entry.label = is_taken[label] and ("%s #%d"):format(label, i) or label
      is_taken[label] = true
    end
  end
end

---@param verdicts ks.Verdict[]
---@param left_out table<ks.Verdict, string> receives the reason for each that has no entry
---@return table[]
function jit_picks.entries(verdicts, left_out)
  for _, verdict in ipairs(verdicts) do
    left_out[verdict] = why_left_out(verdict)
  end
  local entries = util.map(longest(verdicts, identity_of, left_out), entry_of)
  add_labels(entries)
  return entries
end

return jit_picks
