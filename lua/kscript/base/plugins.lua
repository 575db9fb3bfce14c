-- Finds the parts that a folder of the library holds, such as its compilers, so that adding one edits no list.
local core = require("kscript.core")
local util = require("kscript.base.util")

local plugins = {}

---@param folder string such as "compilers"
---@param pattern string captures a part's name from the path of its file within that folder
---@return string[] # sorted
local function names_in(folder, pattern)
  local found = {}
  for path in pairs(core.embedded("lua/kscript/" .. folder .. "/")) do
    local name = path:match(pattern)
    if name and name ~= "init" then found[name] = true end
  end
  return util.sorted_keys(found)
end

---@param folder string
---@return string[] # the names of the folders in it
function plugins.folders(folder)
  return names_in(folder, "^([%w_]+)/init%.lua$")
end

---@param folder string
---@return string[] # the names of the files in it
function plugins.files(folder)
  return names_in(folder, "^([%w_]+)%.lua$")
end

---@param folder string
---@param name string
---@return any
function plugins.load(folder, name)
  return (require(("kscript.%s.%s"):format(folder, name)))
end

return plugins
