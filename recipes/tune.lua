local ks = require("kscript")

local opts = ks.options({
  about = "Search for each kernel's best config.",
  format = "kscript-results",
  { "--all", "search every kernel to the end, however little it could gain", type = "flag" },
  { "--strategy", "a .lua file or a shipped strategy, for every kernel (default: nearby or model)", value = "NAME" },
  { "--space", "what to search (default: listed for a kernel with a @triton.autotune, else full)",
    choices = { "listed", "full" } },
  { "--finalists", "the most of the best to time again, with the default", type = "integer", min = 1, default = 4 },
  { "--rounds", "how many turns each of those gets (default: 9; fewer under the rule)", type = "integer", min = 1 },
})
opts.search.space = opts.space
if opts.timer ~= "batch" then opts.runner.l2 = opts.l2 or "model" end

---The rule for Inductor's kernels: how many configs in a row may gain nothing before a kernel's search ends.
---@param stake ks.Stake
---@return number patience
---@return string? reason why it has none
local function patience(stake)
  local above_floor_us = stake.time_us - 0.95 * stake.floor_us -- a good config can beat the floor by a little
  local to_win_us = math.min(above_floor_us, stake.time_us / 2)
  local least_share = math.min(0.002, 0.06 / stake.kernels) -- of the whole, for a kernel to be searched
  local worth = to_win_us / (least_share * stake.total_us)
  if worth < 1 then return 0, stake.time_us <= 1.05 * stake.floor_us and "at its floor" or "too little to win" end
  local is_far = stake.floor_us > 0 and stake.time_us > 3 * stake.floor_us -- its default may have the wrong shape
  return (is_far and 4.8 or 2.4) * worth ^ (1 / 3)
end

local strategy = opts.strategy and ks.strategy(opts.strategy)
-- For a goal that --objective cannot say, set opts.runner.objective or opts.runner.filter here: see docs/tuning.md.
local runner <close> = ks.runner(opts.runner) -- first, so that its workers start while the modules are read
local kernels = ks.open(opts.modules, { match = opts.kernel })

ks.tune(runner, kernels, {
  patience = not opts.all and patience or nil,
  strategy = strategy,
  search = opts.search,
  finalists = opts.finalists,
  rounds = opts.rounds,
})

local verdicts = runner:verdicts(kernels)
print(ks.table(verdicts, {
  "key", "calls", "tried", "default", "default_us", "in_model_us", "pick", "pick_us", "speedup",
  runner:verdict_columns(), "outcome", "left", "shape", "name",
}))
io.write(ks.footnotes(runner, kernels), ks.total_line(verdicts))

return ks.conclude(runner, opts.output)
