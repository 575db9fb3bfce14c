-- ks.triton_module: the text of a starting module.lua for the kernels of a Triton source.
local check = require("kscript.api.helpers.check")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local source = require("kscript.compilers.triton.source")
local util = require("kscript.base.util")

local SIZE = 1024
local SMALL_SIZE = 256 -- where there are more than two

local HEAD = [[
-- Written by kscript new_module. The order of args is the kernel's own. These are guesses to put right:
--   shape; each buffer's dtype, size and role; the scalars; the values of params and constexprs; the grid.
-- Write false for an argument that is None.
local ks = require("kscript")

return {
]]
local CONSTEXPRS = "    constexprs = function(s)\n      return { %s }\n    end,\n"
local KERNEL = [[
  ks.kernel({
    name = %q,
    source = %s,
    shape = { %s },
%s    args = function(s)
      return {
%s      }
    end,
    launch = function(c, s)
      return { grid = { %s } }
    end,
  }),
]]

---@param name string
---@param owner? string the table to look it up in; without one, as a table's key
---@return string
local function keyed(name, owner)
  local is_identifier = load("return {" .. name .. " = 1}") ~= nil
  if not is_identifier then return ("%s[%q]"):format(owner or "", name) end
  return owner and owner .. "." .. name or name
end

---@param name string
---@param ... string patterns
---@return boolean
local function is_like(name, ...)
  for _, pattern in ipairs({ ... }) do
    if name:lower():find(pattern) then return true end
  end
  return false
end

---@param name string of a parameter that is not a tensor
---@return "stride"|"float"|"flag"|"dtype"|"block"|"size"
local function kind_of(name)
  if is_like(name, "stride") then return "stride" end
  if is_like(name, "^eps", "scale$", "^alpha$", "^beta$", "^lr$", "^p$", "_p$") then return "float" end
  if is_like(name, "^is_", "^has_", "^use_", "^even_", "^store_") then return "flag" end
  if is_like(name, "type$", "^acc$") then return "dtype" end
  if is_like(name, "block", "^tile", "^b[%a]$", "^rows$") then return "block" end
  return "size"
end

---@param kernel ks.SurveyedKernel
---@param name string
---@param sizes string[] expressions
---@return string
local function tensor_of(kernel, name, sizes)
  local uses = kernel.uses[name]
  local is_written = util.find(uses, "store") or util.find(uses, "atomic")
  local is_read = util.find(uses, "load") or util.find(uses, "atomic")
  local role, options = "input", ""
  if kernel.autotuner and util.find(kernel.autotuner.reset_to_zero, name) then
    role, options = "inout", ", { fill = 0 }"
  elseif is_written and is_read then
    role = "inout"
  elseif is_written then
    role, options = "output", ", { partial = true }"
  end
  if not util.find(uses, "descriptor") then
    return ('ks.%s("f32", { %s }%s)'):format(role, table.concat(sizes, ", "), options)
  end
  local buffer = ('ks.%s("bf16", { %s, %s }%s)'):format(role, sizes[1], sizes[2] or sizes[1], options)
  return ("ks.tensor_map(%s, { box = { 32, 32 } })"):format(buffer)
end

local BLOCKS = "{ 32, 64, 128 }"
local CONSTANTS = { dtype = '"tl.float32"', flag = "false", float = "1.0", stride = "1" }

---@param kernel ks.SurveyedKernel
---@return table<string, boolean> # the names that its decorators set
local function decorated_names(kernel)
  local names = {}
  for _, name in ipairs(kernel.heuristics) do
    names[name] = true
  end
  for name in pairs(kernel.autotuner and kernel.autotuner.configs[1] or {}) do
    names[name] = true
  end
  return names
end

---@param kernel ks.SurveyedKernel
---@return string[] sizes the parameters that are taken for the launch's sizes
---@return string[] params
---@return string[] constexprs
---@return string? block the first value of a config that is taken for a block's size
local function sort_parameters(kernel)
  local is_decorated = decorated_names(kernel)
  local sizes, params, constexprs = {}, {}, {}
  local block
  for _, parameter in ipairs(kernel.parameters) do
    local name = parameter.name
    local kind = (parameter.is_constexpr or not kernel.uses[name]) and kind_of(name)
    local needs_value = parameter.is_constexpr and not (is_decorated[name] or parameter.has_default)
    local is_tuned = needs_value or (is_decorated[name] and not util.find(kernel.heuristics, name))
    if kind == "block" and is_tuned then block = block or name end
    if needs_value and kind == "block" then
      table.insert(params, ("%s = %s"):format(keyed(name), BLOCKS))
    elseif needs_value then
      table.insert(constexprs, ("%s = %s"):format(keyed(name), CONSTANTS[kind] or keyed(name, "s")))
    end
    if kind == "size" and (needs_value or not parameter.is_constexpr) then table.insert(sizes, name) end
  end
  if not kernel.autotuner then table.insert(params, "num_warps = { 4, 8 }") end
  return sizes, params, constexprs, block
end

local SCALARS = { stride = "ks.i32(1)", float = "ks.f32(1)", flag = "ks.bool(false)", block = "ks.i32(64)" }

---@param kernel ks.SurveyedKernel
---@param entry string
---@param path string as Lua writes it
---@return string
local function kernel_text(kernel, entry, path)
  local sizes, params, constexprs, block = sort_parameters(kernel)
  local names = sizes[1] and sizes or { "n" }
  local size = names[3] and SMALL_SIZE or names[2] and SIZE or SIZE * SIZE
  local shape = util.map(names, function(name)
    return ("%s = %d"):format(keyed(name), size)
  end)
  local dimensions = { keyed(names[1], "s"), names[2] and keyed(names[2], "s") }
  local args = {}
  for _, parameter in ipairs(kernel.parameters) do
    local name = parameter.name
    if not parameter.is_constexpr then
      local scalar = SCALARS[kind_of(name)] or ("ks.i32(%s)"):format(util.find(sizes, name) and keyed(name, "s") or 1)
      local value = kernel.uses[name] and tensor_of(kernel, name, dimensions) or scalar
      table.insert(args, ("        %s, -- %s\n"):format(value, name))
    end
  end
  local keys = kernel.autotuner and "    -- The configs are those of its @triton.autotune.\n" or ""
  if params[1] then keys = keys .. ("    params = { %s },\n"):format(table.concat(params, ", ")) end
  if constexprs[1] then keys = keys .. CONSTEXPRS:format(table.concat(constexprs, ", ")) end
  local grid = block and ("ks.cdiv(%s, %s)"):format(dimensions[1], keyed(block, "c")) or "1"
  return KERNEL:format(entry, path, table.concat(shape, ", "), keys, table.concat(args), grid)
end

---@param path string of the source
---@param options? { as: string?, match: string? } the path that the module is to give; only names that contain this
---@return string
return function(path, options)
  check.type(path, "string", "ks.triton_module's path")
  options = options or {}
  errors.check_keys(options, { "as", "match" }, "ks.triton_module's options")
  local text, reason = files.read_text(path)
  if not text then return errors.input("cannot read %s", reason) end
  local survey = source.of({ path = path, text = text, folder = files.parent(path), memo = {} }).survey()
  if survey.error then errors.input("%s does not load: %s", path, survey.error) end
  local entries = util.filter(survey.order, function(entry)
    local kernel = survey.kernels[entry]
    if options.match then return entry:find(options.match, 1, true) end
    return not (kernel.is_imported or kernel.is_called)
  end)
  if not entries[1] then
    local named = options.match and (" whose name contains '%s'"):format(options.match) or ""
    errors.input("%s has no @triton.jit kernel%s", path, named)
  end
  local quoted_path = ("%q"):format(options.as or path):gsub("\n", "n")
  local kernels = util.map(entries, function(entry)
    return kernel_text(survey.kernels[entry], entry, quoted_path)
  end)
  return HEAD .. table.concat(kernels) .. "}\n"
end
