-- The ks functions that do the larger steps of the shipped recipes, called as a user's recipe would.
local ks = require("kscript")
local t = require("support")
local util = require("kscript.base.util")

local function launched(time_us, calls_by_module, fields)
  local kernel = util.merge({ { time_us }, calls = 0, modules = {} }, fields)
  for _, name in ipairs(util.sorted_keys(calls_by_module)) do
    table.insert(kernel.modules, { name = name, path = "/" .. name, calls = calls_by_module[name] })
    kernel.calls = kernel.calls + calls_by_module[name]
  end
  return kernel
end

local MODEL = t.results(
  launched(10, { forward = 1, update = 2 }, { bytes = 1000, floor = { time_us = 8 } }),
  launched(40, { update = 1 }, { bytes = 50, floor = { time_us = 10 } })
)

local RULES = {
  judge = function(old, new) return new.time_us > 2 * old.time_us and "doubled" or "same" end,
  verdicts = { "doubled", "added", "gone", "same" },
  identities = { function(kernel) return kernel.name:lower() end },
}

t.test("conclude prints the summary, saves the report with more fields, and returns the code and the report", function()
  local recipe = t.folder({ ["r.lua"] = [[
    local ks = require("kscript")
    local opts = ks.options()
    local kernel = ks.open(opts.modules)[1]
    local runner <close> = ks.runner(opts.runner)
    runner:measure(kernel, kernel.candidates)
    local code, report = ks.conclude(runner, opts.output, { commit = "abc" })
    print("at " .. report.commit)
    return code
  ]] }) .. "/r.lua"
  local run = t.recipe(recipe, { t.results({ { 5 } }) })
  t.assertEquals({ run.code, run.report.commit, run.statuses }, { 0, "abc", { "ok" } })
  t.contains(run.stdout, "(0 failed)", "at abc")
  t.assertEquals(t.recipe(recipe, { t.results({ { false } }) }).code, 1)
end)

t.test("heaviest_first keeps the order of equal rows, and leaves its argument alone", function()
  local rows = { { id = 1 }, { id = 2, total_us = 5 }, { id = 3, total_us = 9 }, { id = 4, total_us = 5 }, { id = 5 } }
  t.assertEquals(t.each(ks.heaviest_first(rows), "id"), { 3, 2, 4, 1, 5 })
  t.assertEquals(t.each(rows, "id"), { 1, 2, 3, 4, 5 })
end)

t.test("module_totals counts a kernel in each module that launches it, and once in the total", function()
  local modules, all = ks.module_totals(ks.open(MODEL), function(kernel, calls)
    return { bytes = kernel.bytes * calls }
  end)
  t.assertEquals(modules, {
    { module = "forward", path = "/forward", kernels = 1, calls = 1, bytes = 1000 },
    { module = "update", path = "/update", kernels = 2, calls = 3, bytes = 2050 },
  })
  t.assertEquals(all, { module = "all", kernels = 2, calls = 4, bytes = 3050 })
end)

t.test("roofline flags by the caller's rule, and has the default's time whatever was measured before", function()
  local runner <close> = ks.runner()
  local measured = ks.roofline(runner, ks.open(MODEL), { flag = function(row) return row.of_limit < 0.5 end })
  t.assertEquals({ t.each(measured.rows, "kernel"), t.each(measured.rows, "flagged") },
    { { "k2", "k1" }, { true, false } })
  t.assertEquals({ measured.total.time_us, measured.total.saving_us, measured.total.flagged }, { 70, 36, 1 })
  local kernels = ks.open(t.results({ { 10 }, { 5 } }))
  runner:measure(kernels[1], { { N = 2 } })
  t.assertEquals(ks.roofline(runner, kernels).rows[1].time_us, 10)
end)

t.test("changes pairs and judges by the caller's rules", function()
  local old = t.results({ { 10 }, name = "A" }, { { 10 }, name = "B" }, { { 1 }, name = "left" })
  local new = t.results({ { 15 }, name = "a" }, { { 30 }, name = "b", calls = 2 })
  local changes = assert(ks.changes(old, new, RULES))
  t.assertEquals(t.each(changes.rows, "kernel"), { "b", "left", "a" })
  t.assertEquals({ changes.tally, changes.old_us, changes.new_us }, { "1 doubled, 1 gone, 1 same", 30, 75 })
  t.assertEquals({ changes.counts, changes.warnings }, { { doubled = 1, gone = 1, same = 1 }, {} })
  t.contains(ks.changes_markdown(changes, { "verdict", "kernel" }, "# Mine"), "# Mine\n\n| verdict",
    "<summary>1 the same</summary>")
end)

t.test("dispatch_table finds the crossover outside runner:each too", function()
  local module = t.pauses("{ 1, 2 }", "({ 10 * s.rows, 205 })[c.N]", "{ rows = { 1, 64 } }")
  local run = t.lua(([[
    local runner <close> = ks.runner()
    local family = ks.families(ks.open(%q))[1]
    for _, kernel in ipairs(family) do runner:measure(kernel, kernel.candidates) end
    local rows = ks.dispatch_table(runner, family, { resolution = 0, rounds = 3 })
    print(ks.table(rows, { "ranges", "config" }))
  ]]):format(module), t.fresh(t.standin()))
  t.assertStrMatches(run.stdout, "sizes +config\nrows=1%.%.20 +N=1\nrows=21%.%.64 +N=2\n")
end)

t.test("trace_tables cuts long names and says how many rows it left out", function()
  local rows = { { name = "abcdef" }, { name = "abc" }, { name = "x" } }
  local trace = { rows = rows, categories = { { category = "c" } } }
  local options = { columns = { "name" }, category_columns = { "category" } }
  t.assertEquals(ks.trace_tables(trace, options), "name\nabcdef\nabc\nx\n\ncategory\nc")
  t.assertEquals(ks.trace_tables(trace, util.merge(options, { top = 2, name_width = 3 })),
    "name\nabc...\nabc\nand 1 more; --top lists them\n\ncategory\nc")
  t.assertEquals(trace.rows[1].name, "abcdef")
end)

t.test("a helper that is misused says how", function()
  local runner <close> = ks.runner()
  local kernels = ks.open(MODEL)
  t.fails("ks.conclude takes a runner", ks.conclude, {})
  t.fails("output must be a table, not string", ks.conclude, runner, "out.json")
  t.fails("total_us must be a number", ks.heaviest_first, { { total_us = "1" } })
  t.fails("takes a list of kernels", ks.module_totals, kernels[1])
  t.fails("sets 'calls' itself", ks.module_totals, kernels, function() return { calls = 1 } end)
  t.fails("did you mean 'counters'", ks.roofline, runner, kernels, { counter = {} })
  t.fails("timeline:summary()", ks.trace_tables, {}, {})
  t.fails("what ks.changes returns", ks.changes_markdown, {}, {}, "")

  local function changes(rules)
    ks.changes(MODEL, MODEL, util.merge(RULES, rules))
  end
  t.fails("judge must be a function, not nil", ks.changes, MODEL, MODEL, {})
  t.fails("judge returned 'odd'", changes, { judge = function() return "odd" end })
  t.fails("must have 'added' and 'gone'", changes, { verdicts = { "same" } })
  t.fails("did you mean 'best'", changes, { config = "bets" })

  local family = ks.families(ks.open(t.pauses("{ 1 }", "1", "{ rows = { 1, 8, 64 } }")))[1]
  t.fails("no size of k1 varies", ks.dispatch_table, runner, kernels)
  t.fails("has 3 shapes, and the list has 2", ks.dispatch_table, runner, { family[1], family[3] })
  t.fails("in the order", ks.dispatch_table, runner, { family[3], family[2], family[1] })
  t.fails("rounds must be a whole number", ks.dispatch_table, runner, family, { rounds = 0 })
end)

t.test("a helper's error names the recipe's line", function()
  local folder = t.folder({ ["r.lua"] = 'local ks = require("kscript")\nks.heaviest_first(3)\n' })
  local run = t.run({ folder .. "/r.lua" })
  t.contains(run.stderr, "r.lua:2: ks.heaviest_first's rows must be a list of tables")
  t.assertEquals(run.code, 2)
end)

t.test("ks.time_defaults gives a row for each kernel, also for one that cannot be run", function()
  local kernels = ks.open(t.results({ { 7 }, { 3 }, calls = 4 }, { unsupported = "it is too odd" }))
  local runner <close> = ks.runner()
  local seen = {}
  local rows = ks.time_defaults(runner, kernels, function(kernel) table.insert(seen, kernel.name) end)
  t.assertEquals({ rows[1].kernel, rows[1].calls, rows[1].time_us, rows[2].status }, { "k1", 4, 7, "not run" })
  t.assertEquals(#seen, 2)
  t.fails("takes a list of kernels", ks.time_defaults, runner, kernels[1])
end)
