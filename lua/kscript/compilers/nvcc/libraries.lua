-- Finds the libraries that a build links. A host function must load the very files that it was linked with, and a
-- time is stored for those files alone.
local files = require("kscript.base.files")
local identity = require("kscript.compilers.identity")
local python = require("kscript.toolchain.python")
local reads = require("kscript.compilers.reads")
local util = require("kscript.base.util")

---@class ks.Linked
---@field name string as -l has it, or a file's
---@field path? string absent for one that is left to the linker, such as m or cuda
---@field digest? string

-- These come with the system or the driver, so Python's packages need not be searched for them.
local SYSTEM = { "cuda", "m", "dl", "rt", "pthread", "stdc++", "gomp", "nvidia-ml" }

---NVIDIA's wheels have a shared library only under its versioned name.
---@param folders string[]
---@param name string
---@return string? path
local function find_in(folders, name)
  for _, folder in ipairs(folders) do
    local stem = ("%s/lib%s"):format(folder, name)
    local versioned = files.list(folder, "^lib" .. name:gsub("%p", "%%%0") .. "%.so%.%d+$")
    for _, path in ipairs({ stem .. ".so", versioned[#versioned] or stem .. ".a" }) do
      if files.is_file(path) then return path end
    end
  end
end

---@param nvcc ks.Nvcc
---@param name string
---@return string? path
local function find_nvidias(nvcc, name)
  local in_toolkit = find_in(util.extend(util.plain(nvcc.libraries), { nvcc.root .. "/lib" }), name)
  if in_toolkit or util.find(SYSTEM, name) then return in_toolkit end
  local in_wheels = util.map(python.folders(), function(folder)
    return ("%s/nvidia/cu%s/lib"):format(folder, nvcc.version:match("%d+"))
  end)
  return find_in(in_wheels, name)
end

---@param nvcc ks.Nvcc
---@param options ks.NvccOptions
---@param names string[]
---@return ks.Linked[] # the options' objects, and then these libraries
return function(nvcc, options, names)
  local linked = util.map(options.objects, function(path)
    return { name = files.name(path), path = path, digest = reads.hash(path) }
  end)
  for _, name in ipairs(names) do
    local library = { name = name, path = find_in(options.library_folders, name) }
    if library.path then
      library.digest = reads.hash(library.path)
    else
      library.path = find_nvidias(nvcc, name)
      library.digest = library.path and identity.digest(library.path)
    end
    table.insert(linked, library)
  end
  return linked
end
