-- Compiles a source's kernels to a cubin, with nvcc. Its host code is parsed, but not compiled.
local facts = require("kscript.compilers.facts")
local files = require("kscript.base.files")
local types = require("kscript.compilers.cpp.types")
local util = require("kscript.base.util")

local kernels = {}

---ptxas compiles a kernel differently once its address is taken, so the variables that show the symbols lose their
---values before it sees them.
---@param ptx string
---@param names string[]
---@return string ptx
---@return table<string, string> symbols by name
local function take_symbols(ptx, names)
  local symbols = {}
  local without = ptx:gsub("(kscript_name_(%d+))%s*=%s*([^;]*)", function(variable, position, value)
    symbols[names[tonumber(position)]] = value:match("^generic%((.-)%)") or value
    return variable
  end)
  return without, symbols
end

---@param command ks.NvccCommand
---@param output string
---@param more string[] flags
---@return string? ptx
---@return table<string, string> symbols
local function compile_to_ptx(command, output, more)
  local relocatable = "-rdc=" .. tostring(command.request.is_relocatable)
  local path = command:compile(1, output, util.extend({ "-ptx", relocatable }, more))
  local ptx = path and files.read(path)
  if not ptx then return nil, {} end
  return take_symbols(ptx, command.request.names)
end

---@param command ks.NvccCommand
---@return ks.Types? types
---@return string? log if it failed
function kernels.types(command)
  local ptx, symbols = compile_to_ptx(command, "debug.ptx", { "-G" })
  if not ptx then return nil, command.log end
  local ok, found = pcall(types.read, ptx)
  if not ok then return nil, tostring(found) end
  found.symbols = symbols
  return found
end

---@param path string
---@return boolean
local function may_hold_device_code(path)
  return path:find("%.[oa]$") ~= nil
end

---@param command ks.NvccCommand
---@param cubin string the path of the first source's
---@return string? path
local function link(command, cubin)
  local objects = command:compile_objects(2, { "-rdc=true" })
  if not objects then return nil end
  local linked = command:path("linked.cubin")
  local args = util.extend({ "-dlink", "-cubin", "-Xnvlink", "-v", "-o", linked, cubin }, objects)
  if command:run(util.extend(args, command:link_arguments(may_hold_device_code))) then return linked end
end

---@param command ks.NvccCommand
---@return ks.Facts? facts nil if it failed
---@return string? cubin
function kernels.build(command)
  local request = command.request
  local ptx, symbols = compile_to_ptx(command, "unit.ptx", {})
  if not ptx then return nil end
  assert(files.write(command:path("unit.ptx"), ptx))

  ---@type string?
  local path = command:path("unit.cubin")
  local relocatable = "-rdc=" .. tostring(request.is_relocatable)
  local args = { "-cubin", relocatable, "-Xptxas", "-v", command:path("unit.ptx"), "-o", path }
  if not command:run(args) then return nil end
  if request.is_relocatable then path = link(command, command:path("unit.cubin")) end
  local cubin = path and files.read(path)
  if not cubin then return nil end

  local found = facts.read(command.log, ptx)
  found.symbols = symbols
  found.ptx = request.ptx and ptx
  if request.types then found.types, found.types_log = kernels.types(command:with(request)) end
  return found, cubin
end

return kernels
