-- A module.lua takes Triton as its authors write it.
local files = require("kscript.base.files")
local kernel_type = require("kscript.data.kernel")
local ks = require("kscript")
local t = require("support")
local triton = require("triton")
local util = require("kscript.base.util")

local HEAD = "import triton\nimport triton.language as tl\n"
local COPY = [[
@triton.jit
def copy(y, x, n, BLOCK: tl.constexpr, EVEN: tl.constexpr):
    tl.static_assert(%s)
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + i, tl.load(x + i, i < n), i < n)
]]
local TUNED = [[
@triton.autotune([triton.Config({"BLOCK": b}) for b in (64, 128, 256)], key=["n"]%s)
@triton.heuristics({"EVEN": lambda a: a["x"].shape[0] %% a["BLOCK"] == 0})
]]

local function module(fields, extra)
  local kernel = [[name = "copy", source = %q, %s
    args = function() return { ks.output("f32", { 384 }), ks.input("f32", { 384 }), ks.i32(384) } end,
    launch = function(c) return { grid = ks.cdiv(384, c.BLOCK or 64) } end,]]
  return t.module(kernel:format(extra.source or "k.py", fields), extra)
end

local function tuned(fields, condition, more)
  return module(fields, { ["k.py"] = HEAD .. TUNED:format(more or "") .. COPY:format(condition) })
end

local function configs(run)
  return util.map(run.results, function(r)
    return ks.format(r.config)
  end)
end

t.test_once("None, dtypes and host descriptors compile", function()
  t.expect(t.compile("tests/cases/none_argument"), { "compiled" })
  t.expect(t.compile("tests/cases/dtype_constexpr"), { "compiled", "compiled" })
  local descriptors = t.expect(t.compile("tests/cases/host_descriptor"), { "compiled", "compiled" })
  t.assertTrue(descriptors.results[2].shared > descriptors.results[1].shared)
end)

t.test_once("a kernel's own configs are its space, and its heuristics see each with the module's buffers", function()
  local run = t.expect(t.compile(tuned("", "EVEN == (BLOCK != 256)")), { "compiled", "compiled", "compiled" })
  t.assertEquals(configs(run)[3], "BLOCK=256 num_stages=3 num_warps=4")
  local fields = "params = { num_warps = { 1, 2 } }, valid = function(c) return c.BLOCK > 64 end,"
  local crossed = t.compile(tuned(fields, "True"))
  t.assertEquals({ #crossed.results, configs(crossed)[4] }, { 4, "BLOCK=256 num_stages=3 num_warps=2" })
end)

t.test_once("params that give every value take the place of the decorators, as do defines", function()
  local run = t.compile(tuned("params = { BLOCK = { 32 }, EVEN = { false } },", "not EVEN"))
  t.assertEquals({ run.statuses, configs(run) }, { { "compiled" }, { "BLOCK=32 EVEN=false" } })
  t.expect(t.compile(tuned("defines = { BLOCK = 32, EVEN = false },", "not EVEN")), { "compiled" })
end)

t.test_once("a config that the kernel's own pruning leaves out is not run", function()
  local prune = ', prune_configs_by={"early_config_prune": lambda configs, a, **_: configs[: a["n"] // 150]}'
  local run = t.expect(t.compile(tuned("", "True", prune)), { "compiled", "compiled", "compile_error" })
  t.contains(run.results[3].message, "prune_configs_by leaves this config out")
end)

t.test_once("constexprs follow the shape, and only Triton has them", function()
  local fields = "shape = { b = 32 }, constexprs = function(s) return { BLOCK = s.b, EVEN = 'None' } end,"
  local folder = module(fields, { ["k.py"] = HEAD .. COPY:format("BLOCK == 32 and EVEN is None") })
  t.expect(t.compile(folder), { "compiled" })
  t.expect(t.compile(folder, nil, "--shape", "b=64"), { "compile_error" })
  local cuda = t.module(t.twice({ 0 }, "constexprs = { N = 1 },"))
  t.contains(t.compile(cuda).stderr, "only a Triton kernel has constexprs")
end)

t.test_once("two packages of one name are each loaded with their relative imports, and an edit is noticed", function()
  local function package(size)
    return module("params = { BLOCK = { 64 }, EVEN = { true } },", { source = "pkg/ops/k.py", ["pkg/__init__.py"] = "",
      ["pkg/sizes.py"] = HEAD .. ("SIZE = tl.constexpr(%d)"):format(size),
      ["pkg/ops/k.py"] = HEAD .. "from ..sizes import SIZE\n" .. COPY:format("SIZE == 64") })
  end
  local right, wrong = package(64), package(32)
  local run = t.compile(right, nil, wrong, "--jobs", 1)
  t.assertEquals({ run.statuses[1], run.report.kernels[2].results[1].status }, { "compiled", "compile_error" })
  files.write(right .. "/pkg/sizes.py", HEAD .. "SIZE = tl.constexpr(1)")
  t.expect(t.compile(right), { "compile_error" })
end)

t.test_once("a source that asks PyTorch something as it loads gets the real one", function()
  local source = HEAD .. "import torch\nIS_WIDE = tl.constexpr(torch.finfo(torch.float32).bits == 32)\n"
  local fields = "params = { BLOCK = { 64 }, EVEN = { true } },"
  local folder = module(fields, { ["k.py"] = source .. COPY:format("IS_WIDE") })
  t.expect(t.compile(folder, triton.environment()), { "compiled" })
end)

for _, release in ipairs(triton.RELEASES) do
  t.test_once(("Triton %s: fastops loads unedited, with all its decorators"):format(release[1]), function()
    local env = triton.environment(release[2])
    local run = t.recipe("bench_kernels", { "tests/triton", "--compile-only", "--arch", "sm_90" }, env)
    t.assertEquals(run.code, 0, run.stderr)
    local tma = run.report.kernels[3].results[1]
    t.assertTrue(tma.shared > 3 * (64 + 128) * 64 * 2, "its descriptors do not have the blocks of the pre_hook")
    t.assertEquals(t.lua('for _, k in ipairs(ks.open("tests/triton")) do io.write(#k.candidates, " ") end', env).stdout,
      "16 72 32 4 4 ")
  end)
end

t.test_once("new_module starts a module from a Triton source, with the roles of its arguments", function()
  local env = triton.environment()
  local function made(source, ...)
    local path = t.folder() .. "/module.lua"
    local run = t.run({ "new_module", source, "--out", path, ... }, env)
    t.assertEquals(run.code, 0, run.stderr)
    local compiled = t.recipe("bench_kernels", { path, "--compile-only", "--arch", "sm_90" }, env)
    t.assertEquals(compiled.code, 0, compiled.stdout .. compiled.stderr)
    return files.read(path), t.each(compiled.report.kernels, "name")
  end
  local splitk, names = made("tests/triton/fastops/ops/splitk.py")
  t.assertEquals(names, { "splitk_kernel" }, "the helper that it imports is no kernel")
  t.contains(splitk, 'ks.inout("f32", { s.M, s.N }, { fill = 0 }), -- C', 'ACC = "tl.float32"', "ks.i32(s.K), -- K")
  t.contains(made("tests/triton/fastops/ops/tma_matmul.py", "--kernel", "tma_kernel"), 'ks.tensor_map(ks.output("bf16"')
  t.contains(made("examples/softmax/softmax.py"), "BLOCK = { 32, 64, 128 }", "{ partial = true }), -- out")
  local folder = t.folder({ ["none.py"] = HEAD, ["broken.py"] = "import no_such_package" })
  t.contains(t.run({ "new_module", folder .. "/none.py" }).stderr, "has no @triton.jit kernel")
  t.contains(t.run({ "new_module", folder .. "/broken.py" }).stderr, "does not load: ModuleNotFoundError")
end)

t.test_once("a module whose launch a pick cannot repeat says why", function()
  local function why_none(path)
    local kernel = ks.open(path)[1]
    return kernel_type.runnable(kernel).pin(kernel.candidates, { arch = "sm_90" }).why_none
  end
  t.assertNil(why_none("tests/cases/none_argument"))
  t.contains(why_none("tests/cases/host_descriptor"), "its arguments or options depend on the config")
  t.contains(why_none(tuned("defines = { BLOCK = 32, EVEN = false },", "True")), "cannot apply its defines")
end)
