-- Opens modules of any kind. Only the readers know which kind a kernel came from.
local claims = require("kscript.base.claims")
local command_line = require("kscript.api.options")
local config = require("kscript.data.config")
local destinations = require("kscript.base.destinations")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local kernel_type = require("kscript.data.kernel")
local lfs = require("lfs")
local Runner = require("kscript.runner")
local shapes = require("kscript.data.shapes")
local Stopwatch = require("kscript.base.stopwatch")
local util = require("kscript.base.util")

local READERS = { lua = "lua", py = "inductor", json = "recording", gz = "recording" }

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
  if files.is_file(files.join(path, "module.lua")) then return "lua", files.join(path, "module.lua") end
  if require("kscript.formats.inductor.read").files_in(path)[1] then return "inductor", path end
  if require("kscript.formats.recording.read").files_in(path)[1] then return "recording", path end
  error(errors.new(errors.BAD_INPUT, "%s has no module.lua, no kernels from Inductor and no results", path))
end

---@param kernels ks.Kernel[]
---@param wanted table<string, any>
local function check_names(kernels, wanted)
  local known = {}
  for _, kernel in ipairs(kernels) do
    known = util.merge(known, kernel_type.lowering(kernel).sizes or kernel.shape)
  end
  for _, name in ipairs(util.sorted_keys(wanted)) do
    if known[name] == nil then
      errors.input("no kernel has a size '%s' that can be set; %s", name, next(known)
        and "there are " .. config.format(known) or "of Inductor's sizes, only a symbol such as s77 can")
    end
  end
end

---@param kernels ks.Kernel[]
---@param wanted table<string, any>
---@return ks.Kernel[]
local function at_their_shapes(kernels, wanted)
  local _ <close> = next(wanted) and Runner.borrow() or nil -- Inductor's are described by its compile workers
  local all = {}
  for _, kernel in ipairs(kernels) do
    util.extend(all, util.map(shapes.expand(kernel, wanted), kernel_type.put_last))
  end
  return all[1] and all or errors.input("nothing was recorded at the sizes that --shape gives")
end

---@param modules string|string[]
---@param options? { match: string?, shape: table<string, any>?, trace: (string|table)? }
---@return ks.Kernel[]
return function(modules, options)
  options = options or {}
  errors.check_keys(options, { "match", "shape", "trace" }, "ks.open's options")
  local _ <close> = Stopwatch.describing:start()
  local paths = type(modules) == "string" and { modules } or modules --[[@as string[] ]]
  if not (util.is_list(paths) and paths[1]) then
    errors.input("name a module: a folder with module.lua, Inductor's cache folder, or a results file")
  end
  local kernels, match = {}, options.match
  local wanted = options.shape or command_line.reading.shape or {}
  for _, given in ipairs(paths) do
    local name, path = identify(given)
    local reader = require("kscript.formats." .. name .. ".read")
    for _, file in ipairs(files.is_folder(path) and reader.files_in(path) or { path }) do
      claims.input(file)
    end
    util.extend(kernels, reader.read(path, wanted))
  end
  local kept = util.filter(kernels, function(kernel)
    return kernel_type.matches(kernel, match)
  end)
  if not kept[1] then
    errors.input("no kernel's name or key contains '%s'; there %s %s, such as %s", match, kernels[2] and "are" or "is",
      util.counted(#kernels, "kernel"), kernels[1].name)
  end
  local trace = options.trace or command_line.reading.trace
  check_names(kernels, wanted)
  local chosen = at_their_shapes(kept, wanted)
  if type(trace) == "string" then claims.input(trace) end
  destinations.reserve_numbered(command_line.writing["--t4"], #chosen)
  return trace and require("kscript.external.trace.join")(chosen, trace, util.filter(kernels, function(kernel)
    return not kernel_type.matches(kernel, match)
  end)) or chosen
end
