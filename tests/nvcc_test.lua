local files = require("kscript.base.files")
local t = require("support")
local util = require("kscript.base.util")

local function test(name, run)
  t.test_once(name, function()
    t.need_nvcc()
    run()
  end)
end

local PROGRAM = [[
#include <algorithm>
#include <iostream>
#include <vector>
#include "factor.h"
namespace demo {
template <int COUNT> static __global__ void fill(float *y) { y[threadIdx.x] = COUNT * FACTOR; }
}
int defined_elsewhere();
int main() {
  std::vector<float> host(4);
  demo::fill<7><<<1, 32>>>(nullptr);
  std::cout << defined_elsewhere();
}
]]

local function module(more, extra)
  local fields = [[name = "fill", entry = "demo::fill<3>", args = function() return { ks.output("f32", { 32 }) } end,
    launch = function() return { grid = 1, block = 32 } end, ]]
  return t.module(fields .. more, util.merge({ ["k.cu"] = PROGRAM, ["factor.h"] = "#define FACTOR 2\n" }, extra))
end

local function compiled_count(folder, env, ...)
  local run = t.expect(t.compile(folder, env, ...), { "compiled" })
  return run.report.compiled
end

test("a whole program compiles unedited, by the module's key or by the flag, and results name the compiler", function()
  local run = t.expect(t.compile(module('compiler = "nvcc"')), { "compiled" })
  t.assertEquals({ run.kernel.meta.compiler, run.results[1].regs > 0 }, { "nvcc", true })
  t.contains(run.stdout, "compiled by nvcc")
  t.expect(t.compile(module(""), nil, "--compiler", "nvcc"), { "compiled" })
  t.assertEquals(t.compile("examples/scale", nil, "--sample", 1).kernel.meta.compiler, "nvrtc")
end)

test("when NVRTC fails, nvcc is named only if it takes the source", function()
  local taken = t.expect(t.compile(module("")), { "compile_error" })
  t.contains(taken.stdout, 'nvcc compiles this; add compiler = "nvcc"')
  t.assertEquals(taken.report.compiled, 1)
  local broken = t.compile(module("", { ["factor.h"] = "#define FACTOR no_such_name\n" }))
  t.assertNotStrContains(t.expect(broken, { "compile_error" }).stdout, "nvcc compiles this")
end)

test("its machine code is what nvcc alone makes of the source", function()
  local source = "static __global__ void k(float *y) { y[threadIdx.x] = 2; }\nvoid use() { k<<<1, 1>>>(0); }"
  local folder = t.module([[name = "k", compiler = "nvcc", args = function() return { ks.output("f32", { 32 }) } end,
    launch = function() return { grid = 1, block = 32 } end]], { ["k.cu"] = source })
  local nvcc = require("kscript.toolchain.nvcc").find().path
  local own = t.shell(("cd %s && %s -cubin -arch=sm_90 -Xptxas -v k.cu"):format(t.quote(folder), t.quote(nvcc)))
  t.assertEquals(t.compile(folder).results[1].regs, tonumber(own.stderr:match("Used (%d+) registers")))
end)

for _, compiler in ipairs({ "nvcc", "nvrtc" }) do
  test(compiler .. " is cached on the files that it read, even one that a macro names", function()
    local source = '#define QUOTE(x) #x\n#define HEADER(x) QUOTE(deep/x.h)\n#include HEADER(a)\n'
      .. "namespace demo { template <int N> __global__ void fill(float *y) { y[0] = FACTOR; } }"
    local folder = module(('compiler = "%s"'):format(compiler), { ["k.cu"] = source,
      ["deep/a.h"] = '#include "b.h"\n', ["deep/b.h"] = "#define FACTOR 1\n", ["deep/unread.h"] = "" })
    local env = { KSCRIPT_CACHE_DIR = t.folder() }
    t.assertEquals({ compiled_count(folder, env), compiled_count(folder, env) }, { 1, 0 })
    files.write(folder .. "/deep/unread.h", "// edited")
    t.assertEquals(compiled_count(folder, env), 0)
    files.write(folder .. "/deep/b.h", "#define FACTOR 2\n")
    t.assertEquals({ compiled_count(folder, env), compiled_count(folder, env) }, { 1, 0 })
    os.remove(folder .. "/deep/b.h")
    t.expect(t.compile(folder, env), { "compile_error" })
    files.write(folder .. "/deep/b.h", "#define FACTOR 3\n")
    t.assertEquals(compiled_count(folder, env), 1)
  end)

  test(compiler .. " stores no time that a header which only a compile finds could outdate", function()
    local function measured_twice(prefix)
      local folder = t.module(t.twice({ t.RIGHT }, ('compiler = "%s"'):format(compiler)),
        { ["k.cu"] = prefix .. files.read("tests/modules/cases.cu"), ["own.h"] = "" })
      local env = t.fresh(t.standin())
      t.recipe("tune", { folder }, env)
      return t.recipe("tune", { folder }, env)
    end
    local own = measured_twice('#define HEADER "own.h"\n#include HEADER\n')
    t.assertTrue(own.report.measured > 0)
    t.contains(own.stdout, "its times are not stored", "own.h")
    t.assertEquals(measured_twice("#define HEADER <cuda_fp16.h>\n#include HEADER\n").report.measured, 0)
  end)
end

test("a param may share its name with something in a library's header", function()
  local source = "#include <cub/block/block_reduce.cuh>\n#include <map>\n"
    .. "namespace demo { template <int> __global__ void fill(float *y) { y[0] = T + first; } }"
  t.expect(t.compile(module('compiler = "nvcc", params = { T = { 1 }, first = { 2 } }', { ["k.cu"] = source })),
    { "compiled" })
end)

test("nvcc's usual flags are taken, and a folder's name stays text", function()
  local options = [[compiler = "nvcc", options = { "-O3", "-std=c++17", "--use_fast_math", "-I", "inc", "-DEXTRA=1",
    "-gencode", "arch=compute_80,code=sm_80", "-gencode=arch=compute_90a,code=sm_90a", "-Xcompiler", "-Wall",
    "-lineinfo", "-lcublas", "-o", "program", "-Xptxas=-O3", "-maxrregcount=32" }]]
  local header = "#define FACTOR EXTRA\n"
    .. "#if defined(__CUDA_ARCH__) && !defined(__CUDA_ARCH_FEAT_SM90_ALL)\n#error\n#endif\n"
  local plain = module(options, { ["inc/factor.h"] = header })
  os.remove(plain .. "/factor.h")
  local odd = t.folder() .. "/a $(touch ran), `b` 'c'"
  assert(os.rename(plain, odd))
  t.assertEquals(t.expect(t.compile(odd), { "compiled" }).stderr, "")
  t.assertEquals(util.map(files.list(odd), files.name), { "inc", "k.cu", "module.lua" })
  t.contains(t.compile(module('compiler = "nvcc", options = { "-arch=sm_80" }')).stderr,
    "name sm_80, but it is compiled for sm_90")
end)

local SEPARATE = {
  ["k.cu"] = "__device__ float scaled(float);\nnamespace demo { template <int> __global__ void fill(float *y) {\n"
    .. "y[threadIdx.x] = scaled(threadIdx.x); } }",
  ["more.cu"] = "__device__ float scaled(float x) { return SCALE * x; }",
}
local SEPARATE_FIELDS = [[compiler = "nvcc", params = { SCALE = { 3 } }, options = { "-rdc=true", "more.cu" },
  reference = function(_, args) for i = 0, 31 do args[1]:set(i, 3 * i) end end]]

test("device code is linked from several sources, and each of them is in the cache's key", function()
  local folder = module(SEPARATE_FIELDS, SEPARATE)
  local env = { KSCRIPT_CACHE_DIR = t.folder() }
  t.assertEquals({ compiled_count(folder, env), compiled_count(folder, env) }, { 1, 0 })
  files.write(folder .. "/more.cu", "__device__ float scaled(float x) { return x; }")
  t.assertEquals(compiled_count(folder, env), 1)
  t.contains(t.compile(module('compiler = "nvcc"', SEPARATE)).stdout, "compile_error", '"-rdc=true"')
end)

t.gpu_test("a program's kernel, and one that is linked from two sources, give the right values", function(env)
  local reference = "reference = function(_, args) args[1]:fill(6) end"
  t.expect(t.sweep(module('compiler = "nvcc", ' .. reference), env), { "ok" })
  t.expect(t.sweep(module(SEPARATE_FIELDS, SEPARATE), env), { "ok" })
end)

test("mistakes name their cause", function()
  for fields, cause in pairs({
    ['compiler = "gcc"'] = "unknown compiler 'gcc'",
    ['compiler = "nvcc", entry = "demo::absent"'] = "k.cu has no 'demo::absent'",
    ['compiler = "nvcc", options = { "absent.cu" }'] = "there is no file",
    ['compiler = "nvcc", options = { "-I" }'] = "-I needs a value",
    ['compiler = "nvcc", options = { "--no-such-flag" }'] = "no-such-flag",
    ['compiler = "nvcc", params = { FACTOR = { 5 } }'] = "factor.h:1: this #define of FACTOR overrides",
    ['compiler = "nvcc", source = "k.py"'] = "nvcc cannot compile k.py",
  }) do
    local run = t.compile(module(fields))
    t.contains(run.stdout .. run.stderr, cause)
  end
  local without_nvcc = { KSCRIPT_CUDA = t.toolkit(), PATH = t.folder(), KSCRIPT_PYTHON = "absent" }
  t.contains(t.compile(module('compiler = "nvcc"'), without_nvcc).stderr, "nvcc", "install the CUDA toolkit")
end)

test("a struct is laid out as nvcc has it", function()
  local run = t.compile(t.module([[name = "k", compiler = "nvcc",
    launch = function() return { grid = 1, block = 1 } end,
    args = function() return { ks.struct({ ks.f32(1), ks.i32(2), ks.f32(3) }) } end]],
    { ["k.cu"] = "struct S { float gain; float2 shift; };\n__global__ void k(S s) {}" }))
  t.contains(run.stderr, "S has 16 bytes", "shift.x (f32 at 8)")
end)

t.test("NVRTC takes nvcc's flags for host code, and links a kernel that launches another", function()
  t.expect(t.compile(t.module(t.twice({ t.RIGHT }, 'options = { "-O3", "-g", "-lcublas", "-lineinfo" }'))),
    { "compiled" })
  t.need_nvcc()
  t.expect(t.compile("tests/cases/child_launch"), { "compiled", "compiled" })
end)

t.gpu_test("a kernel that launches another runs, under either compiler", function(env)
  for _, compiler in ipairs({ "nvrtc", "nvcc" }) do
    local run = t.expect(t.sweep("tests/cases/child_launch", env, "--compiler", compiler), { "ok", "ok" })
    t.assertEquals(run.kernel.check, "default")
  end
end)

t.device_test("the final rounds run under nvcc after a search under NVRTC, and an export says so", function(env)
  t.need_nvcc()
  local folder = t.pauses("{ 300, 100, 200 }", "c.N")
  local run = t.recipe("tune", { folder, "--final-compiler", "nvcc", "--rounds", 3 }, t.fresh(env))
  t.assertEquals({ #run.report.kernels, run.kernel.meta.compiler, run.kernel.finish.compiler, run.kernel.best },
    { 1, "nvrtc", "nvcc", { N = 100 } }, run.stderr)
  t.contains(run.stdout, "searched under nvrtc; the final rounds were compiled by nvcc")
  t.contains(t.export(run.path, "picks.h").text, "compiled by nvcc")
end)

test("a finalist that only nvcc refuses is not picked", function()
  local source = "#if !defined(__CUDACC_RTC__) && N == 100\n#error only for NVRTC\n#endif\n"
  local folder = t.pauses("{ 300, 100, 200 }", "c.N")
  files.write(folder .. "/k.cu", source .. files.read(folder .. "/k.cu"))
  files.write(folder .. "/module.lua", (files.read(folder .. "/module.lua"):gsub("defines = {},", "")))
  local run = t.recipe("tune", { folder, "--final-compiler", "nvcc", "--rounds", 3 }, t.fresh(t.standin()))
  t.assertEquals(run.kernel.best, { N = 200 })
  t.contains(run.stderr, "a finalist failed under nvcc (compile_error)")
end)
