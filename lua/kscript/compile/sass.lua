-- Machine code as text, through NVIDIA's disassembler.
local errors = require("kscript.errors")
local files = require("kscript.files")
local Process = require("kscript.runner.process")
local toolkit = require("kscript.compile.toolkit")

---@param cubin string
---@return string
return function(cubin)
  local tool = toolkit.disassembler() or errors.missing(
    "found no nvdisasm in the CUDA toolkit, on the PATH or with Triton; `pip install nvidia-cuda-nvdisasm` has it"
  )
  local folder = files.temporary_folder()
  local path = folder .. "/kernel.cubin"
  local written, reason = files.write(path, cubin)
  local text, failure = nil, reason
  if written then
    text, failure = Process.output(tool, { "--print-code", "--no-dataflow", path })
  end
  files.remove_tree(folder)
  if not text then return errors.missing("%s cannot disassemble it: %s", tool, failure) end
  return (text:gsub("\n%s*\n", "\n"):match("^%s*(.*%S)") or "") .. "\n"
end
