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

---@class ks.Commands
---@field globals table those of the REPL; `kernel` and `kernels` are among them
---@field has_quit? boolean
---@field package opened? { modules: string|string[], match: string? }
---@field package owners table<ks.Result, ks.Kernel>
---@field package noted table<ks.Kernel, table<string, boolean>> the notes that have been shown
---@field private options table for the runner
---@field private open_runner? ks.Runner
local Commands = {}
Commands.__index = Commands

---@return ks.Runner # a new one after Ctrl-C or an error has stopped the last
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
  errors.missing("cannot restart %s", select(2, core.restart()))
end

---@return ks.Kernel
function Commands:kernel()
  local kernel = rawget(self.globals, "kernel")
  if help.class_of(kernel) == "Kernel" then return kernel end
  if self.opened and self.globals.kernels then
    return errors.input("`kernel` is not one of the module's; pick(1) sets it")
  end
  return errors.input('no module is open; try open("examples/matmul")')
end

---@param kernel ks.Kernel
local function warn_if_edited(kernel)
  local ok, text, path = pcall(kernel.source, kernel)
  local now = ok and files.read_text(path)
  -- One of Inductor's kernels is only a part of its file.
  if now and not (now == text or kernel.meta.fingerprint and now:find(text, 1, true)) then
    log.warn("%s has changed since it was read; reload() reads it again", path)
  end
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
    c = util.merge(c, help.class_of(given) == "Result" and given.config or given)
  end
  warn_if_edited(kernel)
  return kernel, c
end

---Remembers whose results these are, and says what qualifies them, once.
---@param kernel ks.Kernel
---@param results ks.Result[]? nil if the run was stopped
---@return ks.Result[]
function Commands:keep(kernel, results)
  for _, r in ipairs(results or errors.interrupted()) do
    self.owners[r] = kernel
  end
  self.noted[kernel] = self.noted[kernel] or {}
  for _, note in ipairs(self:runner():notes(kernel)) do
    if not self.noted[kernel][note] then log.say("note: %s", note) end
    self.noted[kernel][note] = true
  end
  return results --[[@as ks.Result[] ]]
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
  self.globals.kernels, self.globals.kernel = kernels, kernels[1]
  return kernels[2] and kernels or kernels[1]
end

---Sets `kernel`, which the other commands work on.
---@param self ks.Commands
---@param which integer|string its number in `kernels`, or a part of its name or key
function verbs.pick(self, which)
  local kernels = self.opened and self.globals.kernels or { self:kernel() }
  local named, containing = {}, {}
  for i, kernel in ipairs(kernels) do
    local contains = type(which) == "string" and kernel_type.matches(kernel, which)
    named[#named + 1] = (which == i or which == kernel.name) and i or nil
    containing[#containing + 1] = contains and i or nil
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
  return self:keep(kernel, self:runner():measure(kernel, { c }, { fresh = true }))[1]
end

---Times every candidate, and lists them fastest first.
---@param self ks.Commands
---@param configs? ks.Config[] these in their place, such as kernel.space:sample(20)
function verbs.sweep(self, configs)
  local kernel = self:chosen()
  local results = self:runner():measure(kernel, configs or kernel.candidates, { fresh = true })
  return ks.fastest_first(self:keep(kernel, results))
end

---Times two results again, and says which is faster.
---A result from before reload() is timed with the source that it had then.
---@param self ks.Commands
---@param a ks.Result|ks.Config
---@param b ks.Result|ks.Config
function verbs.compare(self, a, b)
  if not (a and b) then errors.input("compare takes two results or configs") end
  local sides = util.map({ a, b }, function(given)
    if self.owners[given] then return { kernel = self.owners[given], config = given.config } end
    local kernel, c = self:chosen(given)
    return { kernel = kernel, config = c }
  end)
  local results = {}
  -- The configs of one kernel take turns, so that drift falls on both alike.
  for _, batch in ipairs(sides[1].kernel == sides[2].kernel and { sides } or { { sides[1] }, { sides[2] } }) do
    util.extend(results, self:keep(batch[1].kernel, self:runner():retime(batch[1].kernel, util.map(batch, function(side)
      return side.config
    end))))
  end
  local first, second = results[1].time_us, results[2].time_us
  local verdict = not (first and second) and "they cannot be compared without two times"
    or (first == second or ks.tie(results[1], results[2])) and "a tie: their intervals overlap"
    or first < second and ("the first is %.3fx as fast"):format(second / first)
    or ("the second is %.3fx as fast"):format(first / second)
  return show.values({ results, n = 1 }) .. "\n" .. verdict
end

---Runs a config, and returns what it wrote, as host arrays.
---It takes what time() takes. A config with a wrong result can be looked at too.
---@param self ks.Commands
---@param ... ks.Config|ks.Result
function verbs.output(self, ...)
  return table.unpack(self:runner():outputs(self:chosen(...)) or errors.interrupted())
end

---The kernel's source.
---@param self ks.Commands
function verbs.source(self)
  warn_if_edited(self:kernel())
  return (self:kernel():source())
end

---The PTX of a config, given as to time(), or of a program from ks.compile.
---@param self ks.Commands
---@param ... ks.Config|ks.Result|ks.Program
function verbs.ptx(self, ...)
  if help.class_of((...)) == "Program" then return (...).ptx end
  return self:runner():ptx(self:chosen(...)) or errors.interrupted()
end

---The machine code of a config or a program, likewise.
---@param self ks.Commands
---@param ... ks.Config|ks.Result|ks.Program
function verbs.sass(self, ...)
  if help.class_of((...)) == "Program" then return (...):sass() end
  return self:runner():sass(self:chosen(...)) or errors.interrupted()
end

---Reads the module and its sources again, and keeps the same kernel picked.
---@param self ks.Commands
function verbs.reload(self)
  local old = self.opened and self.globals.kernels and self:kernel()
  local position = old and util.find(self.globals.kernels, old)
  verbs.open(self, (self.opened or self:kernel()).modules, self.opened.match)
  local namesakes = util.filter(self.globals.kernels, function(kernel)
    return old and kernel.name == old.name
  end)
  local in_place = position and self.globals.kernels[position]
  self.globals.kernel = util.find(namesakes, in_place) and in_place or namesakes[1] or self.globals.kernel
  -- One that kernel:at made keeps its shape.
  if old and not position and namesakes[1] and not config.same(old.shape, namesakes[1].shape) then
    self.globals.kernel = namesakes[1]:at(old.shape)
  end
  return self.globals.kernel
end

---Opens the kernel's source in $VISUAL or $EDITOR, and then reloads.
---@param self ks.Commands
function verbs.edit(self)
  local editor = files.environment("VISUAL") or files.environment("EDITOR") or "vi"
  local _, path = self:kernel():source()
  if not os.execute(("%s '%s'"):format(editor, (path:find("^/") and path or "./" .. path):gsub("'", "'\\''"))) then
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

---Commands lie behind the globals, so one that a variable hides is back once that is set to nil.
---@param options table for the runner
---@return ks.Commands
function Commands.new(options)
  local self = setmetatable({ options = options }, Commands)
  self.owners, self.noted = setmetatable({}, { __mode = "k" }), setmetatable({}, { __mode = "k" })
  local bound = {}
  for name, verb in pairs(verbs) do
    bound[name] = help.named(name, function(...)
      return verb(self, ...)
    end)
  end
  self.globals = setmetatable({}, {
    __index = function(_, name)
      if _G[name] ~= nil then return _G[name] end
      return name == "runner" and self:runner() or bound[name]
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
