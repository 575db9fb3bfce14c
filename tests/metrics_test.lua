local files = require("kscript.base.files")
local json = require("kscript.json")
local ks = require("kscript")
local t = require("support")
local util = require("kscript.base.util")

--- A metric whose `cost` falls as the time rises, so that ranking by it turns the order round.
local CONTRARY = [[return {
  fields = { { name = "cost", title = "the <cost>", format = "%.2f" }, { name = "threads", format = "%d" } },
  measure = function(launch)
    return { cost = 1e6 / launch.time_us, threads = launch.steps[1].block[1] }
  end,
}]]

local function metric_file(text)
  return t.folder({ ["m,1.lua"] = text }) .. "/m,1.lua"
end

local function pauses()
  return t.pauses("{ 400, 200, 800 }", "c.N")
end

local function tune(module, env, ...)
  return t.recipe("tune", { module, "--strategy=exhaustive", "--rounds=3", ... }, env)
end

t.device_test("a user's metric shows in the table, the JSON, the CSV, T4 and the store", function(base)
  local env, folder = t.fresh(base), t.folder()
  local run = t.sweep(pauses(), env, "--measure", metric_file(CONTRARY), "--csv", folder .. "/r.csv", "--t4",
    folder .. "/t4.json")
  t.expect(run, { "ok", "ok", "ok" })
  local first = run.results[1]
  t.assertAlmostEquals(first.cost, 1e6 / first.time_us, 1e-6)
  t.assertStrContains(run.stdout, "the <cost> +threads", true)
  t.contains(run.stdout, ("%.2f        1"):format(first.cost))
  t.assertEquals(t.each(run.kernel.fields, "name"), { "cost", "threads" })
  t.contains(files.read(folder .. "/r.csv"), "timer,flags,message,cost,threads\n", "," .. first.cost .. ",1\n")
  local measurements = json.decode(files.read(folder .. "/t4.json")).results[1].measurements
  t.assertEquals(measurements[#measurements - 1], { name = "cost", value = first.cost, unit = "" })

  t.assertEquals(t.run({ "store", "export", folder .. "/all.json" }, env).code, 0)
  local replayed = t.sweep(folder .. "/all.json")
  t.contains(replayed.stdout, "the <cost>", ("%.2f"):format(first.cost))
end)

t.test_once("the page has a column for each field, whose title stays text", function()
  local seen = t.look((t.page("sweep_configs", { pauses(), "--measure", metric_file(CONTRARY) }, t.fresh(t.standin()))))
  t.contains(json.encode(seen), "the <cost>", "2500.00")
end)

t.device_test("--objective tunes for a metric's field, and the store then has it all", function(base)
  local env, module, metric = t.fresh(base), pauses(), metric_file(CONTRARY)
  t.assertEquals(tune(module, env).kernel.best, { N = 200 })
  local run = tune(module, env, "--measure", metric, "--objective=cost")
  t.assertEquals({ run.kernel.best, run.kernel.finish.outcome }, { { N = 800 }, "better" })
  t.assertEquals(run.report.objective, "cost")
  t.assertEquals(t.each(run.results, "origin"), { "measured", "measured", "measured" })
  t.contains(run.stdout, "default the <cost>  pick the <cost>", "ranked by cost")

  local moved = metric_file(CONTRARY)
  local again = tune(module, env, "--measure", moved, "--objective=cost", "--store-only")
  t.assertEquals({ again.code, again.report.measured, again.kernel.best }, { 0, 0, { N = 800 } })
  t.assertEquals(t.each(again.results, "cost"), t.each(run.results, "cost"))
  t.assertEquals(tune(module, env).report.measured, 0)
  t.assertEquals(tune(module, env, "--measure", metric_file(CONTRARY .. "\n-- edited"), "--store-only").code, 1)

  local replayed = tune(run.path, nil, "--objective=cost")
  t.assertEquals(replayed.kernel.best, { N = 800 })
  t.contains(t.export(run.path, "p.h").text, "_N 800")
  t.contains(t.export(run.path, "p.h", "--objective=time").text, "_N 200")
  t.assertEquals(t.recipe("report", { run.path }).kernel.best, { N = 800 })
  t.assertEquals(t.recipe("report", { run.path, "--objective=time" }).kernel.best, { N = 200 })
end)

t.test("picking again by --objective warns that a recorded dispatch table is left out", function()
  local module = t.pauses("{ 1, 2 }", "c.N == 1 and 40 + s.rows or 300", "{ rows = { min = 1, max = 1024 } }")
  local profiled = t.recipe("profile_graph", { module, "--dynamic=hints", "--rounds=3" }, t.fresh(t.standin()))
  local folder = t.folder()
  for name, args in pairs({ report = { profiled.path }, export = { profiled.path, "--out", folder .. "/p.h" } }) do
    local kept = t.recipe(name, args)
    t.assertEquals(kept.kernel.dispatch, profiled.kernel.dispatch, name)
    t.assertNotStrContains(kept.stderr, "dispatch table")
    table.insert(args, "--objective=time")
    local again = t.recipe(name, args)
    t.assertNil(again.kernel.dispatch, name)
    t.contains(again.stderr, "the dispatch table is left out")
  end
end)

t.test("the final rounds measure a metric only if it can decide them", function()
  local counting = metric_file([[local calls = 0
    return { fields = { { name = "calls_so_far", over_rounds = "max" } },
      measure = function() calls = calls + 1 return { calls_so_far = calls } end }]])
  local function most(...)
    local run = tune(pauses(), t.fresh(t.standin()), "--measure", counting, ...)
    return math.max(table.unpack(t.each(run.kernel.finish.results, "calls_so_far")))
  end
  t.assertEquals({ most(), most("--objective=time"), most("--objective=calls_so_far") }, { 3, 3, 3 + 3 * 3 })
end)

t.test("a derived metric needs no GPU, and a field can be better when higher", function()
  local derived = metric_file([[return {
    fields = { { name = "busy_regs", higher_is_better = true } },
    derive = function(result, kernel) return { busy_regs = result.regs * kernel.calls } end }]])
  local results = t.results({ { 5, regs = 8 }, { 9, regs = 32 }, { false }, { 2, regs = 16 }, calls = 2 })
  local run = tune(results, nil, "--measure", derived, "--objective=busy_regs")
  t.assertEquals({ run.kernel.best, t.each(run.results, "busy_regs") }, { { N = 2 }, { 16, 64, false, 32 } })
  t.assertEquals(tune(run.path, nil, "--objective=busy_regs").kernel.best, { N = 2 })
  t.assertEquals(tune(results, nil, "--objective=regs").kernel.best, { N = 1 })
  t.contains(tune(results, nil, "--objective=regs").stdout, "default regs  pick regs")
  t.assertEquals(tune(t.results({ { 5 }, { 2 }, bytes = 1e6 }), nil, "--objective=gbps").kernel.best, { N = 2 })
end)

t.test("a metric's file is read as people save it", function()
  local saved = metric_file("\xEF\xBB\xBF" .. CONTRARY:gsub("\n", "\r\n"))
  t.assertEquals(t.sweep(pauses(), t.fresh(t.standin()), "--measure", saved).results[1].cost, 2500)
end)

t.test("a metric that is declared wrongly is refused before anything is read", function()
  local measure = "measure = function() end"
  for cause, text in pairs({
    ["must end with return"] = "",
    ["m,1.lua:1: "] = "return {",
    ["did you mean 'measure'"] = "return { mesure = 1 }",
    ["needs a list of fields"] = "return { " .. measure .. " }",
    ["either measure or derive"] = "return { fields = { { name = 'a' } } }",
    ["a field is a table"] = "return { fields = { 'a' }, " .. measure .. " }",
    ["a name of letters"] = "return { fields = { { name = 'a b' } }, " .. measure .. " }",
    ["has 'time_us' already"] = "return { fields = { { name = 'time_us' } }, " .. measure .. " }",
    ["has 'score' already"] = "return { fields = { { name = 'score' } }, " .. measure .. " }",
    ["has 'a' already"] = "return { fields = { { name = 'a' }, { name = 'a' } }, " .. measure .. " }",
    ["must show one number"] = "return { fields = { { name = 'a', format = '%s %s' } }, " .. measure .. " }",
    ["one of max, mean"] = "return { fields = { { name = 'a', over_rounds = 'best' } }, " .. measure .. " }",
    ["the key 'unit'"] = "return { fields = { { name = 'a', unit = 'W' } }, " .. measure .. " }",
  }) do
    local run = t.run({ "tune", "absent", "--measure", metric_file(text) })
    t.contains(run.stderr, cause)
    t.assertEquals(run.code, 2, cause)
  end
  t.contains(t.run({ "tune", "absent", "--measure=enrgy" }).stderr, "did you mean 'energy'")
  t.contains(t.compile(pauses(), nil, "--measure=energy").stderr, "--measure and --compile-only cannot go together")
  local path = metric_file(CONTRARY)
  t.contains(t.run({ "tune", "absent", "--measure", path, "--csv", path }).stderr, "which this run reads")
end)

t.test("a metric that fails is named, and no config is blamed for it", function()
  for cause, body in pairs({
    ["m,1.lua:2: attempt to"] = "return launch.absent.field",
    ["must return a table"] = "return 3",
    ["returned 'b', which is not among"] = "return { b = 1 }",
    ["must be a finite number"] = "return { a = 0 / 0 }",
    ["m,1.lua:2: launch:repeat_for takes"] = "launch:repeat_for()",
  }) do
    local env = t.fresh(t.standin())
    local metric = metric_file("return { fields = { { name = 'a' } }, measure = function(launch)\n" .. body .. " end }")
    local run = t.sweep(pauses(), env, "--measure", metric)
    t.contains(run.stderr, cause)
    t.assertEquals({ run.code, run.results }, { 2, {} }, cause)
    t.contains(t.run({ "store" }, env).stdout, "0 measurements")
  end
end)

t.test("a metric that never returns runs into --timeout", function()
  local stuck = metric_file("return { fields = { { name = 'a' } }, measure = function() while true do end end }")
  local run = t.sweep(t.pauses("{ 20 }", "c.N"), t.fresh(t.standin()), "--measure", stuck, "--timeout=2")
  t.expect(run, { "timeout" })
  t.contains(run.results[1].message, "still measuring a metric after 2 s")
end)

t.test("an objective that the results lack is an error", function()
  local results = t.results({ { 5 }, { 2 } })
  for objective, cause in pairs({
    rgs = "no field 'rgs'; did you mean 'regs'",
    interval_us = "no field 'interval_us'",
    tflops = "the results of k1 have no tflops",
    energy = "the results of k1 have no energy_uj",
  }) do
    local run = tune(results, nil, "--objective", objective)
    t.contains(run.stderr, cause)
    t.assertEquals(run.code, 2, cause)
  end
  local run = t.sweep(results, nil, "--measure=energy")
  t.assertEquals(run.code, 0)
  t.contains(run.stderr, "energy was not measured")
end)

t.test("a results file cannot declare a field that is not one", function()
  for cause, kernel in pairs({
    ["has 'config' already"] = { { 5 }, fields = { { name = "config" } } },
    ["must show one number"] = { { 5 }, fields = { { name = "a", format = "%q" } } },
    ["not a list"] = { { 5 }, fields = "a" },
    ["'a' is missing or damaged"] = { { 5, a = "high" }, fields = { { name = "a" } } },
  }) do
    t.fails(cause, ks.open, t.results(kernel))
  end
end)

t.device_test("repeat_for counts the calls that it makes, and puts back what they change", function(env)
  local metric = metric_file([[return { fields = { { name = "period_us" }, { name = "watched" } },
    measure = function(launch)
      local watched = 0
      local calls, seconds = launch:repeat_for(0.1, function() watched = watched + 1 end)
      return { period_us = 1e6 * seconds / calls, watched = watched }
    end }]])
  local paused = t.sweep(t.pauses("{ 500 }", "c.N"), env, "--measure", metric).results[1]
  t.assertTrue(paused.period_us >= 500 and paused.watched > 0, paused.period_us)
  if not env.KSCRIPT_CUDA then t.assertAlmostEquals(paused.period_us, 500, 10) end
  t.assertNil(util.find(paused.flags, "with_resets"))

  local in_place = t.module([[name = "twice", params = { MODE = { 0, 11 } }, defines = {},
    args = function() return { ks.inout("f32", { 4096 }), ks.i32(4096) } end,
    launch = function(c, _, _, a) return { grid = 4, block = 64, args = { a[1], a[1], a[2], ks.i32(c.MODE) } } end]])
  local run = t.expect(tune(in_place, t.fresh(env), "--measure", metric), { "ok", "ok" })
  t.assertNotNil(util.find(run.kernel.finish.results[1].flags, "with_resets"))
  t.contains(run.stdout, "with_resets: ")
end)

t.test("repeat_for ends once its watch returns true, and calls it no more", function()
  local metric = metric_file([[return { fields = { { name = "watched" } },
    measure = function(launch)
      local watched = 0
      launch:repeat_for(1e6, function() watched = watched + 1; return watched >= 3 end)
      return { watched = watched }
    end }]])
  local run = t.sweep(t.pauses("{ 500 }", "c.N"), t.fresh(t.standin()), "--measure", metric)
  t.assertEquals(run.results[1].watched, 3)
end)

t.device_test("--measure counters gives each config the usual counters", function(env)
  if not env.KSCRIPT_CUDA and t.program:find("sanitized$") then t.skip("the sanitizers refuse CUPTI's profiler") end
  local run = t.sweep(t.module(t.twice({ t.RIGHT, t.ZEROS, t.ALSO_RIGHT })), env, "--measure=counters")
  t.expect(run, { "ok", "wrong_result", "ok" })
  t.assertTrue(run.results[3].occupancy > 0 and run.results[3].dram_read_bytes > 0)
  t.assertNil(run.results[2].occupancy)
end)

t.test("energy is the power times a call's time, though reading the counter disturbs it", function()
  local run = t.sweep(t.pauses("{ 2000 }", "c.N"), t.fresh(t.standin({ STANDIN_WATTS = 300 })), "--measure=energy")
  local r = run.results[1]
  t.assertAlmostEquals(r.power_w, 300, 60)
  t.assertTrue(r.energy_uj >= r.power_w * 2000, r.energy_uj)
  t.assertStrContains(run.stdout, "energy uJ +power W", true)
end)

t.test("power is taken over a longer span if the counter's steps are uneven", function()
  local env = t.fresh(t.standin({ STANDIN_WATTS = 300, STANDIN_SWING_WATTS = 150 }))
  local run = t.sweep(t.pauses("{ 2000 }", "c.N"), env, "--measure=energy")
  t.assertAlmostEquals(run.results[1].power_w, 300, 30)
end)

t.test("a GPU whose energy cannot be read says why, and the run fails", function()
  for cause, settings in pairs({
    ["Not Supported, from nvmlDeviceGetTotalEnergyConsumption"] = { STANDIN_WATTS = 0 },
    ["this is a MIG instance"] = { STANDIN_MIG_PROCESSES = 1 },
    ["did not advance"] = { STANDIN_STUCK_COUNTER = 1 },
  }) do
    local run = tune(pauses(), t.fresh(t.standin(settings)), "--objective=energy_uj")
    t.contains(run.stderr, "cannot measure energy: ", cause)
    t.assertEquals({ run.code, run.results }, { 1, {} }, cause)
  end
end)

t.gpu_test("tuning the matmul for energy picks a config that uses less than the default", function(env)
  local args = { "examples/matmul", "--objective=energy", "--budget=4", "--finalists=1", "--rounds=3" }
  local run = t.recipe("tune", args, t.fresh(env))
  local default, pick = table.unpack(run.kernel.finish.results)
  t.assertEquals({ run.kernel.finish.outcome, run.kernel.best }, { "better", pick.config })
  t.assertTrue(pick.energy_uj < default.energy_uj and pick.power_w > 30 and pick.power_w < 1500)
  t.assertAlmostEquals(pick.energy_uj / (pick.power_w * pick.time_us), 1, 0.25)
end)

t.test("the REPL shows what --measure adds", function()
  local run = t.repl("time()\nsweep()", { pauses(), "--measure", metric_file(CONTRARY) }, t.fresh(t.standin()))
  t.contains(run.stdout, "cost=2500 threads=1", "cost=5000 threads=1")
end)

t.test_once("only its own file and its primitive name energy", function()
  local naming = t.shell("grep -rliE 'energy|power_w' lua core recipes page editor scripts/bridge | sort").stdout
  t.assertEquals(naming, "core/bind/device.c\nlua/kscript/metrics/energy.lua\n")
end)
