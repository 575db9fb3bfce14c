-- Tests whether one installation's NVRTC can compile for a GPU, and works out what to install if it cannot.
local cache = require("kscript.base.cache")
local core = require("kscript.core")
local files = require("kscript.base.files")
local installations = require("kscript.toolchain.cuda_installations")
local util = require("kscript.base.util")

local trial = {}

---@class ks.Toolkit
---@field nvrtc string
---@field builtins? string
---@field includes string[]
---@field stamps string[] change when the compiler or its headers do

---@class ks.HeaderSet
---@field name string
---@field samples string[] an installation has the set if it has these
---@field prefixes string[] how the names of its headers start

---@class ks.NvrtcTrial
---@field installation ks.CudaInstallation
---@field toolkit ks.Toolkit
---@field version? string such as "12.8"
---@field absent ks.HeaderSet[]
---@field flaw? "headers"|"driver"|"arch"|"broken" the worst one
---@field reason? string that flaw, in words

---NVIDIA packages each of these apart from NVRTC, and PyTorch does not depend on them all.
---@type ks.HeaderSet[]
local HEADER_SETS = {
  { name = "the CUDA runtime", samples = { "cuda_runtime.h", "cuda_fp16.h" },
    prefixes = { "cuda_", "cooperative_groups", "cuComplex.h", "mma.h", "vector_", "device_", "math_constants.h" } },
  { name = "CCCL", samples = { "cuda/std/cstdint", "cub/cub.cuh" }, prefixes = { "cuda/", "cub/", "thrust/", "nv/" } },
  { name = "crt", samples = { "crt/mma.h" }, prefixes = { "crt/" } },
}

local SEVERITY = { headers = 0, driver = 10, arch = 20, broken = 30 }
local OLDEST_ARCH_OF_13 = 75 -- CUDA 13 cannot compile for GPUs before sm_75
trial.HAS_OWN_CACHE = 1209 -- NVRTC has a cache of its own from 12.9

---@param version integer as the driver gives it
---@return string
local function driver_text(version)
  return ("%d.%d"):format(version // 1000, version % 1000 // 10)
end

---Within one major version, a driver takes the machine code and the libraries of any minor one.
---@param major integer
---@return string? # why the driver cannot use that CUDA
function trial.why_too_new(major)
  local driver = core.driver_version()
  if not driver or major <= driver // 1000 then return nil end
  return ("it is for CUDA %d, and the driver only for CUDA %s"):format(major, driver_text(driver))
end

---@param installation ks.CudaInstallation
---@return ks.Toolkit
local function toolkit_of(installation)
  local nvrtc = assert(installation.nvrtc)
  local includes = installations.includes(installation)
  local builtins_pattern = "^libnvrtc%-builtins%.so%." .. installation.major .. "%.%d+$"
  local builtins = files.list(files.parent(nvrtc), builtins_pattern)
  local stamps = util.extend({ files.stamp(nvrtc) }, util.map(includes, files.stamp))
  return { nvrtc = nvrtc, builtins = builtins[#builtins], includes = includes, stamps = stamps }
end

---@param includes string[]
---@return ks.HeaderSet[]
local function absent_sets(includes)
  local function is_absent(header)
    for _, folder in ipairs(includes) do
      if files.is_file(folder .. "/" .. header) then return false end
    end
    return true
  end
  return util.filter(HEADER_SETS, function(set)
    local absent = util.filter(set.samples, is_absent)
    return #absent > 0
  end)
end

---Compiles an empty source. The answer is cached, so that a warm run loads no NVRTC.
---@param toolkit ks.Toolkit
---@param arch? string
---@return { version: string, log: string? } # with a log if it refused; a library that does not work raises an error
local function compile_nothing(toolkit, arch)
  local key = cache.key({ toolkit.nvrtc, toolkit.stamps[1], toolkit.builtins or "", arch or "" })
  local answer = cache.get("trials", key)
  if answer then return answer end
  local version = core.open_nvrtc(toolkit.nvrtc, toolkit.builtins)
  answer = { version = ("%d.%d"):format(version // 100, version % 100) }
  if arch then
    local options = { "--gpu-architecture=" .. arch }
    if version >= trial.HAS_OWN_CACHE then table.insert(options, "--no-cache") end -- that cache would start the driver
    local result = core.compile("trial.cu", "", {}, {}, options, {})
    if not result.ptx then answer.log = result.log end
  end
  cache.put("trials", key, answer)
  return answer
end

---@param tried ks.NvrtcTrial one whose library loads
---@param log? string of the trial's compile, if that failed
---@param arch? string
---@return string? flaw the worst one
---@return string? reason
local function find_flaw(tried, log, arch)
  local too_new = trial.why_too_new(tried.installation.major)
  if log and log:find("gpu-architecture", 1, true) then return "arch", "it cannot compile for " .. arch end
  if log then return "broken", log end
  if too_new then return "driver", too_new end
  if not tried.absent[1] then return nil end
  local names = util.map(tried.absent, function(set)
    return set.name
  end)
  return "headers", "it lacks the headers of " .. table.concat(names, " and ")
end

---@param text string
---@return string
local function on_one_line(text)
  local spaced = text:gsub("%s+", " ")
  return spaced:match("^ ?(.-) ?$")
end

---@param installation ks.CudaInstallation one that has an NVRTC
---@param arch? string without one, the library is only loaded
---@return ks.NvrtcTrial
function trial.run(installation, arch)
  local toolkit = toolkit_of(installation)
  local tried = { installation = installation, toolkit = toolkit, absent = absent_sets(toolkit.includes) }
  local works, answer = pcall(compile_nothing, toolkit, arch)
  if works then
    tried.version = answer.version
    tried.flaw, tried.reason = find_flaw(tried, answer.log, arch)
  else
    tried.flaw = "broken"
    tried.reason = tostring(answer)
  end
  if tried.reason then tried.reason = on_one_line(tried.reason) end
  return tried
end

---@param tried ks.NvrtcTrial
---@return integer # 0 for one that can do everything, and more the less it can do
function trial.severity(tried)
  return (SEVERITY[tried.flaw] or 0) + #tried.absent
end

---@param tried ks.NvrtcTrial
---@param header string
---@return boolean # whether that header is in one of the sets that the installation lacks
function trial.lacks(tried, header)
  for _, set in ipairs(tried.absent) do
    for _, prefix in ipairs(set.prefixes) do
      if header:sub(1, #prefix) == prefix then return true end
    end
  end
  return false
end

---@param tried? ks.NvrtcTrial the best that there is
---@param arch? string
---@return string # the release of CUDA to install
local function release_for(tried, arch)
  if tried and tried.flaw == "headers" then return tried.version end -- leaves PyTorch's own wheels as they are
  local number = arch and tonumber(arch:match("%d+"))
  local driver = core.driver_version()
  local is_old_gpu = number and number < OLDEST_ARCH_OF_13
  local is_old_driver = driver and driver < 13000
  if is_old_gpu or is_old_driver then return "12.9" end
  return driver and driver_text(driver) or "13"
end

---@param tried? ks.NvrtcTrial the best that there is
---@param arch? string
---@return string # the requirement for pip that makes a whole installation, which this driver and GPU can use
function trial.requirement(tried, arch)
  local release = release_for(tried, arch)
  local crt = release:find("^12") and "nvcc" or "crt" -- the wheel that has the headers in crt/
  return ("cuda-toolkit[nvrtc,cudart,cccl,%s,cupti]==%s.*"):format(crt, release)
end

return trial
