local files = require("kscript.base.files")
local ks = require("kscript")
local t = require("support")
local util = require("kscript.base.util")

local function recorded(name, time_us, fields)
  return util.merge({ { time_us }, name = name, bytes = 4e6, floor = { time_us = 8 } }, fields)
end

local function launched_by(...)
  return util.map({ ... }, function(pair)
    return { path = "/" .. pair[1], name = pair[1], calls = pair[2] }
  end)
end

local RESULTS = t.results(
  recorded("near", 10, { calls = 3, modules = launched_by({ "forward", 1 }, { "backward", 2 }) }),
  recorded("far", 40, { modules = launched_by({ "backward", 1 }) }),
  recorded("tiny", 2, { floor = { time_us = 1 }, modules = launched_by({ "forward", 1 }) }),
  recorded("matmul", 20, { flops = 1e9, ceiling = { time_us = 18 }, modules = launched_by({ "forward", 1 }) }),
  recorded("beats", 7, { modules = launched_by({ "forward", 1 }) })
)

local function field(rows, name)
  return util.map(rows, function(row)
    return row[name]
  end)
end

t.test("kernels come heaviest first, each with what reaching its limit would save", function()
  local run = t.recipe("bandwidth", { RESULTS })
  local rows = run.report.rows
  t.assertEquals(field(rows, "kernel"), { "far", "near", "matmul", "beats", "tiny" })
  t.assertEquals(field(rows, "saving_us"), { 32, 6, 2, 0, 1 })
  t.assertEquals(field(rows, "flagged"), { true, false, false, false, false })
  t.assertAlmostEquals(rows[2].share, 30 / 99, 1e-9)
  t.assertEquals(field(run.report.modules, "time_us"), { 39, 60 })
  t.assertEquals(field(run.report.modules, "saving_us"), { 5, 36 })
  t.assertStrContains(run.stdout, "\nall +5 +7 +99.00", true)
  t.contains(run.stdout, "RECORDING")
  t.assertEquals(run.code, 0)
end)

t.test("Inductor's fixed rule, and --fail", function()
  local function flagged(...)
    local run = t.recipe("bandwidth", { RESULTS, "--fail", ... })
    return { run.code, field(util.filter(run.report.rows, function(row)
      return row.flagged
    end), "kernel") }
  end
  t.assertEquals(flagged("--min-us", 12, "--min-gbps", 650), { 1, { "far", "matmul" } })
  t.assertEquals(flagged("--min-share", 0.85), { 1, { "far", "near" } })
  t.assertEquals(flagged("--min-share", 0.1), { 0, {} })
  t.contains(t.run({ "bandwidth", RESULTS, "--min-share", 75 }).stderr, "a share from 0 to 1")
end)

t.test("the CSV has a row for each kernel, in which names stay text", function()
  local path = t.folder() .. "/b.csv"
  t.run({ "bandwidth", t.results(recorded("=1+1", 10), recorded('a"b,c', 5)), "--csv", path })
  t.assertStrMatches(files.read(path), "kernel,key,[^\n]*\n'=1%+1,[^\n]*\n\"a\"\"b,c\",[^\n]*\n")
end)

t.test("with no floor, no time or no code, a kernel is still listed", function()
  local run = t.recipe("bandwidth", { "examples/reduction/recording.json", "tests/inductor/kinds/data_dependent.py",
    "--compile-only", "--arch", "sm_90" })
  t.assertEquals({ run.code, #run.report.rows, run.report.rows[1].floor_us }, { 0, 6 })
  t.contains(run.stdout, "not run: the layout")
end)

t.device_test("a floor and a ceiling are measured, saved and replayed, and are not among the kernels", function(env)
  local module = t.module({ t.twice({ t.RIGHT }, "flops = 1e6"), t.twice({ t.ALSO_RIGHT }) })
  local path = t.folder() .. "/r.json"
  local run = t.read_report(t.run({ "bandwidth", module, "--json", path, "--bitwise" }, env), path)
  local first, second = table.unpack(run.report.kernels)
  t.assertEquals({ run.code, #run.report.kernels, first.ceiling.unit, second.ceiling }, { 0, 2, "f32" })
  t.assertEquals(first.floor, second.floor)
  t.assertAlmostEquals(first.floor.gbps * first.floor.time_us * 1e3, 2 * 4 * 4096, 1e-3)
  t.assertAlmostEquals(first.ceiling.tflops * first.ceiling.time_us, 1, 1e-9)
  t.assertEquals(t.recipe("bandwidth", { path }).report.rows, run.report.rows)
end)

t.gpu_test("the stream writes all its bytes, and each one that it reads counts", function()
  t.lua([[
    for _, sizes in ipairs({ { 4000, 4000 }, { 1000016, 70000 }, { 48, 3000000 }, { 0, 160 } }) do
      local stream = require("kscript.runner.roofline_kernels").stream(sizes[1], sizes[2])
      for _, config in ipairs(stream.candidates) do
        local args <close> = stream:arguments()
        args[1]:fill(0)
        stream:call(args, config)
        t.assertEquals(args[2]:bytes():sub(1, sizes[2]), ("\0"):rep(sizes[2]))
        for _, place in ipairs(sizes[1] > 0 and { 0, sizes[1] // 16, sizes[1] // 8 - 1 } or {}) do
          args[1]:fill(0):set(place, 0x5eed)
          args[2]:fill(0)
          stream:call(args, config)
          t.assertEquals(args[2]:get(sizes[2] // 8 + place % 2), 0x5eed)
        end
      end
    end
  ]])
end)

t.test("the kernel of each ceiling compiles without spills, and a matmul's keeps its tiles in shared memory", function()
  local roofline_kernels = require("kscript.runner.roofline_kernels")
  local runner <close> = ks.runner({ compile_only = true, arch = "sm_90" })
  for _, unit in ipairs({ "f64", "f32", "tf32", "bf16", "f8e4m3", "i8" }) do
    local kernel = roofline_kernels.arithmetic(unit, 4)
    local r = runner:measure(kernel, { kernel.default })[1]
    t.assertEquals(r.status, "compiled", r.message)
    t.assertEquals({ unit, r.shared > 0, r.spills }, { unit, not unit:find("^f%d%d$"), 0 })
  end
end)

t.gpu_test("a matmul template is held against the tensor cores", function()
  t.need_sm_90("the recorded kernels")
  local run = t.recipe("bandwidth", { "tests/inductor/kinds/matmul.py" })
  t.assertEquals({ run.kernel.ceiling.unit, run.report.rows[1].ceiling_us }, { "bf16", run.kernel.ceiling.time_us })
end)

t.test("the metadata has Inductor's columns and the fused operators, with no GPU", function()
  local path = t.folder() .. "/m.csv"
  local run = t.run({ "kernel_metadata", "tests/inductor/cache", "tests/inductor/kinds/symbolic.py", "--csv", path })
  t.assertEquals({ run.code, run.stderr }, { 0, "" })
  local lines = {}
  for line in io.lines(path) do
    table.insert(lines, line)
  end
  t.assertEquals(lines[1], "kernel_name,kernel_path,kernel_category,size_hints,reduction_hint,line_of_code,num_load,"
    .. "num_store,num_for_loop,num_atomic_add,num_args,xnumel,ynumel,rnumel,kernel_args_num_gb,operators")
  t.assertTrue(#lines == 9 and files.is_file(lines[3]:match(",([^,]*/k6/[^,]*%.py),")))
  t.contains(lines[3], ",pointwise,{'x': 131072},,10,1,1,0,0,3,131072,,,0.000524288,aten.relu")
  t.contains(lines[7], ",reduction,\"{'x': 512, 'r0_': 512}\",INNER,37,2,2,2,0,8,300,,500,0.0006024,aten.slice ")
end)

t.device_test("a recipe takes a kernel's arguments and calls it as often as it likes", function(env)
  t.lua(([[
    local doubling, other = table.unpack(ks.open(%q))
    local args <close> = doubling:arguments()
    local first = args[1]:get(7)
    for _ = 1, 3 do doubling:call(args) end
    t.assertEquals({ args[1]:get(7), args[1].role, args[2] }, { 8 * first, "inout", 100 })
    args:reset()
    t.assertEquals(args[1]:get(7), first)
    t.assertStrContains(tostring(select(2, pcall(other.call, other, args))), "arguments of double_in_place")
    t.assertStrContains(tostring(select(2, pcall(doubling.call, doubling, args, { N = 1 }))), "not in the space")
    args:close()
    t.assertStrContains(tostring(select(2, pcall(doubling.call, doubling, args))), "not yet closed")
  ]]):format(t.module({ [[name = "double_in_place",
    args = function() return { ks.inout("f32", { 100 }, { fill = { 0.1, 0.2 } }), ks.i32(100) } end,
    launch = function() return { grid = 1, block = 128 } end]], t.twice({ t.RIGHT }) })), env)
  t.fails("holds no code", ks.open(RESULTS)[1].arguments, ks.open(RESULTS)[1])
end)
