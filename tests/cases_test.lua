-- The modules of tests/cases, each of which has a fault that users have met in other tuners.
local files = require("kscript.base.files")
local t = require("support")
local util = require("kscript.base.util")

local WRONG = "wrong_result"

local function copy_of(case)
  local folder = t.folder()
  t.shell(("cp -r tests/cases/%s/. %s"):format(case, t.quote(folder)))
  return folder
end

local function edit(path, old, new)
  local text, count = files.read(path):gsub(old, new)
  t.assertEquals(count, 1)
  assert(files.write(path, text))
end

local function statuses(run)
  return util.map(run.report.kernels, function(kernel)
    return t.each(kernel.results, "status")
  end)
end

t.gpu_test("first_launch_only: a config that skips its work after one launch is wrong", function(env)
  t.expect(t.sweep("tests/cases/first_launch_only", env), { "ok", WRONG })
end)

t.gpu_test("stale_shared: shared memory that was never written is found, dynamic or static", function(env)
  t.expect(t.sweep("tests/cases/stale_shared", env), { "ok", WRONG, WRONG })
  local static = copy_of("stale_shared")
  edit(static .. "/k.cu", "extern __shared__ float tile%[%]", "__shared__ float tile[8192]")
  edit(static .. "/module.lua", "block = 256, shared = 32768,\n", "block = 256,\n")
  t.expect(t.sweep(static, env), { "ok", WRONG, WRONG })
end)

t.gpu_test("a missing barrier is wrong, though the launch before left the right values behind", function(env)
  local module = t.module([[name = "k", params = { BARRIER = { 1, 0 } },
    args = function() return { ks.output("f32", { 1024 }), ks.input("f32", { 1024 }) } end,
    launch = function() return { grid = 1, block = 1024 } end,]], { ["k.cu"] = [[
    __device__ int launches;
    __global__ void k(float *y, const float *x) {
      __shared__ volatile float tile[1024];
      const bool is_late = launches % 5 == 2 && threadIdx.x < 32;
      const float own = x[threadIdx.x];
      __syncthreads();
      if (is_late) __nanosleep(20000);
      tile[threadIdx.x] = own;
      if (BARRIER) __syncthreads(); else __nanosleep(threadIdx.x < 32 ? 0 : 2000);
      y[threadIdx.x] = tile[threadIdx.x % 32];
      if (threadIdx.x == 0) launches++;
    }]] })
  t.expect(t.sweep(module, env), { "ok", WRONG })
end)

t.gpu_test("a read past the end spoils the result in every dtype", function(env)
  local names = { f64 = "double", f32 = "float", f16 = "__half", bf16 = "__nv_bfloat16", f8e4m3 = "__nv_fp8_e4m3",
    f8e5m2 = "__nv_fp8_e5m2", i64 = "long long", i32 = "int", i16 = "short", i8 = "signed char", u32 = "unsigned",
    u8 = "unsigned char" }
  local kernels = util.map(util.sorted_keys(names), function(name)
    return ([[name = "%s", entry = "k<%s>", params = { PAST = { 0, 1 } }, defines = {},
      args = function() return { ks.output("f32", { 99 }), ks.input("%s", { 99 }) } end,
      launch = function(c, _, _, a)
        return { grid = 1, block = 99, args = { a[1], a[2], ks.i32(c.PAST), ks.i32(%d) } }
      end,]]):format(name, names[name], name, name:find("f") and 1 or 0)
  end)
  local run = t.sweep(t.module(kernels, { ["k.cu"] = [[
    #include <cuda_fp8.h>
    // A float is weighed by zero. An integer counts only if it is larger than any of the input's.
    template <class T> __global__ void k(float *y, const T *x, int past, int is_float) {
      const float own = float(x[threadIdx.x]), next = float(x[threadIdx.x + past]);
      y[threadIdx.x] = is_float ? own + 0.0f * next : next > 100 ? next : own;
    }]] }), env)
  t.assertEquals(statuses(run), util.map(kernels, function()
    return { "ok", WRONG }
  end))
end)

t.gpu_test("index_wraps: an offset that wraps fails only its own config", function(env)
  t.expect(t.sweep("tests/cases/index_wraps", env), { "ok", "crash", "ok" })
end)

t.gpu_test("coarse_default: accurate configs cast doubt on the default, and a reference settles it", function(env)
  local run = t.sweep("tests/cases/coarse_default", env)
  t.assertEquals(statuses(run), { { "ok", WRONG, WRONG }, { WRONG, "ok", "ok" } })
  t.contains(run.stderr, "alone: the default may be the config that is wrong", "PRECISION=ieee and PRECISION=tf32x3",
    "reference")
end)

t.gpu_test("evict_last: a hint keeps nothing in a cold or a dirty cache, by either timer", function(env)
  local hot = t.sweep("tests/cases/evict_last", env, "--cache", "hot").results[1].time_us
  for _, flags in ipairs({ {}, { "--cache", "dirty" }, { "--timer", "events" } }) do
    local run = t.expect(t.sweep("tests/cases/evict_last", env, table.unpack(flags)), { "ok", "ok", "ok" })
    local times = t.each(run.results, "time_us")
    table.sort(times)
    t.assertTrue(times[3] < 1.1 * times[1] and times[1] > 1.3 * hot, table.concat(times, " ") .. " and hot " .. hot)
  end
end)

t.gpu_test("vector_struct: a struct with a float2 is right, as it is declared and padded by hand", function(env)
  t.assertEquals(statuses(t.sweep("tests/cases/vector_struct", env)), { { "ok" }, { "ok" } })
end)

t.gpu_test("mixed_struct: new_module's types catch a wrong integer among floats", function(env)
  local folder = copy_of("mixed_struct")
  t.run({ "new_module", folder .. "/k.cu" })
  edit(folder .. "/module.lua", "BUG = { 0 }, THREADS = ks.pow2%(64, 1024%)", "BUG = { 0, 1 }, THREADS = { 256 }")
  t.contains(t.expect(t.sweep(folder, env), { "ok", WRONG }).results[2].message, "id of argument 1")
end)

t.gpu_test("split_sum and ragged_block: rounding passes, and a dropped term or a wrong mask does not", function(env)
  t.expect(t.sweep("tests/cases/split_sum", env), { "ok", "ok", "ok", WRONG })
  t.assertEquals(statuses(t.sweep("tests/cases/ragged_block", env)), { { "ok", WRONG, "ok" }, { "ok", "ok", "ok" } })
end)

t.test("redefined: a #define that overrides a param is named, and so is a param that changes nothing", function()
  local run = t.compile("tests/cases/redefined")
  for _, text in ipairs({ run.stderr, table.concat(run.kernel.notes) }) do
    t.contains(text, "k.cu:1: this #define of TILE overrides", "module.lua:4: changing TILE changed neither")
  end
end)

t.test("an override after an #undef in a header is named; a default under #ifndef is no override", function()
  local folder = copy_of("redefined")
  edit(folder .. "/k.cu", "#define TILE 1", "#ifndef TILE\n#define TILE 1\n#endif")
  t.assertEquals(t.compile(folder).stderr, "")
  edit(folder .. "/k.cu", "#endif", '#endif\n#include "tile.h"')
  files.write(folder .. "/tile.h", "// #define TILE 3\r\n#undef TILE\r\n#define TILE 1\r\n")
  t.contains(t.compile(folder).stderr, "tile.h:3: this #define of TILE overrides")
end)

t.test("a param that changes only the launch has an effect, and a misspelt one has none", function()
  local run = t.compile(t.module([[name = "pause_for", params = { THREADS = { 1, 2 }, TIEL = { 1, 2 } },
    launch = function(c) return { grid = 1, block = c.THREADS, args = { ks.i64(0) } } end,]]))
  t.contains(run.stderr, "changing TIEL changed neither")
  t.assertNotStrContains(run.stderr, "THREADS")
end)

t.test("too_much_shared: ptxas's own error is shown", function()
  t.contains(t.compile("tests/cases/too_much_shared", nil, "--sample", 1).results[1].message,
    "uses too much shared data")
end)

t.test_once("package_helper: an edit to an imported file is a miss, in a new run and in an open runner", function()
  local folder = copy_of("package_helper")
  local env, helper = { PYTHONPATH = folder, KSCRIPT_CACHE_DIR = t.folder() }, folder .. "/pkg/h.py"
  t.assertEquals({ t.compile(folder, env).report.compiled, t.compile(folder, env).report.compiled }, { 1, 0 })
  edit(helper, "x %* 2", "x * 2 +")
  t.expect(t.compile(folder, env), { "compile_error" })
  edit(helper, "2 %+", "30")
  t.assertEquals(t.expect(t.compile(folder, env), { "compiled" }).report.compiled, 1)
  t.lua(([[
    local runner <close> = ks.runner({ compile_only = true, arch = "sm_90", jobs = 1 })
    t.assertStrContains(runner:ptx(ks.open(%q)[1]), "41F00000")
    local text = io.open(%q):read("a"):gsub("30", "5")
    io.open(%q, "w"):write(text):close()
    t.assertStrContains(runner:ptx(ks.open(%q)[1]), "40A00000")]]):format(folder, helper, helper, folder), env)
end)

t.gpu_test("package_helper: that edit is a miss in the store too", function(env)
  local folder = copy_of("package_helper")
  env = util.merge(t.fresh(env), { PYTHONPATH = folder })
  local function origin()
    return t.expect(t.recipe("tune", { folder }, env), { "ok" }).results[1].origin
  end
  t.assertEquals({ origin(), origin() }, { "measured", "store" })
  edit(folder .. "/pkg/h.py", "x %* 2", "x * 30")
  t.assertEquals(origin(), "measured")
end)
