local ks = require("kscript")

local opts = ks.options({
  about = "Say what was found on this machine, and how to get what is missing.",
  format = "kscript-doctor",
  arguments = {},
  only = { "--json" },
})

local COLOURS = { MISSING = "red", limited = "yellow" }
local MODELS_PYTHON = "set KSCRIPT_PYTHON to the Python that runs your model"
local PARTS = {
  { name = "driver", title = "Driver", required = true,
    use = "running kernels; recordings and --compile-only work without it",
    fix = "install NVIDIA's driver; in a container, start it with --gpus all; check CUDA_VISIBLE_DEVICES" },
  { name = "nvrtc", title = "NVRTC", required = true, use = "compiling CUDA C++, and kscript's own kernels",
    limited = "%s works, but %s. Only CUDA C++ that includes them needs them.\n  To get them: %s" },
  { name = "nvcc", title = "nvcc", use = "sources with host code, and host functions" },
  { name = "cupti", title = "CUPTI", use = "exact times; without it they come from events, which read about 3 us high",
    fix = "install the whole CUDA toolkit, or: pip install nvidia-cuda-cupti; end any other profiler" },
  { name = "python", title = "Python", use = "Triton kernels",
    fix = "install Python 3.10 or later, or " .. MODELS_PYTHON },
  { name = "triton", title = "Triton", use = "Triton kernels", fix = MODELS_PYTHON .. ", or: pip install triton" },
  { name = "torch", title = "PyTorch", use = "Inductor's output", fix = MODELS_PYTHON .. ", or: pip install torch",
    limited = "%s compiled a sample kernel, but: %s.\n  To be safe: %s" },
  { name = "nvdisasm", title = "nvdisasm", use = "SASS",
    fix = "install the whole CUDA toolkit, or: pip install nvidia-cuda-nvdisasm" },
}

local found, gpus = ks.installed()
found.driver.version = found.driver.version and "CUDA " .. found.driver.version

-- A compiler or a format that has no advice above is listed all the same.
local is_listed = {}
for _, wanted in ipairs(PARTS) do
  is_listed[wanted.name] = true
end
for name in pairs(found) do
  if not is_listed[name] then
    table.insert(PARTS, { name = name, title = name, use = "the kernels that need it", fix = "install " .. name,
      limited = "%s works, but %s.\n  To mend that: %s" })
  end
end

---@param part ks.Part
---@return string
local function state_of(part)
  if part.problem then return "MISSING" end
  return part.limit and "limited" or "ok"
end

---@param part ks.Part
---@return string? # its path and what is wrong with it, on one line
local function details_of(part)
  local flaw = part.problem or part.limit
  if not flaw then return part.path end
  flaw = flaw:match("[^\n]*")
  if not part.path or flaw:find(part.path, 1, true) then return flaw end
  return part.path .. ": " .. flaw
end

local rows, advice = {}, {}
local can_run = true
for _, wanted in ipairs(PARTS) do
  local part = found[wanted.name]
  local title = wanted.title
  table.insert(rows, { part = title, state = state_of(part), version = part.version, details = details_of(part) })
  for _, other in ipairs(part.passed_over or {}) do
    table.insert(rows, { part = "other " .. title, state = "passed over", version = other.version,
      details = details_of(other) })
  end
  if part.problem then
    if part.problem:find("\n") then table.insert(advice, ("%s failed:\n%s"):format(title, part.problem)) end
    table.insert(advice, ("%s is for %s.\n  To get it: %s"):format(title, wanted.use, part.fix or wanted.fix))
    if wanted.required then can_run = false end
  elseif part.limit then
    table.insert(advice, wanted.limited:format(title, part.limit, part.fix))
  end
  if wanted.name == "driver" then
    for _, gpu in ipairs(gpus) do
      local about = ("%s, %d SMs, %.0f GiB"):format(gpu.name, gpu.sm_count, gpu.memory / 2 ^ 30)
      table.insert(rows, { part = "GPU " .. gpu.index, state = "ok", version = gpu.arch, details = about })
    end
  end
end

local columns = { "part", "state", "version", "details" }
local cache = ks.cache()
local shown = {}
for i, name in ipairs(columns) do
  shown[i] = ks.column(name, name, nil, nil, 100) -- a narrow terminal wraps these, and leaves none out
  if name == "state" then shown[i].colour = function(row) return COLOURS[row.state] end end
end
print(ks.table(rows, shown))
print(ks.wrap(("\nkscript %s. The cache is %s, and holds %.0f of %.0f MB.")
  :format(ks.version(), cache.folder, cache.bytes / 1e6, cache.limit / 1e6)))
if advice[1] then print(ks.wrap("\n" .. table.concat(advice, "\n"))) end
ks.save({ format = "kscript-doctor", version = 1, columns = columns, rows = rows }, opts.output)
return can_run
