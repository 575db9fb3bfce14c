-- The C++ types of kernels' parameters and of variables, as the compiler lays them out.
local dwarf = require("kscript.compilers.cpp.dwarf")
local util = require("kscript.base.util")

local types = {}

---A number or a pointer in a struct, or an array of them. Nested structs are flattened.
---@class ks.Field
---@field name string such as "shift.x"; empty if the type is not a struct
---@field offset integer
---@field size integer bytes of one element
---@field count integer
---@field dtype? string absent for what has no single type: a union, bit fields or a tensor map
---@field is_pointer? boolean

---@class ks.Type
---@field name? string of a struct
---@field size integer
---@field fields ks.Field[]
---@field is_struct? boolean
---@field target? ks.Type what a pointer points to
---@field is_const? boolean
---@field handle? "texture"|"surface" of an integer that stands for one of those

local MOST_FIELDS = 4096 -- an array of structs with more is one field with no type
local BOOLEAN, FLOAT, SIGNED, SIGNED_CHAR = 2, 4, 5, 6 -- DWARF's encodings
-- CUDA's headers define these floats as structs.
local SMALL_FLOATS = { __half = "f16", __nv_bfloat16 = "bf16", __nv_fp8_e4m3 = "f8e4m3", __nv_fp8_e5m2 = "f8e5m2" }
local DECLARATIONS = { "%.entry%s+([%w_$]+)", "%.const%s+%.align %d+ %S+ ([%w_$]+)",
  "%.global%s+%.align %d+ %S+ ([%w_$]+)" }
local HANDLES = { cudaTextureObject_t = "texture", CUtexObject = "texture", cudaSurfaceObject_t = "surface",
  CUsurfObject = "surface" }
local ALIASES = { typedef = true, const = true, volatile = true, restrict = true }

---@param size integer
---@param dtype? string
---@return ks.Type
local function single(size, dtype)
  return { size = size, fields = { { name = "", offset = 0, size = size, count = 1, dtype = dtype } } }
end

---@param entry ks.Entry a number or an enum
---@return string?
local function dtype_of(entry)
  if entry.encoding == BOOLEAN then return "bool" end
  if entry.size > 8 then return nil end
  local letter = "u"
  if entry.encoding == FLOAT then letter = "f" end
  if entry.encoding == SIGNED or entry.encoding == SIGNED_CHAR or entry.tag == "enum" then letter = "i" end
  return letter .. 8 * entry.size
end

---@param into ks.Field[]
---@param fields ks.Field[]
---@param name string
---@param offset integer
local function add_fields(into, fields, name, offset)
  for _, field in ipairs(fields) do
    local needs_dot = name ~= "" and field.name:find("^[^[]") -- "a.x", but "a[0]"
    local separator = needs_dot and "." or ""
    local path = name .. separator .. field.name
    table.insert(into, util.merge(field, { name = path, offset = offset + field.offset }))
  end
end

local type_of

---@param dimension ks.Entry
---@return integer # 0 if the array is declared without a length
local function length_of(dimension)
  if dimension.count then return dimension.count end
  return dimension.last and dimension.last + 1 or 0
end

---@param entry ks.Entry
---@return ks.Type
local function array_of(entry)
  local element = type_of(entry.type)
  local count = 1
  for _, dimension in ipairs(entry.children) do
    count = count * length_of(dimension)
  end
  local array = { size = element.size * count, fields = {} }
  if count == 0 then return array end
  local only = not element.is_struct and element.fields[1]
  if only then
    array.fields[1] = util.merge(only, { count = only.count * count })
  elseif count * #element.fields > MOST_FIELDS then
    return single(array.size)
  else
    array.is_struct = true
    for i = 0, count - 1 do
      add_fields(array.fields, element.fields, ("[%d]"):format(i), i * element.size)
    end
  end
  return array
end

---Bit fields that share a byte are one field with no type.
---@param into ks.Field[]
---@param member ks.Entry
local function add_bit_field(into, member)
  local end_bit = 8 * (member.offset + member.size) - member.bits_above
  local start = (end_bit - member.bits) // 8
  local finish = util.cdiv(end_bit, 8)
  local last = into[#into]
  if last and last.offset + last.size * last.count > start then
    last.size = finish - last.offset
  else
    add_fields(into, single(finish - start).fields, member.name or "", start)
  end
end

---@param entry ks.Entry
---@return ks.Type
local function struct_of(entry)
  local struct = { name = entry.name, size = entry.size, fields = {}, is_struct = true }
  for _, member in ipairs(entry.children) do
    local is_stored = (member.tag == "member" or member.tag == "base class") and member.offset
    if is_stored and member.bits then
      add_bit_field(struct.fields, member)
    elseif is_stored then
      local name = (member.name or ""):gsub("^__b_.*", "") -- NVRTC's name for a base class
      add_fields(struct.fields, type_of(member.type).fields, name, member.offset)
    end
  end
  return struct
end

---@param entry? ks.Entry none is void
---@return ks.Type
function type_of(entry)
  if not entry then return single(1) end
  if entry.tag == "const" then return util.merge(type_of(entry.type), { is_const = true }) end
  if ALIASES[entry.tag] then return type_of(entry.type) end
  if entry.tag == "array" then return array_of(entry) end
  if entry.tag == "pointer" then
    local pointer = single(8, "u64")
    pointer.fields[1].is_pointer = true
    return pointer
  end
  if not entry.size then return single(1) end -- it is declared, and never defined
  if entry.tag == "number" or entry.tag == "enum" then return single(entry.size, dtype_of(entry)) end
  if entry.tag ~= "struct" or entry.name == "CUtensorMap_st" then return single(entry.size) end
  local small_float = SMALL_FLOATS[entry.name]
  if small_float then return single(entry.size, small_float) end
  return struct_of(entry)
end

---The pointers in a struct are not followed, since it may point to itself.
---@param parameter ks.Entry a parameter, or a pointer
---@return ks.Type
local function parameter_type(parameter)
  local found = type_of(parameter.type)
  local entry = parameter.type
  while entry and ALIASES[entry.tag] do
    found.handle = found.handle or HANDLES[entry.name]
    entry = entry.type
  end
  if entry and entry.tag == "pointer" then found.target = parameter_type(entry) end
  return found
end

---@class ks.Types
---@field params table<string, ks.Type[]> by the kernel's symbol
---@field variables table<string, ks.Type> by symbol
---@field symbols? table<string, string> by C++ expression

---@param ptx string compiled with -G
---@return ks.Types # of its kernels, and of its variables in constant and global memory
function types.read(ptx)
  local is_wanted = {}
  for _, pattern in ipairs(DECLARATIONS) do
    for symbol in ptx:gmatch(pattern) do
      is_wanted[symbol] = true
    end
  end
  local found = { params = {}, variables = {} }
  for _, entry in ipairs(dwarf.read(ptx)) do
    local symbol = is_wanted[entry.symbol] and entry.symbol
    if symbol and entry.tag == "variable" then
      found.variables[symbol] = type_of(entry.type)
    elseif symbol and entry.tag == "function" then
      local parameters = util.filter(entry.children, function(child)
        return child.tag == "parameter"
      end)
      found.params[symbol] = util.map(parameters, parameter_type)
    end
  end
  return found
end

return types
