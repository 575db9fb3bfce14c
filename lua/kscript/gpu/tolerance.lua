-- Decides whether one buffer is close enough to another.
local core = require("kscript.core")
local dtype = require("kscript.data.dtype")
local layout = require("kscript.data.layout")

local tolerance = {}

---@class ks.Tolerance
---@field rtol? number
---@field atol? number
---@field mismatches? number the share of elements that may differ
---@field poison? integer the bits of an element that was never written

---Fills in the defaults: rtol depends on the dtype, and atol on how large the expected values are.
---@param given ks.Tolerance?
---@param name string the dtype's
---@param scale number the magnitude of the expected values
---@return ks.Tolerance
function tolerance.resolve(given, name, scale)
  given = given or {}
  local rtol = given.rtol or dtype.get(name).rtol or 0
  return { rtol = rtol, atol = given.atol or rtol * scale, mismatches = given.mismatches or 0 }
end

---@param actual ks.RawBuffer
---@param expected ks.RawBuffer
---@param limits ks.Tolerance a resolved one
---@return string? # how they differ, if too much
---@return ks.Comparison found
function tolerance.compare(actual, expected, limits)
  local found = core.compare(actual, expected, limits)
  if not found.first then return nil, found end
  local info = actual:layout()
  if found.unwritten > 0 then
    return ("%d of %d elements were never written"):format(found.unwritten, info.count), found
  end
  if found.mismatches <= limits.mismatches * info.count then return nil, found end
  local indices = layout.indices(info.shape, found.first)
  local expected_indices = layout.indices(expected:layout().shape, found.first)
  local actual_text = dtype.text(info.dtype, actual:get(table.unpack(indices)))
  local expected_text = dtype.text(info.dtype, expected:get(table.unpack(expected_indices)))
  local difference = ("%d of %d elements differ; [%s] is %s and should be %s (rtol %.2g, atol %.2g)"):format(
    found.mismatches, info.count, table.concat(indices, ", "), actual_text, expected_text, limits.rtol, limits.atol
  )
  return difference, found
end

return tolerance
