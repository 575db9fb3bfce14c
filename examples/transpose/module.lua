-- A TMA tensor map whose box depends on the config, checked exactly against a plain kernel.
local ks = require("kscript")

return {
  ks.kernel({
    name = "transpose",
    source = "transpose.cu",
    shape = { rows = 4000, columns = 6004 },
    params = { HEIGHT = ks.pow2(32, 256), THREADS = { 64, 128, 256 } },
    args = function(s)
      return {
        ks.output("f32", { s.columns, s.rows }),
        ks.input("f32", { s.rows, s.columns }),
        ks.i32(s.rows),
        ks.i32(s.columns),
      }
    end,
    launch = function(c, s, _, args)
      local map = ks.tensor_map(args[2], { box = { c.HEIGHT, 32 }, swizzle = 128 })
      return {
        grid = { ks.cdiv(s.columns, 32), ks.cdiv(s.rows, c.HEIGHT) },
        block = { c.THREADS },
        args = { args[1], map, args[3], args[4] },
      }
    end,
    reference = {
      entry = "transpose_naively",
      launch = function(_, s)
        return { grid = { ks.cdiv(s.columns, 256), s.rows }, block = { 256 } }
      end,
    },
    tolerance = { rtol = 0, atol = 0 },
  }),
}
