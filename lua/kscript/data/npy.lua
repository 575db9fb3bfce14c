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
  local ok, text, start = pcall(string.unpack, bytes:byte(7) == 1 and "<s2" or "<s4", bytes, 9)
  local sizes = ok and text:match("'shape':%s*%(([%d%s,]*)%)")
  if not sizes then return nil, "its header is damaged" end
  local code = text:match("'descr':%s*'([^']*)'") or "a record type"
  local name = dtype.named_by("npy", code:match("^[<|=](.*)") or "")
  if not name then return nil, ("it holds %s; save it as little-endian numbers"):format(code) end
  local shape = {}
  for size in sizes:gmatch("%d+") do
    shape[#shape + 1] = tonumber(size)
  end
  return { dtype = name, shape = shape, fortran = text:find("'fortran_order':%s*True") ~= nil, start = start }
end

---@param bytes string the data, with the first index fastest
---@param name string
---@param shape integer[]
---@return string # the data, with the last index fastest
local function transpose(bytes, name, shape)
  local array, strides, step = core.buffer(name, shape, nil, true), {}, 1
  core.write(array, bytes)
  for d, size in ipairs(shape) do
    strides[d], step = step, step * size
  end
  return core.read(array:view(name, shape, strides))
end

---A buffer's `get` and `set` take a u64 by its bits, which from 2^63 are those of a negative integer.
---@param value number as `get` gives it
---@param from string
---@param to string
---@return number # as `set` takes it
local function carried_over(value, from, to)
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
  local source, target = core.buffer(from, { count }, nil, true), core.buffer(to, { count }, nil, true)
  core.write(source, bytes)
  for i = 0, count - 1 do
    target:set(i, carried_over(source:get(i), from, to))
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
  local count, found, wanted = layout.count(shape), table.concat(header.shape, " x "), table.concat(shape, " x ")
  if layout.count(header.shape) ~= count or #header.shape > 1 and #shape > 1 and found ~= wanted then
    return nil, ("%s is %s, but the buffer is %s"):format(path, found, wanted)
  end
  local data = bytes:sub(header.start)
  if #data ~= count * dtype.get(header.dtype).size then return nil, path .. " is cut short or damaged" end
  if header.fortran then data = transpose(data, header.dtype, header.shape) end
  if header.dtype == name then return data end
  local ok, converted = pcall(convert, data, header.dtype, name, count)
  if ok then return converted end
  return nil, ("cannot use %s: %s"):format(path, converted)
end

return npy
