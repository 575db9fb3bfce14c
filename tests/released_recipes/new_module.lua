local ks = require("kscript")
local lfs = require("lfs")

local opts = ks.options({
  about = "Write a starting module.lua from a CUDA kernel's signature.",
  arguments = { "FILE.cu", "a source with one or more __global__ functions" },
  only = {},
  { "--kernel", "only kernels whose name contains this", value = "TEXT" },
  { "--out", "where to write it (default: module.lua, beside the source)", value = "FILE" },
  { "--force", "replace a file that is there already", type = "flag" },
})
local source = opts.modules[1]
if #opts.modules ~= 1 then ks.fail("name one CUDA source: kscript new_module kernel.cu") end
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
---@return ks.Value?
local function guess(name, declared)
  if declared and declared.is_type or not declared and (name == "T" or name:find("^[%u_]*TYPE$")) then
    return "float"
  end
  if declared and declared.text:find("^bool") then return false end
  if is_block_size(name) then return 256 end
  return (declared or name:find("^%u[%u%d_]*$") or name:find("_size") or name:find("_factor")) and 4 or nil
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
  if load("return {" .. name .. " = 1}") then return (owner and owner .. "." or "") .. name end
  return ("%s[%s]"):format(owner or "", quoted(name))
end

---Whole-number parameters are taken for sizes. Buffers get a million elements, so two sizes get 1024 each.
---@param signature ks.Signature
---@return string[] shape
---@return string[] args
---@return string threads how many the grid starts with
local function arguments_of(signature)
  local sizes, args = {}, {}
  for i, p in ipairs(signature.params) do
    local is_size = not p.is_pointer and p.lanes == 1 and p.size >= 4 and (p.dtype or ""):find("^[iu]")
    if is_size then sizes[#sizes + 1] = p.name or ("size" .. i) end
    args[i] = is_size and keyed(sizes[#sizes], "s")
  end
  sizes[1] = sizes[1] or "n"
  local count = keyed(sizes[1], "s") .. (sizes[2] and " * " .. keyed(sizes[2], "s") or "")
  for i, p in ipairs(signature.params) do
    local value
    if p.is_pointer then
      local role = p.is_const and "input" or p.is_only_assigned and "output" or "inout"
      value = ('ks.%s("%s", { %s%s }%s)'):format(role, p.dtype or "u8", count, p.lanes > 1 and ", " .. p.lanes or "",
        role == "output" and ", { partial = true }" or "")
    elseif p.dtype and p.lanes == 1 then
      value = ("ks.%s(%s)"):format(p.dtype, args[i] or p.dtype == "bool" and "false" or "1")
    elseif p.text:find("CUtensorMap") then
      value = 'ks.tensor_map(ks.input("f32", { 1024, 1024 }), { box = { 32, 32 } })'
    else
      local field, width = "ks.u8(0), ", 1
      if p.size % 4 == 0 then field, width = "ks.i32(0), ", 4 end
      value = ("ks.struct({ %s})"):format(field:rep(p.size // width)):gsub(", }", " }")
    end
    args[i] = ("        %s, -- %s\n"):format(value, ks.printable(p.text))
  end
  for i, name in ipairs(sizes) do
    sizes[i] = keyed(name) .. (#sizes > 1 and " = 1024" or " = 1 << 20")
  end
  return sizes, args, count
end

local OF_CONFIG = "    %s = function(c)\n      return %s\n    end,\n"

---@param signature ks.Signature
---@return string[] params
---@return string compiling the keys that say how they reach the source
---@return string block the param that is the block's size
local function params_of(signature)
  local values, names, defines, slots, block = {}, {}, {}, {}, nil
  for name, value in pairs(signature.macros) do
    values[name], defines[#defines + 1] = value, ("%s = %s"):format(keyed(name), keyed(name, "c"))
  end
  for i, one in ipairs(signature.template) do
    values[one.name], slots[i] = one.value, keyed(one.name, "c")
  end
  for name in pairs(values) do
    table.insert(names, name)
  end
  table.sort(names)
  table.sort(defines)
  local params = {}
  for i, name in ipairs(names) do
    block = block or is_block_size(name) and name
    local value = type(values[name]) == "string" and quoted(values[name]) or values[name]
    params[i] = ("%s = %s"):format(keyed(name), name == block and "ks.pow2(64, 1024)" or ("{ %s }"):format(value))
  end
  if not block then table.insert(params, "THREADS = ks.pow2(64, 1024)") end
  local compiling = ""
  if slots[1] then
    local form = ("%s<%s>"):format(signature.name, ("%s"):rep(#slots, ", "))
    compiling = OF_CONFIG:format("entry", ("(%s):format(%s)"):format(quoted(form), table.concat(slots, ", ")))
  end
  -- A macro would clash with a template's parameter, or with the source's own use of THREADS.
  if defines[1] and (slots[1] or not block) then
    compiling = compiling .. OF_CONFIG:format("defines", ("{ %s }"):format(table.concat(defines, ", ")))
  elseif not defines[1] then
    compiling = compiling .. "    defines = {},\n"
  end
  return params, compiling, keyed(block or "THREADS", "c")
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

local is_beside = out:match("^(.-)[^/]*$") == folder
local path = is_beside and file or source:find("^/") and source or lfs.currentdir() .. "/" .. source
local parts = { HEAD }
for _, signature in ipairs(ks.signatures(source, guess, opts.kernel)) do
  local shape, args, threads = arguments_of(signature)
  local params, compiling, block = params_of(signature)
  table.insert(parts, KERNEL:format(quoted(signature.name), quoted(path), table.concat(shape, ", "),
    table.concat(params, ", "), compiling, table.concat(args), threads, block, block))
  if signature.problem then
    local first_error = signature.problem:match("[^\n]*error[^\n]*") or signature.problem
    ks.warn("%s does not compile yet; check the params, and take any host code out\n%s", source, first_error)
  end
end
ks.write(out, table.concat(parts) .. "}\n")
print(("wrote %s; put its guesses right, then: kscript sweep_configs %s"):format(out, out))
