-- Builds for nvcc: making one from a source and a config, and explaining one that failed.
local config = require("kscript.data.config")
local core = require("kscript.core")
local find_libraries = require("kscript.compilers.nvcc.libraries")
local json = require("kscript.json")
local survey_sources = require("kscript.compilers.nvcc.survey")
local toolchain = require("kscript.toolchain.nvcc")
local units = require("kscript.compilers.nvcc.units")
local util = require("kscript.base.util")
local uv = require("luv")

local builds = {}

---The code that turns a request into a result is part of the compiler.
local recipe_hash = util.once(function()
  local code = core.embedded("lua/kscript/compilers/")
  for path in pairs(code) do
    if not (path:find("^nvcc/") or path:find("^cpp/") or path == "facts.lua") then code[path] = nil end
  end
  return core.hash(json.encode({ code, core.embedded("core/host/") }))
end)

---What all the configs with the same files and libraries share.
---@class ks.NvccInputs
---@field nvcc ks.Nvcc
---@field folder string the module's
---@field sources string[]
---@field survey ks.NvccSurvey
---@field linked ks.Linked[]
---@field is_host boolean

---@param path string of the source
---@param folder string the module's
---@param options ks.NvccOptions
---@param is_host boolean
---@return ks.NvccInputs
function builds.inputs(path, folder, options, is_host)
  local nvcc = toolchain.find(options.host_flags)
  local sources = util.extend({ uv.fs_realpath(path) or path }, options.sources)
  local libraries = util.plain(options.libraries)
  if is_host and not util.find(libraries, "cudart") then table.insert(libraries, "cudart") end
  return {
    nvcc = nvcc,
    folder = uv.fs_realpath(folder) or folder,
    sources = sources,
    survey = survey_sources(util.extend(util.plain(sources), options.headers), options),
    linked = find_libraries(nvcc, options, libraries),
    is_host = is_host,
  }
end

---@param inputs ks.NvccInputs
---@param options ks.NvccOptions
---@param defines ks.Config
---@param arch string
---@param names string[] C++ expressions: of kernels and variables, or of host functions
---@return ks.Build
function builds.new(inputs, options, defines, arch, names)
  local macros = {}
  for name, value in pairs(defines) do
    macros[name] = config.text_of(value)
  end
  -- Kernels that are spread over several files can only be linked as relocatable code.
  local has_more_code = options.sources[1] ~= nil or options.objects[1] ~= nil
  local request = {
    compiler = "nvcc",
    recipe = recipe_hash(),
    nvcc = inputs.nvcc,
    folder = inputs.folder,
    sources = inputs.sources,
    foreseen = inputs.survey.hashes,
    shielded = next(macros) and inputs.survey.foreign or {},
    linked = inputs.linked,
    is_host = inputs.is_host,
    is_relocatable = options.is_relocatable or has_more_code and not inputs.is_host,
    flags = util.extend(util.plain(options.host_flags), options.flags),
    portable_flags = options.portable,
    macros = macros,
    arch = arch,
    names = names,
  }
  local survey = inputs.survey
  return { request = request, blobs = {}, texts = survey.texts, is_local = true, may_read_more = survey.computed }
end

---@param build ks.Build
---@param log string
---@return string? # one of the build's names, if the source compiled but has no such thing
function builds.unknown_name(build, log)
  local first = log:match("[^\n]*error[^\n]*") or ""
  local is_absent = first:find("is undefined") or first:find("has no member") or first:find("not declared")
    or first:find("not a member")
  if not is_absent or first:find(units.NAMES_FILE, 1, true) ~= 1 then return nil end
  return build.request.names[tonumber(first:match("%d+"))]
end

---@param build ks.Build
---@param log string
---@return string? # what to do about a compile error, if it is a known kind
function builds.hint(build, log)
  if log:find("No such file or directory") then return 'add its folder with options = { "-I..." }' end
  if log:find("undefined reference to") then
    return 'name the library or the source that defines it, as in options = { "-lcublas", "other.cu" }'
  end
  if log:find("requires separate compilation") or log:find("Unresolved extern function") then
    return 'add "-rdc=true" to options, and any other source that it needs'
  end
  local is_about_name = log:find(units.NAMES_FILE .. "[^\n]*error")
  if is_about_name and build.request.is_host then return "a host function must be one function, without overloads" end
end

return builds
