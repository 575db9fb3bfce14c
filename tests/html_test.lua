local files = require("kscript.base.files")
local json = require("kscript.json")
local t = require("support")
local util = require("kscript.base.util")

local function column(rows, title)
  local at = util.find(rows[1], title)
  return util.map(table.move(rows, 2, #rows, 1, {}), function(row)
    return row[at]
  end)
end

t.test_once("kernels are ranked by time to win, and plotted against the floor; a click opens each", function()
  local seen = t.look((t.page("report", { t.results(
    { { 10 }, { 9 }, name = "little", bytes = 1e6 },
    { { 10 }, { 8 }, name = "often", calls = 5, bytes = 4e6 },
    { { false }, name = "broken" },
    { { 100 }, name = "far", bytes = 2e8, floor = { time_us = 50 } },
    { { 30 }, name = "multiplies", bytes = 1e5, floor = { time_us = 2 }, ceiling = { time_us = 25 } }
  ) })))
  t.assertEquals(column(seen.ranking, "kernel"), { "far", "often", "multiplies", "little", "broken" })
  t.assertEquals(column(seen.ranking, "to win, us"), { "50.0", "10.0", "5.0", "1.0", "" })
  t.assertEquals(seen.visited, column(seen.ranking, "kernel"))
  local plot = seen.plots["Bandwidth against size"]
  t.assertEquals({ plot.now[1], plot["with its best config"][1], plot.floor },
    { { 2e8, 2000 }, { 4e6, 500 }, { { 1e5, 50 }, { 2e8, 4000 } } })
  t.assertTrue(plot.inked > 5000)
  t.assertEquals(seen.clicked, "far")
  t.contains(seen.text, "replayed from a recording made on Some GPU", "they take 190.0 us now", "save 11.0 us",
    "66.0 us in all")
end)

t.test_once("the page gives the picks' gain as a share of the program", function()
  local results = t.results({ { 10 }, { 5 }, meta = { program_us = 1000, traced_us = 200, program_busy = 0.3 } })
  t.contains(t.look((t.page("tune", { results }))).text, "takes 20.0% of the program's GPU time",
    "save about 10.0%", "busy for only 30%")
end)

t.test_once("a kernel has a heat map, a plot for each param, its search's progress, and a table that sorts", function()
  local recording = t.landscape({ A = { 2, 10, 64 }, B = { "x", "y" }, C = { 1, 2 } }, { A = 64, B = "x", C = 1 },
    function(c)
    return not (c.A == 10 and c.B == "y") and c.A + c.C + (c.B == "y" and 0.5 or 0)
  end)
  local searched, run = t.page("tune", { recording, "--strategy", "random", "--budget", 12 })
  local saved = t.folder({ ["r.json"] = json.encode(run.report) }) .. "/r.json"
  local seen, again = t.look(searched, (t.page("report", { saved })))
  local by_b = seen.heat[1][1]:find("^B") and seen.heat or seen.other_heat
  local by_c = by_b == seen.heat and seen.other_heat or seen.heat
  t.assertEquals({ by_b[2], by_b[3] }, { { "x", "3.00", "11.00", "65.00" }, { "y", "3.50", "×", "65.50" } })
  t.assertEquals(by_c[3], { "2", "4.00", "12.00", "66.00" })
  for _, name in ipairs({ "Time by A", "Time by B", "Time by C", "Progress" }) do
    t.assertEquals({ #seen.plots[name].configs, seen.plots[name].best[1][2], seen.plots[name].default[1][2] },
      { 10, 3, 65 })
    t.assertTrue(seen.plots[name].inked > 1000)
  end
  local least = math.huge
  for _, point in ipairs(seen.plots.Progress["fastest so far"]) do
    t.assertTrue(point[1] == 12 or point[2] < least and run.results[point[1]].time_us == point[2])
    least = point[2]
  end
  t.assertEquals(table.concat(seen.sorted["A ascending"], " "), "2 2 2 2 10 10 10 10 64 64 64 64")
  t.assertEquals(seen.sorted["A descending"][1], "64")
  t.assertEquals({ again.ranking, again.configs, again.plots }, { seen.ranking, seen.configs, seen.plots })
end)

t.test_once("many kernels can be filtered and many configs are folded; a plain table or no times make a page",
  function()
  local kernels = { util.map(require("kscript").range(1, 600), function(i) return { 1 + i % 7 } end) }
  for i = 2, 200 do
    kernels[i] = { { 1 }, bytes = 1000 * i }
  end
  kernels[1][1] = { 50 }
  local many, listed, untimed = t.look(t.page("report", { t.results(table.unpack(kernels)) }),
    (t.page("kernel_metadata", { "examples/scale" })),
    (t.page("sweep_configs", { "examples/scale", "--compile-only", "--arch", "sm_90" })))
  t.assertEquals({ #many.visited, many.filtered, #many.configs, many.all_rows }, { 200, { "k200" }, 501, 600 })
  t.contains(many.text, "These results hold no floors")
  t.assertEquals(column(listed.rows, "kernel_name"), { "scale" })
  t.assertEquals({ #untimed.configs, untimed.plots }, { 26, {} })
end)

t.test_once("the recordings of RMSNorm and FLUX.1 make pages", function()
  local rmsnorm, flux = t.look(t.page("report", { t.shared("recorded/rmsnorm.json") }),
    (t.page("tune", { t.shared("recorded/flux") })))
  t.assertEquals({ #rmsnorm.configs - 1, #rmsnorm.plots["Time by VEC"].configs, #flux.visited }, { 216, 216, 28 })
end)

t.device_test("with --html a run measures floors and their curve, which its results keep", function(env)
  local module = t.module(t.twice({ t.RIGHT, t.ALSO_RIGHT }))
  t.assertNil(t.sweep(module, env).kernel.floor)
  local page, run = t.page("tune", { module }, env)
  t.assertTrue(run.kernel.floor.time_us > 0 and #run.report.floor_curve > 4)
  t.assertEquals({ #run.report.kernels, run.code, run.stderr }, { 1, 0, "" })
  t.assertNil(files.read(page):match('<[^>\n]*%f[%w]src=') or files.read(page):match("<link"))
  local saved = t.folder({ ["r.json"] = json.encode(run.report) }) .. "/r.json"
  local again = t.recipe("report", { saved })
  t.assertEquals({ again.report.floor_curve, again.kernel.finish.pick_us },
    { run.report.floor_curve, run.kernel.finish.pick_us })
  t.contains(t.run({ "report", saved }).stderr, "say what to write")
end)
