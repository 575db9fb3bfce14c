-- The memory of a workspace that a kernel must not read: the guards around its storages, and the gaps between the
-- elements of its views. Filling that with values that spoil a result shows whether a kernel reads it.
local core = require("kscript.core")
local layout = require("kscript.data.layout")
local util = require("kscript.base.util")

---@class ks.Guards
---@field private workspace ks.Workspace
---@field private regions ks.RawBuffer where each starts and ends, in bytes from the start of the live allocation
---@field private longest integer the bytes of the longest region
---@field private among_gaps ks.Review resets the views that lie inside a region, since filling it overwrites them
local Guards = {}
Guards.__index = Guards

---@param workspace ks.Workspace
---@param storage integer
---@return boolean # whether a single view covers every byte of the storage
local function is_gapless(workspace, storage)
  for _, view in ipairs(workspace.views) do
    local spans_all = view.offset == 0 and layout.end_offset(view) == workspace.storages[storage]
    if view.storage == storage and spans_all and layout.is_dense(view) then return true end
  end
  return false
end

---The regions are what lies between the storages that have no gaps. So a storage with gaps is wholly inside a region.
---@param workspace ks.Workspace
---@return integer[] bounds the start and the end of each region, in turn
---@return boolean[] has_gaps for each storage
local function find_regions(workspace)
  local bounds = { 0 }
  local has_gaps = {}
  for storage, start in ipairs(workspace.starts[workspace.live]) do
    has_gaps[storage] = not is_gapless(workspace, storage)
    if not has_gaps[storage] then util.extend(bounds, { start, start + workspace.storages[storage] }) end
  end
  table.insert(bounds, workspace.bytes)
  return bounds, has_gaps
end

---@param workspace ks.Workspace
---@return ks.Guards
function Guards.new(workspace)
  local bounds, has_gaps = find_regions(workspace)
  local packed = util.map(bounds, function(byte)
    return ("<i8"):pack(byte)
  end)
  local regions = core.buffer("i64", { #bounds })
  core.write(regions, table.concat(packed))

  local longest = 0
  for i = 1, #bounds, 2 do
    longest = math.max(longest, bounds[i + 1] - bounds[i])
  end
  local resettable = {}
  for _, view in ipairs(workspace.views) do
    if has_gaps[view.storage] then table.insert(resettable, workspace:resettable(view)) end
  end
  local among_gaps = core.review(resettable, false)
  return setmetatable({ workspace = workspace, regions = regions, longest = longest, among_gaps = among_gaps }, Guards)
end

---@param byte? integer without one, the guards and gaps get their random bytes back
function Guards:fill(byte)
  local workspace = self.workspace
  core.fill_regions(workspace.live, self.regions, self.longest, byte or workspace.pristine)
  if byte then self.among_gaps:reset() end
end

function Guards:close()
  self.regions:close()
end

return Guards
