-- Configs: tables from a parameter's name to its value.
local util = require("kscript.base.util")

local config = {}

---@alias ks.Value integer|number|string|boolean
---@alias ks.Config table<string, ks.Value>

---@param value ks.Value
---@return string # text that reads back as the same value
function config.text_of(value)
  local short = tostring(value)
  local loses_digits = math.type(value) == "float" and tonumber(short) ~= value
  if loses_digits then return ("%.17g"):format(value) end
  return short
end

---@param text string from a command line
---@return ks.Value
function config.value_of(text)
  if text == "true" then return true end
  if text == "false" then return false end
  return tonumber(text) or text
end

---@param c table<string, any>
---@return string # "A=1 B=2", with the names sorted
function config.format(c)
  local parts = util.map(util.sorted_keys(c), function(name)
    return ("%s=%s"):format(name, config.text_of(c[name]))
  end)
  return table.concat(parts, " ")
end

---@param c ks.Config
---@return string # the same for equal configs only
function config.key(c)
  local parts = util.sorted_keys(c)
  for i = 1, #parts do
    local name = parts[i]
    local value = c[name]
    if math.type(value) == "float" then value = math.tointeger(value) or value end -- 4.0 has the key of 4
    parts[i] = ("%q%q"):format(name, value)
  end
  return table.concat(parts)
end

---@param a ks.Config?
---@param b ks.Config?
---@return boolean
function config.same(a, b)
  if a == nil or b == nil then return false end
  for name, value in pairs(a) do
    if b[name] ~= value then return false end
  end
  for name in pairs(b) do
    if a[name] == nil then return false end
  end
  return true
end

---@param a ks.Config
---@param b ks.Config
---@param names string[]
---@return boolean # whether they have the same values for these
function config.agree(a, b, names)
  for _, name in ipairs(names) do
    if a[name] ~= b[name] then return false end
  end
  return true
end

return config
