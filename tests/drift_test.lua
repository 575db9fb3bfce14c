-- What happens when PyTorch has changed in a way that kscript does not know.
local files = require("kscript.base.files")
local ks = require("kscript")
local python = require("kscript.toolchain.python")
local releases = require("releases")
local t = require("support")
local util = require("kscript.base.util")

local HEURISTICS = "_inductor/runtime/triton_heuristics.py"
local TALL = "tests/inductor/kinds/tall.py"

local function edited(path, old, new)
  local text, count = files.read(path):gsub(old, new)
  t.assertTrue(count > 0)
  return t.folder({ ["m.py"] = text }) .. "/m.py"
end

--- The environment in which PyTorch is a copy of the one in that folder, with these lines added to its files.
local function changed_torch(torch, added)
  local folder = t.folder()
  t.assertEquals(t.shell(("cp -rs %s %s/torch"):format(t.quote(torch), t.quote(folder))).code, 0)
  for name, lines in pairs(added) do
    local path = folder .. "/torch/" .. name
    local text = files.read(path)
    os.remove(path)
    files.write(path, text .. "\n" .. lines .. "\n")
  end
  return { PYTHONPATH = folder, PYTHONDONTWRITEBYTECODE = 1 }
end

local function installed(added)
  return changed_torch(python.with_triton().torch, added)
end

t.test_once("an unknown release is tried, with a warning, and the doctor does not call it ok", function()
  local env = installed({ ["version.py"] = "__version__ = '2.99.0'" })
  local kernels, warnings = releases.read(env, { TALL })
  t.contains(warnings, "PyTorch 2.99.0 is installed, and kscript knows PyTorch 2.9 to 2.16")
  t.assertEquals(kernels[1].configs, #ks.open(TALL)[1].space:list())
  t.assertStrContains(t.run({ "doctor" }, env).stdout, "\nPyTorch +limited .*2%.99", true)
end)

t.test("an unknown key or block leaves only Inductor's candidates, and a note names it", function()
  local cases = {
    future_limit = edited(TALL, "'no_x_dim': False", "%0, 'future_limit': 8"),
    future_option = edited(TALL, "'constants': {}", "%0, 'future_option': True"),
  }
  for name, module in pairs(cases) do
    local kernel = ks.open(module)[1]
    t.assertItemsEquals(kernel.space:list(), kernel.candidates)
    t.contains(t.compile(module).stdout, "only Inductor's candidates are tried, as " .. name .. " is not known")
  end
  local renaming = "_cached = cached_autotune\n"
    .. "def cached_autotune(hints, configs, *args, **named):\n"
    .. "    for config in configs: config.kwargs['WBLOCK'] = config.kwargs.pop('YBLOCK')\n"
    .. "    return _cached(hints, configs, *args, **named)"
  local kernel = releases.read(installed({ [HEURISTICS] = renaming }), { edited(TALL, "YBLOCK", "WBLOCK") })[1]
  t.assertEquals(kernel.configs, #kernel.candidates)
  t.contains(kernel.notes[1], "WBLOCK is not known")
end)

t.test_once("an option that Inductor gives Triton reaches the compiler, whether or not it is known", function()
  local function with_option(condition)
    return installed({ [HEURISTICS] = "_options = CachingAutotuner._create_compile_options\n"
      .. "CachingAutotuner._create_compile_options = lambda self, config, meta: _options(self, config, meta) | (\n"
      .. ("    {'maxnreg': 24} if %s else {})"):format(condition) })
  end
  local module = "tests/inductor/kinds/grids.py"
  local function most_registers(run)
    return math.max(table.unpack(t.each(run.results, "regs")))
  end
  t.assertTrue(most_registers(t.compile(module)) > 24)
  t.assertEquals(most_registers(t.compile(module, with_option("True"))), 24)
  local uneven = t.compile(module, with_option("config is not self.configs[0]"))
  t.contains(uneven.stdout, "only Inductor's candidates are tried, as it compiles each in its own way")
end)

t.test("a function that a module calls, and that is not known, is named", function()
  local module = edited(TALL, "args%.clear%(%)", "%0; arg1_1 = torch._C._dynamo.guards.future_copy(arg1_1)")
  t.contains(ks.open(module)[1].unsupported, "comes from torch._C._dynamo.guards.future_copy, which is not known")
end)

t.test("when no kernel of a module can be read, every recipe fails", function()
  local module = edited(TALL, "'Grid2DWithYZOverflow'", "'FutureGrid'")
  for _, recipe in ipairs({ "sweep_configs", "bench_kernels", "tune", "bandwidth", "profile_graph" }) do
    local run = t.run({ recipe, module }, t.standin())
    t.assertEquals(run.code, 1, recipe)
    t.contains(run.stdout, "has no FutureGrid")
  end
  t.assertEquals(t.run({ "kernel_metadata", module }).code, 1)
  t.assertEquals(t.compile("tests/inductor/kinds/data_dependent.py").code, 0)
end)

t.test_once("the doctor gives the cause when PyTorch is there and cannot be used", function()
  local unreadable = t.run({ "doctor" }, installed({ [HEURISTICS] = "raise RuntimeError('it has moved')" })).stdout
  t.assertStrContains(unreadable, "\nPyTorch +MISSING [^\n]*cannot be read[^\n]*it has moved", true)
  local uncompilable = t.run({ "doctor" }, installed({ ["_inductor/runtime/triton_helpers.py"] = "del max2" })).stdout
  t.assertStrContains(uncompilable, "\nPyTorch +MISSING [^\n]*does not compile[^\n]*max2", true)
end)

t.test_once("where the stand-in fails, the real PyTorch is imported and gives the same kernels", function()
  local env = releases.importable("2.11")
  local torch = t.shell("echo $PWD/build/releases/2.11/lib/*/site-packages/torch").stdout:match("[^\n]*")
  local needing = "assert torch.__config__.show()"
  local changed = changed_torch(torch, { ["_inductor/runtime/hints.py"] = needing })
  t.shell(("ln -s %s/../nvidia %s"):format(t.quote(torch), t.quote(changed.PYTHONPATH)))
  local modules = { "tests/inductor/kinds/mix_order.py", "tests/inductor/kinds/symbolic.py" }
  local kernels, warnings = releases.read(util.merge(env, changed), modules, { cubins = t.folder() })
  t.contains(warnings, "each worker imports the real PyTorch")
  t.assertEquals(kernels, releases.read(env, modules, { cubins = t.folder() }))
end)

local function capture_with(edit)
  local folder = t.folder()
  t.shell(("cp -r tests/programs tests/inductor %s && cd %s/programs/standin && %s"):format(folder, folder, edit))
  return t.run({ "capture", "--out", t.folder(), "--inputs", "--no-report", "--", "python3", "-B",
    folder .. "/programs/standin/script.py", 0 })
end

t.test("a hook whose function or module is gone warns once of what is lost", function()
  local renamed = capture_with("sed -i 's/def run/def launch/; s/\\.run(/.launch(/' script.py torch/_inductor/*/*.py")
  t.contains(renamed.stderr, "no torch._inductor.runtime.triton_heuristics.CachingAutotuner.run, so the capture has no"
    .. " inputs, none of the sizes that ran, and not the configs that ran")
  local moved = capture_with("mv torch/_inductor/output_code.py torch/_inductor/graphs.py"
    .. " && sed -i s/output_code/graphs/ script.py")
  t.assertEquals({ moved.code, select(2, moved.stderr:gsub("so no module or kernel is captured", "")) }, { 1, 1 })
end)

t.test("picks say so when PyTorch no longer has their hook, or has left them behind", function()
  local picks = t.export(t.other_picks(ks.open(TALL)), "picks.py").path
  local function run(lines)
    local prelude = "import runpy, sys, types\nsys.modules['torch'] = types.SimpleNamespace(__version__='2.99')\n"
    return t.shell(("python3 -B -c %s %s"):format(t.quote(prelude .. lines), t.quote(picks)))
  end
  local hookless = run("runpy.run_path(sys.argv[1])")
  t.assertEquals(hookless.code, 0)
  t.contains(hookless.stderr, "so no config is pinned")
  local stale = t.shell(("python3 -B tests/inductor/fake_torch.py %s %s 'Some GPU' 9")
    :format(t.quote(picks), t.quote(edited(TALL, "tl%.atomic_add", "tl.atomic_max"))))
  t.contains(stale.stderr, "0 of 1 picks applied: they were tuned with PyTorch 2.11", "and this is 9.9; tune again")
end)
