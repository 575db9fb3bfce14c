-- The GPU tests here hold the timer against kernels of known length; none is about kscript's speed.
local ks = require("kscript")
local t = require("support")

-- No kernel can read less than an empty one, which takes about 0.55 us on an H200 and 0.85 on an H100.
t.gpu_test("kernels that spin read within 0.7 us, an empty kernel's time or 1% of their length", function(env)
  local empty = t.sweep(t.module('name = "k", launch = function() return { grid = 1, block = 1 } end', {
    ["k.cu"] = "__global__ void k() {}",
  }), env).results[1].time_us
  t.assertTrue(empty < 1, "an empty kernel reads " .. empty)
  local run = t.sweep("tests/modules/spin", env)
  t.assertEquals({ #run.results, run.report.timer }, { 6, "cupti" })
  for _, result in ipairs(run.results) do
    local us = result.config.NS / 1000
    t.assertAlmostEquals(result.time_us, us, math.max(0.7, empty + 0.12, us / 100))
  end
end)

t.gpu_test("kernels of 1, 2 and 4 us are ranked, with the right differences, by both timers", function(env)
  for timer, slack in pairs({ cupti = 0.15, events = 0.5 }) do
    local results = t.sweep("tests/modules/spin", env, "--timer", timer).results
    t.assertAlmostEquals(results[2].time_us - results[1].time_us, 1, slack)
    t.assertAlmostEquals(results[3].time_us - results[2].time_us, 2, slack)
  end
end)

t.gpu_test("a config reads the same first, from an idle GPU, and last", function(env)
  t.lua([[
    local kernel = ks.open("tests/modules/rmsnorm")[1]
    local runner <close> = ks.runner()
    local first = runner:measure(kernel, { kernel.default })[1]
    runner:measure(kernel, kernel.space:sample(40))
    local last = runner:measure(kernel, { kernel.default }, { fresh = true })[1]
    os.execute("sleep 2")
    local idle = runner:measure(kernel, { kernel.default }, { fresh = true })[1]
    t.assertFalse(rawequal(first, last))
    t.assertAlmostEquals(first.time_us / last.time_us, 1, 0.02)
    t.assertAlmostEquals(idle.time_us / last.time_us, 1, 0.02)]], env)
end)

t.gpu_test("a list of launches is timed from first start to last end, with no host delay", function(env)
  local run = t.sweep(t.module([[name = "pause_for", launch = function()
    local step = { grid = 1, block = 1, args = { ks.i64(10000) } }
    return { step, step, step }
  end,]]), env, "--cache", "hot")
  t.assertAlmostEquals(run.results[1].time_us, 35, 4)
end)

t.gpu_test("data is restored before the flush, so a cold kernel in place is slower than a hot one", function(env)
  local module = t.module([[name = "double_in_place", launch = function() return { grid = 1024, block = 256 } end,
    args = function() return { ks.inout("f32", { 1 << 20 }), ks.i32(1 << 20) } end,]])
  local cold, hot = t.sweep(module, env).results[1], t.sweep(module, env, "--cache", "hot").results[1]
  t.assertTrue(cold.time_us > 1.1 * hot.time_us, cold.time_us .. " against " .. hot.time_us)
end)

t.device_test("identical configs share one measurement, so no drift can part them", function(env)
  local run = t.sweep(t.module(t.twice({ t.RIGHT }):gsub("params = {", "params = { UNUSED = { 1, 2 },") .. ""), env)
  t.expect(run, { "ok", "ok" })
  t.assertEquals(run.results[2].interval_us, run.results[1].interval_us)
  t.assertEquals(run.results[2].same_as, run.results[1].config)
  t.assertEquals(run.kernel.best, run.kernel.default)
  t.assertStrContains(run.stdout, "UNUSED=2 +tie", true)
end)

t.device_test("untimed launches, few or many, are never taken for samples", function(env)
  t.lua([[
    local pause = ks.compile(io.open("tests/modules/cases.cu"):read("a")):kernel("pause_for")
    for _, untimed in ipairs({ 0, 3, 500, 3 }) do
      for _ = 1, untimed do pause:launch({ grid = 1, block = 1, args = { ks.i64(0) } }) end
      local timed = ks.time({ kernel = pause, grid = 1, block = 1, args = { ks.i64(50000) } },
        { cache = "hot", max_samples = 3, max_seconds = 60 })
      t.assertEquals(timed.timer, "cupti")
      t.assertTrue(timed.interval_us[1] >= 50)
    end]], env)
end)

t.test("times whose intervals overlap are a tie", function()
  t.assertTrue(ks.tie({ interval_us = { 10, 11 } }, { interval_us = { 10.9, 12 } }))
  t.assertFalse(ks.tie({ interval_us = { 10, 11 } }, { interval_us = { 11.1, 12 } }))
  t.assertFalse(ks.tie({ interval_us = { 10, 11 } }, {}))
end)

t.test("a throttled or shared GPU is flagged", function()
  local module = t.module(t.twice({ t.RIGHT }))
  local function flags(settings)
    local run = t.expect(t.sweep(module, t.standin(settings)), { "ok" })
    return table.concat(run.results[1].flags, " "):gsub("noisy", ""):gsub("above_peak", ""):match("^%s*(.-)%s*$"), run
  end
  t.assertEquals(flags({ STANDIN_THROTTLE_REASONS = 1 }), "") -- only idle
  t.assertEquals(flags({ STANDIN_THROTTLE_REASONS = 0x40 }), "throttled")
  local found, run = flags({ STANDIN_PROCESSES = 2 })
  t.assertEquals(found, "shared_gpu")
  t.contains(run.stdout, "another process had the GPU open")
  t.assertEquals(flags({ STANDIN_PROCESSES = 7, STANDIN_MIG_PROCESSES = 1 }), "") -- the rest are in other instances
  t.assertEquals(flags({ STANDIN_PROCESSES = 1, STANDIN_MIG_PROCESSES = 2 }), "shared_gpu")
end)

t.gpu_test("with another process busy on the GPU, a result still comes, flagged", function(env)
  local folder = t.folder()
  local rival = t.command({ "-e", ([[
    local pause = ks.compile(io.open("tests/modules/cases.cu"):read("a")):kernel("pause_for")
    for _ = 1, 20000 do
      pause:launch({ grid = 1, block = 1, args = { ks.i64(3000000) } })
      ks.synchronize()
      io.open(%q, "w"):close()
    end]]):format(folder .. "/ready") }, env)
  local sweep = t.command({ "sweep_configs", t.module(t.twice({ t.RIGHT })), "--json", folder .. "/out" }, env)
  local run = t.shell(
    ("%s & while [ ! -e %s/ready ] && kill -0 $!; do sleep 0.05; done; %s; kill $!; wait"):format(rival, folder, sweep)
  )
  t.assertTableContains(t.expect(t.read_report(run, folder .. "/out"), { "ok" }).results[1].flags, "shared_gpu")
end)

t.test("when CUPTI is denied, held or silent, events are used and the output says so", function()
  local module = t.module(t.twice({ t.RIGHT }))
  t.assertEquals(t.sweep(module, t.standin()).report.timer, "cupti")
  for name, reason in pairs({ DENIED = "PRIVILEGES", HELD = "another profiler holds CUPTI", SILENT = "0 records" }) do
    local run = t.expect(t.sweep(module, t.standin({ ["STANDIN_CUPTI_" .. name] = 1 })), { "ok" })
    t.assertEquals(run.report.timer, "events")
    t.contains(run.stderr, "timing with events", reason)
    t.contains(run.stdout, "events timer")
  end
end)

t.device_test("when CUPTI is missing, events are used and the output says so", function(env)
  env.KSCRIPT_CUDA = t.toolkit()
  local run = t.expect(t.sweep(t.module(t.twice({ t.RIGHT })), env), { "ok" })
  t.assertEquals(run.report.timer, "events")
  t.contains(run.stderr, "libcupti.so) was not found")
end)

t.gpu_test("a first launch that loads its code lazily does not wait on the held stream", function(env)
  env.CUDA_MODULE_LOADING = "LAZY"
  t.lua([[
    local pause = ks.compile(io.open("tests/modules/cases.cu"):read("a")):kernel("pause_for")
    local timed = ks.time({ kernel = pause, grid = 1, block = 1, args = { ks.i64(20000) } }, { timer = "events" })
    -- A hold that had to give up would use all the time there is on one sample.
    t.assertTrue(timed.samples >= 12)
    t.assertAlmostEquals(timed.time_us, 24, 4)]], env)
end)

t.device_test("sampling is bounded, a slow kernel is flagged, and a clear loser is given up on", function(env)
  t.lua([[
    local pause = ks.compile(io.open("tests/modules/cases.cu"):read("a")):kernel("pause_for")
    local function time(ns, options)
      return ks.time({ kernel = pause, grid = 1, block = 1, args = { ks.i64(ns) } }, options)
    end
    local timed = time(50000, { min_samples = 30, max_samples = 30, max_seconds = 60 })
    t.assertEquals(timed.samples, 30)
    t.assertTrue(
      50 <= timed.interval_us[1] and timed.interval_us[1] <= timed.time_us and timed.time_us <= timed.interval_us[2]
    )
    timed = time(30000000, { max_seconds = 0.01 })
    t.assertEquals(timed.samples, 1)
    t.assertTableContains(timed.flags, "noisy")
    timed = time(50000, { min_samples = 1000, give_up_us = 10, max_seconds = 60 })
    t.assertTrue(timed.samples < 1000)
    t.assertTableContains(timed.flags, "gave_up")]], env)
end)

t.device_test("the batch timer gives the mean of launches back to back, and says so", function(env)
  local run = t.expect(t.sweep(t.pauses("{ 100 }", "c.N"), t.fresh(env), "--timer", "batch"), { "ok" })
  t.assertEquals({ run.report.timer, run.report.cache, run.results[1].flags[1] }, { "batch", "hot", "back_to_back" })
  t.assertTrue(run.results[1].time_us >= 100)
  if not env.KSCRIPT_CUDA then t.assertAlmostEquals(run.results[1].time_us, 101.5, 2) end
  t.contains(run.stdout, "batch timer, hot cache", "this is throughput")
  t.contains(t.sweep("examples/scale", env, "--timer", "batch", "--l2", "cold").stderr, "so L2 cannot be cold")
end)

t.device_test("launches back to back are still checked, and what they change in place is put back", function(env)
  t.expect(t.sweep(t.module(t.twice({ t.RIGHT, t.ONE_OFF })), env, "--timer", "batch"), { "ok", "wrong_result" })
  local folder = t.module([[name = "double_in_place", launch = function() return { grid = 4, block = 64 } end,
    args = function() return { ks.inout("f32", { 4096 }), ks.i32(4096) } end]])
  t.assertTableContains(t.expect(t.sweep(folder, env, "--timer", "batch"), { "ok" }).results[1].flags, "with_resets")
end)
