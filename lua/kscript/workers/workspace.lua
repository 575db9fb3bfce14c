-- A kernel's buffers on the GPU: the live ones, and a pristine copy to restore and compare with.
-- Storages lie in one allocation between guards of random bytes, which also fill the gaps of views.
local core = require("kscript.core")
local dtype = require("kscript.dtype")
local fill = require("kscript.fill")
local layout = require("kscript.layout")
local util = require("kscript.util")

local GUARD, ALIGNMENT = 16384, 1024

---@class ks.Workspace
---@field views ks.View[]
---@field written ks.View[]
---@field live ks.RawBuffer
---@field pristine ks.RawBuffer
---@field expected? ks.RawBuffer the written storages only
---@field private storages integer[]
---@field private starts table<ks.RawBuffer, integer[]> where each storage is in each allocation
---@field private bytes integer
local Workspace = {}
Workspace.__index = Workspace

---@param storages integer[]
---@param wanted fun(storage: integer): any
---@return integer[] starts
---@return integer bytes
local function arrange(storages, wanted)
  local starts, size = {}, GUARD
  for storage, bytes in ipairs(storages) do
    if wanted(storage) then
      starts[storage], size = size, size + util.cdiv(bytes, ALIGNMENT) * ALIGNMENT + GUARD
    end
  end
  return starts, size
end

---@param data { storages: integer[], views: ks.View[] }
---@param with_expected boolean
---@return ks.Workspace
function Workspace.new(data, with_expected)
  local self = setmetatable({ views = data.views, storages = data.storages, starts = {} }, Workspace)
  local is_written = {}
  self.written = util.filter(data.views, function(view)
    is_written[view.storage] = is_written[view.storage] or view.role ~= "input"
    return view.role ~= "input"
  end)
  local starts, bytes = arrange(data.storages, tostring)
  local expected_starts, expected_bytes = arrange(data.storages, function(storage)
    return with_expected and is_written[storage]
  end)
  -- One allocation, so that running out of memory reports all that is needed. The copies come
  -- first, since kernels run off the end of a buffer far more often than off its start.
  local all = core.buffer("u8", { expected_bytes + 2 * bytes })
  self.bytes, self.expected = bytes, all:view("u8", { expected_bytes })
  self.pristine = all:view("u64", { bytes // 8 }, nil, expected_bytes)
  self.live = all:view("u64", { bytes // 8 }, nil, expected_bytes + bytes)
  self.starts = { [self.live] = starts, [self.pristine] = starts, [self.expected] = expected_starts }
  return self
end

---@param copy ks.RawBuffer `live`, `pristine` or `expected`
---@param view ks.View
---@return ks.RawBuffer
function Workspace:at(copy, view)
  return copy:view(view.dtype, view.shape, view.strides, self.starts[copy][view.storage] + view.offset)
end

---Makes the pristine copy. Outputs are poisoned first, so an input that aliases one keeps its data.
---@param blobs table<string, string>
---@param positive? boolean replace the default fill of floats with positive values
function Workspace:fill(blobs, positive)
  core.fill(self.pristine, { kind = "integers", low = math.mininteger, high = math.maxinteger }, 0)
  for _, view in ipairs(self.written) do
    if view.role ~= "inout" then
      core.fill(self:at(self.pristine, view), { kind = "bits", bits = dtype.get(view.dtype).poison })
    end
  end
  for _, view in ipairs(self.views) do
    local data = view.fill and (positive and view.fill.is_default and fill.POSITIVE or view.fill)
    if data then fill.argument(self:at(self.pristine, view), view, data, blobs) end
  end
end

function Workspace:reset()
  core.copy(self.live, self.pristine)
end

---@return string # changes with any bit of any output
function Workspace:digest()
  return table.concat(util.map(self.written, function(view)
    return core.summarize(self:at(self.live, view), {}).digest
  end), " ")
end

---@param view ks.View
---@return boolean # whether the kernel may read what it writes there
function Workspace:is_reread(view)
  for _, other in ipairs(self.views) do
    local overlaps = other.storage == view.storage
      and other.offset < layout.finish(view)
      and view.offset < layout.finish(other)
    if overlaps and (other.fill or other.role == "inout") then return true end
  end
  return false
end

---@return ks.RawBuffer[][] # what to put back before each timed run
function Workspace:restores()
  local pairs = {}
  for _, view in ipairs(self.written) do
    if self:is_reread(view) then
      local span = util.merge(view, { dtype = "u8", shape = { layout.finish(view) - view.offset }, strides = { 1 } })
      pairs[#pairs + 1] = { self:at(self.live, span), self:at(self.pristine, span) }
    end
  end
  return pairs
end

---@private
---@param byte integer in the live allocation
---@return string
function Workspace:describe_write(byte)
  local nearest, least, starts = nil, math.huge, self.starts[self.live]
  for _, view in ipairs(self.views) do
    local start = starts[view.storage]
    local distance = math.max(start + view.offset - byte, byte - (start + layout.finish(view) - 1), 0)
    -- Written views have been restored, so a change inside one's span belongs to an input if any.
    if distance < least or distance == least and view.role == "input" then
      nearest, least = view, distance
    end
  end
  local view = nearest --[[@as ks.View]]
  if least == 0 and view.role == "input" then return ("changed %s, which is an input"):format(view.name) end
  if least == 0 then return ("wrote into a gap between the elements of %s"):format(view.name) end
  local before = byte < starts[view.storage] + view.offset
  return ("wrote %s of %s"):format(before and "before the start" or "past the end", view.name)
end

---Looks for writes outside the written views. Undoes those inside them on the way.
---@return string? # where the first one is
function Workspace:stray_write()
  if not self.views[1] then return nil end
  for _, view in ipairs(self.written) do
    core.copy(self:at(self.live, view), self:at(self.pristine, view))
  end
  if not core.compare(self.live, self.pristine, {}).first then return nil end
  local shape = { self.bytes }
  return self:describe_write(core.compare(self.live:view("u8", shape), self.pristine:view("u8", shape), {}).first)
end

function Workspace:close()
  self.live:close()
end
Workspace.__close = Workspace.close

return Workspace
