-- nvcc, which compiles CUDA C++ with its host code.
local identity = require("kscript.compilers.identity")
local lowering = require("kscript.compilers.cpp.lowering")
local nvcc = require("kscript.compilers.nvcc.run")
local parts = require("kscript.toolchain.parts")
local plan = require("kscript.compilers.nvcc.plan")
local toolchain = require("kscript.toolchain.nvcc")
local util = require("kscript.base.util")

---@return string
local function identify()
  local found = toolchain.find()
  local digests = util.map({ "nvvm/bin/cicc", "bin/ptxas" }, function(program)
    return identity.digest(found.root .. "/" .. program)
  end)
  return identity.label("nvcc " .. found.version, digests)
end

---@param part ks.Part
local function try(part)
  part.fix = toolchain.ADVICE
  local found = toolchain.find()
  part.path = found.path
  part.version = found.version
end

---@param request table
---@return ks.BuildInputs
local function inputs_of(request)
  local linked = util.map(request.linked, function(one)
    return { one.name, one.digest }
  end)
  local toolchain_facts = { request.nvcc.host_compiler, request.nvcc.environment }
  local arguments = { linked, toolchain_facts, request.is_relocatable, request.is_host }
  return { entries = request.names, defines = request.macros, options = request.portable_flags, arguments = arguments }
end

---@type ks.Compiler
return {
  category = "cuda",
  extensions = {},
  language = "CUDA C++",
  builds_host_code = true,
  step_keys = lowering.STEP_KEYS,
  probe = function()
    return { nvcc = parts.try(try) }
  end,
  identities = { nvcc = util.once(identify) },
  inputs = inputs_of,
  plan = plan,
  run = nvcc.run,
}
