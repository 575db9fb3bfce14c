-- Buffers on the GPU and arrays on the host, for the direct API.
local core = require("kscript.core")
local device = require("kscript.gpu.device")
local dtype = require("kscript.data.dtype")
local errors = require("kscript.base.errors")
local fill = require("kscript.data.fill")
local layout = require("kscript.data.layout")
local tolerance = require("kscript.gpu.tolerance")
local util = require("kscript.base.util")

---@class ks.Buffer
---@field dtype string
---@field shape integer[]
---@field strides integer[]
---@field count integer
---@field on_host boolean
---@field raw ks.RawBuffer
local Buffer = { __name = "kscript.Buffer" }
Buffer.__index = Buffer

---@param raw ks.RawBuffer
---@param more? table further fields
---@return ks.Buffer
function Buffer.wrap(raw, more)
  return setmetatable(util.merge(raw:layout(), { raw = raw }, more), Buffer)
end

---@param value any
---@return boolean
function Buffer.is(value)
  return getmetatable(value) == Buffer
end

---@param name string
---@param shape integer[]
---@param options? { strides: integer[]?, fill: ks.FillSpec?, seed: integer? }
---@param on_host boolean
---@return ks.Buffer
function Buffer.new(name, shape, options, on_host)
  options = options or {}
  errors.check_keys(options, { "strides", "fill", "seed" }, "the buffer's options")
  dtype.get(name) -- refuses an unknown dtype
  if not on_host then device.need_support() end
  local buffer = Buffer.wrap(core.buffer(name, shape, options.strides, on_host))
  return buffer:fill(options.fill or 0, options.seed)
end

---@param options { shape: integer[], strides: integer[]?, offset: integer?, dtype: string? }
---@return ks.Buffer
function Buffer:view(options)
  errors.check_keys(options, { "shape", "strides", "offset", "dtype" }, "a view")
  local offset = (options.offset or 0) * dtype.get(self.dtype).size
  local name = options.dtype or self.dtype
  dtype.get(name) -- refuses an unknown dtype
  return Buffer.wrap(self.raw:view(name, options.shape, options.strides, offset))
end

---@param spec? ks.FillSpec random by default
---@param seed? integer
---@return ks.Buffer self
function Buffer:fill(spec, seed)
  local blobs = {}
  local data = fill.default(self.dtype)
  if spec ~= nil then data = fill.lower(spec, self, blobs, errors.caller(), ".") end
  fill.apply(self.raw, data, blobs, seed or 0)
  return self
end

---@param data ks.Buffer|number[]|string another buffer, or the elements or their bytes in row-major order
---@return ks.Buffer self
function Buffer:upload(data)
  if Buffer.is(data) then
    core.copy(self.raw, data.raw)
  elseif type(data) == "table" then
    if #data ~= self.count then errors.blame("the buffer has %d elements, but got %d", self.count, #data) end
    local packed = util.map(data, function(value)
      return dtype.pack(self.dtype, value)
    end)
    core.write(self.raw, table.concat(packed))
  else
    core.write(self.raw, data --[[@as string]])
  end
  return self
end

---@return ks.Buffer # a dense copy on the host
function Buffer:download()
  local copy = Buffer.wrap(core.buffer(self.dtype, self.shape, nil, true))
  return copy:upload(self)
end

---@return string # the elements in row-major order
function Buffer:bytes()
  return core.read(self.raw)
end

---@return number[] # the elements in row-major order
function Buffer:list()
  local flat = core.buffer(self.dtype, { layout.count(self.shape) }, nil, true)
  core.copy(flat, self.raw)
  local list = {}
  for i = 1, self.count do
    list[i] = flat:get(i - 1)
  end
  return list
end

---@param ... integer indices from 0
---@return number
function Buffer:get(...)
  return self.raw:get(...)
end

---@param ... number indices from 0, then the value
function Buffer:set(...)
  self.raw:set(...)
end

---Frees the memory, for all views of it.
function Buffer:close()
  self.raw:close()
end
Buffer.__close = Buffer.close

---@param actual ks.Buffer
---@param expected ks.Buffer
---@param limits? ks.Tolerance
---@return boolean close
---@return string? difference
function Buffer.compare(actual, expected, limits)
  if not (Buffer.is(actual) and Buffer.is(expected)) then errors.blame("ks.compare takes two buffers") end
  errors.check_keys(limits or {}, { "rtol", "atol", "mismatches" }, "the tolerance")
  if actual.on_host ~= expected.on_host then
    actual = actual:download()
    expected = expected:download()
  end
  local scale = core.summarize(expected.raw, {}).scale
  local resolved = tolerance.resolve(limits, expected.dtype, scale)
  local difference = tolerance.compare(actual.raw, expected.raw, resolved)
  return difference == nil, difference
end

return Buffer
