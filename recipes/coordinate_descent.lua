local ks = require("kscript")

local DEFAULTS = { all_directions = false, radius = 1, threshold = 0.001 }

---Steps along each axis in turn, and keeps each step that gains enough, until none does. An axis of
---powers of two, as block sizes and num_warps are, is doubled and halved.
---@param search ks.Search
---@param path? ks.Result[] receives the start, and each step
local function descend(search, path)
  local settings = search:settings(DEFAULTS)
  local space = search.space
  path = path or {}
  path[1] = search:measure({ search.start })[1]

  ---@param directions table
  ---@return boolean moved
  local function step(directions)
    local here = path[#path]
    directions.radius = settings.radius
    local neighbours = space:neighbours(here.config, directions)
    local best = ks.fastest_first(search:measure(neighbours))[1]
    local gains = best and best.score + settings.threshold * math.abs(best.score) < here.score
    if gains then table.insert(path, best) end
    return gains
  end

  repeat
    local moved = false
    for _, axis in ipairs(space.axes) do
      if step({ axis = axis.name }) then moved = true end
    end
    if not moved and settings.all_directions then moved = step({ all = true }) end
  until not moved
end

if not arg then return descend end -- loaded by --strategy

local opts = ks.options({
  about = "Tune by coordinate descent from the default, as Inductor does.",
  format = "kscript-results",
  without = { "--strategy", "--set" },
  { "--all-directions", "when no single axis gains, try moving several at once", type = "flag" },
  { "--radius", "how many steps to look each way", type = "integer", min = 1, default = DEFAULTS.radius },
  { "--threshold", "the least gain worth a step, as a share", type = "number", min = 0, default = DEFAULTS.threshold },
})
opts.search.options = { all_directions = opts.all_directions, radius = opts.radius, threshold = opts.threshold }
local kernels = ks.open(opts.modules, { match = opts.kernel })
local groups = ks.groups(kernels)
local runner <close> = ks.runner(opts.runner)

local paths = {}
runner:each(groups, function(group)
  local path = {}
  paths[group] = path
  local searched = runner:search(group, function(search)
    descend(search, path)
  end, opts.search)
  -- A search that hits a limit is not resumed, so it has not taken its last step.
  if searched.ended ~= "done" and searched.best ~= path[#path] then path[#path + 1] = searched.best end
  runner:final_rounds(group)
end)

for _, group in ipairs(groups) do
  if paths[group] and paths[group][1] then
    print(ks.wrap(ks.printable(("%s  %s"):format(group[1].name, ks.short_key(group[1].key)))))
    local cost = #group > 1 and "score" or "time_us"
    print(ks.table(paths[group], { "config", cost, runner:result_columns(), "regs", "spills", "status" }) .. "\n")
  end
end
local verdicts = runner:verdicts(kernels)
local columns = { "key", "calls", "tried", "default", "default_us", "pick", "pick_us", "speedup",
  runner:verdict_columns(), "outcome" }
local families = ks.families(kernels)
if opts.shape[1] or families[1] then table.insert(columns, "shape") end
print(ks.table(verdicts, columns))
io.write(ks.footnotes(runner, kernels), ks.total_line(verdicts))

return ks.conclude(runner, opts.output)
