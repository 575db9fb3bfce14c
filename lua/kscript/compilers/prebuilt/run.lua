-- Turns PTX or a cubin into a build, and finds the symbols of its names.
local core = require("kscript.core")
local facts = require("kscript.compilers.facts")
local files = require("kscript.base.files")
local Process = require("kscript.base.process")
local util = require("kscript.base.util")

-- Of ELF's 64-bit structures, the fields that are read here.
local HEADER = "<c4 xxxxxxxxxxxxxx I2 xxxxxxxxxxxxxxxxxxxx I8 xxxxxxxxxx I2 I2" -- magic, machine, the sections' table
local SECTION = "<xxxx I4 xxxxxxxxxxxxxxxx I8 I8 I4" -- its type, offset and size, and the section that it refers to
local SYMBOL = "<I4 I1 I1 xxxxxxxxxxxxxxxxxx" -- its name's offset, its type, and its flags
local CUDA_MACHINE, SYMBOL_TABLE, FUNCTION, IS_KERNEL = 190, 2, 2, 0x10

---@param cubin string
---@return table<string, boolean> # for each symbol, whether it is a kernel
local function read_symbols(cubin)
  local magic, machine, table_at, entry_bytes, count = HEADER:unpack(cubin)
  assert(magic == "\x7fELF" and machine == CUDA_MACHINE)
  local symbols = {}
  for index = 0, count - 1 do
    local kind, offset, size, names_index = SECTION:unpack(cubin, table_at + index * entry_bytes + 1)
    if kind == SYMBOL_TABLE then
      local _, names_at = SECTION:unpack(cubin, table_at + names_index * entry_bytes + 1)
      for at = offset + 1, offset + size, SYMBOL:packsize() do
        local name_at, info, flags = SYMBOL:unpack(cubin, at)
        local name = ("z"):unpack(cubin, names_at + name_at + 1)
        symbols[name] = info & 0xf == FUNCTION and flags & IS_KERNEL ~= 0
      end
    end
  end
  return symbols
end

---@param symbol string
---@return string # its C++ name, without a type, parameters or spaces
local function plain_name(symbol)
  local name = core.demangle(symbol):gsub("%b()$", ""):gsub("^void ", ""):gsub("%(anonymous namespace%)::", "")
  return (name:gsub("%s", ""))
end

---@param name string a kernel's, or & and a variable's
---@param symbols table<string, boolean>
---@return string? symbol
---@return string? problem
local function symbol_of(name, symbols)
  local is_kernel = not name:find("^&")
  local wanted = name:gsub("[&%s]", "")
  if symbols[wanted] == is_kernel then return wanted end
  local of_its_kind = util.filter(util.sorted_keys(symbols), function(symbol)
    return symbols[symbol] == is_kernel
  end)
  local matching = util.filter(of_its_kind, function(symbol)
    return plain_name(symbol) == wanted
  end)
  if #matching == 1 then return matching[1] end
  if matching[1] then
    return nil, ("'%s' is overloaded; name one of %s"):format(wanted, table.concat(matching, ", "))
  end
  if not is_kernel then return nil, ("the code has no variable '%s'"):format(wanted) end
  local kernels = table.concat(util.map(of_its_kind, plain_name), ", ")
  return nil, ("the code has no kernel '%s'; it has: %s"):format(name, kernels)
end

---@param request table
---@param ptx string
---@return ks.Facts
---@return string? cubin
local function assemble(request, ptx)
  local scratch <close> = files.scratch()
  assert(files.write(scratch.path .. "/kernel.ptx", ptx))
  local has_own_instructions = ptx:find("%.target%s+" .. request.arch .. "a%f[%W]")
  local arch = has_own_instructions and request.arch .. "a" or request.arch
  local args = util.extend({ "-v", "-arch", arch, "kernel.ptx", "-o", "kernel.cubin" }, request.flags)
  local log, reason, errors = Process.output(request.ptxas.path, args, { folder = scratch.path, shares_group = true })
  if not log then
    return { failed = true, transient = not errors, log = facts.read(errors or reason --[[@as string]], "").log }
  end
  local without_comments = ptx:gsub("//[^\n]*", "")
  return facts.read(log, without_comments), files.read(scratch.path .. "/kernel.cubin")
end

---@param request table
---@param blobs table<string, string>
---@return ks.Facts
---@return string? cubin
return function(request, blobs)
  local code = blobs[request.code]
  local found = facts.read("", "")
  ---@type string?
  local cubin = code
  if request.ptxas then found, cubin = assemble(request, code) end
  if not cubin then return found end
  local is_cubin, symbols = pcall(read_symbols, cubin)
  if not is_cubin then
    return { failed = true, mistake = "source", log = "the source is not a cubin, or is damaged" }
  end
  found.symbols = {}
  for _, name in ipairs(request.names) do
    local symbol, problem = symbol_of(name, symbols)
    if not symbol then return { failed = true, mistake = name:find("^&") and "constants" or "entry", log = problem } end
    found.symbols[name] = symbol
    if symbols[symbol] then found.kernels[symbol] = found.kernels[symbol] or { is_opaque = true } end
  end
  found.cubin = core.hash(cubin)
  if request.ptx then found.ptx = request.ptxas and code or "// A cubin has no PTX.\n" end
  return found, cubin
end
