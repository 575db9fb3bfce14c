-- Checks of the helpers' arguments. An error names the line of the recipe that made the call.
local errors = require("kscript.base.errors")
local util = require("kscript.base.util")

local check = {}

---@param value any
---@param wanted type
---@param what string
function check.type(value, wanted, what)
  if type(value) ~= wanted then errors.blame("%s must be a %s, not %s", what, wanted, type(value)) end
end

---@param value any
---@param what string
function check.count(value, what)
  local whole = util.whole(value)
  if not whole or whole < 1 then errors.blame("%s must be a whole number from 1, not %s", what, value) end
end

---@param value any
---@param item_type type
---@param what string
function check.list(value, item_type, what)
  if not util.is_list(value) then errors.blame("%s must be a list of %ss", what, item_type) end
  for i, item in ipairs(value) do
    check.type(item, item_type, ("item %d of %s"):format(i, what))
  end
end

---@param value any
---@param helper string its name
function check.runner(value, helper)
  local is_runner = type(value) == "table" and type(value.exit_code) == "function"
  if not is_runner then errors.blame("%s takes a runner from ks.runner as its first argument", helper) end
end

---@param value any
---@param helper string its name
function check.kernels(value, helper)
  local problem = "%s takes a list of kernels from ks.open"
  if not util.is_list(value) then errors.blame(problem, helper) end
  for _, kernel in ipairs(value) do
    if type(kernel) ~= "table" or type(kernel.at) ~= "function" then errors.blame(problem, helper) end
  end
end

return check
