local ks = require("kscript")

local opts = ks.options({
  about = "Search for each kernel's best config.",
  { "--finalists", "how many of the best are timed again, with the default", type = "integer", min = 1, default = 4 },
  { "--rounds", "how many turns each of those gets", type = "integer", min = 1, default = 9 },
})
local strategy = ks.strategy(opts.strategy)
local kernels = ks.open(opts.modules, { match = opts.kernel })

-- For another goal than time, set opts.runner.objective or opts.runner.filter here: see docs/tuning.md.
local runner <close> = ks.runner(opts.runner)

runner:each(ks.groups(kernels), function(group)
  runner:search(group, strategy, opts.search)
  runner:finish(group, { finalists = opts.finalists, rounds = opts.rounds })
end)

local verdicts = runner:verdicts(kernels)
print(ks.table(verdicts, {
  "key", "calls", "tried", "default", "default_us", "in_model_us", "pick", "pick_us", "speedup", "outcome",
  "shape", "name",
}))
io.write(ks.footnotes(runner, kernels), ks.total_line(verdicts))

local report = runner:report()
print(ks.summary(report))
ks.save(report, opts.output)
return runner:exit_code()
