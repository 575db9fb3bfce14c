local ks = require("kscript")

local opts = ks.options({
  about = "Hold each kernel against a plain stream of its bytes, heaviest first.",
  without = { "--strategy", "--budget", "--set", "--cache-only" },
  { "--min-share", "flag a kernel under this share of its limit's speed", type = "number", min = 0, default = 0.75 },
  { "--min-us", "flag only kernels that take longer than this", type = "number", min = 0, default = 3, value = "US" },
  { "--min-gbps", "flag by this fixed rate, and not by share", type = "number", min = 0 },
  { "--fail", "exit with 1 if a kernel is flagged", type = "flag" },
  { "--counters", "also read DRAM traffic, L2's hit rate and occupancy from the hardware", type = "flag" },
  { "--metric", "also read this counter, by Nsight Compute's name", many = true, value = "NAME" },
})
if opts.min_share > 1 then ks.fail("--min-share is a share from 0 to 1, such as 0.75, not %s", opts.min_share) end

---The rule. Inductor's own is --min-us 12 --min-gbps 650.
---@param row table
---@return boolean
local function is_flagged(row)
  if row.time_us <= opts.min_us then return false end
  if opts.min_gbps then return row.gbps ~= nil and row.gbps < opts.min_gbps end
  return row.of_limit ~= nil and row.of_limit < opts.min_share
end

local kernels = ks.open(opts.modules, { match = opts.kernel })
local runner <close> = ks.runner(opts.runner)

local floors, ceilings = {}, {}
runner:each(kernels, function(kernel)
  runner:measure(kernel, { kernel.default or kernel.space:first() }, { fresh = true })
  floors[kernel], ceilings[kernel] = runner:floor(kernel), runner:ceiling(kernel)
end)

local metrics = opts.counters and { "dram_read_bytes", "dram_written_bytes", "l2_hit_rate", "occupancy" } or {}
table.move(opts.metric, 1, #opts.metric, #metrics + 1, metrics)
local counted = {}
runner:each(metrics[1] and kernels or {}, function(kernel)
  counted[kernel] = runner:counters(kernel, nil, metrics)
end)

---@param row table
---@return number # what one call takes over its limit
local function excess_us(row)
  return math.max(0, row.time_us - math.max(row.floor_us or 0, row.ceiling_us or 0))
end

---@param kernel ks.Kernel
---@return table
local function row_of(kernel)
  local r, floor, ceiling = runner:results(kernel)[1] or {}, floors[kernel] or {}, ceilings[kernel] or {}
  local row = { kernel = kernel.name, key = ks.short_key(kernel.key), category = kernel.meta.category,
    calls = kernel.calls, gb = kernel.bytes and kernel.bytes / 1e9, upper_bound = kernel.bytes_upper_bound == true,
    time_us = r.time_us, gbps = r.gbps, tflops = r.tflops, floor_us = floor.time_us, ceiling_us = ceiling.time_us,
    status = r.status or "not run", flags = { table.unpack(r.flags or {}) }, message = r.message, flagged = false }
  row.shape = (opts.shape[1] or kernel.ranges) and ks.format(kernel.shape) or nil
  row.in_model_us, row.bytes_read, row.bytes_written = kernel.in_model_us, kernel.bytes_read, kernel.bytes_written
  for name, value in pairs(counted[kernel] or {}) do
    row[name] = value
  end
  if not row.time_us then return row end
  local limit_us = math.max(row.floor_us or 0, row.ceiling_us or 0)
  if limit_us > 0 then row.of_limit, row.saving_us = limit_us / row.time_us, excess_us(row) * row.calls end
  row.total_us, row.flagged = row.time_us * row.calls, is_flagged(row)
  return row
end

---@param sum table of a module, or of everything
---@param row table
---@param calls integer
local function add(sum, row, calls)
  local amounts = { kernels = 1, calls = calls, flagged = row.flagged and 1 or 0 }
  if row.time_us then
    amounts.time_us, amounts.gb = row.time_us * calls, row.gb and row.gb * calls
    amounts.saving_us = row.saving_us and excess_us(row) * calls
  end
  for name, amount in pairs(amounts) do
    sum[name] = (sum[name] or 0) + amount
  end
  sum.gbps = sum.gb and sum.time_us > 0 and sum.gb / sum.time_us * 1e6 or nil
end

local rows, modules, by_path, total = {}, {}, {}, { module = "all" }
for i, kernel in ipairs(kernels) do
  rows[i] = row_of(kernel)
  rows[i].order = i
  add(total, rows[i], kernel.calls)
  for _, module in ipairs(kernel.modules) do
    if not by_path[module.path] then table.insert(modules, { module = module.name, path = module.path }) end
    by_path[module.path] = by_path[module.path] or modules[#modules]
    add(by_path[module.path], rows[i], module.calls)
  end
end
for _, list in ipairs({ rows, modules }) do
  for _, item in ipairs(list) do
    item.share = item.time_us and total.time_us > 0 and (item.total_us or item.time_us) / total.time_us or nil
  end
end
table.sort(rows, function(a, b)
  if a.total_us ~= b.total_us then return (a.total_us or -1) > (b.total_us or -1) end
  return a.order < b.order
end)

local column = ks.column
local share, saving = column("share", "share", "%.1f%%", 100), column("saving_us", "to save us", "%.1f")
print(ks.table(rows, {
  { title = "", value = function(row) return row.flagged and "SLOW" or nil end },
  "key", "category", "time_us", "in_model_us", "gb", "gbps", "calls", share, column("floor_us", "floor us", "%.2f"),
  "tflops", column("ceiling_us", "ceiling us", "%.2f"), column("of_limit", "of limit", "%.0f%%", 100), saving, "status",
  "shape", "kernel",
}))
if next(counted) then
  local columns = { "key", column("bytes_read", "reads MB", "%.2f", 1e-6),
    column("dram_read_bytes", "from DRAM", "%.2f", 1e-6), column("bytes_written", "writes MB", "%.2f", 1e-6),
    column("dram_written_bytes", "to DRAM", "%.2f", 1e-6), column("l2_hit_rate", "L2 hits", "%.0f%%", 100),
    column("occupancy", "occupancy", "%.0f%%", 100), "shape", "kernel" }
  for _, name in ipairs(opts.metric) do
    table.insert(columns, #columns - 1, column(name, name, "%.6g"))
  end
  print("\n" .. ks.table(rows, columns))
end
print(ks.footnotes(runner, kernels))
local sums = table.move(modules, 1, #modules, 1, {})
if #modules ~= 1 then table.insert(sums, total) end
print(ks.table(sums, { "module", "kernels", "calls", "time_us", share, "gb", "gbps", saving, "flagged" }))

local report = runner:report()
print(ks.summary(report))
report.rows, report.modules = rows, modules
report.columns = { "kernel", "key", "category", "time_us", "gb", "upper_bound", "gbps", "calls", "total_us", "share",
  "floor_us", "tflops", "ceiling_us", "of_limit", "saving_us", "flagged", "status", "message" }
if opts.trace then table.insert(report.columns, "in_model_us") end
table.move(metrics, 1, #metrics, #report.columns + 1, report.columns)
ks.save(report, opts.output)
return math.max(runner:exit_code(), opts.fail and total.flagged > 0 and 1 or 0)
