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
  return (util.whole(value) or 0) >= 1 and util.whole(value) or nil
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
  local min, max, step, sizes = size_of(given.min), size_of(given.max), size_of(given.step or 1), {}
  if not (min and max and step) then return nil, "needs whole numbers from 1 for its min, max and step" end
  if min > max then return nil, ("runs from %d down to %d"):format(min, max) end
  if given.hints and not util.is_list(given.hints) then return nil, "needs its hints in a list, such as { 64, 512 }" end
  for _, size in ipairs(util.extend({ min, max }, given.hints or {})) do
    if not (size_of(size) and size >= min and size <= max) then
      return nil, ("has the hint %s, which is not a whole number from %d to %d"):format(size, min, max)
    end
    if size % step ~= 0 then return nil, ("has %d, which is no multiple of its step, %d"):format(size, step) end
    sizes[size] = true
  end
  local size = step
  while not given.hints and size <= max // HINT_RATIO do
    size = size * HINT_RATIO
    sizes[size] = size > min or sizes[size]
  end
  sizes = util.sorted_keys(sizes)
  return { values = sizes, range = min < max and { min = min, max = max, step = step, sizes = sizes } or nil }
end

---@param given any a value, a list of them, or a range
---@param step? integer for a range that has none of its own
---@return ks.Dimension? dimension
---@return string? problem
function shapes.dimension(given, step)
  local listed = type(given) == "table" and given or { given }
  if not (listed[1] ~= nil and util.is_list(listed)) then return range_of(util.merge({ step = step }, listed)) end
  local values = {}
  for _, value in ipairs(listed) do
    if not ("number string boolean"):find(type(value)) then return nil, "must hold numbers, strings or booleans" end
    if not util.find(values, value) then values[#values + 1] = value end
  end
  if #values == 1 or #util.filter(values, size_of) < #values then return { values = values } end
  return range_of({ min = math.min(table.unpack(values)), max = math.max(table.unpack(values)), hints = values,
    step = step })
end

---@param text string such as "512,4096" or "1..4096,64/8"
---@return table? # as a module would write it
local function parse_sizes(text)
  local listed, step = text:match("^([%d.,%s]+)/%s*(%d+)%s*$")
  local values, ends = {}, {}
  for _, word in ipairs(util.split(listed or text, ",")) do
    local low, high = word:match("^(%d+)%s*%.%.%s*(%d+)$")
    if word == "" or low and ends[1] or not low and word:find("..", 1, true) then return nil end
    local value = config.value_of(word)
    if low then ends = { tonumber(low), tonumber(high) } else values[#values + 1] = util.whole(value) or value end
  end
  if not (ends[1] or step) then return values end
  for _, value in ipairs(values) do
    if not size_of(value) then return nil end
  end
  return { min = ends[1] or math.min(table.unpack(values)), max = ends[2] or math.max(table.unpack(values)),
    hints = values[1] and values, step = tonumber(step or "") }
end

---@param assignments string[] of --shape
---@return table<string, any>
function shapes.parse(assignments)
  local shape = {}
  for _, text in ipairs(assignments) do
    local name, sizes = text:match("^%s*([^=%s]+)%s*=([^=]*)$")
    local given = name and parse_sizes(sizes)
      or errors.input("--shape takes one name and its sizes, as in rows=512,4096 or rows=1..16384, not '%s'", text)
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
  local lowering = kernel_type.lowering(kernel)
  local dimensions = util.merge(lowering.dimensions)
  for name, given in pairs(wanted) do
    local own, range = (lowering.sizes or kernel.shape)[name], (dimensions[name] or {}).range
    if own ~= nil then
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
    local longer, values = {}, dimensions[key].values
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
---@param wanted table<string, any>
---@return ks.Kernel[] # it at each of its shapes; a recording's is only kept or left out
function shapes.expand(kernel, wanted)
  local dimensions, ranges, families = dimensions_of(kernel, wanted), {}, {}
  for name, dimension in pairs(dimensions) do
    ranges[name] = dimension.range
    if kernel_type.lowering(kernel).replay and not util.find(dimension.values, kernel.shape[name]) then return {} end
  end
  if not (next(dimensions) and kernel_type.lowering(kernel).at) then return { kernel } end
  return util.map(points_of(dimensions, kernel.name), function(point)
    local made = kernel:at(point)
    local lowering, fixed = kernel_type.lowering(made), util.merge(point)
    for name in pairs(ranges) do
      fixed[name] = nil
    end
    families[config.key(fixed)] = families[config.key(fixed)] or {}
    if next(ranges) then lowering.ranges, lowering.family = util.freeze(ranges), families[config.key(fixed)] end
    return made
  end)
end

---@param kernels ks.Kernel[]
---@return ks.Kernel[][] families each is one kernel at the sizes of its ranges
---@return ks.Kernel[] fixed those that have no range
function shapes.families(kernels)
  local families, fixed, lists = {}, {}, {}
  for _, kernel in ipairs(kernels) do
    local family = kernel_type.lowering(kernel).family
    if family and not lists[family] then
      families[#families + 1] = {}
      lists[family] = families[#families]
    end
    table.insert(family and lists[family] or fixed, kernel)
  end
  return families, fixed
end

return shapes
