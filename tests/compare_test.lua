local files = require("kscript.base.files")
local json = require("kscript.json")
local t = require("support")
local util = require("kscript.base.util")

local function compare(old, new, ...)
  local path = t.folder() .. "/changes.json"
  local run = t.run({ "compare", old, new, "--json", path, ... })
  run.changes, run.verdicts = files.is_file(path) and json.decode(files.read(path)), {}
  for _, row in ipairs(run.changes and run.changes.rows or {}) do
    run.verdicts[row.kernel .. (row.of == "best" and " best" or "")] = row.verdict
  end
  return run
end

local function edited(path, change)
  local report = json.decode(files.read(path))
  change(report)
  return t.folder({ ["r.json"] = json.encode(report) }) .. "/r.json"
end

t.test("a change counts only when it is over the threshold and the intervals are apart", function()
  local old = t.results({ { 100 } }, { { 100 } }, { { 100 } }, { { 100 } })
  local new = t.results({ { 105 } }, { { 102 } }, { { 110, interval_us = { 100, 120 } } }, { { 90 } })
  local run = compare(old, new)
  t.assertEquals({ run.verdicts, run.code }, { { k1 = "slower", k2 = "same", k3 = "same", k4 = "faster" }, 1 })
  t.contains(run.stdout, "+5.0%", "REGRESSION: 1 slower, 1 faster, 2 same", "400.00 us, then 407.00 us")
  t.assertEquals({ compare(old, new, "--threshold", 0.06).code, compare(old, new, "--kernel", "k4").code }, { 0, 0 })
  t.assertEquals(compare(old, new, "--threshold", 0.01).verdicts.k2, "slower")
  local tiny, other = t.results({ { 1, interval_us = { 1, 1 } } }),
    t.results({ { 1.15, interval_us = { 1.15, 1.15 } } })
  t.assertEquals({ compare(tiny, other).code, compare(tiny, other, "--min-us", 0.1).code }, { 0, 1 })
  t.assertEquals({ compare(old, old).code, compare(old, old).stderr }, { 0, "" })
end)

t.test("kernels that break or lose their time fail the gate; those added, gone or fixed do not", function()
  local old = t.results({ { 5 } }, { { false } }, { { 5 }, name = "left" })
  local run = compare(old, t.results({ { 5 } }, { { 5 } }, { { 5 }, name = "came" }))
  t.assertEquals({ run.verdicts, run.code }, { { k1 = "same", k2 = "fixed", left = "gone", came = "added" }, 0 })
  run = compare(old, t.results({ { false } }, { { false } }))
  t.assertEquals({ run.verdicts.k1, run.verdicts.k2, run.code }, { "broken", "no times", 1 })
  run = compare(old, t.results({}))
  t.assertEquals({ run.verdicts["k1 best"], run.code }, { "not timed", 1 })
  run = compare(old, t.results({ { 5 }, name = "other" }))
  t.assertEquals(run.code, 2)
  t.contains(run.stderr, "nothing was compared")
end)

t.test("kernels are paired across edits and renumbering, by shape, and in order when names repeat", function()
  local function inductor(name, code, time)
    return { { time }, name = name, key = name .. code, meta = { fingerprint = code } }
  end
  local old = t.results(inductor("t_add_0", "a", 10), inductor("t_add_1", "b", 20), inductor("t_mul_2", "c", 30),
    { { 1 }, name = "k", shape = { n = 1 } }, { { 50 }, name = "k", shape = { n = 2 } }, { { 7 }, name = "twin" },
    { { 70 }, name = "twin" })
  local new = t.results({ { 50 }, name = "k", shape = { n = 2 }, key = "edited" },
    { { 1 }, name = "k", shape = { n = 1 }, key = "edited" },
    inductor("t_add_0", "b", 20), inductor("t_add_1", "a", 10), inductor("t_mul_7", "edited", 30),
    { { 7 }, name = "twin", key = "x" }, { { 70 }, name = "twin", key = "y" })
  t.contains(compare(old, new).stdout, "No regression: 7 same.")
end)

t.test("the default and the best are both compared, but the best of many never with a lone default", function()
  local old, new, lone = t.results({ { 10 }, { 5 } }), t.results({ { 10 }, { 6 } }), t.results({ { 10 } })
  t.assertEquals(compare(old, new).verdicts, { k1 = "same", ["k1 best"] = "slower" })
  t.assertEquals(compare(old, new, "--config", "default").verdicts, { k1 = "same" })
  t.assertEquals(compare(old, new, "--config", "best").verdicts, { ["k1 best"] = "slower" })
  t.assertEquals(compare(old, lone).verdicts, { k1 = "same" })
  local finished = edited(new, function(report) -- its finish timed the pick again
    local kernel = report.kernels[1]
    kernel.finish = { outcome = "better", rounds = 9,
      results = { kernel.results[1], util.merge(kernel.results[2], { time_us = 5, interval_us = { 4.9, 5.1 } }) } }
  end)
  t.assertEquals(compare(old, finished).verdicts["k1 best"], "same")
end)

t.test("another GPU, timer or cache mode, throttling or no intervals is warned of, in the Markdown too", function()
  local old = edited(t.results({ { 10 } }, { { 10 } }), function(report)
    report.timer, report.cache = "cupti", "cold"
  end)
  local new = edited(t.results({ { 20, flags = { "throttled" } } }, { { 10 } }), function(report)
    report.timer, report.cache, report.device.name, report.kernels[2].results[1].interval_us = "events", "hot", "B<1>",
      nil
  end)
  local markdown = t.folder() .. "/pr.md"
  t.contains(compare(old, new, "--markdown", markdown).stderr, "the GPU differs: Some GPU, then B<1>",
    "cupti, then events",
    "cold, then hot", "NEW are flagged throttled", "NEW has no intervals")
  t.need("cmark-gfm")
  t.contains(t.shell("cmark-gfm --unsafe -e table " .. t.quote(markdown)).stdout, "<strong>REGRESSION</strong>",
    "then B&lt;1&gt;",
    '<td>slower</td>\n<td align="right">+100.0%</td>', "<summary>1 the same</summary>\n<table>")
end)

t.test("bad usage names its cause", function()
  local one = t.results({ { 1 } })
  for cause, args in pairs({ ["name two"] = { one }, ["no file or folder"] = { one, "absent.json" },
    ["is a share"] = { one, one, "--threshold", 5 },
    ["contains 'z'"] = { one, one, "--kernel", "z" } }) do
    local run = t.run({ "compare", table.unpack(args) })
    t.assertEquals(run.code, 2)
    t.contains(run.stderr, cause)
  end
end)

t.device_test("a kernel that is made 5% slower is caught, with the module given in place of results", function(env)
  local old = t.folder() .. "/old.json"
  t.run({ "bench_kernels", t.pauses("{ 1 }", 400), "--json", old }, env)
  t.assertEquals(t.run({ "compare", old, t.pauses("{ 1 }", 400) }, env).code, 0)
  local run = t.run({ "compare", old, t.pauses("{ 1 }", 420) }, env)
  t.assertEquals(run.code, 1)
  t.contains(run.stdout, "REGRESSION: 1 slower")
end)
