-- A filter in __constant__ memory, and a naive kernel that every config is checked against.
local ks = require("kscript")

return {
  ks.kernel({
    name = "convolve",
    source = "convolution.cu",
    shape = { height = 2160, width = 3840, taps = 7 },
    params = { BLOCK_X = { 32, 64, 128 }, BLOCK_Y = { 2, 4, 8 }, ROWS = { 1, 2, 4, 8 } },
    default = { BLOCK_X = 32, BLOCK_Y = 8, ROWS = 1 },
    defines = function(c, s)
      return { BLOCK_X = c.BLOCK_X, BLOCK_Y = c.BLOCK_Y, ROWS = c.ROWS, TAPS = s.taps }
    end,
    args = function(s)
      return {
        ks.output("f32", { s.height, s.width }),
        ks.input("f32", { s.height + s.taps - 1, s.width + s.taps - 1 }),
        ks.i32(s.height),
        ks.i32(s.width),
        weights = ks.input("f32", { s.taps, s.taps }), -- named, so not passed to the kernel
      }
    end,
    constants = { filter = "weights" },
    launch = function(c, s)
      return {
        grid = { ks.cdiv(s.width, c.BLOCK_X), ks.cdiv(s.height, c.BLOCK_Y * c.ROWS) },
        block = { c.BLOCK_X, c.BLOCK_Y },
      }
    end,
    flops = function(s)
      return 2 * s.height * s.width * s.taps * s.taps
    end,
    reference = {
      entry = "convolve_naively",
      launch = function(_, s)
        return { grid = { ks.cdiv(s.width, 256), s.height }, block = { 256 } }
      end,
    },
  }),
}
