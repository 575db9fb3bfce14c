-- The warp-tiling kernel of siboehm/SGEMM_CUDA, unedited. SOURCES is the folder that holds that checkout.
local ks = require("kscript")

local NAMES = { "BM", "BN", "BK", "WM", "WN", "WNITER", "TM", "TN", "THREADS" }

return {
  ks.kernel({
    name = "sgemmWarptiling",
    source = os.getenv("SOURCES") .. "/SGEMM_CUDA/src/kernels/10_kernel_warptiling.cuh",
    compiler = "nvcc",
    shape = { n = 4096 },
    params = { BM = { 128, 64 }, BN = { 128 }, BK = { 16, 8 }, WM = { 64, 32 }, WN = { 64 }, WNITER = { 4, 2 },
      TM = { 8, 4 }, TN = { 4 }, THREADS = { 128 } },
    valid = function(c)
      local warps = (c.BM // c.WM) * (c.BN // c.WN)
      return 32 * warps == c.THREADS and (c.WM * c.WN) % (32 * c.TM * c.TN * c.WNITER) == 0
    end,
    defines = {},
    entry = function(c)
      local values = {}
      for i, name in ipairs(NAMES) do
        values[i] = c[name]
      end
      return ("sgemmWarptiling<%s>"):format(table.concat(values, ", "))
    end,
    args = function(s)
      local size, square = ks.i32(s.n), { s.n, s.n }
      return { size, size, size, ks.f32(0.5), ks.input("f32", square), ks.input("f32", square), ks.f32(3),
        ks.inout("f32", square) }
    end,
    launch = function(c, s)
      return { grid = { s.n // c.BN, s.n // c.BM }, block = c.THREADS }
    end,
    flops = function(s)
      return 2 * s.n ^ 3
    end,
    reference = "references.py:sgemm",
  }),
}
