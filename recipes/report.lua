local ks = require("kscript")

local opts = ks.options({
  about = "Write saved results again: as a page with plots, CSV or T4.",
  format = "kscript-results",
  arguments = { "RESULTS...", "results files or recordings; any other module is swept first" },
  without = { "--strategy", "--budget", "--set", "--seed", "--final-compiler" },
})
if not next(opts.output) then ks.fail("say what to write: --html FILE, --csv FILE, --t4 FILE or --json FILE") end
local kernels = ks.open(opts.modules, { match = opts.kernel })
local runner <close> = ks.runner(opts.runner)

runner:each(kernels, function(kernel)
  runner:measure(kernel, kernel.candidates)
  -- A search's pick was timed again in its final rounds, and need not be the fastest of its results.
  local has_pick = kernel.verdict and kernel.verdict.rounds > 0
  if has_pick and not opts.objective then runner:verdict(kernel) end
  if opts.objective and kernel.verdict and kernel.verdict.dispatch then
    ks.warn("%s: --objective picks again for each size, so the dispatch table is left out", kernel.name)
  end
end)

return ks.conclude(runner, opts.output)
