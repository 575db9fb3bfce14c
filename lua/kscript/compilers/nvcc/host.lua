-- Host functions: building a shared library that exports them, and making the launch that calls one.
local facts = require("kscript.compilers.facts")
local files = require("kscript.base.files")
local kernels = require("kscript.compilers.nvcc.kernels")
local parameters = require("kscript.data.parameters")
local util = require("kscript.base.util")

local host = {}

---@class ks.HostParam: ks.KernelParam
---@field is_stream? boolean

local MARKER = "kscript-signature-1\0"
-- By the numbers that core/host/export.hpp gives them.
local KINDS = { { class = "float" }, { class = "integer" }, { class = "integer" }, {}, { is_stream = true } }

-- Every other symbol is local. Otherwise the loader would merge the static variables of two configs' libraries.
local EXPORTS = "{ global: kscript_*; local: *; };\n"
-- With its own section each, what only `main` uses is dropped, and may call what is defined nowhere.
local COMPILE_FLAGS = { "-Xcompiler", "-fPIC,-ffunction-sections,-fdata-sections", "-Xptxas", "-v" }
local LINK_FLAGS = { "-shared", "-cudart", "none", "-Xlinker", "--gc-sections,--no-undefined,--disable-new-dtags",
  "-Xlinker", "--as-needed" }

---@param library string
---@param names string[]
---@return table<string, ks.HostParam[]>
local function read_signatures(library, names)
  local signatures = {}
  local _, marker_end = library:find(MARKER, 1, true)
  while marker_end do
    local position, count, kinds_at = ("<I4I4"):unpack(library, marker_end + 1)
    local sizes_at = kinds_at + 4 * (count + 1)
    if names[position] then -- debug information may have the marker too
      local params = {}
      for i = 1, count do
        local kind = ("<I4"):unpack(library, kinds_at + 4 * (i - 1))
        local size = ("<I4"):unpack(library, sizes_at + 4 * (i - 1))
        params[i] = util.merge(KINDS[kind], { size = size })
      end
      signatures[names[position]] = params
    end
    _, marker_end = library:find(MARKER, marker_end, true)
  end
  return signatures
end

---@param command ks.NvccCommand
---@return string # a file of the host compiler's arguments, which no shell sees
local function linker_arguments(command)
  local lines = { "-Xlinker", "--version-script=" .. command:path("exports") }
  for _, linked in ipairs(command.request.linked) do
    if linked.path then util.extend(lines, { "-Xlinker", "-rpath=" .. files.parent(linked.path) }) end
  end
  local escaped = util.map(lines, function(line)
    return line:gsub("[^%w/=.-]", "\\%0") .. "\n"
  end)
  return table.concat(escaped)
end

---@param command ks.NvccCommand
---@return string # of each of its sources that has device code
local function kept_ptx(command)
  return table.concat(util.map(files.list(command.folder, "%.ptx$"), files.read), "\n")
end

---@param command ks.NvccCommand
---@return ks.Types? types by the names of its functions
---@return string? log if it failed
local function types_of(command)
  local names = command.request.names
  local likes = util.map(names, function(name)
    return ("KscriptLike<decltype(&%s)>::kernel"):format(name)
  end)
  local request = util.merge(command.request, { is_host = false, preamble = "like.hpp", names = likes })
  local found, log = kernels.types(command:with(request))
  if not found then return nil, log end
  for i, name in ipairs(names) do
    found.symbols[name] = found.symbols[likes[i]]
  end
  return found
end

---@param command ks.NvccCommand
---@return ks.Facts? facts nil if it failed
---@return string? library
function host.build(command)
  local request = command.request
  local flags = util.extend({ "-rdc=" .. tostring(request.is_relocatable) }, COMPILE_FLAGS)
  if request.ptx then util.extend(flags, { "--keep", "--keep-dir", command.folder }) end
  if request.sources[1]:find("%.c$") then
    util.extend(flags, { "-Xcompiler", "-fpermissive", "-Drestrict=__restrict" })
  end
  local objects = command:compile_objects(1, flags)
  if not objects then return nil end

  assert(files.write(command:path("exports"), EXPORTS))
  assert(files.write(command:path("arguments"), linker_arguments(command)))
  local path = command:path("library.so")
  local args = util.extend({ "-o", path, "-Xcompiler", "-fPIC,@" .. command:path("arguments") }, LINK_FLAGS)
  if not request.is_relocatable then table.insert(args, "--no-device-link") end
  util.extend(util.extend(args, objects), command:link_arguments())
  local library = command:run(args) and files.read(path)
  if not library then return nil end

  local found = facts.read(command.log, "")
  found.signatures = read_signatures(library, request.names)
  found.ptx = request.ptx and kept_ptx(command)
  if request.types then found.types, found.types_log = types_of(command) end
  return found, library
end

---@param written ks.WrittenKernel
---@return string[] # the functions that its library exports, in order
function host.names(written)
  return { written.steps[1].entry, written.setup }
end

---@generic T
---@param list T[] one for each parameter
---@param signature ks.HostParam[]
---@return T[]
local function without_streams(list, signature)
  local kept = {}
  for i, item in ipairs(list) do
    if not signature[i].is_stream then table.insert(kept, item) end
  end
  return kept
end

---The function is given the module's arguments in order, and the stream wherever it has a cudaStream_t.
---@param written ks.WrittenKernel
---@param position integer among its names
---@param found ks.Facts
---@param scratch ks.Scratch
---@return ks.Step
local function call_of(written, position, found, scratch)
  local name = host.names(written)[position]
  local signature = found.signatures[name]
  local from_module = without_streams(signature, signature)
  local step = written.steps[1]
  if position > 1 and not from_module[1] then step = util.merge(step, { args = {} }) end -- a set-up may take nothing
  local all_types = found.types and found.types.params[found.types.symbols[name]]
  local is_typed = all_types and #all_types == #signature and #from_module == #step.args
  local ctypes = is_typed and without_streams(all_types --[[@as ks.Type[] ]], signature) or nil
  local params = written.params(step, scratch, ctypes)
  local problem = parameters.why_invalid(step.args, from_module, name, ctypes)
  if problem then written.fail(position > 1 and "setup" or step.owner, "%s", problem) end
  for i, param in ipairs(signature) do
    if param.is_stream then table.insert(params, i, { hex = "" }) end
  end
  return { program = 1, symbol = "kscript_call_" .. position, params = params, shared = 0 }
end

---@param written ks.WrittenKernel
---@param found ks.Facts
---@return ks.Launch
function host.lower(written, found)
  local scratch = { storages = {}, views = {}, storage_of = {} }
  local calls = util.map(host.names(written), function(_, position)
    return call_of(written, position, found, scratch)
  end)
  return {
    is_host = true,
    steps = { calls[1] },
    setup = calls[2],
    constants = {},
    scratch = { storages = scratch.storages, views = scratch.views },
  }
end

return host
