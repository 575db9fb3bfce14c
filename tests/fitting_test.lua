local files = require("kscript.base.files")
local screen = require("screen")
local t = require("support")
local util = require("kscript.base.util")

local LONG = "triton_red_fused__scaled_dot_product_cudnn_attention__to_copy_add_mul_neg_permute_stack_unbind_view_"
local MESSAGE = "the output differs from the reference at 4093 of its 4096 elements, and the first of them is y[3], "
  .. "which is 1.5 where 2.5 was expected"

local function config(xblock, warps)
  return { R0_BLOCK = 2048, XBLOCK = xblock, num_warps = warps }
end

--- A kernel with a name and a key as long as Inductor's, whose second config takes `other_us`.
local function fused(number, calls, default_us, other_us)
  return { name = LONG .. number, key = ("c%d"):format(number) .. ("x"):rep(50), calls = calls, bytes = 1e7,
    default = config(512, 8), shape = { r0_numel = 3072, xnumel = 4096 * number },
    notes = { number == 1 and ("a note that is much too long for one line; "):rep(5) .. "its end" or nil },
    { default_us, config = config(512, 8) }, { other_us, config = config(1024, 8) } }
end

--- Kernel 2 saves the most time, though kernel 1 has the best speed-up. Kernels 3 and 4 keep their default.
local function model(...)
  return t.results(fused(1, 1, 10, 5), fused(2, 10, 20, 18), fused(3, 1, 30, 40), fused(4, 2, 7, 9), ...)
end

local function script(code)
  return t.folder({ ["script.lua"] = 'local ks = require("kscript")\n' .. code }) .. "/script.lua"
end

local function shown(width, code, environment)
  local run = screen.fitting(width, { script(code) }, environment)
  t.assertEquals(run.code, 0, run.text)
  return run
end

local function unwrapped(text)
  return (text:gsub("\n +", " "))
end

local function matches(text, pattern)
  t.assertNotNil(text:find(pattern), ("no %q in:\n%s"):format(pattern, text))
end

t.test("no line of a recipe is wider than the terminal", function()
  local path = model()
  for _, width in ipairs({ 40, 80, 100, 160 }) do
    local commands = { { "bandwidth", path }, { "bench_kernels", path }, { "sweep_configs", path },
      { "kernel_metadata", path }, { "compare", path, path }, { "cache" }, { "tune", path },
      { "coordinate_descent", path } }
    for _, args in ipairs(commands) do
      local run = screen.fitting(width, args)
      t.assertEquals(run.code, 0, run.text)
      t.assertNotNil(run.lines[1])
    end
  end
end)

t.test_once("tune and bandwidth on FLUX's recordings fit 100 columns", function()
  local recordings = files.list(t.shared("recorded/flux"))
  for _, recipe in ipairs({ "tune", "bandwidth" }) do
    local run = screen.fitting(100, { recipe, table.unpack(recordings) })
    t.assertEquals(run.code, 0, run.text)
    t.contains(run.text, "gelu_view_16", "28 kernels")
  end
end)

t.test("verdicts lead with the time saved, show what a pick changed, and fold the kept defaults", function()
  local run = screen.fitting(100, { "tune", model() })
  matches(run.lines[1], "^name +speed%-up +default us +pick us .* pick")
  matches(run.lines[2], "^scaled_dot_pro%S*%.%._2 +1%.111x +20%.00 +18%.00 .* XBLOCK 512>1024")
  matches(run.lines[3], "^scaled_dot_pro%S*%.%._1 +2%.000x")
  t.assertEquals(run.lines[4], "2 kernels keep their default: 44.00 us, weighted by calls")
  matches(run.text, "\nleft out: [^\n]*shape; a pipe or %-%-csv has it all\n")
  t.assertNotStrContains(run.text, "R0_BLOCK")
  matches(unwrapped(run.text), "\nnote: scaled_dot_pro%S*_1: a note that [^\n]*its end\n")
  local exported = screen.run(100, { "export", model(), "--out", t.folder() .. "/p.json" })
  matches(exported.lines[1], "^name +speed%-up")
end)

t.test("a pipe gets every row and field, whatever COLUMNS says", function()
  local path = model()
  local piped = t.run({ "tune", path }, { COLUMNS = 40 }).stdout
  t.assertEquals(piped, t.run({ "tune", path }).stdout)
  for number = 1, 4 do
    matches(piped, ("\nc%dx+ [^\n]* R0_BLOCK=2048 XBLOCK=512 num_warps=8 [^\n]* %s%d\n"):format(number, LONG, number))
  end
  t.contains(piped, "\nnote: c1xxxxxxxx: a note", "; its end\n")
  t.assertNil(piped:find("\27") or piped:find("left out"))
  local whole = screen.run(40, { "-e", 'print(ks.table({ { name = ("n"):rep(50) } }, { "name" }, { whole = true }))' })
  t.assertEquals(whole.raw, "name\n" .. ("n"):rep(50) .. "\n")
end)

t.test("a kernel that failed comes first, in red, and is never folded", function()
  local run = screen.fitting(100, { "tune", model(fused(5, 1, false, false)) })
  matches(run.lines[2], "^scaled_dot%S*_5 .* failed")
  t.contains(run.raw, "\27[31mfailed\27[0m", "\27[31m(2 failed)\27[0m")
  t.contains(run.text, "2 kernels keep their default")
end)

local function sweep()
  local kernel = { default = config(4, 8) }
  for i, time_us in ipairs({ 10, 10.05, 10.1, 10.12, 10.15, 20, false }) do
    kernel[i] = { time_us, config = config(i, 8), message = not time_us and MESSAGE or nil }
  end
  return t.results(kernel)
end

t.test("a sweep shows the params that vary, and folds ties but not the best, the default or a failure", function()
  local run = screen.fitting(80, { "sweep_configs", sweep() })
  matches(run.lines[3], "^XBLOCK=1 +best +10%.00")
  t.assertEquals(run.lines[4], "3 configs tie with the best, at 10.05 to 10.15 us; --all shows them")
  matches(run.lines[5], "^XBLOCK=4 +tie, default +10%.12")
  matches(run.lines[6], "^XBLOCK=6 +20%.00")
  matches(run.lines[7], "^XBLOCK=7 +crash %(1%)$")
  t.contains(run.text, "\nevery config has R0_BLOCK=2048 num_warps=8\n")
  matches(screen.fitting(80, { "sweep_configs", sweep(), "--all" }).lines[4], "^XBLOCK=2 +tie ")
end)

t.test("a failure's message is in its row if it fits, and else under the table", function()
  t.contains(screen.fitting(250, { "sweep_configs", sweep() }).lines[7], "crash: " .. MESSAGE)
  for _, width in ipairs({ 20, 40, 100 }) do
    t.contains(unwrapped(screen.run(width, { "sweep_configs", sweep() }).text), "\n(1) " .. MESSAGE .. "\n")
  end
  local broken = t.results({ { false, message = MESSAGE } })
  t.contains(unwrapped(screen.fitting(60, { "compare", t.results({ { 1 } }), broken }).text), MESSAGE)
end)

t.device_test("colour marks slow kernels, unless NO_COLOR or TERM=dumb turns it off", function(env)
  local args = { "bandwidth", t.module(t.twice({ t.RIGHT })), "--min-us", "0", "--min-gbps", "1e9" }
  t.contains(screen.fitting(100, args, env).raw, "\27[33mSLOW\27[0m  \27[33mtwice\27[0m")
  for _, setting in ipairs({ { NO_COLOR = 1 }, { TERM = "dumb" } }) do
    local run = screen.fitting(60, args, util.merge(env, setting))
    t.contains(run.text, "SLOW  twice")
    t.assertNil(run.raw:find("\27%[%d*m"))
  end
end)

t.test("columns are left out by priority, and one line names them", function()
  local code = [[
    local row = { a = ("a"):rep(20), b = ("b"):rep(20), c = ("c"):rep(20), d = ("d"):rep(20) }
    local by_hand = { title = "d", priority = 60, value = function(r) return r.d end }
    print(ks.table({ row }, { ks.column("a", "a", nil, nil, 10), "b", ks.column("c", "c", nil, nil, 90), by_hand }))]]
  t.assertEquals(#shown(86, code).lines, 2)
  t.assertEquals(shown(85, code).lines[3], "left out: a; a pipe or --csv has it all")
  t.assertEquals(shown(50, code).lines[3], "left out: a, b; a pipe or --csv has it all")
end)

t.test("in a table without names, a first column of text stays", function()
  local code = [[
    local row = { category = "matmul", a = ("a"):rep(15), b = ("b"):rep(15) }
    print(ks.table({ row }, { "category", "a", "b" }))]]
  matches(shown(38, code).lines[1], "^category +a$")
end)

t.test("shortened names stay different, and rows of one name keep their shapes", function()
  local run = shown(40, [[
    local rows = {}
    for i, middle in ipairs({ "128x64_stages3", "128x64_stages4", "256x64_stages3", "64" }) do
      rows[i] = { name = "cutlass_tensorop_s16816gemm_f16_" .. middle .. "_with_a_long_epilogue_align8", time_us = 1 }
    end
    print(ks.table(rows, { "time_us", "name" }))]])
  local seen = {}
  for i = 2, 5 do
    seen[run.lines[i]:match("^cutlass%S+")] = true
  end
  t.assertEquals(#util.sorted_keys(seen), 4, run.text)
  run = shown(40, [[
    local function row(n)
      return { name = "k", time_us = n, gbps = n, note = ("x"):rep(18), shape = { m = 1, n = n } }
    end
    print(ks.table({ row(1), row(2) }, { "time_us", "note", "gbps", "shape", "name" }))]])
  matches(run.lines[3], "^k +2%.00 .* n=2$")
end)

t.test("a long config is wrapped in its cell, and loses nothing", function()
  local run = shown(50, [[
    local a, b = {}, {}
    for i = 1, 9 do a["PARAM_" .. i], b["PARAM_" .. i] = 1, 2 end
    print(ks.table({ { config = a, time_us = 1 }, { config = b, time_us = 2 } }, { "config", "time_us" }))]])
  for i = 1, 9 do
    t.contains(run.text, ("PARAM_%d=1"):format(i), ("PARAM_%d=2"):format(i))
  end
end)

t.test("widths count characters, no character is cut, and a cell cannot steer the terminal", function()
  local run = shown(30, [[
    print(ks.table({ { name = ("é"):rep(60), time_us = 1 }, { name = "\27[31m\u{9B}2J", time_us = 2 } },
      { "name", "time_us" }))
    print(ks.wrap(("é"):rep(70)))]], { NO_COLOR = 1 })
  t.assertEquals(util.map(run.lines, function(line) return utf8.len(line) end), { 30, 30, 30, 30, 30, 14 })
  t.assertNil(run.raw:find("\27") or run.raw:find("\u{9B}"))
end)

t.test("ks.wrap keeps newlines, hangs its indent, and does not count colours", function()
  local code = [[print(ks.wrap("one two \27[31mthree\27[0m four five six\n\n  seven eight nine ten eleven"))]]
  t.assertEquals(shown(23, code).lines,
    { "one two three four five", "  six", "", "  seven eight nine ten", "    eleven" })
  t.assertEquals(t.run({ script(code) }, { COLUMNS = 23 }).stdout,
    "one two \27[31mthree\27[0m four five six\n\n  seven eight nine ten eleven\n")
end)

t.test("COLUMNS wins over the window's width, unless it is no width", function()
  local function width(columns, window)
    return #screen.run(window, { "-e", 'print(ks.wrap(("x"):rep(200)))' }, { COLUMNS = columns }).lines[1]
  end
  t.assertEquals({ width(50, 90), width("wide", 90), width(0, 90), width(nil, 0) }, { 50, 90, 90, 80 })
end)

t.test("asking for the width leaves the descriptors as they were, and follows a resize", function()
  local run = screen.run(90, { script([[
    local function flags() return io.open("/proc/self/fdinfo/1"):read("a"):match("flags:%s*(%d+)") end
    local before = flags()
    local first = #ks.wrap(("x"):rep(200)):match("x+")
    os.execute("stty cols 70")
    print(flags() == before, first, #ks.wrap(("x"):rep(200)):match("x+"))]]) })
  t.assertEquals(run.lines, { "true\t90\t70" })
end)

t.test("messages are wrapped, but not the log that follows one", function()
  local source = "    " .. ("float x = y; "):rep(6)
  local run = screen.run(40, { script(([[
    ks.warn("%%s", ("word "):rep(11) .. "end")
    ks.fail("it does not compile:\n%s")]]):format(source)) })
  t.assertEquals(run.lines, { "kscript: warning: word word word word", "  word word word word word word word end",
    "kscript: it does not compile:", source })
end)

t.test("the progress line is cut to fit", function()
  local run = shown(20, 'require("kscript.base.log").status("100 of 2000 configs, about 30 s left") ks.log("done")')
  t.assertEquals({ run.progress[#run.progress], run.lines }, { "100 of 2000 confi..", { "kscript: done" } })
end)

t.test("a bad priority, colour, fold or option is an error", function()
  local ks = require("kscript")
  t.fails("priority must be a number", ks.table, {}, { ks.column("a", "a", nil, nil, "high") })
  t.fails("colour must be a function", ks.table, {}, { { title = "a", value = tostring, colour = "red" } })
  t.fails("fold must be false, or", ks.table, {}, { "a" }, { fold = true })
  t.fails("hole", ks.table, {}, { "a" }, { hole = true })
  t.fails("ks.wrap takes a string", ks.wrap, nil)
  local code = 'print(ks.table({ 1 }, { { title = "a", value = tostring, colour = function() return "pink" end } }))'
  t.contains(unwrapped(screen.run(200, { script(code) }).text), "must be red, yellow, green or nil, not pink")
end)
