-- The checks that one launch cannot make: of later launches, of hidden reads, and of the default itself.
local t = require("support")

local WRONG = "wrong_result"
local ALWAYS, FIRST_LAUNCH_ONLY, LOSES_NOW_AND_THEN, LOSES_ONCE, KEEPS_OLD_OUTPUT, STRAYS_LATER = 0, 1, 2, 3, 4, 5
local WEIGHED, LARGEST, SMALLEST = 0, 1, 2

--- A module of one kernel, with a config for each list of further arguments. They follow y, x and n.
local function module(entry, variants, more)
  local numbers = {}
  for i = 1, #variants do
    numbers[i] = i
  end
  return t.module(([[
    name = "%s", params = { N = { %s } }, defines = {},
    args = function() return { ks.output("f32", { 256 }), ks.input("f32", { 256 }), ks.i32(256) } end,
    launch = function(c, _, _, a)
      local further = ({ { %s } })[c.N]
      return { grid = 1, block = 64, shared = 256, args = { a[1], a[2], a[3], table.unpack(further) } }
    end,
    %s]]):format(entry, table.concat(numbers, ", "), table.concat(variants, " }, { "), more or ""))
end

local function integers(...)
  return ("ks.i32(%d)"):rep(select("#", ...), ", "):format(...)
end

local RIGHT = integers(ALWAYS, 0)

t.device_test("a config that stops working after some launches is wrong, under every timer and cache", function(env)
  local fickle = module("fickle", { RIGHT, integers(FIRST_LAUNCH_ONLY, 2), integers(FIRST_LAUNCH_ONLY, 16),
    integers(ALWAYS, 1) })
  for _, flags in ipairs({ {}, { "--cache", "hot" }, { "--cache", "dirty" }, { "--timer", "events" } }) do
    local run = t.expect(t.sweep(fickle, env, table.unpack(flags)), { "ok", WRONG, WRONG, "ok" })
    for i = 2, 3 do
      t.contains(run.results[i].message, "a later launch", "argument 1: 256 of 256 elements were not written")
      t.assertNil(run.results[i].time_us)
    end
  end
end)

t.device_test("a race is caught on whichever of the first sixteen launches it loses", function(env)
  local variants, statuses = { RIGHT }, { "ok" }
  for launch = 2, 16 do
    table.insert(variants, integers(LOSES_ONCE, launch))
    table.insert(statuses, WRONG)
  end
  local run = t.expect(t.sweep(module("fickle", variants), env), statuses)
  t.contains(run.results[9].message, "as a race", "1 of 256 elements differ")
end)

t.device_test("a later launch is allowed the same share of mismatches as the first", function(env)
  local racing = module("fickle", { RIGHT, integers(LOSES_NOW_AND_THEN, 3) }, "tolerance = { mismatches = 0.01 },")
  t.expect(t.sweep(racing, env), { "ok", "ok" })
end)

t.device_test("a stray write by a later launch is found, and does not condemn the next config", function(env)
  local run = t.sweep(module("fickle", { RIGHT, integers(STRAYS_LATER, 9), integers(ALWAYS, 1) }), env)
  t.contains(t.expect(run, { "ok", WRONG, "ok" }).results[2].message, "past the end of argument 1")
end)

t.device_test("a config that skips the work when its output is there already is timed doing it", function(env)
  local lazy = module("fickle", { integers(KEEPS_OLD_OUTPUT, 100000) })
  local result = t.expect(t.sweep(lazy, env, "--precision", "0.00001"), { "ok" }).results[1]
  t.assertTrue(result.time_us >= 100, result.time_us)
end)

t.device_test("a default that cannot repeat itself is not what the others are checked against", function(env)
  local run = t.expect(t.sweep(module("fickle", { integers(FIRST_LAUNCH_ONLY, 2), RIGHT }), env), { WRONG, "ok" })
  t.contains(run.stdout, "the default config failed, so outputs are checked against N=2")
end)

t.device_test("a finalist is checked harder, and one that fails is rejected for good", function(env)
  env = t.fresh(env)
  -- Only a finalist has a 25th launch, as N=3 is too slow ever to lead.
  local rare = t.module([[
    name = "fickle", params = { N = { 1, 2, 3 } }, defines = {},
    args = function() return { ks.output("f32", { 256 }), ks.input("f32", { 256 }), ks.i32(256) } end,
    launch = function(c, _, _, a)
      local work = { grid = 1, block = 64, args = { a[1], a[2], a[3], ks.i32(c.N == 3 and 3 or 0), ks.i32(25) } }
      return { { entry = "pause_for", grid = 1, block = 1, args = { ks.i64(c.N * 1000000) } }, work }
    end,]])
  t.lua(([[
    local kernel = ks.open(%q)[1]
    local runner <close> = ks.runner({ precision = 1 })
    for n = 1, 3 do t.assertEquals(runner:measure(kernel, { { N = n } }, { stored = true })[1].status, "ok") end
    local verdict = runner:finish(kernel)
    t.assertEquals({ verdict.pick.N, #verdict.results }, { 1, 2 })
    t.assertEquals(runner:result(kernel, { N = 3 }).status, "wrong_result")]]):format(rare), env)
  local again = t.recipe("tune", { rare, "--strategy", "exhaustive", "--precision", 1, "--cache-only" }, env)
  t.expect(again, { "ok", "ok", WRONG })
end)

t.device_test("the fastest config so far gets more launches than the rest", function(env)
  local late = integers(LOSES_ONCE, 19)
  t.expect(t.sweep(module("fickle", { late }), env, "--precision", 1), { WRONG })
end)

t.device_test("shared memory that was never written spoils a sum, a maximum and a minimum", function(env)
  local variants = { integers(1, WEIGHED), integers(0, WEIGHED), integers(0, LARGEST), integers(0, SMALLEST),
    integers(1, LARGEST) }
  local run = t.expect(t.sweep(module("stale", variants), env), { "ok", WRONG, WRONG, WRONG, "ok" })
  for i = 2, 4 do
    t.contains(run.results[i].message, "reads shared memory before it has written there")
  end
end)

t.device_test("a read just outside an input spoils a sum, a maximum and a minimum", function(env)
  local variants = { integers(1, 0, WEIGHED), integers(1, 1, WEIGHED), integers(1, -1, WEIGHED),
    integers(1, 1, LARGEST), integers(1, 1, SMALLEST), integers(1, 0, LARGEST) }
  local run = t.expect(t.sweep(module("overread", variants), env), { "ok", WRONG, WRONG, WRONG, WRONG, "ok" })
  t.contains(run.results[2].message, "reads outside its buffers", "1 of 256 elements differ")
end)

t.device_test("a default that reads outside is rejected too, though it is all that there is to go by", function(env)
  t.expect(t.sweep(module("overread", { integers(1, 1, WEIGHED), integers(1, 0, WEIGHED) }), env), { WRONG, "ok" })
end)

t.device_test("the gaps of a strided input are outside it", function(env)
  local strided = t.module([[
    name = "overread", params = { BEYOND = { 0, 1 } }, defines = {},
    args = function() return { ks.output("f32", { 99 }), ks.input("f32", { 100 }, { strides = { 2 } }) } end,
    launch = function(c, _, _, a)
      return { grid = 1, block = 64, args = { a[1], a[2], ks.i32(99), ks.i32(2), ks.i32(c.BEYOND), ks.i32(0) } }
    end,]])
  t.contains(t.expect(t.sweep(strided, env), { "ok", WRONG }).results[2].message, "reads outside its buffers")
end)

t.test_once("a write far from its buffer faults, and cannot reach the expected outputs", function()
  local far = module("write_far", { "ks.i64(0)", "ks.i64(-(1 << 29))", "ks.i64(-20000)", "ks.i64(1 << 30)" })
  t.expect(t.sweep(far, t.standin()), { "ok", "crash", "crash", "crash" })
end)

t.test("on a GPU that cannot isolate memory, a write into the copies fails only its own config", function()
  local far = module("write_far", { "ks.i64(0)", "ks.i64(-6000)", "ks.i64(-21248)", "ks.i64(1 << 62)" })
  local run = t.sweep(far, t.standin({ STANDIN_MAPS = 0 }))
  t.contains(t.expect(run, { "ok", WRONG, WRONG, "ok" }).results[3].message, "wrote far outside its buffers")
end)

local function errors(...)
  local variants = {}
  for i, value in ipairs({ ... }) do
    variants[i] = ("ks.f32(%s)"):format(value)
  end
  return variants
end

t.device_test("configs that agree with each other cast doubt on the default, also from the store", function(env)
  env = t.fresh(env)
  local coarse = module("inexact", errors(0.01, 0, 0.3, 1e-6))
  for _, origin in ipairs({ "measured", "store" }) do
    local run = t.recipe("tune", { coarse, "--strategy", "exhaustive" }, env)
    t.expect(run, { "ok", WRONG, WRONG, WRONG })
    t.assertEquals(run.results[2].origin, origin)
    t.contains(run.results[2].message, "against the default config, which may be the wrong one", "a reference")
    for _, text in ipairs({ run.stderr, run.stdout, table.concat(run.kernel.notes) }) do
      t.contains(text, "the default may be the config that is wrong: 2 configs", "N=2 and N=4", "a reference")
    end
  end
end)

t.device_test("configs that are each wrong in their own way, or against a reference, cast no doubt", function(env)
  local run = t.expect(t.sweep(module("inexact", errors(0, 0.01, -0.01, 0.3)), env), { "ok", WRONG, WRONG, WRONG })
  t.assertNotStrContains(run.stdout, "agree with each other")
  local reference = "reference = function(_, a) for i = 0, 255 do a[1]:set(i, a[2]:get(i)) end end,"
  run = t.expect(t.sweep(module("inexact", errors(0, 0.01, 0.010001), reference), env), { "ok", WRONG, WRONG })
  t.assertNotStrContains(run.stdout, "default may be")
  t.assertNotStrContains(run.results[2].message, "default")
end)
