-- ks.open: reads modules of any format, and gives their kernels at the sizes that are wanted.
local call = require("kscript.gpu.call")
local claims = require("kscript.base.claims")
local command_line = require("kscript.api.command_line")
local compilers = require("kscript.compilers")
local config = require("kscript.data.config")
local destinations = require("kscript.base.destinations")
local errors = require("kscript.base.errors")
local formats = require("kscript.formats")
local kernel_type = require("kscript.data.kernel")
local log = require("kscript.base.log")
local program = require("kscript.external.trace.program")
local PublicRunner = require("kscript.api.runner")
local shapes = require("kscript.data.shapes")
local shares = require("kscript.report.shares")
local Stopwatch = require("kscript.base.stopwatch")
local util = require("kscript.base.util")

local open = {}

kernel_type.methods.arguments = call.arguments

---Queues the kernel, and returns without waiting for it.
---@param kernel ks.Kernel
---@param args table
---@param c? ks.Config
function kernel_type.methods.call(kernel, args, c)
  call.loaded(kernel, args, c, PublicRunner.compile):queue()
end

---@param shape table<string, any>
---@return ks.ReadContext
function open.context(shape)
  local function warn(path, text)
    log.warn("%s: %s", path, text)
  end
  return { shape = shape, deadline = command_line.get().deadline, compile = PublicRunner.compile,
    warm_up = PublicRunner.warm_up, warn = warn }
end

---@param paths any
---@param context ks.ReadContext
---@return ks.Kernel[]
local function read_all(paths, context)
  if not (util.is_list(paths) and paths[1]) then errors.input("name a module: %s", formats.choices()) end
  local kernels = {}
  for _, given in ipairs(paths) do
    local all = formats.detect(given)
    for _, found in ipairs(all) do
      for _, file in ipairs(found.files) do
        claims.input(file)
      end
      util.extend(kernels, found.format.read(found.path, util.merge(context, { is_shared = all[2] ~= nil })))
    end
  end
  return kernels
end

---@param kernel ks.Kernel
---@param matching ks.Kernel[]
---@return boolean # whether one of those is held against it
local function is_baseline_among(kernel, matching)
  if not kernel.meta.job then return false end
  for _, variant in ipairs(matching) do
    if shares.is_baseline_of(variant, kernel) then return true end
  end
  return false
end

---@param kernels ks.Kernel[]
---@param match? string
---@return ks.Kernel[] kept
---@return ks.Kernel[] others
local function split_by_match(kernels, match)
  local kept = {}
  local others = {}
  local matching = util.filter(kernels, function(kernel)
    return kernel_type.matches(kernel, match)
  end)
  for _, kernel in ipairs(kernels) do
    local is_kept = kernel_type.matches(kernel, match) or is_baseline_among(kernel, matching)
    table.insert(is_kept and kept or others, kernel)
  end
  if not kept[1] then
    local count = (kernels[2] and "are " or "is ") .. util.counted(#kernels, "kernel")
    errors.input("no kernel's name or key contains '%s'; there %s, such as %s", match, count, kernels[1].name)
  end
  return kept, others
end

---@param kernels ks.Kernel[]
---@param wanted table<string, any>
local function check_size_names(kernels, wanted)
  local known = {}
  for _, kernel in ipairs(kernels) do
    known = util.merge(known, kernel_type.resizing(kernel).sizes or kernel.shape)
  end
  local hint = "of Inductor's sizes, only a symbol such as s77 can"
  if next(known) then hint = "there are " .. config.format(known) end
  for _, name in ipairs(util.sorted_keys(wanted)) do
    if known[name] == nil then errors.input("no kernel has a size '%s' that can be set; %s", name, hint) end
  end
end

---@param kernels ks.Kernel[]
---@param wanted table<string, any>
---@return ks.Kernel[]
local function at_their_shapes(kernels, wanted)
  local _ <close> = next(wanted) and PublicRunner.borrow() -- a reader may ask a compile worker about each size
  local all = {}
  for _, kernel in ipairs(kernels) do
    util.extend(all, util.map(shapes.expand(kernel, wanted), kernel_type.put_last))
  end
  if not all[1] then errors.input("nothing was recorded at the sizes that --shape gives") end
  return all
end

---@param modules string|string[]
---@param options? { match: string?, shape: table<string, any>?, trace: (string|table)?, compiler: string? }
---@return ks.Kernel[]
function open.kernels(modules, options)
  options = options or {}
  errors.check_keys(options, { "match", "shape", "trace", "compiler" }, "ks.open's options")
  local _ <close> = Stopwatch.describing:start()
  local given = command_line.get()
  local wanted = options.shape or given.shape or {}
  local compiler = options.compiler or given.compiler
  if compiler and not util.find(compilers.choices(), compiler) then
    errors.blame("unknown compiler '%s'; %s", compiler, errors.suggest(compiler, compilers.choices()))
  end
  local paths = type(modules) == "string" and { modules } or modules --[[@as string[] ]]
  local kernels = read_all(paths, util.merge(open.context(wanted), { compiler = compiler }))
  local kept, others = split_by_match(kernels, options.match)
  check_size_names(kernels, wanted)
  local chosen = at_their_shapes(kept, wanted)
  local trace = options.trace or given.trace
  if type(trace) == "string" then claims.input(trace) end
  if trace then
    local _ <close> = PublicRunner.borrow() -- a reader may ask a compile worker about each size
    chosen = program.weighed_by(chosen, trace, others, next(wanted) == nil)
  elseif not next(wanted) then -- at other sizes, they are no longer the program's kernels
    chosen = program.of_capture(chosen, paths, others)
  end
  destinations.reserve_numbered(given.writing["--t4"], #chosen)
  return chosen
end

return open
