-- What the kernels of a CUDA source take. The names come from its text, and the types from NVRTC.
local config = require("kscript.data.config")
local cuda = require("kscript.compilers.nvrtc.build")
local declarations = require("kscript.compilers.nvrtc.declarations")
local device = require("kscript.gpu.device")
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

---@param path string
---@param text string
---@param entry string
---@param macros ks.Config receives a guess for each name that turns out to be undefined
---@param guess ks.Guess
---@return ks.Type[]? types of its parameters
---@return string? log
local function probe(path, text, entry, macros, guess)
  local gpu, source = device.list()[1], cuda.read(path, text, {})
  while true do
    local build = cuda.build(source, macros, {}, gpu and gpu.arch or "sm_90", { entry })
    local types, log = nvrtc.types(build.request, build.blobs)
    if types then return types.params[types.symbols[entry]] end
    local has_learned = false
    for name in assert(log):gmatch('identifier "([%w_]+)" is undefined') do
      if macros[name] == nil and guess(name) ~= nil then macros[name], has_learned = guess(name), true end
    end
    if not has_learned then return nil, log end
  end
end

---@param ctype ks.Type
---@return string? # the dtype that all its bytes are made of
local function only_dtype(ctype)
  local first, bytes = ctype.fields[1], 0
  for _, field in ipairs(ctype.fields) do
    if field.dtype ~= first.dtype or field.is_pointer then return nil end
    bytes = bytes + field.size * field.count
  end
  return bytes == ctype.size and first.dtype or nil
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

---@param path string
---@param text string
---@param kernel ks.Declaration
---@param macros ks.Config
---@param guess ks.Guess
---@return ks.Signature
local function signature_of(path, text, kernel, macros, guess)
  local template = util.map(kernel.template, function(one, i)
    local name = one.name or ("T" .. i)
    return { name = name, value = guess(name, one) }
  end)
  local arguments = not template[1] and "" or ("<%s>"):format(table.concat(util.map(template, function(one)
    return config.text_of(one.value)
  end), ", "))
  local ctypes, problem = probe(path, text, kernel.name .. arguments, macros, guess)
  -- Host code keeps NVRTC from the file, but not from the signature alone.
  local head = template[1] and ("template <%s> __global__"):format(joined(kernel.template)) or "__global__"
  ctypes = ctypes or probe(path, ALONE:format(head, joined(kernel.params)), "alone" .. arguments, macros, guess)
    or errors.input("%s does not compile, so the types of %s are not known:\n%s", path, kernel.name, problem)
  local params = util.map(ctypes, function(ctype, i)
    return param_of(ctype, #ctypes == #kernel.params and kernel.params[i] or { text = "argument " .. i })
  end)
  return { name = kernel.name, template = template, macros = macros, params = params, problem = problem }
end

---@param path string
---@param guess ks.Guess a value for a template's parameter; for an undefined name, a macro's value or nil
---@param match? string only the kernels whose name contains this
---@return ks.Signature[]
function signatures.read(path, guess, match)
  local text, reason = files.read_text(path)
  local kernels, defaults = declarations.read(text or errors.input("cannot read %s", reason))
  if not kernels[1] then errors.input("%s defines no __global__ function", path) end
  local kept = util.filter(kernels, function(kernel)
    return kernel.name:find(match or "", 1, true)
  end)
  if not kept[1] then errors.input("no kernel's name in %s contains '%s'; one is %s", path, match, kernels[1].name) end
  return util.map(kept, function(kernel)
    return signature_of(path, text --[[@as string]], kernel, util.merge(defaults), guess)
  end)
end

return signatures
