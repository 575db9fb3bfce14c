local ks = require("kscript")

local opts = ks.options({
  about = "Hold each kernel against a plain stream of its bytes, heaviest first.",
  format = "kscript-results",
  without = { "--strategy", "--budget", "--set", "--store-only", "--measure", "--objective", "--final-compiler" },
  { "--min-share", "flag a kernel under this share of its limit's speed", type = "number", min = 0, default = 0.75 },
  { "--min-us", "flag only kernels that take longer than this", type = "number", min = 0, default = 3, value = "US" },
  { "--min-gbps", "flag by this fixed rate, and not by share", type = "number", min = 0 },
  { "--fail", "exit with 1 if a kernel is flagged", type = "flag" },
  { "--counters", "also read DRAM traffic, L2's hit rate and occupancy from the hardware", type = "flag" },
  { "--metric", "also read this counter, by Nsight Compute's name", many = true, value = "NAME" },
})
if opts.min_share > 1 then ks.fail("--min-share is a share from 0 to 1, such as 0.75, not %s", opts.min_share) end

---The rule. Inductor's own is --min-us 12 --min-gbps 650.
---@param row table of a kernel that has a time
---@return boolean
local function is_flagged(row)
  if row.time_us <= opts.min_us then return false end
  if opts.min_gbps then return row.gbps ~= nil and row.gbps < opts.min_gbps end
  return row.of_limit ~= nil and row.of_limit < opts.min_share
end

local column = ks.column -- its fifth argument is a priority: a narrow terminal leaves out the lowest first
local SLOW = { title = "", priority = 100, value = function(row) return row.flagged and "SLOW" or nil end,
  colour = function() return "yellow" end }
local SHARE = column("share", "share", "%.1f%%", 100)
local SAVING = column("saving_us", "to save us", "%.1f", nil, 85)
local COLUMNS = { SLOW, "key", "category", "time_us", "in_model_us", "gb", "gbps", "calls", SHARE,
  column("floor_us", "floor us", "%.2f", nil, 62), "tflops", column("ceiling_us", "ceiling us", "%.2f", nil, 61),
  column("of_limit", "of limit", "%.0f%%", 100, 90), SAVING, "status", "shape", "kernel" }
local MODULE_COLUMNS = { "module", "kernels", "calls", "time_us", SHARE, "gb", "gbps", SAVING, "flagged" }
local counter_columns = { "key", column("bytes_read", "reads MB", "%.2f", 1e-6, 60),
  column("dram_read_bytes", "from DRAM", "%.2f", 1e-6, 80), column("bytes_written", "writes MB", "%.2f", 1e-6, 60),
  column("dram_written_bytes", "to DRAM", "%.2f", 1e-6, 80), column("l2_hit_rate", "L2 hits", "%.0f%%", 100, 80),
  column("occupancy", "occupancy", "%.0f%%", 100, 80), "shape", "kernel" }
local saved_columns = { "kernel", "key", "category", "time_us", "gb", "upper_bound", "gbps", "calls", "total_us",
  "share", "floor_us", "tflops", "ceiling_us", "of_limit", "saving_us", "flagged", "status", "message" }
if opts.trace then table.insert(saved_columns, "in_model_us") end

local counters = opts.counters and { "dram_read_bytes", "dram_written_bytes", "l2_hit_rate", "occupancy" } or {}
for _, name in ipairs(opts.metric) do
  table.insert(counters, name)
  table.insert(counter_columns, #counter_columns - 1, column(name, name, "%.6g", nil, 85))
end
for _, name in ipairs(counters) do
  table.insert(saved_columns, name)
end

local kernels = ks.open(opts.modules, { match = opts.kernel })
local runner <close> = ks.runner(opts.runner)
local measured = ks.roofline(runner, kernels, {
  flag = is_flagged, counters = counters, show_shapes = opts.shape[1] ~= nil,
})

print(ks.table(measured.rows, COLUMNS))
if measured.has_counters then print("\n" .. ks.table(measured.rows, counter_columns)) end
print(ks.footnotes(runner, kernels))
local totals = { table.unpack(measured.modules) }
if #totals ~= 1 then table.insert(totals, measured.total) end
print(ks.table(totals, MODULE_COLUMNS))

local fields = { rows = measured.rows, modules = measured.modules, columns = saved_columns }
local code = ks.conclude(runner, opts.output, fields)
local fails = opts.fail and measured.total.flagged > 0
return math.max(code, fails and 1 or 0)
