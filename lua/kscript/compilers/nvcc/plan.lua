-- Plans one config of a CUDA C++ kernel, or of a host function, for nvcc.
local builds = require("kscript.compilers.nvcc.build")
local cache = require("kscript.base.cache")
local host = require("kscript.compilers.nvcc.host")
local lowering = require("kscript.compilers.cpp.lowering")
local scan = require("kscript.compilers.cpp.scan")
local sort_options = require("kscript.compilers.nvcc.options")
local util = require("kscript.base.util")

---Flags may name several architectures, and only the GPU's is compiled for.
---@param written ks.WrittenKernel
---@param options ks.NvccOptions
---@return string arch the GPU's; with its own instructions, as in sm_90a, if the flags ask for those
---@return string? warning
local function arch_of(written, options)
  local plain = written.arch:match("%d+")
  local arch = written.arch
  local is_named = not options.archs[1]
  for _, named in ipairs(options.archs) do
    if named:match("%d+") == plain then
      is_named = true
      if named ~= plain and arch == "sm_" .. plain then arch = "sm_" .. named end
    end
  end
  if is_named then return arch end
  return arch, ("its options name sm_%s, but it is compiled for %s, the GPU's"):format(options.archs[1], arch)
end

---The sources are surveyed once for each choice of files and folders.
---@param written ks.WrittenKernel
---@param options ks.NvccOptions
---@return ks.NvccInputs
---@return ks.Scan
local function inputs_of(written, options)
  local source = written.source
  local key = "nvcc" .. cache.key(util.merge(options, { flags = false, portable = false }))
  if not source.memo[key] then
    local inputs = builds.inputs(source.path, source.folder, options, written.is_host == true)
    source.memo[key] = { inputs = inputs, scan = scan.source(inputs.survey.own) }
  end
  return source.memo[key].inputs, source.memo[key].scan
end

---@param written ks.WrittenKernel
---@return table # a ks.Plan, but for its outline
return function(written)
  local options, problem = sort_options(written.options, written.source.folder)
  if not options then return written.fail("options", "%s", problem) end
  local inputs, scanned = inputs_of(written, options)
  local arch, about_arch = arch_of(written, options)
  local names = written.is_host and host.names(written) or lowering.names(written)
  local build = builds.new(inputs, options, written.defines, arch, names)
  build.request.types = lowering.passes_structs(written) or scanned.has_structs and not written.is_host
  return {
    builds = { build },
    lower = function(facts)
      if written.is_host then return host.lower(written, facts[1]) end
      return lowering.launch(written, facts[1])
    end,
    warnings = function(facts)
      local warnings = util.extend({ about_arch }, scan.overridden(build, facts[1].log, scanned.redefined))
      return util.extend(warnings, lowering.warnings(written, facts[1]))
    end,
    explain = function(failure)
      local name = builds.unknown_name(build, failure.log)
      if name then return lowering.refuse_name(written, name) end
      return builds.hint(build, failure.log)
    end,
  }
end
