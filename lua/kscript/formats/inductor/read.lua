-- Reads what Inductor generated. The Python bridge describes it as data, once for each content.
local cache = require("kscript.base.cache")
local config = require("kscript.data.config")
local configs = require("kscript.formats.inductor.configs")
local core = require("kscript.core")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local kernel = require("kscript.data.kernel")
local Launch = require("kscript.formats.inductor.launch")
local log = require("kscript.base.log")
local Process = require("kscript.base.process")
local python = require("kscript.toolchain.python")
local Runner = require("kscript.runner")
local Space = require("kscript.data.space")
local Stopwatch = require("kscript.base.stopwatch")
local triton = require("kscript.compilers.triton.build")
local util = require("kscript.base.util")
local uv = require("luv")

local inductor = {}

---@param root string
---@param ... string patterns for their names
---@return string[] # from the folders with two-character names that Inductor sorts its files into
function inductor.sorted_into(root, ...)
  local paths = {}
  for _, folder in ipairs(files.list(root, "^%w%w$")) do
    util.extend(paths, files.list(folder, ...))
  end
  return paths
end

---The files beside a kernel's or a module's own that say how it ran.
inductor.COMPANIONS = { "%.best_config$", "^c%w+%.%w+%.inputs$", "^c%w+%.kernel$", "^c%w+%.%w+%.launches$" }

---@param folder string
---@return string[]
function inductor.files_in(folder)
  return util.extend(files.list(folder, "^c%w+%.py$"), inductor.sorted_into(folder, "^c%w+%.py$"))
end

---@param request table
---@return table description
---@return table<string, string> sources
local function ask_bridge(request)
  local scratch <close> = files.scratch()
  local process <close> = python.start_worker(scratch.path)
  process:send(request)
  while not core.interrupted() do
    Process.wait()
    local description, sources = process:receive()
    if description and sources then return description, sources end
    if process:is_finished() then errors.missing("Python %s:\n%s", process.ending, process.printed) end
  end
  return errors.interrupted()
end

---@param path string
---@param paths string[] its Python files
---@param root string the cache folder that it is, or may be in
---@param as_recorded boolean whether to take the launches that a capture saw, where it has them
---@return table description
---@return table<string, string> sources by kernel key
local function describe(path, paths, root, as_recorded)
  local request = { op = "describe", files = paths, root = root, as_recorded = as_recorded }
  local beside = files.is_folder(path) and root or files.parent(paths[1])
  local companions = files.list(beside, table.unpack(inductor.COMPANIONS))
  util.extend(companions, inductor.sorted_into(root, table.unpack(inductor.COMPANIONS)))
  local contents = util.map(util.extend(companions, request.files), function(file)
    return { files.name(file), core.hash(files.read(file) or "") }
  end)
  local key = cache.key({ python.identity(), contents, as_recorded })
  local description, sources = cache.get("modules", key)
  if description and sources then return description, sources end
  if not python.with_triton().torch then
    errors.missing("Inductor's output needs PyTorch's files, but %s has no torch; set KSCRIPT_PYTHON to the Python"
      .. " that runs your model", python.with_triton().executable)
  end
  description, sources = ask_bridge(request)
  if description.failed then errors.input("cannot read %s: %s", path, description.log) end
  cache.put("modules", key, description, sources)
  return description, sources
end

---@param described table
---@param paths string[]
---@param graphs string[] what each file calls its graph, if anything
---@return table[]
local function modules_of(described, paths, graphs)
  local modules, by_file = {}, {}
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

---Asks a compile worker, which stays for the next size, and whose answers are cached.
---@param described table
---@param module string the text of the one that first launches it
---@param own string the bridge's description of the kernel itself
---@param sizes table<string, integer>
---@return table # its description at those sizes
local function resized(described, module, own, sizes)
  local _ <close> = Stopwatch.describing:start()
  local request = { op = "resize", compiler = "triton", python = python.identity(), module = core.hash(module),
    key = described.key, position = described.launches[1][2], kernel = core.hash(own), sizes = sizes }
  local blobs = { [request.module] = module, [request.kernel] = own }
  local built = Runner.compile({ { request = request, blobs = blobs, texts = {}, is_local = true } })
  local facts = built and built[1].facts or core.interrupted() and errors.interrupted()
    or { unsupported = "the run was stopped before it was read at these sizes" }
  if facts.failed then errors.missing("cannot read %s at %s: %s", described.name, config.format(sizes), facts.log) end
  local meta = util.merge(described.meta, facts.meta)
  meta.kernel_num_gb = nil -- Inductor counted it at the sizes that it compiled with
  return util.merge(described, facts, { meta = meta, flops = facts.flops or false, symbols = sizes,
    is_resized = true, shape = util.merge(facts.shape, sizes) })
end

---@param described table
---@param shape table
---@return table<string, integer> # the symbols in it; its other sizes follow from those
local function symbols_in(described, shape)
  local sizes, changed = {}, nil
  for name, value in pairs(util.merge(described.symbols, shape)) do
    if described.symbols[name] then
      sizes[name] = (util.whole(value) or 0) >= 1 and util.whole(value)
        or errors.input("%s must be a whole number from 1, not '%s'", name, value)
    elseif value ~= described.shape[name] then
      changed = name
    end
  end
  if changed and config.same(sizes, described.symbols) then
    errors.blame("%s follows from %s; set that", changed, table.concat(util.sorted_keys(sizes), " and "))
  end
  return sizes
end

---Where a kernel was read from.
---@class ks.InductorOrigin
---@field sources table<string, string> by key; descriptions, by KEY.kernel; recorded inputs, by their hashes
---@field paths string[]
---@field modules table[] that launch it
---@field file string its own, or else the one that defines it
---@field is_unreadable boolean no kernel from there can be run

---@param described table
---@param origin ks.InductorOrigin
---@return ks.Kernel
local function instantiate(described, origin)
  local sources, symbols = origin.sources, next(described.symbols) and described.symbols
  local own = { text = sources[described.key], path = origin.paths[described.file] }
  local calls = 0
  for _, module in ipairs(origin.modules) do
    calls = calls + module.calls
  end
  local fields = { name = described.name, key = described.key, shape = described.shape, modules = origin.modules,
    calls = math.max(calls, 1), unsupported = Launch.obstacle(described),
    meta = util.merge(described.meta, { source = origin.file, symbols = symbols and config.format(symbols) }) }
  if fields.unsupported then
    fields.space, fields.default = Space.of({}), {}
    return kernel.new(fields, { candidates = util.merge, source = own, sizes = described.symbols,
      is_unreadable = origin.is_unreadable })
  end
  local function at(shape)
    local module, reason = files.read(origin.paths[described.launches[1][1]])
    if not module then return errors.input("cannot read %s", reason) end
    local sizes = symbols_in(described, shape)
    return instantiate(resized(described, module, sources[described.key .. ".kernel"], sizes), origin)
  end
  local launch, space, traffic = Launch.new(described), described.space, described.traffic
  local source = triton.source(described.source .. ".py", sources[described.source .. ".kernel"])
  source.texts = { described.code }
  local function build_for(c, arch)
    return triton.build(source, { inductor = true, arch = arch, values = util.merge(space.fixed, c) })
  end
  return kernel.new(util.merge(fields, {
    space = configs.space(space),
    default = space.default,
    meta = util.merge(fields.meta, space.fixed),
    bytes = traffic.read + traffic.written,
    bytes_read = traffic.read,
    bytes_written = traffic.written,
    bytes_upper_bound = traffic.is_upper_bound,
    flops = described.flops or nil,
  }), {
    notes = described.notes,
    source = own,
    sizes = described.symbols,
    at = symbols and at,
    is_resized = described.is_resized,
    anchor = space.candidates[1],
    grid = function()
      return launch:grid(space.default)
    end,
    candidates = function()
      return configs.candidates(space, build_for)
    end,
    setup = function()
      return launch.setup, launch:blobs(sources)
    end,
    parameters = function()
      return launch.parameters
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
  })
end

---@param path string a cache folder, a compiled module or a kernel's file
---@param shape? table<string, any> the sizes that will be set, in place of those that a capture saw
---@param warn? fun(warning: string) in place of printing it
---@return ks.Kernel[]
function inductor.read(path, shape, warn)
  local real = uv.fs_realpath(path)
  local is_folder = files.is_folder(real)
  local paths = is_folder and inductor.files_in(real) or { real }
  local root = is_folder and real or files.parent(files.parent(real))
  local description, sources = describe(path, paths, root, next(shape or {}) == nil)
  for _, warning in ipairs(description.warnings) do
    if warn then warn(warning) else log.warn("%s: %s", path, warning) end
  end
  if description.unused > 0 then
    log.say("%s: left out %s that no module launches", path, util.counted(description.unused, "kernel file"))
  end
  if not description.kernels[1] then
    errors.input("%s has no Triton kernels from Inductor; for one of your own, write a module.lua", path)
  end
  local is_unreadable = #util.filter(description.kernels, Launch.obstacle) == #description.kernels
  return util.map(description.kernels, function(described)
    local own_file = ("%s/%s/%s.py"):format(root, described.key:sub(2, 3), described.key)
    return instantiate(described, { sources = sources, paths = paths, is_unreadable = is_unreadable,
      modules = modules_of(described, paths, description.graphs),
      file = files.is_file(own_file) and own_file or paths[described.file] })
  end)
end

return inductor
