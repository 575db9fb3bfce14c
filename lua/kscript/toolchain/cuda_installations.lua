-- Lists the installations of CUDA on this machine, which are toolkits and sets of NVIDIA's Python wheels.
local files = require("kscript.base.files")
local python = require("kscript.toolchain.python")
local util = require("kscript.base.util")
local uv = require("luv")

local installations = {}

---@class ks.CudaInstallation
---@field roots string[] a toolkit has one, and CUDA 12's wheels have one each
---@field major integer
---@field nvrtc? string
---@field cupti? string

installations.PLACES = "CUDA_HOME, CUDA_PATH, CONDA_PREFIX, /usr/local, /opt, /usr or Python's packages"
local MAJORS = { 13, 12 }
local WHEELS_OF_12 = { "cuda_nvrtc", "cuda_runtime", "cuda_nvcc", "cuda_cccl", "cuda_cupti" }

---@param below string
---@return string[] # that folder under each of a toolkit's targets for this CPU
local function in_targets(below)
  local machine = uv.os_uname().machine
  -- NVIDIA's target for ARM servers is sbsa, and its target for Jetson is aarch64.
  local targets = machine == "aarch64" and { "sbsa", machine } or { machine }
  return util.map(targets, function(target)
    return ("targets/%s-linux/%s"):format(target, below)
  end)
end

---@param roots string[]
---@param name string
---@return string? path
function installations.library(roots, name)
  local folders = { "lib64", "lib", "extras/CUPTI/lib64", "lib/" .. uv.os_uname().machine .. "-linux-gnu" }
  util.extend(folders, in_targets("lib"))
  for _, root in ipairs(roots) do
    for _, folder in ipairs(folders) do
      local path = ("%s/%s/%s"):format(root, folder, name)
      if files.is_file(path) then return path end
    end
  end
end

---@param nvidia string the folder of that name in Python's packages
---@return string[] roots
local function wheels_of_12(nvidia)
  return util.map(WHEELS_OF_12, function(name)
    return nvidia .. "/" .. name
  end)
end

---@param nvidia_folders string[]
---@return string[][] # the roots of each place
local function wheels_in(nvidia_folders)
  local places = {}
  for _, nvidia in ipairs(nvidia_folders) do
    table.insert(places, { nvidia .. "/cu13" })
    table.insert(places, wheels_of_12(nvidia))
  end
  return places
end

---@return string[][]
local function places_in_variables()
  local places = {}
  for _, name in ipairs({ "CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX" }) do
    local root = files.environment(name)
    if root then table.insert(places, { root }) end
  end
  return places
end

---@return string[][]
local function system_places()
  local roots = { "/usr/local/cuda", "/opt/cuda" }
  local versioned = files.list("/usr/local", "^cuda%-%d")
  for i = #versioned, 1, -1 do
    table.insert(roots, versioned[i])
  end
  table.insert(roots, "/usr")
  return util.map(roots, function(root)
    return { root }
  end)
end

---@param commands? string[] the Pythons whose packages are searched; all of them by default
---@return string[][]
local function wheel_places(commands)
  local nvidia_folders = util.map(python.folders(commands), function(folder)
    return folder .. "/nvidia"
  end)
  return wheels_in(nvidia_folders)
end

---@return string[][] # in the environment that kscript's wheel was installed in: NVIDIA's wheels, then conda's toolkit
local function home_places()
  local home = python.home()
  if not home then return {} end
  return util.extend(wheel_places({ home.python }), { { home.prefix } })
end

---KSCRIPT_CUDA names a toolkit, one wheel, or what holds the wheels: nvidia/, site-packages/ or a virtual environment.
---@return string[][]
local function named_places()
  local named = assert(files.environment("KSCRIPT_CUDA")):gsub("(.)/+$", "%1")
  local is_one_wheel = util.find(WHEELS_OF_12, files.name(named))
  if is_one_wheel then return { wheels_of_12(files.parent(named)) } end
  local nvidia_folders = { named, named .. "/nvidia" }
  for _, folder in ipairs(files.list(named .. "/lib", "^python3")) do
    table.insert(nvidia_folders, folder .. "/site-packages/nvidia")
  end
  return util.extend({ { named } }, wheels_in(nvidia_folders))
end

---@param places string[][]
---@param seen table<string, boolean> the real paths of the places that were listed before, which are left out
---@return ks.CudaInstallation[]
local function installed_at(places, seen)
  local found = {}
  for _, roots in ipairs(places) do
    local real = uv.fs_realpath(roots[1]) or roots[1]
    if not seen[real] then
      seen[real] = true
      for _, major in ipairs(MAJORS) do
        local nvrtc = installations.library(roots, "libnvrtc.so." .. major)
        local cupti = installations.library(roots, "libcupti.so." .. major)
        if nvrtc or cupti then table.insert(found, { roots = roots, major = major, nvrtc = nvrtc, cupti = cupti }) end
      end
    end
  end
  return found
end

---Wheels are looked for only if the loop gets that far, because finding them may start Python.
---@return fun(): ks.CudaInstallation? # an iterator, in order of preference
function installations.each()
  local searches = { places_in_variables, home_places, system_places, wheel_places }
  if files.environment("KSCRIPT_CUDA") then searches = { named_places } end
  local waiting = {}
  local seen = {}
  return function()
    while not waiting[1] and searches[1] do
      local search = table.remove(searches, 1)
      waiting = installed_at(search(), seen)
    end
    return table.remove(waiting, 1)
  end
end

---@param installation ks.CudaInstallation
---@return string[] # the real paths of its folders of headers
function installations.includes(installation)
  local includes = {}
  local bases = util.extend({ "include" }, in_targets("include"))
  for _, root in ipairs(installation.roots) do
    for _, base in ipairs(bases) do
      for _, folder in ipairs({ base, base .. "/cccl" }) do
        local real = uv.fs_realpath(root .. "/" .. folder)
        if real and not util.find(includes, real) then table.insert(includes, real) end
      end
    end
  end
  return includes
end

return installations
