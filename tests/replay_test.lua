-- Other tuners' recordings, and T4.
local files = require("kscript.base.files")
local json = require("kscript.json")
local ks = require("kscript")
local t = require("support")
local util = require("kscript.base.util")

local UNFINISHED = [[
{
"device_name": "Old GPU", "kernel_name": "scale", "tune_params_keys": ["X", "T"], "default_config": {"X": 2, "T": "a"},
"cache": {
"2,a": {"X": 2, "T": "a", "time": 0.5, "times": [0.4, 0.6], "GFLOPS": NaN},
"1,a": {"X": 1, "T": "a", "time": 0.25, "times": [0.25]},
"4,a": {"X": 4, "T": "a", "time": "CompilationFailedConfig"},
"8,a": {"X": 8, "T": "a", "time": 1e20},
"1,b": {"X": 1, "T": "b", "time": "InvalidConfig"},
"2,b": {"X": 2, "T": "b", "time": 0.125},
]]
local DEFAULT = { X = 2, T = "a" }
local READ = { "T=a X=1 250.0", "T=a X=2 500.0", "T=a X=4 compile_error", "T=a X=8 launch_error", "T=b X=2 125.0" }

local function file(text, name)
  return t.folder({ [name or "c.json"] = text }) .. "/" .. (name or "c.json")
end

local function rows(run)
  return util.map(run.results, function(r)
    return ks.format(r.config) .. " " .. (r.time_us and r.time_us + 0.0 or r.status)
  end)
end

t.test("a Kernel Tuner cache replays, finished or not, gzipped or not", function()
  local gzipped = file(UNFINISHED)
  t.shell("gzip " .. t.quote(gzipped))
  for _, path in ipairs({ file(UNFINISHED), file(UNFINISHED:sub(1, -3) .. "}\n}"), files.parent(gzipped) }) do
    local run = t.sweep(path)
    t.assertEquals({ rows(run), run.kernel.name, run.kernel.default, run.stderr }, { READ, "scale", DEFAULT, "" })
    t.contains(run.stdout, "RECORDING made on Old GPU")
  end
end)

t.test("a last line that is cut short is left out, with a warning", function()
  local run = t.sweep(file(UNFINISHED:sub(1, -12)))
  t.assertEquals(rows(run), { table.unpack(READ, 1, 4) })
  t.contains(run.stderr, "cut short")
end)

t.test("T4 is written with the fields of its schema, and reads back the same", function()
  local path = t.folder() .. "/t4.json"
  t.run({ "sweep_configs", file(UNFINISHED), "--t4", path })
  local written, again = json.decode(files.read(path)), t.sweep(path)
  local first = written.results[1]
  t.assertEquals({ written.schema_version, first.invalidity, first.correctness }, { "1.0.0", "correct", 1 })
  t.assertEquals(first.measurements[1], { name = "time", value = 0.25, unit = "ms" })
  t.assertEquals({ rows(again), again.kernel.default, again.report.device.name }, { READ, DEFAULT, "Old GPU" })
end)

t.test("several kernels get a T4 file each", function()
  local folder = t.folder()
  t.run({ "export", t.results({ { 1 } }, { { 2 }, { 3 } }), "--t4", folder .. "/out.json" })
  t.assertEquals(util.map(files.list(folder), files.name), { "out-1.json", "out-2.json" })
  t.assertEquals(rows(t.sweep(folder .. "/out-2.json")), { "N=1 2.0", "N=2 3.0" })
end)

t.test("T4's unit is honoured, and runs stand in for a missing time", function()
  local run = t.sweep(file([[{ "metadata": { "timeunit": "microseconds" }, "results": [
    { "configuration": { "X": 1 }, "invalidity": "correct", "times": { "runtimes": [2, 4] } },
    { "configuration": { "X": 2 }, "invalidity": "correct", "correctness": 0, "times": { "runtimes": [1] } }] }]]))
  t.assertEquals(rows(run), { "X=1 3.0", "X=2 wrong_result" })
end)

t.test("a damaged recording of another tuner is refused with the cause", function()
  for cause, path in pairs({
    ["cannot unpack"] = file("\x1f\x8bnonsense", "c.json.gz"),
    ["not valid JSON: line 4"] = file((UNFINISHED:gsub('"time": 0.5,', '"time" 0.5,'))),
    ["do not all have the same params"] = file((UNFINISHED:gsub('"X": 4, ', ""))),
    ["'cache' is missing or damaged"] = file('{ "tune_params_keys": ["X"] }'),
    ["result 1: 'configuration'"] = file('{ "schema_version": "1.0.0", "results": [{ "invalidity": "correct" }] }'),
  }) do
    local run = t.sweep(path)
    t.contains(run.stderr, cause)
    t.assertEquals(run.code, 2)
  end
end)

t.test("a published space reads the same as a cache and as T4", function()
  local stem = t.shared("recorded/hub") .. "/convolution_A100"
  local cache = rows(t.sweep(stem .. ".json.gz"))
  t.assertEquals(#cache, 4362)
  t.assertEquals(rows(t.sweep(stem .. "_T4.json.gz")), cache)
end)

local function t4_file(results, metadata)
  return file(json.encode({ schema_version = "1.0.0", results = results, metadata = metadata }))
end

local function t4_result(x, fields)
  return util.merge({ configuration = { X = x }, invalidity = "correct", times = { runtimes = { 2 } } }, fields)
end

t.test("a recording that was tuned for another objective says that it is ranked by time", function()
  for _, name in ipairs({ "kt.json", "t4.json" }) do
    local run = t.sweep("tests/cases/t4_objective/" .. name)
    t.contains(run.stderr, "warning: ", name .. ": it was tuned for energy, but is ranked here by time")
    t.contains(run.kernel.notes[1], "tuned for energy")
  end
  local function with_objective(objective)
    return file((UNFINISHED:gsub('"cache"', '"objective": ' .. objective .. ', "cache"')))
  end
  t.contains(t.sweep(with_objective('["time", "GB/s"]')).stderr, "tuned for GB/s and time")
  t.assertEquals(t.sweep(with_objective('["time"]')).stderr, "")
  local untimed = t.sweep(t4_file({ t4_result(1, { objectives = { "score" }, times = { runtimes = {} } }) }))
  t.contains(untimed.stderr, "tuned for score and has no times")
  t.assertEquals(untimed.code, 2)
end)

t.test("kscript's own results with scores keep their pick, and a replay says that it ranks by time", function()
  local path = t.results({ { 1, score = 9 }, { 2, score = 3 } })
  t.contains(t.sweep(path).stderr, "tuned for a score other than time")
  t.assertEquals(t.export(path, "p.h").stderr, "")
end)

t.test("Kernel Tuner's failures are read wherever it put them", function()
  t.assertEquals(rows(t.sweep("tests/cases/kt_objective_failures/cache.json")), { "bs=1 1000.0", "bs=2 compile_error" })
  local run = t.sweep(file([[{ "tune_params_keys": ["X"], "cache": {
    "1": { "X": 1, "time": 1, "GFLOPS": "RuntimeFailedConfig" }, "2": { "X": 2, "__error__": "InvalidConfig" },
    "3": { "X": 3, "time": 2, "__error__": null, "label": "fast" }, "4": { "X": 4, "time": null } } }]]))
  t.assertEquals(rows(run), { "X=1 launch_error", "X=3 2000.0", "X=4 launch_error" })
  local converted = t4_result(1, { measurements = { { name = "GFLOPS", value = "CompilationFailedConfig" } } })
  t.assertEquals(rows(t.sweep(t4_file({ converted }))), { "X=1 compile_error" })
end)

t.test("a T4 result whose correctness is false is wrong, and one that is text is refused", function()
  local run = t.sweep("tests/cases/t4_correctness_false/t4.json")
  t.assertEquals({ rows(run), run.kernel.best }, { { "bs=1 wrong_result", "bs=2 2000.0" }, { bs = 2 } })
  t.contains(t.sweep(t4_file({ t4_result(1, { correctness = "false" }) })).stderr, "'correctness' is missing or")
end)

t.test("a param that is null is Python's None", function()
  t.assertItemsEquals(rows(t.sweep("tests/cases/kt_none_param/cache.json")),
    { "bs=1 maxreg=None 1000.0", "bs=1 maxreg=32 2000.0" })
  local run = t.sweep(t4_file({ t4_result(json.null), t4_result(8) }, { default_config = { X = json.null } }))
  t.assertItemsEquals(rows(run), { "X=None 2000.0", "X=8 2000.0" })
  t.assertEquals(run.kernel.default, { X = "None" })
end)

t.test("a unit of time is read in each spelling, and another word is refused", function()
  for unit, us in pairs({ ["\u{B5}s"] = 2, ["\u{3BC}s"] = 2, ["\u{B5}sec"] = 2, msec = 2e3, ns = 2e-3, s = 2e6 }) do
    local measured = t4_result(2, { measurements = { { name = "time", value = 2, unit = unit } } })
    local run = t.sweep(t4_file({ t4_result(1), measured }, { timeunit = unit }))
    t.assertEquals(t.each(run.results, "time_us"), { us, us }, unit)
  end
  t.contains(t.sweep(t4_file({ t4_result(1) }, { timeunit = "steps" })).stderr, "'steps' is not a unit of time")
end)

t.test("tuning a recording that has no intervals picks its fastest config", function()
  local cache = { tune_params_keys = { "N" }, default_config = { N = 1 },
    cache = { ["1"] = { N = 1, time = 0.9 }, ["2"] = { N = 2, time = 0.3 }, ["3"] = { N = 3, time = 0.5 } } }
  local run = t.recipe("tune", { t.folder({ ["c.json"] = json.encode(cache) }) .. "/c.json", "--strategy=exhaustive" })
  t.assertEquals({ run.kernel.best, run.kernel.finish.outcome }, { { N = 2 }, "better" })
end)
