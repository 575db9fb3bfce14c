-- What a kernel's outputs should be, and how a launch's differ from that.
local core = require("kscript.core")
local dtype = require("kscript.data.dtype")
local layout = require("kscript.data.layout")
local tolerance = require("kscript.gpu.tolerance")
local util = require("kscript.base.util")

-- Shares of an output that are NaN or infinite. The root of a signed fill makes half.
local REFILL_ABOVE, WEAK_ABOVE = 0.1, 0.4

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
  local w, worst = self.workspace, 0
  for _, view in ipairs(w.outputs) do
    local summary = core.summarize(w:at(w.expected, view), { poison = poison_of(view) })
    summary.written = layout.count(view.shape) - summary.poisoned
    self.summaries[view], worst = summary, math.max(worst, summary.nonfinite / math.max(summary.written, 1))
  end
  return worst
end

---Finds the outputs that cannot tell a right kernel from a wrong one. A constant output beside
---others that vary, such as a count, is only noted.
---@private
function OutputCheck:judge()
  local reasons, constant = {}, 0
  for _, view in ipairs(self.workspace.outputs) do
    local s = self.summaries[view]
    if s.written == 0 then
      reasons[#reasons + 1] = ("%s is never written"):format(view.name)
    elseif s.nonfinite > WEAK_ABOVE * s.written then
      reasons[#reasons + 1] = ("%s is %.0f%% NaN or infinite"):format(view.name, 100 * s.nonfinite / s.written)
    elseif s.nonzero == 0 and s.nonfinite == 0 and not self.may_be_constant then
      reasons[#reasons + 1], self.has_zeros = ("%s is all zero"):format(view.name), true
    elseif s.uniform and s.written > 1 and not self.may_be_constant then
      reasons[#reasons + 1], constant = ("%s is all one value"):format(view.name), constant + 1
    end
  end
  if constant == #reasons and constant < #self.workspace.outputs then
    util.extend(self.notes, reasons)
  elseif reasons[1] then
    self.weak = table.concat(reasons, ", and ")
  end
end

---@private
---@param baseline ks.LoadedLaunch
---@return string? # where it wrote that it should not have
function OutputCheck:record(baseline)
  local w = self.workspace
  w:reset()
  baseline:run()
  for _, view in ipairs(w.outputs) do
    core.copy(w:at(w.expected, view), w:at(w.live, view))
  end
  for _, owner in ipairs({ w, baseline.scratch }) do
    owner:reset_written()
    local stray = owner:stray_write()
    if stray then return stray end
  end
end

---An output can hold the poison by right, if it is narrow. What was not written follows the poison
---when the poison changes.
---@private
---@param baseline ks.LoadedLaunch
---@param view ks.View
---@return integer
function OutputCheck:count_unwritten(baseline, view)
  local w, other = self.workspace, poison_of(view) ~ 1
  w:reset()
  core.fill(w:at(w.live, view), { kind = "bits", bits = other })
  baseline:run()
  return core.compare(w:at(w.live, view), w:at(w.expected, view), { poison = other }).unwritten
end

---Takes the expected outputs from a run of the reference kernel or of a config.
---@param baseline ks.LoadedLaunch
---@param blobs table<string, string>
---@return string? # what is wrong with the baseline itself
function OutputCheck:learn(baseline, blobs)
  local w = self.workspace
  local problem = self:record(baseline)
  if problem then return problem end
  local can_refill = util.filter(w.views, function(view)
    return view.fill and view.fill.is_default
  end)[1]
  if self:summarize() > REFILL_ABOVE and can_refill then
    w:fill(blobs, true)
    self.positive = true
    self.notes[1] = "signed inputs gave NaNs or infinities, so the inputs are positive"
    problem = self:record(baseline)
    if problem then return problem end
    self:summarize()
  end
  for _, view in ipairs(w.outputs) do
    local suspect = not view.partial and self.summaries[view].poisoned > 0
    local unwritten = suspect and self:count_unwritten(baseline, view) or 0
    if unwritten > 0 then
      local text = "%s: %d of %d elements were never written; if that is intended, give it { partial = true }"
      return text:format(view.name, unwritten, layout.count(view.shape))
    end
  end
  self:judge()
end

---Takes the expected outputs from the module's data.
---@param blobs table<string, string>
function OutputCheck:upload(blobs)
  local w = self.workspace
  for _, view in ipairs(w.outputs) do
    core.write(w:at(w.expected, view), blobs[view.expected])
  end
  self:summarize()
  self:judge()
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
---@return ks.Dissent? dissent if an output was written whole, with other values
function OutputCheck:mismatch()
  local w = self.workspace
  for position, view in ipairs(w.outputs) do
    local actual, expected = w:at(w.live, view), w:at(w.expected, view)
    local limits = self:tolerance(view)
    local difference, found = tolerance.compare(actual, expected, limits)
    if difference then
      local dissent = found.unwritten == 0 and { output = position, sketch = core.sketch(actual, expected, limits) }
      return ("%s: %s"):format(view.name, difference), dissent or nil
    end
  end
end

return OutputCheck
