-- What `ks.kernel` makes: a module's table, checked. It can find the line of each key, for error messages.
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local shapes = require("kscript.data.shapes")
local util = require("kscript.base.util")

---@class ks.Definition
---@field spec table
---@field place ks.Place
---@field folder string
---@field is_tail_call? boolean
---@field variant? ks.VariantOf
---@field dimensions table<string, ks.Dimension> the sizes that are lists or ranges
local Definition = {}
Definition.__index = Definition

local TYPES = {
  name = "string",
  source = "string",
  launch = "function",
  shape = "table",
  params = "table",
  default = "table or function",
  valid = "function",
  entry = "string or function",
  options = "table or function",
  arch = "string or function",
  defines = "table or function",
  constexprs = "table or function",
  args = "function",
  constants = "table or function",
  bytes = "number or function",
  flops = "number or function",
  reference = "table or function or string",
  tolerance = "table",
  check = "boolean",
  compiler = "string",
  host = "boolean",
  setup = "string",
  variants = "table",
  baseline = "string",
  changes_answer = "table",
}
local SIZE_TYPES = { "number", "string", "boolean", "table" }
-- Each has an example, for the message that it is missing.
local REQUIRED = {
  name = 'name = "my_kernel"',
  source = 'source = "my_kernel.cu"',
  launch = "launch = function(config, shape) return { grid = { ... }, block = { ... } } end",
}

---@param from ks.Place
---@param pattern string
---@return ks.Place # the first line of code with a match, at or after that place; or else that place
local function find_from(from, pattern)
  local text = files.read_text(from.file) or ""
  local number = 0
  for line in text:gmatch("[^\n]*\n?") do
    number = number + 1
    if number >= from.line then
      local code = line:gsub("%-%-.*", "")
      if code:find(pattern) then return { file = from.file, line = number } end
    end
  end
  return from
end

---Where a key is written: its first assignment at or after the start of this kernel.
---@param key any
---@param within? string a key that it is nested in
---@return ks.Place
function Definition:locate(key, within)
  if not within and type(self.spec[key]) == "function" then
    local info = debug.getinfo(self.spec[key], "S")
    if info.source:find("^@") then return { file = info.source:sub(2), line = info.linedefined } end
  end
  local from = within and self:locate(within) or self.place
  local escaped_key = tostring(key):gsub("%p", "%%%0")
  return find_from(from, "%f[%w_]" .. escaped_key .. "%s*=[^=]")
end

---@param text string
---@param within string the key that it is a string under
---@return ks.Place
function Definition:locate_text(text, within)
  return find_from(self:locate(within), "[\"']" .. text:gsub("%p", "%%%0") .. "[\"']")
end

---Raises an error at a key's line.
---@param key string
---@param format string
---@return any # never
function Definition:fail(key, format, ...)
  return errors.at(self:locate(key), format, ...)
end

---Refuses unknown keys in a table that is under, or returned by, one of the module's keys.
---@param t any
---@param known string[]
---@param key string
function Definition:check_keys(t, known, key)
  errors.check_keys(t, known, key, function(unknown)
    return self:locate(unknown, key)
  end)
end

---A key's value, calling it if it is a function.
---@param key string
---@param wanted type
---@return any
function Definition:evaluate(key, wanted, ...)
  local value = self.spec[key]
  if type(value) ~= "function" then return value end
  value = errors.guard(value, ...)
  if type(value) ~= wanted then self:fail(key, "%s must return a %s, not %s", key, wanted, type(value)) end
  return value
end

---@param value any
---@return boolean # whether it is a finite number, a boolean, or a string in UTF-8
local function is_param_value(value)
  if type(value) == "number" then return value - value == 0 end
  if type(value) == "string" then return utf8.len(value) ~= nil end
  return type(value) == "boolean"
end

---@param name any
---@param list any
function Definition:check_param(name, list)
  local function fail(format, ...)
    errors.at(self:locate(name, "params"), format, ...)
  end
  if type(name) ~= "string" or not name:find("^[%a_][%w_]*$") then
    fail("the param '%s' needs a name that C accepts, as in params = { BLOCK = { 64, 128 } }", name)
  end
  if not util.is_list(list) then fail("%s must be a list of values, such as { 64, 128 }", name) end
  if #list == 0 then fail("the space is empty: %s has no values; give it at least one", name) end
  local seen = {}
  for _, value in ipairs(list) do
    if not is_param_value(value) then
      fail("%s has the value %s; use finite numbers, strings or booleans", name, value)
    end
    if seen[value] then fail("%s lists %s twice; remove one", name, value) end
    seen[value] = true
  end
end

---Checks one entry of `shape`, and adds it to `dimensions` if it is a list or a range.
---@private
---@param name any
---@param value any
function Definition:check_size(name, value)
  if type(name) ~= "string" or not util.find(SIZE_TYPES, type(value)) then
    self:fail("shape", "shape holds named numbers, strings or booleans, as in shape = { rows = 1024 }")
  end
  local dimension, problem = shapes.dimension(value)
  if problem then errors.at(self:locate(name, "shape"), "the shape's %s %s", name, problem) end
  if type(value) == "table" then self.dimensions[name] = dimension end
end

---@param spec table
---@param key string
---@return boolean
local function is_required(spec, key)
  if spec.variants then return key == "name" end
  if spec.host and key == "launch" then return false end
  return REQUIRED[key] ~= nil
end

---@private
function Definition:check()
  errors.check_keys(self.spec, util.sorted_keys(TYPES), "ks.kernel", function(key)
    return type(self.spec) == "table" and self:locate(key) or self.place
  end)
  for _, key in ipairs(util.sorted_keys(TYPES)) do
    local value = self.spec[key]
    if value == nil and is_required(self.spec, key) then
      errors.at(self.place, "the kernel has no %s; add %s", key, REQUIRED[key])
    end
    if value ~= nil and not TYPES[key]:find(type(value)) then
      self:fail(key, "%s must be a %s, not a %s", key, TYPES[key], type(value))
    end
  end
  for name, list in pairs(self.spec.params or {}) do
    self:check_param(name, list)
  end
  for name, value in pairs(self.spec.shape or {}) do
    self:check_size(name, value)
  end
end

---For a table that is not a whole kernel's, but whose keys are to be found and blamed in the same way.
---@param spec table
---@param place ks.Place where it starts
---@return ks.Definition
function Definition.unchecked(spec, place)
  return setmetatable({ spec = spec, place = place, folder = files.parent(place.file) }, Definition)
end

---The definition of this kernel's reference kernel. Its keys are looked for from the line of `reference`.
---@param spec table
---@return ks.Definition
function Definition:with(spec)
  return setmetatable({ spec = spec, place = self:locate("reference"), folder = self.folder }, Definition)
end

---@param spec table a whole kernel's, such as one of this one's variants
---@param place ks.Place
---@return ks.Definition
function Definition:derive(spec, place)
  local derived = setmetatable({ spec = spec, place = place, folder = self.folder, dimensions = {} }, Definition)
  derived:check()
  return derived
end

---A module that ends with `return ks.kernel({ ... })` makes a tail call, which leaves no trace of the module on the
---stack. Its reader says where it is.
---@param path string
function Definition:place_in(path)
  if not self.is_tail_call or self.place.file == path then return end
  self.place = { file = path, line = 1 }
  self.folder = files.parent(path)
end

---@param spec table
---@return ks.Definition
function Definition.new(spec)
  local place = errors.caller() or { file = "?", line = 0 }
  local self = setmetatable({ spec = spec, place = place, folder = files.parent(place.file) }, Definition)
  self.is_tail_call = debug.getinfo(1, "t").istailcall
  self.dimensions = {}
  self:check()
  return self
end

return Definition
