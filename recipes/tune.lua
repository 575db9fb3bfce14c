local ks = require("kscript")

local opts = ks.options({
  about = "Search for each kernel's best config.",
  format = "kscript-results",
  { "--space", "what to search (default: listed for a kernel with a @triton.autotune, else full)",
    choices = { "listed", "full" } },
  { "--finalists", "how many of the best are timed again, with the default", type = "integer", min = 1, default = 4 },
  { "--rounds", "how many turns each of those gets", type = "integer", min = 1, default = 9 },
})
opts.search.space = opts.space
local strategy = ks.strategy(opts.strategy)

-- For a goal that --objective cannot say, set opts.runner.objective or opts.runner.filter here: see docs/tuning.md.
local runner <close> = ks.runner(opts.runner) -- first, so that its workers start while the modules are read
local kernels = ks.open(opts.modules, { match = opts.kernel })

runner:each(ks.groups(kernels), function(group)
  runner:search(group, strategy, opts.search)
  runner:final_rounds(group, { finalists = opts.finalists, rounds = opts.rounds })
end)

local verdicts = runner:verdicts(kernels)
print(ks.table(verdicts, {
  "key", "calls", "tried", "default", "default_us", "in_model_us", "pick", "pick_us", "speedup",
  runner:verdict_columns(), "outcome", "shape", "name",
}))
io.write(ks.footnotes(runner, kernels), ks.total_line(verdicts))

return ks.conclude(runner, opts.output)
