-- What Inductor generated for torch.compile: its cache folder, a capture, or one file of either.
local capture = require("kscript.formats.inductor.capture")
local errors = require("kscript.base.errors")
local folder = require("kscript.formats.inductor.folder")
local json = require("kscript.json")
local kernel_type = require("kscript.data.kernel")
local probe = require("kscript.formats.inductor.probe")
local python = require("kscript.toolchain.python")
local read = require("kscript.formats.inductor.read")
local util = require("kscript.base.util")

---@type ks.WholeModule
local whole_module = {
  how = "its call, from Python",
  modules_of = function(kernel)
    if kernel_type.origin(kernel).is_resized then
      errors.input("a compiled module runs only at its own sizes; leave out --shape")
    end
    if kernel.modules[1] then return kernel.modules end
    return { { name = kernel.name, path = kernel.meta.source } }
  end,
  command = function(kernels, request, scratch)
    local defaults = {}
    for _, kernel in ipairs(kernels) do
      if not kernel.unsupported then
        defaults[kernel.key] = util.merge({ num_stages = kernel.meta.num_stages }, kernel.default)
      end
    end
    request.kernels = json.object(defaults)
    local script = python.script(scratch, "inductor.call_module")
    return { python.with_triton().executable, script }
  end,
}

---@type ks.Format
return {
  rank = 20,
  title = "Inductor's output",
  contents = "kernels from Inductor",
  extensions = { "py" },
  detect = function(root)
    local found = folder.python_files(root)
    if found[1] then return root, found end
  end,
  read = read,
  probe = probe,
  capture = capture,
  whole_module = whole_module,
}
