-- The finish, and goals other than time.
local files = require("kscript.base.files")
local t = require("support")
local util = require("kscript.base.util")

--- The tune recipe, with some Lua before its runner is made, or before the line that starts as `line` does.
local function tune_after(code, line)
  local text = files.read("recipes/tune.lua"):gsub("\n" .. (line or "local runner"), function(found)
    return "\n" .. code .. found
  end)
  return t.folder({ ["mine.lua"] = text }) .. "/mine.lua"
end

local function outcomes(run)
  return util.map(run.report.kernels, function(kernel)
    return ("%s %s"):format(kernel.finish.outcome, kernel.best and kernel.best.N)
  end)
end

t.test("the default stays unless it is beaten, and the total is weighted by calls", function()
  local run = t.recipe("tune", { t.results(
    { { 10 }, { 5 }, calls = 3 }, { { 10 }, { 9.9 } }, { { 10 }, { 20 } }, { { false }, { 7 } }
  ) })
  t.assertEquals(outcomes(run), { "better 2", "tie 1", "default 1", "better 2" })
  t.assertStrContains(run.stdout, "key1 +3 +2 +N=1 +10.00 +N=2 +5.00 +2.000x +better", true)
  t.contains(run.stdout, "3 of 4 kernels, weighted by calls: 50.00 us by default, 35.00 us with the picks, 1.429x")
end)

t.device_test("finalists are timed again with the default, outside the budget, and wrong ones never win", function(env)
  local run = t.recipe("tune", { t.pauses("{ 400, 100, 800, 200, 50 }", "c.N"), "--strategy=exhaustive", "--budget=4",
    "--finalists=2", "--rounds=5" }, env)
  local finish = run.kernel.finish
  t.assertEquals({ outcomes(run), #run.results, finish.rounds }, { { "better 100" }, 4, 5 })
  t.assertEquals(util.map(finish.results, function(r) return r.config.N end), { 400, 100, 200 })
  t.assertTrue(finish.results[1].samples >= 5 * 12)
  t.assertAlmostEquals(finish.speedup, 4, 0.3)
  run = t.recipe("tune", { t.module(t.twice({ t.RIGHT, t.FIRST_HALF, t.TRAP })) }, env)
  t.assertEquals({ run.kernel.best, #run.kernel.finish.results, run.code }, { { MODE = 0 }, 1, 0 })
end)

t.device_test("a default that is the fastest, or as fast, is kept", function(env)
  t.assertEquals(outcomes(t.recipe("tune", { t.pauses("{ 50, 100, 200 }", "c.N") }, env)), { "default 50" })
  local twins = t.recipe("tune", { t.pauses("{ 1, 2 }", "20 - c.N / 1000"), "--rounds=25" }, env)
  t.assertEquals(outcomes(twins), { "tie 1" })
end)

t.device_test("a config that was lucky in the search loses in the finish", function(env)
  local lucky = tune_after([[
    local seen
    opts.runner.objective = function(r)
      if r.config.N == 300 and not seen then seen = true return 1 end
      return r.time_us
    end]])
  local run = t.recipe(lucky, { t.pauses("{ 200, 300, 100 }", "c.N") }, env)
  t.assertEquals(outcomes(run), { "better 100" })
end)

t.test("rounds that disagree are flagged as noisy", function()
  t.lua(([[
    local kernel, runner = ks.open(%q)[1], ks.runner()
    local session = runner.inner:session(kernel)
    local time_interleaved = session.time_interleaved
    function session.time_interleaved(...)
      local rounds = time_interleaved(...)
      for i, r in ipairs(rounds[1]) do
        rounds[1][i] = require("kscript.base.util").merge(r, { time_us = 10 * i, flags = {} })
      end
      return rounds
    end
    local verdict = runner:finish(kernel)
    t.assertEquals({ verdict.pick_us, verdict.result.flags[1] }, { 50, "noisy" })
    t.assertStrContains(ks.footnotes(runner, { kernel }), "noisy: ")
    runner:close()]]):format(t.pauses("{ 10 }", "c.N")), t.standin())
end)

t.device_test("each shape has its own pick, and they all tune at once", function(env)
  local recipe = tune_after("kernels = { kernels[1]:at({ n = 1 }), kernels[1]:at({ n = 3 }) }", "ks.tune")
  local module = t.pauses("{ 2, 1, 3 }", "50 + 100 * math.abs(c.N - s.n)", "{ n = 2 }")
  local strategy = t.folder({ ["s.lua"] = [[return function(search)
    io.stderr:write("<") search:measure({ search.start }) io.stderr:write(">") search:measure(search.space:list())
  end]] }) .. "/s.lua"
  local run = t.recipe(recipe, { module, "--strategy", strategy }, env)
  t.assertEquals({ outcomes(run), run.stderr }, { { "better 1", "better 3" }, "<<>>" })
end)

t.test("an objective drives the search, the finish and the export", function()
  local module = t.results({ { 10, regs = 40 }, { 5, regs = 200 }, { 12, regs = 20 }, { 1, regs = 255 } })
  local recipe = tune_after([[opts.runner.objective = function(r)
    return r.regs == 255 and math.huge or r.time_us * r.regs
  end]])
  local folder = t.folder()
  t.run({ recipe, module, "--json", folder .. "/r.json" })
  local run = t.read_report({}, folder .. "/r.json")
  t.assertEquals({ outcomes(run), run.results[1].score }, { { "better 3" }, 400 })
  t.run({ "export", folder .. "/r.json", "--out", folder .. "/p.h" })
  t.contains(files.read(folder .. "/p.h"), "#define K1_N 3\n")
end)

t.test("a mistake in an objective names its line", function()
  for cause, body in pairs({ ["a score must be a number"] = "return 0 / 0", ["attempt to"] = "return r.x + 1" }) do
    local run = t.recipe(tune_after("opts.runner.objective = function(r) " .. body .. " end"), { t.results({ { 1 } }) })
    t.assertStrContains(run.stderr, "mine%.lua:%d+: " .. cause, true)
    t.assertEquals(run.code, 2)
  end
end)

t.device_test("a filter keeps configs from the GPU, and a default it rules out is only the yardstick", function(env)
  local recipe = tune_after("opts.runner.filter = function(facts) return facts.regs > 0 and facts.config.MODE > 2 end")
  local run = t.recipe(recipe, { t.module(t.twice({ t.RIGHT, t.HANG, t.ALSO_RIGHT })), "--strategy=exhaustive" }, env)
  t.expect(run, { "ok", "compiled", "ok" })
  t.assertEquals({ run.results[2].flags, run.kernel.best }, { { "filtered" }, { MODE = t.ALSO_RIGHT } })
  t.assertNotNil(run.kernel.finish.default_us)
end)

t.test("kernels with the same code share the pick with the least total time, and keep their order", function()
  local same = { fingerprint = "f" }
  local run = t.recipe("tune", { t.results(
    { { 10 }, { 2 }, { 6 }, meta = same }, { { 3 }, { 1 } }, { { 10 }, { 12 }, { 9 }, meta = same, calls = 2 }
  ) })
  t.assertEquals(outcomes(run), { "better 3", "better 2", "better 3" })
end)

t.device_test("--bitwise rejects a sum in another order, which tolerance accepts", function(env)
  local module = t.module([[name = "sum_rows", params = { BACKWARDS = { 0, 1 }, BLOCK = { 32, 64 } }, defines = {},
    args = function() return { ks.output("f32", { 64 }), ks.input("f32", { 64, 500 }, { fill = { 0, 1 } }) } end,
    launch = function(c, _, _, a)
      return { grid = 1, block = c.BLOCK, args = { a[1], a[2], ks.i32(64), ks.i32(500), ks.i32(c.BACKWARDS) } }
    end,]])
  t.expect(t.sweep(module, env), { "ok", "ok", "ok", "ok" })
  local run = t.recipe("tune", { module, "--strategy=exhaustive", "--bitwise" }, env)
  t.expect(run, { "ok", "ok", "wrong_result", "wrong_result" })
  t.contains(run.results[3].message, "to the bit")
  t.contains(t.recipe("tune", { t.results({ { 1 } }), "--bitwise" }).stderr, "a recording holds none")
end)

t.test("tuning without a GPU says so, and --compile-only picks nothing", function()
  local module = t.module(t.twice({ t.RIGHT, t.ALSO_RIGHT }))
  local run = t.recipe("tune", { module }, { CUDA_VISIBLE_DEVICES = "" })
  t.contains(run.stderr, "--compile-only")
  t.assertEquals(run.code, 1)
  run = t.expect(t.recipe("tune", { module, "--compile-only", "--arch=sm_90" }), { "compiled" })
  t.assertEquals({ outcomes(run), run.code }, { { "not run nil" }, 0 })
end)
