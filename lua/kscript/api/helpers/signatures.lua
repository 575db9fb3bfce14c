-- What the kernels of a CUDA source take. The names come from its text, and the types from NVRTC.
local config = require("kscript.data.config")
local cuda = require("kscript.compilers.nvrtc.build")
local declarations = require("kscript.compilers.cpp.declarations")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local nvrtc = require("kscript.compilers.nvrtc.run")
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

---@class ks.Signature
---@field name string
---@field template { name: string, value: ks.Value }[]
---@field macros ks.Config those that the source leaves to its user
---@field params ks.SignatureParam[]
---@field problem? string why the source does not compile

---@alias ks.Guess fun(name: string, declared: ks.Declared?): ks.Value?

local ALONE = "#include <cstdint>\n#include <cuda_fp8.h>\n%s void alone(%s) {}" -- that header has the other floats'

---What is needed to compile a source for its types.
---@class ks.TypeQuery
---@field path string
---@field arch string
---@field macros ks.Config receives a guess for each name that turns out to be undefined
---@field guess ks.Guess

---@param query ks.TypeQuery
---@param log string of a compile that failed
---@return boolean # whether it named something that now has a value
local function define_undefined(query, log)
  local has_learned = false
  for name in log:gmatch('identifier "([%w_]+)" is undefined') do
    if query.macros[name] == nil and query.guess(name) ~= nil then
      query.macros[name] = query.guess(name)
      has_learned = true
    end
  end
  return has_learned
end

---@param query ks.TypeQuery
---@param text string
---@param entry string
---@return ks.Type[]? types of its parameters
---@return string? log
local function types_of(query, text, entry)
  local source = cuda.read(query.path, text, {})
  while true do
    local build = cuda.build(source, query.macros, {}, query.arch, { entry })
    local types, log = nvrtc.types(build.request, build.blobs)
    if types then return types.params[types.symbols[entry]] end
    if not define_undefined(query, assert(log)) then return nil, log end
  end
end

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
  local value = ctype.target or ctype
  local name = only_dtype(value)
  local lane_size = name and value.fields[1].size or 1
  return util.merge(written, { dtype = name, size = value.size, lanes = value.size // lane_size,
    fields = value.fields, is_struct = value.is_struct == true, is_pointer = ctype.target ~= nil,
    is_const = ctype.target ~= nil and value.is_const == true })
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
  local ctypes, problem = types_of(query, text, kernel.name .. arguments)
  -- Host code keeps NVRTC from the file, but not from the signature alone.
  ctypes = ctypes or types_of(query, signature_alone(kernel), "alone" .. arguments)
  if not ctypes then
    return errors.input("%s does not compile, so the types of %s are not known:\n%s", query.path, kernel.name, problem)
  end
  local has_names = #ctypes == #kernel.params
  local params = util.map(ctypes, function(ctype, i)
    return param_of(ctype, has_names and kernel.params[i] or { text = "argument " .. i })
  end)
  return { name = kernel.name, template = template, macros = query.macros, params = params, problem = problem }
end

---@param path string
---@param guess ks.Guess a value for a template's parameter; for an undefined name, a macro's value or nil
---@param match string? only the kernels whose name contains this
---@param arch string
---@return ks.Signature[]
function signatures.read(path, guess, match, arch)
  local text, reason = files.read_text(path)
  if not text then return errors.input("cannot read %s", reason) end
  local kernels, defaults = declarations.read(text)
  if not kernels[1] then errors.input("%s defines no __global__ function", path) end
  local kept = util.filter(kernels, function(kernel)
    return kernel.name:find(match or "", 1, true)
  end)
  if not kept[1] then errors.input("no kernel's name in %s contains '%s'; one is %s", path, match, kernels[1].name) end
  return util.map(kept, function(kernel)
    return signature_of({ path = path, arch = arch, macros = util.merge(defaults), guess = guess }, text, kernel)
  end)
end

return signatures
