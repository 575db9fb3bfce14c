-- The checks of one loaded config. Each returns what is wrong, or nothing; if nothing, the outputs are reset.
local core = require("kscript.core")
local frames = require("kscript.base.frames")
local Guards = require("kscript.gpu.guards")
local layout = require("kscript.data.layout")
local util = require("kscript.base.util")

-- Memory that is full of one of these bytes holds, in any dtype: NaN, or -1; a large positive number, which a maximum
-- keeps where it would drop a NaN; a large negative one, for a minimum; and zero, for an unsigned minimum or an `and`.
local SPOILING_BYTES = { 0xff, 0x7b, 0xfb, 0x00 }
local LONG_SECONDS = 0.01 -- a launch this long is waited for, so that --timeout counts each one anew
local MIB = 1 << 20
local TRIES = 3 -- launches that must agree on a cause

---How many launches to check: as many as write `bytes` in all and take `seconds`, but from `least` to `most`.
---@class ks.Effort
---@field least integer
---@field most integer
---@field bytes number
---@field seconds number

---@class ks.LaunchCheck
---@field review ks.Review
---@field private loaded ks.LoadedLaunch
---@field private output_check ks.OutputCheck
---@field private workspaces ks.Workspace[] the kernel's, and the config's scratch
---@field private guards ks.Guards[] of each
---@field private bytes integer that one launch writes
---@field private turns integer launches with a spoiling byte so far
---@field private views ks.View[] in the review's order
local LaunchCheck = {}
LaunchCheck.__index = LaunchCheck

-- Checking a launch costs about as much as the launch, so a kernel with large outputs gets fewer checks.
---@type table<string, ks.Effort>
LaunchCheck.EFFORTS = {
  baseline = { least = 1, most = 1, bytes = math.huge, seconds = math.huge },
  before_timing = { least = 1, most = 3, bytes = 48 * MIB, seconds = 0.25 },
  samples = { least = 3, most = 12, bytes = 96 * MIB, seconds = math.huge },
  leader = { least = 2, most = 16, bytes = 16 * MIB, seconds = 0.25 },
  finalist = { least = 16, most = 256, bytes = 1024 * MIB, seconds = 0.25 },
}

---@param workspace ks.Workspace
---@param view ks.View one that it writes
---@param output_check ks.OutputCheck
---@return ks.ReviewedOutput
local function reviewed(workspace, view, output_check)
  local output = workspace:resettable(view)
  if view.role == "scratch" then return output end
  local limits = output_check:tolerance(view)
  output.expected = workspace:at(workspace.expected, layout.in_memory_order(view))
  output.allowed = math.floor(limits.mismatches * layout.count(view.shape))
  return util.merge(output, limits)
end

---What a review needs to know of a workspace.
---@class ks.ReviewPlan
---@field outputs ks.ReviewedOutput[]
---@field overlaps boolean
---@field bytes integer

---@type table<ks.Workspace, ks.ReviewPlan> a kernel's is the same for all its configs
local plans = setmetatable({}, { __mode = "k" })

---@param workspace ks.Workspace
---@param output_check ks.OutputCheck
---@return ks.ReviewPlan
local function plan_of(workspace, output_check)
  if plans[workspace] then return plans[workspace] end
  local plan = { outputs = {}, overlaps = false, bytes = 0 }
  for i, view in ipairs(workspace.written) do
    plan.outputs[i] = reviewed(workspace, view, output_check)
    plan.overlaps = plan.overlaps or #workspace:overlapping(view) > 1 or layout.may_repeat(view)
    plan.bytes = plan.bytes + layout.bytes(view)
  end
  plans[workspace] = plan
  return plan
end

---@param loaded ks.LoadedLaunch
---@param output_check ks.OutputCheck which has its outputs by now
---@param guards ks.Guards of the kernel's workspace
---@return ks.LaunchCheck
function LaunchCheck.new(loaded, output_check, guards)
  local self = { loaded = loaded, output_check = output_check, views = {}, bytes = 0, turns = 0 }
  self.workspaces = { loaded.workspace, loaded.scratch }
  self.guards = { guards, loaded.scratch and Guards.new(loaded.scratch) }
  local outputs, overlaps = {}, false
  for _, workspace in ipairs(self.workspaces) do
    local plan = plan_of(workspace, output_check)
    util.extend(self.views, workspace.written)
    util.extend(outputs, plan.outputs)
    overlaps = overlaps or plan.overlaps
    self.bytes = self.bytes + plan.bytes
  end
  self.review = core.review(outputs, overlaps)
  return setmetatable(self, LaunchCheck)
end

---@private
---@return string?
function LaunchCheck:stray_write()
  for _, workspace in ipairs(self.workspaces) do
    local stray = workspace:stray_write()
    if stray then return stray end
  end
end

---Checks the launch that has just ended.
---@return string? problem
---@return ks.Dissent? dissent
function LaunchCheck:first_launch()
  local mismatch, dissent = self.output_check:mismatch()
  self.review:reset()
  local stray = self:stray_write()
  if stray then return stray end
  return mismatch, dissent
end

---@private
---@param byte? integer
function LaunchCheck:fill_guards(byte)
  for _, guards in ipairs(self.guards) do
    guards:fill(byte)
  end
end

---Launches it a few times from fresh buffers, to find what makes it wrong.
---@private
---@param shared_byte integer
---@param guard_byte integer?
---@param stage string
---@return integer # how many of them were wrong
function LaunchCheck:count_wrong(shared_byte, guard_byte, stage)
  for _ = 1, TRIES do
    frames.send({ stage = stage })
    self.loaded.workspace:reset()
    if self.loaded.scratch then self.loaded.scratch:reset() end
    self:fill_guards(guard_byte)
    self.loaded:queue_steps(shared_byte)
    self.review:queue()
    core.synchronize()
  end
  local wrong = self.review:take_wrong()
  return wrong and wrong.launches or 0
end

---@private
---@param stage string
---@return string? # what it reads that it must not, if that is why it is wrong
function LaunchCheck:hidden_read(stage)
  if self:count_wrong(0, nil, stage) > 0 then return nil end
  for _, byte in ipairs(SPOILING_BYTES) do
    if self:count_wrong(byte, nil, stage) == TRIES then return "it reads shared memory before it has written there" end
    if self:count_wrong(0, byte, stage) == TRIES then return "it reads outside its buffers" end
  end
end

---@private
---@param wrong ks.WrongLaunches
---@return string
function LaunchCheck:describe(wrong)
  local view = self.views[wrong.output]
  local count = layout.count(view.shape)
  if wrong.unwritten > 0 then
    return ("%s: %d of %d elements were not written"):format(view.name, wrong.unwritten, count)
  end
  return ("%s: %d of %d elements differ"):format(view.name, wrong.mismatches, count)
end

---@private
---@param wrong ks.WrongLaunches
---@return string
function LaunchCheck:unrepeatable(wrong)
  return ("a later launch gave another result than the first, as a race or state kept between launches does; %s")
    :format(self:describe(wrong))
end

---@param effort ks.Effort
---@return integer launches
function LaunchCheck:launches_for(effort)
  local affordable = math.min(effort.most, effort.bytes / self.bytes, effort.seconds / self.loaded.seconds)
  return math.max(effort.least, math.floor(affordable))
end

---Launches it again and again, with spoiling bytes in shared memory. Each byte also has one turn in the guards;
---after that the guards have their own bytes, which show a stray write.
---@param effort ks.Effort
---@param stage string the one to announce
---@return string?
function LaunchCheck:launch_again(effort, stage)
  local count = self:launches_for(effort)
  local spoiled = math.min(count, math.max(#SPOILING_BYTES - self.turns, 0))
  for launch = 1, count do
    if self.loaded.seconds > LONG_SECONDS then
      core.synchronize()
      frames.send({ stage = stage })
    end
    local byte = SPOILING_BYTES[self.turns % #SPOILING_BYTES + 1]
    self.turns = self.turns + 1
    if launch <= spoiled then self:fill_guards(byte) end
    self.loaded:queue_steps(byte)
    self.review:queue()
    if launch == spoiled then self:fill_guards() end
  end
  local wrong = self.review:take_wrong()
  if not wrong then return count > spoiled and self:stray_write() or nil end
  local stray = self:stray_write()
  if stray then return stray end
  local cause = self:hidden_read(stage)
  return cause and ("%s; %s"):format(cause, self:describe(wrong)) or self:unrepeatable(wrong)
end

---Checks what the timed launches did.
---@return string?
function LaunchCheck:timed_launches()
  local wrong = self.review:take_wrong()
  return self:stray_write() or wrong and self:unrepeatable(wrong)
end

function LaunchCheck:close()
  if self.guards[2] then self.guards[2]:close() end
end
LaunchCheck.__close = LaunchCheck.close

return LaunchCheck
