local files = require("kscript.base.files")
local json = require("kscript.json")
local t = require("support")
local util = require("kscript.base.util")

local targets = dofile("tests/fuzz/targets.lua")
files.make_folders(os.getenv("KSCRIPT_CACHE_DIR"))
local RECORDING = "examples/reduction/recording.json"

local function replay(bytes, name)
  return t.run({ "sweep_configs", t.folder({ [name or "r.json"] = bytes }) .. "/" .. (name or "r.json") })
end

local function refused(run, ...)
  t.assertEquals({ run.code, run.stdout }, { 2, "" })
  t.contains(run.stderr, ...)
end

for _, name in ipairs(util.sorted_keys(targets)) do
  t.test_once("the fuzzer finds nothing in a short run of " .. name, function()
    local lacks_atheris = targets[name].program and t.shell("build/venv/bin/python -c 'import atheris'").code ~= 0
    if lacks_atheris then t.skip("there is no atheris") end
    -- Each second, libFuzzer would read the corpus again, and that can take it past its count of runs.
    local run = t.run({ "tests/fuzz/run.lua", name, "-seed=1", "-runs=2000", "-reload=0" })
    t.assertEquals(run.code, 0, run.stderr)
    t.contains(run.stderr, "number_of_executed_units: 2000")
  end)
end

t.test_once("any one field of a recording can be absent or of any type: it is read, or refused with a cause", function()
  local odd, tried = { json.null, false, 0, -1, 1.5, 1e308, math.maxinteger, "", "%s", {}, { 1 }, { "a", "b" },
    { a = {} }, { {} } }, 0
  for i = 1, 4 do
    local seed = targets.recording.seeds[i]:gsub("NaN", "1"):gsub(",$", "}}")
    local whole = json.decode(seed)
    local function vary(parent)
      for _, key in ipairs(util.sorted_keys(parent)) do
        local kept = parent[key]
        for _, value in ipairs(odd) do
          parent[key], tried = value, tried + 1
          local ok, failure = pcall(targets.recording.run, json.encode(whole))
          t.assertTrue(ok, ("%s = %s: %s"):format(key, json.encode(value), failure))
        end
        parent[key] = kept
        if type(kept) == "table" then vary(kept) end
      end
    end
    vary(whole)
  end
  t.assertTrue(tried > 1000)
end)

t.test("results as Windows and other tools save them read the same, or are refused with the cause", function()
  local text = files.read(RECORDING)
  local wanted = replay(text).stdout
  local as_floats = text:gsub("(: %d+)([,\n])", "%1.0%2")
  for name, bytes in pairs({ ["r.json"] = "\xEF\xBB\xBF" .. text:gsub("\n", "\r\n"),
    ["COPY (2).JSON"] = text:gsub("\n", "\r"),
    ["one line.json"] = text:gsub("\n%s*", "") .. "\n\n", ["floats.json"] = as_floats }) do
    t.assertEquals(replay(bytes, name).stdout, wanted, name)
  end
  refused(replay("\xFF\xFE" .. text:gsub(".", "%0\0")), "UTF-16")
  refused(replay((text:gsub(".", "%0\0"))), "UTF-16")
  refused(replay((text:gsub("H200", "H200 \xE9"))), "line ", "0xe9")
  refused(replay(text:sub(1, 3000)), "end of file")
  refused(replay(""), "is empty")
  refused(replay("version https://git-lfs.github.com/spec/v1\n"), "Git LFS")
  refused(replay('{"tune_params_keys": ["a"], "cache": {"1": {"a": 1, "time": "0.5"}}}'), 'the time "0.5" is in quotes')
  refused(replay((text:gsub('"time_us": ', '"time_us": -'))), "'time_us' is missing or damaged")
  local cache = targets.recording.seeds[2]
  t.assertEquals(replay("\xEF\xBB\xBF" .. cache:gsub("\n", "\r\n")).stdout, replay(cache).stdout)
  t.contains(replay(cache).stdout, "2 configs")
end)

t.test("what is past a limit is refused, and the limit is named", function()
  local folder = t.folder()
  t.shell(("cd %s && truncate -s 1025M big.json && ln -s /dev/zero endless.json"):format(t.quote(folder)))
  refused(t.run({ "sweep_configs", folder .. "/big.json" }), "1025 MiB, and the limit for a recording is 1024")
  refused(t.run({ "sweep_configs", folder .. "/endless.json" }), "it is a device")
  refused(replay(t.shell("head -c 16M /dev/zero | gzip").stdout:rep(65), "bomb.json.gz"), "more than 1024 MiB")
  for _, depth in ipairs({ 102, 1000000 }) do
    refused(replay(("["):rep(depth) .. ("]"):rep(depth)), "nested more than 100 deep")
  end
  local wide = {}
  for i = 1, 1001 do
    wide["p" .. i] = 1
  end
  refused(t.run({ "sweep_configs", t.results({ { 1, config = wide } }) }), "1001 params, and the limit is 1000")
  t.assertTrue(#t.run({ "sweep_configs", t.results({ { 1 }, { false, message = ("x"):rep(1000000) } }) }).stdout < 2000)
end)

t.device_test("a cache that cannot be written costs only a warning", function(env)
  local run = t.sweep(t.module(t.twice({ t.RIGHT, t.ALSO_RIGHT })),
    util.merge(env, { KSCRIPT_CACHE_DIR = "/proc/kscript" }))
  t.assertEquals(t.expect(run, { "ok", "ok" }).code, 0)
  t.contains(run.stderr, "cannot write to the cache")
end)

t.test("results whose file or standard output is on a full disk are kept elsewhere", function()
  for _, ending in ipairs({ " --json /dev/full", " >/dev/full" }) do
    local run = t.shell(t.command({ "sweep_configs", RECORDING }) .. ending)
    local kept = run.stderr:match("the results are in ([^\n]*)")
    t.assertEquals({ run.code, #t.read_report({}, kept).results }, { 2, 18 })
    files.remove_tree(files.parent(kept))
  end
  t.assertEquals(t.shell(t.command({ "sweep_configs", RECORDING }) .. " | true").stderr, "")
end)

t.device_test("when no file can be written, configs are timed, the old file stays, and the JSON is printed",
  function(env)
  local old = files.read(RECORDING)
  local folder = t.folder({ ["r.json"] = old })
  local command = t.command({ "sweep_configs", t.module(t.twice({ t.RIGHT, t.ALSO_RIGHT })), "--json",
    folder .. "/r.json" },
    util.merge(env, { KSCRIPT_CACHE_DIR = t.folder() }))
  local printed = t.shell(("(ulimit -f 0; %s 2>&1)"):format(command)).stdout
  t.contains(printed, "the results are printed above")
  t.assertTrue(json.decode(printed:match("\n({\n.*\n})\n")).kernels[1].results[2].time_us > 0)
  t.assertEquals({ files.list(folder), files.read(folder .. "/r.json") }, { { folder .. "/r.json" }, old })
end)

t.test_once("a temporary folder and a cache on a nearly full disk fail no config", function()
  local disk, out = t.folder(), t.folder() .. "/r.json"
  local mounted = ("unshare -rm sh -c 'mount -t tmpfs -o size=300k none \"$0\" && exec \"$@\"' %s ")
    :format(t.quote(disk))
  if t.shell(mounted .. "true").code ~= 0 then t.skip("no small disk can be mounted") end
  local run = t.shell(mounted .. t.command({ "sweep_configs", "tests/modules/rmsnorm", "examples/softmax", "--sample",
    3, "--compile-only",
    "--arch", "sm_90", "--json", out }, { TMPDIR = disk, KSCRIPT_CACHE_DIR = disk }))
  t.contains(run.stdout, "2 kernels, 8 configs (0 failed)")
end)

t.test_once("a valid file that does not fit in memory is not called damaged", function()
  local entries = {}
  for i = 1, 150000 do
    entries[i] = ('"%d": {"a": %d, "time": 1.5}'):format(i, i)
  end
  local unfinished = '{"tune_params_keys": ["a"], "cache": {\n' .. table.concat(entries, ",\n")
  local folder = t.folder({ ["many.json"] = unfinished .. "}}", ["unfinished.json"] = unfinished .. ",",
    ["long.json"] = json.encode({ format = "kscript-trace", note = ("x"):rep(30000000) }) })
  t.shell(("cd %s && gzip -k many.json long.json"):format(t.quote(folder)))
  for _, path in ipairs(files.list(folder)) do
    for _, args in ipairs({ { "sweep_configs", path }, { "sweep_configs", RECORDING, "--trace", path } }) do
      refused(t.shell("ulimit -v 70000; " .. t.command(args)), path .. ": out of memory")
    end
  end
end)
