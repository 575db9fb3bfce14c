-- The step that stands for `tensor.zero_()` in a config's pre_hook. Triton's autotuner times that with the config too.
local core = require("kscript.core")
local dtype = require("kscript.data.dtype")
local layout = require("kscript.data.layout")
local triton = require("kscript.compilers.triton.build")
local util = require("kscript.base.util")

local zeroing = {}

local BLOCK = 8192 -- bytes

local source = util.once(function()
  return triton.source("zero.py", core.embedded("core/kernels/")["zero.py"])
end)

---@param arch string
---@return ks.Build
function zeroing.build(arch)
  local arguments = { { type = "*u8", aligned = false }, { type = "i64", aligned = false } }
  return triton.build(source(), { entry = "zero", arguments = arguments, values = { BLOCK = BLOCK }, options = {},
    arch = arch })
end

---@param facts ks.Facts of that build
---@param program integer
---@param view ks.View a dense one
---@return ks.Step
function zeroing.step(facts, program, view)
  local bytes = layout.bytes(view)
  local grid = { math.max(util.cdiv(bytes, BLOCK), 1), 1, 1 }
  local params = { { pointer = view }, dtype.param("i64", bytes) }
  return triton.step(facts, program, grid, params, { storages = {}, views = {} })
end

return zeroing
