-- Reads what Inductor generated. The Python bridge describes it as data, once for each content.
local cache = require("kscript.cache")
local configs = require("kscript.readers.inductor_configs")
local core = require("kscript.core")
local errors = require("kscript.errors")
local files = require("kscript.files")
local kernel = require("kscript.kernel")
local Launch = require("kscript.readers.inductor_launch")
local log = require("kscript.log")
local Process = require("kscript.runner.process")
local python = require("kscript.compile.python")
local Space = require("kscript.space")
local triton = require("kscript.compile.triton")
local util = require("kscript.util")
local uv = require("luv")

local inductor = {}

---@param root string
---@param pattern string
---@return string[] # from the folders with two-character names that Inductor sorts its files into
local function sorted_into(root, pattern)
  local paths = {}
  for _, folder in ipairs(files.list(root, "^%w%w$")) do
    util.extend(paths, files.list(folder, pattern))
  end
  return paths
end

---@param folder string
---@return string[]
function inductor.files_in(folder)
  return util.extend(files.list(folder, "^c%w+%.py$"), sorted_into(folder, "^c%w+%.py$"))
end

---@param request table
---@return table description
---@return table<string, string> sources
local function ask_bridge(request)
  local folder = files.temporary_folder()
  local was_deferred = core.defer_interrupts(true)
  local _ <close> = setmetatable({}, {
    __close = function()
      files.remove_tree(folder)
      core.defer_interrupts(was_deferred)
    end,
  })
  local process <close> = python.start_worker(folder)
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
---@return table description
---@return table<string, string> sources by kernel key
local function describe(path, paths, root)
  local request = { op = "describe", files = paths, root = root }
  local choices = util.extend(files.list(files.is_folder(path) and root or files.parent(paths[1]), "%.best_config$"),
    sorted_into(root, "%.best_config$"))
  local contents = util.map(util.extend(choices, request.files), function(file)
    return { files.name(file), core.hash(files.read(file) or "") }
  end)
  local key = cache.key({ python.identity(), contents })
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
    local file, position = table.unpack(launch)
    if not by_file[file] then
      local name = util.short_key((files.name(paths[file]):gsub("%.py$", "")))
      if graphs[file] ~= "" then name = name .. " " .. graphs[file] end
      by_file[file] = { path = paths[file], name = name, positions = {} }
      table.insert(modules, by_file[file])
    end
    table.insert(by_file[file].positions, position)
    by_file[file].calls = #by_file[file].positions
  end
  return modules
end

---@param described table
---@param fields table what is known without it
---@param sources table<string, string>
---@param path string the file that defines it
---@return ks.Kernel
local function instantiate(described, fields, sources, path)
  local own = { text = sources[described.key], path = path }
  fields = util.merge(fields, { name = described.name, key = described.key, shape = described.shape,
    calls = math.max(#described.launches, 1), unsupported = Launch.obstacle(described) })
  if fields.unsupported then
    fields.space, fields.default = Space.of({}), {}
    return kernel.new(fields, { candidates = util.merge, source = own })
  end
  local launch, space, traffic = Launch.new(described), described.space, described.traffic
  local source = triton.source(described.source .. ".py", sources[described.source])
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
    flops = described.flops,
  }), {
    notes = described.notes,
    source = own,
    candidates = function()
      return configs.candidates(space, build_for)
    end,
    setup = function()
      return launch.setup, {}
    end,
    parameters = function()
      return launch.parameters
    end,
    plan = function(c, device)
      local function lower(facts)
        return launch:lower(c, facts[1])
      end
      return { builds = { build_for(c, device.arch) }, lower = lower }
    end,
  })
end

---@param path string a cache folder, a compiled module or a kernel's file
---@return ks.Kernel[]
function inductor.read(path)
  local real = uv.fs_realpath(path)
  local is_folder = files.is_folder(real)
  local paths = is_folder and inductor.files_in(real) or { real }
  local root = is_folder and real or files.parent(files.parent(real))
  local description, sources = describe(path, paths, root)
  for _, warning in ipairs(description.warnings) do
    log.warn("%s: %s", path, warning)
  end
  if description.unused > 0 then
    log.say("%s: left out %s that no module launches", path, util.counted(description.unused, "kernel file"))
  end
  if not description.kernels[1] then
    errors.input("%s has no Triton kernels from Inductor; for one of your own, write a module.lua", path)
  end
  return util.map(description.kernels, function(described)
    local own_file = ("%s/%s/%s.py"):format(root, described.key:sub(2, 3), described.key)
    local meta = util.merge(described.meta, { source = files.is_file(own_file) and own_file or paths[described.file] })
    local fields = { meta = meta, modules = modules_of(described, paths, description.graphs) }
    return instantiate(described, fields, sources, paths[described.file])
  end)
end

return inductor
