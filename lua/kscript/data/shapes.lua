-- Sizes that vary: ranges with hints, as a module or --shape gives them, and the kernels that they stand for.
local config = require("kscript.data.config")
local errors = require("kscript.base.errors")
local kernel_type = require("kscript.data.kernel")
local util = require("kscript.base.util")

local shapes = {}

local HINT_RATIO = 4 -- between the sizes that a range with no hints is run at
local MOST_SHAPES = 4096 -- of one kernel

---@class ks.Range
---@field min integer
---@field max integer
---@field step integer every size is a multiple of this
---@field sizes integer[] its ends and its hints, in order

---What one name in a shape can be. A single value has no range, and nor has text.
---@class ks.Dimension
---@field values ks.Value[]
---@field range? ks.Range

---@param value any
---@return integer? # if it can be the end of a range, or a hint
local function size_of(value)
  local size = util.whole(value)
  if size and size >= 1 then return size end
end

---@param min integer
---@param max integer
---@param step integer
---@return integer[] # the sizes between the ends that a range with no hints is run at
local function default_hints(min, max, step)
  local hints = {}
  local size = step
  while size <= max // HINT_RATIO do
    size = size * HINT_RATIO
    if size > min then table.insert(hints, size) end
  end
  return hints
end

---@param given table
---@return ks.Dimension? dimension
---@return string? problem
local function range_of(given)
  for key in pairs(given) do
    if not util.find({ "min", "max", "hints", "step" }, key) then
      return nil, ("has the key '%s'; a range is { min = 1, max = 4096, hints = { 64 }, step = 1 }"):format(key)
    end
  end
  local min, max = size_of(given.min), size_of(given.max)
  local step = size_of(given.step or 1)
  if not (min and max and step) then return nil, "needs whole numbers from 1 for its min, max and step" end
  if min > max then return nil, ("runs from %d down to %d"):format(min, max) end
  if given.hints and not util.is_list(given.hints) then return nil, "needs its hints in a list, such as { 64, 512 }" end
  local is_size = {}
  for _, size in ipairs(util.extend({ min, max }, given.hints or default_hints(min, max, step))) do
    if not (size_of(size) and size >= min and size <= max) then
      return nil, ("has the hint %s, which is not a whole number from %d to %d"):format(size, min, max)
    end
    if size % step ~= 0 then return nil, ("has %d, which is no multiple of its step, %d"):format(size, step) end
    is_size[size] = true
  end
  local sizes = util.sorted_keys(is_size)
  if min == max then return { values = sizes } end
  return { values = sizes, range = { min = min, max = max, step = step, sizes = sizes } }
end

---@param given any a value, a list of them, or a range
---@param step? integer for a range that has none of its own
---@return ks.Dimension? dimension
---@return string? problem
function shapes.dimension(given, step)
  local listed = type(given) == "table" and given or { given }
  local is_range = listed[1] == nil or not util.is_list(listed)
  if is_range then return range_of(util.merge({ step = step }, listed)) end
  local values = {}
  for _, value in ipairs(listed) do
    if not ("number string boolean"):find(type(value)) then return nil, "must hold numbers, strings or booleans" end
    if not util.find(values, value) then table.insert(values, value) end
  end
  local are_sizes = #util.filter(values, size_of) == #values
  if #values == 1 or not are_sizes then return { values = values } end
  local min, max = math.min(table.unpack(values)), math.max(table.unpack(values))
  return range_of({ min = min, max = max, hints = values, step = step })
end

---@param text string such as "512,4096" or "1..4096,64/8"
---@return table? # as a module would write it
local function parse_sizes(text)
  local listed, step = text:match("^([%d.,%s]+)/%s*(%d+)%s*$")
  local values = {}
  local ends
  for _, word in ipairs(util.split(listed or text, ",")) do
    local low, high = word:match("^(%d+)%s*%.%.%s*(%d+)$")
    if low then
      if ends then return nil end
      ends = { min = tonumber(low), max = tonumber(high) }
    else
      if word == "" or word:find("..", 1, true) then return nil end
      local value = config.value_of(word)
      table.insert(values, util.whole(value) or value)
    end
  end
  if not (ends or step) then return values end
  for _, value in ipairs(values) do
    if not size_of(value) then return nil end
  end
  ends = ends or { min = math.min(table.unpack(values)), max = math.max(table.unpack(values)) }
  return { min = ends.min, max = ends.max, hints = values[1] and values, step = tonumber(step or "") }
end

---@param assignments string[] of --shape
---@return table<string, any>
function shapes.parse(assignments)
  local shape = {}
  for _, text in ipairs(assignments) do
    local name, sizes = text:match("^%s*([^=%s]+)%s*=([^=]*)$")
    local given = name and parse_sizes(sizes)
    if not given then
      errors.input("--shape takes one name and its sizes, as in rows=512,4096 or rows=1..16384, not '%s'", text)
    end
    local _, problem = shapes.dimension(given)
    if problem then errors.input("--shape %s %s", name, problem) end
    if shape[name] then errors.input("--shape gives %s twice; list its sizes together, with commas", name) end
    shape[name] = given
  end
  return shape
end

---@param kernel ks.Kernel
---@param wanted table<string, any>
---@return table<string, ks.Dimension> # its own, with those wanted in their place
local function dimensions_of(kernel, wanted)
  local resizing = kernel_type.resizing(kernel)
  local dimensions = util.merge(resizing.dimensions)
  for name, given in pairs(wanted) do
    local own = (resizing.sizes or kernel.shape)[name]
    if own ~= nil then
      local range = dimensions[name] and dimensions[name].range
      local dimension, problem = shapes.dimension(given, range and range.step)
      dimensions[name] = dimension or errors.input("the shape's %s %s", name, problem)
      for _, value in ipairs(dimensions[name].values) do
        if type(value) ~= type(own) then
          errors.input("%s's %s is a %s, and cannot be '%s'", kernel.name, name, type(own), value)
        end
      end
    end
  end
  return dimensions
end

---@param dimensions table<string, ks.Dimension>
---@param name string the kernel's
---@return table[] # every combination of their values, with the last name changing fastest
local function points_of(dimensions, name)
  local points = { {} }
  for _, key in ipairs(util.sorted_keys(dimensions)) do
    local values = dimensions[key].values
    local longer = {}
    if #points * #values > MOST_SHAPES then errors.input("%s would have over %d shapes", name, MOST_SHAPES) end
    for _, point in ipairs(points) do
      for _, value in ipairs(values) do
        longer[#longer + 1] = util.merge(point, { [key] = value })
      end
    end
    points = longer
  end
  return points
end

---@param kernel ks.Kernel
---@param dimensions table<string, ks.Dimension>
---@return boolean
local function is_among(kernel, dimensions)
  for name, dimension in pairs(dimensions) do
    if not util.find(dimension.values, kernel.shape[name]) then return false end
  end
  return true
end

---@param kernel ks.Kernel
---@param wanted table<string, any>
---@return ks.Kernel[] # it at each of its shapes; one that cannot be resized is only kept or left out
function shapes.expand(kernel, wanted)
  local dimensions = dimensions_of(kernel, wanted)
  if kernel_type.recorded(kernel) and not is_among(kernel, dimensions) then return {} end
  if not (next(dimensions) and kernel_type.resizing(kernel).at) then return { kernel } end
  local ranges = {}
  for name, dimension in pairs(dimensions) do
    ranges[name] = dimension.range
  end
  local families = {} -- by the sizes that have no range
  return util.map(points_of(dimensions, kernel.name), function(point)
    local made = kernel:at(point)
    if not next(ranges) then return made end
    local fixed = util.merge(point)
    for name in pairs(ranges) do
      fixed[name] = nil
    end
    local key = config.key(fixed)
    families[key] = families[key] or { ranges = util.freeze(ranges) }
    kernel_type.join_family(made, families[key])
    return made
  end)
end

---@param kernels ks.Kernel[]
---@return ks.Kernel[][] families each is one kernel at the sizes of its ranges
---@return ks.Kernel[] fixed those that have no range
function shapes.families(kernels)
  local families = {}
  local fixed = {}
  local members_of = {}
  for _, kernel in ipairs(kernels) do
    local family = kernel_type.family(kernel)
    if not family then
      table.insert(fixed, kernel)
    elseif members_of[family] then
      table.insert(members_of[family], kernel)
    else
      members_of[family] = { kernel }
      table.insert(families, members_of[family])
    end
  end
  return families, fixed
end

return shapes
