-- Chooses which installation of CUDA provides NVRTC, CUPTI and nvdisasm: the first that can do the job.
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local installations = require("kscript.toolchain.cuda_installations")
local python = require("kscript.toolchain.python")
local trial = require("kscript.toolchain.nvrtc_trial")
local util = require("kscript.base.util")

local toolkit = {}

---@class ks.NvrtcChoice
---@field best? ks.NvrtcTrial the first with no flaw, or else the least flawed
---@field others ks.NvrtcTrial[] the rest of those that were tried
---@field arch? string

---@class ks.CuptiChoice
---@field path? string
---@field others { path: string, reason: string }[] those that were passed over
---@field arch? string

-- A process keeps the choices that it made for its first architecture, since the store's keys name one compiler and
-- only one CUPTI can be loaded. A choice made before the architecture is known is made again.
---@type ks.NvrtcChoice?
local nvrtc_choice
---@type ks.CuptiChoice?
local cupti_choice

---@param choice? ks.NvrtcChoice|ks.CuptiChoice
---@param arch? string
---@return boolean # whether there is no choice yet, or only one that was made before the architecture was known
local function must_choose(choice, arch)
  if not choice then return true end
  return choice.arch == nil and arch ~= nil
end

---@param arch? string
---@return ks.NvrtcChoice
local function choose_nvrtc(arch)
  local all = {}
  local best
  for installation in installations.each() do
    if installation.nvrtc then
      local tried = trial.run(installation, arch)
      table.insert(all, tried)
      if not best or trial.severity(tried) < trial.severity(best) then best = tried end
      if not tried.flaw then break end
    end
  end
  local others = util.filter(all, function(tried)
    return tried ~= best
  end)
  return { best = best, others = others, arch = arch }
end

---@param arch? string
---@return ks.NvrtcChoice
function toolkit.nvrtc_choice(arch)
  if must_choose(nvrtc_choice, arch) then nvrtc_choice = choose_nvrtc(arch) end
  return nvrtc_choice --[[@as ks.NvrtcChoice]]
end

---@return string # says that there is no NVRTC at all
function toolkit.not_found()
  local searched = files.environment("KSCRIPT_CUDA") or installations.PLACES
  return "found no NVRTC (libnvrtc.so.12 or .13) in " .. searched
end

---@param choice ks.NvrtcChoice
---@return string # how to get an installation with no flaw
function toolkit.advice(choice)
  local install = ("pip install '%s'"):format(trial.requirement(choice.best, choice.arch))
  if files.environment("KSCRIPT_CUDA") then install = install .. " and unset KSCRIPT_CUDA" end
  return install .. ", or set KSCRIPT_CUDA to a whole toolkit"
end

---@param choice ks.NvrtcChoice
---@return string # what is wrong with each NVRTC, and what to do
local function explain_flaws(choice)
  local all = util.extend({ choice.best }, choice.others)
  local reasons = util.map(all, function(tried)
    return ("%s: %s"):format(tried.toolkit.nvrtc, tried.reason)
  end)
  return ("no NVRTC here can do this; %s. %s"):format(toolkit.advice(choice), table.concat(reasons, "; "))
end

---If every NVRTC has a flaw, this returns the least flawed one. That may be enough: a source may not need the absent
---headers, and code that is never run does not need the driver.
---@param arch? string what is to be compiled for
---@return ks.Toolkit
function toolkit.compiler(arch)
  local choice = toolkit.nvrtc_choice(arch)
  if not choice.best then errors.missing("%s; %s", toolkit.not_found(), toolkit.advice(choice)) end
  if choice.best.flaw == "broken" then errors.missing("%s", explain_flaws(choice)) end
  return choice.best.toolkit
end

---Raises an error unless the driver can run what the compiler makes for this GPU.
---@param arch string
function toolkit.need_runnable(arch)
  toolkit.compiler(arch)
  local choice = toolkit.nvrtc_choice(arch)
  local flaw = choice.best.flaw
  if flaw == "arch" or flaw == "driver" then errors.missing("%s", explain_flaws(choice)) end
end

---@param arch string one that the compiler refused
---@return string
function toolkit.explain_arch(arch)
  local choice = choose_nvrtc(arch)
  if choice.best.flaw == "arch" then return explain_flaws(choice) end
  local text = "%s can compile for %s, but a run keeps the NVRTC that it began with; choose one with KSCRIPT_CUDA"
  return text:format(choice.best.toolkit.nvrtc, arch)
end

---@param header string one that the compiler could not open
---@return string? # what to install, if it is one of CUDA's
function toolkit.explain_header(header)
  local choice = toolkit.nvrtc_choice()
  if choice.best and trial.lacks(choice.best, header) then return explain_flaws(choice) end
end

---@param installation ks.CudaInstallation
---@param arch? string
---@return string? # why its CUPTI is unfit
local function why_unfit(installation, arch)
  local too_new = trial.why_too_new(installation.major)
  if too_new then return too_new end
  if not (arch and installation.nvrtc) then return nil end
  -- The CUPTI and the NVRTC of one release support the same GPUs, so NVRTC's answer serves for both.
  local tried = trial.run(installation, arch)
  if tried.flaw == "arch" then return "its release of CUDA does not support " .. arch end
end

---@param arch? string
---@return ks.CuptiChoice # the first that is fit; if none is, the first of all
local function choose_cupti(arch)
  local unfit = {}
  for installation in installations.each() do
    if installation.cupti then
      local reason = why_unfit(installation, arch)
      if not reason then return { path = installation.cupti, others = unfit, arch = arch } end
      table.insert(unfit, { path = installation.cupti, reason = reason })
    end
  end
  local first = table.remove(unfit, 1)
  return { path = first and first.path, others = unfit, arch = arch }
end

---@param arch? string of the GPU
---@return ks.CuptiChoice
function toolkit.cupti_choice(arch)
  if must_choose(cupti_choice, arch) then cupti_choice = choose_cupti(arch) end
  return cupti_choice --[[@as ks.CuptiChoice]]
end

---@param arch? string of the GPU
---@return string? path
function toolkit.cupti(arch)
  return toolkit.cupti_choice(arch).path
end

---@param folders string[]
---@param below string
---@return string?
local function file_in(folders, below)
  for _, folder in ipairs(folders) do
    local path = folder .. below
    if folder:find("^/") and files.is_file(path) then return path end
  end
end

---@param name string one of the toolkit's programs
---@return string? # the compiler's, else one on the PATH or in NVIDIA's wheels
function toolkit.program(name)
  local best = toolkit.nvrtc_choice().best
  local roots = best and best.installation.roots or {}
  local on_path = util.split(os.getenv("PATH") or "", ":")
  return file_in(roots, "/bin/" .. name)
    or file_in(on_path, "/" .. name)
    or file_in(python.folders(), "/nvidia/cu13/bin/" .. name)
end

---@param name string of a file, such as libcudadevrt.a
---@return string? # the compiler's, else one in NVIDIA's wheels
function toolkit.library(name)
  local best = toolkit.nvrtc_choice().best
  local own = best and installations.library(best.installation.roots, name)
  return own or file_in(python.folders(), "/nvidia/cu13/lib/" .. name)
end

---@return string # ptxas, which Triton has too
function toolkit.assembler()
  local path = toolkit.program("ptxas") or file_in(python.folders(), "/triton/backends/nvidia/bin/ptxas")
  return path or errors.missing("PTX needs ptxas; install the CUDA toolkit, or: pip install nvidia-cuda-nvcc")
end

---@return string? # nvdisasm, which Triton has too
function toolkit.disassembler()
  return toolkit.program("nvdisasm") or file_in(python.folders(), "/triton/backends/nvidia/bin/nvdisasm")
end

return toolkit
