-- A Triton kernel: params are its constexprs, and num_warps sets the block.
local ks = require("kscript")

return {
  ks.kernel({
    name = "softmax",
    source = "softmax.py",
    shape = { rows = 4096, columns = 8000 },
    params = { BLOCK = ks.pow2(1024, 8192), num_warps = { 4, 8, 16 } },
    args = function(s)
      local size = { s.rows, s.columns }
      return { ks.output("bf16", size), ks.input("bf16", size, { fill = { -4, 4 } }), ks.i32(s.columns) }
    end,
    launch = function(_, s)
      return { grid = { s.rows } }
    end,
  }),
}
