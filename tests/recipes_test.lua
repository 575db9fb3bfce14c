local files = require("kscript.base.files")
local json = require("kscript.json")
local ks = require("kscript")
local t = require("support")

local function recording(name, count)
  local results = {}
  for i = 1, count do
    local n = i % 100
    results[i] = { config = { N = i }, status = "ok", time_us = 100 - n, interval_us = { 99.9 - n, 100.1 - n } }
  end
  results[2] = { config = { N = 2 }, status = "crash", message = 'it said "no",\ntwice' }
  local kernel = {
    name = name,
    key = "0123456789abcdef",
    default = { N = 1 },
    bytes = 1e6,
    results = results,
    added_later = 1,
  }
  local report = {
    format = "kscript-results",
    version = 1,
    device = { name = "Some GPU" },
    timer = "cupti",
    cache = "hot",
    kernels = { kernel },
  }
  return t.folder({ ["r.json"] = json.encode(report) }) .. "/r.json"
end

t.test("a long table is folded to its best rows, the default and the failures", function()
  local path = recording("k", 40)
  local out = t.sweep(path).stdout
  t.assertStrContains(out, "status\nN=40 +best +60.00 +59.90%-60.10 +0.0010 +17 +ok\nN=39 ", true)
  t.assertStrContains(out, "\nN=31 [^\n]*\nN=1 +default [^\n]*\nN=2 [^\n]*crash[^\n]*\n... and 28 more", true)
  t.assertNotStrContains(out, "\27")
  t.assertEquals(select(2, t.sweep(path, nil, "--all").stdout:gsub("\nN=", "")), 40)
end)

t.test("a recording is labelled everywhere, and replays again unchanged", function()
  local run = t.sweep(recording("k", 3))
  t.contains(
    run.stdout, "RECORDING made on Some GPU", "replayed from a recording made on Some GPU (cupti timer, hot cache)"
  )
  t.assertEquals(
    { run.results[1].origin, run.kernel.best, run.report.device.name }, { "recording", { N = 3 }, "Some GPU" }
  )
  t.assertEquals(t.sweep(t.folder({ ["again.json"] = json.encode(run.report) })).report.kernels, run.report.kernels)
end)

t.test("a damaged or newer recording is refused with the cause", function()
  local text = files.read(recording("k", 3))
  for cause, damaged in pairs({
    ["not valid JSON: line 1"] = text:sub(1, 50),
    ["is not a results file"] = "[]",
    ["format version 2"] = text:gsub('"version":1', '"version":2'),
    ["'version' is missing or damaged"] = text:gsub('"version":1', '"version":"1"'),
    ["result 1: 'time_us' is missing or damaged"] = text:gsub('"time_us":99', '"time_us":"fast"'),
    ["do not all have the same params"] = text:gsub('"N":3', '"M":3'),
    ["nested more than"] = ("["):rep(500) .. ("]"):rep(500),
  }) do
    local run = t.sweep(t.folder({ ["r.json"] = damaged }) .. "/r.json")
    t.contains(run.stderr, cause)
    t.assertEquals(run.code, 2)
  end
end)

t.test("the JSON has the promised fields, in the order asked, with objects for empty tables", function()
  local path = t.folder() .. "/out.json"
  local module = t.module({ t.twice({ t.ALSO_RIGHT, t.ZEROS, t.RIGHT }), t.twice({ t.TRAP }) })
  local run = t.read_report(t.run({ "sweep_configs", module, "--json", path }, t.standin()), path)
  t.expect(run, { "ok", "wrong_result", "ok" })
  local report, first = run.report, run.results[1]
  t.assertEquals(
    { report.format, report.version, report.timer, report.cache }, { "kscript-results", 1, "cupti", "cold" }
  )
  t.assertEquals(
    { run.kernel.name, run.kernel.default, first.config, first.origin },
    { "twice", { MODE = 11 }, { MODE = 11 }, "measured" }
  )
  t.assertTrue(first.interval_us[1] <= first.time_us and first.samples >= 1 and first.regs > 0 and #run.kernel.key > 0)
  t.contains(files.read(path), '"shape": {}', '"best": null')
  t.assertEquals(run.code, 1)
end)

t.test("names stay text in CSV and JSON", function()
  for name, cell in pairs({ ["=1+1"] = "'=1+1", ['a"b,c'] = '"a""b,c"' }) do
    local path = t.folder() .. "/out.csv"
    t.assertEquals(t.sweep(recording(name, 3), nil, "--csv", path).kernel.name, name)
    t.contains(
      files.read(path),
      "\n" .. cell .. ",0123456789abcdef,,N=1,ok,recording,true,false,99,98.9,99.1,",
      '"it said ""no"",\ntwice"'
    )
  end
end)

t.test("results that cannot be written are kept elsewhere", function()
  local run = t.run({ "sweep_configs", recording("k", 3), "--json", "/dev/full" }, { TMPDIR = t.folder() })
  t.assertEquals(run.code, 2)
  t.contains(files.read(run.stderr:match("No space left on device%); the results are in (%S+)")), "kscript-results")
end)

t.test("results sent to /dev/stdout follow what its log already holds", function()
  local log = t.folder({ log = "earlier\n" }) .. "/log"
  t.shell(t.command({ "sweep_configs", recording("k", 3), "--json", "/dev/stdout" }) .. " >>" .. t.quote(log))
  t.assertStrMatches(files.read(log), 'earlier\n.*N=3 .*"kscript%-results".*}\n')
end)

t.test("results are written even when stdout is closed early", function()
  local path = t.folder() .. "/out.json"
  t.shell(t.command({ "sweep_configs", recording("k", 3000), "--all", "--json", path }) .. " | true")
  t.assertEquals(#t.read_report({}, path).results, 3000)
end)

t.test("bench_kernels has a row for each kernel, and --kernel picks by name or key", function()
  local module = t.module({ t.twice({ t.ALSO_RIGHT, t.RIGHT }), [[name = "pause_for",
    args = function() return { ks.i64(1) } end, launch = function() return { grid = 1, block = 1 } end,]] })
  local run = t.recipe("bench_kernels", { module }, t.standin())
  t.assertStrContains(
    run.stdout, "\ncuda +" .. run.kernel.key:sub(1, 10) .. " [^\n]*MODE=11 [^\n]*twice\ncuda [^\n]*pause_for\n", true
  )
  t.assertEquals(#ks.open(module, { match = "pause" }), 1)
  t.assertEquals(ks.open(module, { match = run.kernel.key:sub(3, 12) })[1].name, "twice")
end)

t.test("bad usage exits with 2 and names the cause", function()
  local spin = "tests/modules/spin"
  for cause, args in pairs({
    ["Usage: kscript RECIPE"] = { "--nonsense" },
    ["did you mean 'sweep_configs'?"] = { "sweep_config", spin },
    ["is a folder; name a recipe first"] = { spin },
    ["is a module; name a recipe first"] = { spin .. "/module.lua" },
    ["name a module"] = { "sweep_configs" },
    ["there is no file or folder absent"] = { "sweep_configs", "absent" },
    ["has no module.lua"] = { "sweep_configs", "core" },
    ["is not a module"] = { "sweep_configs", spin .. "/spin.cu" },
    ["unknown option '--timeut'"] = { "sweep_configs", spin, "--timeut", "1" },
    ["--timeout must be a number above 0"] = { "sweep_configs", spin, "--timeout", "0" },
    ["--jobs must be a whole number"] = { "sweep_configs", spin, "--jobs", "many" },
    ["--arch must be like sm_90"] = { "sweep_configs", spin, "--arch", "hopper" },
    ["no kernel's name or key contains 'zzz'"] = { "sweep_configs", spin, "--kernel", "zzz" },
    ["there is no folder absent"] = { "sweep_configs", spin, "--json", "absent/out.json" },
  }) do
    local run = t.run(args)
    t.contains(run.stderr, cause)
    t.assertEquals({ run.code, run.stdout }, { 2, "" })
  end
end)

t.test("help lists the recipes and their options, and -e's value is the exit code", function()
  t.contains(t.run({ "--help" }).stdout, "bench_kernels       Time each kernel")
  t.contains(t.run({ "recipes/sweep_configs.lua", "--help" }).stdout, "--space {listed,full}", "--compile-only")
  t.assertEquals({ t.run({ "-e", "return ks.cdiv(13, 2)" }).code, t.run({ "-e", "return false" }).code }, { 7, 1 })
end)

t.test("a terminal gets a progress line with an estimate, and a pipe does not", function()
  local command = t.slow_command(20, { KSCRIPT_CACHE_DIR = t.folder(), TERM = "xterm" })
  t.assertStrContains(
    t.shell(("script -qec %s /dev/null"):format(t.quote(command))).stdout,
    "\r\27%[K%d+ of 2%d configs, about %d+ s left",
    true
  )
  t.assertEquals(t.shell(command).stderr, "")
end)

t.test("measure keeps the order, shares repeats, and works inside a user's own coroutine", function()
  local module = t.module(t.twice({ t.RIGHT, t.ONE_OFF }))
  t.lua(([[
    local kernel = ks.open(%q)[1]
    local runner <close> = ks.runner()
    local results = coroutine.wrap(function()
      return runner:measure(kernel, { { MODE = 3 }, { MODE = 0 }, { MODE = 3.0 } })
    end)()
    t.assertEquals({ results[1].score, results[2].score }, { math.huge, results[2].time_us })
    t.assertTrue(rawequal(results[1], results[3]) and rawequal(results[2], runner:measure(kernel, { { MODE = 0 } })[1]))
    t.assertFalse(pcall(function() results[2].time_us = 1 end))
    t.assertStrContains(
      tostring(select(2, pcall(runner.measure, runner, kernel, { { MODE = 4 } }))), "MODE=4 is not one of"
    )
    t.assertNil(io.open("/proc/self/maps"):read("a"):find("libcuda"))]]):format(module), t.standin())
end)

t.test("an error in a recipe's task names its line, and the results so far are kept", function()
  local recipe = t.folder(
    { ["r.lua"] = files.read("recipes/sweep_configs.lua"):gsub("fresh = true }%)", "%0 error('mine')") .. "" }
  ) .. "/r.lua"
  local run = t.expect(t.recipe(recipe, { t.module(t.twice({ t.RIGHT })) }, t.standin()), { "ok" })
  t.assertStrContains(run.stderr, "r%.lua:%d+: mine", true)
  t.assertEquals(run.code, 2)
end)
