-- What buffers are filled with: the forms that users write, and the plain data they become.
local core = require("kscript.core")
local dtype = require("kscript.data.dtype")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local layout = require("kscript.data.layout")
local npy = require("kscript.data.npy")
local util = require("kscript.base.util")

local fill = {}

---A constant, a range `{ low, high }`, a .npy file, or a function of the indices.
---@alias ks.FillSpec number|boolean|number[]|string|fun(...: integer): number

---@class ks.Fill
---@field kind "bits"|"reals"|"integers"|"cycle"|"quantiles"|"data"
---@field bits? integer
---@field low? number
---@field high? number
---@field count? integer of a cycle; elements.h gives its `step`, `period` and `divisor`
---@field shares? number[] of quantiles, from 0 to 1
---@field values? number[] each has that share of the elements below it
---@field blob? string the hash of dense data
---@field repeats? boolean that data is shorter than the buffer, and is repeated to its end
---@field is_default? boolean

fill.DEFAULT_INTEGERS = 100

---@param name string
---@param integers? integer how many different integers, from 0
---@return ks.Fill
function fill.default(name, integers)
  if dtype.is_float(name) then return { kind = "reals", low = -1, high = 1, is_default = true } end
  if name == "bool" then return { kind = "integers", low = 0, high = 1 } end
  local count = integers or fill.DEFAULT_INTEGERS
  return { kind = "integers", low = 0, high = count - 1 }
end

---This replaces the default fill when that makes a kernel compute NaNs.
local POSITIVE = { kind = "reals", low = 0.25, high = 1 }

---@param f fun(...: integer): number
---@param name string
---@param shape integer[]
---@return string
local function tabulate(f, name, shape)
  local count = layout.count(shape)
  local array = core.buffer(name, { count }, nil, true)
  for i = 0, count - 1 do
    local indices = layout.indices(shape, i)
    local value = f(table.unpack(indices))
    array:set(i, value)
  end
  return core.read(array)
end

---@param range table
---@return boolean
local function is_finite_range(range)
  local low, high = range[1], range[2]
  if #range ~= 2 or type(low) ~= "number" or type(high) ~= "number" then return false end
  return low <= high and high - low < math.huge
end

---@param range table
---@param name string
---@return ks.Fill
local function from_range(range, name)
  if not is_finite_range(range) then error("a range is two finite numbers, { low, high }", 0) end
  local low, high = range[1], range[2]
  -- Encoding raises an error for a bound that the dtype cannot hold.
  core.encode(name, low)
  core.encode(name, high)
  if not dtype.is_float(name) then return { kind = "integers", low = util.whole(low), high = util.whole(high) } end
  if low == high then return { kind = "bits", bits = core.encode(name, low) } end
  return { kind = "reals", low = low, high = high }
end

---@param spec ks.FillSpec
---@param view { dtype: string, shape: integer[] }
---@param blobs table<string, string>
---@param folder string
---@return ks.Fill
local function from_spec(spec, view, blobs, folder)
  if type(spec) == "number" or type(spec) == "boolean" then
    return { kind = "bits", bits = core.encode(view.dtype, spec) }
  end
  if type(spec) == "table" then return from_range(spec, view.dtype) end
  local bytes, reason
  if type(spec) == "function" then
    bytes = tabulate(spec, view.dtype, view.shape)
  elseif type(spec) == "string" then
    bytes, reason = npy.read(files.join(folder, spec), view.dtype, view.shape)
  end
  if not bytes then error(reason or "give a number, { low, high }, a .npy file or a function", 0) end
  local hash = core.hash(bytes)
  blobs[hash] = bytes
  return { kind = "data", blob = hash }
end

---Turns a fill as the user wrote it into plain data, which can be hashed and sent to a worker.
---@param spec ks.FillSpec
---@param view { dtype: string, shape: integer[] }
---@param blobs table<string, string> receives any data, by hash
---@param place ks.Place? where the fill was written
---@param folder string what a file's path is relative to
---@return ks.Fill
function fill.lower(spec, view, blobs, place, folder)
  local ok, result = pcall(from_spec, spec, view, blobs, folder)
  if not ok then errors.at(place, "bad fill: %s", result) end
  return result
end

---@param buffer ks.RawBuffer
---@param data ks.Fill
---@param blobs table<string, string>
---@param seed integer
---@param origin? integer where the buffer starts in its storage, in elements
function fill.apply(buffer, data, blobs, seed, origin)
  if data.kind ~= "data" then return core.fill(buffer, data, seed, origin) end
  local bytes = blobs[data.blob]
  if data.repeats then
    local whole = buffer:layout()
    local size = whole.count * dtype.get(whole.dtype).size
    bytes = bytes:rep(size // #bytes) .. bytes:sub(1, size % #bytes)
  end
  core.write(buffer, bytes)
end

---Fills a module's argument. The host and the GPU get the same values from this.
---@param buffer ks.RawBuffer
---@param view ks.View one that has a fill
---@param blobs table<string, string>
---@param positive? boolean replace the default fill of floats with positive values
function fill.argument(buffer, view, blobs, positive)
  local data = assert(view.fill)
  if positive and data.is_default then data = POSITIVE end
  local seed = view.storage
  local origin = view.offset // dtype.get(view.dtype).size
  fill.apply(buffer, data, blobs, seed, origin)
end

return fill
