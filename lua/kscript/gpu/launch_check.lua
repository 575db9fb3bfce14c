-- The checks of one config's launches: for wrong outputs, stray writes, and reads of memory that it must not read.
-- Each check returns what is wrong. If nothing is, it returns nil and leaves the outputs reset.
local core = require("kscript.core")
local frames = require("kscript.base.frames")
local Guards = require("kscript.gpu.guards")
local layout = require("kscript.data.layout")
local util = require("kscript.base.util")

-- Memory that a kernel must not read is filled with each of these bytes, so that reading it spoils the result.
local SPOILING_BYTES = {
  0xff, -- NaN as any float, and -1 as a signed integer
  0x7b, -- a large positive number, for a maximum, which would drop a NaN
  0xfb, -- a large negative number, for a minimum
  0x00, -- zero, for an unsigned minimum or a bitwise AND
}
local LONG_SECONDS = 0.01 -- launches this long are waited for one by one, so that --timeout applies to each
local MIB = 1 << 20
local TRIES = 3 -- how many launches must all go wrong before a cause is named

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
---@field private guards ks.Guards[] one for each workspace
---@field private bytes integer that one launch writes
---@field private repeats integer how many launches `launch_again` has made so far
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
---@param view ks.View one that the kernel writes
---@param output_check ks.OutputCheck
---@return ks.ReviewedOutput
local function reviewed_output(workspace, view, output_check)
  local output = workspace:resettable(view)
  if view.role == "scratch" then return output end
  local limits = output_check:tolerance(view)
  output.expected = workspace:at(workspace.expected, layout.in_memory_order(view))
  output.allowed = math.floor(limits.mismatches * layout.count(view.shape))
  return util.merge(output, limits)
end

---What a review needs to know of a workspace. A review compares the outputs on the GPU, and then resets them.
---@class ks.ReviewPlan
---@field outputs ks.ReviewedOutput[]
---@field overlaps boolean
---@field bytes integer

---@type table<ks.Workspace, ks.ReviewPlan> kept, since all of a kernel's configs use one workspace
local plans = setmetatable({}, { __mode = "k" })

---@param workspace ks.Workspace
---@param output_check ks.OutputCheck
---@return ks.ReviewPlan
local function plan_of(workspace, output_check)
  if plans[workspace] then return plans[workspace] end
  local plan = { outputs = {}, overlaps = false, bytes = 0 }
  for i, view in ipairs(workspace.written) do
    plan.outputs[i] = reviewed_output(workspace, view, output_check)
    if #workspace:overlapping(view) > 1 or layout.may_repeat(view) then plan.overlaps = true end
    plan.bytes = plan.bytes + layout.bytes(view)
  end
  plans[workspace] = plan
  return plan
end

---@param loaded ks.LoadedLaunch
---@param output_check ks.OutputCheck which must already hold the expected outputs
---@param guards ks.Guards of the kernel's workspace
---@return ks.LaunchCheck
function LaunchCheck.new(loaded, output_check, guards)
  local self = { loaded = loaded, output_check = output_check, views = {}, bytes = 0, repeats = 0 }
  self.workspaces = { loaded.workspace }
  self.guards = { guards }
  if loaded.scratch then
    table.insert(self.workspaces, loaded.scratch)
    table.insert(self.guards, Guards.new(loaded.scratch))
  end
  local outputs = {}
  local overlaps = false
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

---Launches the config a few times from fresh buffers, to find what makes it wrong.
---@private
---@param shared_byte integer what to fill shared memory with
---@param guard_byte integer? what to fill the guards with, in place of their random bytes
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
---@return string? # the memory that the config must not read, if reading it is why the outputs are wrong
function LaunchCheck:find_bad_read(stage)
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
function LaunchCheck:describe_unrepeatable(wrong)
  return ("a later launch gave another result than the first, as a race or state kept between launches does; %s")
    :format(self:describe(wrong))
end

---@param effort ks.Effort
---@return integer launches
function LaunchCheck:launches_for(effort)
  local affordable = math.min(effort.most, effort.bytes / self.bytes, effort.seconds / self.loaded.seconds)
  return math.max(effort.least, math.floor(affordable))
end

---Launches the config repeatedly, with a spoiling byte in shared memory. The first launch with each byte has it in the
---guards too. Later launches have the guards' own random bytes, so that a stray write shows.
---@param effort ks.Effort
---@param stage string the one to announce
---@return string?
function LaunchCheck:launch_again(effort, stage)
  local count = self:launches_for(effort)
  local untried_bytes = math.max(#SPOILING_BYTES - self.repeats, 0)
  local spoiled = math.min(count, untried_bytes) -- how many of these launches have spoiled guards
  for launch = 1, count do
    if self.loaded.seconds > LONG_SECONDS then
      core.synchronize()
      frames.send({ stage = stage })
    end
    local byte = SPOILING_BYTES[self.repeats % #SPOILING_BYTES + 1]
    self.repeats = self.repeats + 1
    if launch <= spoiled then self:fill_guards(byte) end
    self.loaded:queue_steps(byte)
    self.review:queue()
    if launch == spoiled then self:fill_guards() end
  end
  local wrong = self.review:take_wrong()
  if not wrong and count == spoiled then return nil end -- refilling the guards has erased any stray write
  local stray = self:stray_write()
  if stray then return stray end
  if not wrong then return nil end
  local cause = self:find_bad_read(stage)
  if cause then return ("%s; %s"):format(cause, self:describe(wrong)) end
  return self:describe_unrepeatable(wrong)
end

---Checks what the timed launches did.
---@return string?
function LaunchCheck:timed_launches()
  local wrong = self.review:take_wrong()
  local stray = self:stray_write()
  if stray then return stray end
  return wrong and self:describe_unrepeatable(wrong)
end

function LaunchCheck:close()
  local scratch_guards = self.guards[2] -- the kernel's own guards belong to the caller
  if scratch_guards then scratch_guards:close() end
end
LaunchCheck.__close = LaunchCheck.close

return LaunchCheck
