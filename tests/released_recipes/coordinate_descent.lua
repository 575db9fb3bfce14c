local ks = require("kscript")

local DEFAULTS = { all_directions = false, radius = 1, threshold = 0.001 }

---Steps along each axis in turn, and keeps each step that gains enough, until none does. An axis of
---powers of two, as block sizes and num_warps are, is doubled and halved.
---@param search ks.Search
---@param path? ks.Result[] receives the start, and each step
local function descend(search, path)
  local settings, space = search:settings(DEFAULTS), search.space
  path = path or {}
  path[1] = search:measure({ search.start })[1]

  ---@param directions table
  ---@return boolean moved
  local function step(directions)
    local here = path[#path]
    directions.radius = settings.radius
    local best = ks.fastest_first(search:measure(space:neighbours(here.config, directions)))[1]
    local gains = best and best.score + settings.threshold * math.abs(best.score) < here.score
    if gains then table.insert(path, best) end
    return gains
  end

  repeat
    local moved = false
    for _, axis in ipairs(space.axes) do
      moved = step({ axis = axis.name }) or moved
    end
  until not (moved or settings.all_directions and step({ all = true }))
end

if not arg then return descend end -- loaded by --strategy

local opts = ks.options({
  about = "Tune by coordinate descent from the default, as Inductor does.",
  without = { "--strategy", "--set" },
  { "--all-directions", "when no single axis gains, try moving several at once", type = "flag" },
  { "--radius", "how many steps to look each way", type = "integer", min = 1, default = DEFAULTS.radius },
  { "--threshold", "the least gain worth a step, as a share", type = "number", min = 0, default = DEFAULTS.threshold },
})
opts.search.options = { all_directions = opts.all_directions, radius = opts.radius, threshold = opts.threshold }
local kernels = ks.open(opts.modules, { match = opts.kernel })
local groups, paths = ks.groups(kernels), {}
local runner <close> = ks.runner(opts.runner)

runner:each(groups, function(group)
  local path = {}
  paths[group] = path
  local searched = runner:search(group, function(search)
    descend(search, path)
  end, opts.search)
  -- A search that hits a limit is not resumed, so it has not taken its last step.
  if searched.ended ~= "done" and searched.best ~= path[#path] then path[#path + 1] = searched.best end
  runner:finish(group)
end)

for _, group in ipairs(groups) do
  if paths[group] and paths[group][1] then
    print(ks.printable(("%s  %s"):format(group[1].name, ks.short_key(group[1].key))))
    print(ks.table(paths[group], { "config", group[2] and "score" or "time_us", "regs", "spills", "status" }) .. "\n")
  end
end
local verdicts = runner:verdicts(kernels)
print(ks.table(verdicts, { "key", "calls", "tried", "default", "default_us", "pick", "pick_us", "speedup", "outcome",
  (opts.shape[1] or ks.families(kernels)[1]) and "shape" or nil }))
io.write(ks.footnotes(runner, kernels), ks.total_line(verdicts))

local report = runner:report()
print(ks.summary(report))
ks.save(report, opts.output)
return runner:exit_code()
