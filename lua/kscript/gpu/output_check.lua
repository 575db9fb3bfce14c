-- Holds what a kernel's outputs should be, and compares a launch's outputs with that. Before a launch, each output is
-- filled with its dtype's poison: a bit pattern that shows which elements were never written.
local core = require("kscript.core")
local dtype = require("kscript.data.dtype")
local layout = require("kscript.data.layout")
local tolerance = require("kscript.gpu.tolerance")
local util = require("kscript.base.util")

-- These are shares of an output that are NaN or infinite. A square root of signed random inputs gives one half.
local REFILL_ABOVE = 0.1 -- the inputs are filled again, with positive values
local WEAK_ABOVE = 0.4 -- the check is reported as weak

---@class ks.OutputCheck
---@field notes string[]
---@field positive? boolean the inputs were refilled with positive values
---@field weak? string why the check could pass a wrong kernel
---@field has_zeros? boolean an output is all zero
---@field private may_be_constant? boolean
---@field private workspace ks.Workspace
---@field private summaries table<ks.View, table>
local OutputCheck = {}
OutputCheck.__index = OutputCheck

---@param workspace ks.Workspace
---@param may_be_constant? boolean
---@return ks.OutputCheck
function OutputCheck.new(workspace, may_be_constant)
  local self = { workspace = workspace, may_be_constant = may_be_constant, notes = {}, summaries = {} }
  return setmetatable(self, OutputCheck)
end

---@param view ks.View
---@return integer?
local function poison_of(view)
  return view.role == "output" and dtype.get(view.dtype).poison or nil
end

---@private
---@return number # the largest share of an output that is not finite
function OutputCheck:summarize()
  local workspace = self.workspace
  local worst = 0
  for _, view in ipairs(workspace.outputs) do
    local summary = core.summarize(workspace:at(workspace.expected, view), { poison = poison_of(view) })
    summary.written = layout.count(view.shape) - summary.poisoned
    self.summaries[view] = summary
    local nonfinite_share = summary.nonfinite / math.max(summary.written, 1)
    worst = math.max(worst, nonfinite_share)
  end
  return worst
end

---Finds the outputs that cannot tell a right kernel from a wrong one. A constant output beside
---others that vary, such as a count, is only noted.
---@private
function OutputCheck:find_weak_outputs()
  local outputs = self.workspace.outputs
  local reasons = {}
  local constant_outputs = 0
  for _, view in ipairs(outputs) do
    local summary = self.summaries[view]
    if summary.written == 0 then
      table.insert(reasons, ("%s is never written"):format(view.name))
    elseif summary.nonfinite > WEAK_ABOVE * summary.written then
      local percent = 100 * summary.nonfinite / summary.written
      table.insert(reasons, ("%s is %.0f%% NaN or infinite"):format(view.name, percent))
    elseif summary.nonzero == 0 and summary.nonfinite == 0 and not self.may_be_constant then
      table.insert(reasons, ("%s is all zero"):format(view.name))
      self.has_zeros = true
    elseif summary.uniform and summary.written > 1 and not self.may_be_constant then
      table.insert(reasons, ("%s is all one value"):format(view.name))
      constant_outputs = constant_outputs + 1
    end
  end
  if constant_outputs == #reasons and constant_outputs < #outputs then
    util.extend(self.notes, reasons)
  elseif reasons[1] then
    self.weak = table.concat(reasons, ", and ")
  end
end

---Runs the baseline, and keeps its outputs as the expected ones.
---@private
---@param baseline ks.LoadedLaunch
---@return string? # where it wrote that it should not have
function OutputCheck:run_baseline(baseline)
  local workspace = self.workspace
  workspace:reset()
  baseline:run()
  for _, view in ipairs(workspace.outputs) do
    core.copy(workspace:at(workspace.expected, view), workspace:at(workspace.live, view))
  end
  for _, owner in ipairs({ workspace, baseline.scratch }) do
    owner:reset_written()
    local stray = owner:stray_write()
    if stray then return stray end
  end
end

---In a narrow dtype, a correct value can have the same bits as the poison. So this runs the baseline again with
---another poison, and counts the elements that then hold that one.
---@private
---@param baseline ks.LoadedLaunch
---@param view ks.View
---@return integer
function OutputCheck:count_unwritten(baseline, view)
  local workspace = self.workspace
  local other_poison = poison_of(view) ~ 1
  local actual = workspace:at(workspace.live, view)
  local expected = workspace:at(workspace.expected, view)
  workspace:reset()
  core.fill(actual, { kind = "bits", bits = other_poison })
  baseline:run()
  return core.compare(actual, expected, { poison = other_poison }).unwritten
end

---@private
---@param baseline ks.LoadedLaunch
---@return string? # names the first output that the baseline should have written whole, and did not
function OutputCheck:why_incomplete(baseline)
  for _, view in ipairs(self.workspace.outputs) do
    if not view.partial and self.summaries[view].poisoned > 0 then
      local unwritten = self:count_unwritten(baseline, view)
      if unwritten > 0 then
        local text = "%s: %d of %d elements were never written; if that is intended, give it { partial = true }"
        return text:format(view.name, unwritten, layout.count(view.shape))
      end
    end
  end
end

---@param workspace ks.Workspace
---@return boolean # whether some input has the default fill, which kscript is free to change
local function has_default_fill(workspace)
  for _, view in ipairs(workspace.views) do
    if view.fill and view.fill.is_default then return true end
  end
  return false
end

---Takes the expected outputs from a run of the reference kernel or of a config.
---@param baseline ks.LoadedLaunch
---@param blobs table<string, string>
---@return string? # what is wrong with the baseline itself
function OutputCheck:learn(baseline, blobs)
  local problem = self:run_baseline(baseline)
  if problem then return problem end
  local nonfinite_share = self:summarize()
  if nonfinite_share > REFILL_ABOVE and has_default_fill(self.workspace) then
    self.workspace:fill(blobs, true)
    self.positive = true
    self.notes[1] = "signed inputs gave NaNs or infinities, so the inputs are positive"
    problem = self:run_baseline(baseline)
    if problem then return problem end
    self:summarize()
  end
  problem = self:why_incomplete(baseline)
  if problem then return problem end
  self:find_weak_outputs()
end

---Takes the expected outputs from the module's data.
---@param blobs table<string, string>
function OutputCheck:upload(blobs)
  local workspace = self.workspace
  for _, view in ipairs(workspace.outputs) do
    core.write(workspace:at(workspace.expected, view), blobs[view.expected])
  end
  self:summarize()
  self:find_weak_outputs()
end

---@param view ks.View an output
---@return ks.Tolerance
function OutputCheck:tolerance(view)
  local limits = tolerance.resolve(view.tolerance, view.dtype, self.summaries[view].scale)
  limits.poison = poison_of(view)
  return limits
end

---Checks the outputs of the run that has just ended.
---@return string? message what is wrong
---@return ks.Dissent? dissent a sketch of the difference, if the output was written whole but with other values
function OutputCheck:mismatch()
  local workspace = self.workspace
  for position, view in ipairs(workspace.outputs) do
    local actual = workspace:at(workspace.live, view)
    local expected = workspace:at(workspace.expected, view)
    local limits = self:tolerance(view)
    local difference, found = tolerance.compare(actual, expected, limits)
    if difference then
      local message = ("%s: %s"):format(view.name, difference)
      if found.unwritten > 0 then return message, nil end
      return message, { output = position, sketch = core.sketch(actual, expected, limits) }
    end
  end
end

return OutputCheck
