local complete = require("kscript.repl.complete")
local files = require("kscript.base.files")
local ks = require("kscript")
local t = require("support")
local Terminal = require("terminal")
local util = require("kscript.base.util")
local uv = require("luv")

local NO_GPU = { "--compile-only", "--arch", "sm_90" }
local LAUNCH = 'k = ks.compile(io.open("tests/modules/cases.cu"):read("a")):kernel("twice"); '
  .. 'x = ks.buffer("f32", { 8 });'
local function launch(mode)
  return ("k:launch({ grid = 1, block = 8, args = { x, x, ks.i32(8), ks.i32(%d) } })"):format(mode)
end

t.test("piped lines are run and printed, with no prompt; an error costs its line, and sets the exit code", function()
  local run = t.repl('1 + 1\nlocal a <const> = 5\nb = a * 2;\nb\n_ + 1\nfor i = 1, 2 do\n print(i)\nend\n1 +\n2\n'
    .. 'error("first")\nx = = 1\nc, d = 1, 2\n{ c, d, e = { f = "g" } }\nlocal function f() return 7 end\nf()')
  t.assertEquals(run.stdout, '2\n5\n10\n11\n1\n2\n3\n{ 1, 2, e = { f = "g" } }\n7\n')
  t.assertEquals({ run.stderr, run.code }, { "kscript: first\nkscript: unexpected symbol near '='\n", 2 })
  t.assertEquals(t.repl("1\nquit()\n2\n"), { stdout = "1\n", stderr = "", code = 0 })
  t.assertEquals(t.run({}), { stdout = "", stderr = "", code = 0 })
  t.contains(t.repl("if true then\n").stderr, "'end' expected")
  t.assertEquals(t.repl("\xEF\xBB\xBFx = {\r\n1 }\r\n").stdout, "{ 1 }\n")
end)

t.test("tables that are huge, deep or circular print briefly, and binary data does not reach the terminal", function()
  local run = t.repl('a = {}; a.a = a;\na\nks.range(1, 100000)\n"\\0\\27"\n"\\27[2J"\n'
    .. 'ks.array("i32", { 99, 99 }, { fill = math.max })')
  t.contains(run.stdout, "{ a = { a = { a = { ... } } } }", "... and 99960 more", "(2 bytes of binary data)",
    "i32 array [99 x 99]")
  t.assertStrContains(run.stdout, "\n +0 +1 +2 +%.%.%. +96 +97 +98\n", true)
  t.assertTrue(#run.stdout < 2000 and not run.stdout:find("\27"))
end)

t.test("help lists the commands, and describes functions, objects and names", function()
  local run = t.repl('help()\nhelp(time)\nhelp(ks.compile)\nhelp(kernel)\n'
    .. 'help(kernel.space.sample)\nhelp("buffer")\nhelp("sweeep")',
    { "examples/scale" })
  t.contains(run.stdout, "\nreload()  ", "time(a, { VEC = 4 })", "ks.compile(source, options)\n  Compiles",
    "kernel:at(shape)",
    "space:sample(count, seed, tries)\n", "buffer:download()")
  t.contains(run.stderr, "did you mean 'sweep'?")
end)

t.test("source, PTX and SASS need no GPU, follow the config, and show only what is launched", function()
  local function shown(line, module)
    local run = t.repl(line, { module, table.unpack(NO_GPU) })
    t.assertEquals(run.stderr, "")
    return run.stdout
  end
  t.contains(shown("source()", "tests/modules/rmsnorm"), files.read("tests/modules/rmsnorm/rmsnorm.cu"))
  t.contains(shown("ptx({ VEC = 8 })", "tests/modules/rmsnorm"), ".entry rmsnorm", ".v4.")
  t.assertNotStrContains(shown("sass()", "tests/modules/rmsnorm"), "LDG.E.128")
  t.contains(shown("sass({ VEC = 8 })", "tests/modules/rmsnorm"), "LDG.E.128")
  t.assertNotStrContains(shown("sass()", t.module(t.twice({ t.RIGHT }))), "every_byte")
  t.contains(shown('pick("relu_1")\nsource()\nptx({ num_warps = 2 })\nsass()', "tests/inductor/cache"),
    "def triton_poi_fused_relu_1", ".reqntid 64", ".text.triton_poi_fused_relu_1", "EXIT")
  t.contains(shown('sass(ks.compile("__global__ void f() {}", { arch = "sm_90" }))', "examples/scale"), "_Z1fv:")
end)

t.test("commands say what they lack", function()
  t.contains(t.repl("time()").stderr, "no module is open")
  t.assertEquals(t.repl("1", { "absent" }).code, 2)
  local run = t.repl('pick(9)\npick("poi")\ntime({ XBLCK = 1 })\ntime(3)\noutput()\ncompare(1)\nkernel = 4;\nsource()',
    { "tests/inductor/cache", table.unpack(NO_GPU) })
  t.contains(run.stderr, "no kernel '9' among the 5", "fits 2 kernels", "did you mean 'XBLOCK'", "not a number",
    "runs nothing",
    "two results", "pick(1) sets it")
  run = t.repl("time()\nsass()", { "examples/reduction/recording.json" })
  t.contains(run.stdout .. run.stderr, "recorded  ok", "holds no code")
end)

t.test("an edit is warned of until it is reloaded, and a module that breaks can be mended", function()
  local folder = t.folder({ ["module.lua"] = files.read("examples/scale/module.lua"),
    ["scale.cu"] = files.read("examples/scale/scale.cu") }, "it's $(here)")
  local function write(name, text)
    return ("ks.write(%q, %s)\n"):format(folder .. "/" .. name, text)
  end
  local run = t.repl("good = source();\n" .. write("scale.cu", 'good .. "#error no"') .. "time()\nreload();\ntime()\n"
    .. write("scale.cu", "good") .. "edit();\nptx():match('0f40400000')\n" .. write("module.lua", '"return {"')
      .. "reload()\ntime()",
    { folder, table.unpack(NO_GPU) }, { VISUAL = "sed -i 's/a \\* x/3 * x/'" })
  t.assertStrContains(run.stdout, "compiled\n[^\n]*compile_error[^\n]*\n0f40400000\n[^\n]*compiled\n$", true)
  t.assertEquals(select(2, run.stderr:gsub("has changed since it was read", "")), 1)
  t.contains(run.stderr, "module.lua:1:")
end)

t.device_test("each fault in a module's kernel costs one line, and a wrong output can be looked at", function(env)
  local module = t.module(t.twice({ t.RIGHT, t.TRAP, t.HANG, t.FIRST_HALF }))
  local run = t.repl([[
    time({ MODE = 1 }).status, time({ MODE = 2 }).status, time({ MODE = 4 }).status, time().status
    output({ MODE = 1 })
    half, whole = output({ MODE = 4 }), output()
    args = kernel:arguments();
    whole:get(7) == 2 * args[2]:get(7), half:get(7) == whole:get(7), half:get(4000) ~= half:get(4000)
    #sweep(), #runner:report().kernels]], { module, "--timeout", "2" }, env)
  t.contains(run.stdout, "\ncrash\ttimeout\twrong_result\tok\ntrue\ttrue\ttrue\n4\t1\n")
  t.assertStrContains(run.stderr, "\nkscript: twice with MODE=1: crash: [^\n]*\n", true)
end)

t.device_test("outputs come from the inputs that were checked, even when the default is wrong", function(env)
  local module = t.module([[name = "root", launch = function() return { grid = 1, block = 64 } end,
    args = function()
      return { ks.output("f32", { 64 }), ks.input("f32", { 64 }), ks.i32(64), ks.i32(-1), ks.i32(0) }
    end]])
  t.contains(t.repl("math.min(table.unpack(output():list())) >= 0.5", { module }, env).stdout, "\ntrue\n")
  t.contains(t.repl("output()", { t.module(t.twice({ t.FIRST_HALF })) }, env).stdout, "f32 array [4096]", "nan")
end)

t.device_test("compare times both again, each with the module that it came from", function(env)
  local module = t.pauses("{ 1, 2 }", "c.N * 200")
  local path = module .. "/module.lua"
  local run = t.repl(('a = time();\ncompare(a, { N = 2 })\nks.write(%q, (io.open(%q):read("a"):gsub("200", "50")))\n'
    .. "reload();\ncompare(a, time())"):format(path, path), { module }, env)
  t.assertAlmostEquals(tonumber(run.stdout:match("the first is (%S+)x as fast")), 2, 0.2)
  t.assertAlmostEquals(tonumber(run.stdout:match("the second is (%S+)x as fast")), 4, 0.4)
end)

t.device_test("a pipe is told of a fault through the direct API, and restart() loses none of its lines", function(env)
  local run = t.repl(table.concat({ LAUNCH, launch(t.TRAP), "x:get(0)", "restart()", "x", LAUNCH, launch(t.RIGHT),
    "x:get(0)" }, "\n"),
    {}, env)
  t.assertStrContains(run.stderr, "^kscript: CUDA is lost to this process: [^\n]*\nkscript: restart%(%) brings it back",
    true)
  t.assertEquals(run.stdout, "nil\n0.0\n")
end)

t.test("completion finds names, fields, methods, params and paths, and calls nothing", function()
  local kernels = ks.open("examples/scale")
  local globals = { ks = ks, kernel = kernels[1], kernels = kernels, boom = error, text = "" }
  local folder = t.folder({ ["é1"] = "", ["è2"] = "", ["sub/x"] = "" })
  local cases = { ["bo"] = "om", ["ks.free"] = "_memory", ["x = kernels[1].space:nei"] = "ghbours",
    ["kernel.cand"] = "idates",
    ["kernel:sou"] = "rce", ["time({ THR"] = "EADS", ["text:upp"] = "er", ["'a' ..bo"] = "om", ["do\n "] = "  ",
    ['open("' .. folder .. "/s"] = "ub/", ["kernel.default.IT"] = "EMS", ["THR"] = false, ["boom().x"] = false,
    ["no.such.x"] = false }
  for typed, inserted in pairs(cases) do
    t.assertEquals(complete(typed, globals) or false, inserted, typed)
  end
  t.assertEquals({ complete("ks.comp", globals) }, { nil, "compare  compile" })
  files.remove_tree(folder .. "/sub")
  t.assertEquals({ complete('"' .. folder .. "/", globals) }, { nil, "è2  é1" })
end)

t.test("a terminal has editing, Tab, several lines, Ctrl-C, Ctrl-D, and a history that lasts", function()
  local environment = { XDG_STATE_HOME = t.folder() }
  do
    local terminal <close> = Terminal.start({}, environment)
    terminal:type("ks.cdi")
    terminal:press("Tab")
    t.assertEquals(terminal:enter("(7, 2)"), "4")
    terminal:type("ks.comp")
    terminal:press("Tab")
    terminal:wait("compare  compile\n> ks.comp$")
    terminal:press("C-c")
    terminal:wait("\n>$")
    terminal:enter("function f()")
    terminal:wait("\n>>$")
    terminal:enter('return "é" end')
    for _, loop in ipairs({ "while true do end", "coroutine.wrap(function() while true do end end)()",
      "while true do pcall(ks.range, 1, 100000) end", "io.read()" }) do
      terminal:send('print("going") ' .. loop)
      terminal:wait("\ngoing$")
      uv.sleep(100)
      terminal:press("C-c")
      terminal:wait("interrupted\n>$")
    end
    t.assertEquals(terminal:enter("f() .. 1"), "é1")
    terminal:press("C-d")
    terminal:wait("exit 0$")
  end
  local terminal <close> = Terminal.start({}, environment)
  terminal:press("Up", "Up", "Up", "Up", "Up", "Up", "Enter", "Up", "Up", "Enter")
  terminal:wait("\né1\n>$")
end)

t.device_test("Ctrl-C stops a kernel that hangs in the worker, and the next line works", function(env)
  local terminal <close> = Terminal.start({ "-i", t.module(t.twice({ t.RIGHT, t.HANG })) }, env)
  t.contains(terminal:enter("a = time()"), "ok")
  terminal:send("time({ MODE = 2 })")
  terminal:wait("configs")
  terminal:press("C-c")
  terminal:wait("interrupted[^\n]*\n>$")
  t.assertStrContains(terminal:enter("compare(a, time())"), "1  MODE=0 [^\n]*ok", true)
end)

t.device_test("after a fault or a hang through the direct API, a restart keeps the history", function(env)
  local terminal <close> = Terminal.start({}, env)
  terminal:enter(LAUNCH)
  t.contains(terminal:enter(launch(t.TRAP)), "CUDA is lost to this process", "Restart now?")
  t.contains(terminal:enter("y"), "help() lists")
  local function recall(steps)
    terminal:press(table.unpack(util.map(ks.range(1, steps), function() return "Up" end)))
    terminal:wait('{ 8 }%);$')
    t.assertEquals(terminal:enter(""), "")
  end
  recall(2)
  terminal:send('print("going") ' .. launch(t.HANG))
  terminal:wait("\ngoing$")
  uv.sleep(200)
  terminal:press("C-c")
  terminal:wait("Ctrl%-C again restarts$")
  terminal:press("C-c")
  terminal:wait("help%(%) lists[^\n]*\n>$")
  recall(2)
  t.assertEquals(terminal:enter(launch(t.RIGHT) .. " return x:get(0)"), "0.0")
end)

t.device_test("Ctrl-C while the REPL waits for a long kernel of its own costs nothing once that ends", function(env)
  local terminal <close> = Terminal.start({}, env)
  terminal:enter(LAUNCH:gsub("twice", "pause_for"))
  terminal:send('k:launch({ grid = 1, block = 1, args = { ks.i64(1.5e9) } }) print("queued")')
  uv.sleep(500)
  terminal:press("C-c")
  terminal:wait("interrupted\n>$")
  t.assertEquals(terminal:enter("x:get(0)"), "0.0")
end)

t.gpu_test("the faults module leaves the REPL usable", function()
  local terminal <close> = Terminal.start({ "-i", "tests/modules/faults", "--timeout", "2" })
  local statuses = { [0] = "ok", "crash", "timeout", "wrong_result", "wrong_result", "compile_error", "launch_error",
    "wrong_result", "wrong_result", "crash", "ok" }
  for mode = 0, 10 do
    local printed = terminal:enter(("time({ MODE = %d })"):format(mode)):gsub("kscript: note[^\n]*\n", "")
    t.assertStrMatches(printed, ("MODE=%d [^\n]* %s[^\n]*"):format(mode, statuses[mode]))
  end
  t.contains(terminal:enter("output()"), "f32 array [1000000]")
end)

--- What must be alike in the docs and on any GPU: all but figures, hashes, flags, and which of two times won.
local function outline(text)
  for _, flag in ipairs({ "noisy", "throttled", "above_peak" }) do
    text = text:gsub("kscript: note: " .. flag .. ": [^\n]*\n", "")
  end
  return (text:gsub("%f[%w]%x%x%x%x%x%x%x%x%x%x%f[%W]", "KEY"):gsub(" %[[%l_, ]+%]", "")
    :gsub("%-?%d[%d.]*e?%-?%d*", "N")
    :gsub("a tie: [^\n]*", "VERDICT"):gsub("the %l+ is Nx as fast", "VERDICT"):gsub("(this process: )[^\n]*", "%1")
    :gsub("N[N.%-]+", "N"):gsub("[ \t]+", " "):gsub("\n ", "\n"):gsub("^ ", ""))
end

t.device_test("the docs' transcripts run in a terminal", function(env)
  local folder, replayed = t.folder(), 0
  t.shell(("mkdir %s/examples && cp -r examples/scale %s/examples"):format(t.quote(folder), t.quote(folder)))
  local page = files.read("docs/repl.md")
  local editing = util.merge(env, { VISUAL = ("sed -i 's/%s/%s/'"):format("float \\*y, const float \\*x",
    "float *__restrict__ y, const float *__restrict__ x") })
  for words, transcript in page:gmatch("```console\n%$ kscript([^\n]*)\n(.-)```") do
    local args, steps = {}, { { printed = "" } }
    for word in words:gmatch("%S+") do
      table.insert(args, word)
    end
    for line in transcript:gmatch("([^\n]*)\n") do
      local typed = line:match("^>+ (.*)")
      steps[#steps + 1] = typed and { typed = typed, printed = "" }
      steps[#steps].printed = steps[#steps].printed .. (typed and "" or line .. "\n")
    end
    local terminal <close> = Terminal.start(args, editing, folder)
    for _, step in ipairs(steps) do
      local printed = step.typed and terminal:enter(step.typed) or terminal:screen():gsub("\n>$", "")
      local wanted = outline(step.printed:gsub("\n$", "")):gsub("%p", "%%%0"):gsub("\n?%%%[%%%.%%%.%%%.%%%]\n?", ".*")
      t.assertStrMatches(outline(printed), wanted, nil, nil, step.typed)
      replayed = replayed + 1
    end
  end
  t.assertTrue(replayed > 15)
end)
