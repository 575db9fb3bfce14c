-- Builds of Triton kernels, and the launches of what they make.
local core = require("kscript.core")
local dtype = require("kscript.data.dtype")
local layout = require("kscript.data.layout")
local python = require("kscript.toolchain.python")
local util = require("kscript.base.util")

local triton = {}

---@class ks.TritonSource
---@field main string a file's name
---@field files table<string, string> hashes, by name
---@field blobs table<string, string>
---@field texts string[]
---@field imports? table<string, string> hashes of the files that it imports from Python's path, by module
---@field has_unknown_imports? boolean
---@field folders? string[] that it may import from, besides Python's path
---@field public package? string its dotted name, if it is loaded in a package under the first of those
---@field needs_torch? boolean the real one

---@param name string
---@param text string
---@return ks.TritonSource
function triton.source(name, text)
  local hash = core.hash(text)
  return { main = name, files = { [name] = hash }, blobs = { [hash] = text }, texts = { text } }
end

---@param source ks.TritonSource
---@param fields table `values` and `arch`; for a user's kernel, `entry`, `arguments` and `options` too
---@return ks.Build
function triton.build(source, fields)
  local request = util.merge(fields, { compiler = "triton", python = python.identity() })
  request.main = source.main
  request.files = source.files
  request.imports = source.imports
  request.folders = source.folders
  request.package = source.package
  request.needs_torch = source.needs_torch
  return {
    request = request,
    blobs = source.blobs,
    texts = source.texts,
    variant = fields.inductor and "inductor",
    is_local = source.imports ~= nil or source.has_unknown_imports or source.needs_torch,
    uncached = source.has_unknown_imports,
  }
end

local NULL = dtype.param("u64", 0)

local SWIZZLE_BYTES = { [0] = 0, 32, 64, 128 }

---@param name string a dtype
---@param numbers integer[]
---@return ks.Param[]
local function packed(name, numbers)
  return util.map(numbers, function(number)
    return dtype.param(name, number)
  end)
end

---A tensor descriptor is several parameters: a tensor map, then the shape and the strides. For a
---GPU without TMA, a pointer with its own shape, strides and flags stands in for the map.
---@param view ks.View
---@param map? { block_size: integer[], swizzle: integer }
---@param flags integer how many this Triton has, such as for padding with NaN; all are off
---@return ks.Param[]
local function descriptor_params(view, map, flags)
  local params = { { pointer = view } }
  if map then
    params[1].box = map.block_size
    params[1].swizzle = SWIZZLE_BYTES[map.swizzle]
  else
    util.extend(params, packed("i64", view.shape))
    util.extend(params, packed("i64", view.strides))
    for _ = 1, flags do
      table.insert(params, dtype.param("i8", 0))
    end
  end
  util.extend(params, packed("i32", view.shape))
  return util.extend(params, packed("i64", view.strides))
end

---@param scratch ks.Scratch receives it
---@param bytes integer
---@return ks.Param # a pointer to that much global scratch
local function scratch_param(scratch, bytes)
  if bytes == 0 then return NULL end
  table.insert(scratch.storages, bytes)
  local view = { storage = #scratch.storages, name = "Triton's scratch", role = "scratch", dtype = "u8",
    shape = { bytes }, strides = { 1 }, offset = 0 }
  table.insert(scratch.views, view)
  return { pointer = view }
end

---@param facts ks.Facts
---@param program integer
---@param grid integer[]
---@param params ks.Param[] for all the arguments; the compiler may have folded some away
---@param scratch ks.Scratch receives the global scratch that the kernel asks for
---@return ks.Step
function triton.step(facts, program, grid, params, scratch)
  local made = facts.triton --[[@as table]]
  local maps = util.plain(made.descriptors)
  local passed = {}
  for _, index in ipairs(made.passed) do
    local param = params[index + 1]
    if param.is_descriptor then
      util.extend(passed, descriptor_params(param.pointer, table.remove(maps, 1), made.descriptor_flags))
    else
      table.insert(passed, param)
    end
  end
  local blocks = { grid[1] * made.ctas, grid[2], grid[3] }
  for _, bytes_per_block in ipairs(made.scratch) do
    table.insert(passed, scratch_param(scratch, bytes_per_block * layout.count(blocks)))
  end
  return {
    program = program,
    symbol = made.symbol,
    grid = blocks,
    block = { made.threads },
    shared = made.shared,
    cluster = made.ctas > 1 and { made.ctas } or nil,
    cooperative = made.cooperative or nil,
    params = passed,
  }
end

return triton
