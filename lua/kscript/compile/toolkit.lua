-- Finds NVRTC, CUDA's headers and CUPTI, in a toolkit or in NVIDIA's Python wheels.
local errors = require("kscript.errors")
local files = require("kscript.files")
local python = require("kscript.compile.python")
local util = require("kscript.util")
local uv = require("luv")

local toolkit = {}

---@class ks.Toolkit
---@field nvrtc string
---@field builtins? string
---@field includes string[]
---@field stamps string[] change when the compiler or its headers do

---One installation: a toolkit has one root, and CUDA 12's wheels have one each.
---@alias ks.Installation string[]

local PLACES = "CUDA_HOME, CUDA_PATH, CONDA_PREFIX, /usr/local, /opt, /usr or Python's packages"
local WHEELS_OF_12 = { "cuda_nvrtc", "cuda_runtime", "cuda_nvcc", "cuda_cccl", "cuda_cupti" }

---@return ks.Installation[]
local function toolkits()
  local found = {}
  for _, name in ipairs({ "CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX" }) do
    found[#found + 1] = files.environment(name) and { files.environment(name) }
  end
  util.extend(found, { { "/usr/local/cuda" }, { "/opt/cuda" } })
  local versioned = files.list("/usr/local", "^cuda%-%d")
  for i = #versioned, 1, -1 do
    found[#found + 1] = { versioned[i] }
  end
  return util.extend(found, { { "/usr" } })
end

---@return ks.Installation[]
local function wheels()
  local found = {}
  for _, folder in ipairs(python.folders()) do
    found[#found + 1] = { folder .. "/nvidia/cu13" }
    found[#found + 1] = util.map(WHEELS_OF_12, function(name)
      return folder .. "/nvidia/" .. name
    end)
  end
  return found
end

---@param roots ks.Installation
---@param name string
---@return string?
local function library(roots, name)
  local machine = uv.os_uname().machine
  local folders = { "lib64", "lib", "extras/CUPTI/lib64", "lib/" .. machine .. "-linux-gnu" }
  for _, root in ipairs(roots) do
    for _, folder in ipairs(folders) do
      for _, major in ipairs({ 13, 12 }) do
        local path = ("%s/%s/lib%s.so.%d"):format(root, folder, name, major)
        if files.is_file(path) then return path end
      end
    end
  end
end

---@param name string
---@return string? path
---@return ks.Installation roots
local function search(name)
  local chosen = files.environment("KSCRIPT_CUDA")
  if chosen then return library({ chosen }, name), { chosen } end
  -- Wheels come second, because finding them may start Python.
  for _, installations in ipairs({ toolkits, wheels }) do
    for _, roots in ipairs(installations()) do
      local path = library(roots, name)
      if path then return path, roots end
    end
  end
  return nil, {}
end

---@return ks.Toolkit
toolkit.compiler = util.once(function()
  local nvrtc, roots = search("nvrtc")
  if not nvrtc then
    return errors.missing(
      "found no NVRTC (libnvrtc.so.12 or .13) in %s; install CUDA, or `pip install nvidia-cuda-nvrtc"
        .. " nvidia-cuda-runtime nvidia-cuda-crt nvidia-cuda-cccl`, or set KSCRIPT_CUDA to a toolkit",
      files.environment("KSCRIPT_CUDA") or PLACES
    )
  end
  local includes, stamps = {}, { files.stamp(nvrtc) }
  for _, root in ipairs(roots) do
    local of_target = ("%s/targets/%s-linux/include"):format(root, uv.os_uname().machine)
    for _, base in ipairs({ root .. "/include", of_target }) do
      for _, folder in ipairs({ base, base .. "/cccl" }) do
        local real = uv.fs_realpath(folder)
        if real and not util.find(includes, real) then
          includes[#includes + 1] = real
          stamps[#stamps + 1] = files.stamp(real)
        end
      end
    end
  end
  local builtins = files.list(files.parent(nvrtc), "^libnvrtc%-builtins%.so%." .. nvrtc:match("%d+$") .. "%.%d+$")
  return { nvrtc = nvrtc, builtins = builtins[#builtins], includes = includes, stamps = stamps }
end)

---@return string? path
function toolkit.cupti()
  return (search("cupti"))
end

---@return string? # nvdisasm: the toolkit's, else one on the PATH, in NVIDIA's wheels or with Triton
function toolkit.disassembler()
  local function first_in(folders, below)
    for _, folder in ipairs(folders) do
      local path = folder .. below .. "/nvdisasm"
      if folder:find("^/") and files.is_file(path) then return path end
    end
  end
  local on_path = {}
  for folder in (os.getenv("PATH") or ""):gmatch("[^:]+") do
    table.insert(on_path, folder)
  end
  return first_in(select(2, search("nvrtc")), "/bin") or first_in(on_path, "")
    or first_in(python.folders(), "/nvidia/cu13/bin") or first_in(python.folders(), "/triton/backends/nvidia/bin")
end

return toolkit
