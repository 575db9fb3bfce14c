-- The usual hardware counters: DRAM traffic, L2's hit rate and occupancy.

---@type ks.Metric
return {
  fields = {
    { name = "dram_read_bytes", title = "DRAM read", format = "%.0f" },
    { name = "dram_written_bytes", title = "DRAM written", format = "%.0f" },
    { name = "l2_hit_rate", title = "L2 hit rate", format = "%.2f", higher_is_better = true },
    { name = "occupancy", title = "occupancy", format = "%.2f", higher_is_better = true },
  },

  measure = function(launch)
    return launch:counters()
  end,
}
