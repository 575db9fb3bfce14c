-- Comparing what a kernel writes with its pick and without, inside the real PyTorch and Triton.
local json = require("kscript.json")
local releases = require("releases")
local t = require("support")
local triton = require("triton")
local util = require("kscript.base.util")

local captured = util.once(function()
  return triton.capture(triton.environment(), {}, "tests/triton/program.py", "add:4096", "decay").folder
end)

local function picks_of(name, pick)
  return triton.export(triton.picked(triton.named(captured(), name)[1], pick))
end

--- What came of a run that compares outputs, and what the program printed.
local function compared(env, picks, ...)
  local command = { env.KSCRIPT_PYTHON, "tests/triton/no_gpu.py", t.folder(), ... }
  return t.execute(command, { picks = picks, compare_outputs = true }, env)
end

t.test_once("the difference is measured from the same inputs, and the program sees one launch", function()
  local picks, env = picks_of("add", { num_warps = 1 }), triton.environment()
  local same, printed = compared(env, picks, "tests/triton/differing.py", "same")
  t.assertEquals({ same.applied, same.uncompared, printed }, { { "add" }, {}, "10.0\n" })
  t.assertEquals({ same.outputs[1].kernel, same.outputs[1].difference, same.outputs[1].launches }, { "add", 0, 3 })
  local scaled = compared(env, picks, "tests/triton/differing.py", "scaled")
  t.assertAlmostEquals(scaled.outputs[1].difference, 0.01, 1e-6)
end)

t.test_once("a launch that cannot be compared is reported, though earlier ones were", function()
  local picks = picks_of("add", { num_warps = 1 })
  local changed, printed = compared(triton.environment(), picks, "tests/triton/differing.py", "late_failure")
  t.assertEquals({ changed.outputs[1].launches, printed }, { 2, "10.0\n" })
  t.assertEquals(changed.uncompared, { { name = "add", reason = "in a launch, MemoryError: no room" } })
end)

t.test_once("prove times no picks whose outputs differ, even if only in a later launch", function()
  local env = triton.environment()
  local run = t.recipe("prove", { "--picks", picks_of("add", { num_warps = 1 }), "--", env.KSCRIPT_PYTHON,
    "tests/triton/no_gpu.py", t.folder(), "tests/triton/differing.py", "late_nan" }, env)
  t.assertEquals({ run.code, run.report.differing, run.report.gain_is_clear }, { 1, { "add" }, false }, run.stderr)
  t.contains(run.stdout, "100%")
  t.contains(run.stderr, "these picks were not timed")
end)

for _, release in ipairs(triton.RELEASES) do
  t.test_once(("Triton %s: an autotuned kernel is compared with Triton's own choice"):format(release[1]), function()
    local picks = picks_of("decay", { BLOCK = 64 })
    local changed = compared(triton.environment(release[2]), picks, "tests/triton/program.py", "decay")
    t.assertEquals({ changed.applied, t.each(changed.outputs, "kernel") }, { { "decay" }, { "decay" } })
  end)
end

t.test_once("differences of floats, integers and values that are not finite", function()
  local env = releases.importable("2.11")
  local code = [[
import json, sys, torch
sys.path.insert(0, "scripts")
from bridge.hooks.outputs import tensors
tensors.CHUNK = 2
def of(before, expected, found, dtype):
    return tensors.difference(*(torch.tensor(one).to(dtype) for one in (before, expected, found)))
inf = float("inf")
print(json.dumps([
    of([0, 0, 1e30], [3, 4, 1e30], [3, 4.5, 1e30], torch.bfloat16),
    of([0, 0, 0], [3, -inf, 4], [3, -inf, 5], torch.float8_e5m2),
    of([0, 0, 0], [3, -inf, 4], [3, inf, 4], torch.float32),
    of([0, 0, 0, 0, 9], [1, 2, 3, 4, 9], [1, 2, 3, 5, 9], torch.int64),
    of([1, 1], [0, 0], [0, 1e-9], torch.float32),
    of([1, 1], [0, 0], [0, -0.0], torch.float32),
]))]]
  local run = t.shell(("PYTHONPYCACHEPREFIX=%s %s -c %s"):format(t.quote(env.PYTHONPYCACHEPREFIX),
    t.quote(env.KSCRIPT_PYTHON), t.quote(code)))
  t.assertEquals(run.code, 0, run.stderr)
  t.assertAlmostEquals(json.decode(run.stdout), { 0.1, 0.2, 1, 0.25, 1, 0 }, 1e-9)
end)
