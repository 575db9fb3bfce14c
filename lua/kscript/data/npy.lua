-- Reads NumPy's .npy files.
local claims = require("kscript.base.claims")
local core = require("kscript.core")
local dtype = require("kscript.data.dtype")
local files = require("kscript.base.files")
local layout = require("kscript.data.layout")

local npy = {}

---@param bytes string
---@return { dtype: string, shape: integer[], fortran: boolean, start: integer }? header
---@return string? reason
local function read_header(bytes)
  if #bytes < 12 or not bytes:find("^\x93NUMPY") then return nil, "it is not a .npy file" end
  local major_version = bytes:byte(7)
  local header_format = major_version == 1 and "<s2" or "<s4"
  local ok, text, start = pcall(string.unpack, header_format, bytes, 9)
  local sizes = ok and text:match("'shape':%s*%(([%d%s,]*)%)")
  if not sizes then return nil, "its header is damaged" end
  local code = text:match("'descr':%s*'([^']*)'") or "a record type"
  local little_endian_code = code:match("^[<|=](.*)")
  local name = little_endian_code and dtype.named_by("npy", little_endian_code)
  if not name then return nil, ("it holds %s; save it as little-endian numbers"):format(code) end
  local shape = {}
  for size in sizes:gmatch("%d+") do
    shape[#shape + 1] = tonumber(size)
  end
  local is_fortran = text:find("'fortran_order':%s*True") ~= nil
  return { dtype = name, shape = shape, fortran = is_fortran, start = start }
end

---@param bytes string the data, with the first index fastest
---@param name string
---@param shape integer[]
---@return string # the data, with the last index fastest
local function transpose(bytes, name, shape)
  local array = core.buffer(name, shape, nil, true)
  core.write(array, bytes)
  local strides = {}
  local step = 1
  for d, size in ipairs(shape) do
    strides[d] = step
    step = step * size
  end
  return core.read(array:view(name, shape, strides))
end

---A buffer's `get` and `set` pass a u64 by its bits, so in Lua one of 2^63 or more is a negative integer.
---@param value number as `get` gives it
---@param from string
---@param to string
---@return number # as `set` takes it
local function convert_element(value, from, to)
  if from == "u64" and value < 0 then
    local digits = dtype.text(from, value)
    if not dtype.is_float(to) then error(digits .. " does not fit in " .. to, 0) end
    return tonumber(digits) --[[@as number]]
  end
  if to == "u64" and value < 0 then error(value .. " does not fit in u64", 0) end
  if to == "u64" and value >= 2 ^ 63 and value < 2 ^ 64 then return value - 2 ^ 64 end
  return value
end

---@param bytes string
---@param from string
---@param to string
---@param count integer
---@return string
local function convert(bytes, from, to, count)
  local source = core.buffer(from, { count }, nil, true)
  local target = core.buffer(to, { count }, nil, true)
  core.write(source, bytes)
  for i = 0, count - 1 do
    target:set(i, convert_element(source:get(i), from, to))
  end
  return core.read(target)
end

---Reads the elements for a buffer, converted to its dtype. A flat file fits any shape of its size.
---@param path string
---@param name string
---@param shape integer[]
---@return string? bytes dense, in row-major order
---@return string? reason
function npy.read(path, name, shape)
  local bytes, failure = files.read(path)
  if not bytes then return nil, "cannot read " .. failure end
  claims.input(path)
  local header, reason = read_header(bytes)
  if not header then return nil, ("cannot use %s: %s"):format(path, reason) end
  local count = layout.count(shape)
  local found = table.concat(header.shape, " x ")
  local wanted = table.concat(shape, " x ")
  local is_either_flat = #header.shape <= 1 or #shape <= 1
  local fits = layout.count(header.shape) == count and (is_either_flat or found == wanted)
  if not fits then return nil, ("%s is %s, but the buffer is %s"):format(path, found, wanted) end
  local data = bytes:sub(header.start)
  if #data ~= count * dtype.get(header.dtype).size then return nil, path .. " is cut short or damaged" end
  if header.fortran then data = transpose(data, header.dtype, header.shape) end
  if header.dtype == name then return data end
  local ok, converted = pcall(convert, data, header.dtype, name, count)
  if ok then return converted end
  return nil, ("cannot use %s: %s"):format(path, converted)
end

return npy
