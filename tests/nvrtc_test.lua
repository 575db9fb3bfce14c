local ks = require("kscript")
local t = require("support")

local LAUNCH = "launch = function() return { grid = 1, block = 32 } end,"

local function module(fields, source, more)
  more = more or {}
  more["k.cu"] = source
  return t.module(fields .. LAUNCH, more)
end

local TEMPLATE = [[
  #include <cuda_fp16.h>
  namespace a { namespace b {
  __constant__ float bias;
  template <typename T, int N> __global__ void k(T *out) { out[threadIdx.x] = T(N * threadIdx.x + bias); }
  } }]]
local TEMPLATE_FIELDS = [[
  name = "k", entry = "a::b::k<__half, 2>", constants = { ["a::b::bias"] = ks.f32(0.5) },
  args = function() return { ks.output("f16", { 32 }) } end,
  reference = function(_, a) for i = 0, 31 do a[1]:set(i, 2 * i + 0.5) end end,]]

t.test("a template in a namespace compiles", function()
  t.expect(t.compile(module(TEMPLATE_FIELDS, TEMPLATE)), { "compiled" })
end)

t.gpu_test("a template in a namespace launches, fresh and from the cache", function(env)
  local path = module(TEMPLATE_FIELDS, TEMPLATE)
  t.assertEquals(t.expect(t.sweep(path, env), { "ok" }).report.compiled, 1)
  t.assertEquals(t.expect(t.sweep(path, env), { "ok" }).report.compiled, 0)
end)

t.test("toolkit and standard headers compile with no flags", function()
  local text = ""
  local headers = [[cuda_fp16.h cstdint cooperative_groups.h cuda_bf16.h cuda_fp8.h mma.h cuda_runtime.h cuda.h stdint.h
    cstddef cmath math.h cfloat climits cassert cstdio cstdlib cstring type_traits limits utility cuda/barrier]]
  for header in headers:gmatch("%S+") do
    text = text .. ("#include <%s>\n"):format(header)
  end
  local program = ks.compile(text .. [[
    extern "C" __global__ void k(std::uint32_t *out, float x, const __grid_constant__ CUtensorMap map) {
      static_assert(std::is_same<uint8_t, unsigned char>::value && std::numeric_limits<int>::max() == INT_MAX);
      assert(x < FLT_MAX && x > -INFINITY && x != NAN);
      printf("%f", std::exp(x) * M_PI + std::abs(x));
      out[cooperative_groups::this_thread_block().thread_rank()] = UINT32_MAX - std::size_t(__half(x));
    }]], { arch = "sm_90" })
  t.contains(program.ptx, "vprintf")
end)

t.test("a common header compiles on its own", function()
  for header in ("cstdint cmath cstdio cstdlib cstring cstddef cuda.h cuda_runtime.h"):gmatch("%S+") do
    t.assertNotNil(ks.compile(("#include <%s>\n__global__ void k() {}"):format(header), { arch = "sm_80" }).cubin)
  end
end)

t.test("the user's headers are found, see the params, and shield the toolkit's from them", function()
  local path = module('name = "k", params = { N = { 3 }, T = { "float" } }, options = { "-I", "far" },', [[
    // #include "commented out.h"
    #include "near/a.h"
    #include "near/b.h"
    #include <c.h>
    __global__ void k() { static_assert(a + b + c == 12 && sizeof(T) == 4); }]], {
    ["near/a.h"] = '#pragma once\n#include "b.h"\n#include <cub/warp/warp_reduce.cuh>\nconstexpr int a = N;\n',
    ["near/b.h"] = '#pragma once\n#include "../near/a.h"\nconstexpr int b = N + 1;\n',
    ["far/c.h"] = "constexpr int c = N + 2;\n",
  })
  t.expect(t.compile(path), { "compiled" })
end)

t.test("a missing header lists where it looked", function()
  local path = module('name = "k",', '#include "absent.h"\n__global__ void k() {}')
  local run = t.expect(t.compile(path), { "compile_error" })
  t.contains(run.stdout, "absent.h", "looked in " .. path, require("kscript.toolchain.toolkit").compiler().includes[1])
  t.assertEquals(run.code, 1)
end)

t.test("CUB's block reduce compiles with a param named BLOCK_THREADS, wherever it is included", function()
  for _, before in ipairs({ "", "constexpr int early = BLOCK_THREADS;\n" }) do
    local path = module('name = "k", params = { BLOCK_THREADS = { 64, 256 }, N = { 1 } },', before .. [[
      #include <cub/block/block_reduce.cuh>
      __global__ void k() {
        __shared__ cub::BlockReduce<int, BLOCK_THREADS>::TempStorage storage;
        if (cub::BlockReduce<int, BLOCK_THREADS>(storage).Sum(clock()) == N) __trap();
      }]])
    local run = t.expect(t.compile(path), { "compiled", "compiled" })
    t.assertTrue(run.results[2].shared > run.results[1].shared)
  end
end)

t.test("a template parameter named as a param needs defines, and the error says so", function()
  local fields = 'name = "k", params = { BLOCK = { 32 } }, entry = function(c) return ("k<%d>"):format(c.BLOCK) end,'
  local source = "template <int BLOCK> __global__ void k() {}"
  t.contains(
    t.expect(t.compile(module(fields, source)), { "compile_error" }).stdout, "BLOCK is both a macro", "defines"
  )
  t.expect(t.compile(module(fields .. "defines = {},", source)), { "compiled" })
end)

t.test("an error has the user's file and line, in the source and in a header", function()
  local path = module('name = "k", params = { WHERE = { 1, 2 } },',
    '#include <cuda_fp16.h>\n#include "h.h"\n#include <cstdint>\nstatic_assert(WHERE != 1);\n__global__ void k() {}',
    { ["h.h"] = "#include <cuda_bf16.h>\nstatic_assert(WHERE != 2);\n" })
  local run = t.expect(t.compile(path), { "compile_error", "compile_error" })
  t.contains(run.results[1].message, path .. "/k.cu(4)")
  t.contains(run.results[2].message, path .. "/h.h(2)")
end)

t.test("registers, spills and shared memory are reported, and options and arch are applied", function()
  local run = t.compile(t.module([[
    name = "k", params = { REGS = { 255, 24 } }, arch = "sm_90a",
    options = function(c) return { "--maxrregcount=" .. c.REGS } end,
    args = function() return { ks.inout("f32", { 4096 }) } end,
    launch = function() return { grid = 1, block = 32, shared = 1000 } end,]], { ["k.cu"] = [[
    __global__ void k(float *x) {
      __shared__ volatile float s[64];
      asm volatile("wgmma.fence.sync.aligned;");
      float v[64];
      _Pragma("unroll") for (int i = 0; i < 64; i++) v[i] = x[32 * i + threadIdx.x];
      s[threadIdx.x] = v[0];
      __syncthreads();
      _Pragma("unroll") for (int i = 0; i < 64; i++) x[32 * i + threadIdx.x] = v[63 - i] * s[i];
    }]] }))
  local roomy, tight = table.unpack(t.expect(run, { "compiled", "compiled" }).results)
  t.assertTrue(roomy.regs > 64 and tight.spills > 0)
  t.assertEquals({ roomy.spills, roomy.shared, tight.regs }, { 0, 1256, 24 })
end)

t.test("NVIDIA's wheels are found through Python, and a missing compiler says how to get one", function()
  local site = t.folder()
  require("kscript.base.files").make_folders(site .. "/nvidia")
  assert(require("luv").fs_symlink(t.toolkit(), site .. "/nvidia/cu13"))
  local run = t.lua([[
    local files = require("kscript.base.files")
    local is_file = files.is_file
    files.is_file = function(path) return path:find("/nvidia/") and is_file(path) end
    print(require("kscript.toolchain.toolkit").compiler().nvrtc, #ks.compile("", { arch = "sm_90" }).cubin)]],
    { PYTHONPATH = site, KSCRIPT_CUDA = "" })
  t.contains(run.stdout, site .. "/nvidia/cu13/lib/libnvrtc.so")
  run = t.compile("tests/modules/spin", { KSCRIPT_CUDA = t.folder() })
  t.assertEquals(run.code, 1)
  t.contains(run.stderr, "found no NVRTC", "pip install")
end)
