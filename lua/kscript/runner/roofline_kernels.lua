-- The kernels that others are held against: one that only moves bytes, and ones that only multiply.
local core = require("kscript.core")
local cuda = require("kscript.compilers.nvrtc.build")
local dtype = require("kscript.data.dtype")
local fill = require("kscript.data.fill")
local kernel = require("kscript.data.kernel")
local layout = require("kscript.data.layout")
local Space = require("kscript.data.space")
local triton = require("kscript.compilers.triton.build")
local util = require("kscript.base.util")

local roofline_kernels = {}

local VECTOR_BYTES = 16
local LINE_VECTORS = 8
-- For the smallest streams, for those of equal reads and writes, and for lopsided ones.
local STREAMS = { { threads = 128, vectors = 1 }, { threads = 128, vectors = 2 }, { threads = 256, vectors = 4 } }
local MULTIPLY = { blocks_per_sm = 16, threads = 256, chains = 8, steps = 2048 }
local TILES = { { M = 128, N = 128, num_warps = 4 }, { M = 128, N = 256, num_warps = 8 } }
local DOT = { blocks_per_sm = 4, row_bytes = 128, steps = 256 }

---@param name string
---@param role "input"|"output"
---@param count integer
---@return ks.View
local function view_of(name, role, count)
  local view = { name = role, role = role, dtype = name, shape = { count }, strides = { 1 }, offset = 0 }
  view.storage = role == "input" and 1 or 2
  if role == "input" and dtype.is_float(name) then view.fill = fill.default(name) end
  return view
end

---@param builds ks.Build[]
---@param lower fun(facts: ks.Facts[]): ks.Launch
---@return ks.Plan # whose launch follows from its kernel's name, sizes and config
local function plan_of(builds, lower)
  local function outline()
    return {}
  end
  return { builds = builds, lower = lower, outline = outline }
end

---@param fields table
---@param configs ks.Config[]
---@param views ks.View[]
---@param plan fun(c: table<string, integer>, device: table): ks.Plan
---@param history? ks.History
---@return ks.Kernel
local function new_kernel(fields, configs, views, plan, history)
  return kernel.new(util.merge(fields, { key = fields.name, space = Space.of(configs), default = configs[1] }), {
    candidates = function()
      return configs
    end,
    runnable = {
      setup = function()
        return { storages = util.map(views, layout.end_offset), views = views, check = "off" }, {}
      end,
      parameters = function()
        return views
      end,
      plan = plan,
      history = history,
    },
  })
end

---@param symbol string
---@param device table
---@param blocks integer
---@param threads integer
---@param params ks.Param[]
---@return ks.Plan
local function cuda_plan(symbol, device, blocks, threads, params)
  local step = { program = 1, symbol = symbol, grid = { blocks }, block = { threads }, shared = 0, params = params }
  return plan_of({ cuda.own_build("roofline.cu", device.arch) }, function()
    return { steps = { step }, scratch = { storages = {}, views = {} }, constants = {} }
  end)
end

---Gives each argument a part of the stream's input or output. The latest to be used comes first, where the stream
---has the best chance of finding it in L2.
---@param history ks.History of a kernel
---@param views ks.View[] its arguments
---@return ks.History # as a stream of the same bytes meets it
function roofline_kernels.history_of_stream(history, views)
  local places = {} -- by the argument's name
  local taken = { input = 0, output = 0 }
  local function moved(access)
    if not access.argument then return access end
    if not places[access.argument] then
      local view = assert(util.named(views, access.argument))
      local role = view.role == "output" and "output" or "input"
      places[access.argument] = { argument = role, offset = taken[role] }
      taken[role] = taken[role] + layout.bytes(view)
    end
    local place = places[access.argument]
    return util.merge(access, { argument = place.argument, offset = place.offset + access.offset })
  end
  return util.map(history, function(step)
    return util.map(step, moved)
  end)
end

---@param read number bytes
---@param written number
---@param history? ks.History from `history_of_stream`
---@return ks.Kernel
function roofline_kernels.stream(read, written, history)
  local counts = { math.ceil(read / VECTOR_BYTES), math.ceil(written / VECTOR_BYTES) }
  local views = { view_of("u64", "input", 2 * counts[1]), view_of("u64", "output", 2 * (counts[2] + 1)) }
  return new_kernel({ name = "stream", bytes = read + written }, STREAMS, views, function(c, device)
    local blocks = util.cdiv(math.max(counts[1], counts[2]), c.threads * c.vectors)
    local params = { { pointer = views[1] }, { pointer = views[2] } }
    for _, count in ipairs(counts) do
      local each = util.cdiv(count, blocks * LINE_VECTORS) * LINE_VECTORS
      util.extend(params, { dtype.param("u32", count), dtype.param("u32", each) })
    end
    return cuda_plan("ks_stream_" .. c.vectors, device, blocks, c.threads, params)
  end, history)
end

---@param unit "f32"|"f64"
---@param sm_count integer
---@return ks.Kernel
local function multiply_adds(unit, sm_count)
  local views = { view_of(unit, "input", 16), view_of(unit, "output", 1) }
  local blocks = sm_count * MULTIPLY.blocks_per_sm
  local flops = 2 * blocks * MULTIPLY.threads * MULTIPLY.chains * MULTIPLY.steps
  return new_kernel({ name = unit, flops = flops }, { {} }, views, function(_, device)
    local params = { { pointer = views[1] }, { pointer = views[2] }, dtype.param("i32", MULTIPLY.steps) }
    return cuda_plan("ks_multiply_" .. unit, device, blocks, MULTIPLY.threads, params)
  end)
end

---@param unit string
---@param sm_count integer
---@return ks.Kernel
local function tensor_cores(unit, sm_count)
  local name = unit == "tf32" and "f32" or unit
  local largest = TILES[#TILES]
  local depth = DOT.row_bytes // dtype.get(name).size
  local outputs = sm_count * DOT.blocks_per_sm * largest.M * largest.N
  local views = { view_of(name, "input", largest.N * depth), view_of("f32", "output", 1) }
  local source = triton.source("tensor_cores.py", core.embedded("core/kernels/")["tensor_cores.py"])
  local arguments = util.map({ "*" .. dtype.get(name).triton, "*fp32", "i32" }, function(kind)
    return { type = kind, aligned = true }
  end)
  return new_kernel({ name = unit, flops = 2 * outputs * depth * DOT.steps }, TILES, views, function(c, device)
    local function lower(facts)
      local params = { { pointer = views[1] }, { pointer = views[2] }, dtype.param("i32", DOT.steps) }
      local scratch = { storages = {}, views = {} }
      local step = triton.step(facts[1], 1, { outputs // (c.M * c.N), 1, 1 }, params, scratch)
      return { steps = { step }, scratch = scratch, constants = {} }
    end
    local request = { entry = "multiply", arguments = arguments, options = {}, arch = device.arch }
    request.values = util.merge(c, { K = depth })
    return plan_of({ triton.build(source, request) }, lower)
  end)
end

---@param unit string a dtype, or "tf32"
---@param sm_count integer
---@return ks.Kernel
function roofline_kernels.arithmetic(unit, sm_count)
  if unit == "f32" or unit == "f64" then return multiply_adds(unit, sm_count) end
  return tensor_cores(unit, sm_count)
end

---The fastest arithmetic that a kernel with these inputs could be using.
---@param views ks.View[]
---@param allows_tf32 any
---@return string unit
function roofline_kernels.unit_for(views, allows_tf32)
  local inputs = util.filter(views, function(view)
    return view.role ~= "output"
  end)
  if inputs[2] and inputs[1].dtype == "i8" and inputs[2].dtype == "i8" then return "i8" end
  local narrowest
  for _, view in ipairs(inputs) do
    local is_narrower = not narrowest or dtype.get(view.dtype).size < dtype.get(narrowest).size
    if dtype.is_float(view.dtype) and is_narrower then narrowest = view.dtype end
  end
  if narrowest and narrowest ~= "f32" then return narrowest end
  return allows_tf32 and "tf32" or "f32"
end

return roofline_kernels
