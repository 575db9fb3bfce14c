local files = require("kscript.base.files")
local t = require("support")

local function entries(folder)
  return files.list(folder .. "/v1/builds", "^%x+$")
end

t.test("a change of source, header, flag, compiler or architecture is a miss", function()
  local fields = 'name = "k", launch = function() return { grid = 1, block = 1 } end, options = { os.getenv("FLAG") },'
  local module = t.module(
    fields, { ["k.cu"] = '#include "a.h"\n__global__ void k() {}', ["a.h"] = '#include "b.h"', ["b.h"] = "" }
  )
  local env = { KSCRIPT_CACHE_DIR = t.folder() }
  local function misses_once(...)
    t.assertEquals(t.expect(t.compile(module, env, ...), { "compiled" }).report.compiled, 1)
    t.assertEquals(t.expect(t.compile(module, env, ...), { "compiled" }).report.compiled, 0)
  end
  misses_once()
  files.write(module .. "/b.h", "// changed")
  misses_once()
  files.write(module .. "/k.cu", "__global__ void k() {}")
  misses_once()
  env.FLAG = "--use_fast_math"
  misses_once()
  env.KSCRIPT_CUDA = t.toolkit()
  misses_once()
  misses_once("--arch", "sm_80")
end)

t.test("another GPU is a miss", function()
  local module, folder = t.module(t.twice({ t.RIGHT })), t.folder()
  for i, major in ipairs({ 9, 8, 9 }) do
    local run = t.sweep(module, t.standin({ STANDIN_MAJOR = major, KSCRIPT_CACHE_DIR = folder }))
    t.assertEquals(run.report.compiled, i == 3 and 0 or 1)
  end
end)

t.test("a header that is named by a macro is never stale", function()
  local module = t.module('name = "k", launch = function() return { grid = 1, block = 1 } end,',
    { ["k.cu"] = '#define NAME "a.h"\n#include NAME\n__global__ void k() {}', ["a.h"] = "" })
  t.expect(t.compile(module), { "compiled" })
  files.write(module .. "/a.h", "#error changed")
  t.expect(t.compile(module), { "compile_error" })
end)

t.test("for Triton, a change of dtype, alignment or imported file is a miss", function()
  local module = t.folder({
    ["module.lua"] = [[local ks = require("kscript")
      return { ks.kernel({ name = "k", source = "k.py", launch = function() return { grid = 1 } end,
        args = function()
          return { ks.output(os.getenv("DTYPE"), { 1 }, { offset = tonumber(os.getenv("OFFSET")) }) }
        end }) }]],
    ["k.py"] = "import triton\nimport triton.language as tl\nfrom frames import VALUE\n"
      .. "@triton.jit\ndef k(out):\n    tl.store(out, VALUE)\n",
    ["frames.py"] = "import triton.language as tl\nVALUE = tl.constexpr(1)\n",
  })
  local function compiled(dtype, offset)
    return t.expect(t.compile(module, { DTYPE = dtype, OFFSET = offset }), { "compiled" }).report.compiled
  end
  t.assertEquals({ compiled("f32", 0), compiled("f32", 0), compiled("f16", 0), compiled("f16", 1) }, { 1, 0, 1, 1 })
  files.write(module .. "/frames.py", "import triton.language as tl\nVALUE = tl.constexpr(2)\n")
  t.assertEquals(compiled("f32", 0), 1)
end)

t.test("a sweep measures afresh, however warm the cache", function()
  local module = t.module(t.twice({ t.RIGHT }))
  t.sweep(module, t.standin())
  local run = t.sweep(module, t.standin())
  t.assertEquals({ run.report.compiled, run.results[1].origin }, { 0, "measured" })
  t.assertTrue(run.report.seconds.timing > 0)
end)

t.test("damaged entries are misses", function()
  local env = { KSCRIPT_CACHE_DIR = t.folder() }
  t.compile("tests/modules/spin", env)
  local paths = entries(env.KSCRIPT_CACHE_DIR)
  local bytes = files.read(paths[1])
  files.write(paths[1], bytes:sub(1, -2) .. string.char(bytes:byte(-1) ~ 1))
  files.write(paths[2], files.read(paths[2]):sub(1, 100))
  files.write(paths[3], "")
  t.assertEquals(t.compile("tests/modules/spin", env).report.compiled, 3)
  t.assertEquals(t.compile("tests/modules/spin", env).report.compiled, 0)
end)

t.test("several processes write at once, and one is killed", function()
  local env = { KSCRIPT_CACHE_DIR = t.folder(), TMPDIR = t.folder() }
  local command = t.slow_command(12, env)
  local run = t.shell(([[
    %s >/dev/null & victim=$!
    %s & a=$!
    %s & b=$!
    until ls %s/v1/builds/* >/dev/null 2>&1 || ! kill -0 $a; do sleep 0.01; done
    kill -KILL $victim; wait $a && wait $b]]):format(command, command, command, env.KSCRIPT_CACHE_DIR))
  t.assertEquals({ run.code, select(2, run.stdout:gsub("%(0 failed%)", "")) }, { 0, 2 })
  t.assertEquals(t.compile("tests/modules/rmsnorm", env, "--sample", "12").report.compiled, 0)
end)

t.test("a cache that cannot be written costs only a warning", function()
  local env = t.standin({ KSCRIPT_CACHE_DIR = t.folder({ file = "" }) .. "/file/cache" })
  t.contains(t.expect(t.sweep(t.module(t.twice({ t.RIGHT })), env), { "ok" }).stderr, "cannot write to the cache")
end)

t.test("code that leaves the cache during a run is compiled again", function()
  local distinct = t.twice({ t.RIGHT, t.ONE_OFF }, "defines = function(c) return { UNUSED = c.MODE } end,")
  t.lua(([[
    local kernels = ks.open(%q)
    local runner <close> = ks.runner()
    runner:measure(kernels[1], { { MODE = 0 } })
    runner:measure(kernels[2], { { MODE = 0 } })
    require("kscript.base.files").remove_tree(os.getenv("KSCRIPT_CACHE_DIR"))
    t.assertEquals(runner:measure(kernels[1], { { MODE = 3 } })[1].status, "wrong_result")]])
    :format(t.module({ distinct, t.twice({ t.RIGHT }) })),
    t.standin({ KSCRIPT_CACHE_DIR = t.folder() }))
end)

t.test("with no HOME the cache and the store are temporary, and nothing is left behind [stand-in]", function()
  local here = t.folder()
  local temporary = t.folder()
  local env = t.standin({ HOME = "", XDG_CACHE_HOME = "", KSCRIPT_CACHE_DIR = "", TMPDIR = temporary })
  local command = t.command({ "tune", t.pauses("{ 20, 10 }", "c.N") }, env)
  local run = t.shell(("cd %s && %s"):format(t.quote(here), command))
  t.contains(run.stderr, "HOME is not set")
  t.assertEquals({ run.code, files.list(here), files.list(temporary) }, { 0, {}, {} })
  local folder = t.run({ "-e", "io.write(ks.cache().folder)" }, env).stdout
  t.assertStrMatches(folder, "/.*/kscript%-%w+")
  t.assertFalse(files.is_folder(folder))
end)

t.test("with no HOME the prompt keeps its history out of the current folder", function()
  local here = t.folder()
  local terminal <close> = require("terminal").start({}, { HOME = "", XDG_STATE_HOME = "" }, here)
  t.assertEquals(terminal:enter("6 * 7"), "42")
  t.assertEquals(files.list(here), {})
end)
