-- Compiling, loading and launching in this process: the direct API.
local Buffer = require("kscript.gpu.buffer")
local core = require("kscript.core")
local counters = require("kscript.gpu.counters")
local cuda = require("kscript.compilers.nvrtc.build")
local device = require("kscript.gpu.device")
local errors = require("kscript.base.errors")
local facts = require("kscript.compilers.facts")
local files = require("kscript.base.files")
local includes = require("kscript.compilers.nvrtc.includes")
local layout = require("kscript.data.layout")
local log = require("kscript.base.log")
local nvrtc = require("kscript.compilers.nvrtc.run")
local parameters = require("kscript.data.parameters")
local sass = require("kscript.toolchain.sass")
local structs = require("kscript.data.structs")
local timer = require("kscript.gpu.timer")
local util = require("kscript.base.util")
local validity = require("kscript.compilers.validity")
local values = require("kscript.data.values")

local LAUNCH_KEYS = { "grid", "block", "shared", "cluster", "cooperative", "args", "stream", "kernel" }

---@class ks.Program
---@field log string
---@field ptx? string
---@field cubin? string
---@field private facts ks.Facts
---@field private build? ks.Build
---@field private types? ks.Types
---@field private loaded? ks.RawProgram
local Program = { __name = "kscript.Program" }
Program.__index = Program

---A kernel of a program.
---@class ks.Function
---@field name string
---@field regs integer
---@field spills? integer
---@field shared integer
---@field package raw fun(): ks.RawFunction
---@field package params? ks.KernelParam[]
---@field package types fun(): ks.Type[]? of its parameters
local Function = { __name = "kscript.Function" }
Function.__index = Function
Program.Function = Function

---@param text string
---@param options? { names: string[]?, defines: ks.Config?, options: string[]?, arch: string?, file: string? }
---@return ks.Program
function Program.compile(text, options)
  options = options or {}
  errors.check_keys(options, { "names", "defines", "options", "arch", "file" }, "ks.compile's options")
  if type(text) ~= "string" then errors.blame("ks.compile takes the source as a string") end
  local flags, folders = cuda.split_options(options.options or {}, ".")
  local defines = options.defines or {}
  local problem = validity.why_invalid_defines(defines)
  if problem then errors.blame("%s", problem) end
  if not flags then return errors.blame("options must be a list of strings") end
  local source = includes.gather(options.file or "source.cu", text, folders)
  local arch = options.arch or device.open().arch
  local build = cuda.build(source, defines, flags, arch, options.names or {})
  local found, made = nvrtc.run(build.request, build.blobs)
  if found.failed then
    errors.blame("the source does not compile:\n%s%s", found.log, cuda.hint(build, found.log) or "")
  end
  return setmetatable({ log = found.log, ptx = made.ptx, cubin = made.cubin, facts = found, build = build }, Program)
end

---@param code string PTX, a cubin, or the path of a file that holds one
---@return ks.Program
function Program.load(code)
  local is_path = not code:find("[\0\n]")
  if is_path then
    local bytes, reason = files.read(code)
    if not bytes then return errors.blame("cannot read %s", reason) end
    code = bytes
  end
  local self = setmetatable({ log = "" }, Program)
  local is_cubin = code:find("\0", 1, true)
  if is_cubin then
    self.cubin = code
    self.facts = facts.read("", "")
  else
    local without_comments = code:gsub("//[^\n]*", "")
    self.ptx = code
    self.facts = facts.read("", without_comments)
  end
  self:raw() -- loads it now, so that bad code is refused here
  return self
end

---@private
---@return ks.RawProgram
function Program:raw()
  device.open()
  self.loaded = self.loaded or core.load(self.cubin or self.ptx --[[@as string]])
  return self.loaded
end

---Finding the types takes a second compile, so it waits until a struct is passed.
---@private
---@return ks.Types # none for code that was loaded
function Program:need_types()
  if not self.types and self.build then
    local failure
    self.types, failure = nvrtc.types(self.build.request, self.build.blobs)
    if failure then log.warn("the layout of the program's structs was not checked: %s", failure:match("[^\n]*")) end
  end
  self.types = self.types or { params = {}, variables = {} }
  return self.types
end

---@return string[] # of its kernels, as `kernel` takes them
function Program:names()
  local names = {}
  for name, symbol in pairs(self.facts.symbols or {}) do
    names[symbol] = name
  end
  return util.map(util.sorted_keys(self.facts.kernels), function(symbol)
    return names[symbol] or symbol
  end)
end

---@param name string one of the compile's `names`, or a symbol
---@return ks.Function
function Program:kernel(name)
  local symbols = self.facts.symbols
  local symbol = symbols and symbols[name] or name
  local found = self.facts.kernels[symbol]
  if symbols and not found then
    errors.blame("the program has no kernel '%s'; list it in ks.compile's names, or make it extern \"C\"", name)
  end
  local raw = util.once(function()
    return self:raw():find(symbol)
  end)
  local function types()
    return self:need_types().params[symbol]
  end
  local from_driver -- code that was loaded has no compiler's log to give its registers
  if not symbols then from_driver = raw():facts() end
  local fields = util.merge(from_driver, found, { name = name, raw = raw, types = types })
  return setmetatable(fields, Function)
end

---Refuses a value that cannot be passed to a kernel, or a struct that holds one.
---@param value any
---@param position integer
local function check_argument(value, position)
  if Buffer.is(value) then return end
  if not (values.is_argument(value) and util.find({ "scalar", "struct", "tensor_map" }, value.kind)) then
    errors.blame(
      "argument %d must be a ks.buffer, a typed scalar such as ks.i32(n), a struct or a tensor map", position
    )
  end
  if value.kind ~= "struct" then return end
  for _, field in ipairs(value.fields) do
    check_argument(field, position)
  end
end

---@param value any a buffer, a scalar or a tensor map
---@return string
local function pack_leaf(value)
  if Buffer.is(value) then return ("<i8"):pack(value.raw:address()) end
  if value.kind == "scalar" then return value.bytes end
  return core.tensor_map(value.buffer.raw, value.box, value.swizzle)
end

---@param value any
---@param position integer
---@param ctype? ks.Type the compiler's, for a struct
---@return string
local function pack(value, position, ctype)
  check_argument(value, position)
  if value.kind ~= "struct" then return pack_leaf(value) end
  local leaves, size = structs.place(value, ctype)
  if not leaves then return errors.blame("argument %d %s", position, size) end
  return util.pack_fields(leaves, size --[[@as integer]], pack_leaf)
end

---Sets a `__constant__` or `__device__` variable.
---@param name string
---@param value any a buffer's contents, a typed scalar or a struct
function Program:set(name, value)
  local symbol = (self.facts.symbols or {})["&" .. name] or name
  local ctype
  if parameters.need_types({ value }) then ctype = self:need_types().variables[symbol] end
  local loaded = self:raw()
  local bytes = Buffer.is(value) and value:bytes() or pack(value, 1, ctype)
  loaded:set(symbol, bytes)
end

---@return string
function Program:sass()
  if not self.cubin then errors.blame("a program that was loaded from PTX has no cubin to disassemble") end
  return sass(self.cubin)
end

function Program:close()
  if self.loaded then self.loaded:close() end
end
Program.__close = Program.close

---@param size integer|integer[]|nil
---@return integer[]?
local function dimensions(size)
  return type(size) == "number" and { size } or size --[[@as integer[]?]]
end

---@param f ks.Function
---@param args any[]
---@return ks.Type[] # of its parameters; none unless the arguments need them, and there is one for each
local function param_types(f, args)
  if not parameters.need_types(args) then return {} end
  local ctypes = f.types()
  if not ctypes or #ctypes ~= #args then return {} end
  return ctypes
end

---Checks a launch as the user wrote it, and packs its arguments.
---@param f ks.Function
---@param launch table
---@return table # for core.launch
local function prepare(f, launch)
  errors.check_keys(launch, LAUNCH_KEYS, "launch")
  if getmetatable(f) ~= Function then errors.blame("a launch needs a kernel, from program:kernel(name)") end
  if not (launch.grid and launch.block) then errors.blame("a launch needs a grid and a block") end
  local args = launch.args or {}
  local ctypes = param_types(f, args)
  local params = util.map(args, function(value, i)
    return pack(value, i, ctypes[i])
  end)
  local problem = f.params and parameters.why_invalid(args, f.params, f.name, ctypes)
  if problem then errors.blame("%s", problem) end
  return {
    func = f.raw(),
    params = params,
    grid = dimensions(launch.grid),
    block = dimensions(launch.block),
    cluster = dimensions(launch.cluster),
    shared = launch.shared,
    cooperative = launch.cooperative,
  }
end

---Queues the kernel, and returns without waiting for it.
---@param launch table
function Function:launch(launch)
  core.launch(prepare(self, launch), launch.stream)
end

---@param block integer|integer[]
---@param shared? integer dynamic bytes
---@return number share of an SM's threads that can be resident
---@return integer blocks for each SM
function Function:occupancy(block, shared)
  local gpu = device.open()
  local threads = layout.count(dimensions(block) or {})
  local blocks = self.raw():blocks_per_sm(threads, shared)
  local resident_warps = blocks * util.cdiv(threads, gpu.warp_size)
  return resident_warps * gpu.warp_size / gpu.max_threads_per_sm, blocks
end

---@param buffer ks.Buffer
---@return ks.RawBuffer[] # the bytes from its first element to its last, and a new copy of them
local function save_contents(buffer)
  local bytes = layout.end_offset(util.merge(buffer, { offset = 0 }))
  local span = buffer.raw:view("u8", { bytes })
  local saved = core.buffer("u8", { bytes })
  core.copy(saved, span)
  return { span, saved }
end

---@param launches table one that names its kernel, or a list of them
---@param buffers? ks.Buffer[] to put back before each run, and at the end
---@param measure fun(launches: table[], restores: ks.RawBuffer[][]): any
---@return any # what that returns
local function measure_and_restore(launches, buffers, measure)
  local list = launches[1] and launches or { launches }
  local prepared = util.map(list, function(launch)
    return prepare(launch.kernel, launch)
  end)
  device.need_support()
  local restores = util.map(buffers or {}, save_contents)
  local measured = measure(prepared, restores)
  for _, pair in ipairs(restores) do
    local span, saved = table.unpack(pair)
    core.copy(span, saved)
    core.synchronize()
    saved:close()
  end
  return measured
end

---@param options { l2: any, cache: any } `cache` is another name for `l2`
---@return string? # the state that L2 is to be in before each run, if one was given
local function l2_state(options)
  for _, key in ipairs({ "l2", "cache" }) do
    local state = options[key]
    if state ~= nil and not util.find(timer.L2_STATES, state) then
      errors.blame("unknown %s '%s'; %s", key, state, errors.suggest(state, timer.L2_STATES))
    end
  end
  if options.l2 and options.cache and options.l2 ~= options.cache then
    errors.blame("l2 is '%s' but cache is '%s'; they are two names for one option, so give only l2",
      options.l2, options.cache)
  end
  return options.l2 or options.cache
end

---Times a launch, or a list of them from first start to last end. Each names its `kernel`.
---@param launches table
---@param options? table timer settings, `l2`, and `restore`: buffers to put back before each sample
---@return ks.Timed
function Program.time(launches, options)
  options = options or {}
  errors.check_keys(options, util.extend({ "restore", "l2" }, timer.SETTINGS), "ks.time's options")
  local settings = util.merge(options, { cache = l2_state(options) })
  return measure_and_restore(launches, options.restore, function(prepared, restores)
    return timer.time(prepared, restores, settings)
  end)
end

---@param launches table one that names its kernel, or a list of them
---@param options? { metrics: string[]?, l2: string?, cache: string?, restore: ks.Buffer[]? }
---@return table<string, number>? values
---@return string? reason why they cannot be read here
function Program.counters(launches, options)
  options = options or {}
  errors.check_keys(options, { "metrics", "l2", "cache", "restore" }, "ks.counters's options")
  local names = counters.names(options.metrics)
  local l2 = l2_state(options)
  local reading = measure_and_restore(launches, options.restore, function(prepared, restores)
    return counters.read(prepared, restores, { cache = l2 }, names)
  end)
  return counters.accept(reading)
end

return Program
