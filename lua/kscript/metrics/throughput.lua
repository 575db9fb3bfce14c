-- Rates: a kernel's bytes and flops over a config's time.
local kernel_type = require("kscript.data.kernel")

---@param amount? number in one call
---@param time_us? number
---@param divisor number
---@return number?
local function rate(amount, time_us, divisor)
  if (amount or 0) > 0 and (time_us or 0) > 0 then return amount / time_us / divisor end
end

---@type ks.Metric
return {
  fields = {
    { name = "gb", title = "GB", format = "%.4f", is_derived = true, is_minor = true },
    { name = "gbps", title = "GB/s", format = "%.0f", is_derived = true, higher_is_better = true },
    { name = "tflops", title = "TFLOP/s", format = "%.1f", is_derived = true, higher_is_better = true },
  },

  derive = function(result, kernel, device)
    local work = kernel_type.work(kernel, result.config)
    local gbps = rate(work.bytes, result.time_us, 1e3)
    local peak = device and device.peak_gbps
    local flags = {}
    if gbps and peak and gbps > peak then table.insert(flags, "above_peak") end
    if kernel.bytes_upper_bound then table.insert(flags, "upper_bound") end
    return {
      gb = work.bytes and work.bytes / 1e9,
      gbps = gbps,
      tflops = rate(work.flops, result.time_us, 1e6),
      flags = flags,
    }
  end,
}
