local files = require("kscript.base.files")
local t = require("support")
local toolkit = require("kscript.toolchain.toolkit")
local uv = require("luv")

local function bandwidth(env, ...)
  return t.recipe("bandwidth", { t.module({ t.twice({ t.RIGHT }), t.twice({ t.TRAP }) }), ... }, env)
end

--- The real CUPTI loads libnvperf with RTLD_DEEPBIND, which the sanitizers refuse.
local function skip_if_sanitized_on_a_gpu(env)
  if not env.KSCRIPT_CUDA and t.program:find("sanitized$") then t.skip("the sanitizers refuse CUPTI's profiler") end
end

t.device_test("the report shows counters beside the bytes, for the kernels that work", function(env)
  skip_if_sanitized_on_a_gpu(env)
  local path = t.folder() .. "/rows.csv"
  local run = bandwidth(env, "--counters", "--metric", "sm__ctas_launched.sum", "--csv", path)
  local works, fails = table.unpack(run.report.rows)
  t.assertTrue(works.dram_read_bytes > 0 and works.occupancy > 0 and works.occupancy <= 1, run.stderr)
  t.assertEquals({ works["sm__ctas_launched.sum"], fails.occupancy }, { env.KSCRIPT_CUDA and 21 or 4 })
  t.contains(run.stdout, "reads MB  from DRAM  writes MB  to DRAM  L2 hits  occupancy  sm__ctas_launched.sum")
  t.contains(files.read(path), "message,dram_read_bytes,dram_written_bytes,l2_hit_rate,occupancy,sm__ctas_launched.sum")
end)

t.device_test("a metric that does not exist is named, and the times are kept", function(env)
  skip_if_sanitized_on_a_gpu(env)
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
  skip_if_sanitized_on_a_gpu(env)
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
  skip_if_sanitized_on_a_gpu(env)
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

--- The stand-in runs the kernels, and the machine's real CUPTI says which metrics the chip has.
local function as_chip(chip)
  local real = toolkit.cupti()
  local is_13_0 = real and files.is_file(files.parent(real) .. "/libnvrtc-builtins.so.13.0")
  if not is_13_0 then t.skip("needs CUPTI 13.0: earlier ones lack these chips, and later ones need a real driver") end
  local root = t.toolkit(t.root .. "/build/standin/libcuda.so.1")
  for _, companion in ipairs(files.list(files.parent(real), "^libnvperf_%l+%.so$")) do
    assert(uv.fs_symlink(companion, root .. "/lib/" .. files.name(companion)))
  end
  return t.standin({ KSCRIPT_CUDA = root, STANDIN_REAL_CUPTI = real, STANDIN_CHIP = chip })
end

t.test_once("each chip gives those of the usual counters that it has, and the rest are named", function()
  -- The stand-in's value for a metric is the length of its name.
  for chip, suffix in pairs({ GH100 = "", GB202 = "op_", GB205 = "op_", GB20B = false, GA10B = false }) do
    local run = bandwidth(as_chip(chip), "--counters")
    local row = run.report.rows[1]
    t.assertEquals({ row.dram_read_bytes, row.dram_written_bytes },
      suffix and { #"dram__bytes_read.sum" + #suffix, #"dram__bytes_write.sum" + #suffix } or {}, chip .. run.stderr)
    t.assertTrue(row.l2_hit_rate > 0 and row.occupancy > 0, chip)
    local warnings = select(2, run.stderr:gsub("has no counter for dram_read_bytes or dram_written_bytes", ""))
    t.assertEquals(warnings, suffix and 0 or 1, chip)
  end
end)

t.test_once("a metric that the user names must exist, even one that a usual counter can do without", function()
  local run = bandwidth(as_chip("GB202"), "--counters", "--metric", "dram__bytes_read.sum")
  t.assertEquals(run.code, 2)
  t.contains(run.stderr, "has no metric 'dram__bytes_read.sum'")
  t.lua("local N = 1024" .. DIRECT .. [[
    t.assertEquals(ks.counters(launch, { metrics = { "dram_read_bytes" }, restore = { x } }), {})]], as_chip("GB20B"))
end)

t.test("CUPTI is given the libnvperf that lies beside it, which the loader would not find", function()
  local root = t.toolkit(t.root .. "/build/standin/libcuda.so.1")
  assert(files.write(root .. "/lib/libnvperf_host.so", ""))
  t.contains(bandwidth(t.standin({ KSCRIPT_CUDA = root }), "--counters").stderr, root .. "/lib/libnvperf_host.so")
end)

t.test_once("the sizes of the structs that CUPTI is given do not grow with the headers", function()
  local flags = files.read("build/config.mk"):match("CUDA_FLAGS = ([^\n]*)")
  local source = t.shell(("cc -E -P -dD -D_GNU_SOURCE -idirafter core/gpu/for_c %s core/gpu/counters.c"):format(flags))
  local grown = ""
  for macro in source.stdout:gmatch("#define (CUpti_[%w_]+_STRUCT_SIZE)") do
    grown = grown .. ("#undef %s\n#define %s 4096\n"):format(macro, macro)
  end
  if grown == "" then t.skip("these headers have no range profiler") end
  local function assembly(changes)
    local header = t.folder({ ["h.h"] = '#include "cupti_params.h"\n' .. changes }) .. "/h.h"
    local command = "cc -S -o - -D_GNU_SOURCE -Icore/gpu -idirafter core/gpu/for_c %s -include %s core/gpu/counters.c"
    local run = t.shell(command:format(flags, t.quote(header)))
    t.assertEquals(run.code, 0, run.stderr)
    return run.stdout
  end
  t.assertTrue(assembly(grown) == assembly(""))
end)
