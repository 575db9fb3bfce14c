local ks = require("kscript")

local opts = ks.options({
  about = "Tune every kernel of a model once, with a config for each range of sizes.",
  format = "kscript-results",
  { "--dynamic", "tune a size that varies at one end, or at each hint", choices = { "min", "max", "hints" },
    default = "max" },
  { "--resolution", "find a crossover to this share of its size", type = "number", min = 0, default = 0.05,
    value = "SHARE" },
  { "--space", "what to search (default: listed for a kernel with a @triton.autotune, else full)",
    choices = { "listed", "full" } },
  { "--finalists", "how many of the best are timed again, with the default", type = "integer", min = 1, default = 4 },
  { "--rounds", "how many turns each of those gets", type = "integer", min = 1, default = 9 },
})

local FINAL_ROUNDS = { finalists = opts.finalists, rounds = opts.rounds }
local BISECTION = { resolution = opts.resolution, rounds = 5 } -- two picks get this many turns at each size tried
local COLUMNS = { "key", "calls", "tried", "default_us", "pick", "pick_us", "speedup", "outcome" }
local NAMING_COLUMNS = { "shape", "name", "same_as" }

---@param family ks.Kernel[] one kernel at both ends of its ranges and at each hint, smallest first
---@return ks.Kernel[] # the shapes to tune it at
local function shapes_to_tune(family)
  if opts.dynamic == "min" then return { family[1] } end
  if opts.dynamic == "max" then return { family[#family] } end
  return family
end

opts.search.space = opts.space
local strategy = ks.strategy(opts.strategy)
local runner <close> = ks.runner(opts.runner) -- before the modules are read, so that the time limit covers that
local families, kernels = ks.families(ks.open(opts.modules, { match = opts.kernel }))
local groups = ks.groups(kernels)
for i, family in ipairs(families) do
  families[i] = shapes_to_tune(family)
  for _, kernel in ipairs(families[i]) do
    table.insert(groups, { kernel })
    table.insert(kernels, kernel)
  end
end

-- Kernels that differ only in their names ask for the same configs, and the runner measures each once.
runner:each(groups, function(group)
  runner:search(group, strategy, opts.search)
  if not group[1].ranges then runner:final_rounds(group, FINAL_ROUNDS) end
end)

-- One size's search may have found what another's missed, so every size tries the best config of each.
local tables = {}
local lacks_table = false
runner:each(families, function(family)
  local bests = {}
  for _, kernel in ipairs(family) do
    local best = ks.fastest_first(runner:results(kernel))[1]
    if best then table.insert(bests, best.config) end
  end
  for _, kernel in ipairs(family) do
    local valid = {}
    for _, config in ipairs(bests) do
      if kernel.space:contains(config) then table.insert(valid, config) end
    end
    runner:measure(kernel, valid, { stored = true })
    runner:final_rounds(kernel, FINAL_ROUNDS)
  end
  tables[family] = ks.dispatch_table(runner, family, BISECTION)
  if not (tables[family] or opts.compile_only) then lacks_table = true end
end)

local verdicts = runner:verdicts(kernels)
print(ks.table(verdicts, { COLUMNS, runner:verdict_columns(), NAMING_COLUMNS }))
io.write(ks.footnotes(runner, kernels))
-- A total over several sizes of one kernel would count that kernel several times.
if not (families[1] and opts.dynamic == "hints") then io.write(ks.total_line(verdicts)) end
for _, family in ipairs(families) do
  local state = tables[family] and "each config passed its check at both ends of its sizes" or "no dispatch table"
  print(ks.wrap(ks.printable(("%s  %s: %s"):format(family[1].name, ks.short_key(family[1].key), state))))
  if tables[family] then print(ks.table(tables[family], { "ranges", "config" })) end
end

local code, report = ks.conclude(runner, opts.output)
local seconds = report.seconds
ks.log("%.2f s describing, %.2f s compiling (%d builds), %.2f s measuring (%d runs of a config); %.2f s in all",
  seconds.describing, seconds.compiling, report.compiled, seconds.measuring, report.measured, seconds.total)
return math.max(code, lacks_table and 1 or 0)
