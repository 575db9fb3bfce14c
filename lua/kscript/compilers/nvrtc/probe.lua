-- Tries NVRTC on a small source, for `doctor`.
local cuda = require("kscript.compilers.nvrtc.build")
local nvrtc = require("kscript.compilers.nvrtc.run")
local parts = require("kscript.toolchain.parts")
local toolkit = require("kscript.toolchain.toolkit")
local util = require("kscript.base.util")

local PLAIN_SOURCE = "__global__ void trial(float *x) { *x = 1.0f; }"
local SOURCE_WITH_HEADERS = "#include <cuda_fp16.h>\n#include <cuda/std/cstdint>\n#include <mma.h>\n" .. PLAIN_SOURCE

---@param part ks.Part
---@param arch string
local function try(part, arch)
  local choice = toolkit.nvrtc_choice(arch)
  part.fix = toolkit.advice(choice)
  part.passed_over = util.map(choice.others, function(other)
    return { path = other.toolkit.nvrtc, version = other.version, problem = other.reason }
  end)
  local best = choice.best or error(toolkit.not_found(), 0)
  part.path = best.toolkit.nvrtc
  part.version = best.version
  if best.flaw and best.flaw ~= "headers" then error(best.reason, 0) end
  part.limit = best.reason
  local source = cuda.read("trial.cu", part.limit and PLAIN_SOURCE or SOURCE_WITH_HEADERS, {})
  local build = cuda.build(source, {}, {}, arch, {})
  local facts = nvrtc.run(build.request, build.blobs)
  if facts.failed then error(facts.log, 0) end
  if not part.limit then part.fix = nil end
end

---@param arch? string
---@return table<string, ks.Part>
return function(arch)
  local part = parts.try(function(part)
    try(part, arch or cuda.COMMON_ARCH)
  end)
  return { nvrtc = part }
end
