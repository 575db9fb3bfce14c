local ks = require("kscript")
local lfs = require("lfs")

local opts = ks.options({
  about = "Write a starting module.lua from a source's kernels, or from a T1 tuning problem.",
  arguments = { "FILE", "a .cu source with __global__ functions, a .py one with @triton.jit kernels, or a T1 .json" },
  only = { "--compiler" },
  { "--kernel", "only kernels whose name contains this", value = "TEXT" },
  { "--out", "where to write it (default: module.lua, beside the source)", value = "FILE", writes = true },
  { "--force", "replace a file that is there already", type = "flag" },
})
local source = opts.modules[1]
if #opts.modules ~= 1 then ks.fail("name one source, as in: kscript new_module kernel.cu") end
local folder, file = source:match("^(.-)([^/]*)$")
local out = opts.out or folder .. "module.lua"
if lfs.attributes(out, "mode") == "file" and not opts.force then
  ks.fail("%s is there already; choose another --out, or use --force", out)
end

---@param name string
---@return boolean
local function is_block_size(name)
  local lower = name:lower()
  return lower:find("threads") ~= nil or lower == "block" or lower:find("^block_?size_?x?$") ~= nil
end

---A first value for a template's parameter, or for a name that the source leaves undefined.
---@param name string
---@param declared? ks.Declared
---@param is_last_resort? boolean nothing else has made the source compile
---@return ks.Value?
local function guess(name, declared, is_last_resort)
  if declared then
    if declared.is_type then return "float" end
    if declared.text:find("^bool") then return false end
  elseif name == "T" or name:find("^[%u_]*TYPE$") then
    return "float"
  end
  if is_block_size(name) then return 256 end
  local looks_like_param = name:find("^%u[%u%d_]*$") or name:find("_size") or name:find("_factor")
  if declared or looks_like_param or is_last_resort then return 4 end
end

---@param text string
---@return string # as Lua writes a string
local function quoted(text)
  return (("%q"):format(text):gsub("\n", "n"))
end

---@param name string
---@param owner? string the table to look it up in; without one, as a table's key
---@return string
local function keyed(name, owner)
  local is_identifier = load("return {" .. name .. " = 1}") ~= nil
  if not is_identifier then return ("%s[%s]"):format(owner or "", quoted(name)) end
  return owner and owner .. "." .. name or name
end

---A field that is not aligned to its dtype, or has no one dtype, is given as bytes.
---@param p ks.SignatureParam a pointer to a struct
---@return string
local function record_of(p)
  local lines = {}
  for i, field in ipairs(p.fields) do
    local is_typed = field.dtype and field.offset % field.size == 0 and p.size % field.size == 0
    local count = is_typed and field.count or field.count * field.size
    local name = field.name ~= "" and field.name or "field" .. i
    local dtype = is_typed and field.dtype or "u8"
    local count_key = count > 1 and ", count = " .. count or ""
    lines[i] = ('          { %s, "%s", offset = %d%s },\n'):format(quoted(name), dtype, field.offset, count_key)
  end
  return ("ks.record({\n          size = %d,\n%s        })"):format(p.size, table.concat(lines))
end

local TENSOR_MAP = 'ks.tensor_map(ks.input("f32", { 1024, 1024 }), { box = { 32, 32 } })'

---A pointer in a struct starts as null, and a field with no one dtype as zeros.
---@param p ks.SignatureParam a struct that is passed by value
---@return string
local function struct_of(p)
  local lines = {}
  for i, field in ipairs(p.fields) do
    local dtype, count = field.dtype, field.count
    if not dtype then
      local word_size = math.min(field.size & -field.size, 8) -- the largest that divides the field's
      dtype = "u" .. 8 * word_size
      count = count * field.size // word_size
    end
    local start = dtype:find("f") and "1" or "0" -- a factor of zero would leave nothing to check
    local value = ("ks.%s(%s),"):format(dtype, dtype == "bool" and "false" or start)
    lines[i] = ("          %s -- %s\n"):format(value:rep(count, " "), ks.printable(field.name))
  end
  if not lines[1] then return "ks.struct({ ks.u8(0) })" end
  return ("ks.struct({\n%s        })"):format(table.concat(lines))
end

---@param p ks.SignatureParam
---@return boolean # whether it is one integer of 32 bits or more, which is taken for a size
local function is_size(p)
  if p.is_pointer or p.is_struct or p.handle or not p.dtype then return false end
  return p.lanes == 1 and p.size >= 4 and p.dtype:find("^[iu]") ~= nil
end

---@param p ks.SignatureParam a pointer
---@return string
local function role_of(p)
  if p.is_const then return "input" end
  if p.is_pointer_array then return "inout" end
  return p.is_only_assigned and "output" or "inout"
end

---@param p ks.SignatureParam a pointer
---@param count string an expression for its number of elements
---@return string
local function buffer_of(p, count)
  local role = role_of(p)
  local is_record = p.is_struct and not p.dtype and p.fields[1]
  local element = is_record and record_of(p) or quoted(p.dtype or "u8")
  local shape = count
  if not is_record and p.lanes > 1 then shape = count .. ", " .. p.lanes end
  local options = role == "output" and ", { partial = true }" or ""
  return ("ks.%s(%s, { %s }%s)"):format(role, element, shape, options)
end

---@param p ks.SignatureParam
---@param count string an expression for a buffer's number of elements
---@param size? string an expression for its value, if it is one of the shape's sizes
---@return string
local function argument_of(p, count, size)
  if p.is_pointer_array then return ("ks.pointers({ %s })"):format(buffer_of(p, count):rep(2, ", ")) end
  if p.is_pointer then return buffer_of(p, count) end
  if p.handle == "texture" then return ('ks.texture(ks.input("f32", { %s }))'):format(count) end
  if p.handle then return "ks.u64(0)" end
  if p.dtype and not p.is_struct then
    local constant = p.dtype == "bool" and "false" or "1"
    return ("ks.%s(%s)"):format(p.dtype, size or constant)
  end
  if p.text:find("CUtensorMap") then return TENSOR_MAP end
  return struct_of(p)
end

---@param p ks.SignatureParam
---@return string # what its type does not say
local function caveat_of(p)
  local leads_to_pointers = p.is_pointer and not p.is_struct and (p.fields[1] or {}).is_pointer
  if leads_to_pointers then return "; NOT TYPED: its pointers lead to further pointers" end
  if p.is_pointer_array then return "; how many buffers is a guess" end
  if p.handle == "texture" then return "; its dtype and dimensions are guesses" end
  if p.handle then return "; NOT TYPED: only a host function can make a " .. p.handle end
  if p.is_pointer and not (p.dtype or p.is_struct) then return "; NOT TYPED, so it is given as bytes" end
  return ""
end

---Buffers get a million elements, so two sizes get 1024 each.
---@param signature ks.Signature
---@return string[] shape
---@return string[] args
---@return string threads how many the grid starts with
local function arguments_of(signature)
  local names, size_of = {}, {}
  for i, p in ipairs(signature.params) do
    if is_size(p) then
      local name = p.name or ("size" .. i)
      table.insert(names, name)
      size_of[i] = keyed(name, "s")
    end
  end
  names[1] = names[1] or "n"
  local count = keyed(names[1], "s")
  if names[2] then count = count .. " * " .. keyed(names[2], "s") end

  local shape, args = {}, {}
  for i, name in ipairs(names) do
    shape[i] = ("%s = %s"):format(keyed(name), #names > 1 and "1024" or "1 << 20")
  end
  for i, p in ipairs(signature.params) do
    args[i] = ("        %s, -- %s%s\n"):format(argument_of(p, count, size_of[i]), ks.printable(p.text), caveat_of(p))
  end
  return shape, args, count
end

---@param signature ks.Signature
---@return string[] params
---@return string? block the param that is the block's size, if the source has one
local function params_of(signature)
  local values = {}
  for name, value in pairs(signature.macros) do
    values[name] = value
  end
  for _, parameter in ipairs(signature.template) do
    values[parameter.name] = parameter.value
  end
  local names = {}
  for name in pairs(values) do
    table.insert(names, name)
  end
  table.sort(names)

  local params = {}
  local block
  for i, name in ipairs(names) do
    if not block and is_block_size(name) then block = name end
    local value = type(values[name]) == "string" and quoted(values[name]) or values[name]
    local choices = name == block and "ks.pow2(64, 1024)" or ("{ %s }"):format(value)
    params[i] = ("%s = %s"):format(keyed(name), choices)
  end
  if not block then table.insert(params, "THREADS = ks.pow2(64, 1024)") end
  return params, block
end

local OF_CONFIG = "    %s = function(c)\n      return %s\n    end,\n"

---@param signature ks.Signature
---@return string # the `entry` key, which fills in a template's parameters; empty for other kernels
local function entry_of(signature)
  local slots = {}
  for i, parameter in ipairs(signature.template) do
    slots[i] = keyed(parameter.name, "c")
  end
  if not slots[1] then return "" end
  local form = ("%s<%s>"):format(signature.name, ("%s"):rep(#slots, ", "))
  return OF_CONFIG:format("entry", ("(%s):format(%s)"):format(quoted(form), table.concat(slots, ", ")))
end

---Without a `defines` key every param is a macro, which would clash with a template's parameter, or with the
---source's own use of THREADS.
---@param signature ks.Signature
---@param block? string the source's own param for the block's size
---@return string # the `defines` key; empty if every param is one of the source's macros
local function defines_of(signature, block)
  local defines = {}
  for name in pairs(signature.macros) do
    table.insert(defines, ("%s = %s"):format(keyed(name), keyed(name, "c")))
  end
  if not defines[1] then return "    defines = {},\n" end
  if block and not signature.template[1] then return "" end
  table.sort(defines)
  return OF_CONFIG:format("defines", ("{ %s }"):format(table.concat(defines, ", ")))
end

local HEAD = [[
-- Written by kscript new_module. The types are the kernel's own. These are guesses to put right:
--   shape, and each buffer's size; the values of params, scalars and structs; the grid and the block;
--   ks.inout, for a buffer that is not read or not written; partial, for an output that is written whole.
local ks = require("kscript")

return {
]]
local KERNEL = [[
  ks.kernel({
    name = %s,
    source = %s,
    shape = { %s },
    params = { %s },
%s    args = function(s)
      return {
%s      }
    end,
    launch = function(c, s)
      return { grid = { ks.cdiv(%s, %s) }, block = { %s } }
    end,
  }),
]]

---@return string # the source's path, as the module gives it
local function source_path()
  local is_beside = out:match("^(.-)[^/]*$") == folder
  if is_beside then return file end
  if source:find("^/") then return source end
  return lfs.currentdir() .. "/" .. source
end

---@param path string the source's, as the module gives it
---@return string
local function cuda_module(path)
  local parts = { HEAD }
  for _, signature in ipairs(ks.signatures(source, guess, opts.kernel)) do
    local shape, args, threads = arguments_of(signature)
    local params, block = params_of(signature)
    local compiling = entry_of(signature) .. defines_of(signature, block)
    if signature.compiler == "nvcc" then compiling = '    compiler = "nvcc",\n' .. compiling end
    if signature.problem then
      local first_error = signature.problem:match("[^\n]*error[^\n]*") or signature.problem
      ks.warn("%s does not compile yet; check the params and the options\n%s", source, first_error)
      table.insert(parts, ("  -- With these guesses it does not compile: %s\n"):format(ks.printable(first_error)))
    end
    local block_size = keyed(block or "THREADS", "c")
    table.insert(parts, KERNEL:format(quoted(signature.name), quoted(path), table.concat(shape, ", "),
      table.concat(params, ", "), compiling, table.concat(args), threads, block_size, block_size))
  end
  return table.concat(parts) .. "}\n"
end

if source:lower():find("%.json$") then
  local text, doubts = ks.t1_module(source, { folder = out:match("^(.-)[^/]*$") .. "." })
  ks.write(out, text)
  for _, doubt in ipairs(doubts) do
    ks.warn("%s: %s", source, doubt)
  end
  print(("wrote %s; %s: kscript tune %s"):format(out, doubts[1] and "put right what it lists, then" or "next", out))
  return
end

if source:find("%.py$") then
  ks.write(out, ks.triton_module(source, { as = source_path(), match = opts.kernel }))
else
  ks.write(out, cuda_module(source_path()))
end
print(("wrote %s; put its guesses right, then: kscript sweep_configs %s"):format(out, out))
