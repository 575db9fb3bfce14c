-- Tries PyTorch, for `doctor`: reads a module in Inductor's form, and compiles its kernel.
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local kernel_type = require("kscript.data.kernel")
local parts = require("kscript.toolchain.parts")
local python = require("kscript.toolchain.python")
local read = require("kscript.formats.inductor.read")
local util = require("kscript.base.util")

local SAMPLE_ARCH = "sm_90"

---@param part ks.Part
---@param arch string
---@param context ks.ReadContext
local function try(part, arch, context)
  part.fix = "use a supported release, with the Triton that it pins; docs/pytorch.md lists them"
  local scratch <close> = files.scratch()
  local path = scratch.path .. "/sample.py"
  assert(files.write(path, python.bridge()["releases/sample_module.txt"]))
  local function warn(_, text)
    part.limit = part.limit or text
  end
  local sample = read(path, util.merge(context, { warn = warn }))[1]
  if sample.unsupported then error("a sample kernel cannot be read: " .. sample.unsupported, 0) end
  local plan = kernel_type.runnable(sample).plan(sample.default, { arch = arch })
  local built = context.compile(plan.builds) or errors.interrupted()
  if built[1].facts.failed then error("a sample kernel does not compile: " .. built[1].facts.log, 0) end
  if not part.limit then part.fix = nil end
end

---@param arch? string
---@param context ks.ReadContext
---@return table<string, ks.Part>
return function(arch, context)
  local part = parts.try_package(python.best(), "torch", function(part)
    try(part, arch or SAMPLE_ARCH, context)
  end)
  return { torch = part }
end
