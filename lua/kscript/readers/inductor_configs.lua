-- The configs of an Inductor kernel: the ones that Inductor tries, and all the plausible ones.
local config = require("kscript.config")
local Runner = require("kscript.runner")
local Space = require("kscript.space")
local util = require("kscript.util")
local values = require("kscript.module.values")

local configs = {}

local WARP, MAX_WARPS = 32, 32
local MOST_PER_THREAD = 32 -- elements; beyond this a kernel spills, and compiles slowly
-- A kernel this small cannot fill a GPU, so threads that idle cost it nothing.
local SMALL_KERNEL, FEWEST_PER_THREAD_IF_SMALL = 1 << 16, 1 / 4
local MOST_REGISTERS, SMALL_REDUCTION = 255, 64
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
function configs.space(described)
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
  local elements = described.fixed_tile + 0.0
  for _, block in pairs(blocks) do
    elements = elements * block.numel
  end
  local fewest = elements <= SMALL_KERNEL and FEWEST_PER_THREAD_IF_SMALL or 1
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
    return not narrow and tile >= fewest * threads and tile <= MOST_PER_THREAD * threads
  end)
end

---Inductor's test of whether registers keep a config from having all its blocks on the GPU at once.
---@param rule table the sizes of the GPU that Inductor ran on
---@param c table<string, integer>
---@param regs integer
---@return boolean
local function is_crowded(rule, c, regs)
  local resident = math.max(rule.registers // (regs * WARP * c.num_warps), 1) * rule.sm_count
  return regs > rule.registers // rule.threads and util.cdiv(rule.xnumel, c.XBLOCK or 1) > resident
end

---@param rule table
---@param c ks.Config
---@return ks.Config? # with half of the largest reduction block, unless they are small already
local function halved(rule, c)
  local largest, product = rule.blocks[1], 1
  for _, name in ipairs(rule.blocks) do
    largest, product = c[name] > c[largest] and name or largest, product * c[name]
  end
  return product > SMALL_REDUCTION and util.merge(c, { [largest] = c[largest] // 2 }) or nil
end

---What Inductor's heuristics return, and what it adds once it has compiled those: the same with a
---smaller reduction block, for each that is crowded.
---@param described table
---@param build_for fun(c: ks.Config, arch: string): ks.Build
---@return ks.Config[]
function configs.candidates(described, build_for)
  local candidates, rule = util.plain(described.candidates), described.halving
  local suspects = util.filter(rule and table.move(candidates, 1, described.from_heuristics, 1, {}) or {}, function(c)
    return halved(rule, c) and is_crowded(rule, c, MOST_REGISTERS)
  end)
  local built = suspects[1] and Runner.compile(util.map(suspects, function(c)
    return build_for(c, rule.arch)
  end))
  for i, c in ipairs(suspects) do
    local facts, smaller = built and built[i].facts, halved(rule, c) --[[@as ks.Config]]
    local regs = facts and facts.triton and facts.kernels[facts.triton.symbol].regs
    local is_known = util.find(util.map(candidates, config.key), config.key(smaller))
    if regs and is_crowded(rule, c, regs) and not is_known then table.insert(candidates, smaller) end
  end
  return candidates
end

return configs
