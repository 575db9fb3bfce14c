-- A C++ template: the params go into the entry's name, and none is a macro.
local ks = require("kscript")

return {
  ks.kernel({
    name = "matmul",
    source = "matmul.cu",
    shape = { m = 2048, n = 2048, k = 2048 },
    params = { TILE = { 32, 64, 128 }, DEPTH = { 8, 16, 32 }, WORK = { 2, 4, 8 } },
    default = { TILE = 32, DEPTH = 16, WORK = 2 },
    valid = function(c, s)
      local threads = (c.TILE // c.WORK) ^ 2
      return threads >= 32 and threads <= 1024 and s.m % c.TILE == 0 and s.n % c.TILE == 0 and s.k % c.DEPTH == 0
    end,
    defines = {},
    entry = function(c)
      return ("tiled::matmul<%d, %d, %d>"):format(c.TILE, c.DEPTH, c.WORK)
    end,
    args = function(s)
      return {
        ks.output("f32", { s.m, s.n }),
        ks.input("f32", { s.m, s.k }),
        ks.input("f32", { s.k, s.n }),
        ks.i32(s.n),
        ks.i32(s.k),
      }
    end,
    launch = function(c, s)
      return { grid = { s.n // c.TILE, s.m // c.TILE }, block = { c.TILE // c.WORK, c.TILE // c.WORK } }
    end,
    flops = function(s)
      return 2 * s.m * s.n * s.k
    end,
  }),
}
