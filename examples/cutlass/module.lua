-- A bf16 GEMM for Hopper, y = x w^T, as CUTLASS builds it, against cuBLAS. It needs: pip install nvidia-cutlass
local ks = require("kscript")

local HEADERS = ks.python_package("cutlass_library", "nvidia-cutlass") .. "/source/include"
local TILE_K = 64
local SHARED_FOR_STAGES = 200 * 1024 -- the epilogue needs the rest

return {
  ks.kernel({
    name = "gemm",
    shape = { m = 4096, n = 3072, k = 3072 },
    host = true,
    args = function(s)
      return {
        ks.output("bf16", { s.m, s.n }),
        ks.input("bf16", { s.m, s.k }),
        ks.input("bf16", { s.n, s.k }),
        ks.i32(s.m),
        ks.i32(s.n),
        ks.i32(s.k),
      }
    end,
    flops = function(s)
      return 2 * s.m * s.n * s.k
    end,
    baseline = "cublas",
    variants = {
      { name = "cublas", source = "cublas.cpp", entry = "multiply", setup = "make_handle", options = { "-lcublas" } },
      {
        name = "cutlass",
        source = "cutlass.cu",
        entry = "multiply",
        arch = "sm_90a",
        options = { "-isystem", HEADERS, "-std=c++17", "-O3", "-DNDEBUG", "--expt-relaxed-constexpr" },
        params = {
          TILE_M = { 128, 256 },
          TILE_N = { 128, 256 },
          STAGES = { 3, 4, 6 },
          CLUSTER_M = { 1, 2 },
          CLUSTER_N = { 1, 2 },
          SWIZZLE = { 1, 2, 4 },
        },
        valid = function(c)
          local stage_bytes = 2 * TILE_K * (c.TILE_M + c.TILE_N)
          local fits_registers = c.TILE_M * c.TILE_N <= 128 * 256
          return fits_registers and c.STAGES * stage_bytes <= SHARED_FOR_STAGES and c.CLUSTER_M * c.CLUSTER_N <= 2
        end,
        -- SWIZZLE is an argument and no macro, so configs that differ only in it share one build.
        defines = function(c)
          return { TILE_M = c.TILE_M, TILE_N = c.TILE_N, TILE_K = TILE_K, STAGES = c.STAGES,
            CLUSTER_M = c.CLUSTER_M, CLUSTER_N = c.CLUSTER_N }
        end,
        launch = function(c, _, device, args)
          local y, x, w, m, n, k = table.unpack(args)
          return { args = { y, x, w, m, n, k, ks.i32(c.SWIZZLE), ks.i32(device.sm_count) } }
        end,
      },
    },
  }),
}
