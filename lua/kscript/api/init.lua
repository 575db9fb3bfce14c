-- The public names. docs/lua.md and docs/modules.md describe them.
local Buffer = require("kscript.gpu.buffer")
local cache = require("kscript.base.cache")
local command_line = require("kscript.api.command_line")
local config = require("kscript.data.config")
local core = require("kscript.core")
local device = require("kscript.gpu.device")
local dtype = require("kscript.data.dtype")
local errors = require("kscript.base.errors")
local footnotes = require("kscript.report.footnotes")
local installation = require("kscript.api.installation")
local log = require("kscript.base.log")
local Program = require("kscript.api.program")
local python_export = require("kscript.report.exports.python")
local records = require("kscript.data.records")
local result = require("kscript.data.result")
local save = require("kscript.report.save")
local tabulate = require("kscript.report.table")
local terminal = require("kscript.base.terminal")
local util = require("kscript.base.util")
local values = require("kscript.data.values")

local ks = {
  -- Recipes
  options = require("kscript.api.options").parse,
  open = require("kscript.api.open").kernels,
  runner = require("kscript.api.runner").new,
  table = tabulate.text,
  column = tabulate.column,
  markdown = tabulate.markdown,
  markdown_text = tabulate.escape,
  printable = util.printable,
  wrap = terminal.wrap,
  summary = require("kscript.report.summary"),
  footnotes = footnotes.of_kernels,
  total_line = require("kscript.report.total_line"),
  save = save.write,
  write = save.text,
  fail = errors.input,
  log = log.say,
  warn = log.warn,
  fastest_first = result.fastest_first,
  tie = result.tie,
  format = config.format,
  same = config.same,
  short_key = util.short_key,

  -- The larger steps of the shipped recipes
  conclude = require("kscript.api.helpers.conclude"),
  changes = require("kscript.api.helpers.changes"),
  changes_markdown = require("kscript.api.helpers.changes_markdown"),
  dispatch_table = require("kscript.api.helpers.dispatch_table"),
  heaviest_first = require("kscript.api.helpers.heaviest_first"),
  module_totals = require("kscript.api.helpers.module_totals"),
  roofline = require("kscript.api.helpers.roofline"),
  time_defaults = require("kscript.api.helpers.time_defaults"),
  trace_tables = require("kscript.api.helpers.trace_tables"),
  tune = require("kscript.api.helpers.tune"),
  triton_module = require("kscript.api.helpers.triton_module"),

  -- Programs
  recipe = require("kscript.api.recipe").call,
  settings = require("kscript.data.assignments"),

  -- This machine
  version = installation.version,
  installed = installation.survey,
  cache = cache.usage,
  clear_cache = cache.clear,
  store = require("kscript.store.archive").new,

  -- Tuning
  strategy = require("kscript.search.strategy").load,
  groups = require("kscript.search.group").sharing,
  families = require("kscript.data.shapes").families,
  total = require("kscript.data.verdict").total,
  model = core.model,
  c_header = require("kscript.report.exports.header"),
  json_picks = require("kscript.report.exports.dispatch").json,
  torch_picks = python_export.text,
  picks_line = python_export.line,

  -- Modules
  kernel = require("kscript.formats.lua.definition").new,
  input = values.input,
  output = values.output,
  inout = values.inout,
  scratch = values.scratch,
  struct = values.struct,
  record = records.new,
  tensor_map = values.tensor_map,
  pointers = values.pointers,
  texture = values.texture,
  pow2 = values.pow2,
  range = values.range,
  python_package = require("kscript.toolchain.python").package,

  -- The direct API
  devices = device.list,
  device = device.open,
  synchronize = device.synchronize,
  free_memory = device.free_memory,
  compare = Buffer.compare,
  compile = Program.compile,
  load = Program.load,
  time = Program.time,
  counters = Program.counters,
}

local ARCH_WITHOUT_GPU = "sm_90"

-- Few runs need the next five, so what they use is loaded when they are called.

---@param command string[]
---@param options? ks.ExecuteOptions
---@return ks.Execution
function ks.execute(command, options)
  return require("kscript.external").execute(command, options)
end

---@param command string[]
---@param options ks.TurnOptions
---@return ks.Turns? turns
---@return ks.TurnFailure? failure
function ks.time_in_turns(command, options)
  return require("kscript.external.turns")(command, options)
end

---@param kernels ks.Kernel[]
---@param options? table
---@return ks.ModuleTime[]
function ks.time_modules(kernels, options)
  return require("kscript.external.modules")(kernels, options, command_line.get().writing["--chrome"])
end

---@param path string
---@param guess ks.Guess
---@param match? string
---@return ks.Signature[]
function ks.signatures(path, guess, match)
  local arch = device.arch() or ARCH_WITHOUT_GPU
  return require("kscript.api.helpers.signatures").read(path, guess, match, arch, command_line.get().compiler)
end

---@param path string
---@param options? { folder: string? }
---@return string text
---@return string[] doubts
function ks.t1_module(path, options)
  return require("kscript.api.helpers.t1.module")(path, options)
end

---@param a number
---@param b number
---@return integer # a / b, rounded up
function ks.cdiv(a, b)
  if not (util.whole(a) and util.whole(b)) or b == 0 then
    errors.blame("ks.cdiv takes two whole numbers, the second not 0, but got %s and %s", a, b)
  end
  return util.cdiv(math.floor(a), math.floor(b))
end

---@param name string
---@param shape integer[]
---@param options? table
---@return ks.Buffer # on the GPU
function ks.buffer(name, shape, options)
  return Buffer.new(name, shape, options, false)
end

---@param name string
---@param shape integer[]
---@param options? table
---@return ks.Buffer # on the host
function ks.array(name, shape, options)
  return Buffer.new(name, shape, options, true)
end

---@return ks.Stream
function ks.stream()
  device.open()
  return core.stream()
end

---@return ks.Event
function ks.event()
  device.open()
  return core.event()
end

-- ks.i32(n), ks.f32(x) and so on
for name in pairs(dtype.all) do
  rawset(ks, name, function(value)
    return values.scalar(name, value)
  end)
end

return setmetatable(ks, {
  __index = function(_, name)
    errors.blame("there is no ks.%s; %s", name, errors.suggest(name, util.sorted_keys(ks)))
  end,
})
