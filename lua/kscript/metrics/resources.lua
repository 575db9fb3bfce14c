-- Registers, spills and shared memory, from the compiler: the most that any step of a launch uses.

---@param a? integer
---@param b? integer
---@return integer? # nil if neither is known
local function larger(a, b)
  if a and b then return math.max(a, b) end
  return a or b
end

---@type ks.Metric
return {
  fields = {
    { name = "regs", title = "regs", format = "%s" },
    { name = "spills", title = "spills", format = "%s" },
    { name = "shared", title = "shared", format = "%s" },
  },

  from_compile = function(launch, facts)
    local most = {}
    for _, step in ipairs(launch.steps) do
      local used = facts[step.program].kernels[step.symbol] or {}
      most.regs = larger(most.regs, used.regs)
      most.spills = larger(most.spills, used.spills)
      most.shared = larger(most.shared, (used.shared or 0) + step.shared)
    end
    return most
  end,
}
