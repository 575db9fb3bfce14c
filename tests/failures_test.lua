local t = require("support")

t.gpu_test("each config of the faults module gets its listed status", function(env)
  local wrong = "wrong_result"
  local run = t.expect(t.sweep("tests/modules/faults", env, "--timeout", "2"),
    { "ok", "crash", "timeout", wrong, wrong, "compile_error", "launch_error", wrong, wrong, "crash", "ok" })
  t.contains(run.results[2].message, "illegal memory access")
  t.assertEquals(run.code, 0)
end)

t.device_test("a fault or a hang costs only its own config", function(env)
  local run = t.sweep(t.module(t.twice({ t.RIGHT, t.TRAP, t.HANG, t.ONE_OFF, t.ALSO_RIGHT })), env, "--timeout", "1")
  t.expect(run, { "ok", "crash", "timeout", "wrong_result", "ok" })
  t.contains(run.results[2].message, "launch failure")
  t.contains(run.results[3].message, "after 1 s", "--timeout")
  t.assertEquals(run.code, 0)
end)

t.test("a worker that dies without a word costs only its own config", function()
  local run = t.sweep(t.module(t.twice({ t.RIGHT, t.TRAP, t.ALSO_RIGHT })), t.standin({ STANDIN_ABORT = 1 }))
  t.contains(t.expect(run, { "ok", "crash", "ok" }).results[2].message, "exited with code 70")
end)

t.device_test("a launch past a limit is named with its cause", function(env)
  local run = t.sweep(t.module([[
    name = "pause_for", params = { I = { 1, 2, 3, 4, 5, 6 } }, defines = {},
    args = function() return { ks.i64(1000) } end,
    launch = function(c)
      return ({
        { grid = 1, block = { 64, 32 } },
        { grid = 1, block = 32, shared = 1 << 20 },
        { grid = 100000, block = 1024, cooperative = true },
        { grid = { 1, 70000 }, block = 1 },
        { grid = 0, block = 1 },
        { grid = 2, block = 32, shared = 60000, cooperative = true },
      })[c.I]
    end,]]), env)
  t.expect(run, { "launch_error", "launch_error", "launch_error", "launch_error", "launch_error", "ok" })
  for i, cause in ipairs({ "too many threads: 2048", "too much shared memory: 1048576", "cooperative grid is too large",
    "grid y is 70000", "grid x is 0" }) do
    t.contains(run.results[i].message, cause)
  end
end)

t.device_test("running out of GPU memory says how much was needed and free, and other kernels go on", function(env)
  local huge = t.twice({ t.RIGHT, t.ALSO_RIGHT }):gsub('"f32", { 4096 }', '"f32", { 1 << 38 }', 1)
  local run = t.expect(t.sweep(t.module({ huge, t.twice({ t.RIGHT }) }), env), { "launch_error", "launch_error" })
  t.assertStrMatches(run.results[1].message, "out of GPU memory: 31457%d+%.%d MiB needed, %d+%.%d MiB free")
  t.assertEquals({ run.report.kernels[2].results[1].status, run.code }, { "ok", 1 })
end)

t.test("the GPU holds one kernel's arguments at a time", function()
  local kernel = t.twice({ t.RIGHT, t.ALSO_RIGHT }):gsub('ks.input%("f32", { 4096 }', 'ks.input("f32", { 1 << 20 }')
  local run = t.sweep(t.module({ kernel, kernel, kernel }), t.standin({ STANDIN_MIB = 12 }))
  t.contains(run.stdout, "3 kernels, 6 configs (0 failed)")
end)

t.test("a compile that never ends times out, and the rest go on", function()
  local fields = 'name = "k", params = { SLOW = { 0, 1, 2 } }, launch = function() return { grid = 1, block = 1 } end,'
  local module = t.module(fields, {
    ["k.cu"] = [[
      template <int DEPTH, long N> struct Tree {
        static constexpr long size = Tree<DEPTH - 1, 2 * N>::size + Tree<DEPTH - 1, 2 * N + 1>::size;
      };
      template <long N> struct Tree<0, N> { static constexpr long size = 1; };
      __global__ void k() { static_assert(Tree<SLOW == 1 ? 40 : 1, 1>::size > 0); }]],
  })
  local run = t.expect(
    t.compile(module, nil, "--compile-timeout", "5", "--jobs", "1"), { "compiled", "timeout", "compiled" }
  )
  t.contains(run.results[2].message, "compiling took more than 5 s")
end)

t.test("without a GPU, timing says what is missing and offers --compile-only", function()
  local run = t.sweep("tests/modules/spin", t.standin({ STANDIN_DEVICES = 0 }))
  t.assertEquals({ run.code, run.stdout }, { 1, "" })
  t.contains(run.stderr, "no GPU: no device", "--compile-only")
end)

t.test("--devices picks the GPU, and refuses one that is not there", function()
  local module, env = t.module(t.twice({ t.RIGHT })), t.standin({ STANDIN_DEVICES = 2 })
  t.assertEquals(t.sweep(module, env, "--devices", "1").report.device.name, "Stand-in 1")
  local run = t.sweep(module, env, "--devices", "2")
  t.assertEquals(run.code, 2)
  t.contains(run.stderr, "there is no device 2: CUDA sees 2 GPUs")
end)

-- A suite that runs under nohup would pass the ignored signal on to the program.
local HEEDING_HANGUPS = "env --default-signal=HUP "

--- Signals a sweep once its second config hangs. Returns the run, and whether any worker outlived it.
local function signal_during_hang(env, signal)
  local folder = t.folder({ ["recipe.lua"] = [[
    local ks = require("kscript")
    local opts = ks.options()
    local runner <close> = ks.runner(opts.runner)
    runner:each(ks.open(opts.modules), function(kernel)
      runner:measure(kernel, { { MODE = 0 } })
      io.open(opts.json .. ".ready", "w"):close()
      runner:measure(kernel, { { MODE = 2 } })
      print("resumed")
    end)
    print(ks.summary(runner:report()))
    ks.save(runner:report(), opts.output)
    return runner:exit_code()]] })
  env.TMPDIR = t.folder()
  local command = HEEDING_HANGUPS .. t.command(
    { folder .. "/recipe.lua", t.module(t.twice({ t.RIGHT, t.HANG })), "--json", folder .. "/out" }, env
  )
  local run = t.shell(([[
    %s & runner=$!
    while [ ! -e %s/out.ready ] && kill -0 $runner; do sleep 0.05; done; sleep 0.3
    workers=$(pgrep -d, -P $runner); echo "workers $workers"
    kill -%s $runner; wait $runner; code=$?
    for _ in $(seq %d); do ps -o stat= -p "$workers" | grep -qv Z && sleep 0.1; done
    ps -o stat= -p "$workers" | grep -qv Z && echo survivors
    exit $code]]):format(command, t.quote(folder), signal, signal == "KILL" and 50 or 0))
  t.assertStrContains(run.stdout, "workers %d", true)
  t.assertNotStrContains(run.stdout, "survivors")
  return t.read_report(run, folder .. "/out")
end

t.device_test("Ctrl-C prints and writes what was measured, and leaves nothing behind", function(env)
  local run = t.expect(signal_during_hang(env, "INT"), { "ok" })
  t.assertEquals({ run.code, run.report.stopped }, { 130, "interrupted" })
  t.contains(run.stdout, "1 kernel, 1 config (0 failed)")
  t.assertNotStrContains(run.stdout, "resumed")
  t.assertEquals(require("kscript.base.files").list(env.TMPDIR, "kscript"), {})
end)

t.test("a hangup writes what was measured, as Ctrl-C does", function()
  local run = t.expect(signal_during_hang(t.standin(), "HUP"), { "ok" })
  t.assertEquals({ run.code, run.report.stopped }, { 130, "interrupted" })
end)

t.test("a hangup is ignored under nohup", function()
  local command = t.command({ "-e", [[
    local runner <close> = ks.runner()
    local uv = require("luv")
    uv.kill(uv.os_getpid(), "sighup")
    return runner:exit_code()]] })
  t.assertEquals(t.shell(HEEDING_HANGUPS .. command).code, 130)
  t.assertEquals(t.shell("nohup " .. command).code, 0)
end)

t.test("a closed stdin, stdout or stderr costs no results, and no file takes its place", function()
  local module = t.module(t.twice({ t.RIGHT, t.ONE_OFF }))
  for _, closing in ipairs({ "<&-", ">&-", "2>&-", "<&- >&- 2>&-" }) do
    local path = t.folder() .. "/out.json"
    local command = t.command({ "sweep_configs", module, "--json", path }, t.standin())
    local run = t.expect(t.read_report(t.shell(command .. " " .. closing), path), { "ok", "wrong_result" })
    t.assertEquals(run.code, 0, closing)
  end
  local path = t.folder() .. "/own.txt"
  local script = ("local own = io.open(%q, 'w') print('out') ks.log('err') own:write('own') own:close()"):format(path)
  t.assertEquals(t.shell(t.command({ "-e", script }) .. " >&- 2>&-").code, 0)
  t.assertEquals(require("kscript.base.files").read(path), "own")
end)

t.device_test("workers die with a runner that is killed", function(env)
  t.assertEquals(signal_during_hang(env, "KILL").code, 137)
end)

t.test("--time-limit keeps what was measured", function()
  local module = t.module(t.twice({ t.RIGHT, t.HANG }))
  t.compile(module, t.standin())
  t.sweep(t.module(t.twice({ t.RIGHT })), t.standin())
  local run = t.expect(t.sweep(module, t.standin(), "--time-limit", "3"), { "ok" })
  t.assertEquals({ run.code, run.report.stopped }, { 0, "time limit" })
  t.contains(run.stderr, "out of time after 1 of 2 configs")
end)

t.test("when nothing could be timed, the summary says what became of the configs", function()
  local reference = [[reference = function(_, args)
    for i = 0, 4095 do args[1]:set(i, 2 * args[2]:get(i)) end
  end,]]
  local function summary(run)
    return run.stdout:match("([^\n]*)\n$")
  end
  for ending, modes in pairs({
    ["2 configs (2 failed): none timed; all failed the check"] = { t.ONE_OFF, t.ZEROS },
    ["1 config (1 failed): none timed; all crashed"] = { t.TRAP },
    ["1 config (1 failed): none timed; all timed out"] = { t.HANG },
    ["3 configs (3 failed): none timed; 2 failed the check, 1 crashed"] = { t.ONE_OFF, t.TRAP, t.ZEROS },
  }) do
    local run = t.sweep(t.module(t.twice(modes, reference)), t.standin(), "--timeout", 1)
    t.assertEquals({ summary(run), run.code }, { "1 kernel, " .. ending, 1 })
  end
  local broken = t.module(t.twice({ t.RIGHT }), { ["k.cu"] = "not CUDA" })
  t.assertEquals(summary(t.compile(broken)), "1 kernel, 1 config (1 failed): none timed; all failed to compile")

  local wrong, env = t.module(t.twice({ t.ONE_OFF, t.ZEROS }, reference)), t.fresh(t.standin())
  t.recipe("tune", { wrong }, env)
  t.contains(summary(t.recipe("tune", { wrong }, env)), "read from the store", "; all failed the check")
  local mixed = t.sweep(t.module(t.twice({ t.RIGHT, t.ONE_OFF }, reference)), t.standin())
  t.assertStrMatches(summary(mixed), "1 kernel, 2 configs %(1 failed%): measured on [^;]*")
end)
