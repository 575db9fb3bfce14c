local t = require("support")

t.device_test("each way of going wrong is named", function(env)
  local modes = { t.RIGHT, t.ONE_OFF, t.FIRST_HALF, t.PAST_END, t.BEFORE_START, t.CHANGE_INPUT, t.NANS, t.ALSO_RIGHT }
  local wrong = "wrong_result"
  local run = t.expect(t.sweep(t.module(t.twice(modes)), env), { "ok", wrong, wrong, wrong, wrong, wrong, wrong, "ok" })
  t.contains(run.results[2].message, "argument 1: 1 of 4096 elements differ; [4095] is")
  t.contains(run.results[3].message, "2048 of 4096 elements were never written")
  t.contains(run.results[4].message, "past the end of argument 1")
  t.contains(run.results[5].message, "before the start of argument 1")
  t.contains(run.results[6].message, "changed argument 2, which is an input")
  t.assertNil(run.results[2].time_us)
  t.assertEquals({ run.code, run.kernel.check }, { 0, "default" })
end)

t.device_test("two configs that each write half of the output are both rejected", function(env)
  local run = t.expect(
    t.sweep(t.module(t.twice({ t.FIRST_HALF, t.SECOND_HALF })), env), { "wrong_result", "wrong_result" }
  )
  t.assertEquals(run.code, 1)
  t.assertNil(run.kernel.best)
end)

t.device_test("when the default fails, the next config is the baseline, and the output says so", function(env)
  local run = t.sweep(t.module(t.twice({ t.TRAP, t.FIRST_HALF, t.RIGHT, t.ONE_OFF })), env)
  t.expect(run, { "crash", "wrong_result", "ok", "wrong_result" })
  t.contains(run.stdout, "the default config failed, so outputs are checked against MODE=0")
end)

t.device_test("zeros do not pass for values near 1e-6", function(env)
  local module = t.module(t.twice({ t.RIGHT, t.ZEROS }, "", "{ fill = { 0.4e-6, 0.6e-6 } }"))
  t.expect(t.sweep(module, env), { "ok", "wrong_result" })
end)

local SUM = [[
  name = "sum_rows", params = { BACKWARDS = { 0, 1 } }, defines = {},
  args = function() return { ks.output("f32", { 64 }), ks.input("f32", { 64, 4096 }) } end,
  launch = function(c, _, _, a)
    return { grid = 1, block = 64, args = { a[1], a[2], ks.i32(64), ks.i32(4096), ks.i32(c.BACKWARDS) } }
  end,]]

t.device_test("a sum in another order passes, unless the module asks for equality", function(env)
  t.expect(t.sweep(t.module(SUM), env), { "ok", "ok" })
  t.expect(t.sweep(t.module(SUM .. "tolerance = { [1] = { rtol = 0 } },"), env), { "ok", "wrong_result" })
end)

t.device_test("a share of mismatches can be allowed, but never unwritten elements", function(env)
  local module = t.module(t.twice({ t.RIGHT, t.ONE_OFF, t.ZEROS, t.FIRST_HALF }, "tolerance = { mismatches = 0.6 },"))
  t.expect(t.sweep(module, env), { "ok", "ok", "wrong_result", "wrong_result" })
end)

local function root(skips, input_options, always_nan)
  return t.module(([[
    name = "root", params = { SKIP = { %s } }, defines = {},
    args = function() return { ks.output("f32", { 1000 }), ks.input("f32", { 1000 }, %s) } end,
    launch = function(c, _, _, a)
      return { grid = 2, block = 64, args = { a[1], a[2], ks.i32(1000), ks.i32(c.SKIP), ks.i32(%d) } }
    end,]]):format(skips, input_options, always_nan or 0))
end

t.device_test("a few NaNs and infinities match, and an unwritten element does not pass as NaN", function(env)
  local fill = "{ fill = function(i) return i == 5 and -1 or i == 6 and math.huge or i + 1 end }"
  local run = t.expect(t.sweep(root("-1, -2, 5", fill), env), { "ok", "ok", "wrong_result" })
  t.contains(run.results[3].message, "1 of 1000 elements were never written")
  t.assertEquals(run.kernel.check, "default")
end)

t.device_test("mostly NaN output is refilled with positive inputs, and is weak if that does not help", function(env)
  local run = t.expect(t.sweep(root("-1", "nil"), env), { "ok" })
  t.contains(run.stdout, "the inputs are positive")
  t.assertEquals(run.kernel.check, "default")
  run = t.expect(t.sweep(root("-1", "nil", 1), env), { "ok" })
  t.assertEquals(run.kernel.check, "weak")
  t.contains(run.stderr, "100% NaN")
end)

local SCALED = [[
  name = "scaled", launch = function() return { grid = 1, block = 64 } end,
  args = function()
    return { ks.output("f32", { 100 }), ks.input("f32", { 100 }), ks.i32(100), k = ks.input("f32", { 2 }) }
  end,]]

t.device_test("a __constant__ left unset gives a warning", function(env)
  local run = t.expect(t.sweep(t.module(SCALED), env), { "ok" })
  t.contains(run.stderr, "warning", "all zero", "__constant__")
  t.assertEquals(run.kernel.check, "weak")
end)

t.device_test("a Lua reference sees the GPU's inputs, and constants are set from them", function(env)
  local reference = [[constants = { factors = "k" },
    reference = function(_, a)
      for i = 0, a[3] - 1 do a[1]:set(i, a[2]:get(i) * a.k:get((i + %d) %% 2)) end
    end,]]
  t.assertEquals(t.expect(t.sweep(t.module(SCALED .. reference:format(0)), env), { "ok" }).kernel.check, "reference")
  t.expect(t.sweep(t.module(SCALED .. reference:format(1)), env), { "wrong_result" })
end)

t.device_test("inputs and references can be .npy files", function(env)
  local x, y = {}, {}
  for i = 1, 4096 do
    x[i], y[i] = ("<f"):pack(i / 8), ("<d"):pack(i / 4)
  end
  local module = t.module(t.twice({ t.ONE_OFF, t.RIGHT }, 'reference = "y.npy",', '{ fill = "x.npy" }'),
    { ["x.npy"] = t.npy("<f4", { 4096 }, table.concat(x)), ["y.npy"] = t.npy("<f8", { 4096 }, table.concat(y)) })
  t.expect(t.sweep(module, env), { "wrong_result", "ok" })
end)

t.device_test("a reference kernel overrules the default, and its own failure is the module's mistake", function(env)
  local reference = [[reference = { entry = "twice", launch = function(_, _, _, a)
    return { grid = 1, block = 32, args = { a[1], a[2], a[3], ks.i32(%d) } }
  end },]]
  t.expect(t.sweep(t.module(t.twice({ t.ONE_OFF, t.RIGHT }, reference:format(t.RIGHT))), env), { "wrong_result", "ok" })
  local run = t.sweep(t.module(t.twice({ t.RIGHT }, reference:format(t.TRAP))), env)
  t.assertEquals(run.code, 2)
  t.contains(run.stderr, "module.lua:7: the reference kernel failed (crash)")
end)

t.device_test("check = false times a wrong kernel, and is labelled", function(env)
  local run = t.expect(t.sweep(t.module(t.twice({ t.RIGHT, t.ZEROS }, "check = false,")), env), { "ok", "ok" })
  t.assertEquals(run.kernel.check, "off")
  t.contains(run.stdout, "NOT checked")
end)

t.device_test("a byte that equals the poison by right is not taken for unwritten", function(env)
  local module = [[name = "every_byte", launch = function() return { grid = 1, block = 64 } end,
    args = function() return { ks.output("u8", { 512 }, %s), ks.i32(%d) } end,]]
  t.expect(t.sweep(t.module(module:format("nil", 512)), env), { "ok" })
  local run = t.expect(t.sweep(t.module(module:format("nil", 511)), env), { "wrong_result" })
  t.contains(run.results[1].message, "1 of 512 elements were never written")
  t.expect(t.sweep(t.module(module:format("{ partial = true }", 511)), env), { "ok" })
end)
