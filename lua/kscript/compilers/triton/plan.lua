-- Plans one config of a user's Triton kernel: a build for each step, since Triton specialises on the arguments.
local call_of = require("kscript.compilers.triton.call")
local dtype = require("kscript.data.dtype")
local source = require("kscript.compilers.triton.source")
local triton = require("kscript.compilers.triton.build")
local util = require("kscript.base.util")
local zeroing = require("kscript.compilers.triton.zeroing")

local ALIGNMENT = 16

---@return ks.Scratch
local function new_scratch()
  return { storages = {}, views = {}, storage_of = {} }
end

---@param written ks.WrittenKernel
---@param step ks.WrittenStep
---@return table[] # each argument, as Triton specialises on it
local function specialisation(written, step)
  written.params(step, new_scratch()) -- refuses what is no argument at all
  return util.map(step.args, function(a, i)
    if not a then return { type = "none" } end
    if a.kind == "struct" then
      written.fail(step.owner, "argument %d: Triton takes buffers, scalars, tensor maps, and false for None", i)
    end
    if a.kind == "tensor_map" then return { type = dtype.get(a.buffer.dtype).triton, box = a.box, aligned = false } end
    local name = dtype.get(a.dtype).triton
    if a.kind == "buffer" then return { type = "*" .. name, aligned = a.offset % ALIGNMENT == 0 } end
    if dtype.is_float(a.dtype) or a.dtype == "bool" then return { type = name, aligned = false, one = false } end
    return { type = name, aligned = a.value % ALIGNMENT == 0, one = a.value == 1 }
  end)
end

---@param written ks.WrittenKernel
---@param step ks.WrittenStep
---@return { uses_own_configs: boolean?, has_pre_hook: boolean? }? # nil unless the kernel's decorators have a part
local function decorators_of(written, step)
  if source.of(written.source).is_plain then return nil end
  local kernel = source.kernel(written.source, step.entry)
  if not kernel then return nil end
  if kernel.autotuner and written.uses_own_configs then
    return { uses_own_configs = true, has_pre_hook = kernel.autotuner.has_pre_hook }
  end
  for _, name in ipairs(kernel.heuristics) do
    if written.defines[name] == nil then return {} end
  end
end

---@param written ks.WrittenKernel
---@param facts ks.Facts[] of each step, and then of the kernel that zeroes
---@return ks.Launch
local function lower(written, facts)
  local scratch = new_scratch()
  local steps = {}
  for i, step in ipairs(written.steps) do
    local params = util.map(written.params(step, scratch), function(param)
      return param.box and { pointer = param.pointer, is_descriptor = true } or param
    end)
    for _, index in ipairs(facts[i].triton.zeroed or {}) do
      table.insert(steps, zeroing.step(facts[#facts], #facts, params[index + 1].pointer))
    end
    table.insert(steps, triton.step(facts[i], i, step.grid, params, scratch))
  end
  return { steps = steps, constants = {}, scratch = { storages = scratch.storages, views = scratch.views } }
end

---@param written ks.WrittenKernel
---@return table # a ks.Plan, but for its outline
return function(written)
  if next(written.constants) then written.fail("constants", "Triton has no __constant__ memory; pass a buffer") end
  if written.options[1] then
    written.fail("options", "Triton's options have names, as in { enable_fp_fusion = false }")
  end
  local may_zero = false
  local builds = util.map(written.steps, function(step)
    local arguments = specialisation(written, step)
    local decorators = decorators_of(written, step)
    if decorators and decorators.has_pre_hook then may_zero = true end
    return triton.build(source.to_compile(written.source), {
      entry = step.entry,
      arguments = arguments,
      values = written.defines,
      options = util.merge(written.options, { launch_cooperative_grid = step.cooperative }),
      arch = written.arch,
      call = decorators and call_of(step),
      uses_own_configs = decorators and decorators.uses_own_configs,
    })
  end)
  if may_zero then table.insert(builds, zeroing.build(written.arch)) end
  return {
    builds = builds,
    lower = function(facts)
      return lower(written, facts)
    end,
    explain = function(failure)
      if failure.mistake then written.fail(failure.mistake, "%s", failure.log) end
    end,
  }
end
