-- Holds the variants of one job against their baseline. A share is the baseline's time over a variant's, so one above
-- 1 is faster than the baseline.
local config = require("kscript.data.config")
local tuning = require("kscript.search.tuning")

local shares = {}

---@param kernel ks.Kernel
---@param other ks.Kernel
---@return boolean # whether the other is its baseline, at the same shape
function shares.is_baseline_of(kernel, other)
  local job = kernel.meta.job
  if not job or other.meta.job ~= job or other.meta.variant ~= kernel.meta.baseline then return false end
  local module, others_module = kernel.modules[1] or {}, other.modules[1] or {}
  return module.path == others_module.path and config.same(kernel.shape, other.shape)
end

---@param runner ks.Runner
---@param kernel ks.Kernel
---@return number? time_us of its baseline's best config
function shares.baseline_us(runner, kernel)
  if not kernel.meta.job then return nil end
  for _, session in ipairs(runner:own_sessions()) do
    if shares.is_baseline_of(kernel, session.kernel) then
      local best = tuning.best(session)
      return best and best.time_us
    end
  end
end

---@param baseline_us? number
---@param time_us? number
---@return number?
function shares.of(baseline_us, time_us)
  if baseline_us and time_us and time_us > 0 then return baseline_us / time_us end
end

return shares
