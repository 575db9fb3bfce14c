-- Runs a module's kernels in order, as one CUDA graph, for the formats whose modules are only lists of kernels.
-- Each kernel's origin gives the `path` that it was read from, and its `position` among the kernels there.
local kernel_type = require("kscript.data.kernel")
local log = require("kscript.base.log")
local util = require("kscript.base.util")
local uv = require("luv")

---@param kernels ks.Kernel[]
---@param request table
---@return string[]
local function command(kernels, request)
  if request.picks then log.warn("%s is timed at its defaults; picks apply to Inductor's modules", request.path) end
  request.format = kernel_type.origin(kernels[1]).format
  request.compiler = kernel_type.origin(kernels[1]).compiler
  request.kernels = {}
  for _, kernel in ipairs(kernels) do
    if kernel.unsupported then
      log.warn("%s is left out: %s", kernel.name, kernel.unsupported)
    else
      local position = kernel_type.origin(kernel).position
      table.insert(request.kernels, { position = position, shape = util.plain(kernel.shape) })
    end
  end
  return { uv.exepath(), "--worker", "graph", ("%d"):format(request.parent) }
end

---@param how string
---@return ks.WholeModule
return function(how)
  return {
    how = how,
    modules_of = function(kernel)
      return { { name = kernel.modules[1].name, path = kernel_type.origin(kernel).path } }
    end,
    command = command,
  }
end
