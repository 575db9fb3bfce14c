-- Structs that are passed by value: where each of a ks.struct's values goes, given the compiler's layout.
local dtype = require("kscript.data.dtype")
local util = require("kscript.base.util")

local structs = {}

---A scalar, a buffer or a tensor map in a struct.
---@class ks.Placed
---@field value any
---@field offset integer
---@field size integer

local MOST_LISTED = 12

---@param value any
---@return integer size
---@return integer alignment
local function measure_leaf(value)
  local kind = type(value) == "table" and value.kind
  if kind == "scalar" then return #value.bytes, #value.bytes end
  if kind == "tensor_map" then return 128, 64 end
  return 8, 8
end

---Lays a value out as C would if each field were aligned to its own size.
---@param value any
---@return ks.Placed[] leaves
---@return integer size
---@return integer alignment
function structs.as_written(value)
  if type(value) ~= "table" or value.kind ~= "struct" then
    local size, alignment = measure_leaf(value)
    return { { value = value, offset = 0, size = size } }, size, alignment
  end
  local leaves = {}
  local size = 0
  local alignment = 1
  for _, field in ipairs(value.fields) do
    local own_leaves, own_size, own_alignment = structs.as_written(field)
    local start = util.cdiv(size, own_alignment) * own_alignment
    for _, leaf in ipairs(own_leaves) do
      leaf.offset = start + leaf.offset
      table.insert(leaves, leaf)
    end
    size = start + own_size
    alignment = math.max(alignment, own_alignment)
  end
  return leaves, util.cdiv(size, alignment) * alignment, alignment
end

---@param fields ks.Field[]
---@return ks.Field[] # with one for each element of an array
function structs.elements(fields)
  local elements = {}
  for _, field in ipairs(fields) do
    for i = 0, field.count - 1 do
      table.insert(elements, util.merge(field, { offset = field.offset + i * field.size, count = 1 }))
    end
  end
  return elements
end

---@param field ks.Field
---@return string # such as "shift (f32 x 3 at 16)"
local function describe_field(field)
  local kind = field.dtype or field.size .. " bytes"
  if field.is_pointer then kind = "pointer" end
  if field.count ~= 1 then kind = ("%s x %d"):format(kind, field.count) end
  local details = ("(%s at %d)"):format(kind, field.offset)
  if field.name == "" then return details end
  return field.name .. " " .. details
end

---@param ctype ks.Type
---@return string # its size and its fields, for a message
function structs.describe(ctype)
  local listed = table.move(ctype.fields, 1, MOST_LISTED, 1, {})
  local parts = util.map(listed, describe_field)
  if #ctype.fields > MOST_LISTED then table.insert(parts, "...") end
  return ("%s has %d bytes: %s"):format(ctype.name or "its type", ctype.size, table.concat(parts, ", "))
end

---@param leaf ks.Placed
---@return boolean
local function is_integer(leaf)
  return leaf.value.kind == "scalar" and not dtype.is_float(leaf.value.dtype)
end

---Floats of one or two bytes are often held as integers, so either may stand for the other.
---@param leaf ks.Placed
---@param field ks.Field
---@return boolean
local function fits(leaf, field)
  if leaf.size ~= field.size then return false end
  if not field.dtype then return true end
  local is_float = leaf.value.kind == "scalar" and dtype.is_float(leaf.value.dtype)
  if is_float and dtype.is_float(field.dtype) then return leaf.value.dtype == field.dtype end
  return is_float == dtype.is_float(field.dtype) or field.size <= 2
end

---Zeros can go anywhere, as padding does. An integer can hold several whole fields, or be part of an integer.
---@param leaf ks.Placed
---@param elements ks.Field[]
---@return boolean
local function is_in_place(leaf, elements)
  local is_zero = leaf.value.kind == "scalar" and not leaf.value.bytes:find("[^\0]")
  if is_zero then return true end
  local finish = leaf.offset + leaf.size
  local covered = util.filter(elements, function(field)
    return field.offset < finish and leaf.offset < field.offset + field.size
  end)
  local first, last = covered[1], covered[#covered]
  if not first then return false end
  if first.offset == leaf.offset and first.size == leaf.size then return fits(leaf, first) end
  if first.size > leaf.size then
    if not first.dtype then return true end
    return is_integer(leaf) and not dtype.is_float(first.dtype)
  end
  local holds_whole_fields = first.offset >= leaf.offset and last.offset + last.size <= finish
  return is_integer(leaf) and holds_whole_fields
end

---@param leaves ks.Placed[]
---@param elements ks.Field[]
---@return boolean # whether there is one value of the right type for each field
local function are_paired(leaves, elements)
  if #leaves ~= #elements then return false end
  for i, leaf in ipairs(leaves) do
    if not fits(leaf, elements[i]) then return false end
  end
  return true
end

---If there is one value of the right type for each field, each value goes where the compiler put that field.
---Otherwise the user may have padded the struct by hand. It then stays as it was written, provided that every value
---lands on a field of its type.
---@param value ks.Argument a struct
---@param ctype? ks.Type
---@return ks.Placed[]? leaves
---@return integer|string size or what does not fit
function structs.place(value, ctype)
  local leaves, size = structs.as_written(value)
  if not ctype then return leaves, size end
  local elements = structs.elements(ctype.fields)
  if are_paired(leaves, elements) then
    for i, leaf in ipairs(leaves) do
      leaf.offset = elements[i].offset
    end
    return leaves, ctype.size
  end
  local advice = ("%s; give one value of each field's type, in order"):format(structs.describe(ctype))
  if size ~= ctype.size then return nil, ("is a struct of %d bytes, but %s"):format(size, advice) end
  for i, leaf in ipairs(leaves) do
    if not is_in_place(leaf, elements) then
      local given = leaf.value.kind == "scalar" and "ks." .. leaf.value.dtype or "a pointer"
      return nil, ("has %s as its value %d, at byte %d, but %s"):format(given, i, leaf.offset, advice)
    end
  end
  return leaves, size
end

return structs
