-- Reads what Inductor generated. The Python bridge describes it as data, once for each content.
local Arguments = require("kscript.module.arguments")
local cache = require("kscript.cache")
local configs = require("kscript.readers.inductor_configs")
local core = require("kscript.core")
local dtype = require("kscript.dtype")
local errors = require("kscript.errors")
local files = require("kscript.files")
local fill = require("kscript.fill")
local kernel = require("kscript.kernel")
local layout = require("kscript.layout")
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
  error(errors.new(errors.INTERRUPTED, "interrupted"))
end

---@param path string
---@return table description
---@return table<string, string> sources by kernel key
local function describe(path)
  local real = uv.fs_realpath(path)
  local is_folder = files.is_folder(real)
  local root = is_folder and real or files.parent(files.parent(real))
  local request = { op = "describe", files = is_folder and inductor.files_in(real) or { real }, root = root }
  local choices = util.extend(files.list(is_folder and real or files.parent(real), "%.best_config$"),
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

local OPERATORS = {
  ["+"] = function(a, b) return a + b end,
  ["-"] = function(a, b) return a - b end,
  ["*"] = function(a, b) return a * b end,
  ["//"] = function(a, b) return a // b end,
  max = math.max,
}

---@param expression integer|string|table a number, a config's name, or an operator and its operands
---@param c ks.Config
---@return integer
local function evaluate(expression, c)
  if type(expression) ~= "table" then return c[expression] or expression --[[@as integer]] end
  return OPERATORS[expression[1]](evaluate(expression[2], c), evaluate(expression[3], c))
end

---@param argument table a tensor, from the bridge
---@return ks.View
local function view_of(argument)
  local name = assert(dtype.named_by("triton", argument.type))
  local view = { name = argument.name, role = argument.role, storage = argument.storage, dtype = name }
  view.shape, view.strides, view.offset = argument.shape, argument.strides, argument.offset * dtype.get(name).size
  -- A kernel may own only part of a buffer, as each input of a concatenation does.
  view.partial = true
  if view.role ~= "output" then view.fill = fill.default(name, argument.integers) end
  return view
end

---@param described table
---@return ks.Setup
---@return ks.Param[]
---@return integer bytes
local function lower_arguments(described)
  local setup, bytes = { storages = {}, views = {}, check = "default" }, 0
  local params = util.map(described.arguments, function(argument)
    if not argument.storage then
      return Arguments.bytes_param(dtype.pack(assert(dtype.named_by("triton", argument.type)), argument.value))
    end
    local view = view_of(argument)
    table.insert(setup.views, view)
    setup.storages[view.storage] = math.max(setup.storages[view.storage] or 0, layout.finish(view))
    bytes = bytes + layout.bytes(view) * (view.role == "inout" and 2 or 1)
    return { pointer = view }
  end)
  return setup, params, bytes
end

---@param described table
---@return string?
local function obstacle(described)
  for _, argument in ipairs(described.arguments or {}) do
    if not dtype.named_by("triton", argument.type) then
      return ("%s has the type %s, which kscript lacks"):format(argument.name, argument.type)
    end
  end
  return described.unsupported
end

---@param described table
---@param sources table<string, string>
---@return ks.Kernel
local function instantiate(described, sources)
  local fields = { name = described.name, key = described.key, shape = described.shape, calls = described.calls,
    bytes = described.bytes, flops = described.flops, unsupported = obstacle(described) }
  fields.meta = util.merge(described.meta, described.fixed)
  if fields.unsupported then
    return kernel.new(util.merge(fields, { space = Space.of({}), default = {} }), { candidates = util.merge })
  end
  local setup, params, bytes = lower_arguments(described)
  local source = triton.source(described.source .. ".py", sources[described.source])
  fields.bytes, fields.space, fields.default = fields.bytes or bytes, configs.space(described), described.default
  local function build_for(c, arch)
    local values = util.merge(described.fixed, c)
    return triton.build(source, { inductor = true, arch = arch, values = values })
  end
  return kernel.new(fields, {
    notes = described.notes,
    candidates = function()
      return configs.candidates(described, build_for)
    end,
    setup = function()
      return setup, {}
    end,
    plan = function(c, device)
      local function lower(facts)
        local scratch = { storages = {}, views = {} }
        local grid = util.map(described.grid, function(expression)
          return evaluate(expression, c)
        end)
        return { steps = { triton.step(facts[1], 1, grid, params, scratch) }, scratch = scratch, constants = {} }
      end
      return { builds = { build_for(c, device.arch) }, lower = lower }
    end,
  })
end

---@param path string a cache folder, a compiled module or a kernel's file
---@return ks.Kernel[]
function inductor.read(path)
  local description, sources = describe(path)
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
    return instantiate(described, sources)
  end)
end

return inductor
