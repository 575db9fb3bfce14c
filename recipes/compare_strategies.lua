local ks = require("kscript")

local opts = ks.options({
  about = "Score strategies on recordings, over many seeds.",
  format = "kscript-comparison",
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

local given = opts.search.options
local known = {} -- the settings that some strategy has declared or read

---A strategy has the settings that it declares with search:settings, and those that it reads from search.options.
---@param strategy fun(search: ks.Search)
---@return fun(search: ks.Search) # the strategy, given only the settings that it has
local function with_own_settings(strategy)
  return function(search)
    local options, apply = search.options, search.settings
    function search.settings(first, second)
      local defaults = second or first -- it is called with . or :
      for name in pairs(defaults) do
        known[name] = true
        options[name] = given[name]
      end
      return apply(search, defaults)
    end
    search.options = setmetatable({}, {
      __index = function(_, name)
        known[name] = true
        return given[name]
      end,
      __pairs = function()
        for name in pairs(given) do
          known[name] = true
        end
        return pairs(given)
      end,
    })
    return strategy(search)
  end
end

local function refuse_unknown_settings()
  local choices = {}
  for name in pairs(known) do
    table.insert(choices, tostring(name))
  end
  table.sort(choices)
  local hint = choices[1] and "choose from " .. table.concat(choices, ", ") or "there are none"
  for name in pairs(given) do
    if not known[name] then ks.fail("no strategy has the setting '%s'; %s", name, hint) end
  end
end

-- A kernel that is not a recording is measured whole first, and the searches reuse its times.
runner:each(kernels, function(kernel)
  local optimum = best_of(runner:measure(kernel, kernel.space:list()) or {}, math.maxinteger)
  for _, name in ipairs(optimum < math.huge and names or {}) do
    for seed = opts.seed, opts.seed + opts.seeds - 1 do
      local strategy = with_own_settings(ks.strategy(name))
      local searched = runner:search(kernel, strategy, { budget = marks[#marks], seed = seed })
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
local have_all_run = true -- a strategy that never ran may have any setting
for _, name in ipairs(names) do
  if not row_of(name) then have_all_run = false end
end
if have_all_run then refuse_unknown_settings() end
return runner:exit_code()
