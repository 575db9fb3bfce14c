local ks = require("kscript")

local opts = ks.options({ about = "Time each kernel at the config in use." })
local kernels = ks.open(opts.modules, { match = opts.kernel })
local runner <close> = ks.runner(opts.runner)

runner:each(kernels, function(kernel)
  runner:measure(kernel, { kernel.default }, { fresh = true })
end)

local rows, noted, notes = {}, {}, {}
for _, kernel in ipairs(kernels) do
  local key = kernel.key:sub(1, 10)
  local row = { category = kernel.meta.category, key = key, calls = kernel.calls, kernel = kernel.name }
  table.insert(rows, setmetatable(row, { __index = runner:results(kernel)[1] or { status = "not run" } }))
  for _, note in ipairs(runner:notes(kernel)) do
    if not noted[note] then table.insert(notes, note) end
    noted[note] = noted[note] or {}
    table.insert(noted[note], key)
  end
end

print(ks.table(rows, {
  "category", "key", "calls", "time_us", "interval_us", "gb", "gbps", "tflops", "regs", "spills", "shared",
  "config", "status", "kernel",
}))
for _, note in ipairs(notes) do
  local keys = noted[note]
  local subject = #keys == #kernels and "" or #keys > 8 and #keys .. " kernels: " or table.concat(keys, ", ") .. ": "
  print("note: " .. subject .. note)
end

local report = runner:report()
print(ks.summary(report))
ks.save(report, opts.output)
return runner:exit_code()
