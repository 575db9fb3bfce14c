-- Writes users' names and values as Lua.
local config = require("kscript.data.config")

local lua_text = {}

---@param value ks.Value
---@return string
function lua_text.literal(value)
  if type(value) ~= "string" then return config.text_of(value) end
  return (("%q"):format(value):gsub("\n", "n"))
end

---@param name string
---@return boolean
local function is_identifier(name)
  return name:find("^[%a_][%w_]*$") ~= nil and load("local " .. name) ~= nil
end

---@param name string
---@return string # as the key in a table's constructor
function lua_text.key(name)
  return is_identifier(name) and name or ("[%s]"):format(lua_text.literal(name))
end

---@param owner string
---@param name string
---@return string
function lua_text.field(owner, name)
  return owner .. (is_identifier(name) and "." or "") .. lua_text.key(name)
end

return lua_text
