-- The REPL's short commands, and what they keep between lines. help() prints the comments of `verbs`.
local config = require("kscript.data.config")
local core = require("kscript.core")
local errors = require("kscript.base.errors")
local files = require("kscript.base.files")
local help = require("kscript.repl.help")
local kernel_type = require("kscript.data.kernel")
local ks = require("kscript")
local log = require("kscript.base.log")
local show = require("kscript.repl.show")
local util = require("kscript.base.util")

local NONE_OPEN = 'no module is open; try open("examples/matmul")'

---@class ks.Commands
---@field globals table those of the REPL; `kernel` and `kernels` are among them
---@field has_quit? boolean
---@field package opened? { modules: string|string[], match: string? }
---@field package owners table<ks.Result, ks.Kernel>
---@field package noted table<ks.Kernel, table<string, boolean>> the notes that have been shown
---@field private options table for the runner
---@field private open_runner? ks.PublicRunner
local Commands = {}
Commands.__index = Commands

---@return ks.PublicRunner # a new one after Ctrl-C or an error has stopped the last
function Commands:runner()
  if not self.open_runner or self.open_runner.inner.stopped then self.open_runner = ks.runner(self.options) end
  return self.open_runner
end

function Commands:__close()
  if self.open_runner then self.open_runner:close() end
end

function Commands:restart()
  self:__close()
  self.open_runner = nil
  local _, reason = core.restart() -- it returns only if it fails
  errors.missing("cannot restart %s", reason)
end

---@return ks.Kernel
function Commands:kernel()
  local kernel = rawget(self.globals, "kernel")
  if help.class_of(kernel) == "Kernel" then return kernel end
  if self.opened and self.globals.kernels then
    return errors.input("`kernel` is not one of the module's; pick(1) sets it")
  end
  return errors.input(NONE_OPEN)
end

---@param kernel ks.Kernel
local function warn_if_edited(kernel)
  local ok, text, path = pcall(kernel.source, kernel)
  if not ok then return end
  local on_disk = files.read_text(path)
  if not on_disk or on_disk == text then return end
  -- One of Inductor's kernels is only a part of its file.
  if kernel.meta.fingerprint and on_disk:find(text, 1, true) then return end
  log.warn("%s has changed since it was read; reload() reads it again", path)
end

---What a command's arguments mean: the default or a result, with changes laid over it.
---@param ... ks.Config|ks.Result|nil
---@return ks.Kernel
---@return ks.Config
function Commands:chosen(...)
  local kernel = self:kernel()
  if kernel.unsupported then errors.input("%s cannot be run: %s", kernel.name, kernel.unsupported) end
  local c = kernel.default or kernel.space:first()
  for _, given in ipairs({ ... }) do
    if type(given) ~= "table" then
      errors.input("give a config such as { VEC = 8 }, or a result, not a %s", type(given))
    end
    local changes = help.class_of(given) == "Result" and given.config or given
    c = util.merge(c, changes)
  end
  warn_if_edited(kernel)
  return kernel, c
end

---Remembers which kernel these results are of, and prints those of its notes that have not been shown yet.
---@param kernel ks.Kernel
---@param results ks.Result[]? nil if the run was stopped
---@return ks.Result[]
function Commands:keep(kernel, results)
  if not results then return errors.interrupted() end
  for _, r in ipairs(results) do
    self.owners[r] = kernel
  end
  self.noted[kernel] = self.noted[kernel] or {}
  for _, note in ipairs(self:runner():notes(kernel)) do
    if not self.noted[kernel][note] then log.say("note: %s", note) end
    self.noted[kernel][note] = true
  end
  return results
end

---@type table<string, fun(self: ks.Commands, ...): ...>
local verbs = {}

---Reads a module, sets `kernels` to its kernels, and picks the first.
---@param self ks.Commands
---@param module string|string[] as on the command line
---@param match? string only the kernels whose name or key contains this
function verbs.open(self, module, match)
  self.opened = { modules = module, match = match }
  local kernels = ks.open(module, { match = match })
  self.globals.kernels = kernels
  self.globals.kernel = kernels[1]
  return kernels[2] and kernels or kernels[1]
end

---Sets `kernel`, which the other commands work on.
---@param self ks.Commands
---@param which integer|string its number in `kernels`, or a part of its name or key
function verbs.pick(self, which)
  local kernels = self.opened and self.globals.kernels or { self:kernel() }
  local named, containing = {}, {}
  for i, kernel in ipairs(kernels) do
    if which == i or which == kernel.name then table.insert(named, i) end
    if type(which) == "string" and kernel_type.matches(kernel, which) then table.insert(containing, i) end
  end
  local found = named[1] and named or containing
  if not found[1] then errors.input("there is no kernel '%s' among the %d; `kernels` lists them", which, #kernels) end
  if found[2] then
    errors.input("'%s' fits %d kernels; give one's number: %s", which, #found, table.concat(found, ", "))
  end
  self.globals.kernel = kernels[found[1]]
  return self.globals.kernel
end

---Checks and times one config: the default, with your changes.
---time({ VEC = 8 }) changes the default; time(a, { VEC = 4 }) changes the config of the result a.
---@param self ks.Commands
---@param ... ks.Config|ks.Result
function verbs.time(self, ...)
  local kernel, c = self:chosen(...)
  local results = self:runner():measure(kernel, { c }, { fresh = true })
  return self:keep(kernel, results)[1]
end

---Times every candidate, and lists them fastest first.
---@param self ks.Commands
---@param configs? ks.Config[] these in their place, such as kernel.space:sample(20)
function verbs.sweep(self, configs)
  local kernel = self:chosen()
  local results = self:runner():measure(kernel, configs or kernel.candidates, { fresh = true })
  return ks.fastest_first(self:keep(kernel, results))
end

---@param a ks.Result
---@param b ks.Result
---@return string
local function which_is_faster(a, b)
  local first, second = a.time_us, b.time_us
  if not (first and second) then return "they cannot be compared without two times" end
  if first == second or ks.tie(a, b) then return "a tie: their intervals overlap" end
  if first < second then return ("the first is %.3fx as fast"):format(second / first) end
  return ("the second is %.3fx as fast"):format(first / second)
end

---Times two results again, and says which is faster.
---A result from before reload() is timed with the source that it had then.
---@param self ks.Commands
---@param a ks.Result|ks.Config
---@param b ks.Result|ks.Config
function verbs.compare(self, a, b)
  if not (a and b) then errors.input("compare takes two results or configs") end
  local function kernel_and_config(given)
    if self.owners[given] then return self.owners[given], given.config end
    return self:chosen(given)
  end
  local results = {}
  local function retime(kernel, configs)
    local timed = self:runner():time_interleaved(kernel, configs)
    util.extend(results, self:keep(kernel, timed))
  end
  local kernel_a, config_a = kernel_and_config(a)
  local kernel_b, config_b = kernel_and_config(b)
  if kernel_a == kernel_b then
    retime(kernel_a, { config_a, config_b }) -- interleaved, so that drift affects both alike
  else
    retime(kernel_a, { config_a })
    retime(kernel_b, { config_b })
  end
  local verdict = which_is_faster(results[1], results[2])
  return show.values({ results, n = 1 }) .. "\n" .. verdict
end

---Runs a config, and returns what it wrote, as host arrays.
---It takes what time() takes. A config with a wrong result can be looked at too.
---@param self ks.Commands
---@param ... ks.Config|ks.Result
function verbs.output(self, ...)
  local outputs = self:runner():outputs(self:chosen(...))
  if not outputs then return errors.interrupted() end
  return table.unpack(outputs)
end

---The kernel's source.
---@param self ks.Commands
function verbs.source(self)
  local kernel = self:kernel()
  warn_if_edited(kernel)
  local text = kernel:source()
  return text
end

---The PTX of a config, given as to time(), or of a program from ks.compile.
---@param self ks.Commands
---@param ... ks.Config|ks.Result|ks.Program
function verbs.ptx(self, ...)
  local first = ...
  if help.class_of(first) == "Program" then return first.ptx end
  local ptx = self:runner():ptx(self:chosen(...))
  if not ptx then return errors.interrupted() end
  return ptx
end

---The machine code of a config or a program, likewise.
---@param self ks.Commands
---@param ... ks.Config|ks.Result|ks.Program
function verbs.sass(self, ...)
  local first = ...
  if help.class_of(first) == "Program" then return first:sass() end
  local sass = self:runner():sass(self:chosen(...))
  if not sass then return errors.interrupted() end
  return sass
end

---@param name string
---@param position integer? the number that the kernel had before the module was read again
---@param kernels ks.Kernel[]
---@return ks.Kernel? # the one with that name; if several have it, the one at that position or else the first
local function find_again(name, position, kernels)
  local in_place = position and kernels[position]
  if in_place and in_place.name == name then return in_place end
  return util.filter(kernels, function(kernel)
    return kernel.name == name
  end)[1]
end

---Reads the module and its sources again, and keeps the same kernel picked.
---@param self ks.Commands
function verbs.reload(self)
  local old, position
  if not self.opened then errors.input(NONE_OPEN) end
  if self.globals.kernels then
    old = self:kernel()
    position = util.find(self.globals.kernels, old)
  end
  verbs.open(self, self.opened.modules, self.opened.match)
  local found = old and find_again(old.name, position, self.globals.kernels)
  if not found then return self.globals.kernel end
  self.globals.kernel = found
  -- A kernel with no position was made by kernel:at, and keeps its shape.
  if not position and not config.same(old.shape, found.shape) then self.globals.kernel = found:at(old.shape) end
  return self.globals.kernel
end

---Opens the kernel's source in $VISUAL or $EDITOR, and then reloads.
---@param self ks.Commands
function verbs.edit(self)
  local editor = files.environment("VISUAL") or files.environment("EDITOR") or "vi"
  local _, path = self:kernel():source()
  local operand = path:find("^/") and path or "./" .. path -- so that it cannot be taken for a flag
  local escaped = operand:gsub("'", "'\\''")
  if not os.execute(("%s '%s'"):format(editor, escaped)) then
    errors.missing("the editor (%s) failed; set EDITOR, or edit %s elsewhere and reload()", editor, path)
  end
  return verbs.reload(self)
end

---Describes a function, an object or a name: help(time), help(kernel), help("buffer").
---@param _ ks.Commands
---@param thing? any
function verbs.help(_, thing)
  return help.of(thing)
end

---Starts kscript again with the same command line. The history is kept, and variables are not.
---@param self ks.Commands
function verbs.restart(self)
  self:restart()
end

---Leaves, as Ctrl-D does.
---@param self ks.Commands
function verbs.quit(self)
  self.has_quit = true
end

---A command is looked up only if no variable has its name, so setting such a variable to nil brings the command back.
---@param options table for the runner
---@return ks.Commands
function Commands.new(options)
  local self = setmetatable({ options = options }, Commands)
  self.owners = setmetatable({}, { __mode = "k" })
  self.noted = setmetatable({}, { __mode = "k" })
  local bound = {}
  for name, verb in pairs(verbs) do
    bound[name] = help.named(name, function(...)
      return verb(self, ...)
    end)
  end
  self.globals = setmetatable({}, {
    __index = function(_, name)
      if _G[name] ~= nil then return _G[name] end
      if name == "runner" then return self:runner() end
      return bound[name]
    end,
    __pairs = function(globals)
      local all = util.merge(bound, _G, { runner = false })
      for name, value in next, globals do
        all[name] = value
      end
      return next, all, nil
    end,
  })
  return self
end

return Commands
