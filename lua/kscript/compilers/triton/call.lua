-- A step's arguments as a call from Python would have them, for the bridge's triton_compile/placeholders.py.
local dtype = require("kscript.data.dtype")
local layout = require("kscript.data.layout")
local util = require("kscript.base.util")

---@param buffer ks.Argument
---@return boolean
local function is_contiguous(buffer)
  for d, stride in ipairs(layout.dense_strides(buffer.shape)) do
    if buffer.shape[d] > 1 and buffer.strides[d] ~= stride then return false end
  end
  return true
end

---@param a ks.Argument|false
---@return table
local function described(a)
  if not a then return { is_none = true } end
  if a.kind == "scalar" then
    local is_finite = type(a.value) == "boolean" or a.value - a.value == 0
    return is_finite and { value = a.value } or { not_finite = tostring(a.value) }
  end
  local buffer = a.buffer or a
  local element = dtype.get(buffer.dtype)
  return { shape = buffer.shape, strides = buffer.strides, offset = buffer.offset, box = a.box,
    torch_dtype = element.torch, element_size = element.size, is_contiguous = is_contiguous(buffer) }
end

---@param step ks.WrittenStep
---@return table[]
return function(step)
  return util.map(step.args, described)
end
