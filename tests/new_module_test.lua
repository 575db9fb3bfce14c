local files = require("kscript.base.files")
local t = require("support")

local function start(source, name, ...)
  local folder = t.folder({ [name or "k.cu"] = source })
  local run = t.run({ "recipes/new_module.lua", folder .. "/" .. (name or "k.cu"), ... })
  return folder, files.read(folder .. "/module.lua"), run
end

t.test("types come through typedefs, templates and macros, and the module compiles as it is written", function()
  local folder, module = start([[
#include <cuda_bf16.h>
#include <cstdint>
typedef double real;
#ifndef UNROLL
#define UNROLL 2
#endif
struct Pair { float a; double b; };
__global__ void declared_only(float *x);
// __global__ void commented(int n) {}
namespace a::b { namespace {
template <typename T, int BLOCK, bool FAST = true>
__global__ void __launch_bounds__(BLOCK) k(T *__restrict__ y, const T *__restrict__ x /* , no */, size_t end) {
  y[threadIdx.x] = x[0] * UNROLL;
}
} }
extern "C" {
__global__ void many(real *y, const __nv_bfloat16 *x, float4 *v, const void *raw, real alpha, uint8_t small, bool flag,
                    Pair p, unsigned, volatile int w[]) { y[0] += '}' + TILE; }
}
__global__ void none(void) {}
]], 'it\'s "k".cu')
  t.contains(module, 'name = "a::b::k"', "BLOCK = ks.pow2(64, 1024)", "UNROLL = { 2 }", "TILE = { 4 }",
    'ks.u64(s["end"]), -- size_t end',
    'ks.output("f32", { s["end"] }, { partial = true }), -- T *__restrict__ y', 'ks.inout("f64"', 'ks.input("bf16"',
    ", 4 }), -- float4 *v",
    "ks.f64(1), -- real alpha", "ks.bool(false)", 'ks.inout("i32"')
  t.contains(t.compile(folder).stdout, "3 kernels, 15 configs (0 failed)")
end)

t.test("every example's source gives a module that compiles", function()
  for path in t.shell("ls examples/*/*.cu tests/modules/rmsnorm/*.cu | grep -v cutlass").stdout:gmatch("[^\n]+") do
    local out = t.folder() .. "/module.lua"
    t.assertEquals(t.run({ "new_module", path, "--out", out }).stderr, "", path)
    t.contains(t.compile(out, nil, "--sample", 1).stdout, "(0 failed)")
  end
end)

t.device_test("the module of a plain kernel runs as it is written", function(env)
  local folder = start(files.read("examples/scale/scale.cu"):gsub("\n", "\r\n"))
  local run = t.expect(t.sweep(folder, env), { "ok", "ok", "ok", "ok", "ok" })
  t.assertEquals({ run.kernel.check, run.kernel.bytes }, { "default", 8 << 20 })
end)

local SIGNATURES = {
  complex = { "ks.f64(1), -- x", 'ks.input("f64", { s.n, 2 })' },
  cub = { 'compiler = "nvcc"' },
  hidden = { 'name = "k"' },
  ptrptr = { 'ks.pointers({ ks.input("f32", { s.n }), ks.input("f32", { s.n }) })', "is a guess" },
  tex = { 'ks.texture(ks.input("f32", { s.n }))' },
  thrust = { 'compiler = "nvcc"', 'ks.input("f32", { s.n, 2 })' },
  twomacros = { "num_blocks = { 4 }", 'ks.output("f32"' },
}

for name, parts in pairs(SIGNATURES) do
  t.test_once("signatures/" .. name .. " is typed, and compiles", function()
    t.need_nvcc()
    local folder, module, run = start(files.read("tests/cases/signatures/" .. name .. ".cu"))
    t.assertEquals(run.stderr, "")
    t.contains(module, table.unpack(parts))
    t.expect(t.recipe("bench_kernels", { folder, "--compile-only", "--arch", "sm_90" }), { "compiled" })
  end)

  t.gpu_test("signatures/" .. name .. " runs", function(env)
    local folder, module = start(files.read("tests/cases/signatures/" .. name .. ".cu"))
    files.write(folder .. "/module.lua", (module:gsub("ks.pow2%(64, 1024%)", "{ 256 }"))) -- as cub.cu needs
    t.expect(t.sweep(folder, env), { "ok" })
  end)
end

t.test("a kernel in an included file is found, and what cannot be typed is said", function()
  local folder = t.folder({ ["k.cu"] = '#include "deep/k.cuh"\n',
    ["deep/k.cuh"] = "__global__ void k(cudaSurfaceObject_t image, float ***rows, int n) {}" })
  t.assertEquals(t.run({ "new_module", folder .. "/k.cu" }).stderr, "")
  t.contains(files.read(folder .. "/module.lua"), 'name = "k"', "image; NOT TYPED", "rows; NOT TYPED")
end)

t.test_once("host code brings nvcc, and a source that compiles with no guess says so in the module", function()
  t.need_nvcc()
  local folder, module, run = start("#include <iostream>\n#include <cuda_fp16.h>\n"
    .. "__global__ void k(const __half *x, int n) {}\nint main() { k<<<1, 1>>>(0, 0); return EXIT_SUCCESS; }")
  t.contains(module, 'ks.input("f16", { s.n })', 'compiler = "nvcc"')
  t.assertEquals({ run.stderr, module:find("EXIT_SUCCESS") }, { "" })
  t.contains(t.compile(folder).stdout, "5 configs (0 failed)")
  module, run = select(2, start('#include "absent.h"\n__global__ void k(float *x) {}'))
  t.contains(module, "-- With these guesses it does not compile", "absent.h")
  t.contains(run.stderr, "does not compile yet")
end)

t.test("a module is not replaced, and what cannot be read names its cause", function()
  local folder = start("__global__ void k(const float *x, int n) {}")
  files.write(folder .. "/module.lua", "mine")
  t.contains(t.run({ "new_module", folder .. "/k.cu" }).stderr, "is there already")
  t.assertEquals(files.read(folder .. "/module.lua"), "mine")
  t.assertEquals(t.run({ "new_module", folder .. "/k.cu", "--force" }).code, 0)
  t.contains(t.run({ "new_module", folder .. "/k.cu", "--out", folder .. "/k.cu", "--force" }).stderr, "would replace")
  for source, cause in pairs({ ["int f();"] = "defines no __global__",
    ["__global__ void k(unknown_t *x) {}"] = "unknown_t" }) do
    local module, run = select(2, start(source))
    t.assertEquals({ module, run.code }, { nil, 2 })
    t.contains(run.stderr, cause)
  end
  t.contains(t.run({ "new_module", "absent.cu" }).stderr, "cannot read absent.cu")
end)
