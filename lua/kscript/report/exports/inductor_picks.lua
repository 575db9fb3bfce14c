-- The picks of Inductor's kernels, for the bridge's export/template.py.
local config = require("kscript.data.config")
local longest = require("kscript.report.exports.longest")
local util = require("kscript.base.util")

---@param verdict ks.Verdict
---@return table # its pick, with num_stages even if that was not tuned
local function full_config(verdict)
  return util.merge({ num_stages = verdict.kernel.meta.num_stages }, verdict.pick)
end

---@param meta table of a kernel that has no fingerprint
---@return string
local function why_no_fingerprint(meta)
  if (meta.category or "cuda") == "cuda" then return "it is not one of Inductor's kernels" end
  return "these results are too old to identify it; tune it again"
end

---@param verdict ks.Verdict one with a dispatch table
---@return boolean
local function is_pick_in_table(verdict)
  for _, path in ipairs(verdict.dispatch) do
    if config.same(path.config, verdict.pick) then return true end
  end
  return false
end

---@param verdict ks.Verdict
---@return string? # why torch.compile cannot be given it
local function why_left_out(verdict)
  local meta = verdict.kernel.meta
  if not verdict.pick then return verdict.kernel.unsupported or "it has no pick" end
  if type(meta.fingerprint) ~= "string" then return why_no_fingerprint(meta) end
  if verdict.dispatch and not is_pick_in_table(verdict) then
    return "its pick does not work at every size in its range"
  end
  for name, value in pairs(full_config(verdict)) do
    local is_text = type(value) == "string" and meta.category == "user_autotune"
    if not (util.whole(value) or is_text) then return ("%s is not a whole number"):format(name) end
  end
end

---@param verdict ks.Verdict
---@return table # its entry in the template's PICKS
local function entry_of(verdict)
  local meta = verdict.kernel.meta
  return {
    name = verdict.kernel.name,
    config = full_config(verdict),
    gpu = verdict.device.name,
    arch = verdict.device.arch or "",
    torch = tostring(meta.torch),
    triton = tostring(meta.triton),
  }
end

---@param verdict ks.Verdict
---@return string
local function fingerprint_of(verdict)
  return verdict.kernel.meta.fingerprint
end

---@param verdicts ks.Verdict[]
---@param left_out table<ks.Verdict, string> receives the reason for each that has no entry
---@return table<string, table> # by fingerprint
return function(verdicts, left_out)
  for _, verdict in ipairs(verdicts) do
    left_out[verdict] = why_left_out(verdict)
  end
  local picks = {}
  for _, group in ipairs(longest(verdicts, fingerprint_of, left_out)) do
    picks[fingerprint_of(group[1])] = entry_of(group[1])
  end
  return picks
end
