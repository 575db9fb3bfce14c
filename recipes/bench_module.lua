local ks = require("kscript")

local opts = ks.options({
  about = "Time each module as a whole, and say where its GPU time goes.",
  format = "kscript-modules",
  only = { "--shape", "--json", "--csv" },
  { "--calls", "how many calls to time, and then to trace", type = "integer", min = 1, default = 30 },
  { "--picks", "launch Inductor's kernels with this export's picks", value = "FILE" },
  { "--chrome", "also write a trace that Perfetto opens; several are numbered", value = "FILE", writes = true,
    kind = "chrome" },
  { "--time-limit", "the limit for each module", type = "number", min = 0, default = 600, value = "S" },
  { "--top", "how many kernels to list", type = "integer", min = 1, default = 25 },
})

local IDLE_BELOW = 0.5 -- a GPU that is busy for less of a call than this is called mostly idle
local IDLE = "The GPU is busy for only %.0f%% of a call of this module, so it mostly waits for the host."
  .. " No config will help much; CUDA graphs or larger batches might."

local CALLS = ks.column("calls", "calls", "%.4g", 1 / opts.calls)
local TOTAL = ks.column("total_us", "us a call", "%.2f", 1 / opts.calls)
local SHARE = ks.column("share", "share", "%.1f%%", 100)
local TRACE_TABLES = {
  top = opts.top,
  name_width = 100,
  columns = { TOTAL, SHARE, CALLS, "category", "name" },
  category_columns = { "category", TOTAL, SHARE, "kernels", CALLS },
}
local COLUMNS = { "module", "time_us", "interval_us", ks.column("busy_us", "busy us", "%.2f"),
  ks.column("busy", "busy", "%.1f%%", 100), ks.column("peak_bytes", "peak MB", "%.1f", 1e-6), "gpu", "status" }
local MATMUL_COLUMNS = { ks.column("count", "library matmuls", "%d"), ks.column("flops", "GFLOP", "%.4g", 1e-9),
  ks.column("time_us", "us a call", "%.2f"), ks.column("tflops", "TFLOP/s", "%.1f"),
  ks.column("ceiling_us", "ceiling us", "%.2f"), ks.column("of_ceiling", "of ceiling", "%.0f%%", 100),
  ks.column("limit_us", "limit us", "%.2f"), ks.column("of_limit", "of limit", "%.0f%%", 100) }
local LIMITS = "The ceiling is the time that the matmuls' flops take at this GPU's measured peak. The limit gives each"
  .. " matmul its ceiling or the time to move its bytes from memory, whichever is longer."
local SAVED_COLUMNS = { "module", "path", "time_us", "calls", "busy_us", "busy", "peak_bytes", "gpu", "status",
  "message" }

---Prints where a module's time goes, and adds that to its row.
---@param module ks.ModuleTime
---@param row table
local function show_trace(module, row)
  local trace = module.timeline:summary()
  print(ks.printable(("%s: %s"):format(module.name, module.how)))
  for _, warning in ipairs(trace.warnings) do
    ks.warn("%s", warning)
  end
  if trace.calls == 0 then return end
  print(ks.trace_tables(trace, TRACE_TABLES) .. "\n")
  row.trace = trace
  row.gpu = trace.devices[1].name
  row.busy_us = trace.devices[1].busy_us / opts.calls
  row.busy = row.busy_us / row.time_us
  local is_idle = module.from_python and row.busy < IDLE_BELOW -- any other module runs as a CUDA graph
  if is_idle then print(ks.wrap(IDLE:format(100 * row.busy)) .. "\n") end
end

---@param matmuls ks.MatmulTotals
local function show_matmuls(matmuls)
  if matmuls.count then print(ks.table({ matmuls }, MATMUL_COLUMNS)) end
  print(ks.wrap(ks.printable(matmuls.note or LIMITS)) .. "\n")
end

local kernels = ks.open(opts.modules)
local runner <close> = ks.runner() -- it measures the limits of the library matmuls
local timed = ks.time_modules(kernels, { calls = opts.calls, picks = opts.picks, time_limit = opts.time_limit,
  runner = runner })

local rows = {}
local has_failed = false
for i, module in ipairs(timed) do
  rows[i] = { module = module.name, path = module.path, time_us = module.time_us, interval_us = module.interval_us,
    calls = module.calls, peak_bytes = module.peak_bytes, status = module.message and "failed" or "ok",
    message = module.message, matmuls = module.matmuls }
  if module.message then has_failed = true end
  if module.timeline then show_trace(module, rows[i]) end
  if module.matmuls then show_matmuls(module.matmuls) end
  if module.timeline and opts.chrome then
    local stem = opts.chrome:gsub("%.json$", "")
    local path = #timed > 1 and ("%s-%d.json"):format(stem, i) or opts.chrome
    module.timeline:write_chrome(path)
  end
end

print(ks.table(rows, COLUMNS))
print("note: no output was checked, and L2 is as the call before left it")
ks.save({ format = "kscript-modules", version = 1, rows = rows, columns = SAVED_COLUMNS }, opts.output)
return not has_failed
