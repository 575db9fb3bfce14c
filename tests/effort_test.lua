-- The rule by which tune shares its effort among Inductor's kernels, and the strategy that it searches them with.
local files = require("kscript.base.files")
local t = require("support")
local util = require("kscript.base.util")

--- A recorded kernel of Inductor's, which takes `slowest` us by default and `fastest` us at XBLOCK=2048 num_warps=2.
local function generated(name, slowest, fastest, floor_us, more)
  local kernel = { name = name, meta = { fingerprint = name }, floor = { time_us = floor_us } }
  kernel.default = { XBLOCK = 512, num_warps = 8 }
  for block = 7, 12 do
    for warps = 0, 5 do
      local steps = math.abs(block - 11) + math.abs(warps - 1)
      local config = { XBLOCK = 1 << block, num_warps = 1 << warps }
      table.insert(kernel, { fastest + (slowest - fastest) * steps / 4, config = config })
    end
  end
  return util.merge(kernel, more)
end

local function model()
  return t.results(generated("heavy", 900, 500, 480), generated("tiny", 1, 0.5, 0.2),
    generated("fast", 40, 39, 45), generated("called", 1, 0.5, 0.2, { calls = 400 }))
end

local function tried(run)
  t.assertEquals(run.code, 0, run.stderr)
  return util.map(run.report.kernels, function(kernel)
    return #kernel.results
  end)
end

local function left(run)
  return t.each(t.each(run.report.kernels, "finish"), "left")
end

t.test("kernels with little to win are left, with the reason, and calls count", function()
  local run = t.recipe("tune", { model() })
  t.assertEquals(left(run), { false, "too little to win", "at its floor", false })
  t.assertEquals({ tried(run)[2], tried(run)[3] }, { 1, 1 })
  local best = { XBLOCK = 2048, num_warps = 2 }
  t.assertEquals({ run.report.kernels[1].best, run.report.kernels[4].best }, { best, best })
  t.assertStrContains(run.stdout, "key3 [^\n]* default +at its floor", true)
  t.contains(run.stdout, 'note: key2: left at the default, as the rule says "too little to win"; --all')
  local again = t.recipe("export", { run.path, "--out", t.folder() .. "/picks.json" })
  t.assertEquals(left(again), left(run))
end)

t.test("a kernel that reaches its floor is searched no further", function()
  local far = t.recipe("tune", { t.results(generated("k", 900, 500, 300)) })
  local reached = t.recipe("tune", { t.results(generated("k", 900, 500, 700)) })
  t.assertTrue(tried(reached)[1] < tried(far)[1] and reached.kernel.finish.pick_us <= 665)
  t.assertEquals(left(reached), { false })
end)

t.test("a kernel at over three times its floor gets twice the patience", function()
  local function tried_with(floor_us)
    local run = t.recipe("tune", { t.results(generated("rest", 9e4, 9e4, 1e5), generated("k", 900, 900, floor_us)) })
    return tried(run)[2]
  end
  t.assertEquals({ tried_with(310), tried_with(290) }, { 1 + 4, 1 + 7 })
end)

t.test("--all, or saying how to search, has every kernel searched", function()
  for _, option in ipairs({ "--all", "--strategy=model", "--budget=6", "--set=patience=3", "--objective=time_us" }) do
    local run = t.recipe("tune", { model(), option })
    t.assertTrue(math.min(table.unpack(tried(run))) >= 5, option)
    t.assertEquals(left(run), { false, false, false, false })
  end
end)

t.test("the rule is not for other kernels, nor does it trust a floor of bytes that may not move", function()
  local own = t.results(generated("a", 900, 500, 480, { meta = {} }), generated("b", 1, 0.5, 2, { meta = {} }))
  t.assertEquals(left(t.recipe("tune", { own })), { false, false })
  local gather = generated("b", 900, 500, 2000, { bytes_upper_bound = true })
  local run = t.recipe("tune", { t.results(generated("a", 900, 500, 480), gather) })
  t.assertEquals(run.report.kernels[2].finish.pick_us, 500)
end)

t.test("a default that fails is searched away from", function()
  local kernel = generated("k", 2, 1, 5)
  for _, r in ipairs(kernel) do
    if r.config.XBLOCK == 512 then r[1] = false end
  end
  local run = t.recipe("tune", { t.results(kernel) })
  t.assertEquals({ run.code, run.kernel.finish.outcome }, { 0, "better" })
end)

t.test("export has the same rule as tune", function()
  local function rule_in(recipe)
    return files.read("recipes/" .. recipe .. ".lua"):match("\nif opts.timer.-\nend\n")
  end
  t.contains(rule_in("tune"), "stake.floor_us", "too little to win")
  t.assertEquals(rule_in("export"), rule_in("tune"))
end)

t.test("a mistake in a rule names its line", function()
  for cause, line in pairs({ ["must return a number"] = "do return end", ["mine.lua:%d+:"] = "print(stake.x.y)" }) do
    local text = files.read("recipes/tune.lua"):gsub("local function patience%(stake%)", "%0 " .. line)
    local run = t.recipe(t.folder({ ["mine.lua"] = text }) .. "/mine.lua", { model() })
    t.assertEquals(run.code, 2)
    t.assertStrContains(run.stderr, cause, true)
  end
end)

t.test("nearby works by itself, with a budget or with its own patience, on any kind of values", function()
  local module = t.landscape({ MODE = { "a", "b", "c" }, N = { -1, 0, 1, 2, 3, 4, 5, 6 } }, { MODE = "a", N = -1 },
    function(c)
      return 10 + math.abs(c.N - 4) + (c.MODE == "c" and 0 or 2)
    end)
  t.assertEquals(t.recipe("tune", { module, "--strategy=nearby" }).kernel.best, { MODE = "c", N = 4 })
  t.assertEquals(tried(t.recipe("tune", { module, "--strategy=nearby", "--budget=22" })), { 22 })
  t.assertEquals(tried(t.recipe("tune", { module, "--strategy=nearby", "--budget=99" })), { 24 })
end)

--- The most elements that nearby gave a thread, where a block holds `row` of them for each of XBLOCK.
local function most_per_thread(kernel, row, option)
  local most = 0
  for _, r in ipairs(t.recipe("tune", { t.results(kernel), "--strategy=nearby", option }).kernel.results) do
    most = math.max(most, row * r.config.XBLOCK / (32 * r.config.num_warps))
  end
  return most
end

t.test("nearby gives a thread many elements only while that helps, and counts a persistent reduction's rows", function()
  t.assertEquals(most_per_thread(generated("k", 9, 9, 1), 1, "--set=patience=8"), 8)
  t.assertEquals(most_per_thread(generated("k", 9, 5, 1), 1, "--set=patience=8"), 32)
  local persistent = generated("k", 9, 5, 1, { meta = { category = "persistent_reduction", rnumel = 3 } })
  t.assertEquals(most_per_thread(persistent, 4, "--budget=99"), 32)
end)

--- A kernel that takes 20 us at N = best, and `step_ns` more for each step from there.
local function pausing(best, step_ns)
  return ([[name = "pause_for", params = { N = ks.range(1, 12) }, shape = { best = %d }, defines = {}, bytes = 4096,
    args = function() return {} end,
    launch = function(c, s)
      return { grid = 1, block = 1, args = { ks.i64(20000 + %d * math.abs(c.N - s.best)) } }
    end,]]):format(best, step_ns)
end

--- The recipe tune, made to take every kernel for one of Inductor's.
local function tune_as_generated()
  return t.folder({ ["mine.lua"] = [[
    local ks = require("kscript")
    local kernel_type, util = require("kscript.data.kernel"), require("kscript.base.util")
    local open = ks.open
    ks.open = function(...)
      return util.map(open(...), function(kernel, i)
        return kernel_type.copy(kernel, util.merge(kernel, { meta = { fingerprint = "code" .. i } }))
      end)
    end
    return dofile("recipes/tune.lua")]] }) .. "/mine.lua"
end

t.device_test("a clear gain gets fewer final rounds than a close one, unless --rounds is given", function(env)
  local module = t.module({ pausing(2, 9000), pausing(2, 600) })
  local function rounds(...)
    local run = t.recipe(tune_as_generated(), { module, ... }, t.fresh(env))
    return t.each(t.each(run.report.kernels, "finish"), "rounds")
  end
  t.assertEquals({ rounds(), rounds("--rounds=4") }, { { 3, 5 }, { 4, 4 } })
end)

t.device_test("floors and hints are remembered, so the same tuning again measures nothing", function(env)
  local recipe = tune_as_generated()
  local module = t.module({ pausing(7, 9000), pausing(8, 9000), pausing(6, 9000) })
  env = t.fresh(env)
  local first = t.recipe(recipe, { module }, env)
  t.assertEquals(t.each(t.each(first.report.kernels, "best"), "N"), { 7, 8, 6 }, first.stderr)
  t.assertEquals({ first.kernel.finish.rounds, first.kernel.floor.time_us > 0 }, { 3, true })
  for _, option in ipairs({ "--seed=0", "--store-only" }) do
    local again = t.recipe(recipe, { module, option }, env)
    t.assertEquals({ tried(again), again.report.measured, again.kernel.floor }, { tried(first), 0, first.kernel.floor })
  end
end)

t.gpu_test("a model is tuned in its own state of L2, and export finds every time in the store", function(env)
  env = t.fresh(env)
  local run = t.recipe("tune", { "tests/inductor/cache" }, env)
  t.assertEquals({ run.code, run.report.cache }, { 0, "model" }, run.stderr)
  local exported = t.recipe("export", { "tests/inductor/cache", "--out", t.folder() .. "/picks.py" }, env)
  t.assertEquals(exported.report.measured, 0)
  t.assertEquals(t.each(exported.report.kernels, "best"), t.each(run.report.kernels, "best"))
end)
