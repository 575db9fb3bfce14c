-- The sentences that qualify a kernel's results.
local doubts = require("kscript.runner.doubts")
local log = require("kscript.base.log")
local result = require("kscript.data.result")
local sanitize = require("kscript.search.sanitize")
local tuning = require("kscript.search.tuning")
local util = require("kscript.base.util")

local notes = {}

notes.CHECKS = {
  off = "outputs were NOT checked (check = false)",
  none = "there are no outputs to check",
  default = "outputs were checked against the default config",
  reference = "outputs were checked against the reference",
}
local OUTDATED = "an earlier release measured this: it checked one launch of each config, and its cold L2 kept"
  .. " what was loaded with evict_last"
local UNEQUAL_WORK = "its configs do different amounts of work, and are ranked by time; --objective gbps or tflops"
  .. " ranks them by rate"
local LEFT = "left at the default, as the rule says \"%s\"; --all searches every kernel"
local COLD = "it was timed with a cold L2, since the launches before it in the model are not known"
local FLAGS = {
  throttled = "the GPU's clocks were held down by power or heat",
  shared_gpu = "another process had the GPU open",
  noisy = "the median did not settle in the time allowed",
  gave_up = "sampling stopped early, as it was clearly slower than the best",
  filtered = "the recipe's filter rules it out",
  upper_bound = "GB and GB/s are at most this: which elements it touches is not known from its code alone",
  above_peak = "faster than the memory's peak: some of the bytes stayed in L2, or fewer moved than were counted",
  back_to_back = "this is throughput: the mean of launches that ran back to back, with L2 hot",
  host_bound = "the host function waits for the GPU, or queues its work slowly, so the time includes the host's gaps",
  with_resets = "what was measured over repeated calls includes the copies that put back what it changes in place",
}

---@param session ks.Session
---@return string[] # those that a results file keeps: the session's own, and what its results show together
function notes.for_file(session)
  local found = util.extend({ doubts.about_default(session) }, doubts.about_params(session))
  for _, text in ipairs(found) do
    log.warn("%s: %s", session.kernel.name, text)
  end
  if session.runner.options.sanitize then
    local _, standing = sanitize.standing(session, tuning.best(session))
    table.insert(found, standing)
  end
  local is_odd_one_out = session.l2 ~= "model" and not session.evaluator.conditions and session.asked[1]
  if is_odd_one_out and session.runner:l2_state() == "model" then table.insert(found, COLD) end
  return util.extend(util.plain(session.notes), found)
end

---@param conditions? ks.Conditions
---@return string[]
local function about_recording(conditions)
  if not conditions then return {} end
  local lines = { ("RECORDING made on %s: nothing was measured now"):format(conditions.device.name) }
  if conditions.method and conditions.method < result.METHOD then table.insert(lines, OUTDATED) end
  return lines
end

---@param session ks.Session
---@return string[] # what each flag that its results have means
local function about_flags(session)
  local meanings = {}
  for _, r in pairs(util.merge(session.results, session.verdict and session.verdict.results)) do
    for _, flag in ipairs(r.flags) do
      meanings[flag] = FLAGS[flag]
    end
  end
  return util.map(util.sorted_keys(meanings), function(flag)
    return ("%s: %s"):format(flag, meanings[flag])
  end)
end

---@param own? string a kernel's compiler
---@param final? string that of its final rounds
---@return string?
function notes.about_compiler(own, final)
  if final and final ~= own then
    return ("searched under %s; the final rounds were compiled by %s"):format(own, final)
  end
  if own then return ("compiled by %s"):format(own) end
end

---@param session ks.Session
---@return string[] # with what a file says in its other fields
function notes.for_print(session)
  if session.kernel.unsupported then return { "not run: " .. session.kernel.unsupported } end
  local lines = about_recording(session.evaluator.conditions)
  local names_other_baseline = table.concat(session.notes, "\n"):find("checked against")
  lines[#lines + 1] = notes.about_compiler(session.kernel.meta.compiler, (session.verdict or {}).compiler)
  if session.kernel.meta.work_varies and not session.runner.options.objective then table.insert(lines, UNEQUAL_WORK) end
  if not names_other_baseline then lines[#lines + 1] = notes.CHECKS[session.check] end
  if session.left then table.insert(lines, LEFT:format(session.left)) end
  util.extend(lines, notes.for_file(session))
  return util.extend(lines, about_flags(session))
end

return notes
