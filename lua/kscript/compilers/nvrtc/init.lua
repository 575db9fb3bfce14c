-- NVRTC, which compiles CUDA C++.
local cuda = require("kscript.compilers.nvrtc.build")
local identity = require("kscript.compilers.identity")
local lowering = require("kscript.compilers.cpp.lowering")
local nvrtc = require("kscript.compilers.nvrtc.run")
local plan = require("kscript.compilers.nvrtc.plan")
local probe = require("kscript.compilers.nvrtc.probe")
local toolkit = require("kscript.toolchain.toolkit")
local util = require("kscript.base.util")

local VERSIONED_HEADERS = { "cuda_runtime_api.h", "cuda/std/__cccl/version.h" }

---@return string
local function identify()
  local found = toolkit.compiler()
  local digests = {}
  for _, folder in ipairs(found.includes) do
    for _, header in ipairs(VERSIONED_HEADERS) do
      local digest = identity.digest(folder .. "/" .. header)
      if digest ~= identity.ABSENT and not digests[header] then digests[header] = digest end
    end
  end
  local version = (found.builtins or found.nvrtc):match("%.so%.([%d.]+)$")
  return identity.label("NVRTC " .. version, { identity.digest(found.nvrtc), digests })
end

---@type ks.Compiler
return {
  category = "cuda",
  extensions = { "cu" },
  language = "CUDA C++",
  step_keys = lowering.STEP_KEYS,
  alternative = { name = "nvcc", is_worth_trying = cuda.may_need_nvcc },
  probe = probe,
  identities = { nvrtc = util.once(identify) },
  inputs = function(request)
    return { entries = request.names, defines = request.macros, options = request.flags }
  end,
  plan = plan,
  run = function(request, blobs, site)
    if site.is_remote then request.toolkit = toolkit.compiler() end
    local facts, made = nvrtc.run(request, blobs, site.folder)
    return facts, made.cubin
  end,
}
