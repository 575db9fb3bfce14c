-- A bf16 GEMM through cuBLASLt, whose algorithm is what is tuned. The default config is the library's first choice.
--   kscript tune examples/cublaslt --strategy examples/cublaslt/search.lua --shape m=128 --shape k=14336
-- A "linear" layer is y = x w^T + bias. Its "gradient" is y = x^T w, which sums over the rows of both.
local ks = require("kscript")

local AS_LISTED = -1
local WORKSPACE_BYTES = 32 << 20

return {
  ks.kernel({
    name = "matmul",
    source = "matmul.cu",
    host = true,
    setup = "choose_algorithm",
    options = { "-lcublasLt" },
    shape = { m = 128, n = 4096, k = 4096, layer = "linear" },
    -- LISTED is a place in the library's own list of algorithms. Each of the others changes one of that one's settings.
    params = {
      LISTED = ks.range(0, 7),
      TILE = ks.range(AS_LISTED, 634),
      CLUSTER = ks.range(AS_LISTED, 51),
      SPLIT_K = ks.range(AS_LISTED, 32),
      CUSTOM = ks.range(AS_LISTED, 7),
    },
    default = { LISTED = 0, TILE = AS_LISTED, CLUSTER = AS_LISTED, SPLIT_K = AS_LISTED, CUSTOM = AS_LISTED },
    defines = {}, -- every param is an argument, so there is one build
    args = function(s)
      assert(s.layer == "linear" or s.layer == "gradient", 'layer must be "linear" or "gradient"')
      local is_gradient = s.layer == "gradient"
      return {
        ks.output("bf16", { s.m, s.n }),
        ks.input("bf16", is_gradient and { s.k, s.m } or { s.m, s.k }),
        ks.input("bf16", is_gradient and { s.k, s.n } or { s.n, s.k }),
        ks.input("bf16", { s.n }),
        ks.struct({ ks.i32(s.m), ks.i32(s.n), ks.i32(s.k), ks.i32(is_gradient and 1 or 0) }),
      }
    end,
    launch = function(c, _, _, args)
      local y, x, w, bias, problem = table.unpack(args)
      local workspace = ks.scratch("u8", { WORKSPACE_BYTES })
      local settings = { ks.i32(c.LISTED), ks.i32(c.TILE), ks.i32(c.CLUSTER), ks.i32(c.SPLIT_K), ks.i32(c.CUSTOM) }
      return { args = { y, x, w, bias, problem, workspace, ks.u64(WORKSPACE_BYTES), table.unpack(settings) } }
    end,
    flops = function(s)
      return 2 * s.m * s.n * s.k
    end,
    reference = {
      entry = "plain_matmul",
      launch = function(_, s)
        return { grid = { ks.cdiv(s.m * s.n, 8) }, block = { 32, 8 } }
      end,
    },
  }),
}
