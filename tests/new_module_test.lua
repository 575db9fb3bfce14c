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
  for path in t.shell("ls examples/*/*.cu tests/modules/rmsnorm/*.cu").stdout:gmatch("[^\n]+") do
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

t.test("host code is warned of, a module is not replaced, and what cannot be read names its cause", function()
  local folder, module, run = start("#include <iostream>\n__global__ void k(const __half *x, int n) {}\n"
    .. "int main() { k<<<1, 1>>>(0, 0); }")
  t.contains(module .. run.stderr, 'ks.input("f16", { s.n })', "take any host code out", "iostream")
  files.write(folder .. "/module.lua", "mine")
  t.contains(t.run({ "new_module", folder .. "/k.cu" }).stderr, "is there already")
  t.assertEquals(files.read(folder .. "/module.lua"), "mine")
  t.assertEquals(t.run({ "new_module", folder .. "/k.cu", "--force" }).code, 0)
  t.contains(t.run({ "new_module", folder .. "/k.cu", "--out", folder .. "/k.cu", "--force" }).stderr, "would replace")
  for source, cause in pairs({ ["int f();"] = "defines no __global__",
    ["__global__ void k(unknown_t *x) {}"] = "unknown_t" }) do
    module, run = select(2, start(source))
    t.assertEquals({ module, run.code }, { nil, 2 })
    t.contains(run.stderr, cause)
  end
  t.contains(t.run({ "new_module", "absent.cu" }).stderr, "cannot read absent.cu")
end)
