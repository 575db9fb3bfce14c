local ks = require("kscript")

-- Inductor's settings that --settings tries, in this order. They change which kernels it writes, not their precision.
local SETTINGS = {
  "layout_optimization=False",
  "triton.prefer_nd_tiling=True",
  "triton.persistent_reductions=False",
  "combo_kernels=True",
}
-- --inexact tries these too. They give up some accuracy.
local INEXACT_SETTINGS = { "use_fast_math=True" }

local opts = ks.options({
  about = "Capture a PyTorch program's Triton kernels, tune and export them, and prove what that gains.",
  format = "kscript-proof",
  arguments = {},
  command = "--out kernels -- python script.py",
  only = { "--json", "--html", "--kernel", "--budget", "--jobs", "--devices", "--store", "--refresh", "--bitwise" },
  { "--out", "the folder for the kernels, tuned.json and kscript_picks.py", value = "DIR", default = "kernels" },
  { "--settings", "first try a few of Inductor's settings, and keep those that gain", type = "flag" },
  { "--inexact", "try those and also settings that give up accuracy, such as fast math", type = "flag" },
  { "--try", "a setting of your own to try", value = "NAME=VALUE", many = true },
  { "--all", "search every kernel to the end, however little it could gain", type = "flag" },
  { "--time-limit", "the limit for tuning", type = "number", min = 0, value = "S" },
  { "--rounds", "how many runs to time each way (default: 5)", type = "integer", min = 2 },
  { "--tolerance", "the share by which a kernel's output may differ (default: 0.02)", type = "number", min = 0 },
})
local folder = opts.out:gsub("^%-", "./-"):gsub("(.)/+$", "%1") -- so that it is not taken for an option
local tuned_path = folder .. "/tuned.json"
local picks_path = folder .. "/kscript_picks.py"

---Runs one step, with those of this recipe's options that it takes.
---@param recipe string
---@param args string[]
---@param options table<string, string|number|boolean|string[]> by name; a list gives the option several times
---@param command? string[]
---@return integer code
---@return any result
local function step(recipe, args, options, command)
  for name, value in pairs(options) do
    local flag = "--" .. name:gsub("_", "-")
    for _, one in ipairs(type(value) == "table" and value or { value }) do
      table.insert(args, one == true and flag or ("%s=%s"):format(flag, one))
    end
  end
  if command then
    table.insert(args, "--")
    table.move(command, 1, #command, #args + 1, args)
  end
  return ks.recipe(recipe, args)
end

---@param format string
local function heading(format, ...)
  print(ks.wrap(ks.printable("== " .. format:format(...))))
end

local to_try = {}
if opts.settings or opts.inexact then table.move(SETTINGS, 1, #SETTINGS, 1, to_try) end
if opts.inexact then table.move(INEXACT_SETTINGS, 1, #INEXACT_SETTINGS, #to_try + 1, to_try) end
table.move(opts.try, 1, #opts.try, #to_try + 1, to_try)
local settings = {}
if to_try[1] then
  heading("Trying Inductor's settings")
  local code, kept = step("try_settings", {}, { try = to_try, rounds = opts.rounds }, opts.command)
  if code ~= 0 then return code end
  settings = kept
end

heading("Capturing the program's kernels in %s", folder)
local capture_options = { out = folder, inputs = true, trace = true, quiet = true, no_picks = true, setting = settings }
local code, run = step("capture", {}, capture_options, opts.command)
if code ~= 0 then
  local why = run and run.code ~= 0 and ("the command failed with status %d"):format(run.code)
    or "there is no kernel to tune"
  local kept = run and run.modules > 0 and ("; what was captured is in %s, and `kscript tune` takes it"):format(folder)
  if run then ks.log("nothing was tuned, since %s%s", why, kept or "") end
  return code
end

print()
heading("Tuning")
local tune_code, tuned = step("tune", { folder }, {
  json = tuned_path, html = opts.html, kernel = opts.kernel, budget = opts.budget, jobs = opts.jobs, all = opts.all,
  devices = opts.devices, store = opts.store, refresh = opts.refresh, bitwise = opts.bitwise,
  time_limit = opts.time_limit,
})
if not tuned or tuned.stopped == "interrupted" then return tune_code end

---@param left_out string[] kernels that get no pick
---@return integer code
---@return table? proof
local function export_and_prove(left_out)
  local export_options = { out = picks_path, quiet = true, setting = settings, leave_out = left_out }
  local export_code, exported = step("export", { tuned_path }, export_options)
  if not (exported and exported[1]) then
    if left_out[1] then os.remove(picks_path) end -- it holds the picks that were to be left out
    ks.log("no pick was exported; the capture and the results of tuning are in %s", folder)
    return math.max(export_code, 1)
  end
  print()
  heading("Running the program with and without the picks")
  return step("prove", {}, { picks = picks_path, rounds = opts.rounds, tolerance = opts.tolerance }, opts.command)
end

local proof_code, proof = export_and_prove({})
local differing = proof and proof.differing or {}
if differing[1] then
  heading("Leaving out the picks of the kernels whose outputs differ")
  proof_code, proof = export_and_prove(differing)
end
if proof then
  proof.left_out = differing
  proof.tuning_seconds = tuned.seconds.total
  ks.save(proof, { json = opts.json })
end
return proof_code
