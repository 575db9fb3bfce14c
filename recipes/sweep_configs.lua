local ks = require("kscript")

local opts = ks.options({
  about = "Time every config of each kernel, fastest first.",
  format = "kscript-results",
  without = { "--strategy", "--budget", "--set", "--final-compiler" },
  {
    "--space",
    "the kernel's own candidates, or every plausible config",
    choices = { "listed", "full" },
    default = "listed",
  },
  { "--sample", "only this many configs, drawn from the full space, and the default", type = "integer", min = 1 },
  { "--all", "show every row of a long table", type = "flag" },
})

local BEST_ROWS = 10 -- a table is folded to these, the default and the failures
local LONG = 20 -- once it has more rows than this

---@param kernel ks.Kernel
---@param results ks.Result[]
---@return ks.Result[]
local function fold(kernel, results)
  if opts.all or #results <= LONG then return results end
  local shown = {}
  for rank, result in ipairs(results) do
    if rank <= BEST_ROWS or result.message or ks.same(result.config, kernel.default) then
      table.insert(shown, result)
    end
  end
  return shown
end

---@param result ks.Result
---@param best ks.Result?
---@return boolean
local function ties_with(result, best)
  return best ~= nil and result ~= best and not opts.objective and ks.tie(result, best)
end

---On a terminal, the configs that tie with the best share one line. The default and the failures keep their rows.
---@param kernel ks.Kernel
---@param best ks.Result?
---@param results ks.Result[] all of them, of which a long table has only the first
---@return ks.Fold
local function fold_ties(kernel, best, results)
  local function when(result)
    return ties_with(result, best) and not result.message and not ks.same(result.config, kernel.default)
  end
  local function line(tied)
    local unlisted = -#tied
    for _, result in ipairs(results) do
      if when(result) then unlisted = unlisted + 1 end
    end
    local first, last = tied[1], tied[#tied]
    local text = ("%d configs tie with the best, at %.2f to %.2f us"):format(#tied, first.time_us, last.time_us)
    if unlisted > 0 then return ("%s, as do %d of the rest"):format(text, unlisted) end
    return text .. "; --all shows them"
  end
  return { when = when, line = line }
end

---@param kernel ks.Kernel
---@param best ks.Result?
---@return ks.Column
local function marks(kernel, best)
  return {
    title = "",
    priority = 95,
    value = function(result)
      local words = {}
      if result == best then
        table.insert(words, "best")
      elseif ties_with(result, best) then
        table.insert(words, "tie")
      end
      if ks.same(result.config, kernel.default) then table.insert(words, "default") end
      return table.concat(words, ", ")
    end,
  }
end

local kernels = ks.open(opts.modules, { match = opts.kernel })
local runner <close> = ks.runner(opts.runner)
local sampled = {} -- how many configs each kernel's sample has

---@param kernel ks.Kernel
local function sweep_all(kernel)
  local configs = opts.space == "full" and kernel.space:list() or kernel.candidates
  runner:measure(kernel, configs, { fresh = true })
end

---A sample can take long to draw from a huge space, so there the default does not wait for it.
---@param kernel ks.Kernel
local function sweep_sample(kernel)
  if not kernel.space:is_walkable() then runner:measure(kernel, { kernel.default }) end
  local configs = kernel.space:sample(opts.sample, opts.seed)
  sampled[kernel] = #configs
  if kernel.default then table.insert(configs, 1, kernel.default) end
  runner:measure(kernel, configs)
end

runner:each(kernels, opts.sample and sweep_sample or sweep_all)

for _, kernel in ipairs(kernels) do
  local results = ks.fastest_first(runner:results(kernel))
  local shown = fold(kernel, results)
  local best = runner:best(kernel)
  print(ks.wrap(ks.printable(("%s  %s  %s"):format(kernel.name, ks.short_key(kernel.key), ks.format(kernel.shape)))))
  if #shown > 0 then
    print(ks.table(shown, {
      "config", marks(kernel, best), "time_us", "interval_us", "gb", "gbps", "tflops",
      runner:result_columns(kernel), "regs", "spills", "shared", "status",
    }, { fold = not opts.all and fold_ties(kernel, best, results) }))
  end
  if #shown < #results then print(("... and %d more; --all shows them"):format(#results - #shown)) end
  if sampled[kernel] and sampled[kernel] < opts.sample then
    local note = "note: the sample has only %d of the %d configs that were asked for"
    print(ks.wrap(note:format(sampled[kernel], opts.sample)))
  end
  for _, note in ipairs(runner:notes(kernel)) do
    print(ks.wrap("note: " .. ks.printable(note)))
  end
  print()
end

return ks.conclude(runner, opts.output)
