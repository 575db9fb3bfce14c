-- Checks how a texture is to read its buffer. The driver answers every mistake with "invalid argument".
local dtype = require("kscript.data.dtype")
local errors = require("kscript.base.errors")
local layout = require("kscript.data.layout")
local util = require("kscript.base.util")

local textures = {}

---@class ks.Sampling
---@field channels integer
---@field filter string
---@field address string
---@field normalized boolean its coordinates run from 0 to 1
---@field as_float boolean integers are read as floats from 0 or -1 to 1

local DEFAULTS = { channels = 1, filter = "point", address = "clamp", normalized = false, as_float = false }
local CHOICES = {
  channels = { 1, 2, 4 },
  filter = { "point", "linear" },
  address = { "clamp", "border", "wrap", "mirror" },
  normalized = { false, true },
  as_float = { false, true },
}
local DTYPES = { "f32", "f16", "i32", "u32", "i16", "u16", "i8", "u8" }
local START_ALIGNMENT, ROW_ALIGNMENT = 512, 32 -- bytes

---@param buffer ks.Layout
---@param channels integer
---@return integer rank of the texture
local function check_layout(buffer, channels)
  local shape = buffer.shape
  local rank = channels > 1 and #shape - 1 or #shape
  if channels > 1 and shape[#shape] ~= channels then
    errors.blame("a texture of %d channels needs a buffer whose last dimension is %d", channels, channels)
  end
  if rank ~= 1 and rank ~= 2 then errors.blame("a texture has 1 or 2 dimensions besides its channels, not %d", rank) end
  local dense = layout.dense_strides(shape)
  for d = rank, #shape do
    if buffer.strides[d] ~= dense[d] then errors.blame("a texture's rows can have no gaps") end
  end
  local row_bytes = buffer.strides[1] * dtype.get(buffer.dtype).size
  if rank == 2 and row_bytes % ROW_ALIGNMENT ~= 0 then
    errors.blame("a texture's rows must start %d bytes apart or a multiple of that, not %d; give its buffer strides",
      ROW_ALIGNMENT, row_bytes)
  end
  if buffer.offset % START_ALIGNMENT ~= 0 then
    errors.blame("a texture's offset must be a multiple of %d bytes", START_ALIGNMENT)
  end
  return rank
end

---@param buffer ks.Layout
---@param options table
---@return ks.Sampling
function textures.sampling(buffer, options)
  errors.check_keys(options, util.sorted_keys(DEFAULTS), "ks.texture's options")
  local sampling = util.merge(DEFAULTS, options)
  for name, choices in pairs(CHOICES) do
    if not util.find(choices, sampling[name]) then
      local listed = table.concat(util.map(choices, tostring), ", ")
      errors.blame("a texture's %s must be one of %s, not %s", name, listed, sampling[name])
    end
  end
  if not util.find(DTYPES, buffer.dtype) then
    errors.blame("a texture cannot hold %s; use one of %s", buffer.dtype, table.concat(DTYPES, ", "))
  end
  local rank = check_layout(buffer, sampling.channels)
  -- In each of these cases the hardware would ignore the option.
  if rank == 1 and (options.filter or options.address or options.normalized) then
    errors.blame("a texture of one dimension is read by tex1Dfetch, which has no filter, address or normalized")
  end
  if (sampling.address == "wrap" or sampling.address == "mirror") and not sampling.normalized then
    errors.blame("a texture whose address is %s needs normalized = true", sampling.address)
  end
  if sampling.as_float and (dtype.is_float(buffer.dtype) or dtype.get(buffer.dtype).size > 2) then
    errors.blame("as_float is for integers of 8 or 16 bits")
  end
  if sampling.filter == "linear" and not (dtype.is_float(buffer.dtype) or sampling.as_float) then
    errors.blame("a linear filter needs floats, or as_float = true")
  end
  return sampling
end

return textures
