local t = require("support")
local util = require("kscript.base.util")

local function python_with(package)
  for _, python in ipairs({ os.getenv("KSCRIPT_PYTHON") or "python3", t.root .. "/build/venv/bin/python",
    t.root .. "/build/releases/2.11/bin/python" }) do
    if t.shell(("%s -c 'import %s'"):format(t.quote(python), package)).code == 0 then
      return { KSCRIPT_PYTHON = python }
    end
  end
  t.skip("no Python has " .. package)
end

local function sweep(code, env, name)
  local fields = t.twice({ t.ONE_OFF, t.RIGHT }, ('shape = { factor = 2 }, reference = "ref.py%s"'):format(name or ""))
  return t.sweep(t.module(fields, { ["ref.py"] = code, ["helper.py"] = "TWO = 2" }), env)
end

t.device_test("a reference in NumPy writes its outputs or returns them, and may ask for sizes by name", function(env)
  env = util.merge(env, python_with("numpy"))
  local run = sweep("import helper\ndef reference(y, x, n):\n    y[:n] = helper.TWO * x\n", env)
  t.assertEquals(t.expect(run, { "wrong_result", "ok" }).kernel.check, "reference")
  t.expect(sweep("def doubled(y, x, n, factor):\n    return factor * x.astype('float64')\n", env, ":doubled"),
    { "wrong_result", "ok" })
end)

t.device_test("a reference that imports PyTorch gets tensors", function(env)
  if t.program:find("sanitized$") then t.skip("the plain build tests it") end
  local code = "import torch\ndef reference(y, x, n):\n    return torch.add(x, x)\n"
  t.expect(sweep(code, util.merge(env, python_with("torch"))), { "wrong_result", "ok" })
end)

t.test_once("every dtype reaches Python and comes back with its value", function()
  local code = "%s\ndef reference(y, x, pair, big, flag, table):\n"
    .. "    assert (pair, big, flag, table.shape) == ([1.5, -2], 2**64 - 1, True, (2, 3))\n"
    .. "    return (x.float() if hasattr(x, 'float') else x) * 1.25\n"
  for package, dtypes in pairs({ numpy = { "bf16", "f16", "f64", "i16" }, torch = { "bf16", "f8e4m3" } }) do
    local env = python_with(package)
    for _, dtype in ipairs(dtypes) do
      local folder = t.module(([[name = "k", reference = "ref.py", launch = function() end, args = function() return {
        ks.output("%s", { 2 }), ks.input("%s", { 2 }, { fill = -8 }), ks.struct({ ks.f32(1.5), ks.i32(-2) }),
        ks.u64(-1), ks.bool(true), table = ks.input("f32", { 2, 3 }) } end]]):format(dtype, dtype),
        { ["ref.py"] = code:format("import " .. package) })
      t.lua(([[local setup, blobs = require("kscript.data.kernel").runnable(ks.open(%q)[1]).setup()
        t.assertEquals(ks.array("%s", { 2 }):upload(blobs[setup.views[1].expected]):list(), { -10, -10 })]])
        :format(folder, dtype), env)
    end
  end
end)

t.test_once("a reference that does not fit names the cause", function()
  local env = t.standin(python_with("numpy"))
  for code, cause in pairs({
    ["def other(): pass"] = "has no function reference",
    ["def reference(y, x, n): pass"] = "neither wrote argument 1 in place nor returned it",
    ["def reference(y, x, n): return x[:5]"] = "has the shape [4096], but it gave [5]",
    ["def reference(y, x, n): return x, x"] = "returned 2 values, but there are 1 outputs",
    ["def reference(y, x, n, MODE): pass"] = "changes_answer adds params",
    ["def reference(y, x, n):\n    return 1 / 0"] = "line 2",
    ["import absent_package"] = "No module named 'absent_package'",
    ["import os\nos._exit(0)"] = "ended without an answer",
  }) do
    local run = sweep(code, env)
    t.assertEquals(run.code, 2)
    t.contains(run.stderr, "module.lua:", cause)
  end
end)

-- `scale` multiplies by FACTOR, and by 1 more if BUG is.
local function scaling(more, extra)
  return t.module([[name = "scale", source = "]] .. t.root .. [[/examples/scale/scale.cu", defines = {},
    params = { BUG = { 0, 1 }, FACTOR = { 2, 3, 4 } }, shape = { n = 64 },
    args = function() return { ks.output("f32", { 64 }), ks.input("f32", { 64 }) } end,
    launch = function(c, _, _, a)
      return { grid = 1, block = 64, args = { a[1], a[2], ks.f32(c.FACTOR + c.BUG), ks.i32(64) } }
    end, ]] .. more, extra)
end
local BY_BUG = { "ok", "ok", "ok", "wrong_result", "wrong_result", "wrong_result" }
local BY_FUNCTION = "reference = function(_, a, c) for i = 0, 63 do a[1]:set(i, c.FACTOR * a[2]:get(i)) end end"

t.device_test("a param may change the answer, with any kind of reference or none", function(env)
  local by_kernel = [[reference = { entry = "scale", launch = function(c, _, _, a)
    return { grid = 1, block = 64, args = { a[1], a[2], ks.f32(c.FACTOR), ks.i32(64) } } end }]]
  t.expect(t.sweep(scaling(BY_FUNCTION), env), BY_BUG)
  for _, reference in ipairs({ BY_FUNCTION, by_kernel, "check = true" }) do
    t.expect(t.sweep(scaling('changes_answer = { "FACTOR" }, ' .. reference), env), BY_BUG)
  end
  local folder = scaling('changes_answer = { "FACTOR" }, reference = "ref.py"',
    { ["ref.py"] = "def reference(y, x, FACTOR):\n    return FACTOR * x" })
  t.expect(t.sweep(folder, util.merge(env, python_with("numpy"))), BY_BUG)
  t.assertEquals(t.sweep(scaling(by_kernel), env).statuses[2], "wrong_result")
end)

t.test("the store misses when the answer of a config other than the default changes", function()
  local env = t.fresh(t.standin())
  local function tune(reference)
    return t.recipe("tune", { scaling(reference), "--strategy", "exhaustive", "--rounds", 1 }, env)
  end
  t.expect(tune(BY_FUNCTION), BY_BUG)
  t.assertEquals(tune(BY_FUNCTION).report.measured, 0)
  local changed = tune((BY_FUNCTION:gsub("c.FACTOR", "(c.FACTOR == 4 and 5 or c.FACTOR)")))
  t.expect(changed, { "ok", "ok", "wrong_result", "wrong_result", "wrong_result", "ok" })
end)

t.test("bytes and flops may depend on the config, in a run and in its replay", function()
  local work = [[changes_answer = { "FACTOR" }, bytes = function(s, c) return 1e9 * c.FACTOR end,
    flops = function(s, c) return s.n * c.FACTOR end]]
  local run = t.sweep(scaling(work), t.standin())
  for _, results in ipairs({ run.results, t.sweep(run.path).results }) do
    for i = 1, 3 do
      t.assertAlmostEquals(results[i].gb, i + 1, 1e-9)
      t.assertAlmostEquals(results[i].tflops * results[i].time_us * 1e6, 64 * (i + 1), 1e-6)
    end
  end
  t.contains(run.stdout, "do different amounts of work")
end)

t.test("what cannot go with an answer that changes is refused", function()
  for more, cause in pairs({ ['changes_answer = { "FACTO" }'] = "there is no param 'FACTO'",
    ['changes_answer = { "FACTOR" }, reference = "y.npy"'] = "a file holds one answer" }) do
    t.contains(t.compile(scaling(more)).stderr, cause)
  end
  t.contains(t.sweep(scaling(BY_FUNCTION), t.standin(), "--bitwise").stderr, "its params change the answer")
end)
