-- Makes a kernel of each kind of launch in a capture.
local arguments_of = require("kscript.formats.triton_program.arguments")
local cache = require("kscript.base.cache")
local configs = require("kscript.formats.triton_program.configs")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local folder = require("kscript.formats.triton_program.folder")
local kernel = require("kscript.data.kernel")
local layout = require("kscript.data.layout")
local plan = require("kscript.formats.triton_program.plan")
local python = require("kscript.toolchain.python")
local read_params = require("kscript.formats.triton_program.params")
local Space = require("kscript.data.space")
local triton = require("kscript.compilers.triton.build")
local util = require("kscript.base.util")

local OTHER_SIZES = "it ran at many sizes, so its calls include those at sizes within a factor of two of this one"

---@param launch ks.JitLaunch
---@param tuned ks.Config
---@return table<string, integer> # the numbers that say how large the launch is
local function shape_of(launch, tuned)
  local shape = {}
  for _, parameter in ipairs(launch.parameters) do
    local name = parameter.name
    local is_size = math.type(parameter.value) == "integer" and not name:lower():find("stride")
    local may_vary = parameter.type == "constexpr" and launch.pin.key[name] == nil
    if is_size and not may_vary and tuned[name] == nil then shape[name] = parameter.value end
  end
  local largest = 0
  for _, tensor in pairs(launch.tensors) do
    largest = math.max(largest, layout.count(tensor.shape))
  end
  shape.numel = shape.numel or largest
  return shape
end

---@param root string
---@param views ks.View[]
---@return table<string, string> # the data that they are filled from, by hash
local function blobs_of(root, views)
  local blobs = {}
  for _, view in ipairs(views) do
    local hash = view.fill and view.fill.blob
    if hash then
      local data, reason = files.read(folder.path(root, hash .. ".data"))
      blobs[hash] = data or errors.input("cannot read %s; capture the program again", reason)
    end
  end
  return blobs
end

---@param launch ks.JitLaunch
---@param arguments ks.JitArguments
---@return table<any, any> # the views and numbers that are not compiled in, by position and by name
local function parameters_of(launch, arguments)
  local parameters = {}
  local position = 0
  for _, parameter in ipairs(launch.parameters) do
    if parameter.type ~= "constexpr" then
      local view = arguments.views[parameter.name]
      local value = view or plan.number_of(parameter) ---@type ks.View|number|boolean
      if view and view.role == "scratch" then value = false end
      position = position + 1
      parameters[position] = value
      parameters[parameter.name] = value
    end
  end
  return parameters
end

---@param root string
---@param launch ks.JitLaunch
---@param text string its source
---@param arguments ks.JitArguments
---@param own ks.JitConfigs
---@return ks.Runnable
local function runnable_of(root, launch, text, arguments, own)
  local source = triton.source(launch.source .. ".py", text)
  return {
    setup = function()
      return arguments.setup, blobs_of(root, arguments.setup.views)
    end,
    plan = function(c, device)
      return plan.new(launch, source, arguments, own.changes(c), device.arch)
    end,
    parameters = function()
      return parameters_of(launch, arguments)
    end,
    traced_as = function()
      return launch.symbol, launch.grid
    end,
    pin = function(passed)
      local grids = util.map(passed, function(c)
        return { config = c, grid = own.changes(c).grid }
      end)
      return util.merge(launch.pin, { name = launch.name, grids = grids, triton = launch.triton })
    end,
  }
end

---@param root string
---@param launch ks.JitLaunch
---@param entry? ks.Definition from params.lua
---@param fields table receives those of a kernel that can be run
---@param parts ks.KernelParts likewise
local function add_runnable(root, launch, entry, fields, parts)
  local path = folder.path(root, launch.source .. ".py")
  local text, reason = files.read_text(path)
  if not text then return errors.input("cannot read %s; capture the program again", reason) end
  local own = configs.of(launch, entry)
  local arguments = arguments_of(launch, own.changes(own.default).zeroed, entry)
  fields.space = own.space
  fields.default = own.default
  fields.shape = shape_of(launch, own.default)
  fields.bytes = arguments.read + arguments.written
  fields.bytes_read = arguments.read
  fields.bytes_written = arguments.written
  fields.bytes_upper_bound = true -- nothing says how much of a tensor is read
  fields.meta = util.merge(launch.facts, fields.meta, {
    category = launch.configs and "triton_autotune" or "triton_jit",
    source = path,
    fingerprint = cache.key({ launch.pin.code, launch.pin.is_autotuned, launch.pin.key }),
    triton = launch.triton,
    is_default_untuned = own.is_default_untuned or nil,
  })
  parts.candidates = own.candidates
  parts.is_autotuned = launch.configs ~= nil
  parts.source = { text = text, path = path }
  parts.runnable = runnable_of(root, launch, text, arguments, own)
  parts.notes = util.extend(util.extend({}, own.notes), arguments.notes)
  if launch.has_other_sizes then table.insert(parts.notes, OTHER_SIZES) end
end

---@param root string
---@param launches ks.JitLaunch[]
---@param context ks.ReadContext
local function warn_of_other_triton(root, launches, context)
  local found = python.best()
  local installed = found and found.versions.triton
  for _, launch in ipairs(launches) do
    if installed and launch.triton and launch.triton:match("[^+]*") ~= installed:match("[^+]*") then
      local text = "it was captured with Triton %s, and is compiled here with %s; set KSCRIPT_PYTHON to the program's"
      return context.warn(root, text:format(launch.triton, installed))
    end
  end
end

---@param root string a capture's folder
---@param context ks.ReadContext
---@return ks.Kernel[]
return function(root, context)
  local launches = folder.launches(root)
  local names = util.map(launches, function(launch)
    return launch.name
  end)
  local entries = read_params(folder.params_path(root), names, context.deadline)
  local is_unreadable = #util.filter(launches, plan.why_unsupported) == #launches and not context.is_shared
  warn_of_other_triton(root, launches, context)
  return util.map(launches, function(launch, position)
    local calls = math.max(launch.calls, 1) -- a CUDA graph that holds it may never have been replayed
    local fields = {
      name = launch.name,
      key = launch.key,
      calls = calls,
      modules = { { path = folder.path(root), name = "jit", calls = calls } },
      unsupported = plan.why_unsupported(launch),
      meta = { category = "triton_jit", source = launch.path, defined_in = launch.module },
      space = Space.of({}),
      default = {},
    }
    local parts = {
      candidates = function()
        return {}
      end,
      resizing = { sizes = {} },
      origin = { format = "triton_program", path = root, position = position },
      is_unreadable = is_unreadable,
    }
    if not fields.unsupported then add_runnable(root, launch, entries[launch.name], fields, parts) end
    return kernel.new(fields, parts)
  end)
end
