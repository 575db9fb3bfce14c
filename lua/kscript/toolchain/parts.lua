-- What `doctor` is told of each part of an installation. A part is tried, and not only looked for.
local parts = {}

---@class ks.Part
---@field version? string
---@field path? string
---@field problem? string why it cannot be used
---@field limit? string what it cannot do, though it works
---@field fix? string what to install, where that depends on the machine
---@field passed_over? ks.Part[] the others that were tried, each with its problem

---@param find fun(part: ks.Part) fills in the part, and raises what is wrong with it
---@return ks.Part
function parts.try(find)
  local part = {}
  local ok, failure = pcall(find, part)
  if not ok then part.problem = tostring(failure) end
  return part
end

---@param python? ks.Python
---@param name "triton"|"torch"
---@param try? fun(part: ks.Part) raises an error if it is there and does not work
---@return ks.Part
function parts.try_package(python, name, try)
  return parts.try(function(part)
    if not python then error("there is no Python", 0) end
    part.path = python[name]
    part.version = python.versions[name]
    if not part.path then error("it is not in " .. python.executable, 0) end
    if try then try(part) end
  end)
end

return parts
