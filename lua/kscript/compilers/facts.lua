-- What a compile tells about its kernels, read from ptxas's log and from the PTX. Needs no GPU.
local facts = {}

---@class ks.KernelParam
---@field size integer
---@field class? "integer"|"float" absent when the PTX has only bytes

---@class ks.KernelFacts
---@field regs? integer
---@field spills? integer bytes stored to local memory because the registers ran out
---@field shared? integer static bytes
---@field params? ks.KernelParam[]
---@field is_opaque? boolean it is from a cubin, and nothing else is known of it

---@class ks.Facts
---@field log string the compiler's warnings or errors
---@field failed? boolean
---@field transient? boolean the failure may be gone the next time
---@field mistake? string the module's key that is at fault
---@field kernels? table<string, ks.KernelFacts> by symbol
---@field symbols? table<string, string> by C++ expression
---@field cubin? string a hash
---@field ptx? string if the request asked for it
---@field types? ks.Types if the request asked for them
---@field types_log? string why they could not be had
---@field read? table<string, string> the hash of each file that was read from disk, by path; see reads.lua
---@field unforeseen? string one of the user's files among those, which the build's `texts` lack
---@field signatures? table<string, ks.HostParam[]> of host functions, by C++ expression
---@field triton? table how to launch a Triton kernel

local CLASSES = { u = "integer", s = "integer", f = "float" }
local MAX_PARAM_BYTES = 1 << 16

---@param list string what is between an entry's parentheses
---@return ks.KernelParam[]? # nil if one is of a kind that is not known, as in PTX written by hand
local function read_params(list)
  local params = {}
  for declaration in list:gmatch("%.param[^,]*") do
    local letter, bits = declaration:match("%.([usfb])(%d+)")
    local count = tonumber(declaration:match("%[(%d+)%]") or 1)
    if not bits or tonumber(bits) > 128 or count > MAX_PARAM_BYTES then return nil end
    local element_size = tonumber(bits) // 8
    table.insert(params, { size = element_size * count, class = CLASSES[letter] })
  end
  return params
end

---@param log string
---@param ptx string
---@return ks.Facts
function facts.read(log, ptx)
  local kernels = {}
  for symbol, list in ptx:gmatch("%.entry%s+([%w_$]+)%s*(%b())") do
    kernels[symbol] = { params = read_params(list) }
  end
  local other_lines = {}
  local current -- the kernel that a line about registers belongs to
  local described -- the symbol that a line about spills belongs to, which may be a device function's
  for line in log:gmatch("[^\n]+") do
    local entry = line:match("Compiling entry function '(.-)'")
    if entry then
      kernels[entry] = kernels[entry] or { params = {} }
      current = kernels[entry]
    end
    described = line:match("Function properties for '?([^%s']+)") or described
    local spills = line:match("(%d+) bytes spill stores")
    if spills and kernels[described] then kernels[described].spills = tonumber(spills) end
    if current and line:find("Used %d+ registers") then
      current.regs = tonumber(line:match("Used (%d+) registers"))
      current.shared = tonumber(line:match("(%d+) bytes smem") or 0)
    end
    local linked_regs = line:match("^nvlink info%s*: used (%d+) registers")
    if linked_regs and kernels[described] then kernels[described].regs = tonumber(linked_regs) end
    local is_statistics = spills or line:find("^ptxas info") or line:find("^nvlink info")
    if not is_statistics then table.insert(other_lines, line) end
  end
  return { kernels = kernels, log = table.concat(other_lines, "\n") }
end

return facts
