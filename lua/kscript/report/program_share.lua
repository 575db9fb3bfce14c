-- What the picks gain as a share of their program's GPU time. ks.open puts what a trace says into each kernel's meta.
local util = require("kscript.base.util")

local program_share = {}

local USUAL_IDLE_BELOW = 0.5
local NO_TRACE = "This is for these kernels only. To see it as a share of the program's GPU time, capture with --trace."
local UNUSED_TRACE = "This is for these kernels only. The capture's trace is not used: %s"
local SHARE = "%s %.1f%% of the program's GPU time, so the picks should %s about %.1f%% of it. That is an estimate from"
  .. " times taken alone; kscript optimize measures it in the program."
local UNTUNED = "%s %.1f%% of the program's GPU time. Without picks, Triton's autotuner would improve on the defaults"
  .. " too, so expect less than this speed-up; kscript optimize measures the gain in the program."
local IDLE = "In the trace, the GPU was busy for only %.0f%% of the time. Tracing and capturing slow launches, so check"
  .. " that with kscript trace. If it holds, the GPU mostly waits for the host: no config will help much, and CUDA"
  .. " graphs or larger batches might."

---@class ks.ProgramShare
---@field gpu_us number of all that the program's trace counts
---@field kernels integer how many have both a default's time and a pick's; only they count
---@field share number of `gpu_us` that those took
---@field gain? number the share of `gpu_us` that their picks should save; nil if the program would not run the defaults
---@field steady_busy? number of the program's busiest GPU

---A recording's meta may hold anything.
---@param value any
---@return number?
local function amount(value)
  if type(value) == "number" and value >= 0 and value < math.huge then return value end
end

---Each kernel is taken to gain in the program by the same factor as it did alone.
---@param verdicts ks.Verdict[]
---@return ks.ProgramShare? # nil unless one trace has all of the kernels that count
function program_share.of(verdicts)
  local counted = util.filter(verdicts, function(v)
    return v.speedup ~= nil and v.speedup > 0
  end)
  if not counted[1] then return nil end
  local first = counted[1].kernel.meta
  local gpu_us = amount(first.program_us) or 0
  if gpu_us == 0 then return nil end

  local found = { gpu_us = gpu_us, kernels = #counted, share = 0, steady_busy = amount(first.program_busy) }
  local gain = 0
  local runs_defaults = true
  for _, v in ipairs(counted) do
    local meta = v.kernel.meta
    if meta.job or meta.program_us ~= gpu_us or not amount(meta.traced_us) then return nil end
    local share = meta.traced_us / gpu_us
    found.share = found.share + share
    gain = gain + share * (1 - 1 / v.speedup)
    if meta.is_default_untuned then runs_defaults = false end
  end
  if runs_defaults then found.gain = gain end
  return found
end

---@param found ks.ProgramShare
---@return string
local function estimate(found)
  local subject = found.kernels == 1 and "This kernel takes" or "These kernels take"
  if not found.gain then return UNTUNED:format(subject, 100 * found.share) end
  local verb = found.gain < 0 and "cost" or "save"
  return SHARE:format(subject, 100 * found.share, verb, 100 * math.abs(found.gain))
end

---@param found ks.ProgramShare
---@param idle_below? number a GPU that is busy for less of the time than this is called mostly idle
---@return string[]
function program_share.paragraphs(found, idle_below)
  local paragraphs = { estimate(found) }
  if found.steady_busy and found.steady_busy < (idle_below or USUAL_IDLE_BELOW) then
    table.insert(paragraphs, IDLE:format(100 * found.steady_busy))
  end
  return paragraphs
end

---@param verdicts ks.Verdict[]
---@param idle_below? number
---@return string[] # paragraphs; none for kernels that are not known to be from a program
function program_share.about(verdicts, idle_below)
  local found = program_share.of(verdicts)
  if found then return program_share.paragraphs(found, idle_below) end
  for _, v in ipairs(verdicts) do
    local meta = v.kernel.meta
    if meta.trace_problem then return { util.printable(UNUSED_TRACE:format(meta.trace_problem)) } end
    if meta.is_captured then return { NO_TRACE } end
  end
  return {}
end

return program_share
