-- Triton. Its worker is the bridge's worker.py, which compiles users' kernels and Inductor's.
local core = require("kscript.core")
local identity = require("kscript.compilers.identity")
local parts = require("kscript.toolchain.parts")
local plan = require("kscript.compilers.triton.plan")
local python = require("kscript.toolchain.python")
local read_facts = require("kscript.compilers.facts").read
local util = require("kscript.base.util")

---@param package "triton"|"torch"
---@return string[] # digests of the files that change with it; a CPU build of PyTorch differs only in its version
local function package_digests(package)
  local found = python.with_triton()
  if not found[package] then return {} end
  local own = util.filter(found.watched, function(path)
    return path:find(found[package] .. "/", 1, true) == 1 and not path:find("/version%.py$")
  end)
  return util.map(own, identity.digest)
end

local triton_identity = util.once(function()
  local version = python.with_triton().versions.triton
  return identity.label("Triton " .. version, { package_digests("triton"), python.settings() })
end)

-- Inductor's kernels call its helpers, and are compiled with its options.
local inductor_identity = util.once(function()
  local version = (python.with_triton().versions.torch or "absent"):match("[^+]*")
  return triton_identity() .. ", " .. identity.label("PyTorch " .. version, package_digests("torch"))
end)

---@type ks.Compiler
return {
  category = "triton",
  extensions = { "py" },
  step_keys = { "grid", "entry", "args", "cooperative" },
  probe = function()
    return { triton = parts.try_package((python.best()), "triton") }
  end,
  identities = { triton = triton_identity, inductor = inductor_identity },
  inputs = function(request)
    return {
      entries = { request.entry },
      defines = request.values,
      options = request.options or {},
      arguments = request.arguments,
    }
  end,
  plan = plan,
  worker_command = python.worker_command,
  complete = function(facts, cubin)
    return util.merge(facts, read_facts(facts.log, ""), { cubin = core.hash(cubin) })
  end,
}
