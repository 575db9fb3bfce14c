-- The line of totals that ends a run's output.
local util = require("kscript.base.util")

local FAILURES = {
  { status = "wrong_result", words = "failed the check" },
  { status = "crash", words = "crashed" },
  { status = "timeout", words = "timed out" },
  { status = "launch_error", words = "failed to launch" },
  { status = "compile_error", words = "failed to compile" },
}

---@class ks.Tally
---@field configs integer
---@field failed integer
---@field timed integer
---@field stored integer
---@field statuses table<string, integer>
---@field origins table<string, boolean> "measured" is there only if something was timed in this run

---@param report table
---@return ks.Tally
local function tally_of(report)
  local tally = { configs = 0, failed = 0, timed = 0, stored = 0, statuses = {}, origins = {} }
  for _, kernel in ipairs(report.kernels) do
    for _, r in ipairs(kernel.results) do
      tally.configs = tally.configs + 1
      tally.statuses[r.status] = (tally.statuses[r.status] or 0) + 1
      if r.message then tally.failed = tally.failed + 1 end
      if r.time_us then tally.timed = tally.timed + 1 end
      if r.origin == "store" then tally.stored = tally.stored + 1 end
      if r.origin ~= "measured" or r.time_us then tally.origins[r.origin or "measured"] = true end
    end
  end
  return tally
end

---@param report table
---@param tally ks.Tally
---@return string
local function source_of(report, tally)
  local origins = tally.origins
  local conditions = ("on %s (%s timer, %s cache)"):format(report.device.name, report.timer, report.cache)
  local replayed = origins.recording and ", or replayed" or ""
  local has_measured = (report.measured or 0) > 0
  if origins.store and (origins.measured or has_measured) then
    return ("measured %s, %d of them earlier, and read from the store%s"):format(conditions, tally.stored, replayed)
  end
  if origins.measured then return "measured " .. conditions .. replayed end
  if origins.store then return "read from the store, and measured earlier " .. conditions .. replayed end
  if origins.recording then return "replayed from a recording made " .. conditions end
  if tally.statuses.compiled and report.device.arch then return "built for " .. report.device.arch .. ", none timed" end
  return "none timed"
end

---@param tally ks.Tally
---@return string # as "all failed the check", or "1 crashed, 2 timed out"
local function causes_of(tally)
  local causes = {}
  for _, failure in ipairs(FAILURES) do
    local count = tally.statuses[failure.status]
    if count == tally.configs then return "all " .. failure.words end
    if count then table.insert(causes, count .. " " .. failure.words) end
  end
  return table.concat(causes, ", ")
end

---@param report table
---@return string # one line that says where its times come from, or why there are none
return function(report)
  local tally = tally_of(report)
  local kernels = util.counted(#report.kernels, "kernel")
  local configs = util.counted(tally.configs, "config")
  local line = ("%s, %s (%d failed): %s"):format(kernels, configs, tally.failed, source_of(report, tally))
  if tally.timed == 0 and tally.failed > 0 then line = line .. "; " .. causes_of(tally) end
  if report.objective then line = line .. "; ranked by " .. report.objective end
  return util.printable(line)
end
