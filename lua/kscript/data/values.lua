-- The values that a module builds its arguments from. They only describe; nothing is allocated.
local dtype = require("kscript.data.dtype")
local errors = require("kscript.base.errors")
local layout = require("kscript.data.layout")
local records = require("kscript.data.records")
local util = require("kscript.base.util")

local values = {}

local MAX_RANK, MAX_ELEMENTS, MAX_AXIS = 12, 2 ^ 48, 1000000

---@class ks.Argument: ks.Layout
---@field kind "buffer"|"scalar"|"struct"|"tensor_map"
---@field place? ks.Place
---@field role? string
---@field root? ks.Argument the buffer whose storage a view shares
---@field fill? ks.FillSpec
---@field partial? boolean
---@field value? number|boolean
---@field bytes? string
---@field fields? ks.Argument[]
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
    if (util.whole(size) or -1) < 0 then
      errors.blame("%s[%d] is %s, and must be a whole number >= 0", what, d, size)
    end
    return util.whole(size)
  end)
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
  local offset, count = sizes({ options.offset or 0 }, "offset")[1], 1.0
  local span = offset + 0.0
  for d, size in ipairs(shape) do
    count, span = count * size, span + (size + 0.0) * strides[d]
  end
  if math.max(count, span) > MAX_ELEMENTS then errors.blame("the buffer is too large: %.3g elements", count) end
  if role == "output" and options.fill ~= nil then
    errors.blame("an output has no fill; use ks.inout for a buffer that the kernel reads too")
  end
  local self = setmetatable({
    kind = "buffer",
    place = errors.caller(),
    role = role,
    dtype = name,
    shape = shape,
    strides = strides,
    offset = (parent and parent.offset or 0) + offset * dtype.get(name).size,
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
  local root = buffer(role, "u8", util.extend(sizes(shape, "shape"), { record.size }), options)
  root.record = record
  if role == "scratch" then return root end
  root.members = util.map(record.fields, function(field)
    local own = role ~= "output" and { fill = field.fill } or nil
    return member(root, field, role, util.merge(options, own))
  end)
  for _, gap in ipairs(records.padding(record)) do
    local padding = member(root, gap, role == "input" and role or "scratch", { fill = 0 })
    padding.is_padding = true
    table.insert(root.members, padding)
  end
  return root
end

for _, role in ipairs({ "input", "output", "inout", "scratch" }) do
  values[role] = function(name, shape, options)
    if records.is(name) then return record_buffer(role, name, shape, options or {}) end
    errors.check_keys(options or {}, { "strides", "offset", "fill", "partial" }, "ks." .. role .. "'s options")
    return buffer(role, name, shape, options or {})
  end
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
  local inherits = role ~= "output" and type(self.fill) ~= "string" and type(self.fill) ~= "function"
  if role ~= "output" and not inherits and options.fill == nil and self.role ~= "scratch" then
    options = util.merge(options, { fill = values.FROM_ROOT })
  end
  local view = buffer(
    role, self.dtype, options.shape, util.merge(inherits and { fill = self.fill } or {}, options), self
  )
  if layout.finish(view) > layout.finish(self.root) then
    errors.blame("the view ends at byte %d, past its buffer's %d", layout.finish(view), layout.finish(self.root))
  end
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

---@param low integer
---@param high integer
---@return integer[] # the powers of two from low to high
function values.pow2(low, high)
  if not (util.whole(low) and util.whole(high)) then errors.blame("ks.pow2 takes two whole numbers") end
  local powers = {}
  for exponent = 0, 62 do
    if 1 << exponent >= low and 1 << exponent <= high then powers[#powers + 1] = 1 << exponent end
  end
  return powers
end

---@param low integer
---@param high integer
---@param step? integer
---@return integer[] # low, low + step and so on, up to and including high
function values.range(low, high, step)
  if not (util.whole(low) and util.whole(high)) or (util.whole(step or 1) or 0) < 1 then
    errors.blame("ks.range takes whole numbers: low, high, and a step above 0")
  end
  if (high + 0.0 - low) / (step or 1) >= MAX_AXIS then errors.blame("a range has at most %d values", MAX_AXIS) end
  local list = {}
  for value = util.whole(low), high, util.whole(step or 1) do
    list[#list + 1] = value
  end
  return list
end

return values
