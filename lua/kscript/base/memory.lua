-- Tells a lack of memory from other failures, so that what was being read is not blamed for it.
local errors = require("kscript.base.errors")

local memory = {}

---@param failure any what pcall caught
---@return boolean
local function ran_out(failure)
  return failure == "not enough memory" or failure == "out of memory" -- Lua's words, and the C core's
end

---Like pcall, but a lack of memory is not caught.
---@param f function
---@return boolean ok
---@return any outcome
function memory.try(f, ...)
  local ok, outcome = pcall(f, ...)
  if not ok and ran_out(outcome) then error("out of memory", 0) end
  return ok, outcome
end

---Reads a file, and names it if memory runs out.
---@generic T
---@param path string
---@param read fun(path: string): T
---@return T
function memory.reading(path, read)
  local ok, outcome = pcall(read, path)
  if ok then return outcome end
  if ran_out(outcome) then errors.input("cannot read %s: out of memory", path) end
  error(outcome, 0)
end

return memory
