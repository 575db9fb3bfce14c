local files = require("kscript.base.files")
local json = require("kscript.json")
local kernel_type = require("kscript.data.kernel")
local ks = require("kscript")
local python = require("kscript.toolchain.python")
local t = require("support")
local util = require("kscript.base.util")

local SCRIPT = "tests/programs/standin/script.py"
local QUIET = { PYTHONDONTWRITEBYTECODE = 1 }

local function capture(folder, options, command, env)
  return t.run(util.extend(util.extend({ "capture", "--out", folder }, options), { "--", table.unpack(command) }),
    util.merge(QUIET, env))
end

--- Captures the stand-in's run, and returns its first two kernels, the folder and the run.
local function captured(options, ...)
  local folder = t.folder() .. "/out"
  local run = capture(folder, { "--no-report", table.unpack(options) }, { "python3", SCRIPT, 0, ... })
  t.assertEquals(run.code, 0, run.stderr)
  local kernels = ks.open(folder)
  return kernels[1], kernels[2], folder, run
end

local function recorded(kernel, name)
  local setup, blobs = kernel_type.runnable(kernel).setup()
  for _, view in ipairs(setup.views) do
    local bytes = view.name == name and blobs[view.fill.blob or ""]
    if bytes then return { ("i8"):rep(#bytes // 8):unpack(bytes) } end
  end
end

local function notes(kernel)
  return table.concat(kernel_type.notes(kernel), "\n")
end

t.test("a capture holds the graph that ran, with each kernel's config as its default", function()
  local scatter, gather, folder, run = captured({})
  t.assertEquals({ util.plain(scatter.default), util.plain(gather.default) },
    { { XBLOCK = 16, YBLOCK = 8, num_warps = 1 }, { XBLOCK = 32, YBLOCK = 4, num_warps = 2 } })
  t.assertTrue(scatter.space:contains(scatter.default))
  t.contains(run.stdout, scatter.modules[1].name, scatter.name, "XBLOCK=16 YBLOCK=8 num_warps=1")
  t.assertStrContains(scatter.meta.source, scatter.key)
  t.assertNil(recorded(gather, "in_ptr1"))
  t.assertEquals(json.decode(files.read(folder .. "/.kscript-capture")).version, 1)
  t.assertEquals(files.list(folder, "incoming"), {})
end)

t.test("the script's output and status are passed on, and it keeps its own cache", function()
  local run = capture(t.folder(), { "--no-report" }, { "python3", SCRIPT, 7 }, { TORCHINDUCTOR_CACHE_DIR = "/its/own" })
  t.assertEquals(run.code, 7)
  t.assertEquals(run.stdout:match("^[^\n]*"), "cache: /its/own")
  t.contains(run.stderr, "to stderr", "ended with status 7")
  t.contains(capture(t.folder(), { "--no-report" }, { "python3", SCRIPT, 0 }).stdout, "cache: None")
  t.assertEquals(capture(t.folder(), {}, { "sh", "-c", "kill -TERM $$" }).code, 143)
end)

t.test("the script gets its words, its input, its PYTHONPATH and its own sitecustomize", function()
  local own = t.folder({ ["sitecustomize.py"] = "MARK = 'theirs'" })
  local code = "import sys, sitecustomize as s\n"
    .. "print(s.MARK, sys.argv[1:], input(), sum(p.endswith('/python') for p in sys.path))"
  local command = t.command({ "capture", "--out", t.folder(), "--", "python3", "-c", code, "$(x) 'y'", "--json" },
    util.merge(QUIET, { PYTHONPATH = own }))
  t.assertEquals(t.shell("echo typed | " .. command).stdout, "theirs [\"$(x) 'y'\", '--json'] typed 0\n")
end)

t.test("a Python that ignores the hook is captured through Inductor's cache", function()
  local folder = t.folder()
  local copy = 'cp -r tests/inductor/cache/. "$TORCHINDUCTOR_CACHE_DIR" && mkdir "$TORCHINDUCTOR_CACHE_DIR/fxgraph"'
  t.assertEquals(capture(folder, { "--no-report" }, { "sh", "-c", copy }).code, 0)
  t.assertEquals(t.each(ks.open(folder), "default"), t.each(ks.open("tests/inductor/cache"), "default"))
  t.assertFalse(files.is_folder(folder .. "/fxgraph"))
end)

t.test("a new capture replaces the last, and nothing else; one of nothing replaces nothing", function()
  local _, _, folder = captured({})
  files.write(folder .. "/tuned.json", "mine")
  local empty = capture(folder, {}, { "true" })
  t.assertEquals({ empty.code, #ks.open(folder) }, { 1, 4 })
  t.contains(empty.stderr, "nothing was captured")
  capture(folder, { "--no-report" }, { "sh", "-c", 'cp -r tests/inductor/cache/. "$TORCHINDUCTOR_CACHE_DIR"' })
  t.assertEquals(t.each(ks.open(folder), "key"), t.each(ks.open("tests/inductor/cache"), "key"))
  t.assertEquals(files.read(folder .. "/tuned.json"), "mine")
end)

t.test("capture refuses what it cannot use before it runs anything", function()
  local cache, witness = t.folder(), t.folder() .. "/ran"
  t.shell("cp -r tests/inductor/cache/. " .. t.quote(cache))
  local cases = { [cache] = "that kscript did not put there", ["README.md"] = "is not a folder",
    ["/proc/x"] = "cannot write to the folder /proc/x" }
  for folder, message in pairs(cases) do
    local run = capture(folder, {}, { "touch", witness })
    t.assertEquals({ run.code, files.is_file(witness) }, { 2, false })
    t.contains(run.stderr, message)
  end
  t.contains(t.run({ "capture", "python", "x.py" }).stderr, "give the command to run after --")
  local unmade = t.folder() .. "/new"
  t.contains(capture(unmade, {}, { "no-such-program" }).stderr, "cannot run no-such-program: no such file")
  t.contains(capture(unmade, {}, { "true" }, { TORCHINDUCTOR_CACHE_DIR = unmade }).stderr, "is TORCHINDUCTOR_CACHE_DIR")
  t.assertFalse(files.is_folder(unmade))
end)

t.test("capture ends with the bandwidth report, whose failure it passes on", function()
  local run = capture(t.folder(), {}, { "python3", SCRIPT, 0 }, t.standin({ STANDIN_DEVICES = 0 }))
  t.assertEquals(run.code, 1)
  t.contains(run.stderr, "no GPU")
  t.contains(run.stdout, "triton_poi_fused_index_put_0")
end)

t.test("--inputs records integer arguments, and later runs are filled with them", function()
  local scatter, gather = captured({ "--inputs" })
  t.assertEquals({ table.unpack(recorded(gather, "in_ptr1"), 6, 9) }, { 5, 6, 0, 1 })
  t.assertEquals({ recorded(gather, "in_ptr0")[1], recorded(scatter, "in_ptr0")[300] }, { 5, 100 })
  t.contains(notes(gather), "recorded in the model")
end)

t.test("a capture in the first format still gives its configs and inputs", function()
  local folder = t.folder({ ["aa/cmodule.py"] = files.read("tests/inductor/kinds/indexing.py") })
  t.shell("cp -r tests/captures/1/. " .. t.quote(folder))
  local gather = ks.open(folder)[2]
  t.assertEquals({ gather.default.YBLOCK, recorded(gather, "in_ptr1")[7] }, { 4, 6 })
end)

t.test("inputs that are past the limit, would race or are damaged are not used, and that is said", function()
  local scatter, gather, _, run = captured({ "--inputs", "--input-limit", 0.003 })
  t.assertEquals({ recorded(scatter, "in_ptr0") ~= nil, recorded(gather, "in_ptr0") ~= nil }, { true, false })
  t.contains(run.stderr, "the inputs of " .. gather.name)
  local racing, sound, folder = captured({ "--inputs" }, "repeats")
  t.assertNil(recorded(racing, "in_ptr0"))
  t.contains(notes(racing), "would race")
  local path = files.list(files.parent(sound.meta.source), "^" .. sound.key .. ".*inputs$")[1]
  files.write(path, files.read(path):sub(1, 100))
  t.assertNil(recorded(ks.open(folder)[2], "in_ptr1"))
  t.contains(notes(ks.open(folder)[2]), "is damaged")
end)

t.test("one recipe can run another, which has its own arguments and exit code", function()
  local inner = t.folder({ ["r.lua"] = 'print(table.concat(arg, "|")) return 5' }) .. "/r.lua"
  local run = t.lua(('print(ks.recipe(%q, { "a b", 2 }), ks.recipe("tune"), #arg)'):format(inner))
  t.assertEquals(run.stdout, "a b|2\n5\t2\t0\n")
  t.contains(run.stderr, "name a module")
end)

t.foreign_test("PyTorch is captured alike from cold and warm caches, with its real indices", function(env)
  local command, defaults = { python.with_triton().executable, "tests/programs/model.py", "default" }, {}
  for hits = 0, 1 do
    local folder = t.folder()
    local run = capture(folder, { "--inputs", "--trace", "--json", folder .. "/r.json" }, command, env)
    t.assertEquals({ run.code, run.stdout:match("^%d+") }, { 0, tostring(hits) }, run.stderr)
    local kernels, with_indices = ks.open(folder), 0
    for _, row in ipairs(json.decode(files.read(folder .. "/r.json")).rows) do
      t.assertEquals({ row.status, row.calls, row.in_model_us > 0 }, { "ok", 20, true }, run.stdout)
    end
    for _, kernel in ipairs(kernels) do
      local indices = recorded(kernel, "in_ptr0")
      with_indices = with_indices + (indices and indices[9] == 1 and 1 or 0)
    end
    t.assertTrue(with_indices > 0, run.stdout)
    t.assertNotStrContains(run.stdout, "another grid")
    t.assertStrContains(t.sweep(folder, env).stdout, "(0 failed)")
    defaults[hits] = t.each(kernels, "default")
  end
  t.assertEquals(defaults[0], defaults[1])
end)
