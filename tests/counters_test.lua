local files = require("kscript.files")
local t = require("support")

local function bandwidth(env, ...)
  return t.recipe("bandwidth", { t.module({ t.twice({ t.RIGHT }), t.twice({ t.TRAP }) }), ... }, env)
end

t.device_test("the report shows counters beside the bytes, for the kernels that work", function(env)
  local path = t.folder() .. "/rows.csv"
  local run = bandwidth(env, "--counters", "--metric", "sm__ctas_launched.sum", "--csv", path)
  local works, fails = table.unpack(run.report.rows)
  t.assertTrue(works.dram_read_bytes > 0 and works.occupancy > 0 and works.occupancy <= 1, run.stderr)
  t.assertEquals({ works["sm__ctas_launched.sum"], fails.occupancy }, { env.KSCRIPT_CUDA and 21 or 4 })
  t.contains(run.stdout, "reads MB  from DRAM  writes MB  to DRAM  L2 hits  occupancy  sm__ctas_launched.sum")
  t.contains(files.read(path), "message,dram_read_bytes,dram_written_bytes,l2_hit_rate,occupancy,sm__ctas_launched.sum")
end)

t.device_test("a metric that does not exist is named, and the times are kept", function(env)
  local run = bandwidth(env, "--counters", "--metric", "nonsense")
  t.assertEquals({ run.code, run.results[1].status }, { 2, "ok" })
  t.contains(run.stderr, "has no metric 'nonsense'")
end)

t.test("without permission, the report says how to get it, once, and carries on", function()
  local module = t.module({ t.twice({ t.RIGHT }), t.twice({ t.ALSO_RIGHT }) })
  local run = t.recipe("bandwidth", { module, "--counters" }, t.standin({ STANDIN_COUNTERS_DENIED = 1 }))
  t.assertEquals({ run.code, t.each(run.report.rows, "status") }, { 0, { "ok", "ok" } })
  t.assertEquals(select(2, run.stderr:gsub("NVreg_RestrictProfilingToAdminUsers=0", "")), 1)
  t.assertNotStrContains(run.stdout, "DRAM")
end)

t.test("a recording has no counters, and the report says so", function()
  local run = t.run({ "bandwidth", "examples/reduction/recording.json", "--counters" })
  t.assertEquals(run.code, 0)
  t.contains(run.stderr, "a recording holds no counters")
end)

local DIRECT = [[
  local program = ks.compile(io.open("tests/modules/cases.cu"):read("a"))
  local x = ks.buffer("f32", { N }, { fill = N > 1024 and -1 or 1 }) -- the kernel traps on 2
  local launch = { kernel = program:kernel("double_in_place"), grid = 1024, block = 256, args = { x, ks.i32(N) } }
]]

t.device_test("ks.counters restores buffers, refuses bad names, and leaves timing working", function(env)
  t.lua("local N = 1024" .. DIRECT .. [[
    ks.time(launch, { restore = { x } })
    t.assertNotNil(assert(ks.counters(launch, { restore = { x } })).l2_hit_rate)
    t.assertEquals(x:get(5), 1)
    t.assertStrContains(tostring(select(2, pcall(ks.counters, launch, { metrics = "occupancy" }))), "a list of names")
    t.assertStrContains(tostring(select(2, pcall(ks.counters, launch, { metrics = { "nope" } }))), "no metric 'nope'")
    t.assertNotNil(assert(ks.counters(launch, { metrics = { "occupancy" }, restore = { x } })).occupancy)
    t.assertEquals(ks.time(launch, { restore = { x } }).timer, "cupti")]], env)
end)

t.gpu_test("counters see the bytes that a launch or a list must move, and the cache's state", function(env)
  t.lua("local N = 1 << 28" .. DIRECT .. [[
    for count, launches in ipairs({ launch, { launch, launch } }) do
      local read = assert(ks.counters(launches))
      t.assertAlmostEquals(read.dram_read_bytes / (count * 4 * N), 1, 0.03)
      t.assertAlmostEquals(read.dram_written_bytes / (count * 4 * N), 1, 0.06)
    end
    launch.args[2] = ks.i32(1 << 20)
    t.assertAlmostEquals(ks.counters(launch).dram_read_bytes / (4 << 20), 1, 0.1)
    t.assertTrue(ks.counters(launch, { cache = "hot" }).dram_read_bytes < 1 << 20)]], env)
end)
