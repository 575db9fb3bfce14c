-- What kscript finds on this machine. Each compiler and format tries its own parts.
local compilers = require("kscript.compilers")
local core = require("kscript.core")
local cuda = require("kscript.compilers.nvrtc.build")
local device = require("kscript.gpu.device")
local formats = require("kscript.formats")
local open = require("kscript.api.open")
local parts = require("kscript.toolchain.parts")
local python = require("kscript.toolchain.python")
local timer = require("kscript.gpu.timer")
local toolkit = require("kscript.toolchain.toolkit")
local trial = require("kscript.toolchain.nvrtc_trial")
local util = require("kscript.base.util")

local installation = {}

---@return string
function installation.version()
  return core.embedded("VERSION")[""]:match("%S+")
end

---@return string? # pip's requirement for a whole CUDA that suits the GPU and the driver, unless there is one
function installation.missing_cuda()
  local choice = toolkit.nvrtc_choice(device.arch() or cuda.COMMON_ARCH)
  if choice.best and not choice.best.flaw then return nil end
  return trial.requirement(choice.best, choice.arch)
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

---@param part ks.Part
local function try_python(part)
  local found = python.best() or error(python.commands()[1] .. " does not run", 0)
  part.path = found.executable
  part.version = found.versions.python
end

---@param part ks.Part
local function try_disassembler(part)
  part.path = toolkit.disassembler() or error("it is not in the toolkit, on the PATH or with Triton", 0)
end

---@param gpu? ks.Device
---@return string? # the newest CUDA that its driver supports
local function driver_version(gpu)
  if gpu then return ("%d.%d"):format(gpu.driver_version // 1000, gpu.driver_version % 1000 // 10) end
end

---@return table<string, ks.Part> parts
---@return ks.Device[] gpus
function installation.survey()
  local gpus, why_none = device.list()
  local arch = gpus[1] and gpus[1].arch
  local found = { driver = { version = driver_version(gpus[1]), problem = why_none } }
  for _, name in ipairs(compilers.names()) do
    found = util.merge(found, compilers.get(name).probe(arch))
  end
  for _, format in ipairs(formats.all()) do
    if format.probe then found = util.merge(found, format.probe(arch, open.context({}))) end
  end
  found.cupti = parts.try(function(part)
    try_cupti(part, arch)
  end)
  found.python = parts.try(try_python)
  found.nvdisasm = parts.try(try_disassembler)
  return found, gpus
end

return installation
