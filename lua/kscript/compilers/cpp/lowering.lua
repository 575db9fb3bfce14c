-- Makes the launch of a CUDA kernel from what its compiler found. One build holds the entry of every step.
local files = require("kscript.base.files")
local parameters = require("kscript.data.parameters")
local util = require("kscript.base.util")

local lowering = {}

lowering.STEP_KEYS = { "grid", "block", "shared", "cluster", "cooperative", "entry", "args" }

---@param written ks.WrittenKernel
---@return string[] # the C++ expressions whose symbols the launch needs
function lowering.names(written)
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
function lowering.passes_structs(written)
  for _, step in ipairs(written.steps) do
    if parameters.need_types(step.args) then return true end
  end
  return parameters.need_types(written.constants)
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
function lowering.launch(written, facts)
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
function lowering.warnings(written, facts)
  local warnings = {}
  for _, step in ipairs(written.steps) do
    local ctypes = param_types(facts, step)
    if ctypes then util.extend(warnings, parameters.warnings(step.args, ctypes)) end
  end
  if lowering.passes_structs(written) and not facts.types then
    local reason = facts.types_log or "this code has no types"
    table.insert(warnings, "the layout of its structs was not checked: " .. reason:match("[^\n]*"))
  end
  return warnings
end

---@param written ks.WrittenKernel
---@param name string one of its names, which the source lacks
---@return any # never
function lowering.refuse_name(written, name)
  local key = name:find("^&") and "constants" or written.entry_key
  if name == written.setup then key = "setup" end
  local text = "%s has no '%s'; name it as C++ does, with any namespace and template arguments"
  return written.fail(key, text, files.name(written.source.path), name:gsub("^&", ""))
end

return lowering
