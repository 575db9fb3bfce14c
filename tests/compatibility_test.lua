-- What released programs and stores rely on. tests/released_recipes holds the recipes of the first release, unchanged.
local json = require("kscript.json")
local t = require("support")
local util = require("kscript.base.util")

local RECORDING = "examples/reduction/recording.json"

local function released(name)
  return "tests/released_recipes/" .. name .. ".lua"
end

--- What a run found, without what depends on the clock.
local function findings(run)
  local report = run.report or {}
  local rows = util.map(report.rows or {}, function(row)
    return util.merge(row, { ms_per_config = 0 })
  end)
  return { code = run.code, kernels = report.kernels, rows = rows }
end

t.test_once("the released recipes find in a recording what today's do", function()
  for name, args in pairs({
    bandwidth = { RECORDING },
    bench_kernels = { RECORDING },
    compare = { RECORDING, RECORDING },
    compare_strategies = { RECORDING, "--seeds=2", "--at=5" },
    coordinate_descent = { RECORDING },
    export = { RECORDING, "--out", t.folder() .. "/picks.h" },
    kernel_metadata = { RECORDING },
    profile_graph = { RECORDING },
    report = { RECORDING },
    sweep_configs = { RECORDING },
    tune = { RECORDING },
  }) do
    local old = t.recipe(released(name), args)
    t.assertEquals(old.code, 0, name .. ": " .. old.stderr)
    t.assertEquals(findings(old), findings(t.recipe(name, args)), name)
  end
end)

t.device_test("the released recipes measure, tune ranges, and use the store by their flags' older names", function(base)
  local env = t.fresh(base)
  local module = t.pauses("{ 1, 2 }", "c.N == 1 and 40 + s.rows or 300", "{ rows = { min = 1, max = 1024 } }")
  local function run(name, ...)
    local done = t.recipe(released(name), { ... }, env)
    t.assertEquals(done.code, 0, name .. ": " .. done.stderr)
    return done
  end
  local table_of_two = run("profile_graph", module, "--dynamic=hints", "--rounds=3").kernel.dispatch
  t.assertEquals(t.each(t.each(table_of_two, "config"), "N"), { 1, 2 })
  local tuned = run("tune", module, "--shape=rows=1024", "--cache=hot")
  t.assertEquals({ tuned.report.cache, tuned.kernel.best }, { "hot", { N = 2 } })
  local header = t.folder() .. "/p.h"
  local again = run("export", module, "--shape=rows=1024", "--cache=hot", "--cache-only", "--out", header)
  t.assertEquals({ again.report.measured, again.kernel.best }, { 0, { N = 2 } })
  t.assertTrue(run("bandwidth", t.module(t.twice({ t.RIGHT }))).report.rows[1].floor_us > 0)
  t.assertTrue(#run("store").report.rows > 1)
  t.contains(t.run({ released("bandwidth"), module, "--store-only" }, env).stderr, "unknown option")
end)

t.test_once("the released recipes that measure nothing run too", function()
  local folder = t.folder({ ["k.cu"] = "__global__ void k(float *x, int n) { x[n] = 1; }" })
  t.contains(t.run({ released("new_module"), folder .. "/k.cu" }).stdout, "wrote ")
  t.assertEquals(t.compile(folder).code, 0)
  t.contains(t.run({ released("cache") }).stdout, "entries")
  t.contains(t.run({ released("doctor") }, t.standin()).stdout, "NVRTC", "Stand-in")
  t.contains(t.run({ released("capture"), "--out", t.folder(), "--", "true" }).stderr, "nothing was captured")
  t.contains(t.run({ released("trace"), "--cache=hot", "--", "true" }).stdout, "calls counted: 0")
  t.contains(t.run({ released("bench_module"), RECORDING }).stderr, "holds no code")
end)

t.test("an option is the same under its older name, on the command line and in a recipe", function()
  local function options(spec, code, ...)
    local text = ([[local ks = require("kscript") local opts = ks.options(%s) %s
      local runner <close> = ks.runner(opts.runner)
      print(runner:report().cache, opts.l2, opts.cache, opts.runner.cache, opts.store_only, opts.cache_only)]])
    local run = t.run({ t.folder({ ["r.lua"] = text:format(spec, code) }) .. "/r.lua", ... })
    return (run.stdout:gsub("%s+", " ")) .. run.stderr
  end
  t.assertEquals(options("{}", "", "--cache=hot", "--cache-only"), "hot hot hot hot true true ")
  t.assertEquals(options("{}", "", "--l2=hot", "--store-only"), "hot hot hot hot true true ")
  t.assertEquals(options("{}", "opts.runner.cache = 'dirty'", "--l2=hot"), "dirty hot hot dirty nil nil ")
  t.assertEquals(options("{ only = { '--cache' } }", "", "--l2=hot"), "hot hot hot hot nil nil ")
  t.assertEquals(options("{ { '--l2', 'mine' } }", "", "--l2=x", "--cache=hot"), "hot x hot hot nil nil ")
  t.assertEquals(options("{ { '--cache', 'mine' } }", "", "--cache=x"), "cold nil x nil nil nil ")
  t.assertEquals(options("{ { '--objective', 'mine' } }", "", "--objective=x"), "cold nil nil nil nil nil ")
  t.contains(options("{}", "", "--cache=hot", "--l2=cold"), "--cache is the older name of --l2")
  local help = t.run({ "tune", "--help" }).stdout
  t.contains(help, "--l2", "--store-only")
  t.assertNotStrContains(help, "--cache")
end)

-- For each module, the hash of its work and that of its default config. Users' stores hold these.
local KEYS = {
  ["tests/modules/rmsnorm"] = "1590c667248c1ca630c41368a376b5d0 03bcf0561c60ffa4ab01ec240b7add99",
  ["examples/matmul"] = "82b5d2058b79090aadd2047e386f428f 590dd328b6973e6fb73eaa5f58a97a9c",
  ["examples/reduction"] = "80b5c8d6991b19205590b35657c12a3e a864046eb1ffeece5f5de2553d9a8730",
  ["examples/softmax"] = "20816ee3c4928aa34514e1e781cafa89 25ebf0aa1a0d41d9d54bfed62e597313",
  ["tests/cases/vector_struct"] = "3ac7e34c4f5163014e53966e1f2fd7dd cf3ec9e200f7f1e98fe9e9094a04bf41",
  ["tests/cases/split_sum"] = "ba26cd4ec1aa62a26e34a7439531d203 82a3f907dc1da0ced375d2070e03d747",
}

t.test_once("the store's keys are those that stores already hold", function()
  local code = [[
    local keys, kernel_type = require("kscript.store.keys"), require("kscript.data.kernel")
    local runner <close> = ks.runner()
    local found = {}
    for path in pairs(require("kscript.json").decode(%q)) do
      local kernel = ks.open(path)[1]
      local plan = kernel_type.runnable(kernel).plan(kernel.default, runner.inner:device())
      local subject = runner.inner:session(kernel).evaluator:twins().stored.subject
      t.assertEquals(subject.settings, "method=2")
      found[path] = subject.work .. " " .. keys.of_config(kernel, kernel.default, plan)
    end
    print(require("kscript.json").encode(found))]]
  t.assertEquals(json.decode(t.lua(code:format(json.encode(KEYS)), t.standin()).stdout), KEYS)
end)
