-- Runs a CUDA C++ build in this process.
local core = require("kscript.core")
local facts = require("kscript.compilers.facts")
local includes = require("kscript.compilers.nvrtc.includes")
local trial = require("kscript.toolchain.nvrtc_trial")
local types = require("kscript.compilers.nvrtc.types")
local util = require("kscript.base.util")

local nvrtc = {}

local HAS_PCH = 1208 -- NVRTC has precompiled headers from 12.8

---@param format string
---@param items string[]
---@return string # one line for each item: the format, with the item in place of every @
local function lines(format, items)
  local filled = util.map(items, function(item)
    return format:gsub("@", { ["@"] = item }) .. "\n"
  end)
  return table.concat(filled)
end

---@param request table
---@return string
local function definitions(request)
  local macros = util.map(util.sorted_keys(request.macros), function(name)
    return name .. " " .. request.macros[name]
  end)
  return lines("#define @", macros)
end

---The toolkit headers that the source starts with come before the macros, where they can be
---precompiled once for all configs.
---@param request table
---@param blobs table<string, string>
---@return string
local function main_text(request, blobs)
  local prelude = lines("#include <@>", request.prelude)
  if request.prelude[1] then prelude = prelude .. "#pragma nv_hdrstop\n" end
  return prelude .. definitions(request) .. includes.line_marker(request.name) .. blobs[request.main]
end

---@param request table
---@param blobs table<string, string>
---@return table<string, string>
local function headers_of(request, blobs)
  local headers = util.merge(includes.compat())
  for name, hash in pairs(request.headers) do
    headers[name] = blobs[hash]
  end
  local macros = util.sorted_keys(request.macros)
  for _, header in ipairs(request.shielded) do
    local shield = lines("#undef @", macros) .. lines("#include <@>", { header }) .. definitions(request)
    headers[includes.shield_name(header)] = shield
  end
  return headers
end

---@param request table
---@param version integer
---@param first string[]
---@param folder? string
---@return string[]
local function options_of(request, version, first, folder)
  local options = util.plain(first)
  -- NVRTC's own cache starts the driver in every compile worker, and a hit has no ptxas log.
  if version >= trial.HAS_OWN_CACHE then table.insert(options, "--no-cache") end
  if version >= HAS_PCH and folder and request.prelude[1] then
    util.extend(options, { "--pch", "--pch-dir=" .. folder, "--pch-messages=false", "--pch-verbose=false" })
  end
  local include_paths = util.extend(util.plain(request.toolkit.includes), request.folders)
  for _, path in ipairs(include_paths) do
    table.insert(options, "--include-path=" .. path)
  end
  return util.extend(options, request.flags)
end

---@param request table
---@param blobs table<string, string>
---@param first_options string[]
---@param folder? string
---@return table # the `log`; unless it failed, the `ptx`, the `cubin` and the `symbols`
local function compile(request, blobs, first_options, folder)
  local version = core.open_nvrtc(request.toolkit.nvrtc, request.toolkit.builtins)
  local headers = headers_of(request, blobs)
  local names = util.sorted_keys(headers)
  local texts = util.map(names, function(name)
    return headers[name]
  end)
  local options = options_of(request, version, first_options, folder)
  return core.compile("kernel.cu", main_text(request, blobs), names, texts, options, request.names)
end

---Compiles to PTX with debug information, which is the only place where NVRTC says how structs are laid out.
---@param request table
---@param blobs table<string, string>
---@return ks.Types? types
---@return string? log if it failed
function nvrtc.types(request, blobs)
  local virtual_arch = request.arch:gsub("^sm", "compute")
  local result = compile(request, blobs, { "--gpu-architecture=" .. virtual_arch, "-G" })
  if not result.ptx then return nil, result.log end
  local ok, found = pcall(types.read, result.ptx)
  if not ok then return nil, tostring(found) end
  found.symbols = result.symbols
  return found
end

---@param request table
---@param blobs table<string, string>
---@param folder? string a private one, for precompiled headers
---@return ks.Facts
---@return table<string, string> made `cubin` and `ptx`, unless it failed
function nvrtc.run(request, blobs, folder)
  local arch = "--gpu-architecture=" .. request.arch
  local result = compile(request, blobs, { arch, "--ptxas-options=-v" }, folder)
  -- When ptxas fails, NVRTC gives its verbose lines in place of its errors.
  if not result.cubin and result.log:find("ptxas info") then
    local quiet = compile(request, blobs, { arch }, folder)
    return { failed = true, log = quiet.log }, {}
  end
  if not result.cubin then return { failed = true, log = result.log }, {} end
  if result.cubin == "" then return { failed = true, log = "error: these options make no machine code" }, {} end
  local found = facts.read(result.log, result.ptx)
  found.symbols = result.symbols
  found.cubin = core.hash(result.cubin)
  found.ptx = request.ptx and result.ptx
  if request.types then found.types, found.types_log = nvrtc.types(request, blobs) end
  return found, { cubin = result.cubin, ptx = result.ptx }
end

return nvrtc
