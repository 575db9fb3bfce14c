-- Hints, from the store and from like kernels of a run.
local core = require("kscript.core")
local files = require("kscript.base.files")
local json = require("kscript.json")
local t = require("support")
local util = require("kscript.base.util")

local HINTED = "its search began with configs that were fast for a kernel of the same name in the store"

--- A recording in which one config of 400 is fast, and nothing leads to it.
local function needle(gpu, fast_us, fields)
  local axes = { A = {}, B = {} }
  for i = 1, 20 do
    axes.A[i], axes.B[i] = i, i
  end
  local path = t.landscape(axes, { A = 1, B = 1 }, function(c)
    return c.A == 17 and c.B == 9 and fast_us or 100
  end)
  local report = json.decode(files.read(path))
  report.device.name = gpu
  report.kernels[1] = util.merge(report.kernels[1], fields)
  files.write(path, json.encode(report))
  return path
end

local function store_of(...)
  local store = t.folder() .. "/s.sqlite"
  local run = t.run({ "store", "import", "--store", store, ... })
  t.assertEquals(run.code, 0, run.stderr)
  return store
end

local function tune(module, store, ...)
  return t.recipe("tune", { module, "--store", store, "--budget=6", ... })
end

t.test("another GPU's times order a search, and the times reported are its own", function()
  local store = store_of(needle("Other GPU", 3))
  for _, strategy in ipairs({ "model", "nearby" }) do
    local run = tune(needle("This GPU", 20), store, "--strategy", strategy)
    t.assertEquals({ run.results[2].config, run.kernel.finish.pick_us }, { { A = 17, B = 9 }, 20 })
    t.contains(run.stdout, HINTED)
  end
end)

t.test("other sizes of an Inductor kernel give hints, the nearest first, whatever their numbers", function()
  local function at(number, rows, more)
    return util.merge({ name = "triton_poi_fused_add_" .. number, shape = { rows = rows } }, more)
  end
  local misleading = { results = { { config = { A = 2, B = 2 }, status = "ok", time_us = 1 },
    { config = { A = 1, B = 1 }, status = "ok", time_us = 2 } }, best = { A = 2, B = 2 } }
  local store = store_of(needle("GPU", 3, at(1, 1, misleading)), needle("GPU", 3, at(7, 512)))
  local run = tune(needle("GPU", 20, at(12, 1024)), store)
  t.assertEquals({ run.results[2].config, run.results[3].config }, { { A = 17, B = 9 }, { A = 2, B = 2 } })
end)

t.test("a replay gets no hints from itself or from another kernel, and then goes as with no store", function()
  local module = needle("This GPU", 20)
  local absent = t.folder() .. "/s.sqlite"
  local plain = tune(module, absent)
  t.assertFalse(files.is_file(absent))
  t.assertEquals(plain.kernel.finish.pick_us, 100)
  local other_params = t.results({ { 2 }, { 1 } })
  local run = tune(module, store_of(module, other_params, needle("Other GPU", 3, { name = "another" })))
  t.assertEquals(run.results, plain.results)
  t.assertNil(run.stdout:find(HINTED, 1, true))
end)

t.test("damaged rows give no hints", function()
  local store = store_of(needle("Other GPU", 3))
  local db = core.database("file:" .. store)
  db:run([[UPDATE measurements SET value = '{"config": 5, "time_us": 1}' WHERE value LIKE '%"A":3,%']])
  db:run([[UPDATE measurements SET value = '{' WHERE value LIKE '%"A":4,%']])
  db:run([[UPDATE subjects SET kernel = '{"shape": 3, "meta": "x"}']])
  db:close()
  t.assertEquals(tune(needle("This GPU", 20), store).kernel.finish.pick_us, 20)
end)

t.test("like kernels of a run give their best configs, if the search is given them", function()
  local code = [[
    local kernels = ks.open({ %q, %q, %q })
    local runner <close> = ks.runner({ store = %q })
    runner:search(kernels[1], "exhaustive")
    local function hints_of(kernel, like)
      local hints
      runner:search(kernel, function(search) hints = search:hints(5) end, { like = like })
      return hints
    end
    t.assertEquals(hints_of(kernels[2], kernels), { { A = 17, B = 9 } })
    t.assertEquals({ hints_of(kernels[2]), hints_of(kernels[3], kernels) }, { {}, {} })]]
  local unlike = needle("GPU", 20, { meta = { category = "reduction" } })
  t.lua(code:format(needle("GPU", 3), needle("GPU", 20, { name = "other" }), unlike, t.folder() .. "/s.sqlite"))
end)

t.test("imported recordings can be listed, exported and pruned, and only recordings can be imported", function()
  local module = needle("Other GPU", 3)
  local store = store_of(module, module)
  t.contains(t.run({ "store", "--store", store }).stdout, "Other GPU", "recording", "with 400 measurements")
  local path = t.folder() .. "/all.json"
  t.run({ "store", "export", path, "--store", store })
  t.assertEquals(#t.read_report({}, path).results, 400)
  t.contains(t.run({ "store", "prune", "--all", "--store", store }).stdout, "removed 400")
  local refused = t.run({ "store", "import", "examples/scale", "--store", store })
  t.assertEquals(refused.code, 2)
  t.contains(refused.stderr, "is not from a recording")
  t.contains(t.run({ "store", "merge", module, "--store", store }).stderr, "use import")
end)

t.device_test("a search at a new size starts from the store, and goes the same way once that has grown", function(env)
  local module = t.pauses("ks.range(1, 40)", "20 + 5 * math.abs(c.N - 31) + s.n", "{ n = 1 }")
  env = t.fresh(env)
  local function tune_at(n, ...)
    return t.recipe("tune", { module, "--budget=4", "--rounds=3", "--shape", "n=" .. n, ... }, env)
  end
  local blind = tune_at(2)
  t.assertNotEquals(blind.kernel.best.N, 31)
  t.sweep(module, env)
  local hinted = tune_at(3)
  t.assertEquals({ hinted.kernel.best.N, hinted.kernel.results[2].origin }, { 31, "measured" })
  local again = tune_at(2, "--store-only")
  t.assertEquals({ again.code, again.kernel.best }, { 0, blind.kernel.best }, again.stderr)
  t.assertEquals(tune_at(2, "--refresh").kernel.best.N, 31)
end)

t.test_once("with one other GPU's recording, the hub's convolution reaches 0.95 after 50 configs", function()
  local function recording(gpu)
    return t.shared("recorded/hub/convolution_" .. gpu .. ".json.gz")
  end
  local gpus = { "A100", "A4000", "A6000" }
  local sum = 0
  for i, known in ipairs(gpus) do
    local others = { recording(gpus[i % 3 + 1]), recording(gpus[(i + 1) % 3 + 1]) }
    local run = t.recipe("compare_strategies", { "--strategy=model", "--at=50", "--seeds=10",
      "--store", store_of(recording(known)), table.unpack(others) })
    sum = sum + run.report.rows[3].after_50
  end
  t.assertTrue(sum / #gpus >= 0.95, sum / #gpus)
end)
