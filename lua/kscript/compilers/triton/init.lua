-- Triton. Its worker is the bridge's worker.py, which compiles users' kernels and Inductor's.
local core = require("kscript.core")
local identity = require("kscript.compilers.identity")
local parts = require("kscript.toolchain.parts")
local pin = require("kscript.compilers.triton.pin")
local plan = require("kscript.compilers.triton.plan")
local python = require("kscript.toolchain.python")
local read_facts = require("kscript.compilers.facts").read
local source = require("kscript.compilers.triton.source")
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

---Python is asked only if it is there, and if the source may have an autotuner.
---@param written ks.WrittenSource
---@param entry string
---@return ks.Config[]?
local function own_configs(written, entry)
  local is_defined_there = written.text:find("def%s+" .. entry:gsub("%p", "%%%0") .. "%s*%(")
  if is_defined_there and not source.mentions(source.of(written), "autotune") then return nil end
  local found = python.best()
  local kernel = found and found.triton and source.kernel(written, entry)
  return kernel and kernel.autotuner and kernel.autotuner.configs or nil
end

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
  takes_none = true,
  own_configs = own_configs,
  pin = pin,
  worker_command = python.worker_command,
  complete = function(facts, cubin)
    return util.merge(facts, read_facts(facts.log, ""), { cubin = core.hash(cubin) })
  end,
}
