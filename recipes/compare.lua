local ks = require("kscript")

local opts = ks.options({
  about = "Say which kernels are faster or slower than they were.",
  format = "kscript-changes",
  arguments = { "OLD NEW", "two results files; a module in place of one is timed now, at its defaults" },
  without = { "--t4", "--compile-only", "--bitwise", "--sanitize", "--seed", "--strategy", "--budget", "--set",
    "--store-only", "--measure", "--objective", "--final-compiler" },
  { "--threshold", "the least change that counts, as a share", type = "number", min = 0, default = 0.03 },
  { "--min-us", "and the least in microseconds", type = "number", min = 0, default = 0.2, value = "US" },
  { "--config", "what to compare of each kernel", choices = { "default", "best", "both" }, default = "both" },
  { "--markdown", "also write it there, for a pull request", value = "FILE", writes = true, kind = "markdown" },
})
if #opts.modules ~= 2 then ks.fail("name two results files: kscript compare OLD.json NEW.json") end
if opts.threshold >= 1 then ks.fail("--threshold is a share, such as 0.03 for 3%%, not %s", opts.threshold) end

---The rule: a change counts when it is over the threshold and the intervals do not overlap. An interval holds
---only the noise within one run, and a kernel of 1 us can move by over 0.1 us between runs: hence --min-us.
---@param old? ks.Result
---@param new? ks.Result
---@return string
local function judge(old, new)
  local before, after = old and old.time_us, new and new.time_us
  if not (before or after) then return "no times" end
  if not (new and after) then return new and new.message and "broken" or "not timed" end
  if not (old and before) then return old and old.message and "fixed" or "newly timed" end
  local least_us = math.max(opts.threshold * math.min(before, after), opts.min_us)
  local old_interval, new_interval = old.interval_us or { before, before }, new.interval_us or { after, after }
  local overlap = old_interval[1] <= new_interval[2] and new_interval[1] <= old_interval[2]
  if overlap or math.abs(after - before) <= least_us then return "same" end
  return after > before and "slower" or "faster"
end

-- The verdicts that fail the gate, and the order in which all of them are listed.
local FAILS = { broken = true, ["not timed"] = true, slower = true }
local ORDER = { "broken", "not timed", "slower", "faster", "fixed", "newly timed", "added", "gone", "no times", "same" }

---An edit changes a kernel's key, and Inductor numbers its kernels anew when the model changes. So kernels
---of one shape are paired by each of these in turn.
---@type (fun(kernel: ks.Kernel): any)[]
local IDENTITIES = {
  function(kernel) return kernel.name .. " " .. kernel.key end,
  function(kernel) return kernel.meta.fingerprint end,
  function(kernel) return kernel.name end,
  function(kernel) return kernel.meta.fingerprint and kernel.name:gsub("_%d+$", "") end,
}

local VERDICT = ks.column("verdict", "verdict", nil, nil, 100)
function VERDICT.colour(row)
  if FAILS[row.verdict] then return "red" end
  return row.verdict == "faster" and "green" or nil
end
local COLUMNS = { VERDICT, ks.column("percent", "change", "%+.1f%%", nil, 95),
  ks.column("old_us", "old us", "%.2f", nil, 80), ks.column("new_us", "new us", "%.2f", nil, 80),
  ks.column("of", "of", nil, nil, 90), "key", "kernel", "shape", ks.column("config", "config", nil, nil, 45),
  "message" }
local SAVED_COLUMNS = { "verdict", "percent", "old_us", "new_us", "of", "key", "kernel", "shape", "calls", "config",
  "message" }

local changes = ks.changes(opts.modules[1], opts.modules[2], {
  judge = judge, verdicts = ORDER, identities = IDENTITIES, config = opts.config, match = opts.kernel,
  runner = opts.runner,
})
if not changes then return end -- Ctrl-C

local fails = false
for verdict in pairs(changes.counts) do
  if FAILS[verdict] then fails = true end
end
local is_empty = changes.old_us == 0 and not fails
if is_empty then table.insert(changes.warnings, "no kernel has a time in both, so nothing was compared") end

local outcome = fails and "REGRESSION" or "No regression"
local details = ("%s. A change counts when it is over %g%% and %g us, and the intervals do not overlap.")
  :format(changes.tally, 100 * opts.threshold, opts.min_us)
if changes.old_us > 0 then
  local percent = 100 * (changes.new_us / changes.old_us - 1)
  details = ("%s\nWeighted by calls: %.2f us, then %.2f us (%+.1f%%).")
    :format(details, changes.old_us, changes.new_us, percent)
end

print(ks.table(changes.rows, COLUMNS))
print(ks.wrap(outcome .. ": " .. details))
for _, warning in ipairs(changes.warnings) do
  ks.warn("%s", warning)
end
if opts.markdown then
  ks.write(opts.markdown, ks.changes_markdown(changes, COLUMNS, ("**%s**: %s"):format(outcome, details)))
end
ks.save({
  format = "kscript-changes", version = 1, threshold = opts.threshold, min_us = opts.min_us, regression = fails,
  rows = changes.rows, warnings = changes.warnings, columns = SAVED_COLUMNS,
}, opts.output)
if is_empty then return 2 end -- a gate must not pass on nothing
return not fails
