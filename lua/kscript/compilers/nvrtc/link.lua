-- Links a cubin with the device runtime, which a kernel that launches other kernels calls.
local files = require("kscript.base.files")
local Process = require("kscript.base.process")
local toolkit = require("kscript.toolchain.toolkit")

local MISSING = "error: it launches kernels from the device, which needs nvlink and libcudadevrt.a;"
  .. " install the CUDA toolkit, or: pip install nvidia-cuda-nvcc nvidia-cuda-runtime"

---@param cubin string
---@param ptx string
---@param request table
---@return string? cubin the same one, if it does not call the device runtime
---@return string? failure
return function(cubin, ptx, request)
  if not ptx:find("%.extern %.func[^;]-%f[%w_]_*cuda%u") then return cubin end
  local nvlink = toolkit.program("nvlink")
  local runtime = toolkit.library("libcudadevrt.a")
  if not (nvlink and runtime) then return nil, MISSING end
  local scratch <close> = files.scratch()
  assert(files.write(scratch.path .. "/kernel.cubin", cubin))
  local args = { "-arch", request.arch, "kernel.cubin", runtime, "-o", "linked.cubin" }
  local _, failure = Process.output(nvlink, args, { folder = scratch.path, shares_group = true })
  if failure then return nil, "error: nvlink failed: " .. failure end
  return files.read(scratch.path .. "/linked.cubin")
end
