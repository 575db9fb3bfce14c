-- What kscript finds on this machine. Each part is tried, not only looked for.
local core = require("kscript.core")
local device = require("kscript.gpu.device")
local Program = require("kscript.gpu.program")
local python = require("kscript.compile.python")
local timer = require("kscript.gpu.timer")
local toolkit = require("kscript.compile.toolkit")

local installation = {}

---@class ks.Part
---@field version? string
---@field path? string
---@field problem? string why it cannot be used

-- The oldest architecture that both CUDA 12 and 13 compile for.
local TRIAL = { source = "#include <cuda_fp16.h>\n__global__ void trial(__half *x) { *x = 1.0f; }", arch = "sm_75" }

---@return string
function installation.version()
  return core.embedded("VERSION")[""]:match("%S+")
end

---@param find fun(part: ks.Part) fills in the part, and raises what is wrong with it
---@return ks.Part
local function tried(find)
  local part = {}
  local ok, failure = pcall(find, part)
  -- Advice follows the semicolon, and the recipe gives its own.
  part.problem = not ok and tostring(failure):gsub("^the source does not compile:\n", ""):match("^[^\n;]*") or nil
  return part
end

---@param found? ks.Python
---@param name "triton"|"torch"
---@return ks.Part
local function package_part(found, name)
  return tried(function(part)
    part.path, part.version = found and found[name], found and found.versions[name]
    if not part.path then error(found and "it is not in " .. found.executable or "there is no Python", 0) end
  end)
end

---@return table<string, ks.Part> parts
---@return ks.Device[] gpus
function installation.survey()
  local gpus, no_gpu = device.list()
  local best = python.best()
  local parts = { triton = package_part(best, "triton"), torch = package_part(best, "torch") }
  local driver = gpus[1] and gpus[1].driver_version
  parts.driver = { version = driver and ("%d.%d"):format(driver // 1000, driver % 1000 // 10), problem = no_gpu }
  parts.nvrtc = tried(function(part)
    local compiler = toolkit.compiler()
    part.path = compiler.nvrtc
    local version = core.open_nvrtc(compiler.nvrtc, compiler.builtins)
    part.version = ("%d.%d"):format(version // 100, version % 100)
    Program.compile(TRIAL.source, { arch = gpus[1] and gpus[1].arch or TRIAL.arch })
  end)
  parts.cupti = tried(function(part)
    part.path = toolkit.cupti()
    local problem = (gpus[1] or not part.path) and timer.open_cupti() -- it cannot start without a driver
    if problem then error(problem, 0) end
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
