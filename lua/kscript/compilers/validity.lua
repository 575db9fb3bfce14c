-- What every compiler needs of an architecture's name and of a kernel's defines.
local validity = {}

---@param value any
---@return boolean # whether it is written like sm_90 or sm_90a
function validity.is_arch(value)
  return type(value) == "string" and value:find("^sm_%d%d%d?[af]?$") ~= nil
end

---@param defines table
---@return string? # why they cannot be macros
function validity.why_invalid_defines(defines)
  for name, value in pairs(defines) do
    if type(name) ~= "string" or not name:find("^[%a_][%w_]*$") then
      return ("'%s' cannot be a macro's name; write defines = { NAME = value }"):format(name)
    end
    local text = tostring(value)
    local is_one_line = not (text:find("%c") or text:find("\\$"))
    if not (("number string boolean"):find(type(value)) and is_one_line) then
      return ("%s must be a number, a boolean or one line of text"):format(name)
    end
  end
end

return validity
