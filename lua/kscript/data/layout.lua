-- Arithmetic on shapes and strides.
local dtype = require("kscript.data.dtype")
local util = require("kscript.base.util")

local layout = {}

---@class ks.Layout
---@field dtype string
---@field shape integer[]
---@field strides integer[] in elements
---@field offset integer bytes from the start of the storage

---@param shape integer[]
---@return integer[]
function layout.dense_strides(shape)
  local strides = {}
  local step = 1
  for d = #shape, 1, -1 do
    strides[d] = step
    step = step * shape[d]
  end
  return strides
end

---@param shape integer[]
---@return integer
function layout.count(shape)
  local count = 1
  for _, size in ipairs(shape) do
    count = count * size
  end
  return count
end

---@param view ks.Layout
---@return integer # the offset in its storage of the byte after its last element
function layout.end_offset(view)
  local last = 0
  for d, size in ipairs(view.shape) do
    if size == 0 then return view.offset end
    last = last + (size - 1) * view.strides[d]
  end
  return view.offset + (last + 1) * dtype.get(view.dtype).size
end

---@param view ks.Layout
---@return integer # the bytes of its distinct elements
function layout.bytes(view)
  local count = 1
  for d, size in ipairs(view.shape) do
    local is_broadcast = view.strides[d] == 0
    local distinct = is_broadcast and math.min(size, 1) or size
    count = count * distinct
  end
  local bytes = count * dtype.get(view.dtype).size
  local span = layout.end_offset(view) - view.offset
  return math.min(bytes, span)
end

---@param view ks.Layout
---@return ks.View # the same elements, with the longest stride first and no dimension of size 1
function layout.in_memory_order(view)
  local dimensions = {}
  for d, size in ipairs(view.shape) do
    if size ~= 1 then table.insert(dimensions, d) end
  end
  table.sort(dimensions, function(a, b)
    return view.strides[a] > view.strides[b]
  end)
  local shape, strides = {}, {}
  for i, d in ipairs(dimensions) do
    shape[i] = view.shape[d]
    strides[i] = view.strides[d]
  end
  return util.merge(view, { shape = shape, strides = strides })
end

---@param view ks.Layout
---@return boolean # whether two of its elements may share an address
function layout.may_repeat(view)
  local ordered = layout.in_memory_order(view)
  local span = 1
  for d = #ordered.shape, 1, -1 do
    if ordered.strides[d] < span then return true end
    span = span + (ordered.shape[d] - 1) * ordered.strides[d]
  end
  return false
end

---@param view ks.Layout
---@return boolean # whether its elements, in some order, fill their span once each
function layout.is_dense(view)
  local ordered = layout.in_memory_order(view)
  local span = 1
  for d = #ordered.shape, 1, -1 do
    if ordered.shape[d] > 0 and ordered.strides[d] ~= span then return false end
    span = span * math.max(ordered.shape[d], 1)
  end
  return true
end

---@param shape integer[]
---@param index integer in row-major order
---@return integer[] indices counted from 0
function layout.indices(shape, index)
  local indices = {}
  for d = #shape, 1, -1 do
    indices[d] = index % shape[d]
    index = index // shape[d]
  end
  return indices
end

return layout
