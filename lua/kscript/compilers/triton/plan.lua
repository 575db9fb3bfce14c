-- Plans one config of a user's Triton kernel: a build for each step, since Triton specialises on the arguments.
local dtype = require("kscript.data.dtype")
local triton = require("kscript.compilers.triton.build")
local util = require("kscript.base.util")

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
    if a.kind ~= "buffer" and a.kind ~= "scalar" then
      written.fail(step.owner, "argument %d: Triton takes buffers and scalars", i)
    end
    local name = dtype.get(a.dtype).triton
    if a.kind == "buffer" then return { type = "*" .. name, aligned = a.offset % ALIGNMENT == 0 } end
    if dtype.is_float(a.dtype) or a.dtype == "bool" then return { type = name, aligned = false, one = false } end
    return { type = name, aligned = a.value % ALIGNMENT == 0, one = a.value == 1 }
  end)
end

---@param written ks.WrittenKernel
---@param facts ks.Facts[]
---@return ks.Launch
local function lower(written, facts)
  local scratch = new_scratch()
  local steps = util.map(written.steps, function(step, i)
    return triton.step(facts[i], i, step.grid, written.params(step, scratch), scratch)
  end)
  return { steps = steps, constants = {}, scratch = { storages = scratch.storages, views = scratch.views } }
end

---@param written ks.WrittenKernel
---@return table # a ks.Plan, but for its outline
return function(written)
  if next(written.constants) then written.fail("constants", "Triton has no __constant__ memory; pass a buffer") end
  if written.options[1] then
    written.fail("options", "Triton's options have names, as in { enable_fp_fusion = false }")
  end
  local memo = written.source.memo
  memo.source = memo.source or triton.read(written.source.path, written.source.text)
  local builds = util.map(written.steps, function(step)
    return triton.build(memo.source, {
      entry = step.entry,
      arguments = specialisation(written, step),
      values = written.defines,
      options = util.merge(written.options, { launch_cooperative_grid = step.cooperative }),
      arch = written.arch,
    })
  end)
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
