-- The real PyTorch compiles and launches models, on a driver that only lists the launches: tests/releases/no_gpu.py.
local files = require("kscript.base.files")
local json = require("kscript.json")
local releases = require("releases")
local t = require("support")
local util = require("kscript.base.util")

local MODELS = {}
for name in (os.getenv("KSCRIPT_TEST_MODELS") or "indexing split_scan cooperative foreach user matmul"):gmatch("%S+") do
  table.insert(MODELS, name)
end

local function capture(env, ...)
  local folder = t.folder()
  local command, report = releases.models(env, ...)
  -- The tracer's folder has the trace's hooks installed too, so that any without a target would warn.
  local run = t.run({ "capture", "--out", folder, "--inputs", "--no-report", "--", table.unpack(command) },
    util.merge(env, { KSCRIPT_TRACE_FOLDER = t.folder() }))
  t.assertEquals(run.code, 0, run.stderr)
  t.assertNotStrContains(run.stderr, "kscript: warning")
  return folder, report()
end

local function run_models(env, ...)
  local command, report = releases.models(env, ...)
  local words = { "env" }
  for name, value in pairs(env) do
    table.insert(words, name .. "=" .. value)
  end
  local run = t.shell(table.concat(util.map(util.extend(words, command), t.quote), " "))
  t.assertEquals(run.code, 0, run.stderr)
  t.assertNotStrContains(run.stderr, "kscript:")
  return report()
end

local function has_values(config, values)
  for name, value in pairs(values) do
    if type(value) == "number" and config[name] ~= value then return false end
  end
  return true
end

--- Every launch is one of a kernel's calls, with its config, its grid and its machine code.
local function check_launches(kernels, cubins, report)
  local left = t.each(kernels, "calls")
  for _, launch in ipairs(report.launches) do
    local code, owner = releases.machine_code(report.folder .. "/" .. launch.code), nil
    for i, kernel in ipairs(kernels) do
      local is_alike = left[i] > 0 and kernel.name == launch.name and has_values(launch.config, kernel.default)
      local has_grid = is_alike and table.concat(kernel.grid, " ") == table.concat(launch.grid, " ")
      if has_grid and releases.machine_code(cubins .. "/" .. kernel.key) == code then owner = i end
    end
    t.assertNotNil(owner, "no kernel matches a launch of " .. launch.name)
    left[owner] = left[owner] - 1
  end
  t.assertEquals(math.max(table.unpack(left)), 0)
end

local function without_records(folder)
  local copy = t.folder()
  t.shell(("cp -r %s/. %s && rm %s/*/*.kernel %s/*/*.launches"):format(folder, copy, copy, copy))
  return copy
end

local function export(env, folder, ...)
  local script = ([[package.path = "tests/?.lua;" .. package.path
    local support = require("support")
    io.write((require("kscript.base.files").read(support.other_picks(ks.open(%q)))))
    support.clean_up()]]):format(folder)
  local results = t.folder({ ["r.json"] = t.lua(script, env).stdout }) .. "/r.json"
  return t.export(results, "picks.py", ...).path
end

local function check_picks(report, least)
  t.assertTrue(#util.sorted_keys(report.applied) >= least)
  for name, pick in pairs(report.applied) do
    local with_pick = util.filter(report.launches, function(launch)
      return launch.name == name and has_values(launch.config, pick)
    end)
    t.assertNotNil(with_pick[1], name .. " was not launched with its pick")
  end
  t.assertEquals(report.unpicked, {})
end

for _, version in ipairs(releases.ALL) do
  local captured = util.once(function()
    local env = releases.importable(version)
    local folder, report = capture(env, table.unpack(MODELS))
    return { env = env, folder = folder, report = report }
  end)

  t.test_once(version .. ": a capture has each launch, with Inductor's candidates, config and machine code", function()
    local run, cubins = captured(), t.folder()
    local kernels, warnings = releases.read(run.env, { run.folder }, { cubins = cubins })
    t.assertEquals({ warnings, util.filter(t.each(kernels, "unsupported"), function(why) return why end) }, { "", {} })
    releases.check_candidates(kernels, run.report.candidates)
    check_launches(kernels, cubins, run.report)
    local followed = releases.read(run.env, { without_records(run.folder) }, { cubins = cubins })
    for i = 1, math.max(#kernels, #followed) do
      t.assertEquals(followed[i], kernels[i])
    end
  end)

  t.test_once(version .. ": picks are launched, by torch.compile and by a module's file alone", function()
    local run = captured()
    local picks = export(run.env, run.folder)
    local report = run_models(run.env, "--picks", picks, table.unpack(MODELS))
    t.assertEquals(report.missed, {})
    check_picks(report, #MODELS)
    local modules = util.filter(require("kscript.formats.inductor.folder").python_files(run.folder), function(path)
      local text = files.read(path)
      return text:find("def benchmark_compiled_module") and text:find("user_autotune")
    end)
    check_picks(run_models(run.env, "--picks", picks, modules[1]), 2)
  end)

  t.test_once(version .. ": an unedited program gets picks and settings, and each pick is compared", function()
    local run = captured()
    local command, report = releases.models(run.env, table.unpack(MODELS))
    local options = { picks = export(run.env, run.folder), compare_outputs = true, settings = { "debug=False" } }
    local changed = t.execute(command, options, run.env)
    t.assertEquals({ changed.missed, changed.refused, changed.uncompared }, { {}, {}, {} })
    t.assertEquals(#changed.outputs, #changed.applied)
    local configs = {} -- each kernel ran with its default and with its pick
    for _, launch in ipairs(report().launches) do
      configs[launch.name] = util.merge(configs[launch.name], { [json.encode(launch.config)] = true })
    end
    for _, output in ipairs(changed.outputs) do
      t.assertTrue(#util.sorted_keys(configs[output.kernel]) >= 2, output.kernel)
    end
  end)

  t.test_once(version .. ": kernels that were captured under a setting get their picks only under it", function()
    local env, folder, setting = releases.importable(version), t.folder(), "triton.persistent_reductions=False"
    local command = releases.models(env, "indexing")
    local args = { "capture", "--out", folder, "--no-report", "--setting", setting, "--", table.unpack(command) }
    local run = t.run(args, env)
    t.assertEquals(run.code, 0, run.stderr)
    local with = t.execute(command, { picks = export(env, folder, "--setting", setting) }, env)
    t.assertEquals({ with.missed, with.refused }, { {}, {} })
    local without = t.execute(command, { picks = export(env, folder) }, env)
    t.assertNotNil(without.missed[1])
    t.contains(without.missed[1].name, "triton_red_")
  end)

  t.test_once(version .. ": a capture has the sizes that ran, how often, and their inputs, cold or warm", function()
    local env = releases.importable(version)
    for _ = 1, 2 do
      local folder = capture(env, "batches")
      local kernels = releases.read(env, { folder })
      t.assertEquals(util.map(kernels, function(kernel)
        return { kernel.shape.xnumel, kernel.calls, kernel.views.in_ptr1.integers }
      end), { { 8, 3, { 0, 3, 6, 9 } }, { 128, 2, { 0, 3, 6, 9 } } })
      local rows = kernels[2].meta.symbols:match("(s%d+)=128")
      local resized = releases.read(env, { folder }, { shape = { [rows] = 50 } })
      t.assertEquals({ #resized, resized[1].shape.xnumel }, { 1, 50 })
    end
  end)
end

for _, version in ipairs(releases.SHARED) do
  t.test_once(version .. ": its output among the shared inputs has the candidates that it gives", function()
    local env = releases.importable(version)
    local modules = files.list(t.shared("releases/" .. version), "%.py$")
    local report = run_models(env, table.unpack(modules))
    local kernels = releases.read(env, modules)
    t.assertEquals(#kernels, #util.sorted_keys(report.candidates))
    releases.check_candidates(kernels, report.candidates)
  end)
end
