local ks = require("kscript")

local opts = ks.options({
  about = "Say what was found on this machine, and how to get what is missing.",
  arguments = {},
  only = { "--json" },
})

local MODELS_PYTHON = "set KSCRIPT_PYTHON to the Python that runs your model"
local PARTS = {
  { "driver", "Driver", required = true, use = "running kernels; recordings and --compile-only work without it",
    fix = "install NVIDIA's driver; in a container, start it with --gpus all; check CUDA_VISIBLE_DEVICES" },
  { "nvrtc", "NVRTC", required = true, use = "compiling CUDA C++, and kscript's own kernels",
    fix = "install CUDA 12 or 13, or: pip install nvidia-cuda-{nvrtc,runtime,crt,cccl}; KSCRIPT_CUDA names a toolkit" },
  { "cupti", "CUPTI", use = "exact times; without it they come from events, which read about 3 us high",
    fix = "install the whole CUDA toolkit, or: pip install nvidia-cuda-cupti; end any other profiler" },
  { "python", "Python", use = "Triton kernels", fix = "install Python 3.10 or later, or " .. MODELS_PYTHON },
  { "triton", "Triton", use = "Triton kernels", fix = MODELS_PYTHON .. ", or: pip install triton" },
  { "torch", "PyTorch", use = "Inductor's output", fix = MODELS_PYTHON .. ", or: pip install torch" },
  { "nvdisasm", "nvdisasm", use = "SASS",
    fix = "install the whole CUDA toolkit, or: pip install nvidia-cuda-nvdisasm" },
}

local found, gpus = ks.installed()

---@param part ks.Part
---@return number # CUDA's major version; 0 if it is not known
local function major(part)
  return tonumber((part.version or ""):match("^%d+")) or 0
end
if gpus[1] and major(found.driver) < major(found.nvrtc) then
  found.nvrtc.problem = ("the driver is for CUDA %s, and cannot load what this compiles"):format(found.driver.version)
  PARTS[2].fix = "update the driver, or set KSCRIPT_CUDA to a toolkit that is no newer than it"
end
found.driver.version = found.driver.version and "CUDA " .. found.driver.version

local rows, advice, can_run = {}, {}, true
for _, wanted in ipairs(PARTS) do
  local part = found[wanted[1]]
  table.insert(rows, { part = wanted[2], state = part.problem and "MISSING" or "ok", version = part.version,
    details = part.problem or part.path })
  if part.problem then
    table.insert(advice, ("%s is for %s.\n  To get it: %s"):format(wanted[2], wanted.use, wanted.fix))
    can_run = can_run and not wanted.required
  end
  for _, gpu in ipairs(wanted[1] == "driver" and gpus or {}) do
    local details = ("%s, %d SMs, %.0f GiB"):format(gpu.name, gpu.sm_count, gpu.memory / 2 ^ 30)
    table.insert(rows, { part = "GPU " .. gpu.index, state = "ok", version = gpu.arch, details = details })
  end
end

local columns, cache = { "part", "state", "version", "details" }, ks.cache()
print(ks.table(rows, columns))
print(("\nkscript %s. The cache is %s, and holds %.0f of %.0f MB.")
  :format(ks.version(), cache.folder, cache.bytes / 1e6,
  cache.limit / 1e6))
if advice[1] then print("\n" .. table.concat(advice, "\n")) end
ks.save({ format = "kscript-doctor", version = 1, columns = columns, rows = rows }, opts.output)
return can_run
