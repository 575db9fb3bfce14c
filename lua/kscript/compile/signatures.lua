-- What the kernels of a CUDA source take. The names come from its text, and the types from NVRTC.
local config = require("kscript.config")
local core = require("kscript.core")
local cuda = require("kscript.compile.cuda")
local declarations = require("kscript.compile.declarations")
local device = require("kscript.gpu.device")
local dtype = require("kscript.dtype")
local errors = require("kscript.errors")
local files = require("kscript.files")
local nvrtc = require("kscript.compile.nvrtc")
local util = require("kscript.util")

local signatures = {}

---@class ks.SignatureParam: ks.Declared
---@field dtype? string of the value, or of what it points to; absent for a struct
---@field lanes integer how many of those it holds, as a float4 holds 4
---@field size integer bytes
---@field is_pointer boolean
---@field is_const boolean

---@class ks.Signature
---@field name string
---@field template { name: string, value: ks.Value }[]
---@field macros ks.Config those that the source leaves to its user
---@field params ks.SignatureParam[]
---@field problem? string why the source does not compile

---@alias ks.Guess fun(name: string, declared: ks.Declared?): ks.Value?

-- In the order of core/kernels/signature.h.
local DTYPES = { "f64", "f32", "f16", "bf16", "f8e4m3", "f8e5m2", "i64", "i32", "i16", "i8", "u64", "u32", "u16", "u8",
  "bool" }
local ALONE = "#include <cstdint>\n#include <cuda_fp8.h>\n%s void alone(%s) {}" -- that header has the other floats'
local HIDDEN_PARAMS = 16 -- that a macro in the list may stand for

---@param path string
---@param text string
---@param entry string
---@param count integer how many parameters to ask about
---@param macros ks.Config receives a guess for each name that turns out to be undefined
---@param guess ks.Guess
---@return integer[]? codes
---@return string? log
local function probe(path, text, entry, count, macros, guess)
  local gpu, names = device.list()[1], {}
  local source = cuda.read(path, text .. "\n" .. core.embedded("core/kernels/")["signature.h"], {})
  for i = 1, count do
    names[i] = ("ks_code<ks_describe(&%s, %d)>"):format(entry, i - 1)
  end
  while true do
    local build = cuda.build(source, macros, {}, gpu and gpu.arch or "sm_90", names)
    local facts, has_learned = nvrtc.run(build.request, build.blobs), false
    if not facts.failed then
      return util.filter(util.map(names, function(name)
        return tonumber(facts.symbols[name]:match("Lx(%d+)E"))
      end), function(code)
        return code > 0
      end)
    end
    for name in facts.log:gmatch('identifier "([%w_]+)" is undefined') do
      if macros[name] == nil and guess(name) ~= nil then macros[name], has_learned = guess(name), true end
    end
    if not has_learned then return nil, facts.log end
  end
end

---@param code integer
---@param written ks.Declared
---@return ks.SignatureParam
local function param_of(code, written)
  local name, size = DTYPES[code // 10 % 100], code // 1000
  return util.merge(written, { dtype = name, size = size, lanes = name and size // dtype.get(name).size or size,
    is_pointer = code % 10 > 1, is_const = code % 10 == 3 })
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
  local count = #kernel.params + HIDDEN_PARAMS
  local codes, problem = probe(path, text, kernel.name .. arguments, count, macros, guess)
  -- Host code keeps NVRTC from the file, but not from the signature alone.
  local head = template[1] and ("template <%s> __global__"):format(joined(kernel.template)) or "__global__"
  codes = codes or probe(path, ALONE:format(head, joined(kernel.params)), "alone" .. arguments, count, macros, guess)
    or errors.input("%s does not compile, so the types of %s are not known:\n%s", path, kernel.name, problem)
  local params = util.map(codes, function(code, i)
    return param_of(code, #codes == #kernel.params and kernel.params[i] or { text = "argument " .. i })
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
