-- Kernels that must share one config, such as the shapes of one kernel. A group of one is just that kernel.
local config = require("kscript.data.config")
local errors = require("kscript.base.errors")
local kernel_type = require("kscript.data.kernel")
local result = require("kscript.data.result")
local util = require("kscript.base.util")

local group = {}

local STORED = { stored = true }

---@param given ks.Kernel|ks.Kernel[]
---@return ks.Kernel[]
function group.of(given)
  local is_group = type(given) == "table" and given[1] ~= nil
  local kernels = is_group and given or { given }
  util.map(kernels, kernel_type.check)
  return kernels
end

---@param targets (ks.Kernel|ks.Kernel[])[]
---@return ks.Kernel[] # if there are groups among them, in the order they were opened
function group.members(targets)
  local kernels = {}
  for _, target in ipairs(targets) do
    util.extend(kernels, group.of(target))
  end
  if #kernels == #targets then return kernels end
  table.sort(kernels, kernel_type.comes_before)
  return kernels
end

---Puts together the kernels that a model can give only one config: those with the same code.
---@param kernels ks.Kernel[]
---@return ks.Kernel[][]
function group.sharing(kernels)
  local groups = {}
  local by_code = {}
  for _, kernel in ipairs(kernels) do
    local code = not kernel.unsupported and kernel.default and kernel.meta.fingerprint
    local key = code and tostring(code) .. config.key(kernel.default) or kernel
    if not by_code[key] then
      groups[#groups + 1] = {}
      by_code[key] = groups[#groups]
    end
    table.insert(by_code[key], kernel)
  end
  return groups
end

---@param parts ks.Result[]
---@param kernels ks.Kernel[]
---@return number
local function total(parts, kernels)
  local sum = 0
  for i, part in ipairs(parts) do
    sum = sum + part.score * math.max(kernels[i].calls, 1) -- a trace may have no call of it
  end
  return sum
end

---One config's score over the group.
---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param parts ks.Result[] one for each kernel
---@return number
function group.score(runner, kernels, parts)
  for i = 1, #kernels do
    if not parts[i] or parts[i].score == math.huge then return math.huge end
  end
  if #kernels == 1 then return parts[1].score end
  local combine = runner.options.combine or total
  return result.check_score(errors.guard(combine, parts, kernels), combine, parts[1].config)
end

---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param c ks.Config
---@param parts ks.Result[] with a hole for a kernel whose space lacks the config
---@return ks.Result
function group.result(runner, kernels, c, parts)
  if #kernels == 1 then return parts[1] end
  local fields = { config = c, status = "ok", flags = {}, parts = parts, score = group.score(runner, kernels, parts) }
  for i = #kernels, 1, -1 do
    local part = parts[i] or { status = "launch_error", message = "it is not in the space of every shape" }
    if part.status ~= "ok" then
      fields.status = part.status
      fields.message = part.message
    end
    fields.origin = part.origin or fields.origin
  end
  return util.freeze(fields)
end

---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param c ks.Config
---@return ks.Result? # nil until every kernel has been asked
function group.known(runner, kernels, c)
  local parts = {}
  for i, kernel in ipairs(kernels) do
    parts[i] = runner:session(kernel).results[config.key(c)]
    if not parts[i] and kernel.space:contains(c) then return nil end
  end
  return group.result(runner, kernels, c, parts)
end

---@param runner ks.Runner
---@param kernels ks.Kernel[]
---@param configs ks.Config[] of the first kernel's space
---@return ks.Result[] # short if the run was stopped
function group.measure(runner, kernels, configs)
  if #kernels == 1 then return runner:measure(kernels[1], configs, STORED) or {} end
  for _, kernel in ipairs(kernels) do
    local own = util.filter(configs, function(c)
      return kernel.space:contains(c)
    end)
    if not runner:measure(kernel, own, STORED) then return {} end
  end
  return util.map(configs, function(c)
    return assert(group.known(runner, kernels, kernels[1].space:canonical(c)))
  end)
end

return group
