-- No output replaces an input, another output, or a file of another kind.
local files = require("kscript.base.files")
local json = require("kscript.json")
local t = require("support")
local util = require("kscript.base.util")

local RESULTS = files.read(t.results({ { 8 }, { 4 } }))
local TWO_KERNELS = files.read(t.results({ { 8 }, { 4 } }, { { 3 } }))
local TRACE = json.encode({ format = "kscript-trace", version = 1, rows = {} })
local CACHE = '{"tune_params_keys": ["a"], "cache": {"1": {"a": 1, "time": 1}}}'

local function run_in(folder, line, env)
  return t.shell(("cd %s && %s %s"):format(t.quote(folder), t.command({}, env), line))
end

local function contents_of(folder)
  return t.shell(("cd %s && find . -type f -exec cksum {} + | sort"):format(t.quote(folder))).stdout
end

--- Each line ends with exit code 2 and its cause, before anything is printed, and changes no file.
local function check_refused(folder, causes, env)
  local before = contents_of(folder)
  for line, cause in pairs(causes) do
    local run = run_in(folder, line, env)
    t.assertEquals({ run.code, run.stdout, contents_of(folder) }, { 2, "", before }, line)
    t.assertStrContains(run.stderr, cause, false, line)
  end
end

t.test("an input is not replaced, by whatever name it is given", function()
  local folder = t.folder({ ["x.json"] = RESULTS, ["all/r.json"] = RESULTS, ["t.json"] = TRACE })
  t.shell(("cd %s && ln -s x.json soft.json && ln x.json hard.json && ln -s . here"):format(t.quote(folder)))
  local cause = "it would replace x.json, which this run reads"
  check_refused(folder, {
    ["sweep_configs x.json --json x.json"] = "cannot use --json x.json: " .. cause,
    ["sweep_configs x.json --json all/../x.json"] = cause,
    ["tune x.json --json soft.json"] = cause,
    ["report x.json --json hard.json"] = cause,
    ["bench_kernels x.json --json here/x.json"] = cause,
    ["export x.json --out x.json --force"] = cause,
    ["sweep_configs all --json all/r.json"] = "it would replace all/r.json",
    ["sweep_configs x.json --trace t.json --json t.json"] = "it would replace t.json",
  })
end)

t.test("a file of another kind is not replaced", function()
  local folder = t.folder({ ["a.json"] = RESULTS, ["b.json"] = RESULTS, ["t.json"] = TRACE, ["kt.json"] = CACHE,
    ["module.lua"] = "local a, b = 1, 2\n", ["README.md"] = "# Mine\n", ["index.html"] = "<!doctype html>\n",
    ["package.json"] = '{"name": "mine"}', ["r.json.gz"] = "\x1f\x8b\8\0" })
  check_refused(folder, {
    ["report --html a.json b.json"] = "cannot use --html a.json: it holds kscript's results, not a page from kscript",
    ["sweep_configs a.json --json module.lua"] = "cannot use --json module.lua: it holds something else",
    ["sweep_configs a.json --csv module.lua"] = "not CSV",
    ["sweep_configs a.json --json kt.json"] = "it holds a Kernel Tuner cache",
    ["sweep_configs a.json --json r.json.gz"] = "it holds something else",
    ["sweep_configs a.json --t4 b.json"] = "not T4 results",
    ["sweep_configs a.json --html index.html"] = "not a page from kscript",
    ["report a.json --json t.json"] = "it holds a trace, not kscript's results",
    ["report a.json --json package.json"] = "it holds JSON with no format of kscript's",
    ["compare a.json a.json --json b.json"] = "not a kscript-changes file",
    ["compare a.json b.json --markdown README.md"] = "not a comparison in Markdown",
    ["doctor --json a.json"] = "not a kscript-doctor file",
    ["kernel_metadata a.json --json b.json"] = "not a kscript-metadata file",
    ["trace --json a.json -- touch ran"] = "not a trace",
    ["trace --chrome t.json -- touch ran"] = "not a Chrome trace",
    ["bench_module a.json --chrome t.json"] = "not a Chrome trace",
    ["capture --json t.json -- touch ran"] = "not kscript's results",
  })
end)

t.test("two outputs do not share a file, nor one with the store", function()
  local folder = t.folder({ ["a.json"] = RESULTS, ["two.json"] = TWO_KERNELS, ["old/trace.json"] = "mine",
    ["new/empty"] = "" })
  t.shell(("ln -s out %s/dangling"):format(t.quote(folder)))
  check_refused(folder, {
    ["report a.json --json out --csv ./out"] = "--csv and --json name the same file",
    ["report a.json --json out --html dangling"] = "--html and --json name the same file",
    ["export a.json --json out --out out"] = "--out and --json name the same file",
    ["report two.json --t4 out.json --json out-2.json"] = "--t4 and --json name the same file",
    ["tune a.json --store s.db --json ./s.db"] = "it would replace s.db, which is the store",
    ["tune a.json --store s.db --csv s.db-wal"] = "which is a part of the store",
    ["tune a.json --json store.sqlite"] = "which is the store",
    ["capture --out new --trace --json new/trace.json -- touch ran"] = "name the same file",
    ["capture --out old --trace -- touch ran"] = "old/trace.json: it holds something else",
  }, { KSCRIPT_CACHE_DIR = folder })
end)

t.test("T4's numbered files are checked before the run too", function()
  local folder = t.folder({ ["two.json"] = TWO_KERNELS, ["out-2.json"] = RESULTS })
  check_refused(folder, { ["report two.json --t4 out.json"] = "cannot use --t4 out-2.json: it holds kscript's" })
end)

t.test("the recipe, a strategy, a source and a traced command's file are inputs, even with --force", function()
  local folder = t.module(t.twice({ t.RIGHT }), { ["mine.lua"] = files.read("recipes/export.lua"), ["t.json"] = TRACE,
    ["s.lua"] = "return function() end" })
  check_refused(folder, {
    ["mine.lua . --force --out mine.lua"] = "it would replace mine.lua",
    ["export . --force --strategy s.lua --out s.lua"] = "it would replace s.lua",
    ["export . --force --out module.lua"] = "it would replace module.lua",
    ["export . --force --out k.cu"] = "it would replace k.cu",
    ["trace --json t.json -- cat t.json"] = "which the command is given",
  })
end)

t.test("a module's header and .npy are not replaced, and nothing is timed first [stand-in]", function()
  local extra = { ["k.cu"] = '#include "own.h"\n' .. files.read("tests/modules/cases.cu"), ["own.h"] = "// mine\n",
    ["x.npy"] = t.npy("<f4", { 4096 }, ("<f"):pack(1):rep(4096)) }
  local folder = t.module(t.twice({ t.RIGHT }, nil, '{ fill = "x.npy" }'), extra)
  for _, name in ipairs({ "own.h", "x.npy" }) do
    local run = t.recipe("export", { folder, "--force", "--out", folder .. "/" .. name }, t.standin())
    t.contains(run.stderr, "cannot use --out", name .. ", which this run reads")
    t.assertEquals({ run.code, run.statuses, files.read(folder .. "/" .. name) }, { 2, {}, extra[name] })
  end
end)

t.test("an export that the source includes can be made again [stand-in]", function()
  local folder = t.pauses("{ 20, 10 }", "c.N")
  local old = t.export(t.results({ { 1 } }), "p.h")
  files.write(folder .. "/k.cu", ('#include "%s"\n'):format(old.path) .. files.read(folder .. "/k.cu"))
  t.assertEquals(t.run({ "export", folder, "--out", old.path }, t.standin({ STANDIN_EXACT = 1 })).code, 0)
  t.contains(files.read(old.path), "PAUSE_FOR_N 10")
end)

t.test("earlier outputs, empty files, devices and pipes are written", function()
  local folder = t.folder({ ["a.json"] = RESULTS, ["two.json"] = TWO_KERNELS, empty = "" })
  for _, line in ipairs({
    "report two.json --json j --csv c --html h --t4 t4.json",
    "report a.json --json empty --t4 t4.json",
    "compare a.json a.json --json changes --csv changes.txt --markdown m --html h",
    "compare_strategies a.json --seeds 1 --strategy random --json scores --csv scores.txt",
    "export a.json --out picks.json",
    "report two.json --json /dev/null --csv /dev/null --t4 /dev/null",
    "export a.json --out /dev/stdout --json /dev/fd/1 >>log",
  }) do
    for _ = 1, 2 do
      local run = run_in(folder, line)
      t.assertEquals(run.code, 0, line .. run.stderr)
    end
  end
  t.contains(files.read(folder .. "/empty"), "kscript-results")
  t.assertEquals(select(2, files.read(folder .. "/log"):gsub("#define K1_N 2", "")), 2)
  t.shell(("mkfifo %s/pipe"):format(t.quote(folder)))
  t.contains(run_in(folder, "export a.json --out pipe & timeout 20 cat " .. t.quote(folder .. "/pipe")).stdout, "K1_N")
end)

t.test("what ks.save and ks.write may not replace stays, and what they had is kept elsewhere", function()
  local folder = t.folder({ ["a.json"] = RESULTS, ["t.json"] = TRACE })
  local before = contents_of(folder)
  for code, cause in pairs({
    ['ks.save({ format = "kscript-results", mark = "kept" }, { json = "t.json" })'] = "it holds a trace",
    ['ks.open("a.json") ks.save({ format = "kscript-results", mark = "kept" }, { json = "a.json" })'] = "run reads",
    ['ks.open("a.json") ks.write("./a.json", "/* Generated by kscript export; kept */")'] = "it would replace a.json",
  }) do
    local run = run_in(folder, "-e " .. t.quote(code))
    local kept = run.stderr:match("the results are in ([^\n]*)")
    t.contains(run.stderr, cause)
    t.contains(files.read(kept), "kept")
    t.assertEquals({ run.code, contents_of(folder) }, { 2, before })
    files.remove_tree(files.parent(kept))
  end
end)

t.test("a recipe may write its own files again, and each recipe that it calls is a run of its own", function()
  local folder = t.folder({ ["a.json"] = RESULTS, ["b.json"] = RESULTS, ["notes.txt"] = "old", ["r.lua"] = [[
    local ks = require("kscript")
    local opts = ks.options({})
    ks.save({ mine = true }, opts.output)
    ks.write("notes.txt", "new")
    assert(ks.recipe("report", { "a.json", "--json", "b.json" }) == 0)
    assert(ks.recipe("report", { "b.json", "--json", "a.json" }) == 0)
    ks.open("a.json")
    ks.save({ format = "kscript-results" }, { json = "a.json" })
    ks.write("a.json", io.open("b.json"):read("a"))
  ]] })
  for _ = 1, 2 do
    t.assertEquals(run_in(folder, "r.lua --json own.json").stderr, "")
  end
  t.assertEquals(files.read(folder .. "/notes.txt"), "new")
end)

t.test("an export by its default name does not replace the results of the same run", function()
  local folder = t.folder({ ["a.json"] = RESULTS })
  local run = run_in(folder, "export a.json --json kscript_picks.h", { TMPDIR = t.folder() })
  t.contains(run.stderr, "it holds kscript's results, not exported picks")
  t.contains(files.read(folder .. "/kscript_picks.h"), "kscript-results")
end)

t.test("the store's exports replace no other file", function()
  local folder = t.folder({ ["s.db"] = files.read("tests/stores/1.sqlite"), ["t.json"] = TRACE, ["k.cu"] = "int x;\n" })
  t.shell(("cd %s && ln s.db hard.db"):format(t.quote(folder)))
  for line, cause in pairs({
    ["export t.json"] = "it holds a trace",
    ["export k.cu"] = "not a database",
    ["export hard.db"] = "cannot be merged into itself",
    ["export a.json b.json"] = "name only one JSON file",
    ["export new.db --csv new.db"] = "which is the store",
    ["list --json hard.db"] = "which is the store",
  }) do
    local run = run_in(folder, "store --store s.db " .. line, { TMPDIR = t.folder() })
    t.contains(run.stderr, cause)
    t.assertEquals(run.code, 2)
  end
  t.assertEquals(util.map({ "t.json", "k.cu", "s.db" }, function(name)
    return files.read(folder .. "/" .. name)
  end), { TRACE, "int x;\n", files.read("tests/stores/1.sqlite") })
end)
