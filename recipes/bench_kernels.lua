local ks = require("kscript")

local opts = ks.options({
  about = "Time each kernel at the config in use.",
  format = "kscript-results",
  without = { "--strategy", "--budget", "--set", "--objective" },
})
local kernels = ks.open(opts.modules, { match = opts.kernel })
local runner <close> = ks.runner(opts.runner)

runner:each(kernels, function(kernel)
  runner:measure(kernel, { kernel.default or kernel.space:first() }, { fresh = true })
end)

local rows = {}
for i, kernel in ipairs(kernels) do
  local result = runner:results(kernel)[1] or { status = "not run" }
  local row = { category = kernel.meta.category, key = ks.short_key(kernel.key), calls = kernel.calls,
    in_model_us = kernel.in_model_us, kernel = kernel.name }
  if opts.shape[1] or kernel.ranges then row.shape = kernel.shape end
  rows[i] = setmetatable(row, { __index = result }) -- the other columns are the result's
end

print(ks.table(rows, {
  "category", "key", "calls", "time_us", "interval_us", "in_model_us", "gb", "gbps", "tflops",
  runner:result_columns(), "regs", "spills", "shared", "config", "status", "shape", "kernel",
}))
io.write(ks.footnotes(runner, kernels))

return ks.conclude(runner, opts.output)
