-- Sizes that vary, and their dispatch tables.
local files = require("kscript.base.files")
local json = require("kscript.json")
local ks = require("kscript")
local t = require("support")
local util = require("kscript.base.util")

local SYMBOLIC = "tests/inductor/kinds/symbolic.py"
-- N=1 is fastest up to 200 rows, N=2 up to 1066, and N=3 from there.
local LINES = "({ 20 + s.rows, 120 + s.rows / 2, 520 + s.rows / 8 })[c.N]"

local function profile(module, env, ...)
  local args = { module, "--strategy=exhaustive", "--rounds=5", ... }
  return t.recipe("profile_graph", args, util.merge(env, { STANDIN_EXACT = 1 }))
end

local function shapes_of(kernels)
  return util.map(kernels, function(kernel)
    return ks.format(kernel.shape)
  end)
end

local function rows_of(run)
  t.assertNotNil(run.kernel and run.kernel.dispatch, run.stdout .. run.stderr)
  return util.map(run.kernel.dispatch, function(path)
    return ks.table({ path }, { "ranges", "config" }):match("\n(.*)"):gsub(" +", " ")
  end)
end

--- A module for `twice`, of n elements, whose MODE is this expression of the config and the shape.
local function sized(shape, mode, more)
  return t.module(([[name = "twice", params = { N = { 1, 2 } }, defines = {}, shape = %s,
    args = function(s) return { ks.output("f32", { s.n }), ks.input("f32", { s.n }), ks.i32(s.n) } end,
    launch = function(c, s, _, a) return {
      { grid = 1, block = 64, args = { a[1], a[2], a[3], ks.i32(%s) } },
      { grid = 1, block = 1, entry = "pause_for", args = { ks.i64(3000000 // c.N) } } } end,
    %s]]):format(shape, mode, more or ""))
end

t.test("a range stands for its ends and its hints, or for powers of four; --shape and ks.open replace it", function()
  local module = t.pauses("{ 1 }", "1", '{ rows = { min = 2, max = 100, hints = { 10 } }, kind = "a", cols = 8 }')
  local function opened(shape)
    return table.concat(shapes_of(ks.open(module, { shape = shape })), ", "):gsub("cols=8 ", ""):gsub("kind=a ", "")
  end
  t.assertEquals(opened(), "rows=2, rows=10, rows=100")
  t.assertEquals(opened({ rows = { min = 3, max = 70 } }), "rows=3, rows=4, rows=16, rows=64, rows=70")
  t.assertEquals(opened({ rows = 7, kind = { "a", "b" } }), "rows=7, kind=b rows=7")
  local families, fixed = ks.families(ks.open({ module, "examples/scale" }, { shape = { kind = { "a", "b" } } }))
  t.assertEquals({ #families, #families[2], fixed[1].name }, { 2, 3, "scale" })
  t.assertEquals(util.plain(families[1][2].ranges), { rows = { min = 2, max = 100, step = 1, sizes = { 2, 10, 100 } } })
  local run = t.compile(module, nil, "--shape", "rows=4096,512", "--shape=cols=8..32/8")
  t.assertEquals(shapes_of(run.report.kernels),
    { "cols=8 kind=a rows=512", "cols=8 kind=a rows=4096", "cols=32 kind=a rows=512", "cols=32 kind=a rows=4096" })
end)

t.test("every recipe takes --shape, a user's too, and a recording keeps the shapes that it names", function()
  local module = t.pauses("{ 1, 2 }", "c.N + s.rows", "{ rows = 5 }")
  local own = t.folder({ ["r.lua"] = files.read("docs/lua.md"):match("```lua\n(.-)```") }) .. "/r.lua"
  local run
  for _, recipe in ipairs({ "bench_kernels", "bandwidth", "tune", "coordinate_descent", "sweep_configs", own }) do
    run = t.recipe(recipe, { module, "--shape", "rows=7,11" }, t.standin())
    t.assertEquals(shapes_of(run.report.kernels), { "rows=7", "rows=11" }, recipe)
    if recipe ~= own then t.contains(run.stdout, "rows=7", "rows=11") end
  end
  t.assertEquals(shapes_of(t.sweep(run.path, nil, "--shape=rows=11,12").report.kernels), { "rows=11" })
  t.contains(t.sweep(run.path, nil, "--shape=rows=12").stderr, "nothing was recorded at")
  t.contains(t.repl("kernel", { module, "--shape=rows=9" }).stdout, "rows=9")
end)

t.test("a mistake in a shape is named", function()
  local module = t.pauses("{ 1 }", "1", "{ rows = 5 }")
  for text, cause in pairs({ ["row=4"] = "no kernel has a size 'row' that can be set; there are rows=5",
    ["rows"] = "as in rows=512,4096", ["rows=1,"] = "as in rows", ["rows=4,cols=8"] = "one name",
    ["rows=9..2"] = "from 9 down to 2", ["rows=0..2"] = "from 1", ["rows=2..8,9"] = "the hint 9",
    ["rows=8,12/8"] = "no multiple", ["rows=many"] = "is a number, and cannot be 'many'" }) do
    local run = t.compile(module, nil, "--shape", text)
    t.contains(run.stderr, cause)
    t.assertEquals(run.code, 2)
  end
  local run = t.compile(t.pauses("{ 1 }", "1", "{ rows = { min = 1, most = 9 } }"))
  t.assertStrContains(run.stderr, "module%.lua:%d+: the shape's rows has the key 'most'", true)
end)

t.device_test("hints finds the crossovers, once; the JSON and the C return them", function(base)
  local env = t.fresh(base)
  local module = t.pauses("{ 1, 2, 3 }", LINES, "{ rows = { min = 1, max = 2048, hints = { 500 } } }")
  local run = profile(module, env, "--dynamic=hints")
  local paths = run.kernel.dispatch
  t.assertEquals({ #run.report.kernels, t.each(t.each(paths, "config"), "N") }, { 3, { 1, 2, 3 } })
  t.assertAlmostEquals(paths[1].ranges.rows.max, 200, 12)
  t.assertAlmostEquals(paths[2].ranges.rows.max, 1066, 60)
  t.contains(run.stderr, "s describing", "s compiling", "s measuring")
  local exported = json.decode(t.export(run.path, "p.json").text)
  t.assertEquals({ exported.version, #exported.kernels, exported.kernels[1].dispatch }, { 1, 1, paths })
  local edge = paths[2].ranges.rows.min
  local calls = util.map({ 1, edge - 1, edge, 2048 }, function(rows)
    return ("pause_for_dispatch(%d)->N"):format(rows)
  end)
  t.assertEquals(t.printed_by(t.export(run.path, "p.h").text, "#define ADD(i, n) + n", ('"%s", %s, %s'):format(
    ("%d "):rep(7), table.concat(calls, ", "), "pause_for_index(0), !pause_for_dispatch(2049), 0 PAUSE_FOR_CONFIGS(ADD)"
  )), "1 1 2 3 -1 1 6 ")
  local again = profile(module, env, "--dynamic=hints")
  t.assertEquals({ again.report.measured, again.kernel.dispatch }, { 0, paths })
end)

t.device_test("max and min tune at one end, and use another config if the pick fails at the other", function(env)
  local module = t.pauses("{ 1, 2, 3 }", LINES, "{ rows = { min = 1, max = 2048 } }")
  local most, least = profile(module, env), profile(module, env, "--dynamic=min")
  t.assertEquals({ rows_of(most), shapes_of(most.report.kernels) }, { { "rows=1..2048 N=3" }, { "rows=2048" } })
  t.assertEquals({ rows_of(least), shapes_of(least.report.kernels) }, { { "rows=1..2048 N=1" }, { "rows=1" } })
  local run = profile(sized("{ n = { 64, 4096 } }", "c.N == 2 and s.n < 1000 and 3 or 0"), env)
  t.assertEquals({ run.kernel.best, rows_of(run) }, { { N = 2 }, { "n=64..4096 N=1" } })
  t.contains(run.stderr, "N=1 takes the place of N=2: at n=64, wrong_result")
  run = profile(sized("{ n = { 64, 4096 } }", "s.n < 1000 and 6 or 0"), env)
  t.assertEquals({ run.code, run.kernel.dispatch }, { 1 })
  t.contains(run.stdout, "no dispatch table")
end)

t.test("a table never gives a config a size where it is wrong or not valid", function()
  local function table_for(shape, mode, valid)
    local rule = valid and ("valid = function(c, s) return c.N == 1 or %s end"):format(valid)
    return rows_of(profile(sized(shape, mode, rule), t.standin(), "--dynamic=hints"))
  end
  t.assertEquals(table_for("{ n = { 64, 4096 } }", 0, "s.n >= 777"), { "n=64..776 N=1", "n=777..4096 N=2" })
  t.assertEquals(table_for("{ n = { 64, 4096 } }", "c.N == 2 and s.n > 333 and 3 or 0"),
    { "n=64..333 N=2", "n=334..4096 N=1" })
  t.assertEquals(table_for("{ n = { 64, 4096 } }", 0, "s.n % 8 == 0"), { "n=64..64 N=2", "n=65..4096 N=1" })
  t.assertEquals(table_for("{ n = { min = 64, max = 4096, step = 8 } }", 0, "s.n % 8 == 0"), { "n=64..4096/8 N=2" })
end)

t.test("two sizes that vary are covered without a gap or an overlap", function()
  local module = t.pauses("{ 1, 2 }", "({ 10 * s.rows * s.cols, 205 })[c.N]",
    "{ rows = { 1, 8, 32 }, cols = { 1, 4 } }")
  local run = profile(module, t.standin(), "--dynamic=hints", "--resolution=0")
  t.assertEquals(rows_of(run), { "cols=1..1 rows=1..20 N=1", "cols=1..1 rows=21..32 N=2", "cols=2..4 rows=1..5 N=1",
    "cols=2..4 rows=6..32 N=2" })
  local header = t.export(run.path, "p.h").text
  t.assertEquals(t.printed_by(header, "", '"%d %d", pause_for_index(1, 6), pause_for_index(3, 6)'), "0 1")
end)

t.test("names and values stay text in a dispatch function", function()
  local text = '"*/ #error é"'
  local config = { int = 1 << 40, index = 0.5, ["a b"] = text, T = "float", B = true }
  local ranges = { class = { min = 2, max = 8, step = 2 }, ["x)\n#error"] = { min = 1, max = 1 } }
  local kernel = { { 1, config = config }, default = config, name = "k */\n#error", shape = { class = 2 },
    dispatch = { { ranges = ranges, config = config } } }
  local header = t.export(t.results(kernel, util.merge(kernel, { key = "other" })), "p.h").text
  local call = "k_error_dispatch(4, 1)->"
  t.assertEquals(t.printed_by(header, "", ('"%%s %%s %%lld %%g %%d", @a_b, @T, @int_, @index_, k_error_2_index(3, 1)')
    :format():gsub("@", call)), text .. " float 1099511627776 0.5 -1")
end)

t.test_once("Inductor's symbols are set by name, in the kernels that depend on them", function()
  local plain = ks.open(SYMBOLIC)
  t.assertEquals(t.each(t.each(plain, "meta"), "symbols"), { "s27=501 s77=300", "s27=501 s77=300", "s17=77" })
  local kernels = ks.open(SYMBOLIC, { shape = { s77 = { 10, 1000 } } })
  t.assertEquals(t.each(t.each(kernels, "shape"), "xnumel"), { 10, 1000, 5000, 500000, 77 })
  t.assertEquals({ kernels[4].bytes_written, kernels[4].default, kernels[4].key },
    { 500000 * 4, plain[2].default, plain[2].key })
  local resized = kernels[3]:at({ s27 = 21 })
  t.assertEquals({ resized.shape.xnumel, resized.bytes_read }, { 200, (200 + 2 * 10) * 4 })
  t.assertEquals(plain[2]:at({ s77 = 300 }).bytes, plain[2].bytes)
  t.contains(plain[2]:at({ s77 = 1 << 23 }).unsupported, "32 bits")
  t.fails("xnumel follows from s17", plain[3].at, plain[3], { xnumel = 5 })
  t.fails("there are s17=77 s27=501 s77=300", ks.open, SYMBOLIC, { shape = { rows = 4 } })
  local unasserted = files.read(SYMBOLIC):gsub("\n +assert_size_stride%(arg4_1[^\n]*", "")
  local path = t.folder({ ["m.py"] = unasserted }) .. "/m.py"
  t.contains(ks.open(path, { shape = { s17 = 999 } })[3].unsupported, "layout")
end)

t.gpu_test("Inductor's kernels run and are tuned at other sizes than they were compiled with", function(env)
  for module, shape in pairs({ [SYMBOLIC] = "s27=33,4001", [t.shared("inductor/dynamic")] = "s77=512,8192" }) do
    local run = t.recipe("profile_graph", { module, "--shape", shape, "--dynamic=hints", "--budget=8" }, env)
    t.contains(run.stdout, "5 kernels", "(0 failed)")
    local small, large = table.unpack(run.report.kernels, 4, 5)
    t.assertTrue(run.code == 0 and small.dispatch ~= nil and small.finish.pick_us < large.finish.pick_us, run.stderr)
    t.assertEquals(t.printed_by(t.export(run.path, "p.h").text, "", ('"%%d", !%s_dispatch(600)'):format(
      small.name:gsub("_+", "_"))), "0")
  end
end)
