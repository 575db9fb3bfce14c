local ks = require("kscript")

local opts = ks.options({
  about = "Score strategies on recordings, over many seeds.",
  format = "kscript-comparison",
  without = { "--t4", "--measure", "--objective", "--final-compiler" },
  { "--strategy", "a name or a .lua file; repeat it, or use commas (default: the shipped searches)", many = true },
  { "--seeds", "how many seeds, counting from --seed", type = "integer", min = 1, default = 20 },
  { "--at", "score after this many configs (default: --budget, or 50,100,200)", value = "N,N" },
})

local names = {}
local listed = opts.strategy[1] and table.concat(opts.strategy, ",") or "model,genetic,coordinate_descent,random"
for name in listed:gmatch("[^,]+") do
  ks.strategy(name) -- fails at once if there is no such strategy
  table.insert(names, name)
end

local marks = {} -- the numbers of configs after which a search is scored
for word in tostring(opts.at or opts.budget or "50,100,200"):gmatch("[^,]*") do
  local mark = math.tointeger(tonumber(word))
  if not mark or mark < 1 then ks.fail("--at must be whole numbers from 1, such as 50,100") end
  table.insert(marks, mark)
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
    local options = search.options
    local apply = search.settings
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
  local results = runner:measure(kernel, kernel.space:list()) or {}
  local optimum = best_of(results, #results)
  if optimum == math.huge then return end
  for _, name in ipairs(names) do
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
  local count, tried, seconds, log_sum = 0, 0, 0, 0
  local sums = {}
  for _, run in ipairs(runs) do
    if run.strategy == name and (not kernel or run.kernel == kernel) then
      count = count + 1
      tried = tried + run.tried
      seconds = seconds + run.seconds
      log_sum = log_sum + math.log(run[#marks])
      for i = 1, #marks do
        sums[i] = (sums[i] or 0) + run[i]
      end
    end
  end
  if count == 0 then return nil end

  local row = { strategy = name, recording = kernel and kernel.key or "all", kernel = kernel and kernel.name }
  row.runs = count
  for i, mark in ipairs(marks) do
    row["after_" .. mark] = sums[i] / count
  end
  row.percent_off = 100 * (math.exp(-log_sum / count) - 1)
  row.ms_per_config = 1000 * seconds / math.max(tried, 1)
  return row
end

local rows = {}

---@param kernel? ks.Kernel all of them without one
local function add_rows(kernel)
  for _, name in ipairs(names) do
    local row = row_of(name, kernel)
    if row then table.insert(rows, row) end
  end
end

for _, kernel in ipairs(kernels) do
  add_rows(kernel)
end
if #kernels > 1 then add_rows() end

local fields, columns = {}, {}

---@param field string
---@param format? string
---@param priority? number a narrow terminal leaves out the lowest first
local function add_column(field, format, priority)
  table.insert(fields, field)
  table.insert(columns, ks.column(field, field, format, nil, priority))
end

add_column("recording", nil, 100)
add_column("strategy", nil, 100)
add_column("runs", nil, 30)
for _, mark in ipairs(marks) do
  add_column("after_" .. mark, "%.3f")
end
add_column("percent_off", "%.3f", 90)
add_column("ms_per_config", "%.3f", 40)
add_column("kernel", nil, 20)

print(ks.table(rows, columns))
print(ks.wrap("after_N: the optimum's time over that of the best of the first N configs (mean)"))
local percent_off = "percent_off: how much slower than the optimum the best of %d is (geometric mean)"
print(ks.wrap(percent_off:format(marks[#marks])))
io.write(ks.footnotes(runner, kernels))
ks.save({ format = "kscript-comparison", version = 1, columns = fields, rows = rows }, opts.output)
local have_all_run = true -- a strategy that never ran may have any setting
for _, name in ipairs(names) do
  if not row_of(name) then have_all_run = false end
end
if have_all_run then refuse_unknown_settings() end
return runner:exit_code()
