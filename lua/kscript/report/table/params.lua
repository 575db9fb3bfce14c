-- Configs and shapes in brief: the params that vary among rows, and those that a pick changed.
local config = require("kscript.data.config")
local text_lines = require("kscript.base.text_lines")
local util = require("kscript.base.util")

local params = {}

---@param name string
---@param value any
---@return string
local function pair_text(name, value)
  return util.printable(("%s=%s"):format(name, config.text_of(value)))
end

---@param configs ks.Config[]
---@return ks.Config # the params that have one value in all of them
local function shared_by(configs)
  local shared = util.merge(configs[1])
  for _, c in ipairs(configs) do
    for name, value in pairs(shared) do
      if c[name] ~= value then shared[name] = nil end
    end
  end
  return shared
end

---@param configs ks.Config[]
---@return table<string, integer> # for each param, the width that lines it up; none unless every config has them all
local function widths_of(configs)
  local widths = {}
  for _, c in ipairs(configs) do
    for name, value in pairs(c) do
      widths[name] = math.max(widths[name] or 0, text_lines.width(pair_text(name, value)))
    end
  end
  for _, c in ipairs(configs) do
    for name in pairs(widths) do
      if c[name] == nil then return {} end
    end
  end
  return widths
end

---@param configs ks.Config[]
---@return string[]? texts each one's params that are not the same in all; nil if the configs do not differ
---@return string? constant the other params
function params.varying(configs)
  local shared = shared_by(configs)
  local widths = widths_of(configs)
  local texts = util.map(configs, function(c)
    local parts = {}
    for _, name in ipairs(util.sorted_keys(c)) do
      local text = pair_text(name, c[name])
      local padding = (" "):rep((widths[name] or 0) - text_lines.width(text))
      if shared[name] == nil then table.insert(parts, text .. padding) end
    end
    return table.concat(parts, " "):match("^(.*%S)") or ""
  end)
  if table.concat(texts) == "" then return nil end
  return texts, util.printable(config.format(shared))
end

---@param value any
---@return string
local function value_text(value)
  return value == nil and "none" or config.text_of(value)
end

---@param default ks.Config
---@param pick ks.Config
---@return string # as "XBLOCK 512>1024, num_warps 8>2"
function params.changed(default, pick)
  local changes = {}
  for _, name in ipairs(util.sorted_keys(util.merge(default, pick))) do
    if default[name] ~= pick[name] then
      table.insert(changes, ("%s %s>%s"):format(name, value_text(default[name]), value_text(pick[name])))
    end
  end
  return changes[1] and util.printable(table.concat(changes, ", ")) or "the default"
end

return params
