-- Records: structs as the elements of a buffer. Each field becomes a view of its own dtype, so it is filled and
-- compared as that dtype and not as bytes.
local dtype = require("kscript.data.dtype")
local errors = require("kscript.base.errors")
local structs = require("kscript.data.structs")
local util = require("kscript.base.util")

local records = {}

---@class ks.RecordField: ks.Field
---@field dtype string
---@field fill? ks.FillSpec

---@class ks.Record
---@field size integer
---@field fields ks.RecordField[] in the order of their offsets
local Record = { __name = "kscript.Record" }

---@param value any
---@return boolean
function records.is(value)
  return getmetatable(value) == Record
end

---@param given any
---@param start integer where the field before it ends
---@return ks.RecordField
local function field_of(given, start)
  errors.check_keys(given, { 1, 2, "count", "offset", "fill" }, "a record's field")
  local name = given[1]
  local size = dtype.get(given[2]).size
  if type(name) ~= "string" then errors.blame('a field is a name and a dtype, as in { "id", "i32" }') end
  local count = util.whole(given.count or 1)
  if not count or count < 1 then errors.blame("the count of %s must be a whole number from 1", name) end
  local aligned_start = util.cdiv(start, size) * size
  local offset = util.whole(given.offset or aligned_start)
  if not offset or offset < start or offset % size ~= 0 then
    errors.blame("the offset of %s must be a multiple of %d bytes, and at least %d", name, size, start)
  end
  return { name = name, dtype = given[2], size = size, count = count, offset = offset, fill = given.fill }
end

---@param spec table a list of fields, and perhaps a `size`
---@return ks.Record
function records.new(spec)
  if type(spec) ~= "table" or not spec[1] then errors.blame("ks.record takes a list of its fields") end
  local positions = util.map(spec, function(_, position)
    return position
  end)
  errors.check_keys(spec, util.extend({ "size" }, positions), "ks.record")
  local fields = {}
  local names = {}
  local finish = 0
  local alignment = 1
  for i, given in ipairs(spec) do
    local field = field_of(given, finish)
    if names[field.name] then errors.blame("the record has two fields named %s", field.name) end
    names[field.name] = true
    fields[i] = field
    finish = field.offset + field.size * field.count
    alignment = math.max(alignment, field.size)
  end
  local padded_size = util.cdiv(finish, alignment) * alignment
  local size = util.whole(spec.size or padded_size)
  if not size or size < finish or size % alignment ~= 0 then
    errors.blame("the record's size must be a multiple of %d bytes, and at least %d", alignment, finish)
  end
  return setmetatable({ size = size, fields = fields }, Record)
end

---@param record ks.Record
---@return ks.RecordField[] # the bytes between and after its fields
function records.padding(record)
  local gaps = {}
  local function add_gap(from, to)
    if to <= from then return end
    table.insert(gaps, { name = "the padding", dtype = "u8", size = 1, offset = from, count = to - from })
  end
  local finish = 0
  for _, field in ipairs(record.fields) do
    add_gap(finish, field.offset)
    finish = field.offset + field.size * field.count
  end
  add_gap(finish, record.size)
  return gaps
end

---@param name string a dtype
---@return string # the same for dtypes whose values are compared alike
local function class_of(name)
  return dtype.is_float(name) and name or "integer"
end

---A field that is misaligned, or that has no single type, can only be given as bytes.
---@param record ks.Record
---@param field ks.Field one of the compiler's, with a count of 1
---@return boolean
local function has_field(record, field)
  for _, own in ipairs(record.fields) do
    local into = field.offset - own.offset
    if into >= 0 and into < own.size * own.count then
      if not field.dtype or own.dtype == "u8" then return true end
      local is_alike = class_of(own.dtype) == class_of(field.dtype) or field.size <= 2
      return is_alike and own.size == field.size and into % own.size == 0
    end
  end
  return false
end

---@param record ks.Record
---@param target ks.Type what the kernel's parameter points to
---@return string? # how they differ
function records.why_invalid(record, target)
  if not target.is_struct then return nil end
  local is_same = record.size == target.size
  for _, field in ipairs(structs.elements(target.fields)) do
    is_same = is_same and has_field(record, field)
  end
  if is_same then return nil end
  local text = "is a record of another layout: %s; give ks.record that size, and those offsets and dtypes"
  return text:format(structs.describe(target))
end

---An integer field that is read as a float is a tiny number, so a wrong value would pass any tolerance.
---@param name string the dtype of a plain buffer
---@param target ks.Type what the kernel's parameter points to
---@return string? # why that dtype cannot check it
function records.warning_about(name, target)
  if not (target.is_struct and dtype.is_float(name)) then return nil end
  for _, field in ipairs(target.fields) do
    if field.dtype ~= name then
      return ("is filled and checked as %s, but %s; describe it with ks.record"):format(name, structs.describe(target))
    end
  end
end

return records
