-- The one read-only kernel type that every format's reader returns.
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

---What the runner needs in order to compile and launch a kernel.
---@class ks.Runnable
---@field setup fun(c: ks.Config?): ks.Setup, table<string, string> its arguments, and the data that fills them, by hash
---@field stands_for? fun(c: ks.Config): ks.Config if configs differ in their answers: the one that `setup` gets for it
---@field plan fun(config: ks.Config, device: table): ks.Plan
---@field parameters fun(): table<any, any> its views and numbers, by position and by name
---@field reference? ks.Reference
---@field history? ks.History if the launches before it in its program are known
---@field anchor? ks.Config stands for any default in the store's keys; a plan's outline then holds all of the setup
---@field traced_as? fun(): string?, integer[]? the default config's name and grid in a trace, as far as they are known
---@field advice? ks.Advice
---@field pin? fun(configs: ks.Config[], device: table): ks.Pin|ks.NoPin for the configs that have passed their checks

---How an export recognizes the launches of a @triton.jit function in a program, and what it may change in them.
---Values are by the name of a parameter: a tensor's is its dtype, and that of `x.numel` is its number of elements.
---@class ks.Pin
---@field name string of the function
---@field code string a hash of the function, with its helpers and globals
---@field is_autotuned boolean
---@field key table<string, ks.Value> launches that agree in these get the same pick
---@field sizes table<string, ks.Value> the rest of the launch that was checked
---@field grids { config: ks.Config, grid: integer[] }[]
---@field triton string its version

---What a kernel that cannot be pinned has instead.
---@class ks.NoPin
---@field why_none string

---A kernel whose outputs the configs must match.
---@class ks.Reference
---@field plan fun(device: table, c: ks.Config?): ks.Plan for the answer of that config, or of the default
---@field blame fun(outcome: ks.Outcome) raises the module's error for a reference that failed

---What messages can say to a user who wrote the module, and so can change it.
---@class ks.Advice
---@field why_zero string a likely cause of outputs that are all zero
---@field locate_param fun(name: string): ks.Place where the module lists a param

---What an earlier run found for a kernel. It is replayed, and nothing is run.
---@class ks.Recorded
---@field conditions ks.Conditions
---@field fields ks.MetricField[] those of the metrics that it was asked to measure
---@field outcome_of fun(config: ks.Config): ks.Outcome
---@field verdict fun(kernel: ks.Kernel): ks.Verdict
---@field roofline { floor: ks.Limit?, ceiling: ks.Limit?, curve: ks.Limit[]? }
---@field pin? ks.Pin|ks.NoPin

---@alias ks.Conditions { device: table, timer: string?, cache: string?, method: integer?, check: string? }

---What one call does.
---@alias ks.Work { bytes: number?, bytes_read: number?, bytes_written: number?, flops: number? }

---How a kernel is made at other sizes.
---@class ks.Resizing
---@field at? fun(shape: table, has_run: boolean?): ks.Kernel `has_run` says that its program was seen to run at them
---@field sizes? table<string, any> what `at` and --shape can set, if that is not its shape
---@field dimensions? table<string, ks.Dimension> the sizes that its module lets vary
---@field allows? fun(c: ks.Config, shape: table): any whether a config is valid at another shape

---What a format gives besides a kernel's public fields. It is runnable or recorded, unless it is unsupported.
---@class ks.KernelParts
---@field candidates fun(): ks.Config[]
---@field is_autotuned? boolean its candidates are those of its author's @triton.autotune
---@field runnable? ks.Runnable
---@field recorded? ks.Recorded
---@field resizing? ks.Resizing
---@field work_of? fun(c: ks.Config): ks.Work if that depends on the config
---@field with_compiler? fun(name: string): ks.Kernel? nil if it would be compiled as it is now
---@field source? { text: string, path: string } the text that is compiled, and the file that holds it
---@field origin? { format: string } where it was read from; only that format looks at the rest
---@field notes? string[]
---@field is_unreadable? boolean neither it nor any other kernel from the same place can be run

---The shapes of one kernel over some ranges of sizes.
---@alias ks.Family { ranges: table<string, ks.Range> }

---@class ks.KernelState
---@field parts ks.KernelParts
---@field serial integer counts the kernels in the order they were made
---@field family? ks.Family
---@field verdict? ks.Verdict

local kernel = {}

local DEFAULT_FIELDS = { shape = {}, calls = 1, modules = {}, meta = {} }
local NOT_RESIZABLE = {}

local made_so_far = 0

---@type table<ks.Kernel, ks.KernelState>
local states = setmetatable({}, { __mode = "k" })

---@param value any
---@return ks.KernelState
local function state_of(value)
  return states[value] or errors.blame("expected a kernel from ks.open, not %s", type(value))
end

---Raises an error unless the value is a kernel.
---@param value any
function kernel.check(value)
  state_of(value)
end

---@param of ks.Kernel
---@return ks.Runnable # of a kernel that is neither recorded nor unsupported
function kernel.runnable(of)
  return state_of(of).parts.runnable or errors.blame("%s cannot be run", of.name)
end

---@param of ks.Kernel
---@return ks.Recorded?
function kernel.recorded(of)
  return state_of(of).parts.recorded
end

---@param of ks.Kernel
---@return ks.Resizing
function kernel.resizing(of)
  return state_of(of).parts.resizing or NOT_RESIZABLE
end

---@param of ks.Kernel
---@param c ks.Config
---@return ks.Work
function kernel.work(of, c)
  local work_of = state_of(of).parts.work_of
  return work_of and work_of(c) or { bytes = of.bytes, flops = of.flops }
end

---@param of ks.Kernel
---@param name string
---@return ks.Kernel? # as that compiler builds it; nil if that one has no say in it, or builds it already
function kernel.with_compiler(of, name)
  local with_compiler = state_of(of).parts.with_compiler
  return with_compiler and with_compiler(name)
end

---@param of ks.Kernel
---@param c ks.Config
---@return ks.Config # the config that stands for all those with the same answer; for most kernels, the default
function kernel.standing_for(of, c)
  local stands_for = kernel.runnable(of).stands_for
  return stands_for and stands_for(c) or of.default
end

---@param of ks.Kernel
---@return ks.History?
function kernel.history(of)
  local runnable = state_of(of).parts.runnable
  return runnable and runnable.history
end

---@param of ks.Kernel
---@return ks.Advice?
function kernel.advice(of)
  local runnable = state_of(of).parts.runnable
  return runnable and runnable.advice
end

---@param of ks.Kernel
---@return string name of its default config in a trace
---@return integer[]? grid if that is known without a GPU
function kernel.traced_as(of)
  local runnable = state_of(of).parts.runnable
  if not (runnable and runnable.traced_as) then return of.name end
  local name, grid = runnable.traced_as()
  return name or of.name, grid
end

---@param of ks.Kernel
---@return ks.Config[] # those that its author's autotuner would choose among; none if it has no such choice
function kernel.authors_configs(of)
  local configs = state_of(of).parts.is_autotuned and of.candidates or {}
  return configs[2] and configs or {}
end

---@param of ks.Kernel
---@param results ks.Result[] all that it has
---@param device? table
---@return ks.Pin|ks.NoPin|nil # nil unless a program launches it through Triton, and some config has worked
function kernel.pin(of, results, device)
  local parts = state_of(of).parts
  if parts.recorded then return parts.recorded.pin end
  if not (parts.runnable and parts.runnable.pin and device) then return nil end
  local passed = {}
  for _, r in ipairs(results) do
    if r.status == "ok" then table.insert(passed, r.config) end
  end
  return passed[1] and parts.runnable.pin(passed, device)
end

---@param of ks.Kernel
---@return any # what its format said of where it is from
function kernel.origin(of)
  return state_of(of).parts.origin
end

---@param of ks.Kernel
---@return string[] # a new list of what its reader had to say
function kernel.notes(of)
  return util.plain(state_of(of).parts.notes or {})
end

---@param of ks.Kernel
---@return boolean
function kernel.is_unreadable(of)
  return state_of(of).parts.is_unreadable == true
end

---@param of ks.Kernel
---@return ks.Family?
function kernel.family(of)
  return state_of(of).family
end

---@param of ks.Kernel
---@param family ks.Family
function kernel.join_family(of, family)
  state_of(of).family = family
end

---@param of ks.Kernel
---@return ks.Kernel # which reports now list after all the others so far
function kernel.put_last(of)
  made_so_far = made_so_far + 1
  state_of(of).serial = made_so_far
  return of
end

---@param a ks.Kernel
---@param b ks.Kernel
---@return boolean
function kernel.comes_before(a, b)
  return state_of(a).serial < state_of(b).serial
end

---@param of ks.Kernel
---@return string[] # the names that `at` takes
function kernel.size_names(of)
  return util.sorted_keys(util.merge(of.shape, kernel.resizing(of).sizes))
end

---@param of ks.Kernel
---@return string? # why it has no code to show or to run
function kernel.why_no_code(of)
  if kernel.recorded(of) then return ("%s is from a recording, which holds no code"):format(of.name) end
end

---@param of ks.Kernel
local function need_code(of)
  local reason = kernel.why_no_code(of)
  if reason then errors.blame("%s", reason) end
end

---@param self ks.Kernel
---@param shape table
---@return ks.Kernel
local function at(self, shape)
  local resize = kernel.resizing(self).at or errors.blame("%s has only the shape it was read with", self.name)
  errors.check_keys(shape, kernel.size_names(self), "the shape")
  return resize(util.merge(util.plain(self.shape), util.plain(shape)))
end

---@param self ks.Kernel
---@return string text
---@return string path
local function source(self)
  need_code(self)
  local found = state_of(self).parts.source or errors.blame("%s has no source: %s", self.name, self.unsupported)
  return found.text, found.path
end

---The API adds those that run a kernel.
---@type table<string, function>
kernel.methods = { at = at, source = source }

-- The public fields that are worked out on demand. A module's candidates are its whole space, which may be large.
local ON_DEMAND = {
  candidates = function(_, state)
    return state.parts.candidates()
  end,
  ranges = function(_, state)
    return state.family and state.family.ranges
  end,
  verdict = function(self, state)
    local recorded = state.parts.recorded
    if recorded and not state.verdict then state.verdict = recorded.verdict(self) end
    return state.verdict
  end,
}

---@param fields table
---@param parts ks.KernelParts
---@return ks.Kernel
function kernel.new(fields, parts)
  local public = { at = at, space = fields.space }
  for name, value in pairs(util.merge(DEFAULT_FIELDS, fields)) do
    public[name] = public[name] or util.freeze(value)
  end
  local made = setmetatable({}, {
    __name = "kscript.kernel",
    __index = function(self, name)
      if ON_DEMAND[name] then return ON_DEMAND[name](self, states[self]) end
      return kernel.methods[name] or public[name]
    end,
    __newindex = function(_, name)
      error(("cannot set '%s': a kernel is read-only"):format(name), 2)
    end,
    __pairs = function()
      return next, public, nil
    end,
  })
  states[made] = { parts = parts, serial = 0 }
  return kernel.put_last(made)
end

---@param of ks.Kernel
---@param fields table all of its public fields
---@param note? string one more
---@return ks.Kernel
function kernel.copy(of, fields, note)
  local state = state_of(of)
  local notes = util.extend(kernel.notes(of), { note })
  local made = kernel.new(fields, util.merge(state.parts, { notes = notes }))
  states[made].family = state.family
  return made
end

---@param of ks.Kernel
---@param text? string
---@return boolean # whether its name or its key contains that
function kernel.matches(of, text)
  if not text then return true end
  return of.name:find(text, 1, true) ~= nil or of.key:find(text, 1, true) ~= nil
end

---@param of ks.Kernel
---@param configs any what a recipe or a strategy asked for
---@return ks.Config[] # with the space's own values
function kernel.members(of, configs)
  if not util.is_list(configs) then errors.blame("measure takes a list of configs; put one in { }") end
  return util.map(configs, function(c)
    local reason = of.space:why_invalid(c)
    if reason then errors.blame("a config is not in the space of %s: %s", of.name, reason) end
    return of.space:canonical(c)
  end)
end

---@param of ks.Kernel
---@param c? ks.Config
---@return ks.Config # that one or the default, of a kernel that has code to run
function kernel.config_to_run(of, c)
  need_code(of)
  if of.unsupported then errors.blame("%s cannot be run: %s", of.name, of.unsupported) end
  return util.freeze(kernel.members(of, { c or of.default })[1])
end

return kernel
