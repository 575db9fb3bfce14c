-- Runs a CUDA C++ build in this process.
local core = require("kscript.core")
local cpp_text = require("kscript.compilers.cpp.text")
local facts = require("kscript.compilers.facts")
local files = require("kscript.base.files")
local includes = require("kscript.compilers.nvrtc.includes")
local link = require("kscript.compilers.nvrtc.link")
local reads = require("kscript.compilers.reads")
local trial = require("kscript.toolchain.nvrtc_trial")
local types = require("kscript.compilers.cpp.types")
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
  local include_paths = util.plain(request.toolkit.includes)
  if request.finds_headers then
    table.insert(options, "--no-source-include")
  else
    util.extend(include_paths, request.folders)
  end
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
local function compile_once(request, blobs, first_options, folder)
  local version = core.open_nvrtc(request.toolkit.nvrtc, request.toolkit.builtins)
  local headers = headers_of(request, blobs)
  local names = util.sorted_keys(headers)
  local texts = util.map(names, function(name)
    return headers[name]
  end)
  local options = options_of(request, version, first_options, folder)
  return core.compile("kernel.cu", main_text(request, blobs), names, texts, options, request.names)
end

---NVRTC does not tell which files it reads. So a source that names headers by macros is given none of the user's
---folders, and each header that NVRTC then misses is added, until it misses none.
---@param request table
---@param blobs table<string, string>
---@param first_options string[]
---@param folder? string
---@return table # as `compile_once` gives it, with the `added` files
local function compile(request, blobs, first_options, folder)
  if not request.finds_headers then return compile_once(request, blobs, first_options, folder) end
  local source = util.merge(util.plain(request), { blobs = blobs, texts = {}, paths = {} })
  for _, hash in pairs(util.merge(request.headers, { request.main })) do
    for _, name in ipairs(cpp_text.tested_headers(blobs[hash])) do
      includes.add_by_name(source, name)
    end
  end
  while true do
    local result = compile_once(source, blobs, first_options, folder)
    result.added = source.paths
    result.missing = includes.missing_header(result.log)
    local includer = result.log:match("([^\n]*)%(%d+%): catastrophic error")
    local beside = includer and files.parent(includer)
    local is_added = result.missing and includes.add_by_name(source, result.missing, beside)
    if not is_added then return result end
  end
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

---@param result table of a compile with ptxas's verbose log
---@param request table
---@param blobs table<string, string>
---@param folder? string
---@return ks.Facts
---@return table<string, string> made
local function facts_of(result, request, blobs, folder)
  local arch = "--gpu-architecture=" .. request.arch
  -- When ptxas fails, NVRTC gives its verbose lines in place of its errors.
  if not result.cubin and result.log:find("ptxas info") then
    local quiet = compile(request, blobs, { arch }, folder)
    return { failed = true, log = quiet.log }, {}
  end
  if not result.cubin then return { failed = true, log = result.log }, {} end
  if result.cubin == "" then return { failed = true, log = "error: these options make no machine code" }, {} end
  local failure
  result.cubin, failure = link(result.cubin, result.ptx, request)
  if failure then return { failed = true, transient = true, log = failure }, {} end
  local found = facts.read(result.log, result.ptx)
  found.symbols = result.symbols
  found.cubin = core.hash(result.cubin)
  found.ptx = request.ptx and result.ptx
  if request.types then found.types, found.types_log = nvrtc.types(request, blobs) end
  return found, { cubin = result.cubin, ptx = result.ptx }
end

---@param request table
---@param blobs table<string, string>
---@param folder? string a private one, for precompiled headers
---@return ks.Facts
---@return table<string, string> made `cubin` and `ptx`, unless it failed
function nvrtc.run(request, blobs, folder)
  local started = reads.now()
  local result = compile(request, blobs, { "--gpu-architecture=" .. request.arch, "--ptxas-options=-v" }, folder)
  local found, made = facts_of(result, request, blobs, folder)
  if result.missing then found.transient = true end
  if result.added then
    reads.record(found, result.added, started)
    found.unforeseen = result.added[1]
  end
  return found, made
end

return nvrtc
