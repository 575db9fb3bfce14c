-- Machine code as text, through NVIDIA's disassembler.
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local Process = require("kscript.base.process")
local toolkit = require("kscript.toolchain.toolkit")

---@param cubin string
---@param hidden? table<string, any> the symbols of kernels to leave out
---@return string
return function(cubin, hidden)
  local tool = toolkit.disassembler() or errors.missing(
    "found no nvdisasm in the CUDA toolkit, on the PATH or with Triton; `pip install nvidia-cuda-nvdisasm` has it"
  )
  local scratch <close> = files.scratch()
  local path = scratch.path .. "/kernel.cubin"
  local written, reason = files.write(path, cubin)
  local text, failure = nil, reason
  if written then
    text, failure = Process.output(tool, { "--print-code", "--no-dataflow", path })
  end
  if not text then return errors.missing("%s cannot disassemble it: %s", tool, failure) end
  local lines, is_shown = {}, true
  for line in text:gmatch("[^\n]+") do
    local section = line:match("^//%-+ (%S+)")
    is_shown = section and not (hidden or {})[section:match("^%.text%.(.*)")] or not section and is_shown
    lines[#lines + 1] = is_shown and line:find("%S") and not line:find("^nvdisasm warning") and line .. "\n" or nil
  end
  return table.concat(lines)
end
