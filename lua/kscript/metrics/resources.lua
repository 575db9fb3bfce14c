-- Registers, spills and shared memory, from the compiler: the most that any step of a launch uses.

---@param a? integer
---@param b? integer
---@return integer? # nil if neither is known
local function larger(a, b)
  if a and b then return math.max(a, b) end
  return a or b
end

---What it launches is known only once it runs, so these are the most of any kernel that was compiled with it.
---@param facts ks.Facts
---@return table
local function of_host_function(facts)
  local most = {}
  for _, used in pairs(facts.kernels) do
    most.regs = larger(most.regs, used.regs)
    most.spills = larger(most.spills, used.spills)
  end
  return most
end

---@type ks.Metric
return {
  fields = {
    { name = "regs", title = "regs", format = "%s" },
    { name = "spills", title = "spills", format = "%s" },
    { name = "shared", title = "shared", format = "%s" },
  },

  from_compile = function(launch, facts)
    if launch.is_host then return of_host_function(facts[1]) end
    local most = {}
    for _, step in ipairs(launch.steps) do
      local used = facts[step.program].kernels[step.symbol] or {}
      most.regs = larger(most.regs, used.regs)
      most.spills = larger(most.spills, used.spills)
      if not used.is_opaque then most.shared = larger(most.shared, (used.shared or 0) + step.shared) end
    end
    return most
  end,
}
