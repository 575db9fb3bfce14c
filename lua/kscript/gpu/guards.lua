-- The memory of a workspace that a kernel must not read: the guards around its storages, and the gaps between the
-- elements of its views. Filling that with values that spoil a result shows whether a kernel reads it.
local core = require("kscript.core")
local layout = require("kscript.data.layout")
local util = require("kscript.base.util")

---@class ks.Guards
---@field private workspace ks.Workspace
---@field private regions ks.RawBuffer where each starts and ends, in bytes from the start of the live allocation
---@field private longest integer bytes
---@field private among_gaps ks.Review puts back the views that lie inside a region
local Guards = {}
Guards.__index = Guards

---@param workspace ks.Workspace
---@param storage integer
---@return boolean # whether one view has all of its bytes
local function is_gapless(workspace, storage)
  for _, view in ipairs(workspace.views) do
    local spans_all = view.offset == 0 and layout.finish(view) == workspace.storages[storage]
    if view.storage == storage and spans_all and layout.is_dense(view) then return true end
  end
  return false
end

---A region runs from one storage without gaps to the next, so it holds any storage between them whole.
---@param workspace ks.Workspace
---@return ks.Guards
function Guards.new(workspace)
  local bounds, has_gaps = { 0 }, {}
  for storage, start in ipairs(workspace.starts[workspace.live]) do
    has_gaps[storage] = not is_gapless(workspace, storage)
    if not has_gaps[storage] then util.extend(bounds, { start, start + workspace.storages[storage] }) end
  end
  table.insert(bounds, workspace.bytes)

  local self = { workspace = workspace, regions = core.buffer("i64", { #bounds }), longest = 0 }
  core.write(self.regions, table.concat(util.map(bounds, function(byte)
    return ("<i8"):pack(byte)
  end)))
  for i = 1, #bounds, 2 do
    self.longest = math.max(self.longest, bounds[i + 1] - bounds[i])
  end
  local among_gaps = {}
  for _, view in ipairs(workspace.views) do
    if has_gaps[view.storage] then table.insert(among_gaps, workspace:resettable(view)) end
  end
  self.among_gaps = core.review(among_gaps, false)
  return setmetatable(self, Guards)
end

---@param byte? integer without one, they get their random bytes back
function Guards:fill(byte)
  local workspace = self.workspace
  core.fill_regions(workspace.live, self.regions, self.longest, byte or workspace.pristine)
  if byte then self.among_gaps:reset() end
end

function Guards:close()
  self.regions:close()
end

return Guards
