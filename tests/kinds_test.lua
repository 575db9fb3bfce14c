-- tests/inductor/kinds is what PyTorch 2.11 generated for the models in tests/inductor/kind_models.py.
local files = require("kscript.base.files")
local json = require("kscript.json")
local kernel_type = require("kscript.data.kernel")
local ks = require("kscript")
local t = require("support")
local util = require("kscript.base.util")

local ALL = files.list("tests/inductor/kinds", "%.py$")

local function path_of(kind)
  return ("tests/inductor/kinds/%s.py"):format(kind)
end

local function kernel(kind, position)
  return ks.open(path_of(kind))[position or 1]
end

local function edited(kind, old, new)
  local text, count = files.read(path_of(kind)):gsub(old, new)
  t.assertTrue(count > 0)
  return t.folder({ ["m.py"] = text }) .. "/m.py"
end

local function views(k)
  return kernel_type.runnable(k).parameters()
end

local function axis(k, name)
  return util.filter(k.space.axes, function(one)
    return one.name == name
  end)[1].values
end

local function launch_of(k, c, arch)
  local plan = kernel_type.runnable(k).plan(util.merge(k.default, c), { arch = arch or "sm_90" })
  return plan.lower({ require("kscript.api.runner").compile(plan.builds)[1].facts })
end

t.test("every kind of kernel and of grid is read, and compiles", function()
  local run, seen = t.recipe("bench_kernels", { "--compile-only", "--arch", "sm_90", table.unpack(ALL) }), {}
  for _, k in ipairs(run.report.kernels) do
    t.assertTrue(k.name == "triton_poi_fused_mul_3" or k.results[1].status == "compiled", k.name)
    seen[k.meta.category], seen[k.meta.grid_type] = true, true
  end
  t.assertEquals(util.sorted_keys(seen), {
    "BatchMatmulGrid3D", "CooperativeReductionGrid", "FixedGrid", "Grid1D", "Grid2D", "Grid2DWithYZOverflow", "Grid3D",
    "MixOrderReductionGrid", "PrecomputedGrid", "RoundRobinComboKernelGrid", "SequentialComboKernelGrid",
    "SequentialFlattenComboKernelGrid", "SplitScanGrid", "cooperative_reduction", "foreach", "mix_order_reduction",
    "persistent_reduction", "pointwise", "reduction", "split_scan", "template", "user_autotune",
  })
end)

t.test("grids follow the config", function()
  local function grid(k, c)
    return launch_of(k, c).steps[1].grid
  end
  t.assertEquals(grid(kernel("tall"), { XBLOCK = 32, YBLOCK = 1 }), { 1, 35000, 2 })
  t.assertEquals(grid(kernel("cooperative"), { RSPLIT = 8, XBLOCK = 2 }), { 8, 2, 1 })
  t.assertEquals(grid(kernel("foreach")), { 1 + 5 + 69, 1, 1 })
  t.assertEquals(grid(kernel("combo_blocks"), { XBLOCK_0 = 128, XBLOCK_1 = 512 }), { 71 + 20, 1, 1 })
  t.assertEquals(grid(kernel("user", 2), { BLOCK = 1024, EXACT = "False", num_warps = 8 }), { 98, 1, 1 })
  t.assertEquals(grid(kernel("flex")), { 4, 2, 4 })
end)

t.test("workspaces have the module's size, and are zeroed only where the module zeroes them", function()
  local launch, zeros = launch_of(kernel("cooperative")), { kind = "bits", bits = 0 }
  t.assertEquals({ launch.scratch.storages, launch.steps[1].cooperative }, { { 12, 768 }, true })
  t.assertEquals({ launch.scratch.views[1].fill, launch.scratch.views[2].fill }, { zeros })
  t.assertEquals(launch_of(kernel("split_scan")).scratch.views[1].fill, zeros)
  t.assertEquals(views(kernel("mix_order")).ws_ptr.role, "output")
  t.assertEquals(views(kernel("user", 2)).total.fill, zeros)
end)

t.test("a space holds only what is safe for its kind", function()
  local mix = kernel("mix_order")
  t.assertEquals({ axis(mix, "RSPLIT_SIZE"), axis(mix, "XBLOCK") }, { { 16 }, ks.pow2(1, 16) })
  t.assertEquals(axis(kernel("split_scan"), "R0_BLOCK")[1], 256)
  t.assertEquals(axis(kernel("tma_pointwise"), "XBLOCK")[1], 4)
  local dot = kernel("native_matmul")
  t.assertEquals({ axis(dot, "ZBLOCK"), axis(dot, "R0_BLOCK")[1] }, { { 1 }, 16 })
  t.assertEquals(util.sorted_keys(kernel("matmul").default), { "num_stages", "num_warps" })
  local cooperative = kernel("cooperative")
  t.assertEquals(axis(cooperative, "RSPLIT"), ks.pow2(1, 64))
  t.assertFalse(cooperative.space:contains(util.merge(cooperative.default, { RSPLIT = 64, XBLOCK = 1 })))
  t.assertTrue(cooperative.space:contains(util.merge(cooperative.default, { RSPLIT = 64, XBLOCK = 2 })))
  local users = kernel("user", 2).space
  t.assertTrue(users:contains({ BLOCK = 256, EXACT = "True", num_warps = 8 }))
  t.assertFalse(users:contains({ BLOCK = 256, EXACT = "False", num_warps = 4 }))
end)

t.test("a user's kernel whose grid depends on num_warps keeps to its own configs", function()
  local k = ks.open(edited("user", "1024, 'EXACT': False, 'num_warps': 4", "256, 'EXACT': True, 'num_warps': 8"))[2]
  t.assertEquals(k.space:list(), k.candidates)
  t.assertEquals(launch_of(k, k.candidates[2]).steps[1].grid[1], 98)
end)

t.test("a descriptor becomes a tensor map with its shape and strides, or a pointer before sm_90", function()
  local params = launch_of(kernel("tma_host")).steps[1].params
  t.assertEquals({ #params, params[1].box[1] }, { 12, 32 })
  t.assertEquals({ params[2].hex, params[4].hex }, { "00040000", "8000000000000000" })
  params = launch_of(kernel("tma_host"), nil, "sm_80").steps[1].params
  t.assertEquals({ #params, params[1].box }, { 22 })
end)

t.test("what a kernel writes is found through helpers, aliases and constants", function()
  local user, flex = views(kernel("user", 2)), views(kernel("flex"))
  t.assertEquals({ user.x.role, user.y.role, user.total.role, user.factor }, { "input", "output", "inout", 1.5 })
  t.assertEquals({ flex.arg_LSE.role, flex.arg_MAX.role }, { "output", "input" })
  t.assertEquals(views(kernel("tma_host")).target.role, "output")
end)

t.test("indices are valid after arithmetic, with or without asserts, and a scatter's do not repeat", function()
  for _, module in ipairs({ path_of("indexing"), edited("indexing", "[^\n]*tl%.device_assert[^\n]*\n", "") }) do
    local kernels = ks.open(module)
    t.assertEquals({ views(kernels[2]).in_ptr1.fill.high, views(kernels[4]).in_ptr0.fill.high }, { 697, 89 })
    t.assertEquals(kernel_type.notes(kernels[2]), {}) -- nor is its seed taken for data
    local places, seen = ks.array("i64", { 300 }), {}
    require("kscript.data.fill").apply(places.raw, views(kernels[1]).in_ptr0.fill, {}, 0)
    for _, place in ipairs(places:list()) do
      seen[place] = true
    end
    seen = util.sorted_keys(seen)
    t.assertTrue(#seen == 300 and seen[1] == 0 and seen[300] > 390 and seen[300] < 400)
  end
end)

t.test("an index is spread through a remainder or a product, and zeros are never silent", function()
  local function with_index(lines)
    return ks.open(edited("indexing", "tmp8 = tmp6 %+ tmp7", table.concat(lines, "\n    ")))[2]
  end
  local sign = "(libdevice.signbit(r) != 0) if (r).dtype is tl.float32 else r < 0"
  local remainder = with_index({ "r = tmp6 %% 700", "tmp8 = tl.where((r != 0) & (" .. sign .. "), r + 700, r)" })
  t.assertEquals(views(remainder).in_ptr1.fill.high, 699)
  local product = views(with_index({ "tmp8 = tmp6 * tmp0" }))
  t.assertEquals({ product.in_ptr0.fill.high, product.in_ptr1.fill.high }, { 699, 1 })
  t.contains(kernel_type.notes(with_index({ "tmp8 = tmp6 * 1000" }))[1], "in_ptr1 is an index whose range is unknown")
end)

t.test("a label that is only matched against an index covers that index's range", function()
  local k = ks.open(edited("pooled", "tmp2 = tmp0 %* tmp1", "tmp2 = tmp0 * (tmp1 == x0)"), { match = "mul" })[1]
  local text = files.read(k.modules[1].path):gsub("('in_out_ptr0': '%*fp32', 'in_ptr0': )'%*fp32'", "%1'*i32'")
  k = ks.open(t.folder({ ["m.py"] = text }) .. "/m.py", { match = "mul" })[1]
  t.assertEquals({ views(k).in_ptr0.fill.high, kernel_type.notes(k) }, { 12799, {} })
end)

t.test("a kernel that takes its addresses from a tensor is listed with that reason", function()
  local module = edited("user", "put%(y %+ i", "put(tl.load(x).to(tl.pointer_type(tl.float32)) + i")
  t.contains(ks.open(module)[2].unsupported, "x holds addresses")
end)

t.test("only a kernel with a matmul has flops", function()
  t.assertNil(ks.open(edited("pooled", "'no_x_dim': False", "%0, 'kernel_flop': 1000"))[1].flops)
  t.assertEquals(kernel("native_matmul").flops, 2 * 4 * 128 * 256 * 64)
end)

t.test("FlexAttention visits every block once, and says so", function()
  local k = kernel("flex")
  local given = views(k)
  t.assertEquals({ given.arg_KV_NUM_BLKS.fill.low, given.arg_FULL_KV_NUM_BLKS.fill.high }, { 4, 0 })
  t.assertEquals(given.arg_KV_IDX.fill, { kind = "cycle", count = 4 })
  t.contains(kernel_type.notes(k)[1], "block mask is not known")
  t.assertEquals({ k.flops, kernel("matmul").flops }, { 4 * 2 * 4 * 512 * 512 * 64, 2 * 512 * 256 * 384 })
end)

t.test("sizes and branches that depend on data cost only the kernels that need them", function()
  local run = t.recipe("bench_kernels", { path_of("data_dependent"), "--compile-only", "--arch", "sm_90" })
  t.contains(run.stdout, "5 kernels, 4 configs (0 failed)", "not run: the layout of in_out_ptr0", "so it is 0.5")
  t.contains(run.stderr, "depend on data; each is counted once")
end)

t.test("tensors from a pool keep their places in it, and launches their order", function()
  t.assertEquals(views(kernel("pooled", 2)).in_out_ptr0.offset, 51200)
  t.assertEquals(util.plain(kernel("pooled", 3).modules[1].positions), { 3 })
end)

local function from_an_a100(kind)
  return edited(kind, "multi_processor_count=132, cc=90, major=9", "multi_processor_count=108, cc=80, major=8")
end

t.test("output from another GPU is compiled for this one", function()
  t.contains(t.compile(from_an_a100("combo")).stdout, "(0 failed): built for sm_90")
end)

t.test("PyTorch 2.10's output is read, by its own files and by the installed ones", function()
  for _, env in ipairs({ t.older_torch(), {} }) do
    local run = t.recipe("bench_kernels", { "tests/inductor/older.py", "--compile-only", "--arch", "sm_90" }, env)
    t.contains(run.stdout, "11 kernels, 11 configs (0 failed)")
    t.assertEquals({ run.stderr, run.kernel.meta.torch:find("^2%.10") ~= nil }, { "", next(env) ~= nil })
  end
end)

t.test("sums in another order are allowed for, where an input or an output would magnify them", function()
  local widened, flips, positive = {}, {}, {}
  for _, k in ipairs(ks.open("tests/inductor/older.py")) do
    for _, view in ipairs(kernel_type.runnable(k).setup().views) do
      local tolerance = view.role ~= "input" and view.tolerance or {}
      widened[#widened + 1] = view.dtype == "f16" and tolerance.rtol or nil
      flips[#flips + 1] = view.dtype ~= "f16" and tolerance.mismatches or nil
      positive[#positive + 1] = view.fill and view.fill.low == 0.25 and view.name or nil
    end
  end
  t.assertEquals({ widened, flips, positive }, { { 2 ^ -8 * 8 }, { 1e-4 }, { "in_ptr1", "in_ptr2" } })
end)

t.test("a layout that is not known gets a message that says which are", function()
  local limit = "kscript knows PyTorch 2.9 to 2.16"
  t.contains(t.compile(edited("matmul", "'grid_type': 'FixedGrid', ", "")).stdout, "no grid_type", limit)
  t.contains(t.compile(edited("matmul", "'FixedGrid'", "'FutureGrid'")).stdout, "FutureGrid", limit)
  t.contains(t.compile(edited("matmul", "def get_args.*", "")).stderr, "does not say what its inputs are", limit)
  t.contains(t.compile(edited("matmul", "^", "# CppWrapperCodeCache\n")).stderr, "without cpp_wrapper")
end)

t.test("every kernel of the shared inputs can be run", function()
  local count = 0
  for _, folder in ipairs(util.filter(files.list(t.shared("inductor")), files.is_folder)) do
    for _, k in ipairs(ks.open(folder)) do
      t.assertNil(k.unsupported, k.name)
      t.assertNotStrContains(table.concat(kernel_type.notes(k)), "range is unknown")
      count = count + 1
    end
  end
  t.assertEquals(count, 466)
end)

t.test("a lone kernel file of any kind uses its own get_args, or says that it has none", function()
  local unread = {}
  for _, k in ipairs(ks.open({ t.shared("inductor/unusual"), t.shared("inductor/matmul") })) do
    local lone = ks.open(k.meta.source)[1]
    t.assertEquals(lone.bytes or k.bytes, k.bytes)
    unread[k.meta.category] = lone.unsupported and lone.unsupported:match("give kscript the compiled module")
  end
  t.assertEquals(util.sorted_keys(unread), { "foreach", "user_autotune" })
end)

t.gpu_test("every kind passes its check, in and beyond its candidates", function()
  t.need_sm_90("the recorded kernels")
  for _, options in ipairs({ {}, { "--sample", 6 } }) do
    local modules = { "tests/inductor/older.py", from_an_a100("cooperative"), table.unpack(ALL) }
    local run = t.recipe("sweep_configs", util.extend(modules, options))
    t.assertTrue(#run.report.kernels > #ALL)
    for _, k in ipairs(run.report.kernels) do
      for _, r in ipairs(k.results) do
        local is_too_large = options[1] and r.status == "launch_error" and r.message:find("shared memory")
        if not is_too_large then t.assertEquals(r.status, "ok", k.name .. " " .. json.encode(r)) end
      end
      t.assertEquals(k.check, not k.unsupported and "default" or nil, k.name)
    end
  end
  t.contains(t.sweep("tests/inductor/older.py", t.older_torch()).stdout, "(0 failed): measured")
end)

local SAVE_LAUNCHES = [[
  local json, layout = require("kscript.json"), require("kscript.data.layout")
  local function save(kernel, args, suffix)
    local buffers = {}
    for _, b in ipairs(args) do
      if type(b) == "table" and b.count > 0 then
        local size = require("kscript.data.dtype").get(b.dtype).size
        local span = layout.end_offset({ dtype = b.dtype, shape = b.shape, strides = b.strides, offset = 0 }) // size
        ks.write(("%s/%s.%s.%s"):format(FOLDER, kernel.key, b.name, suffix), b:view({ shape = { span } }):bytes())
        buffers[b.name] = { b.shape, b.strides }
      end
    end
    local config = kernel.space:canonical(kernel.default)
    ks.write(("%s/%s.json"):format(FOLDER, kernel.key), json.encode({ config = config, buffers = buffers }))
  end
  for _, kernel in ipairs(ks.open(MODULES)) do
    local args <close> = kernel:arguments()
    save(kernel, args, "before")
    kernel:call(args)
    save(kernel, args, "after")
  end
]]

local function compare_with_inductor(modules)
  t.need_sm_90("the recorded kernels")
  local folder = t.folder()
  local inputs = "local FOLDER, MODULES = %q, require('kscript.json').decode(%q)"
  t.lua(inputs:format(folder, json.encode(modules)) .. SAVE_LAUNCHES)
  local answers = t.pythons(util.map(modules, function(module)
    return { "tests/inductor/same_output.py", folder, module }
  end))
  for i, module in ipairs(modules) do
    t.assertItemsEquals(answers[i].compared, util.map(ks.open(module), function(k)
      return k.key
    end))
  end
end

t.gpu_test("every kind gives the output that Inductor's own launch gives", function()
  compare_with_inductor(util.filter(ALL, function(path)
    return not path:find("data_dependent")
  end))
end)

t.gpu_test("so do the unusual kernels of the shared inputs", function()
  local modules = {}
  for _, name in ipairs({ "unusual_plain", "matmul", "dynamic" }) do
    for _, k in ipairs(ks.open(t.shared("inductor/" .. name))) do
      -- A copy, whose default is a candidate and not what a .best_config says.
      modules[k.modules[1].path] = t.folder({ ["m.py"] = files.read(k.modules[1].path) }) .. "/m.py"
    end
  end
  compare_with_inductor(util.map(util.sorted_keys(modules), function(path)
    return modules[path]
  end))
end)

t.gpu_test("torch.compile launches a pick of every kind, and the outputs are right", function()
  t.need_sm_90("the recorded kernels")
  local kinds = { "mix_order", "cooperative", "split_scan", "foreach", "combo", "combo_blocks", "user", "tma_host",
    "tma_pointwise", "flex", "native_matmul" }
  local commands, counts = {}, {}
  for i, kind in ipairs(kinds) do
    local kernels = ks.open({ path_of(kind), kind == "flex" and path_of("flex_backward") or nil })
    local picks = t.folder() .. "/picks.py"
    t.run({ "export", t.other_picks(kernels), "--out", picks })
    commands[i], counts[i] = { "tests/inductor/with_picks.py", picks, kind }, #kernels
  end
  for i, ran in ipairs(t.pythons(commands)) do
    t.assertEquals({ kinds[i], #util.sorted_keys(ran.applied), ran.missed }, { kinds[i], counts[i], {} })
    for name, pick in pairs(ran.applied) do
      t.assertEquals(ran.launched[name], pick)
    end
  end
end)

t.gpu_test("a matmul template that torch.compile left behind is tuned, and its pick is launched", function()
  local cache, picks = t.folder(), t.folder() .. "/picks.py"
  local of_another_kernel = t.export(t.other_picks({ kernel("tall") }), "picks.py").path
  t.pythons({ { "tests/inductor/with_picks.py", of_another_kernel, "matmul" } }, cache)
  t.assertEquals(t.run({ "export", cache, "--out", picks }).code, 0)
  local ran = t.pythons({ { "tests/inductor/with_picks.py", picks, "matmul" } }, cache)[1]
  t.assertEquals({ ran.applied, ran.missed }, { ran.launched, {} })
  t.contains(next(ran.applied), "triton_tem")
end)
