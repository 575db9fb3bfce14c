local ks = require("kscript")

local opts = ks.options({
  about = "Tune every kernel of a model once, with a config for each range of sizes.",
  { "--dynamic", "tune a size that varies at one end, or at each hint", choices = { "min", "max", "hints" },
    default = "max" },
  { "--resolution", "find a crossover to this share of its size", type = "number", min = 0, default = 0.05,
    value = "SHARE" },
  { "--finalists", "how many of the best are timed again, with the default", type = "integer", min = 1, default = 4 },
  { "--rounds", "how many turns each of those gets", type = "integer", min = 1, default = 9 },
})
local FINISH, RACE = { finalists = opts.finalists, rounds = opts.rounds }, { rounds = 5 }
local strategy = ks.strategy(opts.strategy)
local runner <close> = ks.runner(opts.runner) -- before the modules are read, so that the time limit covers that
local families, kernels = ks.families(ks.open(opts.modules, { match = opts.kernel }))
local targets = ks.groups(kernels)

for i, family in ipairs(families) do
  families[i] = opts.dynamic == "hints" and family or { family[opts.dynamic == "min" and 1 or #family] }
  for _, kernel in ipairs(families[i]) do
    targets[#targets + 1], kernels[#kernels + 1] = { kernel }, kernel
  end
end

-- Kernels that differ only in their names ask for the same configs, and the runner measures each once.
runner:each(targets, function(group)
  runner:search(group, strategy, opts.search)
  if not group[1].ranges then runner:finish(group, FINISH) end
end)

---@param kernel ks.Kernel
---@return table # the sizes that it stands for: all of them, or those from the hint before it up to its own
local function cell_of(kernel)
  local cell = {}
  for name, range in pairs(kernel.ranges) do
    cell[name] = { min = range.min, max = range.max, step = range.step }
    for _, size in ipairs(opts.dynamic == "hints" and range.sizes or {}) do
      if size < kernel.shape[name] then cell[name].min = size + range.step end
      if size == kernel.shape[name] then cell[name].max = size end
    end
  end
  return cell
end

---Bisects between two neighbouring hints. Where a pick stops working, the very size is needed.
---@param below ks.Kernel
---@param above ks.Kernel
---@param axis string
---@return integer # the largest size for the lower one's pick
local function crossover(below, above, axis)
  local a, b = runner:verdict(below).pick, runner:verdict(above).pick
  local low, high, step = below.shape[axis], above.shape[axis], below.ranges[axis].step or 1
  if not (a and b) or ks.same(a, b) then return low end
  local resolution = below.space:contains(b) and above.space:contains(a) and opts.resolution or 0
  while high - low > math.max(step, resolution * low) do
    local middle = math.floor(math.sqrt(low + 0.0) * math.sqrt(high + 0.0) / step) * step
    middle = math.min(math.max(middle, low + step), high - step)
    local results = runner:race(below, { [axis] = middle }, { a, b }, RACE) --[[@as ks.Result[] ]]
    if results[1].message or results[2].message then resolution = 0 end
    if results[1].score <= results[2].score then low = middle else high = middle end
  end
  return low
end

---@param kernel ks.Kernel
---@param cell table
---@return ks.Config? # its pick; or, if that does not work all over the cell, the best that does
local function serving(kernel, cell)
  local pick = runner:verdict(kernel).pick
  local objection = pick and runner:objection(kernel, pick, cell)
  if not (pick and objection) then return pick end
  for _, result in ipairs(ks.fastest_first(runner:results(kernel))) do
    if result.score < math.huge and not runner:objection(kernel, result.config, cell) then
      ks.warn("%s: %s takes the place of %s: %s", kernel.name, ks.format(result.config), ks.format(pick), objection)
      return result.config
    end
  end
  ks.warn("%s: nothing tried at %s works all over its range: %s", kernel.name, ks.format(kernel.shape), objection)
end

---@param family ks.Kernel[]
---@return ks.Path[]?
local function table_of(family)
  local axis, most, lines, line_of, paths = "", 0, {}, {}, {}
  for name, range in pairs(family[1].ranges) do -- crossovers are found along the size with the most hints
    if #range.sizes > most or #range.sizes == most and name > axis then axis, most = name, #range.sizes end
  end
  for _, kernel in ipairs(family) do
    local others = {}
    for name in pairs(kernel.ranges) do
      others[name] = name ~= axis and kernel.shape[name] or nil
    end
    local key = ks.format(others)
    if not line_of[key] then lines[#lines + 1] = {} end
    line_of[key] = line_of[key] or lines[#lines]
    table.insert(line_of[key], kernel)
  end
  for _, line in ipairs(lines) do
    for i, kernel in ipairs(line) do
      local cell = cell_of(kernel)
      if line[i - 1] then cell[axis].min = paths[#paths].ranges[axis].max + cell[axis].step end
      if line[i + 1] then cell[axis].max = crossover(kernel, line[i + 1], axis) end
      table.insert(paths, { ranges = cell, config = serving(kernel, cell) })
      if not paths[#paths].config then return nil end
    end
  end
  return paths
end

local tables, has_gap = {}, false
runner:each(families, function(family)
  local bests = {} -- what one size's search found may be what another's missed
  for _, kernel in ipairs(family) do
    bests[#bests + 1] = (ks.fastest_first(runner:results(kernel))[1] or {}).config
  end
  for _, kernel in ipairs(family) do
    local own = {}
    for _, config in ipairs(bests) do
      own[#own + 1] = kernel.space:contains(config) and config or nil
    end
    runner:measure(kernel, own, { stored = true })
    runner:finish(kernel, FINISH)
  end
  local paths = table_of(family)
  tables[family], has_gap = paths and runner:dispatch(family, paths), has_gap or not (paths or opts.compile_only)
end)

local verdicts = runner:verdicts(kernels)
print(ks.table(verdicts, {
  "key", "calls", "tried", "default_us", "pick", "pick_us", "speedup", "outcome", "shape", "name", "same_as",
}))
io.write(ks.footnotes(runner, kernels), families[1] and opts.dynamic == "hints" and "" or ks.total_line(verdicts))
for _, family in ipairs(families) do
  print(ks.printable(("%s  %s%s"):format(family[1].name, ks.short_key(family[1].key),
    tables[family] and ": each config passed its check at both ends of its sizes" or ": no dispatch table")))
  if tables[family] then print(ks.table(tables[family], { "ranges", "config" })) end
end

local report = runner:report()
print(ks.summary(report))
local seconds = report.seconds
ks.log("%.2f s describing, %.2f s compiling (%d builds), %.2f s measuring (%d runs of a config); %.2f s in all",
  seconds.describing, seconds.compiling, report.compiled, seconds.measuring, report.measured, seconds.total)
ks.save(report, opts.output)
return math.max(runner:exit_code(), has_gap and 1 or 0)
