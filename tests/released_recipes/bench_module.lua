local ks = require("kscript")

local opts = ks.options({
  about = "Time each module as a whole, and say where its GPU time goes.",
  only = { "--shape", "--json", "--csv" },
  { "--calls", "how many calls to time, and then to trace", type = "integer", min = 1, default = 30 },
  { "--picks", "launch Inductor's kernels with this export's picks", value = "FILE" },
  { "--chrome", "also write a trace that Perfetto opens; several are numbered", value = "FILE", writes = true },
  { "--time-limit", "the limit for each module", type = "number", min = 0, default = 600, value = "S" },
  { "--top", "how many kernels to list", type = "integer", min = 1, default = 25 },
})
local NAME_WIDTH = 100

local kernels = ks.open(opts.modules)
local timed = ks.time_modules(kernels, { calls = opts.calls, picks = opts.picks, time_limit = opts.time_limit })

local calls = ks.column("calls", "calls", "%.4g", 1 / opts.calls)
local total = ks.column("total_us", "us a call", "%.2f", 1 / opts.calls)
local share = ks.column("share", "share", "%.1f%%", 100)
local name = { title = "name", value = function(row)
  return #row.name > NAME_WIDTH and row.name:sub(1, NAME_WIDTH) .. "..." or row.name
end }

local rows, has_failed = {}, false
for i, module in ipairs(timed) do
  local row = { module = module.name, path = module.path, time_us = module.time_us, interval_us = module.interval_us,
    calls = module.calls, peak_bytes = module.peak_bytes, status = module.message and "failed" or "ok",
    message = module.message }
  rows[i], has_failed = row, has_failed or module.message ~= nil
  if module.timeline then
    local trace = module.timeline:summary()
    print(ks.printable(("%s: %s"):format(module.name, module.how)))
    for _, warning in ipairs(trace.warnings) do
      ks.warn("%s", warning)
    end
    if trace.calls > 0 then
      print(ks.table(table.move(trace.rows, 1, opts.top, 1, {}), { total, share, calls, "category", name }))
      print(#trace.rows > opts.top and ("and %d more; --top lists them\n"):format(#trace.rows - opts.top) or "")
      print(ks.table(trace.categories, { "category", total, share, "kernels", calls }) .. "\n")
      row.gpu, row.trace, row.busy_us = trace.devices[1].name, trace, trace.devices[1].busy_us / opts.calls
      row.busy = row.busy_us / row.time_us
    end
    if opts.chrome then
      local stem = opts.chrome:gsub("%.json$", "")
      module.timeline:write_chrome(timed[2] and ("%s-%d.json"):format(stem, i) or opts.chrome)
    end
  end
end

print(ks.table(rows, {
  "module", "time_us", "interval_us", ks.column("busy_us", "busy us", "%.2f"), ks.column("busy", "busy", "%.1f%%", 100),
  ks.column("peak_bytes", "peak MB", "%.1f", 1e-6), "gpu", "status",
}))
print("note: no output was checked, and L2 is as the call before left it")
local columns = { "module", "path", "time_us", "calls", "busy_us", "busy", "peak_bytes", "gpu", "status", "message" }
ks.save({ format = "kscript-modules", version = 1, rows = rows, columns = columns }, opts.output)
return not has_failed
