-- Element types.
local core = require("kscript.core")
local errors = require("kscript.base.errors")
local util = require("kscript.base.util")

---@class ks.Dtype
---@field size integer bytes
---@field triton string Triton's name for it
---@field torch string PyTorch's
---@field poison integer bits that mark an element as never written; a NaN that no arithmetic makes
---@field rtol? number the default tolerance; floats only
---@field npy? string NumPy's code for it

local dtype = {}

---@type table<string, ks.Dtype>
dtype.all = {
  f64 = { size = 8, triton = "fp64", torch = "float64", npy = "f8", rtol = 1e-9, poison = 0x7ffda5a5a5a5a5a5 },
  f32 = { size = 4, triton = "fp32", torch = "float32", npy = "f4", rtol = 2e-4, poison = 0x7fe5a5a5 },
  f16 = { size = 2, triton = "fp16", torch = "float16", npy = "f2", rtol = 2 ^ -8, poison = 0x7fa5 },
  bf16 = { size = 2, triton = "bf16", torch = "bfloat16", rtol = 2 ^ -6, poison = 0x7fe5 },
  f8e4m3 = { size = 1, triton = "fp8e4nv", torch = "float8_e4m3fn", rtol = 2 ^ -3, poison = 0xff },
  f8e5m2 = { size = 1, triton = "fp8e5", torch = "float8_e5m2", rtol = 2 ^ -2, poison = 0xfd },
  i64 = { size = 8, triton = "i64", torch = "int64", npy = "i8", poison = 0xa5a5a5a5a5a5a5a5 },
  i32 = { size = 4, triton = "i32", torch = "int32", npy = "i4", poison = 0xa5a5a5a5 },
  i16 = { size = 2, triton = "i16", torch = "int16", npy = "i2", poison = 0xa5a5 },
  i8 = { size = 1, triton = "i8", torch = "int8", npy = "i1", poison = 0xa5 },
  u64 = { size = 8, triton = "u64", torch = "uint64", npy = "u8", poison = 0xa5a5a5a5a5a5a5a5 },
  u32 = { size = 4, triton = "u32", torch = "uint32", npy = "u4", poison = 0xa5a5a5a5 },
  u16 = { size = 2, triton = "u16", torch = "uint16", npy = "u2", poison = 0xa5a5 },
  u8 = { size = 1, triton = "u8", torch = "uint8", npy = "u1", poison = 0xa5 },
  bool = { size = 1, triton = "i1", torch = "bool", npy = "b1", poison = 0xa5 },
}

---@param name any
---@return ks.Dtype
function dtype.get(name)
  local info = dtype.all[name]
  if info then return info end
  local suggestion = errors.suggest(name, util.sorted_keys(dtype.all))
  return errors.blame("unknown dtype '%s'; %s", name, suggestion)
end

---@param name string
---@return boolean
function dtype.is_float(name)
  return dtype.get(name).rtol ~= nil
end

---@param name string
---@param value number an element, as a buffer's `get` gives it
---@return string
function dtype.text(name, value)
  if name == "f64" then return ("%.15g"):format(value) end
  if dtype.is_float(name) then return ("%.7g"):format(value) end
  if name ~= "u64" or value >= 0 then return ("%d"):format(value) end
  local tens = (value >> 1) // 5 -- Lua holds a u64 of 2^63 or more as a negative number
  return ("%d%d"):format(tens, value - 10 * tens)
end

---@param field "triton"|"npy"
---@param code string
---@return string? name
function dtype.named_by(field, code)
  for name, info in pairs(dtype.all) do
    if info[field] == code then return name end
  end
end

---@param name string
---@param value number|boolean
---@return string bytes
function dtype.pack(name, value)
  local bits = core.encode(name, value)
  local size = dtype.get(name).size
  return ("<i8"):pack(bits):sub(1, size)
end

---@param name string
---@param value number|boolean
---@return ks.Param # the value as a kernel's parameter
function dtype.param(name, value)
  local bytes = dtype.pack(name, value)
  local format = ("%02x"):rep(#bytes)
  return { hex = format:format(bytes:byte(1, -1)) }
end

return dtype
