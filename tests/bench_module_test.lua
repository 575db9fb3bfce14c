local ks = require("kscript")
local t = require("support")
local util = require("kscript.base.util")

t.test("bench_module refuses what it cannot time, by name", function()
  local cases = {
    ["holds no code"] = { "examples/reduction/recording.json" },
    ["there is no file nowhere.py"] = { "examples/scale", "--picks", "nowhere.py" },
    ["leave out --shape"] = { "tests/inductor/kinds/symbolic.py", "--shape",
      ks.open("tests/inductor/kinds/symbolic.py")[1].meta.symbols:match("s%d+") .. "=64" },
  }
  for message, args in pairs(cases) do
    local run = t.run({ "bench_module", table.unpack(args) }, t.standin())
    t.assertEquals(run.code, 2)
    t.contains(run.stderr, message)
  end
  t.contains(t.run({ "bench_module", "examples/scale" }, t.standin({ STANDIN_DEVICES = 0 })).stderr, "no GPU")
end)

t.device_test("a module that faults or hangs is reported, and fails the run", function(env)
  -- This run compiles the source, so it keeps the default limit. The next finds the code in the cache.
  local traps = t.twice({ t.TRAP })
  local faulted = t.recipe("bench_module", { t.module(traps), t.module(traps) }, env)
  t.assertEquals(faulted.code, 1)
  t.assertEquals(t.each(faulted.report.rows, "message"),
    { "its process ended with status 2", "its process ended with status 2" })

  local hangs = t.twice({ t.HANG })
  local hung = t.recipe("bench_module", { t.module(hangs), t.module(hangs), "--time-limit", 2 }, env)
  t.assertEquals(hung.code, 1)
  t.assertEquals(t.each(hung.report.rows, "message"), { "still running after 2 s", "still running after 2 s" })
end)

t.gpu_test("a module.lua's kernels are timed as one graph, and only they are in its breakdown", function(env)
  local module = t.module({ [[name = "pause_for", defines = {}, args = function() return {} end,
    launch = function() return { { grid = 1, block = 1, args = { ks.i64(300000) } },
      { grid = 1, block = 1, args = { ks.i64(200000) } } } end]],
    [[name = "double_in_place", args = function() return { ks.inout("f32", { 4096 }), ks.i32(4096) } end,
    launch = function() return { grid = 16, block = 256 } end]] })
  local chrome = t.folder() .. "/chrome.json"
  local run = t.recipe("bench_module", { module, "--calls", 10, "--chrome", chrome }, env)
  t.assertEquals(select(2, require("kscript.base.files").read(chrome):gsub('"ph":"X"', "")), 30)
  local row = run.report.rows[1]
  t.assertEquals({ t.each(row.trace.rows, "name"), t.each(row.trace.rows, "calls"), row.peak_bytes },
    { { "pause_for", "double_in_place" }, { 20, 10 }, 16384 }, run.stderr)
  t.assertAlmostEquals(row.busy_us, 503, 5)
  t.assertTrue(row.time_us > row.busy_us)
end)

t.foreign_test("a compiled module's call is timed with the model's configs, or with picks", function(env)
  local kernels = ks.open("tests/inductor/cache")
  local picks = t.other_picks(kernels)
  for _, with_picks in ipairs({ false, true }) do
    local path = with_picks and t.export(picks, "picks.py").path or nil
    local run = t.recipe("bench_module", { "tests/inductor/cache", "--calls", 5, path and "--picks", path }, env)
    local trace = run.report.rows[1].trace or error(run.stderr)
    t.assertTableContains(t.each(trace.categories, "category"), "library")
    for i, kernel in ipairs(kernels) do
      local row = util.filter(trace.rows, function(one) return one.name == kernel.name end)[1]
      local config = with_picks and ks.open(picks)[i].verdict.pick or kernel.default
      t.assertEquals({ row.calls, row.launches[1].block[1] }, { 5 * kernel.calls, 32 * config.num_warps })
    end
  end
end)
