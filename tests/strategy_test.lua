-- The strategy interface, and the shipped strategies, by replay.
local files = require("kscript.base.files")
local ks = require("kscript")
local t = require("support")
local util = require("kscript.base.util")

local SHIPPED = { "coordinate_descent", "exhaustive", "genetic", "model", "random" }

-- A bowl whose lowest point is A=64 B=3 C=8, with a wall of failures and a corner that is not in the space.
local bowl = util.once(function()
  local axes = { A = ks.pow2(1, 512), B = ks.range(1, 10), C = ks.pow2(1, 128), FAST = { false, true } }
  return t.landscape(axes, { A = 1, B = 10, C = 1, FAST = false }, function(c)
    if c.A * c.C > 8192 then return nil end
    local depth = math.log(c.A / 64, 2) ^ 2 + (c.B - 3) ^ 2 / 2 + math.log(c.C / 8, 2) ^ 2
    return c.B ~= 1 and (c.FAST and 10 or 12) + depth
  end)
end)
local BOTTOM = { A = 64, B = 3, C = 8, FAST = true }

local function tune_with(body, module, ...)
  local path = t.folder({ ["mine.lua"] = "return function(search)\n" .. body .. "\nend\n" }) .. "/mine.lua"
  return t.recipe("tune", { module or bowl(), "--strategy", path, ... })
end

local function search(strategy, options, module)
  local runner <close> = ks.runner()
  local searched = runner:search(ks.open(module or bowl())[1], strategy, options)
  t.assertEquals(runner:exit_code(), 0)
  return searched
end

for _, name in ipairs(SHIPPED) do
  t.test(name .. " starts from the default, keeps to its budget, and repeats with a seed", function()
    local function run(...)
      return t.recipe("tune", { bowl(), "--strategy", name, "--budget", 11, ... })
    end
    local first = run("--seed", 1)
    t.assertEquals({ first.code, #first.results, first.results[1].config }, { 0, 11, first.kernel.default })
    t.assertEquals(run("--seed", 1, "--jobs", 1).results, first.results)
    if name ~= "exhaustive" and name ~= "coordinate_descent" then
      t.assertNotEquals(run("--seed", 2).results, first.results)
    end
  end)

  t.test(name .. " ends on one config, on failures alone, and without a budget", function()
    t.assertEquals(t.recipe("tune", { t.results({ { 5 } }), "--strategy", name }).kernel.best, { N = 1 })
    local run = t.recipe("tune", { t.results({ { false }, { false }, { false } }), "--strategy", name })
    t.assertEquals({ run.code, run.kernel.finish.outcome, run.stderr }, { 1, "failed", "" })
    t.assertTrue(search(name).best.time_us < 15)
  end)
end

t.test("the default strategy finds the optimum, and stops long before the space ends", function()
  for seed = 1, 3 do
    local searched = search(nil, { seed = seed })
    t.assertEquals({ util.plain(searched.best.config), searched.ended }, { BOTTOM, "done" })
    t.assertTrue(#searched.results < 150)
  end
end)

t.test("the default strategy copes with many axes, text values and scores below zero", function()
  local axes = { 'T = { "a", "b", "c" }' }
  for i = 1, 60 do
    table.insert(axes, ("P%d = { 1, 2, 3 }"):format(i))
  end
  local module = t.module(t.twice({ t.RIGHT }):gsub("params = {", "%0" .. table.concat(axes, ", ") .. ", ") .. "")
  t.lua(([[
    local runner <close> = ks.runner({ objective = function(r) return -r.config.P1 - r.config.P2 end })
    local searched = runner:search(ks.open(%q)[1], nil, { budget = 30 })
    t.assertEquals({ searched.ended, searched.best.score < -2 }, { "budget", true })]]):format(module), t.standin())
end)

t.test("measure keeps the order, repeats are free, failures are not, and best needs a strict gain", function()
  local reached
  search(function(s)
    t.assertEquals({ s:best(), s:remaining(), s.options }, { nil, 4, { x = 1 } })
    local failed = s:measure({ { N = 4 } })[1]
    t.assertEquals({ failed.score, s:best(), s.remaining() }, { math.huge, nil, 3 })
    local results = s:measure({ { N = 2 }, { N = 3 }, { N = 2.0 }, { N = 4 } })
    t.assertTrue(rawequal(results[1], results[3]) and rawequal(results[4], failed) and rawequal(s:best(), results[1]))
    t.assertFalse(pcall(function() results[1].score = 0 end))
    reached = s:remaining()
  end, { budget = 4, options = { x = 1 } }, t.results({ { 9 }, { 5 }, { 5 }, { false }, { 1 } }))
  t.assertEquals(reached, 1)
end)

t.test("a strategy that never ends is ended, even through pcall or a coroutine of its own", function()
  for ended, case in pairs({
    budget = { 7, function(s) pcall(s.measure, s, s.space:sample(5, s.rng)) end },
    ["nothing new"] = { nil, function(s) s:measure({ s.start }) end },
    ["space used up"] = { nil, function(s) coroutine.wrap(s.measure)(s, s.space:list()) end },
  }) do
    local searched = search(function(s)
      while true do
        case[2](s)
      end
    end, { budget = case[1] })
    t.assertEquals(searched.ended, ended)
    t.assertEquals(#searched.results, case[1] or ended == "nothing new" and 1 or ks.open(bowl())[1].space:size())
  end
end)

t.test("the time limit ends a strategy that only spins, and its results are kept", function()
  local run = tune_with("search:measure({ search.start }) while true do end", t.results({ { 2 }, { 1 } }),
    "--time-limit", 1)
  t.assertEquals({ run.code, run.kernel.best }, { 0, { N = 1 } })
  t.contains(run.stderr, "time limit")
end)

t.test("a strategy's error names its file and line, and the results so far make the pick", function()
  for cause, line in pairs({
    ["attempt to index a nil value"] = "local _ = search.nothing.x",
    ["mine"] = "error('mine')",
    ["N=7 is not one of"] = "search:measure({ { N = 7 } })",
    ["put one in { }"] = "search:measure(search.start)",
  }) do
    local run = tune_with("search:measure({ { N = 2 } })\n" .. line, t.results({ { 9 }, { 5 }, { 1 } }))
    t.contains(run.stderr, "mine.lua:3: ", cause)
    t.assertEquals({ run.code, run.kernel.best }, { 2, { N = 2 } })
  end
end)

t.test("a strategy that cannot be used is refused with the cause", function()
  local folder = t.folder({ ["syntax.lua"] = "\nreturn function(", ["empty.lua"] = "" })
  for cause, args in pairs({
    ["did you mean 'genetic'?"] = { "--strategy", "genetik" },
    ["syntax.lua:2: "] = { "--strategy", folder .. "/syntax.lua" },
    ["must end with return function(search)"] = { "--strategy", folder .. "/empty.lua" },
    ["no setting 'patients'; did you mean 'patience'?"] = { "--set", "patients=3" },
    ["--set batch must be a whole number from 1"] = { "--set", "batch=0" },
    ["--set takes KEY=VALUE"] = { "--set", "batch" },
    ["--budget must be a whole number from 1"] = { "--budget", "0" },
  }) do
    local run = t.recipe("tune", { t.results({ { 2 }, { 1 } }), table.unpack(args) })
    t.contains(run.stderr, cause)
    t.assertEquals(run.code, 2)
  end
end)

t.test("with no default, the seed picks the start", function()
  local module, starts = t.landscape({ N = ks.range(1, 50) }, nil, function(c) return c.N end), {}
  for seed = 1, 4 do
    local run = tune_with("search:measure({ search.start })", module, "--seed", seed)
    t.assertEquals(run.kernel.finish.outcome, "no default")
    starts[run.kernel.best.N] = true
  end
  t.assertTrue(#util.sorted_keys(starts) > 1)
end)

t.test("coordinate descent prints its path, and its options widen or narrow the steps", function()
  local times = { ["2 2"] = 9, ["4 2"] = 8, ["8 4"] = 5, ["16 2"] = 3 }
  local module = t.landscape({ X = ks.pow2(1, 16), Y = ks.pow2(1, 16) }, { X = 1, Y = 2 }, function(c)
    return times[c.X .. " " .. c.Y] or 10
  end)
  local function path(...)
    local out = t.recipe("coordinate_descent", { module, ... }).stdout
    return (out:match("status(.-)\n\n"):gsub("\nX=(%d+) Y=(%d+)[^\n]*", " %1,%2"))
  end
  t.assertEquals(path(), " 1,2 2,2 4,2")
  t.assertEquals(path("--all-directions"), " 1,2 2,2 4,2 8,4 16,2")
  t.assertEquals(path("--radius", 2), " 1,2 4,2 16,2")
  t.assertEquals(path("--threshold", 0.2), " 1,2")
  t.assertEquals(path("--budget", 2), " 1,2 2,2")
end)

t.test("compare_strategies scores a user's strategy beside a shipped one", function()
  local mine = t.folder({ ["mine.lua"] = "return function(s) s:measure({ { N = 2 }, { N = 3 } }) end" }) .. "/mine.lua"
  local module, out = t.results({ { 8 }, { 4 }, { 2 }, { 1 } }), t.folder()
  local run = t.run({ "compare_strategies", module, "--strategy", mine, "--strategy", "exhaustive", "--at", "1,4",
    "--seeds", 3, "--csv", out .. "/c.csv" })
  t.assertEquals(run.code, 0, run.stderr)
  t.contains(files.read(out .. "/c.csv"), "mine.lua,3,0.25,0.5,100.0,", "exhaustive,3,0.125,1.0,0.0,")
  t.contains(t.run({ "compare_strategies", module, "--at", "5,x" }).stderr, "--at must be whole numbers")
end)

t.test("on the recorded FLUX kernels, 20 configs come within 1.5% of the best", function()
  local flux, path = t.shared("recorded/flux"), t.folder() .. "/c.json"
  t.run({ "compare_strategies", flux, "--strategy=model", "--budget=20", "--seeds=2", "--json", path })
  local rows = require("kscript.json").decode(files.read(path)).rows
  t.assertTrue(rows[#rows].runs == 56 and rows[#rows].percent_off < 1.5)
end)

t.test("the model prefers the side that scored higher, and refuses bad input", function()
  local model <close> = ks.model({ 1 })
  for x = 0, 10 do
    model:add({ x / 10 })
  end
  model:learn({ 1, 4, 7 }, { 0, 1, 2 })
  t.assertEquals(model:choose({ 1, 4, 7 }, { 0, 1, 2 }, { 2, 9 }, 5), { 9, 2 })
  t.fails("has no point", model.learn, model, { 12 }, { 0 })
  t.fails("must be finite", model.learn, model, { 1 }, { math.huge })
  t.fails("must be a list of 1 to 1", model.add, model, { 1, 2 })
  t.fails("above 0", ks.model, { 0 })
end)

--- Tunes a module in every shipped way. Each run must find this time.
local function tunes_every_way(module, env, time_us)
  local commands = { { "coordinate_descent" }, { "coordinate_descent", "--all-directions" }, { "profile_graph" } }
  for _, name in ipairs(SHIPPED) do
    table.insert(commands, { "tune", "--strategy", name })
  end
  for _, words in ipairs(commands) do
    local run = t.recipe(words[1], { module, table.unpack(words, 2) }, env)
    t.assertEquals(run.code, 0, table.concat(words, " ") .. ": " .. run.stderr)
    t.assertAlmostEquals(run.kernel.finish.pick_us, time_us, 0.5)
  end
  local compared = t.run({ "compare_strategies", module, "--seeds", 1 }, env)
  t.assertEquals({ compared.code, compared.stderr }, { 0, "" })
end

t.test("a kernel with no params is tuned, and so is a recording of one config", function()
  local module = t.module([[name = "pause_for", args = function() return { ks.i64(9000) } end,
    launch = function() return { grid = 1, block = 1 } end,]])
  tunes_every_way(module, t.fresh(t.standin()), 9)
  tunes_every_way(t.results({ { 5 } }), nil, 5)
  tunes_every_way(t.results({ { 5, config = {} } }), nil, 5)
end)

t.test("a recording with as many params as one may have is tuned", function()
  local kernel = {}
  for k, time in ipairs({ 4, 9, 9 }) do
    kernel[k] = { time, config = {} }
    for i = 1, 1000 do
      kernel[k].config["p" .. i] = k
    end
  end
  kernel.default = kernel[1].config
  tunes_every_way(t.results(kernel), nil, 4)
end)

t.test("a strategy that changes what kscript relies on gets an error at its own line", function()
  for _, line in ipairs({
    "search.space.axes[1].values[1] = 999",
    "search.space.axes[1].name = 'M'",
    "table.remove(search.space.axes)",
    "table.insert(search.space.axes[1].values, 4)",
    "table.sort(search.space.axes[1].values, function(a, b) return a > b end)",
    "search.space.axes = {}",
    "search.space.id = print",
    "search:best().config.N = 3",
  }) do
    local body = "search:measure({ { N = 2 } })\n" .. line .. "\nsearch:measure(search.space:sample(3, search.rng))"
    local run = tune_with(body, t.results({ { 9 }, { 5 }, { 1 } }))
    t.contains(run.stderr, "mine.lua:3: cannot set", "read-only")
    t.assertEquals({ run.code, run.kernel.best }, { 2, { N = 2 } })
  end
end)

t.test("the configs and lists that a strategy is given are its own to change", function()
  local run = tune_with([[
    search.start.N = 99
    search.space:first().N = 99
    search.space:sample(3)[1].N = 99
    search.space:list()[3].N = 99
    search:measure({ { N = 2 } })
    table.remove(search:results())
    search:measure(search.space:list())]], t.results({ { 9 }, { 5 }, { 1 } }))
  t.assertEquals({ run.code, #run.results, run.kernel.best, run.kernel.default }, { 0, 3, { N = 3 }, { N = 1 } })
end)

t.test("compare_strategies gives each setting to the strategies that have it", function()
  local folder = t.folder({
    ["declares.lua"] = "return function(s) s:measure({ { N = s:settings({ t0 = 1 }).t0 } }) end",
    ["reads.lua"] = "return function(s) s:measure({ { N = s.options.t1 or 1 } }) end",
  })
  local module = t.results({ { 8 }, { 4 }, { 2 }, { 1 } })
  local function compare(...)
    local strategies = ("%s/declares.lua,%s/reads.lua,random,model"):format(folder, folder)
    return t.recipe("compare_strategies", { module, "--strategy", strategies, "--at", 4, "--seeds", 2, ... })
  end
  local run = compare("--set", "t0=2", "--set", "t1=3", "--set", "batch=1")
  t.assertEquals({ run.code, t.each(run.report.rows, "after_4") }, { 0, { 0.25, 0.5, 1, 1 } })
  for cause, setting in pairs({
    ["no strategy has the setting 't2'; choose from batch, count, patience, t0, t1"] = "t2=1",
    ["--set batch must be a whole number from 1"] = "batch=0",
  }) do
    run = compare("--set", setting)
    t.contains(run.stderr, cause)
    t.assertEquals(run.code, 2)
  end
end)
