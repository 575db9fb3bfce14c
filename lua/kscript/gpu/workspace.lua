-- A kernel's buffers on the GPU: the live ones that it is given, a pristine copy to reset them from, and the expected
-- outputs. The live storages lie in one allocation between guards of random bytes, which also fill the gaps of views.
local core = require("kscript.core")
local dtype = require("kscript.data.dtype")
local fill = require("kscript.data.fill")
local layout = require("kscript.data.layout")
local util = require("kscript.base.util")

local GUARD_BYTES = 16384
local ALIGNMENT = 1024
local MIB = 1 << 20

---@class ks.Workspace
---@field views ks.View[]
---@field written ks.View[]
---@field outputs ks.View[] those of them that are compared
---@field live ks.RawBuffer
---@field pristine ks.RawBuffer
---@field expected ks.RawBuffer the written storages only
---@field is_isolated boolean a kernel that strays beyond the guards faults, and so cannot reach the copies
---@field storages integer[] sizes in bytes
---@field starts table<ks.RawBuffer, integer[]> where each storage is in each allocation
---@field bytes integer of the live allocation
local Workspace = {}
Workspace.__index = Workspace

---Lays storages out in one allocation, with a guard on both sides of each.
---@param storages integer[]
---@param is_wanted? table<integer, boolean> which of them; all by default
---@return integer[] starts
---@return integer bytes
local function arrange(storages, is_wanted)
  local starts = {}
  local size = GUARD_BYTES
  for storage, bytes in ipairs(storages) do
    if not is_wanted or is_wanted[storage] then
      starts[storage] = size
      size = size + util.cdiv(bytes, ALIGNMENT) * ALIGNMENT + GUARD_BYTES
    end
  end
  return starts, size
end

---Running out of memory reports all that is needed, and not only what the last allocation asked for.
---@param live_bytes integer
---@param copies_bytes integer
---@param is_isolated boolean
---@return ks.RawBuffer live
---@return ks.RawBuffer copies
local function allocate(live_bytes, copies_bytes, is_isolated)
  local has_copies, copies = pcall(core.buffer, "u8", { copies_bytes })
  local failure = copies
  if has_copies then
    local new_buffer = is_isolated and core.isolated_buffer or core.buffer
    local has_live, live = pcall(new_buffer, "u64", { live_bytes // 8 })
    if has_live then return live, copies end
    copies:close()
    failure = live
  end
  if not tostring(failure):find("^out of GPU memory") then error(failure, 0) end
  local text = "out of GPU memory: %.1f MiB needed, %.1f MiB free"
  error(text:format((live_bytes + copies_bytes) / MIB, core.free_memory() / MIB), 0)
end

---@param data { storages: integer[], views: ks.View[] }
---@param options? { expects: boolean?, isolates: boolean? } whether to hold expected outputs; to isolate, if possible
---@return ks.Workspace
function Workspace.new(data, options)
  options = options or {}
  local self = setmetatable({ views = data.views, storages = data.storages, written = {}, outputs = {} }, Workspace)
  local is_expected = {}
  for _, view in ipairs(data.views) do
    if view.role ~= "input" then table.insert(self.written, view) end
    if view.role == "output" or view.role == "inout" then
      table.insert(self.outputs, view)
      is_expected[view.storage] = options.expects
    end
  end
  local starts, bytes = arrange(data.storages)
  local expected_starts, expected_bytes = arrange(data.storages, is_expected)
  local page = options.isolates and core.isolation_page()
  self.is_isolated = false
  self.bytes = bytes
  if page then
    self.is_isolated = true
    self.bytes = util.cdiv(bytes, page) * page -- the last guard takes the rest of its page
  end
  local live, copies = allocate(self.bytes, expected_bytes + self.bytes, self.is_isolated)
  self.live = live
  self.expected = copies:view("u8", { expected_bytes })
  self.pristine = copies:view("u64", { self.bytes // 8 }, nil, expected_bytes)
  self.starts = { [self.live] = starts, [self.pristine] = starts, [self.expected] = expected_starts }
  return self
end

---@param data { storages: integer[], views: ks.View[] }
---@return ks.Workspace # for one config's scratch, filled
function Workspace:new_scratch(data)
  local scratch = Workspace.new(data, { isolates = self.is_isolated })
  scratch:fill({})
  return scratch
end

---@param copy ks.RawBuffer `live`, `pristine` or `expected`
---@param view ks.View
---@return ks.RawBuffer
function Workspace:at(copy, view)
  local start = self.starts[copy][view.storage]
  return copy:view(view.dtype, view.shape, view.strides, start + view.offset)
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
    if view.fill then fill.argument(self:at(self.pristine, view), view, blobs, positive) end
  end
end

function Workspace:reset()
  core.copy(self.live, self.pristine)
end

function Workspace:reset_written()
  local outputs = util.map(self.written, function(view)
    return self:resettable(view)
  end)
  core.review(outputs, false):reset()
end

---@return integer? # a checksum of the pristine and expected copies; nil if no kernel can reach them
function Workspace:checksum()
  if self.is_isolated then return nil end
  return core.summarize(self.pristine, {}).digest + core.summarize(self.expected, {}).digest
end

---@return string # a checksum of each output
function Workspace:digest()
  local digests = util.map(self.outputs, function(view)
    return core.summarize(self:at(self.live, view), {}).digest
  end)
  return table.concat(digests, " ")
end

---@param view ks.View
---@return ks.View[] # those whose range of bytes overlaps this view's, including itself
function Workspace:overlapping(view)
  return util.filter(self.views, function(other)
    local spans_meet = other.offset < layout.end_offset(view) and view.offset < layout.end_offset(other)
    return other.storage == view.storage and spans_meet
  end)
end

---@param view ks.View
---@return boolean # whether the kernel may read what it writes there
function Workspace:is_reread(view)
  for _, other in ipairs(self:overlapping(view)) do
    if other.fill or other.role == "inout" then return true end
  end
  return false
end

---@param view ks.View
---@return ks.ReviewedOutput # for a review that resets the view and does not compare it
function Workspace:resettable(view)
  local ordered = layout.in_memory_order(view)
  local output = { live = self:at(self.live, ordered) }
  if self:is_reread(view) or #self:overlapping(view) > 1 then
    output.pristine = self:at(self.pristine, ordered)
  else
    output.poison = dtype.get(view.dtype).poison
  end
  return output
end

---@return ks.RawBuffer[][] # what to put back before each timed run
function Workspace:restores()
  local restores = {}
  for _, view in ipairs(self.written) do
    if self:is_reread(view) then
      local bytes = layout.end_offset(view) - view.offset
      local span = util.merge(view, { dtype = "u8", shape = { bytes }, strides = { 1 } })
      table.insert(restores, { self:at(self.live, span), self:at(self.pristine, span) })
    end
  end
  return restores
end

---@private
---@param byte integer in the live allocation
---@return ks.View nearest
---@return number distance in bytes; 0 if the byte is between the view's first and last
function Workspace:nearest_view(byte)
  local starts = self.starts[self.live]
  local nearest
  local least = math.huge
  for _, view in ipairs(self.views) do
    local first = starts[view.storage] + view.offset
    local last = starts[view.storage] + layout.end_offset(view) - 1
    local distance = math.max(first - byte, byte - last, 0)
    -- An input wins a tie. The written views have been reset, so a changed byte is not one of their elements.
    if distance < least or (distance == least and view.role == "input") then
      nearest = view
      least = distance
    end
  end
  return nearest, least
end

---@private
---@param byte integer in the live allocation
---@return string
function Workspace:describe_write(byte)
  local view, distance = self:nearest_view(byte)
  if distance == 0 and view.role == "input" then return ("changed %s, which is an input"):format(view.name) end
  if distance == 0 then return ("wrote into a gap between the elements of %s"):format(view.name) end
  local first = self.starts[self.live][view.storage] + view.offset
  local side = byte < first and "before the start" or "past the end"
  return ("wrote %s of %s"):format(side, view.name)
end

---Looks for writes outside the written views, which must have been reset.
---@return string? # where the first one is
function Workspace:stray_write()
  if not self.views[1] then return nil end
  if not core.compare(self.live, self.pristine, {}).first then return nil end
  -- That compared 8 bytes at a time, which is faster. This finds the very byte.
  local live_bytes = self.live:view("u8", { self.bytes })
  local pristine_bytes = self.pristine:view("u8", { self.bytes })
  return self:describe_write(core.compare(live_bytes, pristine_bytes, {}).first)
end

function Workspace:close()
  self.live:close()
  self.pristine:close()
end
Workspace.__close = Workspace.close

return Workspace
