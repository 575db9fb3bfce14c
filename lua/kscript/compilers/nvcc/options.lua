-- Sorts a module's `options`, which are written as on nvcc's command line, by what kscript must do with each.
local files = require("kscript.base.files")
local util = require("kscript.base.util")
local uv = require("luv")

---Paths are absolute, but in `flags`.
---@class ks.NvccOptions
---@field flags string[] for compiling, as they were written
---@field portable string[] those of them that name no path, for the store's keys
---@field host_flags string[] those that choose the host compiler
---@field folders string[] of the user's headers
---@field system_folders string[] of libraries' headers
---@field headers string[] that every file starts with
---@field sources string[] to compile beside the module's own
---@field objects string[] to link
---@field libraries string[] as -l names them
---@field library_folders string[]
---@field archs string[] that were asked for, such as "90a"
---@field is_relocatable boolean

-- The flags that kscript looks at and that take a value, by their short and long names. nvcc takes a value after a
-- space or an equals sign, and those of one letter also joined to them.
local KINDS = {
  folders = { "-I", "--include-path" },
  system_folders = { "-isystem", "--system-include" },
  headers = { "-include", "--pre-include" },
  libraries = { "-l", "--library" },
  library_folders = { "-L", "--library-path" },
  archs = { "-arch", "--gpu-architecture", "-gencode", "--generate-code", "-code", "--gpu-code" },
  host_compiler = { "-ccbin", "--compiler-bindir" },
  relocatable = { "-rdc", "--relocatable-device-code" },
  output = { "-o", "--output-file" },
  other = { "-D", "--define-macro", "-U", "--undefine-macro", "-Xcompiler", "--compiler-options", "-Xptxas",
    "--ptxas-options", "-Xlinker", "--linker-options", "-Xnvlink", "--nvlink-options" },
}
local KIND_OF = {}
for kind, names in pairs(KINDS) do
  for _, name in ipairs(names) do
    KIND_OF[name] = kind
  end
end
local STARTS_LIKE_LIBRARY = { "-lineinfo", "-lib", "-link", "-ldir", "-lto", "-ltoir" }
local CHOOSES_OUTPUT = { "-c", "--compile", "-shared", "--shared", "-cubin", "--cubin", "-ptx", "--ptx" }
local SOURCES = { "cu", "c", "cc", "cpp", "cxx" }
local OBJECTS = { "o", "a", "so" }

---@param option string
---@return string? kind
---@return string? value nil if it is the next option
local function read_flag(option)
  if KIND_OF[option] then return KIND_OF[option] end
  local name, value = option:match("^(%-[%w-]+)[= ]%s*(.*)")
  if KIND_OF[name] then return KIND_OF[name], value end
  local is_joined = option:find("^%-[IlL]") and not util.find(STARTS_LIKE_LIBRARY, option:match("^[^=]*"))
  if is_joined then return KIND_OF[option:sub(1, 2)], option:sub(3) end
end

---@param base string
---@param path string
---@return string
local function absolute(base, path)
  local joined = files.join(base, path)
  return uv.fs_realpath(joined) or joined
end

---@param sorted ks.NvccOptions
---@param flags string[]
local function keep(sorted, flags)
  util.extend(sorted.flags, flags)
  util.extend(sorted.portable, flags)
end

---@param sorted ks.NvccOptions
---@param kind string
---@param value string
---@param base string
local function add_value(sorted, kind, value, base)
  if kind == "archs" then
    for arch in value:gmatch("_(%d+[af]?)") do
      table.insert(sorted.archs, arch)
    end
  elseif kind == "relocatable" then
    sorted.is_relocatable = value == "true"
  elseif kind == "host_compiler" then
    sorted.host_flags = { "-ccbin", value:find("/") and absolute(base, value) or value }
  elseif kind == "libraries" then
    util.extend(sorted.libraries, util.split(value, ","))
  elseif kind ~= "output" then
    for _, path in ipairs(util.split(value, ",")) do
      table.insert(sorted[kind], absolute(base, path))
    end
    if kind ~= "library_folders" then util.extend(sorted.flags, { KINDS[kind][1], value }) end
  end
end

---@param sorted ks.NvccOptions
---@param option string one that takes no value, or none that kscript knows of
---@param base string
---@return string? problem
local function add_plain(sorted, option, base)
  local extension = not option:find("^%-") and (option:match("%.(so)%.[%d.]+$") or option:match("%.(%w+)$"))
  local is_source = util.find(SOURCES, extension)
  if is_source or util.find(OBJECTS, extension) then
    local path = files.join(base, option)
    if not files.is_file(path) then return ("there is no file %s"):format(path) end
    table.insert(is_source and sorted.sources or sorted.objects, absolute(base, option))
  elseif option == "-dc" or option == "--device-c" then
    sorted.is_relocatable = true
  elseif not util.find(CHOOSES_OUTPUT, option) then
    keep(sorted, { option })
  end
end

---@param options any
---@param base string the module's folder
---@return ks.NvccOptions? sorted
---@return string? problem
return function(options, base)
  local are_strings = util.is_list(options) and #options == #util.filter(options, function(option)
    return type(option) == "string"
  end)
  if not are_strings then return nil, 'options must be a list of strings, such as { "--use_fast_math" }' end
  local sorted = { flags = {}, portable = {}, host_flags = {}, folders = {}, system_folders = {}, headers = {},
    sources = {}, objects = {}, libraries = {}, library_folders = {}, archs = {}, is_relocatable = false }
  local at = 1
  while options[at] do
    local first = at
    local kind, value = read_flag(options[at])
    if kind and not value then
      at = at + 1
      value = options[at]
      if not value then return nil, ("%s needs a value after it"):format(options[first]) end
    end
    if kind == "other" then
      keep(sorted, table.move(options, first, at, 1, {}))
    elseif kind then
      add_value(sorted, kind, value --[[@as string]], base)
    else
      local problem = add_plain(sorted, options[at], base)
      if problem then return nil, problem end
    end
    at = at + 1
  end
  return sorted
end
