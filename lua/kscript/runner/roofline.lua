-- The runner's methods for how fast a kernel could be: its floor, and the arithmetic ceiling.
local config = require("kscript.data.config")
local util = require("kscript.base.util")
local yardsticks = require("kscript.runner.roofline_kernels")

---The least time that a kernel's bytes, or its flops, can take.
---@class ks.Limit
---@field time_us number
---@field interval_us? number[]
---@field gbps? number of a floor
---@field bytes? number of a point on the floor's curve
---@field tflops? number of a ceiling
---@field unit? string of a ceiling: the type that it multiplies

---@class ks.Limits
local limits = {}

-- The sizes on the floor's curve, half read and half written. It ends well past L2, where it has levelled off.
local CURVE = { least = 1 << 12, step = 2, times_l2 = 8 }

---Kernels that need the same yardstick share one measurement of it.
---@param runner ks.Runner
---@param session? ks.Session of the kernel that is held against it
---@param limit "floor"|"ceiling"
---@param make fun(...): ks.Kernel
---@return ks.Result?
local function fastest(runner, session, limit, make, ...)
  local key = config.key({ limit, ... })
  runner.yardsticks[key] = runner.yardsticks[key] or make(...)
  local yardstick, best = runner.yardsticks[key], nil
  local ok, results = pcall(runner.measure, runner, yardstick, yardstick.candidates)
  -- A yardstick that cannot be built, as without Triton, costs the kernel only this figure.
  if not (ok or results == runner:session(yardstick).failure) then error(results, 0) end
  for _, r in ipairs(ok and results or {}) do
    if r.time_us and not (best and best.time_us <= r.time_us) then best = r end
  end
  if session and results and not best then
    local reason = ok and results[1].message or tostring(results)
    session:note(("its %s was not measured: %s"):format(limit, reason:match("[^\n]*")))
  end
  return best
end

---@param runner ks.Runner
---@param session ks.Session
---@return boolean
local function can_time(runner, session)
  local options = runner.options
  return not (session.kernel.unsupported or session.lowering.replay or options.compile_only or options.cache_only)
end

---Times a kernel that only reads and writes as many bytes as this one does.
---@param self ks.Runner
---@param kernel ks.Kernel
---@return ks.Limit?
function limits.floor(self, kernel)
  local session = self:session(kernel)
  if session.floor or not can_time(self, session) or kernel.bytes == 0 then return session.floor end
  local r = fastest(self, session, "floor", yardsticks.stream, kernel.bytes_read, kernel.bytes_written)
  session.floor = r and util.freeze({ time_us = r.time_us, interval_us = r.interval_us, gbps = r.gbps })
  return session.floor
end

---Times a kernel that only multiplies, and scales that to this one's flops.
---@param self ks.Runner
---@param kernel ks.Kernel
---@return ks.Limit?
function limits.ceiling(self, kernel)
  local session = self:session(kernel)
  if session.ceiling or not can_time(self, session) or (kernel.flops or 0) == 0 then return session.ceiling end
  local views = (session.setup or session.lowering.setup()).views
  local unit, device = yardsticks.unit_for(views, kernel.meta.tf32 or kernel.meta.category == "triton"), self:device()
  local r = device and fastest(self, session, "ceiling", yardsticks.arithmetic, unit, device.sm_count)
  session.ceiling = r and util.freeze({ time_us = kernel.flops / r.tflops / 1e6, tflops = r.tflops, unit = unit })
  return session.ceiling
end

---Measures what a report's plots hold these kernels against. It gives way to a time limit.
---@param self ks.Runner
---@param kernels ks.Kernel[]
function limits.measure_limits(self, kernels)
  for _, kernel in ipairs(kernels) do
    if self:is_short_of_time() or not self:best(kernel) or not can_time(self, self:session(kernel)) then return end
    self:floor(kernel)
    self:ceiling(kernel)
  end
  if self.floor_curve or not kernels[1] then return end
  self.floor_curve = {}
  local bytes, most = CURVE.least, CURVE.times_l2 * self:device().l2_bytes
  while bytes <= most and not self:is_short_of_time() do
    local r = fastest(self, nil, "floor", yardsticks.stream, bytes // 2, bytes // 2)
    if not r then return end
    table.insert(self.floor_curve, { bytes = bytes, time_us = r.time_us, gbps = r.gbps })
    bytes = bytes * CURVE.step
  end
end

return limits
