-- Machine code as text, through NVIDIA's disassembler.
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local Process = require("kscript.base.process")
local toolkit = require("kscript.toolchain.toolkit")

---@param cubin string
---@return string
local function disassemble(cubin)
  local tool = toolkit.disassembler()
  if not tool then
    return errors.missing(
      "found no nvdisasm in the CUDA toolkit, on the PATH or with Triton; `pip install nvidia-cuda-nvdisasm` has it"
    )
  end
  local scratch <close> = files.scratch()
  local path = scratch.path .. "/kernel.cubin"
  local written, failure = files.write(path, cubin)
  local text
  if written then
    text, failure = Process.output(tool, { "--print-code", "--no-dataflow", path })
  end
  if not text then return errors.missing("%s cannot disassemble it: %s", tool, failure) end
  return text
end

---@param cubin string
---@param hidden? table<string, any> the symbols of kernels to leave out
---@return string
return function(cubin, hidden)
  hidden = hidden or {}
  local lines = {}
  local is_hidden = false
  for line in disassemble(cubin):gmatch("[^\n]+") do
    local section = line:match("^//%-+ (%S+)")
    if section then
      local symbol = section:match("^%.text%.(.*)")
      is_hidden = hidden[symbol]
    end
    local is_noise = not line:find("%S") or line:find("^nvdisasm warning")
    if not (is_hidden or is_noise) then table.insert(lines, line .. "\n") end
  end
  return table.concat(lines)
end
