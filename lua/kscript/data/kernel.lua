-- The one read-only kernel type that every reader returns, and the plain data it is lowered to.
local config = require("kscript.data.config")
local errors = require("kscript.base.errors")
local util = require("kscript.base.util")

---@class ks.Kernel
---@field name string
---@field key string
---@field shape table<string, any>
---@field ranges? table<string, ks.Range> of the sizes that vary, if it is one of the shapes of those
---@field space ks.Space
---@field default ks.Config absent from some recordings
---@field verdict? ks.Verdict of a recording: what the run that made it chose
---@field candidates ks.Config[]
---@field bytes? number moved by one call
---@field bytes_read? number
---@field bytes_written? number
---@field bytes_upper_bound? boolean it may move fewer
---@field flops? number
---@field calls integer
---@field in_model_us? number of one call, in a trace that it was joined to
---@field modules { path: string, name: string, calls: integer, positions: integer[]? }[] that launch it
---@field meta table<string, any>
---@field unsupported? string why it cannot run
---@field at fun(self: ks.Kernel, shape: table): ks.Kernel
---@field source fun(self: ks.Kernel): string, string
---@field arguments fun(self: ks.Kernel): table
---@field call fun(self: ks.Kernel, args: table, config: ks.Config?)

---A buffer argument.
---@class ks.View: ks.Layout
---@field storage integer
---@field name string
---@field role "input"|"output"|"inout"|"scratch"
---@field fill? ks.Fill
---@field partial? boolean an output that the kernel need not write all of
---@field tolerance? ks.Tolerance
---@field expected? string the hash of its correct contents

---What a GPU worker holds for a kernel, whatever the config.
---@class ks.Setup
---@field storages integer[] sizes in bytes
---@field views ks.View[]
---@field check "default"|"reference"|"off"
---@field positive? boolean fill with positive values from the start
---@field reads_nothing? boolean so an output that is all one value says nothing against the inputs

---One of: a scalar's bytes in hex; a pointer; a tensor map of one; a struct.
---@class ks.Param
---@field hex? string
---@field pointer? ks.View
---@field is_descriptor? boolean of a pointer that Triton takes as a tensor descriptor
---@field box? integer[]
---@field swizzle? integer
---@field fields? { offset: integer, value: ks.Param }[]
---@field size? integer

---@class ks.Step
---@field program integer which of the plan's builds
---@field symbol string
---@field grid integer[]
---@field block integer[]
---@field shared integer
---@field cluster? integer[]
---@field cooperative? boolean
---@field params ks.Param[]

---@class ks.Launch
---@field steps ks.Step[]
---@field scratch { storages: integer[], views: ks.View[] }
---@field constants { program: integer, symbol: string, value: ks.Param }[]

---How to build one config, and how to launch what is built.
---@class ks.Plan
---@field builds ks.Build[]
---@field lower fun(facts: ks.Facts[]): ks.Launch
---@field outline? fun(): table plain data that, with the builds, decides the launch; a yardstick has none
---@field warnings? fun(facts: ks.Facts[]): string[] about a config that has compiled
---@field explain? fun(failure: ks.Facts): string? adds to a compile error; may raise a module error

---What a reader gives the runner: `replay`, or `plan` and `setup`.
---@class ks.Lowering
---@field plan? fun(config: ks.Config, device: table): ks.Plan
---@field setup? fun(): ks.Setup, table<string, string>
---@field parameters? fun(): table<any, any> its views and numbers, by position and by name
---@field source? { text: string, path: string } the text that is compiled, and the file that holds it
---@field reference? fun(device: table): ks.Plan
---@field blame_reference? fun(outcome: table) raises the module's error for a reference that failed
---@field replay? fun(config: ks.Config): table
---@field verdict? fun(kernel: ks.Kernel): ks.Verdict
---@field recorded? { device: table, timer: string?, cache: string?, method: integer?, check: string? }
---@field limits? { floor: ks.Limit?, ceiling: ks.Limit?, curve: ks.Limit[]? } as recorded
---@field place? { path: string, position: integer } the module.lua that returns it, and where in its list
---@field is_resized? boolean its sizes are not those that its compiled module was made with
---@field is_unreadable? boolean neither it nor any other kernel from the same place can be run
---@field entry? fun(): string? the default config's name in a trace, if that is not its own
---@field grid? fun(): integer[] the default config's
---@field is_yardstick? boolean kscript's own, and no part of the results
---@field notes? string[]
---@field locate_param? fun(name: string): ks.Place where its module lists a param
---@field why_zero? string a likely cause of outputs that are all zero
---@field candidates fun(): ks.Config[]
---@field at? fun(shape: table): ks.Kernel
---@field anchor? ks.Config a config that stands for any default, where a plan's outline holds all of the setup
---@field sizes? table<string, any> what `at` and --shape can set, if that is not its shape
---@field dimensions? table<string, ks.Dimension> the sizes that its module lets vary
---@field allows? fun(c: ks.Config, shape: table): any whether a config is valid at another shape
---@field ranges? table<string, ks.Range>
---@field family? table the same for all of one kernel's shapes in those ranges
---@field serial? integer counts the kernels in the order they were made

local kernel = {}

local made_so_far = 0

---@type table<ks.Kernel, ks.Lowering>
local lowerings = setmetatable({}, { __mode = "k" })

---@param self ks.Kernel
---@param shape table
---@return ks.Kernel
local function at(self, shape)
  local reshape = lowerings[self].at or errors.blame("%s has only the shape it was read with", self.name)
  errors.check_keys(shape, util.sorted_keys(util.merge(self.shape, lowerings[self].sizes)), "the shape")
  return reshape(util.merge(util.plain(self.shape), util.plain(shape)))
end

---@param of ks.Kernel
---@return ks.Lowering
local function with_code(of)
  if kernel.lowering(of).replay then errors.blame("%s is from a recording, which holds no code", of.name) end
  return lowerings[of]
end

---@param self ks.Kernel
---@return string text
---@return string path
local function source(self)
  local found = assert(with_code(self).source)
  return found.text, found.path
end

kernel.methods = { at = at, source = source }
for _, name in ipairs({ "arguments", "call" }) do
  kernel.methods[name] = function(...)
    return require("kscript.gpu.call")[name](...)
  end
end

---@param fields table
---@param lowering ks.Lowering
---@return ks.Kernel
function kernel.new(fields, lowering)
  local public, verdict = { at = at, space = fields.space }, nil
  for name, value in pairs(util.merge({ shape = {}, calls = 1, modules = {}, meta = {} }, fields)) do
    public[name] = public[name] or util.freeze(value)
  end
  local made = setmetatable({}, {
    __name = "kscript.kernel",
    __index = function(self, name)
      -- Listed on demand: a module's candidates are its whole space.
      if name == "candidates" then return lowering.candidates() end
      if name == "ranges" then return lowering.ranges end
      if name == "verdict" then
        verdict = verdict or lowering.verdict and lowering.verdict(self)
        return verdict
      end
      return kernel.methods[name] or public[name]
    end,
    __newindex = function(_, name)
      error(("cannot set '%s': a kernel is read-only"):format(name), 2)
    end,
    __pairs = function()
      return next, public, nil
    end,
  })
  lowerings[made] = lowering
  return kernel.put_last(made)
end

---@param of ks.Kernel
---@return ks.Kernel # which reports now list after all the others so far
function kernel.put_last(of)
  made_so_far = made_so_far + 1
  lowerings[of].serial = made_so_far
  return of
end

---@param of ks.Kernel
---@param text? string
---@return boolean # whether its name or its key contains that
function kernel.matches(of, text)
  return not text or of.name:find(text, 1, true) ~= nil or of.key:find(text, 1, true) ~= nil
end

---@param of ks.Kernel
---@param configs any what a recipe or a strategy asked for
---@return ks.Config[] # with the space's own values
function kernel.members(of, configs)
  if not util.is_list(configs) then errors.blame("measure takes a list of configs; put one in { }") end
  return util.map(configs, function(c)
    local objection = of.space:why_invalid(c)
    if objection then errors.blame("a config is not in the space of %s: %s", of.name, objection) end
    return of.space:canonical(c)
  end)
end

---@param of ks.Kernel
---@param c? ks.Config
---@return ks.Config # that one or the default, of a kernel that has code to run
function kernel.runnable(of, c)
  with_code(of)
  if of.unsupported then errors.blame("%s cannot be run: %s", of.name, of.unsupported) end
  return util.freeze(kernel.members(of, { c or of.default })[1])
end

---@param of ks.Kernel
---@param c ks.Config
---@param plan ks.Plan
---@param built ks.Built[]
---@return ks.Facts[] # unless a build failed, which is an error
function kernel.facts_of(of, c, plan, built)
  return util.map(built, function(one)
    if not one.facts.failed then return one.facts end
    if plan.explain then plan.explain(one.facts) end
    return errors.missing("%s does not compile with %s:\n%s", of.name, config.format(c), one.facts.log)
  end)
end

---@param value any
---@return ks.Lowering
function kernel.lowering(value)
  return lowerings[value] or errors.blame("expected a kernel from ks.open, not %s", type(value))
end

return kernel
