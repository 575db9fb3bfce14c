local files = require("kscript.base.files")
local json = require("kscript.json")
local ks = require("kscript")
local python = require("kscript.toolchain.python")
local t = require("support")
local util = require("kscript.base.util")

local CACHE = "tests/inductor/cache"
local MODULE = files.list(CACHE .. "/ay")[1]

local export, printed_by = t.export, t.printed_by

local function run_python(environment, ...)
  local words = util.map({ python.with_triton().executable, "-B", ... }, t.quote)
  local run = t.shell(environment .. " " .. table.concat(words, " "))
  t.assertEquals(run.code, 0, run.stderr)
  return util.merge(run, json.decode(run.stdout))
end

local function pin(environment, picks, module, gpu, major)
  return run_python(environment, "tests/inductor/fake_torch.py", picks, module or MODULE, gpu or "Some GPU", major or 9)
end

local inductor_results = util.once(function()
  return t.other_picks(ks.open(CACHE))
end)

t.test("a header gives each kernel's params with a prefix, and one kernel's without", function()
  local run = export(t.results({ { 9 }, { 3 }, name = "a::b<2>" }, { { 4 }, { 3.95 }, name = "tied" }), "p.h")
  t.assertEquals(printed_by(run.text, "#define KSCRIPT_USE_A_B_2", '"%d %d %d", A_B_2_N, TIED_N, N'), "2 1 2")
  t.contains(run.text, "3.00 us on Some GPU, 3.000x")
end)

t.test("shapes with different picks get their own prefixes", function()
  local run = export(t.results(
    { { 9 }, { 3 }, name = "k", shape = { n = 8 } }, { { 3 }, { 9 }, name = "k", shape = { n = 64 } }
  ), "p.h")
  t.assertEquals(printed_by(run.text, "", '"%d %d", K_N_8_N, K_N_64_N'), "2 1")
end)

t.test("a kernel's name stays text in a header, and numbers and booleans keep their values", function()
  local config = { T = "unsigned char", B = true, M = -1 }
  local run = export(t.results({ { 1, config = config }, default = config, name = "k */\n#error \\" }), "p.h")
  t.assertEquals(printed_by(run.text, "#define KSCRIPT_USE_K_ERROR", '"%d %d %d", (T)257, B, 2-M'), "1 1 3")
end)

--- A kernel whose only config is this one, and the same kernel with a dispatch table.
local function in_both_forms(config)
  local plain = { { 1, config = config }, default = config, name = "plain" }
  local row = { ranges = { n = { min = 1, max = 8 } }, config = config }
  return plain, util.merge(plain, { name = "ranged", shape = { n = 2 }, dispatch = { row } })
end

local function compiles_as_cpp(header, source)
  local folder = t.folder({ ["picks.h"] = header, ["use.cpp"] = source })
  local run = t.shell(("c++ -std=c++17 -Wall -Werror -fsyntax-only %s/use.cpp"):format(t.quote(folder)))
  t.assertEquals(run.code, 0, run.stderr .. header)
end

t.test("a param's text is in the header as the C++ that was tuned, in a macro and in a dispatch table", function()
  local checks = {
    ["Box<float>"] = "std::is_same_v<V, Box<float>>",
    ["Box<X>"] = "std::is_same_v<V, Box<X>>",
    ["unsigned int"] = "std::is_same_v<V, unsigned>",
    ["const char *"] = "std::is_same_v<V, const char *>",
    ["std::pair<int, int>"] = "std::is_same_v<V, std::pair<int, int>>",
    ["std::array<int, 2>{1, 5}[1]"] = "V == 5",
    ["1e-3f"] = "V == 1e-3f",
    ["(1<<4)"] = "V == 16",
    ["-1"] = "2-V == 3",
    ["1'000"] = "V == 1000",
    ["'\"'"] = "V == 34",
    ['"a//b, (é"'] = "sizeof(V) == 10",
    [""] = "V 1",
  }
  local kernels = {}
  local source = { '#include <array>\n#include <utility>\n#include "picks.h"',
    "struct X {}; template <class> struct Box {};" }
  for i, text in ipairs(util.sorted_keys(checks)) do
    local plain, ranged = in_both_forms({ V = text })
    util.extend(kernels, { util.merge(plain, { name = "p" .. i }), util.merge(ranged, { name = "r" .. i }) })
    table.insert(source, ("static_assert(%s);"):format(checks[text]:gsub("V", ("P%d_V"):format(i))))
    table.insert(source, ("#define CHECK%d(index, V) static_assert(%s);"):format(i, checks[text]))
    table.insert(source, ("R%d_CONFIGS(CHECK%d)"):format(i, i))
  end
  compiles_as_cpp(export(t.results(table.unpack(kernels)), "p.h").text, table.concat(source, "\n") .. "\n")
end)

t.test("text that is not safe in a header is listed as not exported", function()
  local causes = {
    ["1\n#error"] = "a line break",
    ["1\r"] = "a line break",
    ["a\\"] = "a backslash",
    ['"a??/"'] = "a trigraph",
    ["1 /* a"] = "the start of a comment",
    ["1 // a"] = "the start of a comment",
    ["1'0 /* '"] = "an unbalanced quote",
    ["a */"] = "the end of a comment",
    ['"a'] = "an unbalanced quote",
    ["'a"] = "an unbalanced quote",
    ["f(1"] = "unbalanced brackets",
    ["1), (2"] = "unbalanced brackets",
    ["(a]"] = "unbalanced brackets",
    ["1; int x"] = "a ; outside brackets",
    ["a ##"] = "a #",
    ['R"x(a"'] = "a raw string",
  }
  for text, cause in pairs(causes) do
    local plain, ranged = in_both_forms({ V = text })
    local run = export(t.results({ { 1 } }, plain, ranged), "p.h")
    local reason = ": the value of V is not safe in a header: it has " .. cause
    t.contains(run.stdout, "not exported: plain" .. reason, "not exported: ranged" .. reason)
    t.assertEquals({ run.code, run.text:upper():find("PLAIN"), run.text:upper():find("RANGED") }, { 0 })
  end
end)

t.test("without --out, a CUDA kernel that the header lacks is listed with the header's reason", function()
  local command = t.command({ "export", t.results(in_both_forms({ V = "f(" })) })
  local run = t.shell(("cd %s && %s"):format(t.quote(t.folder()), command))
  t.contains(run.stdout, "not exported: plain: the value of V", "not exported: ranged: the value of V")
end)

t.test("two kernels never define the same macro", function()
  local function kernel(name, config)
    return { { 1, config = config }, default = config, name = name }
  end
  local run = export(t.results(kernel("gemm", { TILE_M = 1 }), kernel("gemm_tile", { M = 2 }),
    kernel("k", { N = 3 }), kernel("k", { N = 4 }), kernel("k", { N = 3 }), kernel("k", { N = 5 })), "p.h")
  local printed = printed_by(run.text, "", '"%d%d%d%d%d", GEMM_TILE_M, GEMM_TILE_2_M, K_N, K_2_N, K_3_N')
  t.assertEquals(printed, "12345")
end)

t.test("a pick that cannot be exported is listed, and left out of the total", function()
  local triton = { { 90 }, { 1 }, meta = { category = "triton" } }
  local run = export(t.results({ { 8 }, { 4 } }, triton, { { false } }), "p.h")
  t.contains(run.stdout, "not exported: k2: it is not a CUDA C++", "not exported: k3: it has no pick", "2.000x\n")
  run = export(t.results({ { 8 }, { 4 } }), "p.py")
  t.assertEquals({ run.code, run.text }, { 1, nil })
end)

t.test("an export replaces its own file, and the user's only with --force", function()
  local folder, module = t.folder({ ["kscript_picks.h"] = "mine\n" }), t.results({ { 8 }, { 4 } })
  local function run(...)
    return t.shell(("cd %s && %s"):format(t.quote(folder), t.command({ "export", module, ... })))
  end
  t.contains(run().stderr, "kscript did not write it")
  t.assertEquals(files.read(folder .. "/kscript_picks.h"), "mine\n")
  t.assertEquals({ run("--force").code, run().code, #files.list(folder) }, { 0, 0, 1 })
  t.contains(files.read(folder .. "/kscript_picks.h"), "K1_N 2")
end)

t.device_test("export tunes a module that has no picks yet", function(env)
  local path = t.folder() .. "/p.h"
  t.run({ "export", t.pauses("{ 200, 50, 100 }", "c.N"), "--out", path }, env)
  t.contains(files.read(path), "#define PAUSE_FOR_N 50\n")
end)

t.test("Ctrl-C during a search saves the results, and leaves an earlier export alone", function()
  local old = export(t.results({ { 8 }, { 4 } }), "p.h")
  local strategy = t.folder({ ["s.lua"] = [[return function(search)
    search:measure({ search.start })
    require("luv").kill(require("luv").os_getpid(), "sigint")
    while true do end
  end]] }) .. "/s.lua"
  local module = t.pauses("{ 20, 10 }", "c.N")
  local run = t.recipe("export", { module, "--out", old.path, "--strategy", strategy }, t.standin())
  t.assertEquals({ run.code, run.statuses, files.read(old.path) }, { 130, { "ok" }, old.text })
end)

t.test("the Python file pins the picked kernels, whatever their names, and reports the rest", function()
  local run = export(inductor_results(), "picks.py")
  t.contains(run.stdout, "import picks")
  local text = files.read(MODULE):gsub("fused_relu_%d", "renamed"):gsub("%.exp%(", ".exp2(")
  local module = t.folder({ ["m.py"] = text }) .. "/m.py"
  local ran = pin("KSCRIPT_PICKS=report", run.path, module)
  local pick = ks.open(inductor_results(), { match = "poi_fused_relu" })[1].verdict.pick
  t.assertEquals(ran.applied.triton_poi_renamed, util.merge(pick, { num_stages = 1 }))
  t.contains(ran.decorators.triton_poi_renamed, "fixed_config(", "'XBLOCK': " .. pick.XBLOCK,
    "'coordinate_descent_tuning': False})")
  t.contains(ran.stderr, "4 of 5 picks applied", "no kernel with its code was compiled", "no pick for triton_per",
    "and this is 9.9")
  t.assertEquals(pin("KSCRIPT_PICKS=off", run.path).applied, {})
end)

t.test("a user's kernel keeps its own values and grid, and a pick that is no longer safe is not applied", function()
  local function pinned(kind, old, new)
    local module = ("tests/inductor/kinds/%s.py"):format(kind)
    local path = export(t.other_picks(ks.open(module)), "picks.py").path
    return pin("", path, t.folder({ ["m.py"] = (files.read(module):gsub(old or "^", new or "")) }) .. "/m.py")
  end
  t.contains(pinned("user").decorators.scaled, "user_autotune(configs=[{**{'BLOCK': 1024, 'EXACT': False,",
    "**{'num_warps': 2, 'num_stages': 3}}]", "if grid['config'] == {'BLOCK': 1024")
  t.contains(pinned("user", "'BLOCK': 1024", "'BLOCK': 512").missed.scaled, "no longer among")
  t.contains(pinned("mix_order").decorators.triton_per_fused_sum_0, "'RSPLIT_SIZE': 16, 'XBLOCK': 2")
  t.assertEquals(pinned("mix_order", "'RSPLIT_SIZE': 16", "'RSPLIT_SIZE': 32").applied, {})
  t.assertEquals(pinned("split_scan", "scan_rblock': 256", "scan_rblock': 4096").applied, {})
  t.assertEquals(pinned("flex", "tmp1 >= tmp2", "tmp1 > tmp2").applied, {})
end)

t.test("an export in the first format still applies, and its kernels still have its fingerprints", function()
  local path = "tests/exports/1.py"
  t.assertEquals(#util.sorted_keys(pin("", path).applied), 5)
  for _, kernel in ipairs(ks.open(CACHE)) do
    t.contains(files.read(path), kernel.meta.fingerprint)
  end
end)

t.test("a user's kernel with thousands of configs is read, and gets its pick", function()
  local configs, grids = {}, {}
  for i = 1, 2000 do
    configs[i] = ("{'BLOCK': 256, 'EXACT': %d, 'num_warps': 4, 'num_stages': 3}"):format(i)
    grids[i] = ("{'config': %s, 'python': ['391', '1', '1']}"):format(configs[i])
  end
  local text = files.read("tests/inductor/kinds/user.py")
    :gsub("configs=%b[]", "configs=[" .. table.concat(configs, ", ") .. "]")
    :gsub("'precomputed_grids': %b[]", "'precomputed_grids': [" .. table.concat(grids, ", ") .. "]")
  local module = t.folder({ ["m.py"] = text }) .. "/m.py"
  local kernel = ks.open(module)[2]
  t.assertEquals(#kernel.candidates, 2000)
  t.assertNotNil(pin("", export(t.other_picks({ kernel }), "picks.py").path, module).applied.scaled)
end)

t.test("picks are kept on a GPU of the same architecture, and not on another", function()
  local path = export(inductor_results(), "picks.py").path
  for major, count in pairs({ [9] = 5, [8] = 0 }) do
    local ran = pin("", path, MODULE, "Other GPU", major)
    t.assertEquals(#util.sorted_keys(ran.applied), count)
    t.contains(ran.stderr, "tuned on Some GPU, and this is Other GPU")
  end
end)

t.test("names stay text in the Python file", function()
  local name = '"}\nraise SystemExit(3) # \\ é 😀'
  local meta = { category = "pointwise", fingerprint = name }
  local run = export(t.results({ { 2 }, { 1 }, name = name, meta = meta }), "p.py")
  t.assertNotNil(pin("", run.path).missed[name])
end)

--- The file has picks for the five kernels of tests/inductor/model.py.
local function check_launched(path)
  local environment = "TORCHINDUCTOR_CACHE_DIR=" .. t.quote(t.folder())
  for _ = 1, 2 do
    local ran = run_python(environment, "tests/inductor/with_picks.py", path)
    t.assertEquals({ #util.sorted_keys(ran.applied), ran.missed }, { 5, {} })
    for name, pick in pairs(ran.applied) do
      t.assertEquals(ran.launched[name], pick)
    end
  end
end

t.gpu_test("torch.compile launches the picks, with coordinate descent on and caches cold or warm", function()
  t.need_sm_90("the recorded cache")
  check_launched(export(CACHE, "picks.py", "--budget", 6).path)
end)

t.gpu_test("torch.compile launches the picks of an export in the first format", function()
  t.need_sm_90("the recorded export")
  check_launched("tests/exports/1.py")
end)
