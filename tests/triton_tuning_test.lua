-- From a program's own Triton launches to its picks, on a GPU.
local ks = require("kscript")
local python = require("kscript.toolchain.python")
local t = require("support")
local triton = require("triton")
local util = require("kscript.base.util")

local PROGRAM = "tests/triton/program.py"
local ZOO = { "add", "half", "block_sums", "tuned_sums", "mixed", "decay", "column_sums", "double", "replayed" }

local function capture(...)
  local folder = t.folder()
  local run = t.run({ "capture", "--out", folder, "--no-report", "--", python.with_triton().executable, ... })
  t.assertEquals(run.code, 0, run.stderr)
  return folder
end

--- The program checks its own outputs, so this shows too that capturing does not disturb them.
local zoo = util.once(function()
  return capture(PROGRAM, table.unpack(ZOO))
end)

local function statuses(run, name, param)
  local found = {}
  for _, kernel in ipairs(run.report.kernels) do
    for _, r in ipairs(kernel.name == name and kernel.results or {}) do
      found[r.config[param]] = r.status
    end
  end
  return found
end

local function run_with_picks(results, ...)
  local picks = t.export(results, "kscript_picks.py").path
  local code = "import runpy, sys; sys.path[:0] = [sys.argv[1][:-16], 'tests/triton']; import kscript_picks;"
    .. " from triton.runtime.autotuner import Autotuner; del Autotuner._bench;"
    .. " sys.argv = sys.argv[2:]; runpy.run_path(sys.argv[0])"
  local words = util.map({ python.with_triton().executable, "-c", code, picks, ... }, t.quote)
  local run = t.shell("KSCRIPT_PICKS=report " .. table.concat(words, " "))
  t.assertEquals(run.code, 0, run.stderr)
  t.assertNotStrContains(run.stdout .. run.stderr, "missed")
  return run
end

t.gpu_test("unsafe configs fail the check, and the program is right with the picks", function()
  local folder = triton.with_params(zoo(), [[
    local blocks = { params = { BLOCK = { 256, 1024 }, num_warps = { 4 }, num_stages = { 3 } } }
    return { add = blocks, block_sums = blocks }]])
  local run = t.recipe("tune", { folder, "--strategy", "exhaustive" })
  t.assertEquals(run.code, 0, run.stderr)
  t.assertEquals(statuses(run, "block_sums", "BLOCK"), { [256] = "ok", [1024] = "wrong_result" })
  t.assertEquals(statuses(run, "tuned_sums", "BLOCK"), { [256] = "ok", [1024] = "wrong_result" })
  t.assertEquals(statuses(run, "column_sums", "SPLIT"), { "ok", [4] = "ok", [8] = "wrong_result" })
  t.assertNotEquals(run.kernel.best.BLOCK, 64, "the program's own block is several times slower")
  t.assertEquals(util.filter(t.each(run.report.kernels, "check"), function(check)
    return check ~= "default"
  end), {})
  t.contains(run_with_picks(run.path, PROGRAM, table.unpack(ZOO)).stderr, "9 of 9 picks applied")
end)

t.gpu_test("the elements that a launch writes are counted, and so are a CUDA graph's replays", function()
  local adds = triton.named(zoo(), "add")
  t.assertEquals(t.each(adds, "bytes_written"), { 4 << 22, 4 * 4096, 4 * 4096 })
  t.assertEquals(t.each(adds, "calls"), { 1, 1, 4 })
end)

t.gpu_test("a launch through a kernel's compiled form is listed, and those of Inductor are not", function()
  local program = t.folder({ ["both.py"] = [[
import runpy, sys, torch._inductor.config
sys.path.insert(0, "tests/triton")
sys.argv = ["", "direct:3", "compiled"]
runpy.run_path("tests/triton/program.py")
torch._inductor.config.use_static_cuda_launcher = False
torch.compile(torch.sin)(torch.ones(64, device="cuda"))]] }) .. "/both.py"
  local unsupported = util.filter(ks.open(capture(program)), function(kernel)
    return kernel.unsupported ~= nil
  end)
  t.assertEquals({ t.each(unsupported, "name"), t.each(unsupported, "calls") }, { { "block_sums" }, { 4 } })
end)

t.gpu_test("configs may differ in a tensor that is called scratch, and in no other", function()
  local program = t.folder({ ["reuse.py"] = [[
import torch, triton, triton.language as tl
@triton.autotune([triton.Config({"WAY": way}) for way in (1, 2, 3)], key=[])
@triton.jit
def reuse(y, x, WAY: tl.constexpr):
    i = tl.arange(0, 128)
    doubled = 2 * tl.load(x + i)
    if WAY > 1:
        tl.store(x + i, doubled)
    tl.store(y + i, doubled + (WAY == 3))
reuse[(1,)](torch.empty(128, device="cuda"), torch.randn(128, device="cuda"))]] }) .. "/reuse.py"
  local folder = capture(program)
  t.assertNotEquals(statuses(t.recipe("tune", { folder }), "reuse", "WAY")[2], "ok")
  local run = t.recipe("tune", { triton.with_params(folder, "return { reuse = { scratch = { 'x' } } }") })
  t.assertEquals(statuses(run, "reuse", "WAY"), { "ok", "ok", "wrong_result" })
end)

t.gpu_test("tune times the author's configs, and --space full goes on from them", function()
  local listed = t.recipe("tune", { zoo(), "--kernel", "double" })
  t.assertEquals(#listed.results, 3)
  local full = t.recipe("tune", { zoo(), "--kernel", "double", "--space", "full" })
  t.assertEquals(t.each({ table.unpack(full.results, 1, 3) }, "config"), t.each(listed.results, "config"))
  t.assertTrue(#full.results > 6)
end)

t.gpu_test("the other recipes and the prompt work on a capture", function()
  for _, recipe in ipairs({ "bandwidth", "coordinate_descent", "profile_graph", "sweep_configs" }) do
    local run = t.recipe(recipe, { zoo(), "--kernel", "decay" })
    t.assertEquals({ run.code, run.statuses[1] }, { 0, "ok" }, recipe .. run.stderr)
  end
  local whole = t.recipe("bench_module", { zoo() })
  t.assertEquals({ whole.code, whole.report.rows[1].status }, { 0, "ok" }, whole.stderr)
  t.assertEquals(t.run({ "compare", zoo(), zoo(), "--kernel", "decay" }).code, 0)
  local prompt = t.repl([[pick("decay")
    local args = kernel:arguments() kernel:call(args) print("start", args.starts:get(3), args.y:get(0, 0) < 40)
    time({ BLOCK = 64, num_warps = 8 })]], { zoo() })
  t.assertEquals(prompt.code, 0, prompt.stderr)
  t.contains(prompt.stdout, "start\t500\ttrue", "num_warps=8")
end)

t.foreign_test("a traced capture counts none of kscript's own work on the tensors", function(env)
  local folder = t.folder()
  local command = { python.with_triton().executable, PROGRAM, "carried" }
  local run = t.run({ "capture", "--out", folder, "--trace", "--", table.unpack(command) }, env)
  t.assertEquals(run.code, 0, run.stderr)
  local trace = require("kscript.formats.recording.read").parse(folder .. "/trace.json")
  local launches = 0
  for _, row in ipairs(trace.rows) do
    if row.launches then launches = launches + row.calls end
  end
  t.assertEquals(launches, 5, "four of randn, and the kernel")
  t.assertNotNil(ks.open(folder, { trace = folder .. "/trace.json" })[1].in_model_us)
end)

t.gpu_test("fastops is tuned from a module.lua, and its program takes the picks", function()
  t.need_sm_90("TMA")
  local run = t.recipe("tune", { "tests/triton" })
  t.assertEquals(run.code, 0, run.stderr)
  local expected = { "ok", [4] = "ok", [8] = "wrong_result", [16] = "compile_error" }
  t.assertEquals(statuses(run, "column_sums", "SPLIT"), expected)
  local program = t.folder({ ["both.py"] = [[
import runpy, sys
sys.argv = ["", "rms", "splitk", "tma"]
runpy.run_path("tests/triton/fastops_step.py")
sys.argv = ["", "add", "column_sums"]
runpy.run_path("tests/triton/program.py")]] }) .. "/both.py"
  local pinned = run_with_picks(run.path, program)
  t.contains(pinned.stdout .. pinned.stderr, "rms ok", "splitk ok", "tma ok", "5 of 5 picks applied")
end)

t.gpu_test("None, dtypes and host descriptors run", function()
  t.expect(t.sweep("tests/cases/none_argument"), { "ok" })
  t.expect(t.sweep("tests/cases/dtype_constexpr"), { "ok", "ok" })
  t.expect(t.sweep("tests/cases/host_descriptor"), { "ok", "ok" })
end)
