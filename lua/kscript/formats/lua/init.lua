-- A module.lua, which describes CUDA C++ or Triton kernels that a user wrote.
local files = require("kscript.base.files")
local kernel_type = require("kscript.data.kernel")
local read = require("kscript.formats.lua.read")
local util = require("kscript.base.util")
local uv = require("luv")

---@type ks.WholeModule
local whole_module = {
  how = "its kernels in order, as a CUDA graph",
  modules_of = function(kernel)
    return { { name = kernel.modules[1].name, path = kernel_type.origin(kernel).path } }
  end,
  command = function(kernels, request)
    request.kernels = util.map(kernels, function(kernel)
      return { position = kernel_type.origin(kernel).position, shape = util.plain(kernel.shape) }
    end)
    return { uv.exepath(), "--worker", "graph", ("%d"):format(request.parent) }
  end,
}

---@type ks.Format
return {
  rank = 10,
  title = "a module.lua or its folder",
  contents = "module.lua",
  extensions = { "lua" },
  detect = function(folder)
    local path = files.join(folder, "module.lua")
    if files.is_file(path) then return path end
  end,
  read = function(path, context)
    return read(path, context.deadline)
  end,
  whole_module = whole_module,
}
