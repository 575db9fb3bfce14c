-- Exported picks in programs that launch Triton kernels, with the real PyTorch and Triton and no GPU.
local files = require("kscript.base.files")
local ks = require("kscript")
local t = require("support")
local triton = require("triton")
local util = require("kscript.base.util")

local PROGRAM = "tests/triton/program.py"
local STORED = "tests/captures/jit-1"
local MORE_BLOCKS = "return { add = { params = { BLOCK = { 1024 } } }, block_sums = { params = { BLOCK = { 512 } } } }"

local function picked(name, pick, folder, also)
  return triton.picked(triton.named(folder or STORED, name)[1], pick, also)
end

for _, release in ipairs(triton.RELEASES) do
  local version, torch = table.unpack(release)

  t.test_once(("Triton %s: a key with a pick is not timed, and another is tuned as usual"):format(version), function()
    local picks = triton.export(picked("decay", { BLOCK = 64 }), picked("tuned_sums", { BLOCK = 1024 }),
      picked("column_sums", { SPLIT = 4, num_warps = 2, num_stages = 1 }), picked("add", { num_warps = 1 }))
    local env = triton.environment(torch)
    local report = triton.run(env, "--picks", picks, PROGRAM, "decay", "decay", "tuned_sums:4096", "column_sums:64",
      "add:4096", "add:8192")
    t.assertEquals(triton.launched(report, "BLOCK", "SPLIT", "num_warps"), { "decay 4x4x1 64 - 1", "decay 4x4x1 64 - 1",
      "tuned_sums 4x1x1 1024 - 4", "column_sums 8x4x1 - 4 2", "add 64x1x1 64 - 1", "add 128x1x1 64 - 4" })
    t.assertEquals({ report.timed, report.missed, report.unpicked }, { 0, {}, {} })
    local other = triton.run(env, "--picks", picks, PROGRAM, "decay:128")
    t.assertEquals({ other.timed, other.unpicked }, { 4, { "decay" } })
    t.assertEquals(other.missed.decay, "the kernel was launched with D=128")
    t.assertEquals(other.missed.add, "no kernel of its name was launched")
  end)

  t.test_once(("Triton %s: on request, another key takes the nearest size's pick"):format(version), function()
    local near = picked("decay", { BLOCK = 64, num_warps = 8 })
    local far = picked("decay", { BLOCK = 32, num_warps = 16 })
    far.pin.key.D = 4096
    local env = util.merge(triton.environment(torch), { KSCRIPT_PICKS = "nearest,report" })
    local report = triton.run(env, "--picks", triton.export(near, far), PROGRAM, "decay:512", "decay:2048", "decay:32")
    t.assertEquals(triton.launched(report, "BLOCK", "num_warps"),
      { "decay 4x8x1 64 8", "decay 4x64x1 32 16", "decay 4x1x1 32 1" }) -- the author's pruning forbids the last 64
    t.assertEquals(report.timed, 0)
    t.contains(report.stderr, "2 of 2 picks applied")
    t.assertEquals(util.sorted_keys(report.applied), { "decay (D=256)", "decay (D=4096)" })
  end)
end

t.test_once("a combination that the author did not list is used only at the sizes where it was checked", function()
  local picks = triton.export(picked("double", { ROWS = 4, COLUMNS = 64 }))
  local report = triton.run(triton.environment(), "--picks", picks, PROGRAM, "double", "double:100")
  t.assertEquals(triton.launched(report, "ROWS", "COLUMNS"), { "double 128x16x1 4 64", "double 100x16x1 1 64" })
  t.assertEquals(report.timed, 0)
end)

t.test_once("a pick replaces a program's constexpr only at its sizes, and only a value that gave the same", function()
  local folder = triton.with_params(STORED, MORE_BLOCKS)
  local sums = picked("block_sums", { BLOCK = 512 }, folder)
  table.remove(sums.pin.grids, 1) -- the program's own value did not pass
  local picks = triton.export(picked("add", { BLOCK = 1024, num_warps = 8 }, folder), sums)
  local env = util.merge(triton.environment(), { KSCRIPT_PICKS = "nearest" })
  local report = triton.run(env, "--picks", picks, PROGRAM, "add:4096", "add:8192", "block_sums:4096")
  t.assertEquals(triton.launched(report, "BLOCK", "num_warps"),
    { "add 4x1x1 1024 8", "add 128x1x1 64 4", "block_sums 16x1x1 256 4" })
  t.assertEquals(report.missed, { block_sums = "the kernel was launched with BLOCK=256" })
end)

t.test_once("a kernel whose helper or global has changed misses its pick, and a moved one does not", function()
  local picks = triton.export(picked("mixed", { num_warps = 1 }))
  local function run_after(change)
    local copy = t.folder()
    t.shell(("cp -r tests/triton/. %s && sed -i %s %s/zoo/slow.py"):format(copy, t.quote(change), copy))
    return triton.run(triton.environment(), "--picks", picks, copy .. "/program.py", "mixed")
  end
  local moved = run_after("1i # A comment moves every line.")
  t.assertEquals({ triton.launched(moved, "num_warps"), moved.stderr }, { { "mixed 16x1x1 1" }, "" })
  for _, change in ipairs({ "s/3.0/4.0/", "s/size \\/\\/ 2/size \\/\\/ 4/" }) do
    local edited = run_after(change)
    t.assertEquals(triton.launched(edited, "num_warps"), { "mixed 16x1x1 4" })
    t.assertEquals(edited.missed, { mixed = "the kernel's code has changed since it was tuned" })
    t.contains(edited.stderr, "0 of 1 picks applied: the code of mixed has changed; tune again")
  end
end)

t.test_once("picks can be turned off, and are not used on another architecture", function()
  local picks = triton.export(picked("decay", { BLOCK = 64 }))
  local without_picks = util.merge(triton.environment(), { KSCRIPT_PICKS = "off" })
  local off = triton.run(without_picks, "--picks", picks, PROGRAM, "decay")
  t.assertEquals({ off.timed, off.applied }, { 4, {} })
  local env = util.merge(triton.environment(), { TEST_GPU = "Another GPU", TEST_MAJOR = 10 })
  local elsewhere = triton.run(env, "--picks", picks, PROGRAM, "decay")
  t.assertEquals({ elsewhere.timed, elsewhere.missed }, { 4, { decay = "tuned on Some GPU, and this is Another GPU" } })
end)

t.test_once("a program that has picks is captured with them as its defaults, and with the author's configs", function()
  local folder = triton.with_params(STORED, MORE_BLOCKS)
  local picks = triton.export(picked("decay", { BLOCK = 64, num_warps = 8 }), picked("add", { BLOCK = 1024 }, folder))
  local report = triton.capture(triton.environment(), {}, "--picks", picks, PROGRAM, "decay", "add:4096")
  local decay, add = table.unpack(ks.open(report.folder))
  t.assertEquals({ decay.default.num_warps, #decay.candidates, add.shape.BLOCK }, { 8, 5, 64 })
end)

t.test_once("the picks of a module.lua are launched", function()
  local env = triton.environment()
  local entries = t.lua([[
    local triton, json = require("triton"), require("kscript.json")
    local _, splitk, _, _, add = table.unpack(ks.open("tests/triton"))
    local results = require("support").results(triton.picked(splitk, { BN = 64, SPLIT = 8 }),
      triton.picked(add, { BLOCK = 1024, num_warps = 8 }))
    io.write((require("kscript.base.files").read(results)))
    require("support").clean_up()]], env).stdout
  local picks = t.export(t.folder({ ["r.json"] = entries }) .. "/r.json", "kscript_picks.py").path
  local split = triton.run(env, "--picks", picks, "tests/triton/fastops_step.py", "splitk")
  t.assertEquals({ split.timed, triton.launched(split, "BN", "SPLIT")[1] }, { 0, "splitk_kernel 64x8x1 64 8" })
  local added = triton.run(env, "--picks", picks, PROGRAM, "add", "add:4096")
  t.assertEquals(triton.launched(added, "BLOCK", "num_warps"), { "add 4096x1x1 1024 8", "add 64x1x1 64 4" })
end)

t.test("an export gives the reason for each pick that it leaves out", function()
  local old, several, other = picked("decay", { BLOCK = 64 }), picked("add", {}), picked("double", { num_warps = 2 })
  old.pin = nil
  several.pin = { why_none = "it is several launches, and a pick is for one" }
  other.calls = 5
  local run = t.export(t.results(old, several, picked("double", { num_warps = 8 }), other), "picks.py")
  t.contains(run.stdout, "not exported: decay: these results do not say how it is launched",
    "not exported: add: it is several launches", "not exported: double: a kernel with the same code takes longer")
  t.contains(run.text, '"config": {"COLUMNS": 64, "ROWS": 1, "num_stages": 3, "num_warps": 2}')
end)

t.test("text in a pick stays text in the export, and no copied file hides another's name", function()
  local entry = picked("decay", { BLOCK = 64 })
  entry.pin.key.D = '"]}\nraise SystemExit(3)\\'
  local path = triton.export(entry)
  local code = [[
import ast, collections, runpy, sys
tree = ast.parse(open(sys.argv[1]).read())
names = [node.name for node in tree.body if hasattr(node, "name")]
names += [node.targets[0].id for node in tree.body if isinstance(node, ast.Assign) and hasattr(node.targets[0], "id")]
print([name for name, count in collections.Counter(names).items() if count > 1])
print(ascii(runpy.run_path(sys.argv[1])["JIT_PICKS"][0]["key"]["D"]))]]
  local run = t.shell(("KSCRIPT_PICKS=off python3 -c %s %s"):format(t.quote(code), path))
  t.assertEquals(run.stdout, "[]\n'\"]}\\nraise SystemExit(3)\\\\'\n", run.stderr)
  t.assertNil(files.read(path):find("\nfrom %."))
end)
