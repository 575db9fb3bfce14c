-- What a kernel's name says about it.
local names = {}

-- Inductor starts a name with the first letters of its heuristics.
local TRITON = { poi = "pointwise", red = "reduction", per = "persistent", tem = "template", mm = "template",
  bmm = "template", con = "template", fle = "template" }
local LIBRARIES = { "^at::", "^at_cuda", "^c10::", "cublas", "cudnn", "cutlass", "cufft", "cusolver", "cusparse",
  "^nvjet", "^nccl", "%f[%w]cub::", "thrust::", "flash", "fmha", "^sm%d+_", "xmma", "^ampere_", "^turing_", "^volta_",
  "^gemv", "^internal::gemv", "^gemmk1", "^splitKreduce", "winograd", "^implicit_convolve", "^magma",
  "^conv2d_c1_k1_nhwc", "^convolve_common_engine_" }

---@param name string as C++ writes it
---@return string # without its return type, template arguments and parameters
function names.stem(name)
  local stem = name:gsub("%(anonymous namespace%)::", ""):gsub("%b<>", ""):gsub("%b()", "")
  if stem:find("^Memcpy ") then return stem end
  return stem:match("(%S+)%s*$") or name
end

---@param name string
---@param is_copy boolean
---@return string
function names.category(name, is_copy)
  if is_copy then return "copy" end
  if name:find("^triton_") then
    local prefix = name:match("^triton_(%l%l%l?)")
    return "triton " .. (TRITON[prefix] or "other")
  end
  local bare = name:gsub("^void ", "")
  local stem = names.stem(name)
  for _, pattern in ipairs(LIBRARIES) do
    if bare:find(pattern) or stem:find(pattern) then return "library" end
  end
  return "other"
end

return names
