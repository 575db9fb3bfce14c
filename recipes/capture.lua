local ks = require("kscript")

local opts = ks.options({
  about = "Run a PyTorch program, keep the Triton kernels that it launches, and report on them.",
  format = "kscript-results",
  arguments = {},
  command = "--out kernels -- python script.py",
  only = { "--json", "--csv", "--html", "--devices" },
  { "--out", "the folder for the modules; an earlier capture in it is replaced", value = "DIR", default = "kernels" },
  { "--inputs", "also record the integer arguments of Inductor's kernels, as is done for the others", type = "flag" },
  { "--input-limit", "the most to record", type = "number", min = 0, default = 256, value = "MB" },
  { "--autotune", "let Triton's autotuner run, so that each kernel's default is Triton's choice", type = "flag" },
  { "--trace", "also trace it into DIR/trace.json, and weigh the report by that", type = "flag" },
  { "--no-report", "end after the list of kernels", type = "flag" },
  { "--quiet", "print neither that list nor the report", type = "flag" },
  { "--no-picks", "turn off any picks that the program loads", type = "flag" },
  { "--setting", "change one of Inductor's settings for the run", value = "NAME=VALUE", many = true },
})

local input_bytes = opts.input_limit * 1e6
local options = {
  collect = opts.out,
  input_bytes = opts.inputs and input_bytes or nil,
  jit_input_bytes = input_bytes,
  autotune = opts.autotune,
  trace = opts.trace,
  settings = opts.setting,
}
if opts.no_picks then options.picks = false end
local run = ks.execute(opts.command, options)
for _, refused in ipairs(run.changed and run.changed.refused or {}) do
  ks.warn("%s was not set: %s", refused.name, refused.reason)
end

---@param own integer
---@return integer # the command's exit code if it failed, and otherwise this recipe's own
local function exit_code(own)
  return run.code ~= 0 and run.code or own
end

if run.modules == 0 then
  ks.log("nothing was captured: the command launched no Triton kernel, and ran no graph from torch.compile")
  return exit_code(1), run
end
if run.code ~= 0 then ks.warn("the command ended with status %d, so some modules may be missing", run.code) end

local folder = opts.out:gsub("^%-", "./-") -- so that it is not taken for an option
local report_args = { folder }
for _, name in ipairs({ "json", "csv", "html", "devices" }) do
  if opts[name] then table.insert(report_args, ("--%s=%s"):format(name, opts[name])) end
end
if run.timeline then
  local trace = run.timeline:summary()
  for _, warning in ipairs(trace.warnings) do
    ks.warn("%s", warning)
  end
  local path = opts.out .. "/trace.json"
  ks.save(trace, { json = path })
  if trace.calls > 0 and #trace.warnings == 0 then table.insert(report_args, "--trace=" .. path) end
end

local is_read, kernels = pcall(ks.open, opts.out)
if not is_read then
  ks.log("%s", kernels)
  return exit_code(1), run
end
local rows = {}
local can_run_any = false
for i, kernel in ipairs(kernels) do
  if kernel.unsupported then
    ks.warn("%s cannot be run: %s", kernel.name, kernel.unsupported)
  else
    can_run_any = true
  end
  rows[i] = { key = ks.short_key(kernel.key), category = kernel.meta.category, calls = kernel.calls,
    config = kernel.default, kernel = kernel.name }
end
if opts.quiet then return exit_code(can_run_any and 0 or 1), run end
local modules = ks.module_totals(kernels)
print(ks.table(modules, { "module", "kernels", "calls", "path" }) .. "\n")
print(ks.table(rows, { "key", "category", "calls", "config", "kernel" }) .. "\n")

if opts.no_report then return exit_code(can_run_any and 0 or 1), run end
return exit_code((ks.recipe("bandwidth", report_args))), run
