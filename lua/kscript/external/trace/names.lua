-- What a kernel's name says about it.
local names = {}

-- Inductor starts a name with the first letters of its heuristics.
local TRITON = { poi = "pointwise", red = "reduction", per = "persistent", tem = "template", mm = "template",
  bmm = "template", con = "template", fle = "template" }
local LIBRARIES = { "^at::", "^at_cuda", "^c10::", "cublas", "cudnn", "cutlass", "cufft", "cusolver", "cusparse",
  "^nvjet", "^nccl", "%f[%w]cub::", "thrust::", "flash", "fmha", "^sm%d+_", "xmma", "^ampere_", "^turing_", "^volta_",
  "^gemv", "^internal::gemv", "^gemmk1", "^splitKreduce", "winograd", "^implicit_convolve", "^magma",
  "^conv2d_c1_k1_nhwc", "^convolve_common_engine_", "^[dw]grad2d_c1_k1_nhwc", "^[dw]grad_alg%d_engine",
  "^gemmSN_", "^explicit_convolve_", "^precomputed_convolve_", "^%(anonymous namespace%)::softmax_warp_" }

-- Patterns for a library kernel's name in lower case. The order matters: attention's names also say "fprop", and a
-- convolution's also say "gemm". The kernels that only prepare or finish an operation count with it.
local SUBCATEGORIES = {
  { name = "attention", patterns = { "sdpa", "fmha", "attention", "attn", "%f[%a]flash%f[%A]", "with%a+kvcache",
    "compute_dot_do_o", "convert_dq_to_16bits", "cudnn::fusion::lean_reduction" } },
  { name = "convolution", patterns = { "fprop", "dgrad", "wgrad", "implicit_?gemm", "convol", "conv[123]d",
    "depthwise", "winograd", "cudnn::cnn::", "_[shi]%d*cudnn", "%dx_cudnn", "^fft2d_[rc]2[rc]_", "im2col", "col2im",
    "nchwtonhwc", "nhwctonchw", "nhwcaddpadding", "converttensor_kernel" } },
  { name = "matmul", patterns = { "gemm", "gemv", "^nvjet", "splitkreduce", "^dot_kernel", "^reduce_1block_kernel" } },
}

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

---@param name string of a kernel in the category "library"
---@return string? # "matmul", "attention" or "convolution", if the name says so
function names.subcategory(name)
  -- CUTLASS names the operation in its template arguments. ATen's name whichever function launched the kernel.
  local stem = names.stem(name)
  local telling = stem:find("cutlass") and name:gsub("%b()", "") or stem
  for _, subcategory in ipairs(SUBCATEGORIES) do
    for _, pattern in ipairs(subcategory.patterns) do
      if telling:lower():find(pattern) then return subcategory.name end
    end
  end
end

---@param row { category: string?, subcategory: string? } of a trace
---@return string? # its category, with "library" split into "library matmul" and so on
function names.split_category(row)
  if row.category ~= "library" then return row.category end
  return "library " .. (row.subcategory or "other")
end

return names
