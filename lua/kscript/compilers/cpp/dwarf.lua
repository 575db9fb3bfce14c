-- Reads the debug information that -G leaves in PTX. That is DWARF, written out as lists of numbers.
local dwarf = {}

---A debugging information entry: a type, a member, a function and so on.
---@class ks.Entry
---@field tag string|integer
---@field children ks.Entry[]
---@field name? string
---@field symbol? string
---@field type? ks.Entry
---@field size? integer bytes
---@field bits? integer of a bit field
---@field bits_above? integer in the word of `size` bytes that holds it
---@field encoding? integer
---@field offset? integer of a member
---@field count? integer of an array's dimension
---@field last? integer that dimension's last index, from compilers that give no count

local TAGS = { [0x01] = "array", [0x02] = "struct", [0x04] = "enum", [0x05] = "parameter", [0x0d] = "member",
  [0x0f] = "pointer", [0x10] = "pointer", [0x13] = "struct", [0x16] = "typedef", [0x17] = "union",
  [0x1c] = "base class", [0x21] = "dimension", [0x24] = "number", [0x26] = "const", [0x2e] = "function",
  [0x34] = "variable", [0x35] = "volatile", [0x37] = "restrict" }
local ATTRIBUTES = { [0x03] = "name", [0x0b] = "size", [0x0c] = "bits_above", [0x0d] = "bits", [0x2f] = "last",
  [0x37] = "count", [0x38] = "offset", [0x3e] = "encoding", [0x49] = "type", [0x6e] = "symbol",
  [0x2007] = "symbol" }
local HEADER = "<I4I2I4I1" -- a unit's length, its version, where its abbreviations are, and an address's size

---@param bytes string
---@param at integer
---@return integer value
---@return integer after
local function leb128(bytes, at)
  local value = 0
  local shift = 0
  repeat
    local byte = bytes:byte(at)
    value = value | (byte & 0x7f) << shift
    shift = shift + 7
    at = at + 1
  until byte < 0x80
  return value, at
end

-- How each form of value is read: a format for string.unpack, or a function like `leb128`.
local FORMS = { [0x01] = "<I8", [0x03] = "<s2", [0x04] = "<s4", [0x05] = "<I2", [0x06] = "<I4", [0x07] = "<I8",
  [0x08] = "z", [0x0a] = "s1", [0x0b] = "I1", [0x0c] = "I1", [0x0d] = leb128, [0x0f] = leb128, [0x10] = "<I8",
  [0x11] = "I1", [0x12] = "<I2", [0x13] = "<I4", [0x14] = "<I8", [0x15] = leb128, [0x17] = "<I4", [0x19] = "c0" }
FORMS[0x09] = function(bytes, at)
  local length, start = leb128(bytes, at)
  return bytes:sub(start, start + length - 1), start + length
end

---@param ptx string
---@param name string
---@return string # its bytes, with zeros for addresses
local function section(ptx, name)
  local text = ptx:match("%.section%s+%." .. name .. "%s*(%b{})")
  if not text then error("the PTX has no " .. name, 0) end
  local parts = {}
  for bits, items in text:gmatch("%.b(%d+)%s+([^\n]*)") do
    local size = tonumber(bits) // 8
    for item in items:gmatch("[^,%s]+") do
      local number = math.tointeger(tonumber(item)) or 0
      parts[#parts + 1] = ("<i8"):pack(number):sub(1, size)
    end
  end
  return table.concat(parts)
end

---An abbreviation says which attributes an entry has, and in what forms.
---@class ks.Abbreviation
---@field tag integer
---@field has_children boolean
---@field attributes { id: integer, form: integer }[]

---@param bytes string
---@return table<integer, ks.Abbreviation> # by code
local function read_abbreviations(bytes)
  local all = {}
  local code, at = leb128(bytes, 1)
  while code ~= 0 do
    local abbreviation = { attributes = {} }
    abbreviation.tag, at = leb128(bytes, at)
    abbreviation.has_children = bytes:byte(at) ~= 0
    at = at + 1
    repeat
      local id, form
      id, at = leb128(bytes, at)
      form, at = leb128(bytes, at)
      if id ~= 0 then table.insert(abbreviation.attributes, { id = id, form = form }) end
    until id == 0
    all[code] = abbreviation
    code, at = leb128(bytes, at)
  end
  return all
end

---@param bytes string
---@param at integer
---@param abbreviation ks.Abbreviation
---@return ks.Entry entry whose `type` is still an offset
---@return integer after
local function read_entry(bytes, at, abbreviation)
  local entry = { tag = TAGS[abbreviation.tag] or abbreviation.tag, children = {} }
  for _, attribute in ipairs(abbreviation.attributes) do
    local form = FORMS[attribute.form]
    if not form then error(("DWARF's form %#x is not known"):format(attribute.form), 0) end
    local value
    if type(form) == "string" then
      value, at = form:unpack(bytes, at)
    else
      value, at = form(bytes, at)
    end
    local name = ATTRIBUTES[attribute.id]
    if name then entry[name] = value end
  end
  -- DWARF 2 gives a member's offset as a program of one instruction, which adds a constant.
  if type(entry.offset) == "string" then entry.offset = leb128(entry.offset --[[@as string]], 2) end
  return entry, at
end

---@param ptx string
---@return ks.Entry[] # all of them, at any depth
function dwarf.read(ptx)
  local abbreviations = read_abbreviations(section(ptx, "debug_abbrev"))
  local bytes = section(ptx, "debug_info")
  local entries = {}
  local by_offset = {}
  local parents = {} -- the entries whose children are being read, outermost first
  local at = HEADER:packsize() + 1
  repeat
    local offset = at - 1
    local code
    code, at = leb128(bytes, at)
    if code == 0 then
      table.remove(parents)
    else
      local entry
      entry, at = read_entry(bytes, at, abbreviations[code])
      by_offset[offset] = entry
      table.insert(entries, entry)
      if parents[1] then table.insert(parents[#parents].children, entry) end
      if abbreviations[code].has_children then table.insert(parents, entry) end
    end
  until not parents[1]
  for _, entry in ipairs(entries) do
    entry.type = by_offset[entry.type]
  end
  return entries
end

return dwarf
