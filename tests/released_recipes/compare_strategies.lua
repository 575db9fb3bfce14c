local ks = require("kscript")

local opts = ks.options({
  about = "Score strategies on recordings, over many seeds.",
  without = { "--t4" },
  { "--strategy", "a name or a .lua file; repeat it, or use commas (default: the shipped searches)", many = true },
  { "--seeds", "how many seeds, counting from --seed", type = "integer", min = 1, default = 20 },
  { "--at", "score after this many configs (default: --budget, or 50,100,200)", value = "N,N" },
})

local names, marks = {}, {}
local listed = opts.strategy[1] and table.concat(opts.strategy, ",") or "model,genetic,coordinate_descent,random"
for name in listed:gmatch("[^,]+") do
  table.insert(names, name)
  ks.strategy(name)
end
for word in tostring(opts.at or opts.budget or "50,100,200"):gmatch("[^,]*") do
  local mark = math.tointeger(tonumber(word))
  table.insert(marks, mark and mark >= 1 and mark or ks.fail("--at must be whole numbers from 1, such as 50,100"))
end
table.sort(marks)

local kernels = ks.open(opts.modules, { match = opts.kernel })
local runner <close> = ks.runner(opts.runner)
local runs = {} -- one for each kernel, strategy and seed

---@param results ks.Result[]
---@param count integer
---@return number # the lowest score among the first `count`
local function best_of(results, count)
  local best = math.huge
  for i = 1, math.min(count, #results) do
    best = math.min(best, results[i].score)
  end
  return best
end

-- A kernel that is not a recording is measured whole first, and the searches reuse its times.
runner:each(kernels, function(kernel)
  local optimum = best_of(runner:measure(kernel, kernel.space:list()) or {}, math.maxinteger)
  for _, name in ipairs(optimum < math.huge and names or {}) do
    for seed = opts.seed, opts.seed + opts.seeds - 1 do
      local limits = { budget = marks[#marks], seed = seed, options = opts.search.options }
      local searched = runner:search(kernel, name, limits)
      if searched.ended == "error" or searched.ended == "time limit" then break end
      local run = { kernel = kernel, strategy = name, seconds = searched.seconds, tried = #searched.results }
      for i, mark in ipairs(marks) do
        run[i] = optimum / best_of(searched.results, mark)
      end
      table.insert(runs, run)
    end
  end
end)

---@param name string
---@param kernel? ks.Kernel all of them without one
---@return table? # the means over those runs
local function row_of(name, kernel)
  local row = { strategy = name, recording = kernel and kernel.key or "all", kernel = kernel and kernel.name, runs = 0 }
  local sums, logs, tried, seconds = {}, 0, 0, 0
  for _, run in ipairs(runs) do
    if run.strategy == name and run.kernel == (kernel or run.kernel) then
      row.runs, tried, seconds = row.runs + 1, tried + run.tried, seconds + run.seconds
      logs = logs + math.log(run[#marks])
      for i = 1, #marks do
        sums[i] = (sums[i] or 0) + run[i]
      end
    end
  end
  for i, sum in ipairs(sums) do
    row["after_" .. marks[i]] = sum / row.runs
  end
  row.percent_off, row.ms_per_config = 100 * (math.exp(-logs / row.runs) - 1), 1000 * seconds / math.max(tried, 1)
  return row.runs > 0 and row or nil
end

local rows, fields = {}, { "recording", "strategy", "runs" }
for i = 1, #kernels > 1 and #kernels + 1 or 1 do -- the last is for all of them
  for _, name in ipairs(names) do
    rows[#rows + 1] = row_of(name, kernels[i])
  end
end
for _, mark in ipairs(marks) do
  table.insert(fields, "after_" .. mark)
end
table.move({ "percent_off", "ms_per_config", "kernel" }, 1, 3, #fields + 1, fields)
local columns = {}
for i, field in ipairs(fields) do
  local fraction = { title = field, format = "%.3f", value = function(row) return row[field] end }
  columns[i] = i > 3 and i < #fields and fraction or field
end

print(ks.table(rows, columns))
print("after_N: the optimum's time over that of the best of the first N configs (mean)")
print(("percent_off: how much slower than the optimum the best of %d is (geometric mean)"):format(marks[#marks]))
io.write(ks.footnotes(runner, kernels))
ks.save({ format = "kscript-comparison", version = 1, columns = fields, rows = rows }, opts.output)
return runner:exit_code()
