local ks = require("kscript")

local opts = ks.options({
  about = "Time each kernel at the config in use.",
  format = "kscript-results",
  without = { "--strategy", "--budget", "--set", "--objective", "--final-compiler" },
})
local kernels = ks.open(opts.modules, { match = opts.kernel })
local runner <close> = ks.runner(opts.runner)

local rows = ks.time_defaults(runner, kernels)
for i, kernel in ipairs(kernels) do
  if opts.shape[1] or kernel.ranges then rows[i].shape = kernel.shape end
end

local CONFIG = ks.column("config", "config", nil, nil, 45) -- a narrow terminal may leave it out
print(ks.table(rows, {
  "category", "key", "calls", "time_us", "interval_us", "of_baseline", "in_model_us", "gb", "gbps", "tflops",
  runner:result_columns(), "regs", "spills", "shared", CONFIG, "status", "shape", "kernel",
}))
io.write(ks.footnotes(runner, kernels))

return ks.conclude(runner, opts.output)
