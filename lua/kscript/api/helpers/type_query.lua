-- Compiles a source for the types of a kernel's parameters, and finds out on the way which compiler it needs and which
-- macros it leaves to its user.
local builds = require("kscript.compilers.nvcc.build")
local cuda = require("kscript.compilers.nvrtc.build")
local files = require("kscript.base.files")
local nvcc = require("kscript.compilers.nvcc.run")
local nvrtc = require("kscript.compilers.nvrtc.run")
local sort_options = require("kscript.compilers.nvcc.options")
local toolchain = require("kscript.toolchain.nvcc")
local util = require("kscript.base.util")

local type_query = {}

---@class ks.TypeQuery
---@field path string
---@field arch string
---@field defaults ks.Config of the macros that the source defines under #ifndef
---@field guess ks.Guess
---@field compiler? string the user's choice

---@class ks.TypeAnswer
---@field compiler string
---@field macros ks.Config the defaults, and a guess for each name that turned out to be undefined
---@field types? ks.Type[]
---@field log? string if there are none

---@alias ks.TypeCompile fun(macros: ks.Config): ks.Types?, string?

---@param query ks.TypeQuery
---@param entry string
---@param compile ks.TypeCompile
---@param known ks.Config the macros to start with
---@param is_last_resort? boolean
---@return { macros: ks.Config, types: ks.Type[]?, log: string? }
local function with_guesses(query, entry, compile, known, is_last_resort)
  local macros = util.merge(known)
  while true do
    local types, log = compile(macros)
    if types then return { macros = macros, types = types.params[types.symbols[entry]] } end
    local has_learned = false
    for name in assert(log):gmatch('identifier "([%w_]+)" is undefined') do
      if macros[name] == nil then
        macros[name] = query.guess(name, nil, is_last_resort)
        has_learned = has_learned or macros[name] ~= nil
      end
    end
    if not has_learned then return { macros = macros, log = log } end
  end
end

---@param query ks.TypeQuery
---@param text string
---@param entry string
---@return ks.TypeCompile
local function by_nvrtc(query, text, entry)
  local source = cuda.read(query.path, text, {})
  return function(macros)
    local build = cuda.build(source, macros, {}, query.arch, { entry })
    return nvrtc.types(build.request, build.blobs)
  end
end

---@param query ks.TypeQuery
---@param entry string
---@return ks.TypeCompile
local function by_nvcc(query, entry)
  local folder = files.parent(query.path)
  local options = assert(sort_options({}, folder))
  local inputs = builds.inputs(query.path, folder, options, false)
  return function(macros)
    return nvcc.types(builds.new(inputs, options, macros, query.arch, { entry }).request)
  end
end

---@param query ks.TypeQuery
---@param text string in place of the source's own
---@param entry string
---@return ks.TypeAnswer
function type_query.ask_nvrtc(query, text, entry)
  return util.merge(with_guesses(query, entry, by_nvrtc(query, text, entry), query.defaults), { compiler = "nvrtc" })
end

---Any name may be a macro that is left undefined, but it may be one of the host's too. So that is tried last.
---@param query ks.TypeQuery
---@param text string the source's
---@param entry string
---@return ks.TypeAnswer
function type_query.ask(query, text, entry)
  local answer = query.compiler ~= "nvcc" and type_query.ask_nvrtc(query, text, entry)
  if answer and answer.types then return answer end
  local compile = by_nvrtc(query, text, entry)
  local tries_nvcc = not answer or not query.compiler and cuda.may_need_nvcc(answer.log) and pcall(toolchain.find)
  if tries_nvcc then
    local compile_by_nvcc = by_nvcc(query, entry)
    local other = util.merge(with_guesses(query, entry, compile_by_nvcc, query.defaults), { compiler = "nvcc" })
    if other.types then return other end
    local has_host_code = not answer or answer.log:find("JIT mode") or answer.log:find("not open source file")
    if has_host_code then
      answer = other
      compile = compile_by_nvcc
    end
  end
  ---@cast answer ks.TypeAnswer
  local last = with_guesses(query, entry, compile, answer.macros, true)
  return last.types and util.merge(last, { compiler = answer.compiler }) or answer
end

return type_query
