-- profile_graph: kernels that differ only in their names, and running out of time.
local files = require("kscript.base.files")
local ks = require("kscript")
local t = require("support")
local util = require("kscript.base.util")

local function pauses(name, scale)
  return ([[name = %q, entry = "pause_for", params = { N = { 90, 20, 50 } }, defines = {},
    args = function() return {} end,
    launch = function(c) return { grid = 1, block = 1, args = { ks.i64(c.N * %s) } } end,]]):format(name, scale or 1000)
end

local function profile(env, ...)
  return t.recipe("profile_graph", { "--strategy=exhaustive", "--rounds=3", ... }, t.fresh(env))
end

t.device_test("kernels that differ only in their names are tuned once, within and across modules", function(env)
  local run = profile(env, t.module({ pauses("a"), pauses("b"), pauses("other", 2000) }), t.module(pauses("c")))
  local kernels = run.report.kernels
  t.assertEquals({ t.each(kernels, "same_as"), run.report.measured }, { { false, "a", false, "a" }, 2 * (3 + 3 * 3) })
  for _, i in ipairs({ 2, 4 }) do
    t.assertEquals({ kernels[i].results, kernels[i].finish, kernels[i].check },
      { kernels[1].results, kernels[1].finish, "none" })
  end
end)

t.test("they are without a store too, and only as far as they are the same", function()
  local unlike = pauses("b", "(c.N == 20 and 9000 or 1000)")
  local run = profile(t.standin(), t.module({ pauses("a"), unlike, pauses("c") }), "--store", t.folder())
  t.assertEquals(t.each(t.each(run.report.kernels, "best"), "N"), { 20, 50, 20 })
  t.assertEquals(run.report.measured, 4 + 2 * 9)
end)

t.test("a twin goes on when the kernel that it waited for has a mistake", function()
  local broken = pauses("a", '(c.N == 50 and error("my mistake") or 1000)')
  local run = profile(t.standin(), t.module({ broken, pauses("b") }))
  t.contains(run.stderr, "my mistake")
  t.assertEquals({ run.code, run.report.kernels[2].best }, { 2, { N = 20 } })
end)

--- The key in the store of each kernel's default config.
local function keys_of(modules)
  return util.split(t.lua(([[
    local runner <close> = ks.runner()
    for _, kernel in ipairs(ks.open({ %s })) do
      runner.inner:device()
      io.write(runner.inner:session(kernel).evaluator:twins().stored.subject.subject, " ")
    end]]):format(table.concat(util.map(modules, function(path) return ("%q"):format(path) end), ", ")),
    t.standin()).stdout, " ")
end

t.test_once("a source whose function is renamed is the same, in CUDA and from Inductor", function()
  local function cuda(name, body)
    return t.module(('name = %q, launch = function() return { grid = 1, block = 1 } end'):format(name),
      { ["k.cu"] = ("__global__ void %s() { %s }"):format(name, body or "") })
  end
  local keys = keys_of({ cuda("first"), cuda("second"), cuda("second", "__syncthreads();") })
  t.assertEquals({ keys[1] == keys[2], keys[2] == keys[3] }, { true, false })
  local text = files.read("tests/inductor/kinds/symbolic.py")
  local function inductor(edited)
    return t.folder({ ["m.py"] = edited }) .. "/m.py"
  end
  keys = keys_of({ inductor(text), inductor(text:gsub("fused_add_2", "fused_sum_9")),
    inductor(text:gsub("= 77\n", "= 78\n")) })
  t.assertEquals({ keys[3] == keys[6], keys[3] == keys[9], keys[1] == keys[7] }, { true, false, true })
end)

t.test_once("albert's kernels with the same code and sizes are twins, whatever shapes their tensors have", function()
  local folder, distinct, codes = t.shared("inductor/albert"), {}, {}
  local keys = keys_of({ folder })
  for i, kernel in ipairs(ks.open(folder)) do
    distinct[keys[i]], codes[kernel.meta.fingerprint .. ks.format(kernel.shape)] = true, true
  end
  t.assertEquals(#util.sorted_keys(distinct), #util.sorted_keys(codes))
  t.assertTrue(#util.sorted_keys(distinct) < #keys - 1)
end)

t.test("a run out of time reports what it has, and the next goes on from there", function()
  local module, env = t.many_pauses(4, 10000), t.fresh(t.standin())
  t.sweep(t.many_pauses(1, 1), env)
  local run = t.recipe("profile_graph", { module, "--time-limit=3", "--rounds=50" }, env)
  t.assertEquals({ run.code, run.report.stopped, run.kernel.finish.pick_us ~= nil }, { 0, "time limit", true })
  t.contains(run.stderr, "out of time", "s measuring")
  t.assertEquals(t.recipe("profile_graph", { module, "--rounds=1", "--kernel=k1" }, env).results[1].origin, "store")
end)

t.test("it takes recordings, and --compile-only", function()
  t.assertEquals(t.recipe("profile_graph", { t.results({ { 9 }, { 3 } }) }).kernel.best, { N = 2 })
  local run = t.recipe("profile_graph", { "examples/scale", "--shape=n=64,128", "--compile-only", "--arch=sm_90" })
  t.assertEquals(t.expect(run, { "compiled" }).code, 0)
end)

t.gpu_test("a second profile of albert measures nothing, and gives the same picks", function(base)
  local env, args = t.fresh(base), { t.shared("inductor/albert"), "--budget=4" }
  local first, second = t.recipe("profile_graph", args, env), t.recipe("profile_graph", args, env)
  t.contains(first.stdout, "69 kernels", "(0 failed)")
  t.assertEquals({ second.report.measured, second.report.compiled, t.each(second.report.kernels, "best") },
    { 0, 0, t.each(first.report.kernels, "best") })
end)
