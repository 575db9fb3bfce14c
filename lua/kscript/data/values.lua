-- The values that a module builds its arguments from. They only describe; nothing is allocated.
local dtype = require("kscript.data.dtype")
local errors = require("kscript.base.errors")
local layout = require("kscript.data.layout")
local records = require("kscript.data.records")
local textures = require("kscript.data.textures")
local util = require("kscript.base.util")

local values = {}

local MAX_RANK = 12
local MAX_ELEMENTS = 2 ^ 48
local MAX_AXIS = 1000000 -- values in a range

---@class ks.Argument: ks.Layout
---@field kind "buffer"|"scalar"|"struct"|"tensor_map"|"pointer array"|"texture"
---@field place? ks.Place
---@field role? string
---@field root? ks.Argument the buffer whose storage a view shares
---@field fill? ks.FillSpec
---@field partial? boolean
---@field value? number|boolean
---@field bytes? string
---@field fields? ks.Argument[] of a struct; or the buffers of a pointer array
---@field sampling? ks.Sampling
---@field record? ks.Record of a buffer whose elements are structs; its own dtype is then u8
---@field members? ks.Argument[] that buffer's views: one for each field, and for each run of padding
---@field field? string which of those a member is
---@field is_padding? boolean
---@field buffer? any
---@field box? integer[]
---@field swizzle? integer
local Argument = { __name = "kscript.Argument" }
Argument.__index = Argument

---@param value any
---@return boolean
function values.is_argument(value)
  return getmetatable(value) == Argument
end

---@param list any
---@param what string
---@return integer[]
local function sizes(list, what)
  if not util.is_list(list) or #list > MAX_RANK then
    errors.blame("%s must be a list of up to %d whole numbers, such as { rows, cols }; is one nil?", what, MAX_RANK)
  end
  return util.map(list, function(size, d)
    local whole = util.whole(size)
    if not whole or whole < 0 then errors.blame("%s[%d] is %s, and must be a whole number >= 0", what, d, size) end
    return whole
  end)
end

---This counts in floats, since integers could overflow.
---@param shape integer[]
---@param strides integer[]
---@param offset integer in elements
local function check_not_too_large(shape, strides, offset)
  local count = 1.0
  local span = offset + 0.0
  for d, size in ipairs(shape) do
    count = count * size
    span = span + (size + 0.0) * strides[d]
  end
  if math.max(count, span) > MAX_ELEMENTS then errors.blame("the buffer is too large: %.3g elements", count) end
end

---@param role string
---@param name string
---@param shape integer[]
---@param options table
---@param parent? ks.Argument
---@return ks.Argument
local function buffer(role, name, shape, options, parent)
  shape = sizes(shape, "shape")
  local strides = options.strides and sizes(options.strides, "strides") or layout.dense_strides(shape)
  if #strides ~= #shape then errors.blame("strides has %d entries, but shape has %d", #strides, #shape) end
  local offset = sizes({ options.offset or 0 }, "offset")[1]
  check_not_too_large(shape, strides, offset)
  if role == "output" and options.fill ~= nil then
    errors.blame("an output has no fill; use ks.inout for a buffer that the kernel reads too")
  end
  local parent_offset = parent and parent.offset or 0
  local self = setmetatable({
    kind = "buffer",
    place = errors.caller(),
    role = role,
    dtype = name,
    shape = shape,
    strides = strides,
    offset = parent_offset + offset * dtype.get(name).size,
    fill = options.fill,
    partial = options.partial,
  }, Argument)
  self.root = parent and parent.root or self
  return self
end

---@param root ks.Argument a buffer of records
---@param field ks.RecordField
---@param role string
---@param options table
---@return ks.Argument
local function member(root, field, role, options)
  local shape, strides = {}, {}
  for d = 1, #root.shape - 1 do
    shape[d] = root.shape[d]
    strides[d] = root.strides[d] // field.size
  end
  if field.count > 1 then
    table.insert(shape, field.count)
    table.insert(strides, 1)
  end
  local place = { strides = strides, offset = field.offset // field.size }
  local view = buffer(role, field.dtype, shape, util.merge(options, place), root)
  view.field = field.name
  return view
end

---A kernel that copies whole structs may write their padding, so that is scratch unless the buffer is an input.
---@param role string
---@param record ks.Record
---@param shape integer[]
---@param options table
---@return ks.Argument
local function record_buffer(role, record, shape, options)
  errors.check_keys(options, { "fill", "partial" }, "the options of a buffer of records")
  local byte_shape = sizes(shape, "shape")
  table.insert(byte_shape, record.size)
  local root = buffer(role, "u8", byte_shape, options)
  root.record = record
  if role == "scratch" then return root end
  root.members = util.map(record.fields, function(field)
    if role == "output" then return member(root, field, role, options) end
    return member(root, field, role, util.merge(options, { fill = field.fill }))
  end)
  local padding_role = role == "input" and "input" or "scratch"
  for _, gap in ipairs(records.padding(record)) do
    local padding = member(root, gap, padding_role, { fill = 0 })
    padding.is_padding = true
    table.insert(root.members, padding)
  end
  return root
end

for _, role in ipairs({ "input", "output", "inout", "scratch" }) do
  values[role] = function(name, shape, options)
    options = options or {}
    if records.is(name) then return record_buffer(role, name, shape, options) end
    errors.check_keys(options, { "strides", "offset", "fill", "partial" }, "ks." .. role .. "'s options")
    return buffer(role, name, shape, options)
  end
end

---@param parent ks.Argument
---@param role string of a view of it
---@return ks.FillSpec? # the view's fill, unless it is given one of its own
local function inherited_fill(parent, role)
  if role == "output" then return nil end
  local is_tied_to_shape = type(parent.fill) == "string" or type(parent.fill) == "function"
  if not is_tied_to_shape then return parent.fill end
  if parent.role == "scratch" then return nil end
  return values.FROM_ROOT
end

---Another view of the same storage. `offset` counts elements from the start of this one.
---@param options { shape: integer[], strides: integer[]?, offset: integer?, role: string?, fill: ks.FillSpec? }
---@return ks.Argument
function Argument:view(options)
  if self.kind ~= "buffer" then errors.blame("only a buffer has views") end
  if self.record then errors.blame("a buffer of records has no views") end
  errors.check_keys(options, { "shape", "strides", "offset", "role", "fill", "partial" }, "a view")
  local role = options.role or self.role --[[@as string]]
  local roles = self.role == "scratch" and { "scratch" } or { "input", "output", "inout" }
  if not util.find(roles, role) then errors.blame("unknown role '%s'; %s", role, errors.suggest(role, roles)) end
  local view_options = util.merge({ fill = inherited_fill(self, role) }, options)
  local view = buffer(role, self.dtype, options.shape, view_options, self)
  local view_end = layout.end_offset(view)
  local root_end = layout.end_offset(self.root)
  if view_end > root_end then errors.blame("the view ends at byte %d, past its buffer's %d", view_end, root_end) end
  return view
end

---@generic T
---@param of ks.Argument a buffer of records
---@param transform fun(member: ks.Argument): T
---@return table<string, T>
function values.by_field(of, transform)
  local fields = {}
  for _, one in ipairs(of.members) do
    if not one.is_padding then fields[one.field] = transform(one) end
  end
  return fields
end

---The fill of a view whose buffer has a file or a function: the whole buffer is filled instead.
values.FROM_ROOT = {}

---@param name string
---@param value number|boolean
---@return ks.Argument
function values.scalar(name, value)
  local ok, bytes = pcall(dtype.pack, name, value)
  if not ok then errors.blame("%s", bytes) end
  return setmetatable({ kind = "scalar", dtype = name, value = value, bytes = bytes }, Argument)
end

---@param fields any[] in order
---@return ks.Argument
function values.struct(fields)
  if not util.is_list(fields) or #fields == 0 then errors.blame("ks.struct takes a list of its fields' values") end
  return setmetatable({ kind = "struct", fields = fields }, Argument)
end

---@param of any a buffer
---@param options { box: integer[], swizzle: integer? }
---@return ks.Argument
function values.tensor_map(of, options)
  errors.check_keys(options, { "box", "swizzle" }, "ks.tensor_map's options")
  local box = sizes(options.box, "box")
  if type(of) ~= "table" or not of.strides then errors.blame("ks.tensor_map takes a buffer first") end
  if #box ~= #of.shape then errors.blame("box has %d entries, but the buffer has %d", #box, #of.shape) end
  return setmetatable({ kind = "tensor_map", buffer = of, box = box, swizzle = options.swizzle }, Argument)
end

---@param value any
---@return boolean
local function is_buffer(value)
  return values.is_argument(value) and value.kind == "buffer"
end

---@param buffers any[]
---@return ks.Argument # an array on the GPU that holds their addresses
function values.pointers(buffers)
  local are_buffers = util.is_list(buffers) and buffers[1] and #util.filter(buffers, is_buffer) == #buffers
  if not are_buffers then errors.blame("ks.pointers takes a list of a module's buffers, such as ks.input gives") end
  return setmetatable({ kind = "pointer array", fields = buffers }, Argument)
end

---@param of any a buffer
---@param options? table
---@return ks.Argument
function values.texture(of, options)
  if not is_buffer(of) or of.record then errors.blame("ks.texture takes a module's buffer first, as ks.input gives") end
  return setmetatable({ kind = "texture", buffer = of, sampling = textures.sampling(of, options or {}) }, Argument)
end

---@param low integer
---@param high integer
---@return integer[] # the powers of two from low to high
function values.pow2(low, high)
  if not (util.whole(low) and util.whole(high)) then errors.blame("ks.pow2 takes two whole numbers") end
  local powers = {}
  for exponent = 0, 62 do
    local power = 1 << exponent
    if power >= low and power <= high then table.insert(powers, power) end
  end
  return powers
end

---@param low integer
---@param high integer
---@param step? integer
---@return integer[] # low, low + step and so on, up to and including high
function values.range(low, high, step)
  local first = util.whole(low)
  local stride = util.whole(step or 1)
  if not (first and util.whole(high) and stride) or stride < 1 then
    return errors.blame("ks.range takes whole numbers: low, high, and a step above 0")
  end
  local steps = (high + 0.0 - low) / stride -- in floats, since integers could overflow
  if steps >= MAX_AXIS then errors.blame("a range has at most %d values", MAX_AXIS) end
  local list = {}
  for value = first, high, stride do
    list[#list + 1] = value
  end
  return list
end

return values
