-- Finds which kernel of an old run is which of a new one, for ks.changes.
local config = require("kscript.data.config")

---@alias ks.KernelIdentity fun(kernel: ks.Kernel): any

---@param kernel ks.Kernel
---@param identity ks.KernelIdentity
---@return string? # the same for kernels that have one identity and one shape
local function key_of(kernel, identity)
  local id = identity(kernel)
  if not id then return nil end
  return ("%s %s"):format(id, config.format(kernel.shape))
end

---Each identity in turn pairs kernels that are still unpaired. Several with one key are paired in their order.
---@param olds ks.KernelTimes[]
---@param news ks.KernelTimes[]
---@param identities ks.KernelIdentity[]
---@return table<ks.KernelTimes, ks.KernelTimes> # the partner of each one, old or new, that has one
return function(olds, news, identities)
  local partners = {}
  for _, identity in ipairs(identities) do
    local waiting = {}
    for _, old in ipairs(olds) do
      local key = not partners[old] and key_of(old.kernel, identity)
      if key then
        waiting[key] = waiting[key] or {}
        table.insert(waiting[key], old)
      end
    end
    for _, new in ipairs(news) do
      local key = not partners[new] and key_of(new.kernel, identity)
      local old = waiting[key] and table.remove(waiting[key], 1)
      if old then partners[old], partners[new] = new, old end
    end
  end
  return partners
end
