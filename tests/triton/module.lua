-- The kernels of fastops and of the zoo, as their authors wrote them, at the sizes of their programs.
local ks = require("kscript")

local function matrix(role, rows, columns)
  return ks[role]("bf16", { rows, columns })
end

return {
  ks.kernel({
    name = "rmsnorm_kernel",
    source = "fastops/ops/rmsnorm.py",
    shape = { T = 8192, D = 4096 },
    args = function(s)
      return { matrix("input", s.T, s.D), matrix("input", s.T, s.D), ks.input("bf16", { s.D }),
        matrix("output", s.T, s.D), ks.i32(s.T), ks.i32(s.D), ks.f32(1e-6) }
    end,
    launch = function(c, s) return { grid = ks.cdiv(s.T, c.BT) } end,
  }),
  ks.kernel({
    name = "splitk_kernel",
    source = "fastops/ops/splitk.py",
    shape = { M = 16, N = 4096, K = 14336 },
    constexprs = { ACC = "tl.float32" },
    tolerance = { rtol = 4e-3 },
    args = function(s)
      return { matrix("input", s.M, s.K), matrix("input", s.N, s.K), ks.inout("f32", { s.M, s.N }, { fill = 0 }),
        ks.i32(s.M), ks.i32(s.N), ks.i32(s.K) }
    end,
    launch = function(c, s) return { grid = { ks.cdiv(s.M, c.BM) * ks.cdiv(s.N, c.BN), c.SPLIT } } end,
  }),
  ks.kernel({
    name = "tma_kernel",
    source = "fastops/ops/tma_matmul.py",
    shape = { M = 4096, N = 4096, K = 4096 },
    args = function(s)
      local tile = { box = { 1, 1 } } -- each config's pre_hook sets it
      return { ks.tensor_map(matrix("input", s.M, s.K), tile), ks.tensor_map(matrix("input", s.N, s.K), tile),
        ks.tensor_map(matrix("output", s.M, s.N), tile), ks.i32(s.M), ks.i32(s.N), ks.i32(s.K) }
    end,
    launch = function(c, s) return { grid = ks.cdiv(s.M, c.BM) * ks.cdiv(s.N, c.BN) } end,
  }),
  ks.kernel({
    name = "column_sums",
    source = "zoo/kernels.py",
    args = function() return { ks.output("f32", { 1024 }), ks.input("f32", { 4096, 1024 }), ks.i32(4096) } end,
    launch = function(c) return { grid = { 8, c.SPLIT } } end,
  }),
  ks.kernel({
    name = "add",
    source = "zoo/kernels.py",
    shape = { n = 1 << 22 },
    params = { BLOCK = { 64, 1024 }, num_warps = { 4, 8 } },
    args = function(s) return { ks.output("f32", { s.n }), ks.input("f32", { s.n }), false, ks.i32(s.n) } end,
    launch = function(c, s) return { grid = ks.cdiv(s.n, c.BLOCK) } end,
  }),
}
