-- Helpers for tables and text.
local util = {}

local function in_order(a, b)
  if type(a) ~= type(b) then return type(a) < type(b) end
  return type(a) == "number" and a < b or type(a) ~= "number" and tostring(a) < tostring(b)
end

---@param t table
---@return any[] keys numbers first, then strings, each in order
function util.sorted_keys(t)
  local keys, are_names = {}, true
  for key in pairs(t) do
    keys[#keys + 1], are_names = key, are_names and type(key) == "string"
  end
  table.sort(keys, not are_names and in_order or nil)
  return keys
end

---@generic T, U
---@param list T[]
---@param transform fun(item: T, index: integer): U
---@return U[]
function util.map(list, transform)
  local mapped = {}
  for i, item in ipairs(list) do
    mapped[i] = transform(item, i)
  end
  return mapped
end

---@generic T
---@param list T[]
---@param keep fun(item: T): any
---@return T[]
function util.filter(list, keep)
  local kept = {}
  for _, item in ipairs(list) do
    if keep(item) then kept[#kept + 1] = item end
  end
  return kept
end

---@param list any[]
---@param wanted any
---@return integer? index
function util.find(list, wanted)
  for i, item in ipairs(list) do
    if item == wanted then return i end
  end
end

---@param list any[]
---@param more any[]
---@return any[] list
function util.extend(list, more)
  return table.move(more, 1, #more, #list + 1, list)
end

---A new table with the fields of all the others; later ones win.
---@param ... table?
---@return table
function util.merge(...)
  local merged = {}
  for i = 1, select("#", ...) do
    for key, value in pairs(select(i, ...) or {}) do
      merged[key] = value
    end
  end
  return merged
end

---A deep copy made of ordinary tables, also of read-only ones.
---@generic T
---@param value T
---@return T
function util.plain(value)
  if type(value) ~= "table" then return value end
  local copy = {}
  for key, item in pairs(value) do
    copy[key] = type(item) == "table" and util.plain(item) or item
  end
  return copy
end

local function refuse_write(_, key)
  error(("cannot set '%s': this table is read-only"):format(key), 2)
end

local function each_field(proxy)
  return next, getmetatable(proxy).__index, nil
end

local function length(proxy)
  return #getmetatable(proxy).__index
end

---A deep, read-only copy.
---@generic T
---@param value T
---@return T
function util.freeze(value)
  if type(value) ~= "table" then return value end
  local meta = getmetatable(value)
  if meta and meta.__newindex == refuse_write then return value end
  local fields = {}
  for key, item in pairs(value) do
    fields[key] = type(item) == "table" and util.freeze(item) or item
  end
  return setmetatable({}, { __index = fields, __newindex = refuse_write, __pairs = each_field, __len = length })
end

---Calls `make` on first use, and returns the same value from then on.
---@generic T
---@param make fun(): T
---@return fun(): T
function util.once(make)
  local value
  return function()
    if value == nil then value = make() end
    return value
  end
end

---@param action fun()
---@return table # does that when it is closed
function util.finally(action)
  return setmetatable({}, { __close = function() action() end })
end

---@param value any
---@return integer? # the value, if it is a whole number
function util.whole(value)
  return type(value) == "number" and math.tointeger(value) or nil
end

---@param value any
---@return boolean # whether it is a table whose keys are 1 to n
function util.is_list(value)
  if type(value) ~= "table" then return false end
  local count = 0
  for _ in pairs(value) do
    count = count + 1
    if value[count] == nil then return false end
  end
  return true
end

---@param text string
---@param separator string one character that is not magic in a pattern
---@return string[] # with the empty parts, and without the spaces around each
function util.split(text, separator)
  local parts = {}
  for part in (text .. separator):gmatch("(.-)" .. separator) do
    parts[#parts + 1] = part:match("^%s*(.-)%s*$")
  end
  return parts
end

---@param count number
---@param noun string
---@return string
function util.counted(count, noun)
  return ("%s %s%s"):format(util.whole(count) or count, noun, count == 1 and "" or "s")
end

---@param text string
---@return string # with spaces for its control characters, which a terminal would act on
function util.printable(text)
  return (text:gsub("%c", " "):gsub("\xC2[\x80-\x9F]", " "))
end

---@param key string
---@return string # a hash cut to ten characters, as Inductor shows them; any other key whole
function util.short_key(key)
  return #key >= 32 and key:match("^(%w%w%w%w%w%w%w%w%w%w)%w*$") or key
end

---@param a integer
---@param b integer
---@return integer # a / b, rounded up
function util.cdiv(a, b)
  return -(-a // b)
end

---@param fields { offset: integer, value: any }[] in the order of their offsets
---@param size integer
---@param pack fun(value: any): string
---@return string # `size` bytes: each packed value at its offset, and zeros as padding
function util.pack_fields(fields, size, pack)
  local bytes = ""
  for _, field in ipairs(fields) do
    local padding = ("\0"):rep(field.offset - #bytes)
    bytes = bytes .. padding .. pack(field.value)
  end
  return bytes .. ("\0"):rep(size - #bytes)
end

return util
