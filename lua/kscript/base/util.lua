-- Helpers for tables and text.
local util = {}

---@param a any
---@param b any
---@return boolean
local function in_order(a, b)
  if type(a) ~= type(b) then return type(a) < type(b) end
  if type(a) == "number" then return a < b end
  return tostring(a) < tostring(b)
end

---@param t table
---@return any[] keys numbers first, then strings, each in order
function util.sorted_keys(t)
  local keys = {}
  local compare -- stays nil if all the keys are strings, which Lua's own comparison sorts faster
  for key in pairs(t) do
    keys[#keys + 1] = key
    if type(key) ~= "string" then compare = in_order end
  end
  table.sort(keys, compare)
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

---@generic T
---@param list T[]
---@return T[] # each item once, in the order of their first appearances
function util.distinct(list)
  local seen = {}
  return util.filter(list, function(item)
    local is_new = not seen[item]
    seen[item] = true
    return is_new
  end)
end

---@generic T
---@param list T[]
---@param key_of fun(item: T): any
---@return T[][] # the items with each key, in the order of their first appearances
function util.grouped_by(list, key_of)
  local groups = {}
  local by_key = {}
  for _, item in ipairs(list) do
    local key = key_of(item)
    if not by_key[key] then
      by_key[key] = {}
      table.insert(groups, by_key[key])
    end
    table.insert(by_key[key], item)
  end
  return groups
end

---@generic T
---@param list T[]
---@param number_of fun(item: T): number
---@return T[] # a copy, from the lowest number up; equal ones keep their order
function util.sorted_by(list, number_of)
  local numbers = util.map(list, number_of)
  local positions = util.map(list, function(_, position)
    return position
  end)
  table.sort(positions, function(a, b)
    if numbers[a] == numbers[b] then return a < b end
    return numbers[a] < numbers[b]
  end)
  return util.map(positions, function(position)
    return list[position]
  end)
end

---@generic T: { name: string }
---@param list T[]
---@param name? string
---@return T? # the first with that name
function util.named(list, name)
  for _, item in ipairs(list) do
    if item.name == name then return item end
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
    local fields = select(i, ...)
    if fields then
      for key, value in pairs(fields) do
        merged[key] = value
      end
    end
  end
  return merged
end

---A deep copy. Its tables are ordinary ones, even where the original's are read-only.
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

---@param key any
local function refuse_write(_, key)
  error(("cannot set '%s': this table is read-only"):format(key), 2)
end

---@param proxy table
---@return function, table, nil
local function each_field(proxy)
  return next, getmetatable(proxy).__index, nil
end

---@param proxy table
---@return integer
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
  if type(value) ~= "number" then return nil end
  return math.tointeger(value)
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
  local plural = count == 1 and "" or "s"
  return ("%s %s%s"):format(util.whole(count) or count, noun, plural)
end

---@param text string
---@return string # with spaces for its control characters, which a terminal would act on
function util.printable(text)
  return (text:gsub("%c", " "):gsub("\xC2[\x80-\x9F]", " "))
end

---@param key string
---@return string # a hash cut to ten characters, as Inductor shows them; any other key whole
function util.short_key(key)
  local is_hash = #key >= 32 and key:find("^%w+$")
  return is_hash and key:sub(1, 10) or key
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
