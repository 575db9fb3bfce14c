-- Opens modules of any kind. Only the readers know which kind a kernel came from.
local errors = require("kscript.errors")
local files = require("kscript.files")
local lfs = require("lfs")
local util = require("kscript.util")

local READERS = { lua = "native", py = "inductor", json = "recording", gz = "recording" }

---@param path string
---@return string # the reader's name
---@return string path
local function identify(path)
  if not lfs.attributes(path) then errors.input("there is no file or folder %s", path) end
  if not files.is_folder(path) then
    local reader = READERS[path:lower():match("%.(%w+)$")]
    if reader then return reader, path end
    errors.input("%s is not a module; give a module.lua or its folder, Inductor's output, or a results .json", path)
  end
  if files.is_file(files.join(path, "module.lua")) then return "native", files.join(path, "module.lua") end
  if require("kscript.readers.inductor").files_in(path)[1] then return "inductor", path end
  if require("kscript.readers.recording").files_in(path)[1] then return "recording", path end
  error(errors.new(errors.BAD_INPUT, "%s has no module.lua, no kernels from Inductor and no results", path))
end

---@param modules string|string[]
---@param options? { match: string? }
---@return ks.Kernel[]
return function(modules, options)
  errors.check_keys(options or {}, { "match" }, "ks.open's options")
  local paths = type(modules) == "string" and { modules } or modules --[[@as string[] ]]
  if not (util.is_list(paths) and paths[1]) then
    errors.input("name a module: a folder with module.lua, Inductor's cache folder, or a results file")
  end
  local kernels, match = {}, options and options.match
  for _, given in ipairs(paths) do
    local reader, path = identify(given)
    util.extend(kernels, require("kscript.readers." .. reader).read(path))
  end
  local kept = util.filter(kernels, function(kernel)
    return not match or kernel.name:find(match, 1, true) or kernel.key:find(match, 1, true)
  end)
  if not kept[1] then
    errors.input("no kernel's name or key contains '%s'; there %s %s, such as %s", match, kernels[2] and "are" or "is",
      util.counted(#kernels, "kernel"), kernels[1].name)
  end
  return kept
end
