-- Capturing a program's own Triton launches, with the real PyTorch and Triton on a driver that only lists them.
local files = require("kscript.base.files")
local json = require("kscript.json")
local kernel_type = require("kscript.data.kernel")
local ks = require("kscript")
local releases = require("releases")
local t = require("support")
local triton = require("triton")
local util = require("kscript.base.util")

local PROGRAM = "tests/triton/program.py"
local ZOO = { "add:4096", "in_place", "half", "block_sums:4096", "tuned_sums:4096", "mixed", "decay", "column_sums:64",
  "double", "through_table", "compiled", "carried" }
local STORED = "tests/captures/jit-1"

local SMALL_FASTOPS = [[
import sys, torch
sys.path.insert(0, "tests/triton")
import fastops
def r(*shape): return torch.randn(*shape, dtype=torch.bfloat16)
fastops.rmsnorm(r(64, 256), r(256), r(64, 256))
fastops.splitk_matmul(r(16, 1536), r(128, 1536))
fastops.tma_matmul(r(256, 256), r(256, 256))
]]

local function script(text)
  return t.folder({ ["script.py"] = text }) .. "/script.py"
end

local function roles(kernel)
  local found = {}
  for name, view in pairs(triton.views(kernel)) do
    found[name] = view.role
  end
  return found
end

--- The machine code and the grid of one config of each kernel, as kscript builds it under that environment.
local function built_by_kscript(env, folder, chosen)
  local cubins = t.folder()
  local run = t.lua(([[
    local json, kernel_type = require("kscript.json"), require("kscript.data.kernel")
    local grids = {}
    for i, kernel in ipairs(ks.open(%q)) do
      grids[i] = {}
      if not kernel.unsupported then
        local plan = kernel_type.runnable(kernel).plan(%s, { arch = "sm_90" })
        local built = require("kscript.api.runner").compile(plan.builds)
        ks.write(%q .. "/" .. i, require("kscript.compilers.built").cubin(built[1]) or error(built[1].facts.log))
        local steps = require("kscript.compilers.built").launch(kernel, {}, plan, built).steps
        grids[i] = steps[#steps].grid
      end
    end
    print(json.encode(grids))]]):format(folder, chosen, cubins), env)
  return util.map(json.decode(run.stdout), function(grid, i)
    return grid[1] and { grid = grid, code = releases.machine_code(cubins .. "/" .. i) } or false
  end)
end

local function launched_by_triton(report, i)
  local launch = report.launches[i]
  return { grid = launch.grid, code = releases.machine_code(report.cubins .. "/" .. launch.code) }
end

for _, release in ipairs(triton.RELEASES) do
  local version, torch = table.unpack(release)
  local zoo = util.once(function()
    return triton.capture(triton.environment(torch), {}, PROGRAM, table.unpack(ZOO))
  end)

  t.test_once(("Triton %s: each launch is built to the program's machine code, or has its reason"):format(version),
    function()
      local report = zoo()
      t.assertEquals({ report.timed, #report.launches }, { 0, #ZOO })
      t.assertNotStrContains(report.stderr, "not complete")
      local moved = t.folder() .. "/moved"
      t.shell(("cp -r %s %s"):format(report.folder, moved))
      local built = built_by_kscript(triton.environment(torch), moved, "kernel.default")
      for i, name in ipairs(ZOO) do
        local can_run = name ~= "through_table" and name ~= "compiled"
        t.assertEquals(built[i], can_run and launched_by_triton(report, i), name)
      end
      t.contains(report.stderr, "through_table cannot be run: it takes addresses from its data",
        "block_sums cannot be run: it is launched through its compiled form")
    end)

  t.test_once(("Triton %s: a call of a compiled kernel's run is listed, and counted once"):format(version), function()
    local report = triton.capture(triton.environment(torch), {}, PROGRAM, "add:4096", "direct:3", "compiled")
    local kernels = ks.open(report.folder)
    t.assertEquals(t.each(kernels, "calls"), { 1, 4 })
    t.contains(kernels[2].unsupported, "launched through its compiled form")
  end)

  t.test_once(("Triton %s: a tensor's role is what the kernel does with it"):format(version), function()
    local folder = zoo().folder
    local adds = triton.named(folder, "add")
    t.assertEquals(roles(adds[1]), { y = "output", x = "input" })
    t.assertEquals(roles(triton.named(folder, "double")[1]), { x = "inout" })
    t.assertEquals(roles(triton.named(folder, "mixed")[1]),
      { y = "output", ["parts[0]"] = "input", ["parts[1]"] = "input" })
    local carried = triton.named(folder, "carried")[1]
    t.assertEquals(roles(carried), { y = "output", x = "input", z = "input", unused = "input" })
    t.assertEquals(carried.bytes_read, 2 * 64 * 4)
    local apart, in_place = triton.views(adds[1]), triton.views(adds[2])
    t.assertNotEquals(apart.x.storage, apart.y.storage)
    t.assertEquals({ in_place.x.storage, in_place.x.offset }, { in_place.y.storage, in_place.y.offset })
    t.assertEquals(adds[3].bytes_written, 4096 * 4, "it wrote half, with the values that were there already")
  end)

  t.test_once(("Triton %s: another config gets the heuristics, hook and grid that Triton gives it"):format(version),
    function()
      local env = triton.environment(torch)
      local program = script(SMALL_FASTOPS)
      local first = triton.capture(env, {}, program)
      local kernels = ks.open(first.folder)
      t.assertEquals(util.map(kernels, function(kernel)
        return #kernel.candidates
      end), { 16, 72, 32 })
      local picks = {
        { BT = 8, num_warps = 16 },
        { BK = 256, BN = 64, SPLIT = 4 },
        { BM = 128, BN = 256, num_warps = 8 },
      }
      local entries = util.map(kernels, function(kernel, i)
        return triton.picked(kernel, picks[i])
      end)
      local pinned = triton.run(env, "--picks", triton.export(table.unpack(entries)), program)
      t.assertEquals({ pinned.timed, pinned.missed }, { 0, {} })
      t.assertEquals({ first.launches[2].config.EVEN_K, pinned.launches[2].config.EVEN_K }, { true, false })
      local merged = "require('kscript.base.util').merge(kernel.default, json.decode(%q)[i])"
      local chosen = merged:format(json.encode(picks))
      for i, built in ipairs(built_by_kscript(env, first.folder, chosen)) do
        t.assertEquals(built, launched_by_triton(pinned, i), kernels[i].name)
      end
    end)
end

t.test_once("--autotune lets Triton time its configs, and its choice is the default", function()
  local report = triton.capture(triton.environment(), { "--autotune" }, PROGRAM, "decay", "decay")
  local kernel = ks.open(report.folder)[1]
  t.assertEquals({ report.timed, kernel.calls, #kernel.candidates }, { 4, 2, 4 })
  t.assertEquals(util.plain(kernel.default), { BLOCK = 64, num_warps = 2, num_stages = 3 })
  t.assertNotStrContains(triton.notes(kernel), "first config")
  t.assertNil(kernel.meta.is_default_untuned)
end)

t.test_once("a kernel that runs at many sizes has a few entries, which share all its calls", function()
  local kernels = ks.open(triton.capture(triton.environment(), {}, PROGRAM, "growing:40").folder)
  t.assertEquals(t.each(kernels, "calls"), { 1, 1, 1, 1, 1, 1, 1, 8, 16, 9 })
  t.contains(triton.notes(kernels[10]), "it ran at many sizes")
end)

t.test_once("integers past --input-limit keep their range, and a note says so", function()
  local kernel = ks.open(triton.capture(triton.environment(), { "--input-limit", 0 }, PROGRAM, "decay").folder)[1]
  t.assertEquals(triton.views(kernel).starts.fill, { kind = "integers", low = 0, high = 512 })
  t.contains(triton.notes(kernel), "starts was past --input-limit")
end)

t.test_once("floats that would be kept, but for --input-limit, have a note", function()
  local report = triton.capture(triton.environment(), { "--input-limit", 0 }, script([[
import sys, torch
sys.path.insert(0, "tests/triton")
from zoo.kernels import add
few, running_sum, unordered = torch.rand(64), torch.rand(1, 512, 24).cumsum(1), torch.rand(8192)
for x in (few, running_sum, unordered):
    add[(1,)](torch.empty(8), x, None, 8, 8)
]]))
  local has_note = util.map(ks.open(report.folder), function(kernel)
    return triton.notes(kernel):find("x was past --input-limit", 1, true) ~= nil
  end)
  t.assertEquals(has_note, { true, true, false })
end)

t.test_once("a running sum keeps its order, whole or by repeating its start", function()
  local report = triton.capture(triton.environment(), {}, script([[
import sys, torch
sys.path.insert(0, "tests/triton")
from zoo.kernels import add
for chunks in (3, 1000):
    x = -torch.rand(chunks, 64, 24).cumsum(1).reshape(1, -1, 24)
    add[(1,)](torch.empty(8), x, None, 8, 8)
]]))
  local sizes = util.map(ks.open(report.folder), function(kernel)
    local view = triton.views(kernel).x
    local array = require("kscript.core").buffer("f32", view.shape, nil, true)
    require("kscript.data.fill").apply(array, view.fill, { [view.fill.blob] = view.data }, 1)
    for row = view.shape[2] - 63, view.shape[2] - 1 do
      t.assertTrue(array:get(0, row, 5) <= array:get(0, row - 1, 5))
    end
    return #view.data
  end)
  t.assertEquals(sizes, { 3 * 64 * 24 * 4, 170 * 256 * 24 * 4 })
end)

t.test_once("processes that make the same launch share an entry, beside the kernels of Inductor", function()
  local env = triton.environment()
  local folder = t.folder()
  local one = ("%s tests/triton/no_gpu.py %s %s add:4096"):format(env.KSCRIPT_PYTHON, t.folder(), PROGRAM)
  local command = ('%s && %s && cp -r tests/inductor/cache/. "$KSCRIPT_COLLECT"'):format(one, one)
  local run = t.run({ "capture", "--out", folder, "--no-report", "--", "sh", "-c", command }, env)
  t.assertEquals(run.code, 0, run.stderr)
  t.assertEquals(t.each(triton.named(folder, "add"), "calls"), { 2 })
  t.assertEquals(#ks.open(folder), #ks.open("tests/inductor/cache") + 1)
end)

t.test_once("neither torch.compile, after a graph break, nor checkpointing sees the hooks", function()
  local report = triton.capture(triton.environment(), {}, script([[
import sys, torch, torch.utils._triton
from torch.utils._python_dispatch import TorchDispatchMode
sys.path.insert(0, "tests/triton")
torch.utils._triton.has_triton = lambda: True
import fastops
x, w, graphs, seen = torch.randn(256, 256).bfloat16(), torch.randn(256).bfloat16(), [], []
class Listing(TorchDispatchMode):
    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        seen.append(str(operation))
        return operation(*args, **kwargs)
with Listing():
    fastops.rmsnorm(x, w)
def backend(graph, inputs):
    graphs.extend(node.meta.get("stack_trace") or "" for node in graph.graph.nodes)
    return graph
mode = torch._C._pop_torch_function_stack()
torch.compile(lambda x: 2 * fastops.tma_matmul(x + 1, x), backend=backend)(x)
torch._C._push_on_torch_function_stack(mode)
print("seen", seen, "traced", len(graphs) > 0, any("kscript_bridge" in place for place in graphs))
]]))
  t.contains(report.stdout, "seen ['aten.empty_like.default'] traced True False")
  t.assertEquals(t.each(ks.open(report.folder), "name"), { "rmsnorm_kernel", "tma_kernel" })
end)

t.test_once("a kernel that cannot be copied is listed with the reason, and the program goes on", function()
  local command = { "tests/triton/no_gpu.py", t.folder(), script([[
import collections, torch, triton, triton.language as tl
Pair = collections.namedtuple("Pair", "x y")
@triton.jit
def paired(pair):
    tl.store(pair.y, tl.load(pair.x))
paired[(1,)](Pair(torch.ones(1), torch.ones(1)))
print("went on")
]]) }
  local env = triton.environment()
  local words = { "capture", "--out", t.folder(), "--no-report", "--", env.KSCRIPT_PYTHON, table.unpack(command) }
  local run = t.run(words, env)
  t.assertEquals(run.code, 1)
  t.contains(run.stdout .. run.stderr, "went on", "paired cannot be run: pair is a named tuple")
end)

t.test("a stored capture has the program's integers, and floats in their range", function()
  local views = triton.views(triton.named(STORED, "decay")[1])
  t.assertEquals({ ("<i4"):rep(5):unpack(views.starts.data) }, { 0, 40, 41, 500, 512, 21 })
  local array = require("kscript.core").buffer("f32", { 20000 }, nil, true)
  require("kscript.data.fill").apply(array, views.gate.fill, {}, 1)
  local sum, lowest, highest = 0, math.huge, -math.huge
  for i = 0, 19999 do
    local value = array:get(i)
    sum = sum + value
    lowest, highest = math.min(lowest, value), math.max(highest, value)
  end
  t.assertTrue(highest <= 0 and lowest < -0.03 and lowest > -0.06, lowest .. " " .. highest)
  t.assertAlmostEquals(sum / 20000, -math.sqrt(2 / math.pi) / 100, 3e-4) -- the mean of the program's gate
end)

t.test("the candidates are the author's after pruning, and the full space combines their values", function()
  local decay = triton.named(STORED, "decay")[1]
  t.assertEquals({ #decay.candidates, decay.space:size() }, { 4, 2 * 5 * 5 })
  t.assertFalse(decay.space:contains({ BLOCK = 512, num_warps = 1, num_stages = 3 }))
  local double = triton.named(STORED, "double")[1]
  t.assertEquals(double.default.COLUMNS, 64, "the first config fails its static_assert")
  t.assertTrue(double.space:contains({ ROWS = 4, COLUMNS = 64, num_warps = 2, num_stages = 1 }))
  local plain = triton.named(STORED, "add")[1]
  t.assertEquals({ t.each(plain.space.axes, "name"), #plain.candidates }, { { "num_stages", "num_warps" }, 1 })
end)

t.test("a config that the host depends on stays within what the author listed, or is left out", function()
  local read = triton.named(STORED, "tuned_sums")[1]
  t.assertEquals(read.space:size(), 2)
  t.contains(triton.notes(read), "the program reads its best_config")
  local hooked = triton.named(STORED, "column_sums")[1]
  t.assertEquals(t.each(hooked.candidates, "SPLIT"), { 1, 4, 8 })
  t.contains(triton.notes(hooked), "its host code does add_ on a tensor")
  local steps = util.map(hooked.candidates, function(c)
    local plan = kernel_type.runnable(hooked).plan(c, { arch = "sm_90" })
    local built = require("kscript.api.runner").compile(plan.builds)
    return table.concat(t.each(require("kscript.compilers.built").launch(hooked, c, plan, built).steps, "symbol"), " ")
  end)
  t.assertEquals(steps, { "column_sums", "zero column_sums", "column_sums" })
end)

t.test("params.lua names more params of a plain kernel, and the program's grid follows them", function()
  local function grids(text)
    return util.map(triton.named(triton.with_params(STORED, text), "add"), function(kernel)
      local c = util.merge(kernel.default, { BLOCK = 1024 })
      t.assertTrue(kernel.space:contains(c) and kernel.space:contains(kernel.default))
      return kernel_type.runnable(kernel).pin({ c }).grids[1].grid[1] .. triton.notes(kernel):sub(1, 17)
    end)
  end
  t.assertEquals(grids("return { add = { params = { BLOCK = { 512, 1024 } } } }"),
    { "4", "16its grid is fixed", "16its grid is fixed" })
  t.assertEquals(grids([[return { add = { params = { BLOCK = { 1024 } },
    grid = function(c, args) return ks.cdiv(args.n, c.BLOCK) + args.x.shape[1] end } }]]), { "4100", "4100", "8196" })
  local narrowed = triton.with_params(STORED, "return { decay = { valid = function(c) return c.num_stages == 3 end } }")
  t.assertEquals(triton.named(narrowed, "decay")[1].space:size(), 10)
  local run = t.compile(triton.with_params(STORED, "return { block_sums = { params = { BLOCK = { 512 },"
    .. " num_warps = { 4 }, num_stages = { 3 } } } }"), nil, "--kernel", "block_sums")
  t.expect(run, { "compiled", "compiled" })
end)

t.test("a tensor that params.lua calls scratch keeps its first contents, and a note says it is not checked", function()
  local decay = triton.named(triton.with_params(STORED, "return { decay = { scratch = { 'gate' } } }"), "decay")[1]
  t.assertEquals(roles(decay), { y = "output", gate = "inout", starts = "input" })
  t.assertEquals(triton.views(decay).gate.fill, triton.views(triton.named(STORED, "decay")[1]).gate.fill)
  t.contains(triton.notes(decay), "gate is not checked")
end)

t.test("a mistake in params.lua is reported at its line", function()
  for text, message in pairs({
    ["return {\n  ad = {} }"] = "params.lua:3: the capture has no kernel 'ad'",
    ["return { add = {\n  params = { BLOK = { 1 } } } }"] = "params.lua:3: add has no constexpr BLOK",
    ["return { add = {\n  params = { BLOCK = 4 } } }"] = "params.lua:3: BLOCK must be a list",
    ["return { add = { parms = {} } }"] = "parms",
    ["return { decay = {\n  params = { BLOCK = { 16 } } } }"] = "params.lua:3: decay has a @triton.autotune",
    ["return { add = { tolerance = { rtol = 'x' } } }"] = "rtol must be a number >= 0",
    ["return { add = { tolerance = { mismatches = 5 } } }"] = "mismatches must be a share",
    ["return { add = { scratch = { x = true } } }"] = "scratch must list tensors by name",
    ["return { add = {\n  scratch = { 'xx' } } }"] = "params.lua:3: add has no argument 'xx'",
    ["return { add = { scratch = { 'bias', 'n' } } }"] = "scratch lists tensors, and n is not one",
    ["return { add = { scratch = { 'y' } } }"] = "scratch leaves add with no output to check",
    ["return 3"] = "must end with return",
  }) do
    t.fails(message, ks.open, triton.with_params(STORED, text))
  end
end)

t.test("a damaged or later file of a capture is named", function()
  for change, message in pairs({
    ['s/"version": 1/"version": 2/'] = "has format version 2, and this kscript reads 1",
    ['s/"tensors"/"sensors"/'] = "'tensors' is missing or damaged",
    ['s/"source": "/"source": "..\\/x/'] = "'source' is missing or damaged",
    ["s/}$//"] = "is damaged",
  }) do
    local folder = triton.with_params(STORED, "return {}")
    t.shell(("sed -i %s %s/jit/*.launch"):format(t.quote(change), folder))
    t.fails(message, ks.open, folder)
  end
  local folder = triton.with_params(STORED, "return {}")
  os.remove(files.list(folder .. "/jit", "%.py$")[1])
  t.fails("capture the program again", ks.open, folder)
end)

t.test("the recipes that need no GPU take a capture, and the prompt does", function()
  local metadata = t.recipe("kernel_metadata", { STORED, "--kernel", "decay" })
  t.assertEquals({ metadata.code, metadata.report.rows[1].kernel_category, metadata.report.rows[1].num_load },
    { 0, "triton_autotune", 3 })
  local compiled = t.recipe("bench_kernels", { STORED, "--compile-only", "--arch", "sm_90" })
  t.assertEquals(compiled.code, 0, compiled.stderr)
  t.contains(compiled.stdout, "not run: it takes addresses from its data")
  local prompt = t.repl("pick('mixed')\nprint((kernel:source()))\n", { STORED })
  t.contains(prompt.stdout, "def activate_2(x, TIMES: tl.constexpr = SCALE_2)", "def negated(x)")
end)
