local cache = require("kscript.base.cache")
local files = require("kscript.base.files")
local lfs = require("lfs")
local python = require("kscript.toolchain.python")
local t = require("support")
local util = require("kscript.base.util")

local function make(words)
  return t.shell("env -u MAKEFLAGS make --silent -o build/kscript -o build/config.mk " .. words)
end

--- From another folder, with the program on the PATH and nothing else of the checkout.
local function check_works(prefix, environment)
  local folder = t.folder()
  t.shell(("cp -r tests/inductor/cache %s/kernels"):format(t.quote(folder)))
  local function run(words)
    local ran = t.shell(("cd %s && PATH=%s/bin:$PATH %s kscript %s")
      :format(t.quote(folder), t.quote(prefix), environment, words))
    t.assertEquals(ran.code, 0, ran.stderr)
    return ran.stdout
  end
  local compile = " --compile-only --arch sm_90"
  t.contains(run("sweep_configs " .. t.quote(prefix .. "/share/kscript/examples/scale") .. compile),
    "25 configs (0 failed)")
  t.contains(run("recipes/bench_kernels.lua kernels/" .. compile), "5 configs (0 failed)")
  t.assertEquals(run("--version"), "kscript " .. files.read("VERSION"))
  for _, path in ipairs({ "kscript/editor/kscript.lua", "kscript/recipes/tune.lua", "kscript/docs/repl.md",
    "bash-completion/completions/kscript" }) do
    t.assertTrue(files.is_file(prefix .. "/share/" .. path), path)
  end
end

t.test_once("make install works outside the checkout, and make uninstall removes it and nothing else", function()
  local prefix = t.folder({ ["bin/other"] = "", ["share/kscript/recipes/mine.lua"] = "" }, "a b'c;d")
  for _ = 1, 2 do
    t.assertEquals(make("install " .. t.quote("PREFIX=" .. prefix)).code, 0)
  end
  check_works(prefix, "")
  t.assertEquals(make("uninstall " .. t.quote("PREFIX=" .. prefix)).code, 0)
  t.assertEquals(t.shell(("cd %s && find . ! -type d | sort"):format(t.quote(prefix))).stdout,
    "./bin/other\n./share/kscript/recipes/mine.lua\n")
  t.contains(make("uninstall " .. t.quote("PREFIX=" .. prefix)).stderr, "is not installed")
  local staged = t.folder()
  make("install PREFIX=/usr " .. t.quote("DESTDIR=" .. staged))
  t.assertEquals({ files.is_file(staged .. "/usr/bin/kscript"),
    t.shell("find " .. t.quote(staged) .. " -type l").stdout }, { true, "" })
end)

t.test_once("the tarball needs only glibc, and the user's own CUDA and Python", function()
  local folder, tarball = t.folder(), make("dist").stdout:match("wrote ([^\n]*)")
  t.shell(("tar -xzf %s -C %s"):format(t.quote(tarball), t.quote(folder)))
  local prefix = files.list(folder)[1]
  check_works(prefix, "LUA_PATH= LUA_CPATH= KSCRIPT_PYTHON=" .. t.quote(python.with_triton().executable))
  for library in t.shell("ldd " .. t.quote(prefix .. "/bin/kscript")).stdout:gmatch("(%S+) =>") do
    t.assertNotNil(util.find({ "libc", "libm", "libdl", "libpthread" }, library:match("^%w+")), library)
  end
end)

t.test("--help lists every recipe with what it does", function()
  local help = t.run({ "--help" }).stdout
  for _, path in ipairs(files.list("recipes")) do
    t.assertStrContains(help, "\n  " .. files.name(path):gsub("%.lua", "") .. " +%u[^\n]*%.\n", true)
  end
end)

t.test_once("bash completes recipes, options and choices, and never runs a user's file", function()
  local own = t.folder({ ["r.lua"] = 'print("   --ran")' }) .. "/r.lua"
  local function completed(...)
    local script = '. scripts/completion.bash; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
      .. '_kscript "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}"'
    return t.shell(table.concat(util.map({ "bash", "-c", script, "-", t.program, ... }, t.quote), " ")).stdout:sub(1,
      -2)
  end
  t.assertEquals(completed("com"), "compare compare_strategies")
  t.assertEquals(completed("recipes/sweep_configs.lua", "--s"),
    "--space --sample --shape --store --store-only --sanitize --seed")
  t.assertEquals(completed("tune", "m/", "--cache", ""), "cold hot dirty model")
  t.assertEquals(completed("tune", "m/", "--l2", ""), "cold hot dirty model")
  t.assertEquals({ completed("-i", "--ar"), completed("tune", "--json", ""), completed(own, "--") },
    { "--arch", "", "" })
end)

t.device_test("the doctor lists what it found", function(env)
  local run = t.run({ "recipes/doctor.lua" }, env)
  t.assertEquals(run.code, 0, run.stdout)
  for _, line in ipairs({ "Driver +ok +CUDA 1%d%.%d", "GPU 0 +ok +sm_%d+", "NVRTC +ok +1%d%.%d", "CUPTI +ok",
    "Python +ok +3%.", "Triton +ok +3%." }) do
    t.assertStrContains(run.stdout, "\n" .. line, true)
  end
end)

t.test("the doctor says how to get what is missing, and fails only if no kernel can run", function()
  local run = t.run({ "doctor" }, t.standin({ STANDIN_DEVICES = 0, KSCRIPT_CUDA = t.folder(),
    KSCRIPT_PYTHON = "/absent" }))
  t.assertEquals({ run.code, select(2, run.stdout:gsub("MISSING", "")) >= 6 }, { 1, true })
  t.contains(run.stdout, "--gpus all", "pip install 'cuda-toolkit[nvrtc,", "/absent does not run",
    "pip install triton")
  run = t.run({ "doctor" }, t.standin({ KSCRIPT_CUDA = t.toolkit() }))
  t.assertEquals(run.code, 0)
  t.contains(run.stdout, "pip install nvidia-cuda-cupti")
end)

t.test("past its limit the cache drops what was used longest ago; clearing it leaves other files alone", function()
  local folder = t.folder({ ["notes.txt"] = "", ["v1/builds/mine"] = "" })
  local function run(code, megabytes)
    local script = 'local cache = require("kscript.base.cache") ' .. code
    return t.run({ "-e", script }, { KSCRIPT_CACHE_DIR = folder, KSCRIPT_CACHE_MB = megabytes })
  end
  run('for i = 1, 9 do cache.put("builds", cache.key(i), {}, { b = ("x"):rep(100000) }) end', 1)
  for i = 1, 9 do
    assert(lfs.touch(folder .. "/v1/builds/" .. cache.key(i), 1000 + i, 1000 + i))
  end
  run('cache.get("builds", cache.key(1)) cache.put("builds", cache.key(10), {}, { b = ("x"):rep(100000) })', 0.55)
  t.assertEquals(run('for i = 1, 10 do io.write(cache.get("builds", cache.key(i)) and i .. " " or "") end').stdout,
    "1 8 9 10 ")
  t.contains(t.run({ "cache" }, { KSCRIPT_CACHE_DIR = folder }).stdout, "holds 4 entries, 0.4 MB")
  t.contains(t.run({ "cache", "--clear" }, { KSCRIPT_CACHE_DIR = folder }).stdout, "removed 4 entries")
  t.assertEquals(t.shell(("cd %s && find . -type f | sort"):format(t.quote(folder))).stdout,
    "./notes.txt\n./v1/builds/mine\n")
  t.contains(run("", "2GB").stderr, "KSCRIPT_CACHE_MB must be a number")
end)

t.device_test("a limit of nothing still lets a run use what it compiles", function(env)
  local folder = t.folder()
  t.expect(t.sweep(t.module(t.twice({ t.RIGHT })),
    util.merge(env, { KSCRIPT_CACHE_DIR = folder, KSCRIPT_CACHE_MB = 0 })), { "ok" })
  t.assertEquals(files.list(folder .. "/v1/builds"), {})
end)
