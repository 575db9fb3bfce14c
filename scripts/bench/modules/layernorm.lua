-- The layer norm of karpathy/llm.c, unedited: one kernel of it, and the host function that launches each version.
-- SOURCES is the folder that holds that checkout.
local ks = require("kscript")

return {
  ks.kernel({
    name = "layernorm",
    source = os.getenv("SOURCES") .. "/llm.c/dev/cuda/layernorm_forward.cu",
    compiler = "nvcc",
    options = { "-O3", "--use_fast_math" },
    shape = { rows = 8192, columns = 768 },
    defines = {},
    args = function(s)
      local matrix = { s.rows, s.columns }
      return { ks.output("f32", matrix), ks.output("f32", { s.rows }), ks.output("f32", { s.rows }),
        ks.input("f32", matrix), ks.input("f32", { s.columns }), ks.input("f32", { s.columns }) }
    end,
    reference = "references.py:layer_norm",
    variants = {
      {
        name = "kernel3",
        entry = "layernorm_forward_kernel3",
        params = { THREADS = ks.pow2(32, 1024) },
        launch = function(c, s, _, args)
          local out, mean, rstd, x, weight, bias = table.unpack(args)
          return { grid = ks.cdiv(32 * s.rows, c.THREADS), block = c.THREADS,
            args = { out, mean, rstd, x, weight, bias, ks.i32(s.rows), ks.i32(s.columns) } }
        end,
      },
      {
        name = "launcher",
        entry = "layernorm_forward",
        host = true,
        params = { VERSION = { 1, 2, 3 }, THREADS = ks.pow2(32, 1024) },
        launch = function(c, s, _, args)
          local out, mean, rstd, x, weight, bias = table.unpack(args)
          return { args = { ks.i32(c.VERSION), out, mean, rstd, x, weight, bias, ks.i32(1), ks.i32(s.rows),
            ks.i32(s.columns), ks.i32(c.THREADS) } }
        end,
      },
    },
  }),
}
