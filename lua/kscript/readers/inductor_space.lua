-- The plausible configs of an Inductor kernel.
local Space = require("kscript.space")
local util = require("kscript.util")
local values = require("kscript.module.values")

local WARP, MAX_WARPS = 32, 32
local MOST_PER_THREAD = 32 -- elements; beyond this a kernel spills, and compiles slowly
local MAX_TILE = 1 << 20 -- Triton's limit for a tensor

---@param c ks.Config
---@param candidate ks.Config
---@return boolean # whether no value is more than double or less than half the candidate's
local function is_near(c, candidate)
  for name, value in pairs(candidate) do
    if c[name] > 2 * value or 2 * c[name] < value then return false end
  end
  return true
end

---A config is plausible if it gives each thread 1 to 32 elements, or is one step in any direction
---from one of Inductor's own. Blocks stay within the limits that make mask-free code safe.
---@param described table a kernel, from the bridge
---@return ks.Space
return function(described)
  local candidates, blocks, axes = described.candidates, described.blocks, {}
  for name in pairs(candidates[1]) do
    local block = blocks[name]
    axes[name] = block and values.pow2(block.least, math.min(block.most, block.numel))
      or name == "num_warps" and values.pow2(1, MAX_WARPS)
      or {}
    for _, candidate in ipairs(candidates) do
      if not util.find(axes[name], candidate[name]) then table.insert(axes[name], candidate[name]) end
    end
    table.sort(axes[name])
  end
  return Space.new(axes, function(c)
    local tile, narrow = described.fixed_tile, false
    for name, block in pairs(blocks) do
      tile = tile * c[name]
      -- A short step along the reduction wastes most of each memory transaction.
      narrow = narrow or name == "R0_BLOCK" and c[name] < math.min(WARP, block.numel)
    end
    for _, candidate in ipairs(candidates) do
      if tile <= MAX_TILE and is_near(c, candidate) then return true end
    end
    local threads = WARP * c.num_warps
    return not narrow and tile >= threads and tile <= MOST_PER_THREAD * threads
  end)
end
