-- What the kernels of a CUDA source take. The names come from its text, and the types from a compiler.
local config = require("kscript.data.config")
local cuda = require("kscript.compilers.nvrtc.build")
local declarations = require("kscript.compilers.cpp.declarations")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local type_query = require("kscript.api.helpers.type_query")
local util = require("kscript.base.util")

local signatures = {}

---@class ks.SignatureParam: ks.Declared
---@field dtype? string of the value, or of what it points to; absent unless all its fields have one
---@field lanes integer how many of those it holds, as a float4 holds 4
---@field size integer bytes
---@field is_pointer boolean
---@field is_const boolean
---@field fields ks.Field[] of the value, or of what it points to
---@field is_struct boolean
---@field is_pointer_array boolean it points to pointers; the other fields are then of what those point to
---@field handle? "texture"|"surface"

---@class ks.Signature
---@field name string
---@field template { name: string, value: ks.Value }[]
---@field macros ks.Config those that the source leaves to its user
---@field params ks.SignatureParam[]
---@field compiler string the one that the source needs
---@field problem? string why the source does not compile

---@alias ks.Guess fun(name: string, declared: ks.Declared?, is_last_resort: boolean?): ks.Value?

local ALONE = "#include <cstdint>\n#include <cuda_fp8.h>\n%s void alone(%s) {}" -- that header has the other floats'

---@param ctype ks.Type
---@return string? # the dtype that all its bytes are made of
local function only_dtype(ctype)
  local first = ctype.fields[1]
  local bytes = 0
  for _, field in ipairs(ctype.fields) do
    if field.dtype ~= first.dtype or field.is_pointer then return nil end
    bytes = bytes + field.size * field.count
  end
  if bytes == ctype.size then return first.dtype end
end

---@param ctype ks.Type
---@param written ks.Declared
---@return ks.SignatureParam
local function param_of(ctype, written)
  local inner = ctype.target and ctype.target.target
  local value = inner or ctype.target or ctype
  local name = only_dtype(value)
  local lane_size = name and value.fields[1].size or 1
  return util.merge(written, { dtype = name, size = value.size, lanes = value.size // lane_size,
    fields = value.fields, is_struct = value.is_struct == true, is_pointer = ctype.target ~= nil,
    is_const = ctype.target ~= nil and value.is_const == true, is_pointer_array = inner ~= nil, handle = ctype.handle })
end

---@param list ks.Declared[]
---@return string
local function joined(list)
  return table.concat(util.map(list, function(one)
    return one.text
  end), ", ")
end

---@param template { value: ks.Value }[]
---@return string # such as "<float, 4>"; empty for a function that is no template
local function template_arguments(template)
  if not template[1] then return "" end
  local values = util.map(template, function(one)
    return config.text_of(one.value)
  end)
  return ("<%s>"):format(table.concat(values, ", "))
end

---@param kernel ks.Declaration
---@return string # a source that has only its signature, under the name `alone`
local function signature_alone(kernel)
  local head = "__global__"
  if kernel.template[1] then head = ("template <%s> %s"):format(joined(kernel.template), head) end
  return ALONE:format(head, joined(kernel.params))
end

---@param query ks.TypeQuery
---@param text string
---@param kernel ks.Declaration
---@return ks.Signature
local function signature_of(query, text, kernel)
  local template = util.map(kernel.template, function(one, i)
    local name = one.name or ("T" .. i)
    return { name = name, value = query.guess(name, one) }
  end)
  local arguments = template_arguments(template)
  local answer = type_query.ask(query, text, kernel.name .. arguments)
  local problem = answer.log
  -- Whatever is wrong with the file may leave the signature alone.
  local ctypes = answer.types or type_query.ask_nvrtc(query, signature_alone(kernel), "alone" .. arguments).types
  if not ctypes then
    return errors.input("%s does not compile, so the types of %s are not known:\n%s", query.path, kernel.name, problem)
  end
  local has_names = #ctypes == #kernel.params
  local params = util.map(ctypes, function(ctype, i)
    return param_of(ctype, has_names and kernel.params[i] or { text = "argument " .. i })
  end)
  return { name = kernel.name, template = template, macros = answer.macros, params = params, problem = problem,
    compiler = answer.compiler }
end

---@param path string
---@param text string
---@return ks.Declaration[] kernels of the source, and of the headers beside it that it includes
---@return table<string, number> defaults
local function declared_in(path, text)
  local kernels = {}
  local defaults = {}
  local is_known = {}
  for _, one_text in ipairs(cuda.read(path, text, {}).texts) do
    local own_kernels, own_defaults = declarations.read(one_text)
    for _, kernel in ipairs(own_kernels) do
      if not is_known[kernel.name] then table.insert(kernels, kernel) end
      is_known[kernel.name] = true
    end
    defaults = util.merge(own_defaults, defaults)
  end
  return kernels, defaults
end

---@param path string
---@param guess ks.Guess a value for a template's parameter; for an undefined name, a macro's value or nil
---@param match string? only the kernels whose name contains this
---@param arch string
---@param compiler? string without it, NVRTC if that takes the source
---@return ks.Signature[]
function signatures.read(path, guess, match, arch, compiler)
  local text, reason = files.read_text(path)
  if not text then return errors.input("cannot read %s", reason) end
  local kernels, defaults = declared_in(path, text)
  if not kernels[1] then errors.input("%s defines no __global__ function", path) end
  local kept = util.filter(kernels, function(kernel)
    return kernel.name:find(match or "", 1, true)
  end)
  if not kept[1] then errors.input("no kernel's name in %s contains '%s'; one is %s", path, match, kernels[1].name) end
  return util.map(kept, function(kernel)
    local query = { path = path, arch = arch, defaults = defaults, guess = guess, compiler = compiler }
    return signature_of(query, text, kernel)
  end)
end

return signatures
