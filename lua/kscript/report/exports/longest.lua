-- A program can give only one config to some kernels together. They get the pick of the one that takes longest in all.
local config = require("kscript.data.config")
local util = require("kscript.base.util")

---@param verdict ks.Verdict
---@return number # the time of all its calls
local function total_us(verdict)
  return (verdict.pick_us or 0) * verdict.kernel.calls
end

---@param verdicts ks.Verdict[]
---@param identity_of fun(verdict: ks.Verdict): string the same for those that must share a config
---@param left_out table<ks.Verdict, string> those to pass over; it receives those that have another pick
---@return ks.Verdict[][] # for each identity, the longest and then the others with its pick
return function(verdicts, identity_of, left_out)
  local groups = {}
  local by_identity = {}
  for _, verdict in ipairs(verdicts) do
    local identity = not left_out[verdict] and identity_of(verdict)
    if identity and not by_identity[identity] then
      by_identity[identity] = { verdict }
      table.insert(groups, by_identity[identity])
    elseif identity then
      local group = by_identity[identity]
      table.insert(group, total_us(verdict) > total_us(group[1]) and 1 or #group + 1, verdict)
    end
  end
  return util.map(groups, function(group)
    return util.filter(group, function(verdict)
      if config.same(verdict.pick, group[1].pick) then return true end
      left_out[verdict] = "a kernel with the same code takes longer, and has another pick"
      return false
    end)
  end)
end
