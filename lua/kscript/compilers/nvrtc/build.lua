-- Builds of CUDA C++: making one from a source and a config, and explaining one that failed.
local config = require("kscript.data.config")
local core = require("kscript.core")
local files = require("kscript.base.files")
local includes = require("kscript.compilers.nvrtc.includes")
local json = require("kscript.json")
local toolkit = require("kscript.toolchain.toolkit")
local util = require("kscript.base.util")
local uv = require("luv")

local cuda = {}

cuda.COMMON_ARCH = "sm_75" -- the oldest that both CUDA 12 and 13 compile for

local BUILDING_FILES = { "nvrtc/run.lua", "facts.lua", "nvrtc/includes.lua", "nvrtc/link.lua", "cpp/dwarf.lua",
  "cpp/types.lua", "cpp/text.lua" }

---The code that turns a request into a result is part of the compiler.
local recipe_hash = util.once(function()
  local code = core.embedded("lua/kscript/compilers/")
  local texts = util.map(BUILDING_FILES, function(name)
    return code[name]
  end)
  return core.hash(table.concat(texts) .. json.encode(includes.compat()))
end)

---@param path string
---@param text string that file's
---@param folders string[]
---@return ks.CudaSource # with the headers that it includes
function cuda.read(path, text, folders)
  return includes.gather(uv.fs_realpath(path) or path, text, folders)
end

---Takes the include folders out of NVRTC's options.
---@param options any
---@param base string what relative folders are relative to
---@return string[]? flags nil unless the options are a list of strings
---@return string[] folders
function cuda.split_options(options, base)
  if not util.is_list(options) then return nil, {} end
  local flags = {}
  local folders = {}
  local folder_follows = false
  for _, option in ipairs(options) do
    if type(option) ~= "string" then return nil, folders end
    local folder = option:match("^%-I%s*(.+)") or option:match("^%-%-include%-path=(.+)")
    if folder_follows then folder = option end
    folder_follows = option == "-I"
    if folder then
      table.insert(folders, files.join(base, folder))
    elseif not folder_follows then
      table.insert(flags, option)
    end
  end
  return flags, folders
end

-- nvcc's flags that only concern host code, of which NVRTC compiles none. It optimizes device code in any case.
local HOST_FLAGS = { "^%-O[0-3]$", "^%-g$", "^%-l[^i]", "^%-L.", "^%-Xcompiler=", "^%-%-?expt%-relaxed%-constexpr$" }

---@param flag string
---@return boolean
local function concerns_device(flag)
  for _, pattern in ipairs(HOST_FLAGS) do
    if flag:find(pattern) then return false end
  end
  return true
end

---NVRTC opens such a file by itself, so nothing can tell that it was read.
---@param source ks.CudaSource
---@param macros table<string, string>
---@param flags string[]
---@return boolean # whether a macro or a flag may name a header by its absolute path
local function may_name_absolute_path(source, macros, flags)
  for _, value in pairs(macros) do
    if value:find('["<]/') then return true end
  end
  for _, flag in ipairs(flags) do
    if flag:find('^/') or flag:find('[="< ]/') then return true end
  end
  for _, text in ipairs(source.texts) do
    if text:find('#[ \t]*define[^\n]*["<]/%w') then return true end
  end
  return false
end

---@param source ks.CudaSource
---@param defines ks.Config
---@param flags string[]
---@param arch string
---@param names string[] C++ expressions whose symbols are wanted
---@return ks.Build
function cuda.build(source, defines, flags, arch, names)
  local macros = {}
  for name, value in pairs(defines) do
    macros[name] = config.text_of(value)
  end
  local request = util.merge(source, {
    compiler = "nvrtc",
    recipe = recipe_hash(),
    toolkit = toolkit.compiler(arch),
    macros = macros,
    flags = util.filter(flags, concerns_device),
    arch = arch,
    names = util.distinct(names),
  })
  request.blobs = nil
  request.texts = nil
  request.paths = nil
  local build = { request = request, blobs = source.blobs, texts = source.texts }
  if source.computed or table.concat(flags, " "):find("%-include") then
    build.is_local = true
    build.may_read_more = true
    build.uncached = may_name_absolute_path(source, macros, flags) or nil
    request.finds_headers = not build.uncached
  end
  return build
end

---@type table<string, ks.Build>
local own_builds = {}

---@param name string a file of core/kernels
---@param arch string
---@return ks.Build
function cuda.own_build(name, arch)
  local key = name .. arch
  if own_builds[key] then return own_builds[key] end
  local kernels = core.embedded("core/kernels/")
  local text = kernels[name]:gsub('#include "(.-)"', kernels)
  local hash = core.hash(text)
  local source = { name = name, main = hash, blobs = { [hash] = text }, texts = { text }, headers = {}, prelude = {},
    shielded = {}, folders = {}, paths = { name } }
  own_builds[key] = cuda.build(source, {}, {}, arch, {})
  return own_builds[key]
end

---@param build ks.Build
---@param log string
---@return string? # one of the build's names, if the source compiled but has no such thing
function cuda.unknown_name(build, log)
  local first = log:match("[^\n]*error[^\n]*\n[^\n]*") or ""
  local is_absent = first:find("is undefined") or first:find("has no member")
  if not (is_absent and first:find("^__nv_name_map")) then return nil end
  for _, name in ipairs(build.request.names) do
    if first:find(name, 1, true) then return name end
  end
end

---@param build ks.Build
---@param log string
---@return string? # what to do about a compile error, if it is a known kind
function cuda.hint(build, log)
  local request = build.request
  if log:find("invalid value for --gpu-architecture", 1, true) then return toolkit.explain_arch(request.arch) end
  if log:find("JIT mode") then return 'NVRTC compiles no host code, and nvcc does: add compiler = "nvcc"' end
  local header = includes.missing_header(log)
  if header then
    local folders = table.concat(util.extend(util.plain(request.folders), request.toolkit.includes), ", ")
    return toolkit.explain_header(header) or ('looked in %s; add a folder with options = { "-I..." }'):format(folders)
  end
  for _, name in ipairs(util.sorted_keys(request.macros)) do
    for _, hash in ipairs(util.sorted_keys(build.blobs)) do
      if build.blobs[hash]:find("template%s*<[^>]*[%w_]%s+" .. name .. "%s*[,>=]") then
        return ("%s is both a macro, as every param is by default, and a template parameter;"
          .. " set defines = {} and put the value in entry"):format(name)
      end
    end
  end
end

-- What NVRTC says of host code, of the host's headers and types, and of nvcc's flags.
local SIGNS_OF_HOST_CODE = { "not open source file", "JIT mode", "is undefined", "has no member", "unrecognized option",
  "must be a class or namespace name", "from device code", "separate compilation" }

---@param log string
---@return boolean # whether nvcc might take what NVRTC refused with this
function cuda.may_need_nvcc(log)
  if log:find("^__nv_name_map") then return false end
  local header = includes.missing_header(log)
  if header and toolkit.explain_header(header) then return false end -- it is this installation that lacks it
  for _, sign in ipairs(SIGNS_OF_HOST_CODE) do
    if log:find(sign, 1, true) then return true end
  end
  return false
end

return cuda
