-- What tuning keeps, and when it is used again.
local core = require("kscript.core")
local files = require("kscript.base.files")
local ks = require("kscript")
local t = require("support")
local util = require("kscript.base.util")

local function tune(module, env, ...)
  return t.recipe("tune", { module, "--strategy=exhaustive", "--rounds=3", ... }, env)
end

local function store_of(env)
  return env.KSCRIPT_CACHE_DIR .. "/store.sqlite"
end

local function sql(path, statement, ...)
  local db <close> = core.database(path)
  return (db:run(statement, ...))
end

local function without_origins(kernels)
  local copy = util.plain(kernels)
  for _, kernel in ipairs(copy) do
    for _, r in ipairs(util.extend(util.extend({}, kernel.results), kernel.finish.results)) do
      r.origin = nil
    end
  end
  return copy
end

t.device_test("the same tuning again measures and compiles nothing, failures included, and says so", function(base)
  local env, module = t.fresh(base), t.module(t.twice({ t.RIGHT, t.TRAP, t.HANG, t.ONE_OFF, t.ALSO_RIGHT }))
  local first = t.expect(tune(module, env, "--timeout=1"), { "ok", "crash", "timeout", "wrong_result", "ok" })
  t.run({ "cache", "--clear" }, env)
  local second = tune(module, env, "--timeout=1")
  t.assertEquals({ second.report.measured, second.report.compiled }, { 0, 0 })
  t.assertEquals(without_origins(second.report.kernels), without_origins(first.report.kernels))
  t.assertEquals({ first.results[1].origin, second.results[2].origin, second.kernel.finish.results[1].origin },
    { "measured", "store", "store" })
  t.contains(second.stdout, "read from the store", "checked against the default")
  t.assertEquals(t.each(tune(module, env, "--timeout=1.1").results, "origin"),
    { "store", "store", "measured", "store", "store" })
end)

t.device_test("a run that only reads the store lets the GPU go, and takes it again for a miss", function(base)
  local env, module = t.fresh(base), t.pauses("{ 20, 50 }", "c.N")
  tune(module, env, "--budget=1")
  t.lua(([[
    local runner <close> = ks.runner()
    local kernel = ks.open(%q)[1]
    local function measure(n)
      local origin = runner:measure(kernel, { { N = n } }, { stored = true })[1].origin
      return { origin, runner.inner.gpus.all[1].process ~= nil }
    end
    t.assertEquals({ measure(20), measure(50) }, { { "store", false }, { "measured", true } })
    t.assertEquals(runner:result(kernel, { N = 50 }).status, "ok")]]):format(module), env)
end)

t.test("whatever changes a result is a miss, and a move or a new name is not", function()
  local source = '#include "a.h"\n' .. files.read("tests/modules/cases.cu")
  local function module_with(changes, extra)
    local given = util.merge({ name = "twice", dtype = "f32", strides = 1, n = 64, flag = "nil", block = 64, fill = 1 },
      changes)
    return t.module(([[name = "$name", entry = "twice", options = { $flag }, defines = {}, shape = { n = $n },
      args = function(s) return { ks.output("f32", { s.n }), ks.input("f32", { s.n }, { fill = { 0, $fill } }),
        ks.i32(s.n), ks.i32(0), spare = ks.input("$dtype", { 4 }, { strides = { $strides } }) } end,
      launch = function() return { grid = 1, block = $block } end]]):gsub("%$(%l+)", given),
      util.merge({ ["k.cu"] = source, ["a.h"] = "" }, extra))
  end
  local env, module = t.fresh(t.standin()), module_with()
  local function origin(of, environment, ...)
    return t.expect(tune(of, util.merge(env, environment), ...), { "ok" }).results[1].origin
  end
  t.assertEquals({ origin(module), origin(module), origin(module_with()) }, { "measured", "store", "store" })
  t.assertEquals(origin(module, { KSCRIPT_CUDA = t.toolkit(t.root .. "/build/standin/libcuda.so.1") }), "store")
  for name, value in pairs({ dtype = "i32", strides = 2, n = 128, flag = '"--use_fast_math"', block = 32, fill = 2 }) do
    t.assertEquals(origin(module_with({ [name] = value })), "measured", name)
  end
  t.assertEquals(origin(module_with({}, { ["a.h"] = "// changed" })), "measured")
  t.assertEquals(origin(module_with({}, { ["k.cu"] = source .. "\n" })), "measured")
  for _, option in ipairs({ "--timer=events", "--cache=hot", "--precision=0.5", "--bitwise", "--arch=sm_90a" }) do
    t.assertEquals({ origin(module, {}, option), origin(module, {}, option) }, { "measured", "store" }, option)
  end
  t.assertEquals(origin(module, { STANDIN_DEVICES = 2 }, "--devices=1"), "measured")
  t.assertEquals(origin(module, { STANDIN_MAJOR = 8 }, "--arch=sm_90"), "measured")

  local other = t.toolkit(t.root .. "/build/standin/libcuda.so.1")
  local nvrtc = other .. "/lib/libnvrtc.so.13"
  t.shell(("cp -L %s %s.new && echo >>%s.new && mv %s.new %s"):gsub("%%s", t.quote(nvrtc)))
  t.assertEquals(origin(module, { KSCRIPT_CUDA = other }), "measured")
end)

t.test("a header that a macro names is never stored", function()
  local module = t.module(t.twice({ t.RIGHT }), { ["a.h"] = "",
    ["k.cu"] = '#define NAME "a.h"\n#include NAME\n' .. files.read("tests/modules/cases.cu") })
  local env = t.fresh(t.standin())
  tune(module, env)
  t.assertEquals(tune(module, env).results[1].origin, "measured")
  t.contains(tune(module, env, "--cache-only").stderr, "by a macro")
end)

t.test("sweeps and plain measuring always measure, and replace nothing; --refresh replaces", function()
  local env, module = t.fresh(t.standin()), t.pauses("{ 50, 20 }", "c.N")
  t.sweep(module, env)
  local first = tune(module, env)
  t.assertEquals({ t.each(first.results, "origin"), first.report.measured }, { { "store", "store" }, 6 })
  sql(store_of(env), "UPDATE measurements SET value = json_set(value, '$.time_us', 777)")
  t.assertEquals(t.each(t.sweep(module, env).results, "origin"), { "measured", "measured" })
  t.lua(([[local runner <close> = ks.runner() local kernel = ks.open(%q)[1]
    t.assertEquals(runner:measure(kernel, { { N = 50 } })[1].origin, "measured")
    t.assertEquals(runner:measure(kernel, { { N = 20 } }, { stored = true })[1].time_us, 777)
    t.assertEquals(runner:retime(kernel, { { N = 20 } })[1].origin, "measured")]]):format(module), env)
  local refreshed = tune(module, env, "--refresh")
  t.assertEquals({ refreshed.report.measured, refreshed.results[1].time_us < 700 }, { 8, true })
  t.assertEquals(without_origins(tune(module, env).report.kernels), without_origins(refreshed.report.kernels))
end)

t.test("what may be gone the next time is not kept, and events' times never pass for CUPTI's", function()
  local env = t.fresh(t.standin())
  local large = t.module((t.twice({ t.RIGHT }):gsub('ks.input%("f32", { 4096 }', 'ks.input("f32", { 1 << 20 }')))
  t.expect(tune(large, util.merge(env, { STANDIN_MIB = 4 })), { "launch_error" })
  t.assertEquals(tune(large, util.merge(env, { STANDIN_CUPTI_HELD = 1 })).report.timer, "events")
  local run = t.expect(tune(large, env), { "ok" })
  t.assertEquals({ run.results[1].origin, run.report.timer }, { "measured", "cupti" })
  t.assertEquals(tune(large, env, "--timer=events").report.measured, 0)
  local without_cupti = t.fresh(t.standin({ KSCRIPT_CUDA = t.toolkit() }))
  tune(large, without_cupti)
  t.assertEquals(tune(large, without_cupti).report.measured, 0)
end)

t.test("a filter, an objective and a weak check's warning all apply to stored results", function()
  local function recipe(code)
    local text = files.read("recipes/tune.lua"):gsub("\nlocal runner", "\n" .. code .. "%0")
    return t.folder({ ["r.lua"] = text }) .. "/r.lua"
  end
  local env, module = t.fresh(t.standin()), t.pauses("{ 200, 20, 100 }", "c.N")
  local filtering = recipe("opts.runner.filter = function(facts) return facts.config.N ~= 20 end")
  for _, is_stored in ipairs({ false, true }) do
    local run = t.expect(t.recipe(filtering, { module, "--strategy=exhaustive" }, env), { "ok", "compiled", "ok" })
    t.assertEquals({ run.kernel.best.N, run.report.measured == 0 }, { 100, is_stored })
    t.assertEquals(t.expect(tune(module, env), { "ok", "ok", "ok" }).kernel.best.N, 20)
  end
  local slowest = t.recipe(recipe("opts.runner.objective = function(r) return -r.time_us end"), { module }, env)
  t.assertEquals(slowest.kernel.best.N, 200)
  local zeros = t.module(t.twice({ t.ZEROS }))
  tune(zeros, env)
  local run = tune(zeros, env)
  t.assertEquals({ run.report.measured, run.kernel.check }, { 0, "weak" })
  t.contains(run.stderr, "the check is weak")
end)

t.test("when a stored default has failed, new configs are checked against the first stored one that worked", function()
  local env, module = t.fresh(t.standin()), t.module(t.twice({ t.TRAP, t.RIGHT, t.ONE_OFF }))
  t.expect(tune(module, env, "--budget=2"), { "crash", "ok" })
  t.expect(tune(module, env), { "crash", "ok", "wrong_result" })
end)

t.test("--cache-only needs no GPU when told the model, and names a miss", function()
  local env, module = t.fresh(t.standin()), t.pauses("{ 50, 20, 90 }", "c.N")
  local first, none = tune(module, env, "--budget=2"), util.merge(env, { STANDIN_DEVICES = 0 })
  t.shell("chmod -R a-w " .. t.quote(env.KSCRIPT_CACHE_DIR))
  local run = tune(module, none, "--budget=2", "--cache-only", "--gpu", "stand-in")
  t.shell("chmod -R u+w " .. t.quote(env.KSCRIPT_CACHE_DIR))
  t.assertEquals({ run.code, without_origins(run.report.kernels) }, { 0, without_origins(first.report.kernels) })
  for cause, options in pairs({
    ["lacks the config N=90 of pause_for, for Stand-in 0"] = { "--gpu=Stand-in 0" },
    ["lacks the finalists' rounds"] = { "--gpu=Stand", "--budget=2", "--rounds=4" },
    ["it has that kernel with cache 'cold'"] = { "--gpu=Stand", "--cache=hot" },
    ["measured on 'H200'; its GPUs are: Stand-in 0"] = { "--gpu=H200" },
    ["needs a GPU, or --gpu with the name of one in the store: Stand-in 0"] = {},
  }) do
    run = tune(module, none, "--cache-only", table.unpack(options))
    t.contains(run.stderr, cause)
    t.assertEquals(run.code, 1, cause)
  end
  local header = t.folder() .. "/p.h"
  t.assertEquals(t.run({ "export", module, "--cache-only", "--out", header }, env).code, 1)
  t.assertFalse(files.is_file(header))
  t.contains(tune(module, env, "--cache-only", "--refresh").stderr, "cannot go together")
end)

t.device_test("a run that is killed resumes, and repeats nothing that it had finished", function(base)
  local env, module = t.fresh(base), t.many_pauses(6, 2000)
  local command = t.command({ "profile_graph", module, "--strategy=exhaustive", "--rounds=2" }, env)
  t.assertEquals(t.shell(("%s & run=$!\n%s; kill -KILL $run; wait $run"):format(command, t.until_stored(10, env))).code,
    137)
  local function count(kind)
    return sql(store_of(env), "SELECT count(*) AS n FROM " .. kind)[1].n
  end
  local configs, finishes = count("measurements"), count("rounds")
  local run = t.recipe("profile_graph", { module, "--strategy=exhaustive", "--rounds=2" }, env)
  t.assertTrue(configs >= 10 and finishes < 6)
  t.assertEquals(run.report.measured, 36 - configs + (6 - finishes) * 5 * 2)
  t.assertEquals(t.each(t.each(run.report.kernels, "best"), "N"), { 2, 2, 2, 2, 2, 2 })
end)

t.test("eight processes write one new store while one of them is killed", function()
  local env, lines = t.fresh(t.standin()), {}
  local module = t.pauses("ks.range(1, 40)", "c.N + s.n", "{ n = 0 }")
  t.compile(module, env)
  for i = 1, 8 do -- each has a shape of its own and one that all share; the last has far more than it will get to
    local shape = ("--shape=n=0,%d%s"):format(100 * i, i == 8 and ",90000,91000" or "")
    lines[i] = t.command({ "tune", module, shape, "--strategy=exhaustive", "--rounds=1" }, env)
      .. (i < 8 and ' >/dev/null & others="$others $!"' or " & run=$!")
  end
  local run = t.shell(("%s\n%s; kill -KILL $run; wait $run; echo $?; for p in $others; do wait $p; echo $?; done")
    :format(table.concat(lines, "\n"), t.until_stored(100, env)))
  t.assertEquals(run.stdout, "137\n" .. ("0\n"):rep(7), run.stderr)
  t.assertNotStrContains(run.stderr, "store")
  t.assertEquals(sql(store_of(env), "PRAGMA integrity_check"), { { integrity_check = "ok" } })
  run = t.sweep(module, env, "--shape=n=0,100,200,300,400,500,600,700", "--cache-only")
  t.contains(run.stdout, "8 kernels, 320 configs (0 failed): read from the store")
end)

t.test("damaged rows are misses", function()
  local env, module = t.fresh(t.standin()), t.pauses("{ 50, 20 }", "c.N")
  tune(module, env)
  local damages = { "'{'", "7", "json_remove(value, '$.time_us', '$[0]')", "replace(value, '\"N\"', '\"M\"')" }
  for _, damage in ipairs(damages) do
    for _, kind in ipairs({ "measurements", "rounds" }) do
      sql(store_of(env), ("UPDATE %s SET value = %s"):format(kind, damage))
    end
    t.assertEquals({ tune(module, env).report.measured, tune(module, env).report.measured }, { 8, 0 }, damage)
  end
end)

t.test("a file that is not a store of this version is left as it is, with a warning", function()
  local env, module, folder = t.standin(), t.pauses("{ 20 }", "c.N"), t.folder({ text = ("some text\n"):rep(100) })
  tune(module, env, "--store", folder .. "/newer")
  sql(folder .. "/newer", "PRAGMA user_version = 2")
  sql(folder .. "/foreign", "CREATE TABLE mine (x)")
  files.write(folder .. "/cut", files.read(folder .. "/newer"):sub(1, 10000))
  for name, cause in pairs({ text = "not a database", newer = "schema version 2", foreign = "another program's",
    cut = "malformed" }) do
    local path = folder .. "/" .. name
    local before, run = files.read(path), tune(module, env, "--store", path)
    t.contains(t.expect(run, { "ok" }).stderr, "warning", cause)
    for _, args in ipairs({ { "store" }, { "store", "prune", "--all" }, { "tune", module, "--cache-only" } }) do
      run = t.run(util.extend(args, { "--store", path }), env)
      t.contains(run.stderr, cause)
      t.assertEquals(run.code, 2)
    end
    t.contains(t.run({ "store", "merge", path }, env).stderr, path, cause)
    t.assertTrue(files.read(path) == before, name)
  end
end)

t.test("the store is listed, exported, merged and pruned, and names stay text", function()
  local name, env, other = "x'); DROP TABLE subjects; --%", t.fresh(t.standin()), t.fresh(t.standin())
  local module = t.module(t.twice({ t.RIGHT, t.ONE_OFF }, ('name = %q, entry = "twice",'):format(name)))
  local pauses, folder = t.pauses("{ 90, 20 }", "c.N"), t.folder({}, "a ?#% é")
  tune(module, env)
  local tuned = tune(pauses, util.merge(env, { STANDIN_DEVICES = 2 }), "--devices=1")
  local rows = t.recipe("store", {}, env).report.rows
  t.assertEquals({ t.each(rows, "name"), t.each(rows, "pick"), t.each(rows, "gpu") },
    { { name, "pause_for" }, { "MODE=0", "N=20" }, { "Stand-in 0", "Stand-in 1" } })
  t.assertEquals(#t.recipe("store", { "--kernel", "%" }, env).report.rows, 1)

  local exported = t.read_report(t.run({ "store", "export", folder .. "/all.json" }, env), folder .. "/all.json")
  t.contains(t.run({ "store", "merge", exported.path }, other).stderr, "results lack the store's keys")
  t.contains(t.export(exported.path, "p.h").text, "#define PAUSE_FOR_N 20", "on Stand-in 1")
  t.assertEquals(exported.report.kernels[2].finish.pick_us, tuned.kernel.finish.pick_us)
  t.contains(t.run({ "store", "export", folder .. "/o.sqlite", "--gpu", "in 1" }, env).stdout, "wrote 2 measurements")
  for _, taken in ipairs({ 2, 0 }) do
    t.contains(t.run({ "store", "merge", folder .. "/o.sqlite" }, other).stdout, ("took %d measurements"):format(taken))
  end
  t.assertEquals(tune(pauses, other, "--cache-only", "--gpu=Stand").kernel.best, { N = 20 })

  t.assertEquals(t.run({ "store", "prune" }, env).code, 2)
  t.contains(t.run({ "store", "prune", "--older-than", "1" }, env).stdout, "removed 0 ")
  sql(store_of(env), "UPDATE subjects SET used = used - 3 * 86400")
  tune(module, env)
  t.contains(t.run({ "store", "prune", "--older-than", "1" }, env).stdout, "removed 2 ")
  t.assertEquals(t.each(ks.store(store_of(env)):list(), "name"), { name })
  t.run({ "store", "prune", "--all" }, env)
  t.assertEquals(sql(store_of(env), "SELECT * FROM rounds UNION SELECT * FROM picks"), {})
end)

t.test("where two stores have the same measurement, merging keeps the later", function()
  local module, old, new = t.pauses("{ 20 }", "c.N"), t.fresh(t.standin()), t.fresh(t.standin())
  tune(module, old)
  tune(module, new)
  sql(store_of(old), "UPDATE measurements SET made = 1, value = json_set(value, '$.time_us', 777)")
  t.assertEquals(ks.store(store_of(new)):merge(store_of(old)), 0)
  t.assertEquals(ks.store(store_of(old)):merge(store_of(new)), 1)
  t.assertTrue(tune(module, old).results[1].time_us < 700)
end)

t.test("every look-up of a run goes by an index", function()
  local env, module = t.fresh(t.standin()), t.pauses("{ 20 }", "c.N")
  tune(module, env)
  t.lua(([[
    local Store, plans = require("kscript.store"), {}
    local read = Store.read
    function Store:read(statement, ...)
      plans[statement] = read(self, "EXPLAIN QUERY PLAN " .. statement, ...)[1].detail
      return read(self, statement, ...)
    end
    local runner <close> = ks.runner()
    runner:finish(ks.open(%q)[1], { rounds = 3 })
    t.assertEquals(#require("kscript.base.util").sorted_keys(plans), 3)
    for _, plan in pairs(plans) do t.assertStrMatches(plan, "SEARCH .*") end]]):format(module), env)
end)

t.test("the stores of released versions open whole; rows of an earlier method are found, and are no hits", function()
  local paths = files.list("tests/stores", "%.sqlite$")
  t.assertEquals(#paths, require("kscript.store.database").VERSION)
  for _, path in ipairs(paths) do
    local copy = t.folder({ s = files.read(path) }) .. "/s"
    local row, kernel = ks.store(copy):list()[1], ks.store(copy):report().kernels[1]
    t.assertEquals({ row.configs, #kernel.results, kernel.best, kernel.check }, { 8, 8, row.pick, "default" })
    t.assertEquals(kernel.recorded.method, 1)
    t.lua(([[
      require("kscript.compilers.nvrtc").identities.nvrtc = function() return %q end
      local runner <close> = ks.runner({ store = %q, cache_only = true, gpu = %q })
      local kernel = ks.open("tests/modules/rmsnorm")[1]
      local _, failure = pcall(runner.measure, runner, kernel, { kernel.default })
      t.assertStrContains(tostring(failure), "it has that kernel with an earlier release's checks and times")]])
      :format(row.compiler, copy, row.gpu))
  end
end)

t.test("results of an earlier method say so when they are replayed, or compared with new ones", function()
  local new = t.sweep(t.pauses("{ 20 }", "c.N"), t.standin())
  local old = t.folder({ ["old.json"] = files.read(new.path):gsub('"method": 2,', "") }) .. "/old.json"
  t.assertNotStrContains(t.sweep(new.path).stdout, "an earlier release")
  t.contains(t.sweep(t.sweep(old).path).stdout, "an earlier release measured this")
  t.contains(t.run({ "compare", old, new.path }).stderr, "method of measuring")
end)

t.test("the write-ahead log is used only on a file system that is known to be local", function()
  local code = [[
    local uv, database = require("luv"), require("kscript.store.database")
    uv.fs_statfs = function() return { type = %d } end
    io.write(database.open(%q, true):run("PRAGMA journal_mode")[1].journal_mode)]]
  local systems = { ext4 = 0xEF53, btrfs = 0x9123683E, nfs = 0x6969, ["9p"] = 0x01021997, weka = 0x18031977,
    panfs = 0xAAD7AAEA, afs = 0x5346414F, fuse = 0x65735546 }
  for name, magic in pairs(systems) do
    local is_local = name == "ext4" or name == "btrfs"
    t.assertEquals(t.lua(code:format(magic, t.folder() .. "/s.sqlite")).stdout, is_local and "wal" or "truncate", name)
  end
end)
