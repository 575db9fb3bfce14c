-- ks.module_totals: adds up numbers over the kernels that each module launches.
local check = require("kscript.api.helpers.check")
local errors = require("kscript.base.errors")
local util = require("kscript.base.util")

local OWN_FIELDS = { "module", "path", "kernels", "calls" }

---@alias ks.Amounts fun(kernel: ks.Kernel, calls: integer): table<string, number>?

---@param total table
---@param kernel ks.Kernel
---@param calls integer
---@param amounts_of? ks.Amounts
local function add(total, kernel, calls, amounts_of)
  total.kernels = total.kernels + 1
  total.calls = total.calls + calls
  local amounts = amounts_of and amounts_of(kernel, calls)
  if not amounts then return end
  check.type(amounts, "table", "what ks.module_totals's function returns")
  for name, amount in pairs(amounts) do
    if util.find(OWN_FIELDS, name) then errors.blame("ks.module_totals sets '%s' itself; use another name", name) end
    check.type(amount, "number", ("the amount '%s'"):format(name))
    total[name] = (total[name] or 0) + amount
  end
end

---@param kernels ks.Kernel[]
---@param amounts_of? ks.Amounts what that many calls of a kernel add to a total
---@return table[] modules in the order they are first met
---@return table all the total over all the kernels
return function(kernels, amounts_of)
  check.kernels(kernels, "ks.module_totals")
  if amounts_of ~= nil then check.type(amounts_of, "function", "ks.module_totals's second argument") end

  local modules = {}
  local by_path = {}
  local all = { module = "all", kernels = 0, calls = 0 }
  for _, kernel in ipairs(kernels) do
    add(all, kernel, kernel.calls, amounts_of)
    for _, module in ipairs(kernel.modules) do
      if not by_path[module.path] then
        by_path[module.path] = { module = module.name, path = module.path, kernels = 0, calls = 0 }
        table.insert(modules, by_path[module.path])
      end
      add(by_path[module.path], kernel, module.calls, amounts_of)
    end
  end
  return modules, all
end
