-- Plans one config of a CUDA C++ kernel: one build, which holds the entry of every step.
local cuda = require("kscript.compilers.nvrtc.build")
local files = require("kscript.base.files")
local parameters = require("kscript.data.parameters")
local scan = require("kscript.compilers.nvrtc.scan")
local util = require("kscript.base.util")

---@param written ks.WrittenKernel
---@return string[] # the C++ expressions whose symbols the launch needs
local function names_of(written)
  local names = util.map(written.steps, function(step)
    return step.entry
  end)
  for _, symbol in ipairs(util.sorted_keys(written.constants)) do
    table.insert(names, "&" .. symbol)
  end
  return names
end

---@param written ks.WrittenKernel
---@return boolean
local function passes_structs(written)
  for _, step in ipairs(written.steps) do
    if parameters.need_types(step.args) then return true end
  end
  return parameters.need_types(written.constants)
end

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
  local build = cuda.build(known.gathered, written.defines, flags, written.arch, names_of(written))
  known.scan = known.scan or scan.source(build)
  if passes_structs(written) or known.scan.has_structs then build.request.types = true end
  return build, known.scan
end

---@param facts ks.Facts
---@param step ks.WrittenStep
---@return ks.Type[]? # unless they were not asked for, or the arguments are too many or too few
local function param_types(facts, step)
  local ctypes = facts.types and facts.types.params[facts.types.symbols[step.entry]]
  if ctypes and #ctypes == #step.args then return ctypes end
end

---@param written ks.WrittenKernel
---@param step ks.WrittenStep
---@param facts ks.Facts
---@param scratch ks.Scratch
---@return ks.Step
local function lower_step(written, step, facts, scratch)
  local symbol = facts.symbols[step.entry]
  local ctypes = param_types(facts, step)
  local params = written.params(step, scratch, ctypes)
  local found = facts.kernels[symbol] or written.fail("entry", "%s is not a __global__ function", step.entry)
  local problem = found.params and parameters.why_invalid(step.args, found.params, step.entry, ctypes)
  if problem then written.fail(step.owner, "%s", problem) end
  return {
    program = 1,
    symbol = symbol,
    params = params,
    grid = step.grid,
    block = step.block,
    shared = step.shared,
    cluster = step.cluster,
    cooperative = step.cooperative,
  }
end

---@param written ks.WrittenKernel
---@param facts ks.Facts
---@return ks.Launch
local function lower(written, facts)
  local scratch = { storages = {}, views = {}, storage_of = {} }
  local steps = util.map(written.steps, function(step)
    return lower_step(written, step, facts, scratch)
  end)
  local constants = util.map(util.sorted_keys(written.constants), function(symbol)
    local address = "&" .. symbol
    local ctype = facts.types and facts.types.variables[facts.types.symbols[address]]
    local value = written.param(written.constants[symbol], symbol, scratch, "constants", ctype)
    return { program = 1, symbol = facts.symbols[address], value = value }
  end)
  return { steps = steps, constants = constants, scratch = { storages = scratch.storages, views = scratch.views } }
end

---@param written ks.WrittenKernel
---@param facts ks.Facts
---@return string[]
local function warnings_about_types(written, facts)
  local warnings = {}
  for _, step in ipairs(written.steps) do
    local ctypes = param_types(facts, step)
    if ctypes then util.extend(warnings, parameters.warnings(step.args, ctypes)) end
  end
  if passes_structs(written) and not facts.types then
    table.insert(warnings, "the layout of its structs was not checked: " .. facts.types_log:match("[^\n]*"))
  end
  return warnings
end

---@param written ks.WrittenKernel
---@param build ks.Build
---@param log string
---@return string? hint
local function explain(written, build, log)
  local name = cuda.unknown_name(build, log)
  if not name then return cuda.hint(build, log) end
  local key = name:find("^&") and "constants" or written.entry_key
  local text = "%s has no '%s'; name it as C++ does, with any namespace and template arguments"
  return written.fail(key, text, files.name(written.source.path), name:gsub("^&", ""))
end

---@param written ks.WrittenKernel
---@return table # a ks.Plan, but for its outline
return function(written)
  local build, scanned = build_of(written)
  return {
    builds = { build },
    lower = function(facts)
      return lower(written, facts[1])
    end,
    warnings = function(facts)
      local overridden = scan.overridden(build, facts[1].log, scanned.redefined)
      return util.extend(overridden, warnings_about_types(written, facts[1]))
    end,
    explain = function(failure)
      return explain(written, build, failure.log)
    end,
  }
end
