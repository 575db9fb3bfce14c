-- How an export recognizes, in a program, the launch that a module.lua describes.
local cache = require("kscript.base.cache")
local call_of = require("kscript.compilers.triton.call")
local layout = require("kscript.data.layout")
local python = require("kscript.toolchain.python")
local source = require("kscript.compilers.triton.source")
local util = require("kscript.base.util")

---@param written ks.WrittenKernel
---@param kernel ks.SurveyedKernel
---@return string # a hash of all in its launch that a pick cannot change
local function fixed_part(written, kernel)
  local step = written.steps[1]
  local call = call_of(step)
  if kernel.autotuner and kernel.autotuner.has_pre_hook then
    for _, argument in ipairs(call) do
      argument.box = nil
    end
  end
  return cache.key({ #written.steps, step.entry, call, written.options })
end

---@param all ks.WrittenKernel[]
---@param kernel ks.SurveyedKernel?
---@return string?
local function why_none(all, kernel)
  if all[1].steps[2] then return "it is several launches, and a pick is for one" end
  if not kernel then return source.of(all[1].source).survey().error or "its kernel was not found" end
  if not kernel.code then return kernel.why_no_code end
  for _, written in ipairs(all) do
    if fixed_part(written, kernel) ~= fixed_part(all[1], kernel) then
      return "its arguments or options depend on the config, and a pick cannot change those"
    end
  end
end

---@param written ks.WrittenKernel
---@param kernel ks.SurveyedKernel
---@return table<string, ks.Value> types of the tensors and Nones
---@return table<string, ks.Value> numels
---@return table<string, ks.Value> numbers
local function facts_of(written, kernel)
  local types, numels, numbers = {}, {}, {}
  local given = util.filter(kernel.parameters, function(parameter)
    return not parameter.is_constexpr
  end)
  for i, argument in ipairs(call_of(written.steps[1])) do
    local name = given[i].name
    if argument.shape then
      types[name] = "torch." .. argument.torch_dtype
      numels[name .. ".numel"] = layout.count(argument.shape)
    elseif argument.is_none then
      types[name] = "None"
    elseif not written.steps[1].args[i].dtype:find("^b?f") then
      numbers[name] = util.whole(argument.value) or argument.value
    end
  end
  return types, numels, numbers
end

---@param all ks.WrittenKernel[] one for each config that has passed its checks
---@param configs ks.Config[] those configs
---@return ks.Pin|ks.NoPin
return function(all, configs)
  local written = all[1]
  local kernel = source.kernel(written.source, written.steps[1].entry)
  local reason = why_none(all, kernel)
  if reason or not kernel then return { why_none = reason } end

  local types, numels, numbers = facts_of(written, kernel)
  local key = util.merge(types, written.constexprs)
  local is_by_size = not kernel.autotuner
  for _, name in ipairs(kernel.autotuner and kernel.autotuner.key or {}) do
    if numbers[name] ~= nil then key[name] = numbers[name] end
    local is_unknown = key[name] == nil and written.defines[name] == nil -- as one that a heuristic sets is
    if is_unknown then is_by_size = true end
  end
  if is_by_size then key = util.merge(key, numels) end
  local grids = util.map(all, function(one, i)
    local grid = assert(one.steps[1].grid)
    return { config = configs[i], grid = { grid[1], grid[2] or 1, grid[3] or 1 } }
  end)
  return { name = kernel.name, code = kernel.code, is_autotuned = kernel.autotuner ~= nil, key = key,
    sizes = util.merge(numels, numbers), grids = grids, triton = python.with_triton().versions.triton }
end
