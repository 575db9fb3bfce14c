-- Two launches timed as one, with scratch whose size depends on the config and the GPU.
local ks = require("kscript")

return {
  ks.kernel({
    name = "sum",
    source = "reduce.cu",
    shape = { n = 1 << 24 },
    params = { BLOCK_THREADS = { 128, 256, 512 }, BLOCKS_PER_SM = { 1, 4, 16 }, UNROLL = { 1, 4 } },
    default = { BLOCK_THREADS = 256, BLOCKS_PER_SM = 1, UNROLL = 1 },
    args = function(s)
      -- Positive values: a sum near zero would be mostly rounding error.
      return { total = ks.output("f32", { 1 }), x = ks.input("f32", { s.n }, { fill = { 0, 1 } }) }
    end,
    launch = function(c, s, device, args)
      local blocks = c.BLOCKS_PER_SM * device.sm_count
      local partials = ks.scratch("f32", { blocks })
      return {
        {
          entry = "partial_sums",
          grid = blocks,
          block = c.BLOCK_THREADS,
          args = { partials, args.x, ks.i32(s.n // 4) },
        },
        { entry = "final_sum", grid = 1, block = c.BLOCK_THREADS, args = { args.total, partials, ks.i32(blocks) } },
      }
    end,
  }),
}
