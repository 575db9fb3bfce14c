-- Makes kernels from the bridge's description of what Inductor generated.
local config = require("kscript.data.config")
local configs = require("kscript.formats.inductor.configs")
local describe = require("kscript.formats.inductor.describe")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local folder = require("kscript.formats.inductor.folder")
local kernel = require("kscript.data.kernel")
local Launch = require("kscript.formats.inductor.launch")
local log = require("kscript.base.log")
local Space = require("kscript.data.space")
local triton = require("kscript.compilers.triton.build")
local util = require("kscript.base.util")
local uv = require("luv")

---Where a kernel was read from.
---@class ks.InductorPlace
---@field sources table<string, string> by key; descriptions, by KEY.kernel; recorded inputs, by their hashes
---@field paths string[]
---@field modules table[] that launch it
---@field file string its own, or else the one that defines it
---@field is_unreadable boolean no kernel from there can be run
---@field compile ks.Compile

---@param described table
---@param paths string[]
---@param graphs string[] what each file calls its graph, if anything
---@return table[]
local function modules_of(described, paths, graphs)
  local modules = {}
  local by_file = {}
  for _, launch in ipairs(described.launches) do
    local file, position, count = table.unpack(launch)
    if not by_file[file] then
      local name = util.short_key((files.name(paths[file]):gsub("%.py$", "")))
      if graphs[file] ~= "" then name = name .. " " .. graphs[file] end
      by_file[file] = { path = paths[file], name = name, positions = {}, calls = 0 }
      table.insert(modules, by_file[file])
    end
    local module = by_file[file]
    if not util.find(module.positions, position) then table.insert(module.positions, position) end
    module.calls = module.calls + count
  end
  for _, module in ipairs(modules) do
    table.sort(module.positions)
  end
  return modules
end

---@param described table
---@param shape table
---@return table<string, integer> # the symbols in it; its other sizes follow from those
local function symbols_in(described, shape)
  local sizes = {}
  local changed
  for name, value in pairs(util.merge(described.symbols, shape)) do
    if described.symbols[name] then
      if (util.whole(value) or 0) < 1 then errors.input("%s must be a whole number from 1, not '%s'", name, value) end
      sizes[name] = util.whole(value)
    elseif value ~= described.shape[name] then
      changed = name
    end
  end
  if changed and config.same(sizes, described.symbols) then
    errors.blame("%s follows from %s; set that", changed, table.concat(util.sorted_keys(sizes), " and "))
  end
  return sizes
end

---@param described table
---@param place ks.InductorPlace
---@param shape table
---@return table # its description at that shape
local function resized(described, place, shape)
  local module, reason = files.read(place.paths[described.launches[1][1]])
  if not module then return errors.input("cannot read %s", reason) end
  local texts = { module = module, kernel = place.sources[described.key .. ".kernel"] }
  return describe.at_sizes(described, texts, symbols_in(described, shape), place.compile)
end

---@param described table
---@param place ks.InductorPlace
---@return table # the public fields that it has even if it cannot be run
local function common_fields(described, place)
  local calls = 0
  for _, module in ipairs(place.modules) do
    calls = calls + module.calls
  end
  local meta = util.merge(described.meta, { source = place.file })
  if next(described.symbols) then meta.symbols = config.format(described.symbols) end
  return {
    name = described.name,
    key = described.key,
    shape = described.shape,
    modules = place.modules,
    calls = math.max(calls, 1),
    unsupported = Launch.why_unsupported(described),
    meta = meta,
  }
end

---@param described table
---@param place ks.InductorPlace
---@return fun(c: ks.Config, arch: string): ks.Build
local function builder_of(described, place)
  local source = triton.source(described.source .. ".py", place.sources[described.source .. ".kernel"])
  source.texts = { described.code }
  return function(c, arch)
    return triton.build(source, { inductor = true, arch = arch, values = util.merge(described.space.fixed, c) })
  end
end

---@param described table
---@param place ks.InductorPlace
---@param build_for fun(c: ks.Config, arch: string): ks.Build
---@return ks.Runnable
local function runnable_of(described, place, build_for)
  local launch = Launch.new(described)
  return {
    setup = function()
      return launch.setup, launch:blobs(place.sources)
    end,
    plan = function(c, device)
      local function lower(facts)
        return launch:lower(c, facts[1])
      end
      local function outline()
        return launch:outline(c)
      end
      return { builds = { build_for(c, device.arch) }, lower = lower, outline = outline }
    end,
    parameters = function()
      return launch.parameters
    end,
    history = described.history,
    anchor = described.space.candidates[1],
    traced_as = function()
      return nil, launch:grid(described.space.default)
    end,
  }
end

---@param described table
---@param place ks.InductorPlace
---@return ks.Kernel
local function instantiate(described, place)
  local fields = common_fields(described, place)
  local parts = {
    source = { text = place.sources[described.key], path = place.paths[described.file] },
    resizing = { sizes = described.symbols },
    origin = { format = "inductor" },
  }
  if fields.unsupported then
    fields.space = Space.of({})
    fields.default = {}
    parts.candidates = function()
      return {}
    end
    parts.is_unreadable = place.is_unreadable
    return kernel.new(fields, parts)
  end

  local space = described.space
  local traffic = described.traffic
  fields.space = configs.space(space)
  fields.default = space.default
  fields.meta = util.merge(fields.meta, space.fixed)
  fields.bytes = traffic.read + traffic.written
  fields.bytes_read = traffic.read
  fields.bytes_written = traffic.written
  fields.bytes_upper_bound = traffic.is_upper_bound
  fields.flops = described.flops or nil

  local build_for = builder_of(described, place)
  parts.runnable = runnable_of(described, place, build_for)
  parts.notes = described.notes
  parts.origin.is_resized = described.is_resized
  parts.candidates = function()
    return configs.candidates(space, build_for, place.compile)
  end
  if next(described.symbols) then
    parts.resizing.at = function(shape, has_run)
      return instantiate(util.merge(resized(described, place, shape), { is_resized = not has_run }), place)
    end
  end
  return kernel.new(fields, parts)
end

---@param path string a cache folder, a compiled module or a kernel's file
---@param context ks.ReadContext if it has sizes, those take the place of the ones that a capture saw
---@return ks.Kernel[]
return function(path, context)
  local real = uv.fs_realpath(path)
  local is_folder = files.is_folder(real)
  local paths = is_folder and folder.python_files(real) or { real }
  local root = is_folder and real or files.parent(files.parent(real))
  local description, sources = describe.files(path, paths, root, context)
  for _, warning in ipairs(description.warnings) do
    context.warn(path, warning)
  end
  if description.unused > 0 then
    log.say("%s: left out %s that no module launches", path, util.counted(description.unused, "kernel file"))
  end
  if not (description.kernels[1] or context.is_shared) then
    errors.input("%s has no Triton kernels from Inductor; for one of your own, capture its program"
      .. " or write a module.lua", path)
  end
  local is_unreadable = #util.filter(description.kernels, Launch.why_unsupported) == #description.kernels
  return util.map(description.kernels, function(described)
    local own_file = ("%s/%s/%s.py"):format(root, described.key:sub(2, 3), described.key)
    return instantiate(described, {
      sources = sources,
      paths = paths,
      modules = modules_of(described, paths, description.graphs),
      file = files.is_file(own_file) and own_file or paths[described.file],
      is_unreadable = is_unreadable,
      compile = context.compile,
    })
  end)
end
