local ks = require("kscript")

local opts = ks.options({
  about = "Run a PyTorch program with and without its picks, in turns, and say what they gain.",
  format = "kscript-proof",
  arguments = {},
  command = "--picks kscript_picks.py -- python script.py",
  only = { "--json" },
  { "--picks", "a Python file from export", value = "FILE", default = "kscript_picks.py" },
  { "--rounds", "how many runs to time each way", type = "integer", min = 2, default = 5 },
  { "--min-gain", "call no share of the GPU time below this a gain", type = "number", min = 0, default = 0.002 },
  { "--tolerance", "the share by which a kernel's output may differ", type = "number", min = 0, default = 0.02 },
})
local IDLE = 0.5 -- a GPU that is busy for less than this share of the time mostly waits for the host
local MOST_LISTED = 5

---@param format string
local function say(format, ...)
  print(ks.wrap(ks.printable(format:format(...))))
end

---@param label string
---@param items { name: string, reason: string }[]
local function list(label, items)
  for i = 1, math.min(#items, MOST_LISTED) do
    say("  %s %s: %s", label, items[i].name, items[i].reason)
  end
  if #items > MOST_LISTED then say("  and %d more; --json lists them", #items - MOST_LISTED) end
end

-- The first run compiles the picks, and runs each picked kernel both ways on the program's own inputs.
local first = ks.execute(opts.command, { picks = opts.picks, compare_outputs = true, quiet = true })
if first.code ~= 0 then
  ks.log("the command failed with the picks: %s", first.failure)
  return first.code
end
local changed = assert(first.changed)
local proof = { format = "kscript-proof", version = 1, command = opts.command, gain_is_clear = false, differing = {},
  applied = changed.applied, missed = changed.missed, settings = changed.settings, outputs = changed.outputs,
  uncompared = changed.uncompared }

---@param code integer
---@return integer code
---@return table proof
local function conclude(code)
  ks.save(proof, opts.output)
  return code, proof
end

say("Picks applied: %d of %d.", #changed.applied, #changed.applied + #changed.missed)
list("missed", changed.missed)
if next(changed.settings) then say("Inductor's settings: %s.", ks.format(changed.settings)) end
list("did not set", changed.refused)
if not changed.applied[1] then
  ks.log("no pick was applied, so there is nothing to compare%s",
    changed.missed[1] and "" or "; does the command import torch, in a Python that heeds PYTHONPATH?")
  return conclude(1)
end

local identical = 0
for _, output in ipairs(changed.outputs) do
  if output.difference == 0 then identical = identical + 1 end
  if output.difference > opts.tolerance then table.insert(proof.differing, output.kernel) end
end
say("Kernels whose outputs were compared on the program's own inputs: %d. Identical to the bit: %d.",
  #changed.outputs, identical)
if #changed.outputs < #changed.applied then say("  Kernels that share a name count as one here.") end
for i, output in ipairs(changed.outputs) do
  local is_shown = output.difference > (i == 1 and 0 or opts.tolerance)
  local label = i == 1 and "The greatest difference" or "Another"
  local percent = 100 * output.difference
  if is_shown then say("  %s is %.3g%%, in %s of %s.", label, percent, output.argument, output.kernel) end
end
list("not compared", changed.uncompared)
if proof.differing[1] then
  ks.log("these picks were not timed, since outputs differ by more than the --tolerance of %g", opts.tolerance)
  return conclude(1)
end

local turns, failure = ks.time_in_turns(opts.command, {
  before = { picks = false }, after = { picks = opts.picks }, rounds = opts.rounds, min_gain = opts.min_gain,
})
if not turns then
  assert(failure)
  ks.log("a run %s the picks failed: %s", failure.side == "before" and "without" or "with", failure.message)
  return conclude(failure.code)
end
local before, after = turns.before, turns.after
local applied_later = #assert(after.changed).applied
if applied_later ~= #changed.applied then ks.warn("the last timed run applied %d picks", applied_later) end
proof.gpu_us_before, proof.gpu_us_after = before.gpu_us, after.gpu_us
proof.gain_is_clear = turns.outcome == "faster"
proof.turns = turns
proof.line = ks.picks_line(opts.picks)

local column = ks.column
print("\n" .. ks.table(turns.categories, {
  "category",
  { title = "share", format = "%.1f%%", value = function(row) return 100 * row.before_us / before.gpu_us end },
  column("before_us", "without ms", "%.3f", 1e-3),
  column("after_us", "with ms", "%.3f", 1e-3),
  { title = "saved of all", format = "%.2f%%",
    value = function(row) return 100 * (row.before_us - row.after_us) / before.gpu_us end },
}) .. "\n")
print(ks.table({ before, after }, {
  { title = ("mean of %d runs"):format(turns.rounds),
    value = function(side) return side == before and "without the picks" or "with the picks" end },
  column("gpu_us", "GPU ms", "%.3f", 1e-3),
  { title = "99% interval", format = "%s",
    value = function(side) return ("%.3f to %.3f"):format(side.interval_us[1] / 1e3, side.interval_us[2] / 1e3) end },
  column("steady_busy", "GPU busy", "%.0f%%", 100),
  column("seconds", "whole run s", "%.1f"),
}) .. "\n")

local interval = assert(turns.gain_interval)
local amount = ("%.2f%% of the program's GPU time (99%% interval: %.2f%% to %.2f%%)")
  :format(100 * turns.gain, 100 * interval[1], 100 * interval[2])
say(({
  faster = "The gain is clear: the picks save %s.",
  same = "There is no clear gain. The picks save %s, which is within the noise or below --min-gain.",
  slower = "The program is slower with the picks, so do not use them. They save %s.",
  unequal = "There is no clear gain. The picks seem to save %s, but the runs made different numbers of launches."
    .. " Give the script a fixed amount of work, and a seed.",
})[turns.outcome], amount)
if before.steady_busy < IDLE then
  say("The GPU was idle for most of the run, waiting for the host, so no config will shorten it much."
    .. " CUDA graphs or larger batches may.")
end
if turns.outcome == "slower" then return conclude(1) end
print()
say("To use the picks%s, add this line after the script's `import torch`:", proof.gain_is_clear and "" or " anyway")
print(proof.line)
return conclude(0)
