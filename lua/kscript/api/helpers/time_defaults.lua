-- ks.time_defaults: times each kernel at the config in use, and gives a row for each.
local check = require("kscript.api.helpers.check")
local util = require("kscript.base.util")

---@param runner ks.PublicRunner
---@param kernels ks.Kernel[]
---@param also? fun(kernel: ks.Kernel) more to do in each kernel's task
---@return table[] # in their order
return function(runner, kernels, also)
  check.runner(runner, "ks.time_defaults")
  check.kernels(kernels, "ks.time_defaults")
  if also ~= nil then check.type(also, "function", "ks.time_defaults's third argument") end

  local configs = {}
  runner:each(kernels, function(kernel)
    configs[kernel] = kernel.default or kernel.space:first()
    runner:measure(kernel, { configs[kernel] }, { fresh = true })
    if also then also(kernel) end
  end)
  -- Results are read last, since --sanitize can still fail one after the function above has returned.
  return util.map(kernels, function(kernel)
    local result = configs[kernel] and runner:result(kernel, configs[kernel])
    return util.merge(result or { status = "not run", flags = {} }, {
      kernel = kernel.name,
      key = util.short_key(kernel.key),
      category = kernel.meta.category,
      calls = kernel.calls,
      in_model_us = kernel.in_model_us,
      of_baseline = runner:of_baseline(kernel, result and result.time_us),
    })
  end)
end
