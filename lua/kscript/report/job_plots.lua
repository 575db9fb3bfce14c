-- What the page plots for each job with variants: a line for each variant, of its best time against the size.
local config = require("kscript.data.config")
local rules = require("kscript.base.rules")
local util = require("kscript.base.util")

-- A store's kernel may lack any of these.
local is_variant = rules.record({
  shape = rules.a("table"),
  meta = rules.record({ job = rules.a("string"), variant = rules.a("string"), baseline = rules.a("string") }),
})

---@param kernels table[] entries of a report
---@return table[][] # the variants of each job, at all its shapes
local function by_job(kernels)
  return util.grouped_by(util.filter(kernels, is_variant), function(kernel)
    local module = (kernel.modules or {})[1] or {}
    return config.key({ kernel.meta.job, module.path })
  end)
end

---@param kernels table[] of one job
---@return string[] sizes the names in its shape whose values are positive numbers, and differ
---@return string[] kinds the other names whose values differ, such as a type's
local function what_varies(kernels)
  local sizes, kinds = {}, {}
  for _, name in ipairs(util.sorted_keys(kernels[1].shape)) do
    local differs, is_size = false, true
    for _, kernel in ipairs(kernels) do
      local value = kernel.shape[name]
      differs = differs or value ~= kernels[1].shape[name]
      is_size = is_size and type(value) == "number" and value > 0
    end
    if differs then table.insert(is_size and sizes or kinds, name) end
  end
  return sizes, kinds
end

---@param kernel table
---@param kinds string[]
---@return string
local function line_name(kernel, kinds)
  local words = util.map(kinds, function(name)
    return name .. "=" .. config.text_of(kernel.shape[name])
  end)
  return table.concat({ kernel.meta.variant, table.unpack(words) }, " ")
end

---@param kernel table
---@param sizes string[]
---@return number
local function size_of(kernel, sizes)
  local product = 1.0
  for _, name in ipairs(sizes) do
    product = product * kernel.shape[name]
  end
  return product
end

---@param kernels table[] entries of a report
---@return table[] # a Job of page/types.d.ts for each that ran at several sizes
return function(kernels)
  local positions = {}
  for position, kernel in ipairs(kernels) do
    positions[kernel] = position
  end
  local jobs = {}
  for _, variants in ipairs(by_job(kernels)) do
    local sizes, kinds = what_varies(variants)
    local points = util.map(variants, function(kernel)
      return { line = line_name(kernel, kinds), size = size_of(kernel, sizes), position = positions[kernel] }
    end)
    local meta = variants[1].meta
    local job = { name = meta.job, baseline = meta.baseline, size = table.concat(sizes, " × "), points = points }
    if sizes[1] then table.insert(jobs, job) end
  end
  return jobs
end
