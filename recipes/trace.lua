local ks = require("kscript")

local opts = ks.options({
  about = "Run a CUDA program, and say where its GPU time goes.",
  format = "kscript-trace",
  arguments = { "[MODULE...]", "also time these modules' kernels alone, beside their times in the program" },
  command = "-- python script.py",
  only = { "--json", "--csv", "--kernel", "--l2", "--devices", "--timeout", "--jobs" },
  { "--chrome", "also write a trace that Perfetto opens", value = "FILE", writes = true, kind = "chrome" },
  { "--skip", "leave out this long from the GPU's first work", type = "number", min = 0, value = "S" },
  { "--whole", "count autotuning too, and ignore cudaProfilerStart and cudaProfilerStop", type = "flag" },
  { "--time-limit", "interrupt the program after this long", type = "number", min = 0, value = "S" },
  { "--top", "how many kernels to list", type = "integer", min = 1, default = 25 },
})

local IDLE_BELOW = 0.5 -- a GPU that is busy for less of the time than this is called mostly idle
local IDLE = "%s was busy for only %.0f%% of the time in the later half of its calls, so it mostly waits for the host."
  .. " No config will help much; CUDA graphs or larger batches might. Tracing slows launches a little, so the GPU is"
  .. " somewhat busier without it."

local column = ks.column
local TOTAL = column("total_us", "total ms", "%.3f", 1e-3)
local SHARE = column("share", "share", "%.1f%%", 100)
local TRACE_TABLES = {
  top = opts.top,
  name_width = 100,
  columns = { TOTAL, SHARE, "calls", column("median_us", "median us", "%.2f"), column("max_us", "max us", "%.2f"),
    "category", "name" },
  category_columns = { "category", TOTAL, SHARE, "kernels", "calls" },
}
local GPU_COLUMNS = { column("name", "GPU"), column("span_us", "span ms", "%.3f", 1e-3),
  column("busy_us", "busy ms", "%.3f", 1e-3), column("busy", "busy", "%.1f%%", 100),
  column("steady_busy", "later half", "%.1f%%", 100), column("peak_bytes", "peak MB", "%.1f", 1e-6) }
local KERNEL_COLUMNS = { "key", "calls", TOTAL, "in_model_us", column("time_us", "alone us", "%.2f"),
  column("ratio", "ratio", "%.2f"), "status", "kernel" }

-- For other categories, add `category = function(row) ... end`: see docs/bottlenecks.md.
local selection = { whole = opts.whole, skip = opts.skip }

local run = ks.execute(opts.command, { trace = true, time_limit = opts.time_limit })
local trace = run.timeline:summary(selection)
local code = run.timed_out and 0 or run.code

if trace.calls > 0 then
  print(ks.trace_tables(trace, TRACE_TABLES) .. "\n")
  print(ks.table(trace.devices, GPU_COLUMNS))
end
for _, gpu in ipairs(trace.devices) do
  local is_idle = gpu.busy_us > 0 and gpu.steady_busy < IDLE_BELOW
  if is_idle then print(ks.wrap(IDLE:format(ks.printable(gpu.name), 100 * gpu.steady_busy))) end
end
for _, note in ipairs(trace.notes) do
  print("note: " .. note)
end
print(("processes: %d; calls counted: %d; records lost: %d"):format(trace.processes, trace.calls, trace.lost))
for _, warning in ipairs(trace.warnings) do
  ks.warn("%s", warning)
end
-- A run that traced nothing must not replace a trace.
if trace.calls == 0 then return code ~= 0 and code or 1 end
ks.save(trace, opts.output)
if opts.chrome then run.timeline:write_chrome(opts.chrome, selection) end
if not opts.modules[1] then return code end

local kernels = ks.open(opts.modules, { match = opts.kernel, trace = trace })
local runner <close> = ks.runner(opts.runner)
local rows = ks.time_defaults(runner, kernels)
for _, row in ipairs(rows) do
  if row.in_model_us then
    row.total_us = row.in_model_us * row.calls
    row.ratio = row.time_us and row.in_model_us / row.time_us
  end
end
print("\n" .. ks.table(ks.heaviest_first(rows), KERNEL_COLUMNS))
io.write(ks.footnotes(runner, kernels))
print(ks.summary(runner:report()))
return code ~= 0 and code or runner:exit_code()
