-- Finds nvcc, and asks it what it compiles with.
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local Process = require("kscript.base.process")
local toolkit = require("kscript.toolchain.toolkit")
local util = require("kscript.base.util")
local uv = require("luv")

local nvcc = {}

nvcc.ADVICE = "install the CUDA toolkit, or: pip install 'cuda-toolkit[nvcc,cudart,cccl]'; nvcc needs g++ too"

-- These change what nvcc, or the host compiler under it, does.
local VARIABLES = { "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "CPATH", "CPLUS_INCLUDE_PATH" }

---@class ks.Nvcc
---@field path string
---@field root string of its toolkit
---@field version string
---@field host_compiler string with its version
---@field includes string[] the real paths of the folders where it looks for headers by itself
---@field libraries string[] the folders where it looks for libraries by itself
---@field environment table<string, string>

---@param printed string by a verbose run
---@return string[]
local function include_folders(printed)
  local folders = {}
  local listed = printed:match("#include <%.%.%.> search starts here:(.-)End of search list") or ""
  for folder in listed:gmatch("\n ([^\n]+)") do
    folders[#folders + 1] = uv.fs_realpath(folder)
  end
  return folders
end

---A stub has only a library's names, so it must never be found at run time.
---@param printed string by a verbose run
---@return string[]
local function library_folders(printed)
  local folders = {}
  for folder in (printed:match("#%$ LIBRARIES=([^\n]*)") or ""):gmatch('"%-L(.-)"') do
    if files.name(folder) ~= "stubs" then folders[#folders + 1] = uv.fs_realpath(folder) end
  end
  return folders
end

---Has it preprocess an empty file, which shows that its host compiler works too.
---@param path string
---@param host_flags string[]
---@return ks.Nvcc
local function ask(path, host_flags)
  local scratch <close> = files.scratch()
  assert(files.write(scratch.path .. "/empty.cu", ""))
  local args = util.extend({ "-E", "-v", "-Xcompiler", "-v", "empty.cu", "-o", "empty.ii" }, host_flags)
  local printed, failure = Process.output(path, args, { folder = scratch.path, environment = { LC_ALL = "C" } })
  if not printed then
    local cause = assert(failure):gsub("\n#%$[^\n]*", ""):sub(-600)
    return errors.missing("%s does not work; %s. It said: %s", path, nvcc.ADVICE, cause)
  end
  local version = util.map({ "MAJOR", "MINOR", "BUILD" }, function(part)
    return printed:match("__CUDACC_VER_" .. part .. "__=(%d+)") or "?"
  end)
  local environment = {}
  for _, name in ipairs(VARIABLES) do
    environment[name] = files.environment(name)
  end
  return {
    path = path,
    root = uv.fs_realpath(printed:match("#%$ TOP=([^\n]*)") or files.parent(path) .. "/..") or "",
    version = table.concat(version, "."),
    host_compiler = printed:match("gcc version [%d.]+") or printed:match("clang version [%d.]+") or "unknown",
    includes = include_folders(printed),
    libraries = library_folders(printed),
    environment = environment,
  }
end

---@type table<string, ks.Nvcc> by the flags that choose its host compiler
local found = {}

---@param host_flags? string[] such as -ccbin and its value
---@return ks.Nvcc
function nvcc.find(host_flags)
  local key = table.concat(host_flags or {}, " ")
  if found[key] then return found[key] end
  local path = toolkit.program("nvcc")
  if not path then return errors.missing("found no nvcc in the CUDA toolkit or on the PATH; %s", nvcc.ADVICE) end
  found[key] = ask(path, host_flags or {})
  return found[key]
end

return nvcc
