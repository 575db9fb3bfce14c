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
  local leaves, size, alignment = {}, 0, 1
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

---@param ctype ks.Type
---@return string # its size and its fields, for a message
function structs.describe(ctype)
  local parts = util.map(table.move(ctype.fields, 1, MOST_LISTED, 1, {}), function(field)
    local kind = field.is_pointer and "pointer" or field.dtype or field.size .. " bytes"
    local count = field.count ~= 1 and (" x %d"):format(field.count) or ""
    return (("%s (%s%s at %d)"):format(field.name, kind, count, field.offset):gsub("^ ", ""))
  end)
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
  if leaf.value.kind == "scalar" and not leaf.value.bytes:find("[^\0]") then return true end
  local finish = leaf.offset + leaf.size
  local covered = util.filter(elements, function(field)
    return field.offset < finish and leaf.offset < field.offset + field.size
  end)
  local first, last = covered[1], covered[#covered]
  if not first then return false end
  if first.offset == leaf.offset and first.size == leaf.size then return fits(leaf, first) end
  if first.size > leaf.size then return not first.dtype or is_integer(leaf) and not dtype.is_float(first.dtype) end
  return is_integer(leaf) and first.offset >= leaf.offset and last.offset + last.size <= finish
end

---With one value of the right type for each field, each goes where the compiler has that field. Otherwise the struct
---may have been padded by hand, and stays as it was written if that puts every value on a field of its type.
---@param value ks.Argument a struct
---@param ctype? ks.Type
---@return ks.Placed[]? leaves
---@return integer|string size or what does not fit
function structs.place(value, ctype)
  local leaves, size = structs.as_written(value)
  if not ctype then return leaves, size end
  local elements = structs.elements(ctype.fields)
  local are_paired = #leaves == #elements
  for i, leaf in ipairs(leaves) do
    are_paired = are_paired and fits(leaf, elements[i])
  end
  if are_paired then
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
