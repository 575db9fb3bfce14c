local ks = require("kscript")

local opts = ks.options({
  about = "Say which kernels are faster or slower than they were.",
  arguments = { "OLD NEW", "two results files; a module in place of one is timed now, at its defaults" },
  without = { "--t4", "--compile-only", "--bitwise", "--seed", "--strategy", "--budget", "--set", "--cache-only" },
  { "--threshold", "the least change that counts, as a share", type = "number", min = 0, default = 0.03 },
  { "--min-us", "and the least in microseconds", type = "number", min = 0, default = 0.2, value = "US" },
  { "--config", "what to compare of each kernel", choices = { "default", "best", "both" }, default = "both" },
  { "--markdown", "also write it there, for a pull request", value = "FILE" },
})
if #opts.modules ~= 2 then ks.fail("name two results files: kscript compare OLD.json NEW.json") end
if opts.threshold >= 1 then ks.fail("--threshold is a share, such as 0.03 for 3%%, not %s", opts.threshold) end
opts.runner.floors = nil

---The rule: a change counts when it is over the threshold and the intervals do not overlap. An interval holds
---only the noise within one run, and a kernel of 1 us can move by over 0.1 us between runs: hence --min-us.
---@param old? ks.Result
---@param new? ks.Result
---@return string
local function judge(old, new)
  local before, after = old and old.time_us, new and new.time_us
  if not after then return not before and "no times" or new and new.message and "broken" or "not timed" end
  if not before then return old and old.message and "fixed" or "newly timed" end
  local function span(r)
    return { interval_us = r.interval_us or { r.time_us, r.time_us } }
  end
  local least_us = math.max(opts.threshold * math.min(before, after), opts.min_us)
  if math.abs(after - before) <= least_us or ks.tie(span(old), span(new)) then return "same" end
  return after > before and "slower" or "faster"
end
local ORDER = { "broken", "not timed", "slower", "faster", "fixed", "newly timed", "added", "gone", "no times", "same" }
local FAILS = { broken = true, ["not timed"] = true, slower = true }

---An edit changes a kernel's key, and Inductor numbers its kernels anew when the model changes. So kernels
---of one shape are paired by each of these in turn, and those that are alike in their order.
---@type (fun(kernel: ks.Kernel): any)[]
local IDENTITIES = {
  function(kernel) return kernel.name .. " " .. kernel.key end,
  function(kernel) return kernel.meta.fingerprint end,
  function(kernel) return kernel.name end,
  function(kernel) return kernel.meta.fingerprint and kernel.name:gsub("_%d+$", "") end,
}

local interrupted = false

---@param path string
---@return table[] # for each kernel, its `default` and `best` results and the `conditions` that they are from
local function read(path)
  local kernels = ks.open(path)
  local runner <close> = ks.runner(opts.runner)
  local sides = {}
  for _, kernel in ipairs(kernels) do
    local wanted = opts.kernel or ""
    sides[#sides + 1] = (kernel.name:find(wanted, 1, true) or kernel.key:find(wanted, 1, true)) and kernel or nil
  end
  runner:each(sides, function(kernel)
    runner:measure(kernel, kernel.verdict and kernel.candidates or { kernel.default })
  end)
  local report = runner:report()
  interrupted = interrupted or report.stopped == "interrupted"
  for i, kernel in ipairs(sides) do
    local verdict, results = runner:verdict(kernel), runner:results(kernel)
    local side = { kernel = kernel, has_choice = #results > 1, conditions = report.kernels[i].recorded or report }
    for _, r in ipairs(verdict.results) do -- after a search, these are the finish's times
      if ks.same(r.config, kernel.default) then side.default = r end
    end
    side.best = verdict.rounds > 0 and verdict.result or ks.fastest_first(results)[1]
    sides[i] = side
  end
  return sides
end

local olds, news = read(opts.modules[1]), read(opts.modules[2])
if interrupted then return end
if not (olds[1] or news[1]) then ks.fail("no kernel's name or key contains '%s'", opts.kernel) end

for _, identity in ipairs(IDENTITIES) do
  local waiting = {}
  for _, sides in ipairs({ olds, news }) do
    for _, side in ipairs(sides) do
      local id = not side.partner and identity(side.kernel)
      id = id and ("%s %s"):format(id, ks.format(side.kernel.shape))
      if id and sides == olds then
        waiting[id] = waiting[id] or {}
        table.insert(waiting[id], side)
      elseif id and waiting[id] and waiting[id][1] then
        side.partner = table.remove(waiting[id], 1)
        side.partner.partner = side
      end
    end
  end
end

local rows, warnings, counts, total = {}, {}, {}, { old = 0, new = 0 }

---@param format string
local function warn(format, ...)
  local text = format:format(...)
  if not warnings[text] then table.insert(warnings, text) end
  warnings[text] = true
end

---@param kernel ks.Kernel
---@param which string
---@param old? ks.Result
---@param new? ks.Result
---@param verdict? string
---@return table
local function add_row(kernel, which, old, new, verdict)
  local row = { kernel = kernel.name, key = ks.short_key(kernel.key), shape = ks.format(kernel.shape), of = which,
    calls = kernel.calls, verdict = verdict or judge(old, new), old_us = old and old.time_us,
    new_us = new and new.time_us, message = new and new.message and new.message:match("[^\n]*"), order = #rows }
  row.percent = row.old_us and row.new_us and row.old_us > 0 and 100 * (row.new_us / row.old_us - 1) or nil
  if old and new and not ks.same(old.config, new.config) then
    row.config = ("%s, was %s"):format(ks.format(new.config), ks.format(old.config))
  end
  for side, r in pairs({ OLD = old, NEW = new }) do
    for _, flag in ipairs(r.flags) do
      if flag == "throttled" or flag == "shared_gpu" then warn("some times in %s are flagged %s", side, flag) end
    end
    if r.time_us and not r.interval_us then
      warn("%s has no intervals, so the threshold alone allows for its noise", side)
    end
  end
  rows[#rows + 1], counts[row.verdict] = row, (counts[row.verdict] or 0) + 1
  return row
end

---@param old table
---@param new table
local function add_pair(old, new)
  local was, is = old.conditions, new.conditions
  for _, one in ipairs({ { "GPU", was.device.name, is.device.name }, { "timer", was.timer, is.timer },
    { "cache mode", was.cache, is.cache } }) do
    if one[2] ~= one[3] then warn("the %s differs: %s, then %s", one[1], one[2] or "unknown", one[3] or "unknown") end
  end
  local which = opts.config ~= "best" and old.default and new.default and "default" or "best"
  local row = add_row(new.kernel, which, old[which], new[which])
  if row.percent then
    total.old, total.new = total.old + row.old_us * row.calls, total.new + row.new_us * row.calls
  end
  -- The best of many configs is held only against the best of many.
  if which == "best" or opts.config ~= "both" or not (old.has_choice and new.has_choice) then return end
  if ks.same(old.best.config, old.default.config) and ks.same(new.best.config, new.default.config) then return end
  add_row(new.kernel, "best", old.best, new.best)
end

for _, new in ipairs(news) do
  if new.partner then
    add_pair(new.partner, new)
  else
    add_row(new.kernel, "", nil, new.default or new.best, "added")
  end
end
for _, old in ipairs(olds) do
  if not old.partner then add_row(old.kernel, "", old.default or old.best, nil, "gone") end
end

local rank, tally, fails = {}, {}, false
for i, verdict in ipairs(ORDER) do
  rank[verdict], tally[#tally + 1] = i, counts[verdict] and counts[verdict] .. " " .. verdict
  fails = fails or counts[verdict] and FAILS[verdict]
end
table.sort(rows, function(a, b)
  if a.verdict ~= b.verdict then return rank[a.verdict] < rank[b.verdict] end
  local x, y = math.abs(a.percent or 0), math.abs(b.percent or 0)
  return x > y or x == y and a.order < b.order
end)
local summary = ("%s: %s. A change counts when it is over %g%% and %g us, and the intervals do not overlap."):format(
  fails and "REGRESSION" or "No regression", table.concat(tally, ", "), 100 * opts.threshold, opts.min_us)
if total.old > 0 then
  summary = summary .. ("\nWeighted by calls: %.2f us, then %.2f us (%+.1f%%)."):format(total.old, total.new,
    100 * (total.new / total.old - 1))
elseif not fails then
  warn("no kernel has a time in both, so nothing was compared")
end

local column = ks.column
local columns = { "verdict", column("percent", "change", "%+.1f%%"), column("old_us", "old us", "%.2f"),
  column("new_us", "new us", "%.2f"), "of", "key", "kernel", "shape", "config", "message" }

print(ks.table(rows, columns))
print(summary)
for _, text in ipairs(warnings) do
  ks.warn("%s", text)
end

if opts.markdown then
  local changed, same = {}, {}
  for _, row in ipairs(rows) do
    table.insert(row.verdict == "same" and same or changed, row)
  end
  local parts = { (summary:gsub("^(.-):", "**%1**:")) }
  for _, text in ipairs(warnings) do
    table.insert(parts, "> Warning: " .. ks.markdown_text(text))
  end
  parts[#parts + 1] = changed[1] and ks.markdown(changed, columns)
  parts[#parts + 1] = same[1]
    and ("<details><summary>%d the same</summary>\n\n%s\n\n</details>"):format(#same, ks.markdown(same, columns))
  ks.write(opts.markdown, table.concat(parts, "\n\n") .. "\n")
end
for _, row in ipairs(rows) do
  row.order = nil
end
ks.save({
  format = "kscript-changes", version = 1, threshold = opts.threshold, min_us = opts.min_us,
  regression = fails == true, rows = rows, warnings = { table.unpack(warnings) },
  columns = { "verdict", "percent", "old_us", "new_us", "of", "key", "kernel", "shape", "calls", "config", "message" },
}, opts.output)
if total.old == 0 and not fails then return 2 end -- a gate must not pass on nothing
return not fails
