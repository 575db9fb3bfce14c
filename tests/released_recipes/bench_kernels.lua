local ks = require("kscript")

local opts = ks.options({
  about = "Time each kernel at the config in use.",
  without = { "--strategy", "--budget", "--set" },
})
local kernels = ks.open(opts.modules, { match = opts.kernel })
local runner <close> = ks.runner(opts.runner)

runner:each(kernels, function(kernel)
  runner:measure(kernel, { kernel.default or kernel.space:first() }, { fresh = true })
end)

local rows = {}
for i, kernel in ipairs(kernels) do
  local key = ks.short_key(kernel.key)
  local row = { category = kernel.meta.category, key = key, calls = kernel.calls, kernel = kernel.name }
  row.in_model_us = kernel.in_model_us
  row.shape = (opts.shape[1] or kernel.ranges) and kernel.shape or nil
  rows[i] = setmetatable(row, { __index = runner:results(kernel)[1] or { status = "not run" } })
end

print(ks.table(rows, {
  "category", "key", "calls", "time_us", "interval_us", "in_model_us", "gb", "gbps", "tflops", "regs", "spills",
  "shared", "config", "status", "shape", "kernel",
}))
io.write(ks.footnotes(runner, kernels))

local report = runner:report()
print(ks.summary(report))
ks.save(report, opts.output)
return runner:exit_code()
