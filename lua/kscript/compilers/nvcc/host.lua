-- Host functions: building a shared library that exports them, and making the launch that calls one.
local facts = require("kscript.compilers.facts")
local files = require("kscript.base.files")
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
---@return ks.Facts? facts nil if it failed
---@return string? library
function host.build(command)
  local request = command.request
  local flags = util.extend({ "-rdc=" .. tostring(request.is_relocatable) }, COMPILE_FLAGS)
  if request.ptx then util.extend(flags, { "--keep", "--keep-dir", command.folder }) end
  if request.sources[1]:find("%.c$") then util.extend(flags, { "-Xcompiler", "-fpermissive", "-Drestrict=__restrict" }) end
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
  return found, library
end

---@param written ks.WrittenKernel
---@return string[] # the functions that its library exports, in order
function host.names(written)
  return { written.steps[1].entry, written.setup }
end

---The function is given the module's arguments in order, and the stream wherever it has a cudaStream_t.
---@param written ks.WrittenKernel
---@param position integer among its names
---@param signature ks.HostParam[]
---@param scratch ks.Scratch
---@return ks.Step
local function call_of(written, position, signature, scratch)
  local step = written.steps[1]
  local params = written.params(step, scratch)
  local from_module = util.filter(signature, function(param)
    return not param.is_stream
  end)
  local takes_nothing = position > 1 and not from_module[1] -- as a set-up may
  if takes_nothing then params = {} end
  local problem = not takes_nothing and parameters.why_invalid(step.args, from_module, host.names(written)[position])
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
  local calls = util.map(host.names(written), function(name, position)
    return call_of(written, position, found.signatures[name], scratch)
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
