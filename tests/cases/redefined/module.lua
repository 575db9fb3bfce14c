local ks = require("kscript")

return { ks.kernel({
  name = "copy", source = "k.cu", shape = { n = 1 << 20 }, params = { TILE = { 1, 2, 4 } },
  args = function(s) return { ks.output("f32", { s.n }), ks.input("f32", { s.n }), ks.i32(s.n) } end,
  launch = function(_, s) return { grid = s.n // 256, block = 256 } end,
}) }
