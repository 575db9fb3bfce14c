local ks = require("kscript")

local opts = ks.options({
  about = "Run a PyTorch program, keep the kernels that torch.compile made, and report on them.",
  arguments = {},
  command = "--out kernels -- python script.py",
  only = { "--json", "--csv", "--html", "--devices" },
  { "--out", "the folder for the modules; an earlier capture in it is replaced", value = "DIR", default = "kernels" },
  { "--inputs", "also record each kernel's integer arguments, for later runs to use", type = "flag" },
  { "--input-limit", "the most to record", type = "number", min = 0, default = 256, value = "MB" },
  { "--trace", "also trace it into DIR/trace.json, and weigh the report by that", type = "flag" },
  { "--no-report", "end after the list of kernels", type = "flag" },
})

local run = ks.execute(opts.command, {
  collect = opts.out, input_bytes = opts.inputs and opts.input_limit * 1e6 or nil, trace = opts.trace,
})
if run.modules == 0 then
  ks.log("nothing was captured: the command ran no graph from Inductor; does it call a model under torch.compile?")
  return run.code ~= 0 and run.code or 1
end
if run.code ~= 0 then ks.warn("the command ended with status %d, so some modules may be missing", run.code) end

local report = { (opts.out:gsub("^%-", "./-")) }
for _, name in ipairs({ "json", "csv", "html", "devices" }) do
  if opts[name] then table.insert(report, ("--%s=%s"):format(name, opts[name])) end
end
if run.timeline then
  local trace, path = run.timeline:summary(), opts.out .. "/trace.json"
  for _, warning in ipairs(trace.warnings) do
    ks.warn("%s", warning)
  end
  ks.save(trace, { json = path })
  if trace.calls > 0 and #trace.warnings == 0 then table.insert(report, "--trace=" .. path) end
end

local is_read, kernels = pcall(ks.open, opts.out)
if not is_read then
  ks.log("%s", kernels)
  return run.code ~= 0 and run.code or 1
end
local modules, by_path, rows = {}, {}, {}
for i, kernel in ipairs(kernels) do
  rows[i] = { key = ks.short_key(kernel.key), category = kernel.meta.category, calls = kernel.calls,
    config = kernel.default, kernel = kernel.name }
  for _, module in ipairs(kernel.modules) do
    local sum = by_path[module.path] or { module = module.name, kernels = 0, calls = 0, path = module.path }
    if not by_path[module.path] then table.insert(modules, sum) end
    by_path[module.path], sum.kernels, sum.calls = sum, sum.kernels + 1, sum.calls + module.calls
  end
end
print(ks.table(modules, { "module", "kernels", "calls", "path" }) .. "\n")
print(ks.table(rows, { "key", "category", "calls", "config", "kernel" }) .. "\n")

local code = opts.no_report and 0 or ks.recipe("bandwidth", report)
return run.code ~= 0 and run.code or code
