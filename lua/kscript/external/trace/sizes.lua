-- Works out from a trace's grids which other sizes a module with symbolic sizes ran at. Its files hold only the sizes
-- that it was compiled with, unless a capture recorded its launches.
local kernel_type = require("kscript.data.kernel")
local layout = require("kscript.data.layout")
local util = require("kscript.base.util")

local sizes = {}

local MOST_TRIED = 8 -- launches of a module that are explained or given up on, the costliest first
local LARGEST = 1 << 31
local NOTE = "this size was worked out from the grids in the trace"

---A kernel of one module, at the size that it was read with and those found since, and what the trace has of it.
---@alias ks.Sized { kernels: ks.Kernel[], launches: { grid: number[], calls: number, median_us: number }[] }

---@param kernel ks.Kernel
---@param grid number[]
---@return boolean? # nil if its own is not known
function sizes.has_grid(kernel, grid)
  local _, own = kernel_type.traced_as(kernel)
  if not own then return nil end
  return own[1] == grid[1] and (own[2] or 1) == grid[2] and (own[3] or 1) == grid[3]
end

---@param kernels ks.Kernel[]
---@param launch table
---@return boolean
local function is_explained(kernels, launch)
  for _, kernel in ipairs(kernels) do
    if sizes.has_grid(kernel, launch.grid) then return true end
  end
  return false
end

---@param kernel ks.Kernel
---@param symbol string
---@param value integer
---@return ks.Kernel
local function at(kernel, symbol, value)
  return kernel_type.resizing(kernel).at({ [symbol] = value }, true)
end

---@param kernel ks.Kernel
---@param symbol string
---@param grid number[]
---@return integer? # the least value of the symbol that gives the kernel this grid
local function solve(kernel, symbol, grid)
  local function has_enough_blocks(value)
    local _, own = kernel_type.traced_as(at(kernel, symbol, value))
    return not own or layout.count(own) >= layout.count(grid) -- it has none past what its code can index
  end
  local too_small = 0
  local enough = kernel_type.resizing(kernel).sizes[symbol]
  while enough < LARGEST and not has_enough_blocks(enough) do
    too_small = enough
    enough = 4 * enough
  end
  while enough - too_small > 1 do
    local middle = (too_small + enough) // 2
    if has_enough_blocks(middle) then
      enough = middle
    else
      too_small = middle
    end
  end
  if sizes.has_grid(at(kernel, symbol, enough), grid) then return enough end
end

---Another config changes one kernel's grid too. So a size counts only if the trace bears it out for every kernel.
---@param module ks.Sized[]
---@param symbol string
---@param value integer
---@return table<ks.Sized, ks.Kernel> resized
---@return integer explained how many launches that no other size gave; 0 if the trace does not bear it out
---@return ks.Sized? dissenter a kernel that has no such launch
local function try_size(module, symbol, value)
  local resized = {}
  local explained = 0
  for _, sized in ipairs(module) do
    if kernel_type.resizing(sized.kernels[1]).sizes[symbol] then
      resized[sized] = at(sized.kernels[1], symbol, value)
      local fitting = util.filter(sized.launches, function(launch)
        return sizes.has_grid(resized[sized], launch.grid)
      end)
      if not fitting[1] then return {}, 0, sized end
      if not is_explained(sized.kernels, fitting[1]) then explained = explained + 1 end
    end
  end
  return resized, explained
end

---@param sized ks.Sized
---@param symbol string
---@param value integer
---@return integer? # the least value above that one which gives it a grid that the trace has
local function next_traced(sized, symbol, value)
  local _, own = kernel_type.traced_as(at(sized.kernels[1], symbol, value))
  local larger = util.filter(sized.launches, function(launch)
    return own and layout.count(launch.grid) > layout.count(own)
  end)
  local nearest = util.sorted_by(larger, function(launch)
    return layout.count(launch.grid)
  end)[1]
  return nearest and solve(sized.kernels[1], symbol, nearest.grid)
end

---A grid is rounded up, so several values give the same. This takes the least that suits every kernel.
---@param module ks.Sized[]
---@param kernel ks.Kernel
---@param symbol string
---@param grid number[] of one of its launches
---@return table<ks.Sized, ks.Kernel> resized
---@return integer explained
local function try_symbol(module, kernel, symbol, grid)
  local value = solve(kernel, symbol, grid)
  while value and sizes.has_grid(at(kernel, symbol, value), grid) do
    local resized, explained, dissenter = try_size(module, symbol, value)
    if not dissenter then return resized, explained end
    local larger = next_traced(dissenter, symbol, value)
    value = larger and larger > value and larger or nil
  end
  return {}, 0
end

---@param module ks.Sized[]
---@param given_up table<table, boolean> launches
---@return ks.Sized? sized
---@return table? launch the one with the most time that no size explains
local function costliest_unexplained(module, given_up)
  local found, costliest
  local most_us = 0
  for _, sized in ipairs(module) do
    for _, launch in ipairs(sized.launches) do
      local us = launch.calls * launch.median_us
      if us > most_us and not given_up[launch] and not is_explained(sized.kernels, launch) then
        found, costliest, most_us = sized, launch, us
      end
    end
  end
  return found, costliest
end

---Of the symbols that could each give this launch by itself, takes the one that explains the most others.
---@param module ks.Sized[]
---@param kernel ks.Kernel
---@param launch table
local function explain(module, kernel, launch)
  local best = {}
  local most = 0
  for _, symbol in ipairs(util.sorted_keys(kernel_type.resizing(kernel).sizes)) do
    local resized, explained = try_symbol(module, kernel, symbol, launch.grid)
    if explained > most then best, most = resized, explained end
  end
  for _, sized in ipairs(module) do
    local resized = best[sized]
    if resized then table.insert(sized.kernels, kernel_type.copy(resized, util.merge(resized), NOTE)) end
  end
end

---@param kernels ks.Kernel[]
---@param launches_of fun(kernel: ks.Kernel): table[]? in the trace; nil if another kernel has its name
---@return ks.Kernel[] # each followed by itself at the other sizes that were found
function sizes.add(kernels, launches_of)
  local modules = {}
  local sized_of = {}
  for _, kernel in ipairs(kernels) do
    local resizing = kernel_type.resizing(kernel)
    local launches = kernel.modules[1] and resizing.at and resizing.sizes and launches_of(kernel)
    if launches and launches[1] then
      sized_of[kernel] = { kernels = { kernel }, launches = launches }
      local path = kernel.modules[1].path
      modules[path] = util.extend(modules[path] or {}, { sized_of[kernel] })
    end
  end
  for _, path in ipairs(util.sorted_keys(modules)) do
    local given_up = {}
    for _ = 1, MOST_TRIED do
      local sized, launch = costliest_unexplained(modules[path], given_up)
      if not (sized and launch) then break end
      explain(modules[path], sized.kernels[1], launch)
      given_up[launch] = true
    end
  end
  local all = {}
  for _, kernel in ipairs(kernels) do
    util.extend(all, sized_of[kernel] and sized_of[kernel].kernels or { kernel })
  end
  return all
end

return sizes
