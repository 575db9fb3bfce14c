-- Plans one config of a CUDA C++ kernel for NVRTC.
local cuda = require("kscript.compilers.nvrtc.build")
local lowering = require("kscript.compilers.cpp.lowering")
local scan = require("kscript.compilers.cpp.scan")
local util = require("kscript.base.util")

---The source is read and scanned once for each list of include folders.
---@param written ks.WrittenKernel
---@return ks.Build
---@return ks.Scan
local function build_of(written)
  local source = written.source
  local flags, folders = cuda.split_options(written.options, source.folder)
  flags = flags or written.fail("options", 'options must be a list of strings, such as { "--use_fast_math" }')
  local key = table.concat(folders, "\0")
  local known = source.memo[key] or { gathered = cuda.read(source.path, source.text, folders) }
  source.memo[key] = known
  local build = cuda.build(known.gathered, written.defines, flags, written.arch, lowering.names(written))
  known.scan = known.scan or scan.source(known.gathered)
  if lowering.passes_structs(written) or known.scan.has_structs then build.request.types = true end
  return build, known.scan
end

---@param written ks.WrittenKernel
---@param build ks.Build
---@param log string
---@return string? hint
local function explain(written, build, log)
  local name = cuda.unknown_name(build, log)
  if name then return lowering.refuse_name(written, name) end
  return cuda.hint(build, log)
end

---@param written ks.WrittenKernel
---@return table # a ks.Plan, but for its outline
return function(written)
  local build, scanned = build_of(written)
  return {
    builds = { build },
    lower = function(facts)
      return lowering.launch(written, facts[1])
    end,
    warnings = function(facts)
      local warnings = scan.overridden(build, facts[1].log, scanned.redefined)
      if build.uncached then
        table.insert(warnings, "a macro or a flag names a header by its absolute path, so it is compiled on every run")
      end
      return util.extend(warnings, lowering.warnings(written, facts[1]))
    end,
    explain = function(failure)
      return explain(written, build, failure.log)
    end,
  }
end
