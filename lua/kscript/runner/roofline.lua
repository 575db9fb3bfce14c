-- How fast a kernel could be. Its floor is the time of a kernel that only moves its bytes, and its ceiling that of one
-- which only does its flops.
local cache = require("kscript.base.cache")
local json = require("kscript.json")
local roofline_kernels = require("kscript.runner.roofline_kernels")
local schema = require("kscript.store.schema")
local util = require("kscript.base.util")

---The least time that a kernel's bytes, or its flops, can take.
---@class ks.Limit
---@field time_us number
---@field interval_us? number[]
---@field gbps? number of a floor
---@field bytes? number of a point on the floor's curve
---@field tflops? number of a ceiling
---@field unit? string of a ceiling: the type that it multiplies

local roofline = {}

-- The sizes on the floor's curve, half read and half written. It ends well past L2, where it has levelled off.
local CURVE = { least = 1 << 12, step = 2, times_l2 = 8 }

---Kernels that need the same floor or ceiling share one measurement of it.
---@param runner ks.Runner
---@param urgency number above 0 if a search waits for it, and it is then timed briefly
---@param limit "floor"|"ceiling"
---@param make fun(...): ks.Kernel
---@return ks.Result? fastest
---@return string? reason why there is none, unless the run was stopped
local function measure_limit(runner, urgency, limit, make, ...)
  local key = cache.key({ limit, ... })
  runner.roofline_kernels[key] = runner.roofline_kernels[key] or make(...)
  local kernel = runner.roofline_kernels[key]
  local session = runner:session(kernel, "helper")
  session.urgency = urgency
  local ok, results = pcall(runner.measure, runner, kernel, kernel.candidates, { brief = urgency > 0 })
  if not ok then
    -- One that cannot be built, as without Triton, costs the user's kernel only this figure.
    if results ~= session.failure then error(results, 0) end
    return nil, tostring(results)
  end
  if not results then return nil end
  local fastest
  for _, r in ipairs(results) do
    if r.time_us and not (fastest and fastest.time_us <= r.time_us) then fastest = r end
  end
  if fastest then return fastest end
  return nil, results[1].message
end

---@param session ks.Session of the kernel that is held against it
---@param limit "floor"|"ceiling"
---@param make fun(...): ks.Kernel
---@return ks.Result?
local function measure_for(session, limit, make, ...)
  local urgency = 2 * session.urgency -- an urgent search waits for its floor
  local fastest, reason = measure_limit(session.runner, urgency, limit, make, ...)
  if reason then session:note(("its %s was not measured: %s"):format(limit, reason:match("[^\n]*"))) end
  return fastest
end

---@param session ks.Session
---@return boolean
local function can_measure(session)
  return not (session.kernel.unsupported or session.evaluator:why_no("roofline"))
end

---Times a kernel that only reads and writes as many bytes as this one does, with L2 in the same state.
---@param runner ks.Runner
---@param kernel ks.Kernel
---@return ks.Limit?
function roofline.floor(runner, kernel)
  local session = runner:session(kernel)
  local known = session.roofline
  if known.floor or not can_measure(session) or kernel.bytes == 0 then return known.floor end
  local history = session.history and roofline_kernels.history_of_stream(session.history, session:setup().views)
  local r = measure_for(session, "floor", roofline_kernels.stream, kernel.bytes_read, kernel.bytes_written, history)
  if r then known.floor = util.freeze({ time_us = r.time_us, interval_us = r.interval_us, gbps = r.gbps }) end
  return known.floor
end

---Times a kernel that only multiplies, and scales that to this one's flops.
---@param runner ks.Runner
---@param kernel ks.Kernel
---@return ks.Limit?
function roofline.ceiling(runner, kernel)
  local session = runner:session(kernel)
  local known = session.roofline
  if known.ceiling or not can_measure(session) or (kernel.flops or 0) == 0 then return known.ceiling end
  local allows_tf32 = kernel.meta.tf32 or kernel.meta.category == "triton"
  local unit = roofline_kernels.unit_for(session:setup().views, allows_tf32)
  local device = runner:device()
  if not device then return nil end
  local r = measure_for(session, "ceiling", roofline_kernels.arithmetic, unit, device.sm_count)
  if r then known.ceiling = util.freeze({ time_us = kernel.flops / r.tflops / 1e6, tflops = r.tflops, unit = unit }) end
  return known.ceiling
end

---For work that is not one of the runner's kernels, such as a library's.
---@param runner ks.Runner
---@param unit string a dtype, or "tf32"
---@return number? tflops of a kernel that only multiplies
---@return string? reason why there is none, unless the run was stopped
function roofline.peak_tflops(runner, unit)
  local device = runner:device()
  if not device then return nil end
  local r, reason = measure_limit(runner, 0, "ceiling", roofline_kernels.arithmetic, unit, device.sm_count)
  return r and r.tflops, reason
end

---Likewise.
---@param runner ks.Runner
---@param read integer bytes
---@param written integer
---@return number? time_us of a kernel that only moves them
---@return string? reason
function roofline.stream_us(runner, read, written)
  local r, reason = measure_limit(runner, 0, "floor", roofline_kernels.stream, read, written)
  return r and r.time_us, reason
end

---The least time that one call can take, which steers a search. So it is remembered beside the kernel's times.
---@param runner ks.Runner
---@param kernel ks.Kernel
---@return number? # 0 if neither its bytes nor its flops are known; nil if it has not been measured, and cannot be
function roofline.least_us(runner, kernel)
  local session = runner:session(kernel)
  local known = session.roofline
  local remembered = session.evaluator:remembered("roofline")
  if remembered and schema.is_roofline(remembered) then
    known.floor = known.floor or util.freeze(remembered.floor)
    known.ceiling = known.ceiling or util.freeze(remembered.ceiling)
  elseif can_measure(session) then
    local measured = { floor = roofline.floor(runner, kernel), ceiling = roofline.ceiling(runner, kernel) }
    if runner.stopped then return nil end
    session.evaluator:remember("roofline", json.object(util.plain(measured)))
  elseif not (known.floor or known.ceiling) then
    return nil
  end
  local floor_us = known.floor and not kernel.bytes_upper_bound and known.floor.time_us or 0
  return math.max(floor_us, known.ceiling and known.ceiling.time_us or 0)
end

---@param runner ks.Runner
local function measure_curve(runner)
  runner.floor_curve = {}
  local bytes = CURVE.least
  local most = CURVE.times_l2 * runner:device().l2_bytes
  while bytes <= most and not runner:is_short_of_time() do
    local r = measure_limit(runner, 0, "floor", roofline_kernels.stream, bytes // 2, bytes // 2)
    if not r then return end
    table.insert(runner.floor_curve, { bytes = bytes, time_us = r.time_us, gbps = r.gbps })
    bytes = bytes * CURVE.step
  end
end

---Measures what a report's plots hold these kernels against. It gives way to a time limit.
---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param has_result fun(kernel: ks.Kernel): any
function roofline.measure_for_report(runner, kernels, has_result)
  for _, kernel in ipairs(kernels) do
    if runner:is_short_of_time() or not has_result(kernel) or not can_measure(runner:session(kernel)) then return end
    roofline.floor(runner, kernel)
    roofline.ceiling(runner, kernel)
  end
  if kernels[1] and not runner.floor_curve then measure_curve(runner) end
end

return roofline
