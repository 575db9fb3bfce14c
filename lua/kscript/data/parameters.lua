-- Checks the arguments of a launch against the parameters that the compiler found.
local dtype = require("kscript.data.dtype")
local records = require("kscript.data.records")
local structs = require("kscript.data.structs")
local util = require("kscript.base.util")

local parameters = {}

---@param args table[]
---@return boolean # whether their C++ types are needed, which takes a second compile
function parameters.need_types(args)
  for _, a in pairs(args) do
    if type(a) == "table" and (a.kind == "struct" or a.record) then return true end
  end
  return false
end

---Floats of one or two bytes are often held as integers, so they may be given for an integer parameter.
---@param a table
---@param size integer
---@param param ks.KernelParam
---@return boolean # whether one of the two is a float and the other is not
local function is_wrong_class(a, size, param)
  local is_float = a.kind == "scalar" and dtype.is_float(a.dtype)
  if param.class == "float" then return not is_float and a.kind ~= "struct" end
  return param.class == "integer" and is_float and size > 2
end

---@param a table
---@param param ks.KernelParam
---@param entry string
---@return string?
local function why_wrong_size_or_class(a, param, entry)
  local _, size = structs.as_written(a)
  if size == param.size and not is_wrong_class(a, size, param) then return nil end
  local given = ("a %s of %d bytes"):format(a.kind, size)
  if a.kind == "scalar" then given = "ks." .. a.dtype end
  if a.strides then given = "a buffer" end
  local wanted = param.class or "value"
  if param.class == "integer" and param.size == 8 then wanted = "pointer or integer" end
  return ("is %s, but %s's parameter is a %d-byte %s; change one of them"):format(given, entry, param.size, wanted)
end

---@param a table
---@param param ks.KernelParam
---@param entry string
---@param ctype? ks.Type
---@return string?
local function why_invalid_argument(a, param, entry, ctype)
  if ctype and a.kind == "struct" then return nil end -- structs.place has already checked it against that type
  if a.record and ctype and ctype.target then return records.why_invalid(a.record, ctype.target) end
  return why_wrong_size_or_class(a, param, entry)
end

---@param args table[] whose structs have been placed
---@param params ks.KernelParam[]
---@param entry string
---@param ctypes? ks.Type[]
---@return string? # what does not fit
function parameters.why_invalid(args, params, entry, ctypes)
  if #params ~= #args then
    local text = "%s takes %s, but is given %d; list one for each parameter, in order"
    return text:format(entry, util.counted(#params, "argument"), #args)
  end
  for i, a in ipairs(args) do
    local problem = why_invalid_argument(a, params[i], entry, ctypes and ctypes[i])
    if problem then return ("argument %d %s"):format(i, problem) end
  end
end

---@param args table[]
---@param ctypes ks.Type[]
---@return string[] # about buffers whose dtype is not that of their elements
function parameters.warnings(args, ctypes)
  local warnings = {}
  for i, a in ipairs(args) do
    local is_checked = a.kind == "buffer" and a.role ~= "scratch"
    local target = is_checked and ctypes[i].target
    local warning = target and records.warning_about(a.dtype, target)
    if warning then table.insert(warnings, ("argument %d %s"):format(i, warning)) end
  end
  return warnings
end

return parameters
