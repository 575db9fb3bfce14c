-- The configs of an Inductor kernel: the ones that Inductor tries, and all the plausible ones.
local config = require("kscript.data.config")
local Space = require("kscript.data.space")
local util = require("kscript.base.util")

local configs = {}

local WARP = 32
local MOST_PER_THREAD = 32 -- elements; beyond this a kernel spills, and compiles slowly
-- A kernel this small cannot fill a GPU, so threads that idle cost it nothing.
local SMALL_KERNEL = 1 << 16
local FEWEST_PER_THREAD_IF_SMALL = 1 / 4
local MOST_REGISTERS = 255
local SMALL_REDUCTION = 64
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

---@param tile table what decides how many elements a block holds
---@param c ks.Config
---@return integer elements
---@return number per_thread
local function size_of(tile, c)
  local size = tile.fixed // (c[tile.split_by] or 1)
  for name in pairs(tile.blocks) do
    size = size * c[name]
  end
  return size, size / (WARP * c.num_warps)
end

---A config is plausible if it gives each thread 1 to 32 elements, or is one step in any direction
---from one of Inductor's own. No step may give a thread more elements than it can have registers:
---that spills nearly everything, and takes minutes to compile.
---@param tile table
---@param candidates ks.Config[]
---@return fun(c: ks.Config): boolean
local function plausible(tile, candidates)
  local elements = tile.fixed + 0.0
  for _, numel in pairs(tile.blocks) do
    elements = elements * numel
  end
  local fewest = elements <= SMALL_KERNEL and FEWEST_PER_THREAD_IF_SMALL or 1
  local most_near = util.map(candidates, function(candidate)
    local _, per_thread = size_of(tile, candidate)
    return per_thread > MOST_REGISTERS and math.huge or MOST_REGISTERS
  end)
  return function(c)
    local size, per_thread = size_of(tile, c)
    for i, candidate in ipairs(candidates) do
      if size <= MAX_TILE and per_thread <= most_near[i] and is_near(c, candidate) then return true end
    end
    -- A short step along the reduction wastes most of each memory transaction.
    local is_narrow = tile.blocks.R0_BLOCK and c.R0_BLOCK < math.min(WARP, tile.blocks.R0_BLOCK)
    return not is_narrow and per_thread >= fewest and per_thread <= MOST_PER_THREAD
  end
end

---@param c ks.Config
---@param candidates ks.Config[]
---@param names string[]
---@return boolean # whether some candidate has the same values for these
local function is_listed(c, candidates, names)
  for _, candidate in ipairs(candidates) do
    if config.agree(c, candidate, names) then return true end
  end
  return false
end

---Each axis holds only values that are safe in the model; these are the rules between axes.
---@param described table a space, from the bridge
---@return ks.Space
function configs.space(described)
  local candidates = described.candidates
  local resident = described.resident
  local is_plausible = described.tile and plausible(described.tile, candidates)
  return Space.new(described.axes, function(c)
    if described.tied then return is_listed(c, candidates, described.tied) end
    if resident and c.RSPLIT * util.cdiv(resident.rows, c.XBLOCK --[[@as integer?]] or 1) > resident.most then
      return is_listed(c, candidates, util.sorted_keys(c))
    end
    return not is_plausible or is_plausible(c)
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
  local largest = rule.blocks[1]
  local product = 1
  for _, name in ipairs(rule.blocks) do
    if c[name] > c[largest] then largest = name end
    product = product * c[name]
  end
  local half = c[largest] // 2
  if product <= SMALL_REDUCTION or half < rule.least then return nil end
  return util.merge(c, { [largest] = half })
end

---What Inductor's heuristics return, and what it adds once it has compiled those: the same with a
---smaller reduction block, for each that is crowded.
---@param described table
---@param build_for fun(c: ks.Config, arch: string): ks.Build
---@param compile ks.Compile
---@return ks.Config[]
function configs.candidates(described, build_for, compile)
  local candidates = util.plain(described.candidates)
  local rule = described.halving
  if not rule then return candidates end
  local from_heuristics = table.move(candidates, 1, described.from_heuristics, 1, {})
  local suspects = util.filter(from_heuristics, function(c)
    return halved(rule, c) and is_crowded(rule, c, MOST_REGISTERS)
  end)
  if not suspects[1] then return candidates end
  local built = compile(util.map(suspects, function(c)
    return build_for(c, rule.arch)
  end))
  for i, one in ipairs(built or {}) do
    local facts = one.facts
    local regs = facts.triton and facts.kernels[facts.triton.symbol].regs
    local smaller = halved(rule, suspects[i]) --[[@as ks.Config]]
    local is_known = util.find(util.map(candidates, config.key), config.key(smaller))
    if regs and is_crowded(rule, suspects[i], regs) and not is_known then table.insert(candidates, smaller) end
  end
  return candidates
end

return configs
