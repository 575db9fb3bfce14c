-- The compilers. Each is a folder here, whose init.lua returns a ks.Compiler.
local plugins = require("kscript.base.plugins")
local util = require("kscript.base.util")

local compilers = {}

---@class ks.Compiler
---@field category string what a kernel's `meta.category` is
---@field extensions string[] of the sources that it takes from a module.lua
---@field language? string compilers of one language can take each other's sources, and a module may choose among them
---@field builds_host_code? boolean so its kernel can be a host function
---@field alternative? { name: string, is_worth_trying: fun(log: string): boolean } may take what this one refuses
---@field step_keys string[] what a module's `launch` may give for one step
---@field probe fun(arch: string?): table<string, ks.Part> tries it, for `doctor`; the arch is that of the GPU
---@field identities table<string, fun(): string> for the store's keys: its name, version and a hash, by variant
---@field inputs fun(request: table): ks.BuildInputs for the store's keys too
---@field plan fun(written: ks.WrittenKernel): ks.Plan in the runner; the module's reader adds the outline
---@field read_source? fun(path: string): string?, string? for a source that may not be text
---@field takes_none? boolean `false` is an argument, as Python's None
---@field own_configs? fun(source: ks.WrittenSource, entry: string): ks.Config[]? those that the source lists
---@field pin? fun(written: ks.WrittenKernel[], configs: ks.Config[]): ks.Pin|ks.NoPin from those that passed
---@field run? fun(request: table, blobs: table<string, string>, worker: ks.CompileSite): ks.Facts, string? in a worker
---@field worker_command? fun(folder: string): string, string[], table<string, string> a program in place of `run`
---@field complete? fun(facts: ks.Facts, cubin: string): ks.Facts adds to what that program found

---One thing to compile.
---@class ks.Build
---@field request table all that decides the result, as plain data; `compiler` names the folder that takes it
---@field blobs table<string, string> the files that it names by hash
---@field texts string[] what it is compiled from, with no path in them
---@field variant? string which of its compiler's identities applies; the compiler's name by default
---@field uncached? boolean not all that it is compiled from is known
---@field may_read_more? boolean than its texts, as when a macro names a header
---@field is_local? boolean it reads this machine's files
---@field is_query? boolean it only asks the worker something, and so is not counted as a compile

---What a request says apart from its source and its compiler, in terms that hold on any machine.
---@class ks.BuildInputs
---@field entries string[]
---@field defines table
---@field options table
---@field arguments? table

---@class ks.CompileSite
---@field folder? string a private one, if the disk has room to spare
---@field is_remote? boolean the request is from another machine, so its paths do not hold here

---@alias ks.WrittenSource { path: string, text: string, folder: string, memo: table } `folder` is the module's

---One config of a kernel whose source a user wrote, with the module's functions evaluated.
---@class ks.WrittenKernel
---@field source ks.WrittenSource the same for all its configs
---@field steps ks.WrittenStep[]
---@field constants table<string, ks.Argument> by symbol
---@field defines ks.Config with the constexprs
---@field constexprs ks.Config the same for all its configs
---@field uses_own_configs? boolean its configs are those that the source lists
---@field options table
---@field is_host? boolean its one step calls a host function
---@field setup? string the host function that is called once before that
---@field arch string
---@field entry_key string the module's key that names the entries
---@field param fun(argument: any, name: string, scratch: ks.Scratch, key: string, ctype: ks.Type?): ks.Param
---@field params fun(step: ks.WrittenStep, scratch: ks.Scratch, ctypes: ks.Type[]?): ks.Param[]
---@field fail fun(key: string, format: string, ...): any raises an error at one of the module's keys

---@class ks.WrittenStep
---@field entry string
---@field args (ks.Argument|false)[]
---@field owner string the module's key that gave the args
---@field grid? integer[] absent for a host function
---@field block? integer[]
---@field cluster? integer[]
---@field shared integer
---@field cooperative? boolean

local FOR_OTHER_SOURCES = "nvrtc"

---@return string[]
compilers.names = util.once(function()
  return plugins.folders("compilers")
end)

---@param name string
---@return ks.Compiler
function compilers.get(name)
  return plugins.load("compilers", name)
end

---@param build ks.Build
---@return ks.Compiler
function compilers.of(build)
  return compilers.get(build.request.compiler)
end

---@param path string
---@return string # the name of the compiler that takes it, unless another is chosen
function compilers.for_source(path)
  local extension = path:match("%.([^./]+)$")
  for _, name in ipairs(compilers.names()) do
    if util.find(compilers.get(name).extensions, extension) then return name end
  end
  return FOR_OTHER_SOURCES
end

---@return string[] # of the compilers that a module or a run can choose
function compilers.choices()
  return util.filter(compilers.names(), function(name)
    return compilers.get(name).language
  end)
end

---@param name string
---@param other string
---@return boolean # whether either can take the other's sources
function compilers.are_alike(name, other)
  local language = compilers.get(name).language
  return language ~= nil and language == compilers.get(other).language
end

---@param build ks.Build
---@return string
function compilers.variant(build)
  return build.variant or build.request.compiler
end

---@param build ks.Build
---@return string # of the compiler that this machine has for it
function compilers.identity(build)
  return compilers.of(build).identities[compilers.variant(build)]()
end

return compilers
