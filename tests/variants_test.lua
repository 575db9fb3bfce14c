local t = require("support")

local function pauses(more, shape)
  return t.module(([[name = "job", entry = "pause_for", defines = {}, args = function() return {} end, shape = %s,
    bytes = function(s) return 1000 * s.n end, flops = function(s) return 1e6 * s.n end,
    variants = {
      { name = "mine", params = { US = { 800, 200 } },
        launch = function(c, s) return { grid = 1, block = 1, args = { ks.i64(1000 * c.US * s.n) } } end },
      { name = "library", launch = function(_, s) return { grid = 1, block = 1, args = { ks.i64(400000 * s.n) } } end },
    }, %s]]):format(shape or "{ n = 1 }", more))
end

local function twice(more)
  return t.module(([[name = "job", entry = "twice", defines = {},
    args = function() return { ks.output("f32", { 4096 }), ks.input("f32", { 4096 }), ks.i32(4096) } end,
    launch = function(c, _, _, a) return { grid = 4, block = 64, args = { a[1], a[2], a[3], ks.i32(c.MODE) } } end,
    variants = {
      { name = "wrong", params = { MODE = { %d } } },
      { name = "right", params = { MODE = { %d, %d } } },
    }, %s]]):format(t.ONE_OFF, t.RIGHT, t.ALSO_RIGHT, more))
end

t.device_test("each table shows a variant as a share of the baseline at the same shape", function(env)
  local folder = pauses('baseline = "library"', "{ n = { 1, 2 } }")
  env = t.fresh(env)
  for recipe, share in pairs({ sweep_configs = 2, tune = 2, bench_kernels = 0.5 }) do
    local run = t.recipe(recipe, { folder }, env)
    t.assertEquals(t.each(run.report.kernels, "name"), { "job/mine", "job/mine", "job/library", "job/library" })
    for i, kernel in ipairs(run.report.kernels) do
      t.assertAlmostEquals(kernel.of_baseline, i <= 2 and share or 1, 0.03)
    end
    t.contains(run.stdout, "of baseline", "100.0%")
    t.assertNotStrContains(run.stdout, "total of")
    t.contains(t.sweep(run.path).stdout, "of baseline", "100.0%")
  end
end)

t.test("choosing a variant keeps its baseline, which is the first unless one is named", function()
  local function names(more, match)
    return t.each(t.compile(pauses(more), nil, "--kernel", match).report.kernels, "name")
  end
  t.assertEquals(names('baseline = "library"', "mine"), { "job/mine", "job/library" })
  t.assertEquals(names('baseline = "library"', "library"), { "job/library" })
  t.assertEquals(names("", "library"), { "job/mine", "job/library" })
  t.assertEquals(names('reference = "library"', "library"), { "job/library" })
end)

t.device_test("variants are checked against the baseline, or against the reference", function(env)
  local function statuses(more)
    local kernels = t.sweep(twice(more), env).report.kernels
    return { kernels[1].results[1].status, kernels[2].results[1].status, kernels[2].results[2].status }
  end
  t.assertEquals(statuses('baseline = "right"'), { "wrong_result", "ok", "ok" })
  t.assertEquals(statuses('baseline = "wrong", reference = "right"'), { "wrong_result", "ok", "ok" })
  t.assertEquals(statuses(""), { "ok", "wrong_result", "wrong_result" })
  local by_function = "reference = function(_, a) for i = 0, 4095 do a[1]:set(i, 2 * a[2]:get(i)) end end"
  t.assertEquals(statuses(by_function), { "wrong_result", "ok", "ok" })
end)

t.test("mistakes in variants name their cause", function()
  for more, cause in pairs({
    ['baseline = "libary"'] = "there is no variant 'libary'",
    ['reference = "libary"'] = "there is no variant 'libary'",
    ["variants = {}"] = "variants must be a list",
    ['variants = { { name = "a" } }'] = "the kernel has no launch",
    ['variants = { { name = "a", shape = {} } }'] = "shape",
    ['variants = { { name = "a" }, { name = "a" } }'] = "two variants are named a",
    ["variants = { {} }"] = "each variant needs a name",
  }) do
    local run = t.compile(pauses(more))
    t.assertEquals(run.code, 2)
    t.contains(run.stderr, "module.lua:", cause)
  end
  t.contains(t.compile(t.module(t.twice({ t.RIGHT }, 'baseline = "a"'))).stderr, "this has none")
end)

t.test_once("the page plots each variant's time against the size, and a roofline", function()
  local folder = pauses('baseline = "library"', '{ n = { 4, 1, 2 }, kind = { "a", "b" } }')
  local page, run = t.page("sweep_configs", { folder }, t.fresh(t.standin()))
  local seen = t.look(page)
  for line, us in pairs({ ["mine kind=a"] = 200, ["library kind=b"] = 400 }) do
    local points = seen.plots["Variants of job"][line]
    t.assertEquals(t.each(points, 1), { 1, 2, 4 })
    t.assertAlmostEquals(points[3][2], 4 * us, 10)
  end
  t.contains(seen.text, "of baseline, %", "compiled by nvrtc")
  local roofline, ceiling = seen.plots.Roofline, run.kernel.ceiling
  t.assertEquals(#roofline.kernels, 12)
  t.assertAlmostEquals(roofline.kernels[1][1], 1000, 0.001)
  local foot, ridge, top = table.unpack(roofline[ceiling.unit .. " roof"])
  local largest = run.report.floor_curve[#run.report.floor_curve]
  t.assertAlmostEquals({ 1000 * foot[2] / foot[1], ridge[2], top[2] },
    { largest.gbps, ceiling.tflops, ceiling.tflops }, 0.1)
end)
