local ks = require("kscript")

local opts = ks.options({
  about = "Run a CUDA program, and say where its GPU time goes.",
  arguments = { "[MODULE...]", "also time these modules' kernels alone, beside their times in the program" },
  command = "-- python script.py",
  only = { "--json", "--csv", "--kernel", "--cache", "--devices", "--timeout", "--jobs" },
  { "--chrome", "also write a trace that Perfetto opens", value = "FILE", writes = true },
  { "--skip", "leave out this long from the GPU's first work", type = "number", min = 0, value = "S" },
  { "--whole", "count autotuning too, and ignore cudaProfilerStart and cudaProfilerStop", type = "flag" },
  { "--time-limit", "interrupt the program after this long", type = "number", min = 0, value = "S" },
  { "--top", "how many kernels to list", type = "integer", min = 1, default = 25 },
})
local NAME_WIDTH = 100

-- For other categories, add `category = function(row) ... end`: see docs/tracing.md.
local selection = { whole = opts.whole, skip = opts.skip }

local run = ks.execute(opts.command, { trace = true, time_limit = opts.time_limit })
local trace = run.timeline:summary(selection)
local code = run.timed_out and 0 or run.code

local total, share = ks.column("total_us", "total ms", "%.3f", 1e-3), ks.column("share", "share", "%.1f%%", 100)
local name = { title = "name", value = function(row)
  return #row.name > NAME_WIDTH and row.name:sub(1, NAME_WIDTH) .. "..." or row.name
end }
if trace.calls > 0 then
  print(ks.table(table.move(trace.rows, 1, opts.top, 1, {}), {
    total, share, "calls", ks.column("median_us", "median us", "%.2f"), ks.column("max_us", "max us", "%.2f"),
    "category", name,
  }))
  print(#trace.rows > opts.top and ("and %d more; --top lists them\n"):format(#trace.rows - opts.top) or "")
  print(ks.table(trace.categories, { "category", total, share, "kernels", "calls" }) .. "\n")
  print(ks.table(trace.devices, {
    ks.column("name", "GPU"), ks.column("span_us", "span ms", "%.3f", 1e-3),
    ks.column("busy_us", "busy ms", "%.3f", 1e-3), ks.column("busy", "busy", "%.1f%%", 100),
    ks.column("peak_bytes", "peak MB", "%.1f", 1e-6),
  }))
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
runner:each(kernels, function(kernel)
  runner:measure(kernel, { kernel.default or kernel.space:first() }, { fresh = true })
end)
local rows = {}
for i, kernel in ipairs(kernels) do
  local alone, inside = runner:results(kernel)[1] or { status = "not run" }, kernel.in_model_us
  rows[i] = setmetatable({ key = ks.short_key(kernel.key), calls = kernel.calls, kernel = kernel.name,
    in_model_us = inside, total_us = inside and inside * kernel.calls, order = i,
    ratio = inside and alone.time_us and inside / alone.time_us }, { __index = alone })
end
table.sort(rows, function(a, b)
  if a.total_us ~= b.total_us then return (a.total_us or -1) > (b.total_us or -1) end
  return a.order < b.order
end)
print("\n" .. ks.table(rows, {
  "key", "calls", total, "in_model_us", ks.column("time_us", "alone us", "%.2f"), ks.column("ratio", "ratio", "%.2f"),
  "status", "kernel",
}))
io.write(ks.footnotes(runner, kernels))
print(ks.summary(runner:report()))
return code ~= 0 and code or runner:exit_code()
