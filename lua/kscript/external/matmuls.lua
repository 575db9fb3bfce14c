-- Holds a module's library matmuls against the least time that they could take.
local dtype = require("kscript.data.dtype")
local roofline = require("kscript.runner.roofline")
local util = require("kscript.base.util")

local UNKNOWN = "The flops of %s are not known, so the matmuls are not held against the ceiling."
local UNSEEN = "The trace names only %g kernels a call as matmuls, so their time is not known."
local MIXED = "The trace has %g matmul kernels a call, and %s may have launched some. So the time is not the matmuls'"
  .. " alone, and they are not held against the ceiling."

---One call of a matmul operator.
---@class ks.Matmul
---@field flops number
---@field dtype string PyTorch's name for that of its left matrix
---@field bytes_read integer
---@field bytes_written integer

---What a module's process saw in one call.
---@class ks.ModuleOperators
---@field matmuls ks.Matmul[]
---@field unknown string[] for each call of a matmul whose flops are not known, its operator
---@field others string[] the other operators that may launch kernels which are named as matmuls
---@field allows_tf32 boolean
---@field error? string why they were not counted; it then has nothing else

---Totals over one call of a module.
---@class ks.MatmulTotals
---@field count? integer
---@field flops? number
---@field time_us? number in the kernels whose subcategory is "matmul"
---@field tflops? number
---@field ceiling_us? number
---@field limit_us? number the sum of each one's ceiling or floor, whichever is longer
---@field of_ceiling? number `ceiling_us` over `time_us`
---@field of_limit? number
---@field note? string why some of these are missing

---@param trace table
---@param calls integer of the module
---@return number time_us in matmul kernels, for one call
---@return number launches of them, without those that only add up the parts of a split along K
local function traced_matmuls(trace, calls)
  local time_us, launches = 0, 0
  for _, row in ipairs(trace.rows) do
    if row.subcategory == "matmul" then
      time_us = time_us + row.total_us
      local only_adds = row.stem:find("splitKreduce") or row.stem:find("^reduce_1Block")
      if not only_adds then launches = launches + row.calls end
    end
  end
  return time_us / calls, launches / calls
end

---@param names string[]
---@return string # each of them once
local function listed(names)
  local distinct = util.distinct(names)
  table.sort(distinct)
  return table.concat(distinct, ", ")
end

---@param matmul ks.Matmul
---@param allows_tf32 boolean
---@return string? # the arithmetic whose ceiling holds for it
local function unit_of(matmul, allows_tf32)
  if matmul.dtype == "float32" and allows_tf32 then return "tf32" end
  for name, info in pairs(dtype.all) do
    if info.torch == matmul.dtype and (dtype.is_float(name) or name == "i8") then return name end
  end
end

---@param runner ks.Runner
---@param operators ks.ModuleOperators
---@return { ceiling_us: number, limit_us: number }? # for all of the matmuls
---@return string? reason why there are none
local function limits_of(runner, operators)
  local sums = { ceiling_us = 0, limit_us = 0 }
  for _, matmul in ipairs(operators.matmuls) do
    local unit = unit_of(matmul, operators.allows_tf32)
    if not unit then return nil, "kscript has no kernel that multiplies " .. matmul.dtype end
    local tflops, why_no_ceiling = roofline.peak_tflops(runner, unit)
    if not tflops then return nil, why_no_ceiling end
    local floor_us, why_no_floor = roofline.stream_us(runner, matmul.bytes_read, matmul.bytes_written)
    if not floor_us then return nil, why_no_floor end
    local ceiling_us = matmul.flops / tflops / 1e6
    sums.ceiling_us = sums.ceiling_us + ceiling_us
    sums.limit_us = sums.limit_us + math.max(ceiling_us, floor_us)
  end
  return sums
end

---@param runner ks.Runner
---@param operators ks.ModuleOperators
---@param trace table of the module's calls
---@param calls integer how many those were
---@return ks.MatmulTotals? # nil if it has no library matmuls
return function(runner, operators, trace, calls)
  if operators.error then return { note = "The matmuls could not be counted: " .. operators.error } end
  local count = #operators.matmuls + #operators.unknown
  if count == 0 then return nil end

  local time_us, launches = traced_matmuls(trace, calls)
  local totals = { count = count, time_us = time_us }
  if operators.unknown[1] then return util.merge(totals, { note = UNKNOWN:format(listed(operators.unknown)) }) end
  totals.flops = 0
  for _, matmul in ipairs(operators.matmuls) do
    totals.flops = totals.flops + matmul.flops
  end

  if launches < count then return { count = count, flops = totals.flops, note = UNSEEN:format(launches) } end
  -- cuDNN may run a 1x1 convolution as a plain matmul, under the same name.
  if launches > count and operators.others[1] then
    return util.merge(totals, { note = MIXED:format(launches, listed(operators.others)) })
  end
  totals.tflops = totals.flops / time_us / 1e6

  local limits, reason = limits_of(runner, operators)
  if not limits then
    local first_line = (reason or "the run was stopped"):match("[^\n]*")
    return util.merge(totals, { note = "The matmuls' limit was not measured: " .. first_line })
  end
  return util.merge(totals, limits, { of_ceiling = limits.ceiling_us / time_us, of_limit = limits.limit_us / time_us })
end
