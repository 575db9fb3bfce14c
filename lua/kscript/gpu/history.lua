-- Turns a kernel's history into what the timer replays before each sample, to leave L2 as the model does.
local core = require("kscript.core")
local layout = require("kscript.data.layout")
local util = require("kscript.base.util")

local TIMES_L2 = 2 -- whatever lies further back than this much traffic has left L2

---@alias ks.RawAccess { buffer: ks.RawBuffer?, bytes: integer?, is_written: boolean, step: integer }

---@param workspace ks.Workspace
---@param access ks.Access
---@param share number of it that is kept, from its end
---@return table? # without its step; nil if nothing is left of it
local function last_part(workspace, access, share)
  local bytes = math.ceil(share * access.bytes)
  if not access.argument then return { bytes = bytes, is_written = access.is_written } end
  local view = assert(util.named(workspace.views, access.argument))
  local stop = math.min(view.offset + access.offset + access.bytes, layout.end_offset(view))
  local start = math.max(stop - bytes, view.offset)
  if start >= stop then return nil end
  local span = { storage = view.storage, dtype = "u8", shape = { stop - start }, strides = { 1 }, offset = start }
  return { buffer = workspace:at(workspace.live, span), is_written = access.is_written }
end

---@param workspace ks.Workspace
---@param history ks.History
---@param l2_bytes integer
---@return ks.RawAccess[] # the earliest first
return function(workspace, history, l2_bytes)
  local accesses = {}
  local room = TIMES_L2 * l2_bytes
  for age, step in ipairs(history) do
    if room <= 0 then break end
    local bytes = 0
    for _, access in ipairs(step) do
      bytes = bytes + access.bytes
    end
    for _, access in ipairs(step) do
      local part = #accesses < core.most_accesses and last_part(workspace, access, math.min(room / bytes, 1))
      if part then table.insert(accesses, 1, util.merge(part, { step = -age })) end
    end
    room = room - bytes
  end
  return accesses
end
