-- The time limit and Ctrl-C, against Lua that does not return and spaces that take long to get through.
local files = require("kscript.base.files")
local t = require("support")
local util = require("kscript.base.util")

local SHIPPED = { "coordinate_descent", "exhaustive", "genetic", "model", "random" }
local INTERRUPT = 'require("luv").kill(require("luv").os_getpid(), "sigint")'
local LOOP = "while true do end"

--- Runs a recipe on the stand-in. A run that would never end is killed, and has the code 137.
local function bounded(recipe, args)
  local path = t.folder() .. "/out.json"
  local command = t.command({ recipe, "--json", path, table.unpack(args) }, t.standin())
  return t.read_report(t.shell("timeout --foreground -s KILL 60 " .. command), path)
end

--- A module with these fields, in which `stuck()` runs `body` on line 2.
local function module_with(body, fields, top_level)
  local text = ([[local ks = require("kscript")
    local function stuck() %s end
    %s
    local spec = { name = "pause_for", source = "k.cu", params = { N = { 1, 2, 3 } }, defines = {},
      args = function() return {} end,
      launch = function(c) return { grid = 1, block = 1, args = { ks.i64(1000 * c.N) } } end }
    for key, value in pairs({ %s }) do spec[key] = value end
    return { ks.kernel(spec) }]]):format(body, top_level or "", fields)
  return t.folder({ ["module.lua"] = text, ["k.cu"] = files.read("tests/modules/cases.cu") })
end

local STUCK_AT_2 = [[launch = function(c)
  if c.N == 2 then stuck() end
  return { grid = 1, block = 1, args = { ks.i64(1000) } }
end]]

t.test("Ctrl-C ends each kind of function of a module, and names its line", function()
  local modules = { module_with(INTERRUPT .. LOOP, "", "stuck()") }
  for _, fields in ipairs({
    "launch = stuck", "valid = stuck", "args = stuck", "default = stuck", "entry = stuck", "defines = stuck",
    "options = stuck", "bytes = stuck", "reference = stuck",
    "valid = function(c) return c.N == 1 or stuck() end",
    "args = function() return { ks.input('f32', { 4 }, { fill = stuck }) } end",
  }) do
    table.insert(modules, module_with(INTERRUPT .. LOOP, fields))
  end
  for _, module in ipairs(modules) do
    local run = bounded("tune", { module })
    t.assertEquals(run.code, 130, files.read(module .. "/module.lua") .. run.stderr)
    t.contains(run.stderr, "module.lua:2: this was still running at the interrupt")
    t.assertEquals(select(2, run.stderr:gsub("still running", "")), 1, run.stderr)
  end
end)

t.test("a loop is ended whatever it catches errors with", function()
  for _, loop in ipairs({
    "while true do pcall(function() while true do end end) end",
    "return pcall(function() while true do end end)",
    "while true do xpcall(ks.range, tostring, 1, 1000) end",
    "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
    "while true do pcall(coroutine.wrap(function() while true do end end)) end",
    "return stuck()",
  }) do
    local run = bounded("sweep_configs", { module_with(INTERRUPT .. loop, STUCK_AT_2) })
    t.assertEquals({ run.code, run.report.stopped }, { 130, "interrupted" }, loop)
    t.contains(run.stderr, "module.lua:2: this was still running")
  end
end)

t.test("the time limit ends a launch function, and the results so far are written", function()
  local module = module_with(LOOP, STUCK_AT_2)
  local strategy = t.folder({ ["s.lua"] = "return function(s) s:measure({ { N = 1 } }) s:measure({ { N = 2 } }) end" })
  bounded("tune", { module, "--budget", 1 }) -- so that N=1 is in the store, however busy this machine is
  local run = t.expect(bounded("tune", { module, "--strategy", strategy .. "/s.lua", "--time-limit", 2 }), { "ok" })
  t.assertEquals({ run.code, run.report.stopped, run.kernel.best }, { 2, "time limit", { N = 1 } })
  t.contains(run.stderr, "module.lua:2: this was still running at the time limit")
end)

t.test("the time limit covers the reading of a module", function()
  for cause, module in pairs({
    ["module.lua:2: this was still running at the time limit"] = module_with(LOOP, "", "stuck()"),
    ["the time limit came while a valid config was being looked for"] = module_with("",
      "params = { N = ks.range(1, 1000), M = ks.range(1, 1000) }, valid = function() require('luv').sleep(1) end"),
  }) do
    local run = bounded("tune", { module, "--time-limit", 0.5 })
    t.assertEquals(run.code, 2)
    t.contains(run.stderr, cause)
  end
end)

t.test("a recipe that measures outside `each` gets to save its results too", function()
  local recipe = t.folder({ ["recipe.lua"] = [[
    local ks = require("kscript")
    local opts = ks.options()
    local kernel = ks.open(opts.modules)[1]
    local runner <close> = ks.runner(opts.runner)
    runner:measure(kernel, { { N = 1 } })
    print(runner:measure(kernel, { { N = 2 } }))
    ks.save(runner:report(), opts.output)]] })
  local run = t.expect(bounded(recipe .. "/recipe.lua", { module_with(INTERRUPT .. LOOP, STUCK_AT_2) }), { "ok" })
  t.assertEquals({ run.code, run.stdout }, { 130, "nil\tinterrupted\n" })
  t.contains(run.kernel.notes[1], "module.lua:2: ")
end)

t.test("a recipe's objective, filter or combine is ended, and the results so far are written", function()
  for name, config in pairs({ objective = "x.config", filter = "x.config", combine = "x[1].config" }) do
    local recipe = t.folder({ ["recipe.lua"] = ([[local ks = require("kscript")
      local opts = ks.options()
      opts.runner.%s = function(x) if %s.N == 2 then %s end return 1 end
      local kernels = ks.open(opts.modules)
      local runner <close> = ks.runner(opts.runner)
      runner:search(kernels, function(s) s:measure({ { N = 1 } }) s:measure({ { N = 2 } }) end)
      ks.save(runner:report(), opts.output)]]):format(name, config, INTERRUPT .. LOOP) })
    local module = module_with("", "")
    local run = bounded(recipe .. "/recipe.lua", { module, module })
    t.assertEquals({ run.code, run.statuses[1] }, { 130, "ok" }, name .. run.stderr)
    t.contains(run.stderr, "recipe.lua:3: this was still running")
  end
end)

t.test("a strategy that spins is ended, whatever it catches errors with", function()
  for _, loop in ipairs({
    "while true do pcall(function() while true do end end) end",
    "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
    "while true do s.space:contains(s.start) end",
  }) do
    local text = ("return function(s) s:measure({ s.start }) %s %s end"):format(INTERRUPT, loop)
    local strategy = t.folder({ ["s.lua"] = text }) .. "/s.lua"
    local run = bounded("tune", { module_with("", "valid = function() return true end"), "--strategy", strategy })
    t.assertEquals({ run.code, run.statuses }, { 130, { "ok" } }, loop)
  end
end)

t.test_once("with no time limit, a slow reference is pointed out and left to finish", function()
  local wait = 'local uv = require("luv") local done = uv.hrtime() + 12e9 while uv.hrtime() < done do uv.sleep(10) end'
  local run = t.expect(bounded("sweep_configs", { module_with(wait, "reference = stuck") }), { "ok", "ok", "ok" })
  t.assertEquals(run.code, 0)
  t.contains(run.stderr, "warning: ", "module.lua:2: this has been running for 10 s")
end)

t.test("coroutines behave as Lua's own", function()
  local doubling = coroutine.wrap(function(x)
    error("at " .. coroutine.yield(2 * x, nil), 0)
  end)
  t.assertEquals(table.pack(doubling(4)), { 8, n = 2 })
  t.assertStrMatches(select(2, pcall(function() doubling("last") end)), ".*watchdog_test.lua:%d+: at last")
  t.fails("cannot resume dead coroutine", doubling)
  t.fails("thread expected", coroutine.resume, 1)
  t.assertEquals({ coroutine.resume(coroutine.create(error), { 1 }) }, { false, { 1 } })
  t.assertTrue(coroutine.close(coroutine.create(print)))
end)

--- A module with `digits` params from 0 to 9. `rule` is the body of `valid`, given the config as the number `n`.
local function sparse(digits, rule, default)
  local top_level = ([[local params, zeros = {}, {}
    for i = 1, %d do params["P" .. i], zeros["P" .. i] = ks.range(0, 9), 0 end]]):format(digits)
  return module_with("", ([[params = params, default = %s,
    valid = function(c)
      local n = 0
      for i = 1, %d do n = 10 * n + c["P" .. i] end
      %s
    end,
    launch = function(c) return { grid = 1, block = 1, args = { ks.i64(1000 + 100 * c.P1) } } end,
  ]]):format(default or "zeros", digits, rule), top_level)
end

-- Only the default is valid, and it takes minutes to learn that even of a space that can be walked.
local SLOW_RULE = 'if n ~= 0 then require("luv").sleep(1) end return n == 0'

local function is_default_first(run)
  t.assertEquals({ run.statuses[1], run.results[1].config }, { "ok", run.kernel.default }, run.stderr)
end

local function compile_first()
  bounded("sweep_configs", { module_with("", "") })
end

for _, name in ipairs(SHIPPED) do
  t.test_once(name .. " measures the default of a sparse space, and keeps to the time limit", function()
    compile_first()
    for _, module in ipairs({ sparse(12, "return n % 1003 == 0", "nil"), sparse(6, SLOW_RULE) }) do
      local run = bounded("tune", { module, "--strategy", name, "--time-limit", 3 })
      t.assertEquals(run.code, 0, run.stderr)
      is_default_first(run)
    end
  end)
end

t.test("a sample that the time limit cuts short is measured, and says so", function()
  compile_first()
  local run = bounded("sweep_configs", { sparse(12, "return n % 1003 == 0"), "--sample", 100000, "--time-limit", 4 })
  is_default_first(run)
  t.assertTrue(run.code == 0 and #run.results > 1)
  t.contains(run.stderr, "of the 100000 configs that were asked for: it was cut short by the time limit")
end)

t.test_once("a sample that is short of valid configs says so", function()
  local run = bounded("sweep_configs", { sparse(7, "return n == 0"), "--sample", 5 })
  t.contains(run.stderr, "only 0 of the 5 configs that were asked for: too few of the space's combinations are valid")
  run = bounded("sweep_configs", { module_with("", ""), "--sample", 5 })
  t.assertEquals({ #run.results, run.stderr }, { 3, "" })
  t.contains(run.stdout, "note: the sample has only 3 of the 5 configs")
end)

t.test("Ctrl-C ends sampling, walking, counting and listing", function()
  local module = sparse(6, ("if n ~= 0 and not sent then sent = %s end %s"):format(INTERRUPT, SLOW_RULE))
  local commands = { { "sweep_configs", module }, { "sweep_configs", module, "--sample", 5 } }
  local works = { "s.space:size()", "s.space:list()", "for _ in s.space:each() do end", "s.space:sample(5)" }
  for _, work in ipairs(works) do
    local strategy = t.folder({ ["s.lua"] = "return function(s) " .. work .. " end" }) .. "/s.lua"
    table.insert(commands, { "tune", module, "--strategy", strategy })
  end
  for _, words in ipairs(commands) do
    local run = bounded(words[1], { table.unpack(words, 2) })
    t.assertEquals({ run.code, run.report.stopped }, { 130, "interrupted" }, table.concat(words, " "))
    t.assertNotStrContains(run.stderr, "still running")
  end
end)

t.test("outside a task, the time limit shortens a sample and fails a count", function()
  local run = t.lua(([[
    local space = ks.open(%q)[1].space
    local runner <close> = ks.runner({ time_limit = 0.1 })
    t.assertTrue(#space:sample(5) < 5)
    t.assertStrContains(tostring(select(2, pcall(space.size, space))), "the time limit came while")
  ]]):format(sparse(6, SLOW_RULE)))
  t.contains(run.stderr, "cut short by the time limit")
end)

t.test("other kernels are tuned while one is being sampled", function()
  compile_first()
  local run = bounded("tune", { sparse(12, SLOW_RULE), module_with("", ""), "--time-limit", 4 })
  t.assertEquals(util.map(run.report.kernels, function(kernel) return #kernel.results end), { 1, 3 }, run.stderr)
end)
