local files = require("kscript.base.files")
local ks = require("kscript")
local python = require("kscript.toolchain.python")
local t = require("support")
local util = require("kscript.base.util")

local STANDIN = "tests/programs/standin/script.py"

local function optimize(options, command, env)
  local folder = t.folder() .. "/out"
  local args = util.extend(util.extend({ "--out", folder }, options), { "--", table.unpack(command) })
  local run = t.recipe("optimize", args, util.merge({ PYTHONDONTWRITEBYTECODE = 1 }, env))
  run.folder = folder
  return run
end

local function steps(...)
  return { python.with_triton().executable, "tests/programs/steps.py", ... }
end

t.test("a script that fails keeps what was captured, and its status", function()
  local run = optimize({}, { "python3", STANDIN, 7 }, t.standin())
  t.assertEquals({ run.code, #ks.open(run.folder) > 0, run.report }, { 7, true, nil })
  t.contains(run.stderr, "nothing was tuned, since the command failed with status 7",
    "what was captured is in " .. run.folder)
  t.assertNotStrContains(run.stdout, "Tuning")
end)

t.test("a script that launches nothing to tune is told so, and an earlier capture stays", function()
  local folder = optimize({}, { "python3", STANDIN, 7 }, t.standin()).folder
  local run = t.run({ "optimize", "--out", folder, "--", "python3", "-c", "pass" }, t.standin())
  t.assertEquals({ run.code, #ks.open(folder) > 0 }, { 1, true })
  t.contains(run.stderr, "launched no Triton kernel", "nothing was tuned, since there is no kernel to tune")
  t.contains(optimize({}, { "no-such-program" }, t.standin()).stderr, "cannot run no-such-program")
end)

t.test("a mistake in the options is found before the script runs", function()
  local witness = t.folder() .. "/ran"
  for _, options in ipairs({ { "--try", "oops" }, { "--rounds", 1 }, { "--html", "README.md" } }) do
    t.assertEquals({ optimize(options, { "touch", witness }).code, files.is_file(witness) }, { 2, false })
  end
end)

t.test_once("the capture runs under the settings that were kept, and under no others", function()
  local log = t.folder() .. "/log"
  local expression = "print('settings:', config.helps, config.hurts) or (20, 1000 - 100 * config.helps)"
  local command = { "python3", "tests/programs/timed/script.py", t.program, log, expression }
  local options = { "--rounds", 2, "--try", "hurts=True", "--try", "helps=True" }
  local run = optimize(options, command, t.standin({ STANDIN_EXACT = 1 }))
  t.contains(run.stdout, "dropped hurts=True", "kept helps=True", "settings: True False")
end)

t.test("an export can leave a kernel out, and can hold settings", function()
  local kernels = ks.open("tests/inductor/cache")
  local results = t.other_picks({ kernels[1], kernels[2] })
  local run = t.export(results, "picks.py", "--quiet", "--leave-out", kernels[1].name, "--setting", "a.b=False,c=2",
    "--setting", 'd=it\'s "text"')
  t.assertEquals({ run.code, run.stdout }, { 0, "" }, run.stderr)
  t.assertNotStrContains(run.text, kernels[1].meta.fingerprint)
  t.contains(run.text, kernels[2].meta.fingerprint, [[= {"a.b": False, "c": 2, "d": "it's \"text\""}]])
  t.contains(t.export(results, "picks.py", "--leave-out", "absent").stderr, "is named absent")
end)

t.foreign_test("a poor launch is found and fixed, and the gain is proven", function(env)
  local run = optimize({ "--rounds", 3 }, steps("slow", "graphs"), env)
  local proof = run.report
  t.assertEquals({ run.code, proof and proof.gain_is_clear }, { 0, true }, run.stdout .. run.stderr)
  t.assertTrue(proof.gpu_us_after < proof.gpu_us_before and proof.tuning_seconds > 0)
  t.assertEquals({ proof.missed, proof.uncompared, #proof.outputs }, { {}, {}, #proof.applied })
  t.assertTrue(proof.outputs[1].difference > 0 and proof.outputs[1].difference < 1e-5)
  t.assertEquals(run.stdout:match("([^\n]*)\n$"), ks.picks_line(run.folder .. "/kscript_picks.py"))
end)

t.foreign_test("a pick that is wrong only on the program's inputs is left out", function(env)
  local run = optimize({ "--rounds", 2 }, steps("slow", "ordered"), env)
  t.assertEquals({ run.code, run.report and run.report.left_out }, { 0, { "row_sums" } }, run.stdout .. run.stderr)
  t.assertNil(util.find(run.report.applied, "row_sums"))
  t.assertNotStrContains(files.read(run.folder .. "/kscript_picks.py"), '"row_sums"')
end)

t.foreign_test("a setting that gains is kept, and the picks of its kernels are proven with it", function(env)
  local run = optimize({ "--rounds", 3, "--try", "online_softmax=False" }, steps("wasteful"), env)
  local proof = run.report
  t.assertEquals({ run.code, proof and proof.gain_is_clear }, { 0, true }, run.stdout .. run.stderr)
  t.assertEquals({ proof.settings, proof.missed }, { { online_softmax = false }, {} })
end)

t.foreign_test("a real script that fails keeps a capture that can be tuned", function(env)
  local run = optimize({}, steps("fails"), env)
  t.contains(run.stderr, "the script's own error", "what was captured is in")
  t.assertEquals({ run.code, t.run({ "tune", run.folder, "--budget", 1 }).code }, { 1, 0 })
end)
