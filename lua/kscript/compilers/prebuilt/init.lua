-- Code that was compiled elsewhere: PTX, which ptxas assembles, or a cubin, which is taken as it is.
local claims = require("kscript.base.claims")
local core = require("kscript.core")
local files = require("kscript.base.files")
local identity = require("kscript.compilers.identity")
local lowering = require("kscript.compilers.cpp.lowering")
local run = require("kscript.compilers.prebuilt.run")
local toolkit = require("kscript.toolchain.toolkit")
local util = require("kscript.base.util")

local identify_ptxas = util.once(function()
  return identity.label("ptxas", identity.digest(toolkit.assembler()))
end)

---@param written ks.WrittenKernel
---@return ks.Build
local function build_of(written)
  local source = written.source
  local is_ptx = source.path:find("%.ptx$") ~= nil
  local options = written.options
  local are_strings = util.is_list(options) and pcall(table.concat, options)
  if not are_strings then written.fail("options", "options must be a list of ptxas's flags") end
  if options[1] and not is_ptx then written.fail("options", "a cubin is compiled already, so it takes no options") end
  source.memo.hash = source.memo.hash or core.hash(source.text)
  source.memo.texts = source.memo.texts or { source.memo.hash }
  local request = {
    compiler = "prebuilt",
    recipe = core.hash(core.embedded("lua/kscript/compilers/prebuilt/")["run.lua"]),
    code = source.memo.hash,
    ptxas = is_ptx and { path = toolkit.assembler(), identity = identify_ptxas() } or nil,
    flags = util.plain(options),
    arch = written.arch,
    names = lowering.names(written),
  }
  return { request = request, blobs = { [request.code] = source.text }, texts = source.memo.texts,
    variant = is_ptx and "ptx" or "cubin", is_local = true }
end

---@param written ks.WrittenKernel
---@return table # a ks.Plan, but for its outline
local function plan(written)
  return {
    builds = { build_of(written) },
    lower = function(facts)
      return lowering.launch(written, facts[1])
    end,
    warnings = function(facts)
      return lowering.warnings(written, facts[1])
    end,
    explain = function(failure)
      if failure.mistake then written.fail(failure.mistake, "%s", failure.log) end
    end,
  }
end

---@type ks.Compiler
return {
  category = "cuda",
  extensions = { "ptx", "cubin" },
  step_keys = lowering.STEP_KEYS,
  read_source = function(path)
    if path:find("%.ptx$") then return files.read_text(path) end
    claims.input(path)
    return files.read(path)
  end,
  probe = function()
    return {}
  end,
  identities = {
    ptx = identify_ptxas,
    cubin = function()
      return "a cubin"
    end,
  },
  inputs = function(request)
    return { entries = request.names, defines = {}, options = request.flags }
  end,
  plan = plan,
  run = run,
}
