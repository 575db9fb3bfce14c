-- What kscript finds on this machine. Each part is tried, not only looked for.
local core = require("kscript.core")
local cuda = require("kscript.compilers.nvrtc.build")
local device = require("kscript.gpu.device")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local inductor = require("kscript.formats.inductor.read")
local kernel_type = require("kscript.data.kernel")
local nvrtc = require("kscript.compilers.nvrtc.run")
local python = require("kscript.toolchain.python")
local Runner = require("kscript.runner")
local timer = require("kscript.gpu.timer")
local toolkit = require("kscript.toolchain.toolkit")
local trial = require("kscript.toolchain.nvrtc_trial")
local util = require("kscript.base.util")

local installation = {}

---@class ks.Part
---@field version? string
---@field path? string
---@field problem? string why it cannot be used
---@field limit? string what it cannot do, though it works
---@field fix? string what to install, where that depends on the machine
---@field passed_over? ks.Part[] the others that were tried, each with its problem

local COMMON_ARCH = "sm_75" -- the oldest that both CUDA 12 and 13 compile for
local INDUCTOR_ARCH = "sm_90" -- that of the sample module
local PLAIN_SOURCE = "__global__ void trial(float *x) { *x = 1.0f; }"
local SOURCE_WITH_HEADERS = "#include <cuda_fp16.h>\n#include <cuda/std/cstdint>\n#include <mma.h>\n" .. PLAIN_SOURCE

---@return string
function installation.version()
  return core.embedded("VERSION")[""]:match("%S+")
end

---@return string? # pip's requirement for a whole CUDA that suits the GPU and the driver, unless there is one
function installation.missing_cuda()
  local choice = toolkit.nvrtc_choice(device.arch() or COMMON_ARCH)
  if choice.best and not choice.best.flaw then return nil end
  return trial.requirement(choice.best, choice.arch)
end

---@param find fun(part: ks.Part) fills in the part, and raises what is wrong with it
---@return ks.Part
local function tried(find)
  local part = {}
  local ok, failure = pcall(find, part)
  part.problem = not ok and tostring(failure) or nil
  return part
end

---@param found? ks.Python
---@param name "triton"|"torch"
---@param try? fun(part: ks.Part) raises an error if it is there and does not work
---@return ks.Part
local function package_part(found, name, try)
  return tried(function(part)
    part.path, part.version = found and found[name], found and found.versions[name]
    if not part.path then error(found and "it is not in " .. found.executable or "there is no Python", 0) end
    if try then try(part) end
  end)
end

---@param part ks.Part
---@param arch string
local function try_nvrtc(part, arch)
  local choice = toolkit.nvrtc_choice(arch)
  local best = choice.best
  part.fix = toolkit.advice(choice)
  part.passed_over = util.map(choice.others, function(other)
    return { path = other.toolkit.nvrtc, version = other.version, problem = other.reason }
  end)
  if not best then error(toolkit.not_found(), 0) end
  part.path, part.version = best.toolkit.nvrtc, best.version
  if best.flaw and best.flaw ~= "headers" then error(best.reason, 0) end
  part.limit = best.reason
  local source = cuda.read("trial.cu", part.limit and PLAIN_SOURCE or SOURCE_WITH_HEADERS, {})
  local build = cuda.build(source, {}, {}, arch, {})
  local facts = nvrtc.run(build.request, build.blobs)
  if facts.failed then error(facts.log, 0) end
  if not part.limit then part.fix = nil end
end

---@param part ks.Part
---@param arch? string of the GPU, if there is one
local function try_cupti(part, arch)
  local choice = toolkit.cupti_choice(arch)
  part.path = choice.path
  part.passed_over = util.map(choice.others, function(other)
    return { path = other.path, problem = other.reason }
  end)
  if part.path and not arch then return end -- it cannot start without a GPU
  local problem = timer.open_cupti(arch)
  if problem then error(problem, 0) end
end

---Reads a module in Inductor's form, and compiles its kernel.
---@param part ks.Part
---@param arch string
local function try_inductor(part, arch)
  part.fix = "use a supported release, with the Triton that it pins; docs/inductor.md lists them"
  local scratch <close> = files.scratch()
  local path = scratch.path .. "/sample.py"
  assert(files.write(path, python.bridge()["releases/sample_module.txt"]))
  local sample = inductor.read(path, nil, function(warning)
    part.limit = part.limit or warning
  end)[1]
  if sample.unsupported then error("a sample kernel cannot be read: " .. sample.unsupported, 0) end
  local plan = kernel_type.lowering(sample).plan(sample.default, { arch = arch })
  local built = Runner.compile(plan.builds) or errors.interrupted()
  if built[1].facts.failed then error("a sample kernel does not compile: " .. built[1].facts.log, 0) end
  if not part.limit then part.fix = nil end
end

---@return table<string, ks.Part> parts
---@return ks.Device[] gpus
function installation.survey()
  local gpus, no_gpu = device.list()
  local best = python.best()
  local parts = { triton = package_part(best, "triton") }
  local driver = gpus[1] and gpus[1].driver_version
  parts.driver = { version = driver and ("%d.%d"):format(driver // 1000, driver % 1000 // 10), problem = no_gpu }
  local arch = gpus[1] and gpus[1].arch
  parts.torch = package_part(best, "torch", function(part)
    try_inductor(part, arch or INDUCTOR_ARCH)
  end)
  parts.nvrtc = tried(function(part)
    try_nvrtc(part, arch or COMMON_ARCH)
  end)
  parts.cupti = tried(function(part)
    try_cupti(part, arch)
  end)
  parts.python = tried(function(part)
    local found = best or error(python.commands()[1] .. " does not run", 0)
    part.path, part.version = found.executable, found.versions.python
  end)
  parts.nvdisasm = tried(function(part)
    part.path = toolkit.disassembler() or error("it is not in the toolkit, on the PATH or with Triton", 0)
  end)
  return parts, gpus
end

return installation
