-- Turns what a module's `args` returns into plain data: storages, views of them, and a launch's kernel parameters.
local dtype = require("kscript.data.dtype")
local errors = require("kscript.base.errors")
local fill = require("kscript.data.fill")
local layout = require("kscript.data.layout")
local structs = require("kscript.data.structs")
local util = require("kscript.base.util")
local values = require("kscript.data.values")

---@class ks.Arguments
---@field definition ks.Definition
---@field given table what `args` returned
---@field takes_none boolean `false` is an argument
---@field buffers { argument: ks.Argument, name: string, key: any }[]
---@field storages integer[] sizes in bytes
---@field storage_of table<ks.Argument, integer> for each buffer that is not a view of another
local Arguments = {}
Arguments.__index = Arguments

---@param definition ks.Definition
---@param key string the module's key to blame
---@param value any
---@param name string
local function check_argument(definition, key, value, name)
  if values.is_argument(value) then return end
  local given = value == nil and "nil" or "a plain " .. type(value)
  local fix = "use ks.input, ks.output, ks.inout or a typed scalar such as ks.i32"
  if type(value) == "number" then fix = "give it a type, as in ks.i32(n) or ks.f32(x)" end
  definition:fail(key, "%s is %s; %s", name, given, fix)
end

---@param key any a position or a name in args
---@return string
local function name_of(key)
  return type(key) == "number" and "argument " .. key or tostring(key)
end

---@param position integer
---@param whole_name string
---@param whole ks.Argument a struct or a pointer array
---@return string
local function field_name(position, whole_name, whole)
  return ("%s %d of %s"):format(whole.kind == "struct" and "field" or "buffer", position, whole_name)
end

---Checks an argument, and adds the buffers in it to `buffers` and `storages`.
---@private
---@param argument any
---@param name string
---@param key any its position or name in args; nil for a buffer that is there only to be filled
function Arguments:collect(argument, name, key)
  if argument == false and self.takes_none then return end
  check_argument(self.definition, "args", argument, name)
  if argument.buffer then return self:collect(argument.buffer, name, key) end
  for i, field in ipairs(argument.fields or {}) do
    self:collect(field, field_name(i, name, argument), key)
  end
  for _, member in ipairs(argument.members or {}) do
    self:collect(member, ("%s of %s"):format(member.field, name), key)
  end
  local is_scratch = argument.role == "scratch" and not argument.is_padding
  if argument.kind ~= "buffer" or argument.members or is_scratch then return end
  for _, known in ipairs(self.buffers) do
    if known.argument == argument then return end
  end
  local root = argument.root
  if argument.fill == values.FROM_ROOT then
    local whole = root:view({ shape = root.shape, strides = root.strides, role = "input", fill = root.fill })
    self:collect(whole, "the buffer of " .. name)
  end
  if not self.storage_of[root] then
    table.insert(self.storages, layout.end_offset(root))
    self.storage_of[root] = #self.storages
  end
  table.insert(self.buffers, { argument = argument, name = name, key = key })
end

---@param definition ks.Definition
---@param shape table
---@param takes_none? boolean
---@return ks.Arguments
function Arguments.new(definition, shape, takes_none)
  local given = definition:evaluate("args", "table", shape) or {}
  if values.is_argument(given) then definition:fail("args", "args must return a list; put the value in { }") end
  local self = { definition = definition, given = given, buffers = {}, storages = {}, storage_of = {} }
  self.takes_none = takes_none == true
  setmetatable(self, Arguments)
  for i, key in ipairs(util.sorted_keys(given)) do
    local follows_nil = type(key) == "number" and key ~= i
    if follows_nil then check_argument(definition, "args", nil, "argument " .. i) end
    self:collect(given[key], name_of(key), key)
  end
  return self
end

---@return integer read by one call
---@return integer written
function Arguments:bytes()
  local read, written = 0, 0
  for _, entry in ipairs(self.buffers) do
    if entry.key then
      local bytes = layout.bytes(entry.argument)
      local role = entry.argument.role
      if role ~= "output" then read = read + bytes end
      if role ~= "input" then written = written + bytes end
    end
  end
  return read, written
end

---How many different integers are likely to be safe as an index into any of the buffers.
---@return integer
function Arguments:safe_integers()
  local count = fill.DEFAULT_INTEGERS
  for _, entry in ipairs(self.buffers) do
    local a = entry.argument
    local rank = a.field and #a.root.shape - 1 or #a.shape -- an array in a record is not one of the buffer's dimensions
    for d = 1, rank do
      if a.shape[d] > 1 then count = math.min(count, a.shape[d]) end
    end
  end
  return count
end

---@return string[] # what was guessed
function Arguments:notes()
  local notes = {}
  for _, entry in ipairs(self.buffers) do
    local a = entry.argument
    local has_default_fill = a.role ~= "output" and a.fill == nil
    if has_default_fill and a.dtype ~= "bool" and not dtype.is_float(a.dtype) then
      local note = "%s has no fill, so it holds random integers from 0 to %d; set fill = { low, high }"
      table.insert(notes, note:format(entry.name, self:safe_integers() - 1))
    end
  end
  return notes
end

---@param a ks.Argument
---@param storage integer
---@param name string
---@return ks.View
local function view_of(a, storage, name)
  return {
    storage = storage,
    name = name,
    role = a.role,
    partial = a.partial,
    dtype = a.dtype,
    shape = a.shape,
    strides = a.strides,
    offset = a.offset,
  }
end

---@param blobs table<string, string> receives the data of fills
---@return ks.View[] # one for each of `buffers`
function Arguments:views(blobs)
  return util.map(self.buffers, function(entry)
    local a = entry.argument
    local view = view_of(a, self.storage_of[a.root], entry.name)
    if a.fill ~= nil and a.fill ~= values.FROM_ROOT then
      view.fill = fill.lower(a.fill, a, blobs, a.place, self.definition.folder)
    elseif a.fill == nil and a.role ~= "output" then
      view.fill = fill.default(a.dtype, self:safe_integers())
    end
    return view
  end)
end

---@return table<any, any> # what `args` returned, as views, numbers, and false for scratch and None
function Arguments:parameters()
  local function plain(a, name)
    if not a then return false end
    if a.kind == "scalar" then return a.value end
    if a.fields then
      return util.map(a.fields, function(field)
        return plain(field, name)
      end)
    end
    if a.members then
      return values.by_field(a, function(member)
        return plain(member, member.field)
      end)
    end
    local buffer = a.buffer or a
    if buffer.role == "scratch" then return false end
    return view_of(buffer, self.storage_of[buffer.root], name)
  end
  local parameters = {}
  for key, a in pairs(self.given) do
    parameters[key] = plain(a, name_of(key))
  end
  return parameters
end

---The scratch of one launch.
---@class ks.Scratch
---@field storages integer[]
---@field views ks.View[]
---@field storage_of? table<ks.Argument, integer>

---Scratch gets its storage when it is first seen, and is named after that place.
---@private
---@param a ks.Argument a buffer
---@param name string
---@param scratch ks.Scratch
---@return integer # its storage, among the scratch's or the kernel's
function Arguments:storage_for(a, name, scratch)
  local root = a.root --[[@as ks.Argument]]
  if a.role ~= "scratch" then
    local storage = self.storage_of[root]
    if not storage then errors.at(a.place, "ks.%s belongs in args; a launch can make only ks.scratch", a.role) end
    return storage
  end
  if not scratch.storage_of[root] then
    table.insert(scratch.storages, layout.end_offset(root))
    scratch.storage_of[root] = #scratch.storages
    local view = view_of(root, #scratch.storages, "the scratch in " .. name)
    if type(root.fill) == "string" or type(root.fill) == "function" then
      errors.at(root.place, "scratch is filled with a number or a range; use ks.inout in args for data")
    end
    if root.fill ~= nil then view.fill = fill.lower(root.fill, root, {}, root.place, ".") end
    table.insert(scratch.views, view)
  end
  return scratch.storage_of[root]
end

---Checks a value and all that is in it, and gives its scratch storage. This follows the nesting that the user wrote,
---which structs.place flattens, so that errors and scratch have names such as "field 1 of field 2 of argument 3".
---@private
---@param a any
---@param name string
---@param scratch ks.Scratch
---@param key string the module's key to blame
function Arguments:declare(a, name, scratch, key)
  check_argument(self.definition, key, a, name)
  if a.kind == "buffer" then
    self:storage_for(a, name, scratch)
  elseif a.buffer then
    self:declare(a.buffer, name, scratch, key)
  elseif a.fields then
    for i, field in ipairs(a.fields) do
      self:declare(field, field_name(i, name, a), scratch, key)
    end
  end
end

---@private
---@param a ks.Argument anything but a struct, which has been declared
---@param name string
---@param scratch ks.Scratch
---@return ks.Param
function Arguments:leaf_param(a, name, scratch)
  if a.kind == "scalar" then return dtype.param(a.dtype, a.value) end
  if a.kind == "pointer array" then
    local pointers = util.map(a.fields, function(buffer, i)
      return self:leaf_param(buffer, field_name(i, name, a), scratch)
    end)
    return { pointers = pointers }
  end
  local buffer = a.buffer or a
  local pointer = view_of(buffer, self:storage_for(buffer, name, scratch), name)
  if a.kind == "tensor_map" then return { pointer = pointer, box = a.box, swizzle = a.swizzle } end
  return { pointer = pointer, texture = a.sampling }
end

---@param a any
---@param name string
---@param scratch ks.Scratch
---@param key string the module's key to blame
---@param ctype? ks.Type the compiler's, for a struct
---@return ks.Param
function Arguments:param(a, name, scratch, key, ctype)
  if a == false and self.takes_none then return {} end
  self:declare(a, name, scratch, key)
  if a.kind ~= "struct" then return self:leaf_param(a, name, scratch) end
  local leaves, size = structs.place(a, ctype)
  if not leaves then return self.definition:fail(key, "%s %s", name, size) end
  local fields = util.map(leaves, function(leaf, i)
    return { offset = leaf.offset, value = self:leaf_param(leaf.value, field_name(i, name, a), scratch) }
  end)
  return { size = size, fields = fields }
end

return Arguments
