-- y = a * x. The params only shape the launch, so the source is compiled once.
local ks = require("kscript")

return {
  ks.kernel({
    name = "scale",
    source = "scale.cu",
    shape = { n = 1 << 22 },
    params = { THREADS = ks.pow2(64, 1024), ITEMS = ks.pow2(1, 16) },
    default = { THREADS = 64, ITEMS = 1 },
    defines = {},
    args = function(s)
      return { ks.output("f32", { s.n }), ks.input("f32", { s.n }), ks.f32(2), ks.i32(s.n) }
    end,
    launch = function(c, s)
      return { grid = { ks.cdiv(s.n, c.THREADS * c.ITEMS) }, block = { c.THREADS } }
    end,
  }),
}
