-- What decides a build's code, in terms that hold on any machine and in any folder. The store is keyed on
-- these, where the compile cache can go by paths and dates.
local cache = require("kscript.base.cache")
local core = require("kscript.core")
local python = require("kscript.toolchain.python")
local toolkit = require("kscript.toolchain.toolkit")
local util = require("kscript.base.util")

local identity = {}

-- A compiler has hundreds of megabytes, and any change to its code moves what follows.
local SAMPLES, SAMPLE_BYTES = 32, 1 << 14

---@param path string
---@return string # a hash of a small file, or of a large one's size and samples
local function digest(path)
  local file <close> = io.open(path, "rb")
  local size = file and file:seek("end")
  if not (file and size) then return "absent" end
  local parts, stride = { size }, math.max(SAMPLE_BYTES, size // SAMPLES)
  for start = 0, size - 1, stride do
    file:seek("set", start)
    parts[#parts + 1] = file:read(SAMPLE_BYTES)
  end
  return core.hash(table.concat(parts))
end

---@param name string
---@param facts any
---@return string
local function labelled(name, facts)
  return ("%s (%s)"):format(name, cache.key(facts):sub(1, 12))
end

---@param package "triton"|"torch"
---@return string[] # digests of the files that change with it; a CPU build of PyTorch differs only in its version
local function package_digests(package)
  local found = python.with_triton()
  return util.map(util.filter(found.watched, function(path)
    return found[package] and path:find(found[package] .. "/", 1, true) == 1 and not path:find("/version%.py$")
  end), digest)
end

---@type table<string, fun(): string>
identity.compilers = {
  nvrtc = util.once(function()
    local found, digests = toolkit.compiler(), {}
    for _, folder in ipairs(found.includes) do
      for _, header in ipairs({ "cuda_runtime_api.h", "cuda/std/__cccl/version.h" }) do
        local hash = digest(folder .. "/" .. header)
        digests[header] = digests[header] or hash ~= "absent" and hash or nil
      end
    end
    local version = (found.builtins or found.nvrtc):match("%.so%.([%d.]+)$")
    return labelled("NVRTC " .. version, { digest(found.nvrtc), digests })
  end),
  triton = util.once(function()
    return labelled("Triton " .. python.with_triton().versions.triton, { package_digests("triton"), python.settings() })
  end),
  inductor = util.once(function()
    local version = (python.with_triton().versions.torch or "absent"):match("[^+]*")
    return identity.compilers.triton() .. ", " .. labelled("PyTorch " .. version, package_digests("torch"))
  end),
}

---@param build ks.Build
---@return "nvrtc"|"triton"|"inductor"
function identity.kind(build)
  return build.request.inductor and "inductor" or build.request.compiler
end

---@param text string
---@param name string
---@return string
local function without(text, name)
  return (text:gsub("%f[%w_]" .. name .. "%f[^%w_]", "\0"))
end

---@type table<string[], table<string, { hash: string, is_renamed: boolean }>> by a source's texts, and a name
local sources = setmetatable({}, { __mode = "k" })

---Leaves out the name of a function that the source defines, so that a renamed copy is the same source.
---@param texts string[]
---@param name string
---@return { hash: string, is_renamed: boolean }
local function source_of(texts, name)
  sources[texts] = sources[texts] or {}
  if not sources[texts][name] then
    local is_renamed = name:find("^[%a_][%w_]*$") and texts[1]:find("%f[%w_]" .. name .. "%s*%(") and true or false
    sources[texts][name] = { is_renamed = is_renamed, hash = cache.key(util.map(texts, function(text)
      return core.hash(is_renamed and without(text, name) or text)
    end)) }
  end
  return sources[texts][name]
end

---@param build ks.Build
---@param name string its kernel's
---@return table # plain data, without the compiler
function identity.of(build, name)
  local request, source = build.request, source_of(build.texts, name)
  local entries = util.map(request.names or { request.entry }, function(entry)
    return source.is_renamed and without(entry, name) or entry
  end)
  return { source.hash, request.arch, entries, request.macros or request.values, request.flags or request.options or {},
    request.arguments }
end

return identity
