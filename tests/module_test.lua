local files = require("kscript.base.files")
local ks = require("kscript")
local t = require("support")

local GOOD = [[
local ks = require("kscript")
return {
  ks.kernel({
    name = "twice",
    source = "k.cu",
    shape = { n = 100 },
    params = {
      BLOCK = { 32, 64 },
    },
    default = { BLOCK = 64 },
    valid = function(c) return c.BLOCK > 0 end,
    args = function(s)
      return { ks.output("f32", { s.n }), ks.input("f32", { s.n }), ks.i32(s.n), ks.i32(0) }
    end,
    launch = function(c, s)
      return { grid = { ks.cdiv(s.n, c.BLOCK) }, block = { c.BLOCK } }
    end,
  }),
}
]]

local function edited(old, new)
  local start, stop = assert(GOOD:find(old, 1, true))
  return t.folder(
    {
      ["module.lua"] = GOOD:sub(1, start - 1) .. new .. GOOD:sub(stop + 1),
      ["k.cu"] = files.read("tests/modules/cases.cu"),
    }
  )
end

for name, case in pairs({
  ["an unknown key"] = { "default =", "defualt =", 10, "unknown key 'defualt'", "did you mean 'default'?" },
  ["an unknown key in a launch"] = { "block = {", "blocks = {", 16, "did you mean 'block'?" },
  ["no launch"] = { "launch = function", "bytes = function", 3, "the kernel has no launch; add launch =" },
  ["a key of the wrong type"] = { '"k.cu"', "7", 5, "source must be a string" },
  ["too few arguments"] = { ", ks.i32(0)", "", 12, "twice takes 4 arguments, but is given 3", "list one for each" },
  ["an argument of the wrong size"] = { "ks.i32(0)", "ks.i64(0)", 12, "argument 4 is ks.i64", "4-byte integer" },
  ["an argument of the wrong kind"] = { "ks.i32(0)", "ks.f32(0)", 12, "argument 4 is ks.f32" },
  ["an untyped number"] = { "ks.i32(0)", "0", 12, "argument 4 is a plain number", "ks.i32(n)" },
  ["a nil argument"] = { "ks.i32(s.n)", "nil", 12, "argument 3 is nil" },
  ["an unknown dtype"] = { '"f32"', '"fp32"', 13, "unknown dtype 'fp32'; did you mean 'f32'?" },
  ["a misspelt size"] = { "{ s.n }", "{ 2, s.m, 3 }", 13, "is one nil?" },
  ["a bad fill"] = { 'input("f32", { s.n }', 'input("f32", { s.n }, { fill = { 2, 1 } }', 13, "bad fill" },
  ["a missing .npy"] = {
    'input("f32", { s.n }',
    'input("f32", { s.n }, { fill = "x.npy" }',
    13,
    "x.npy: No such file",
  },
  ["a default outside the space"] = { "BLOCK = 64", "BLOCK = 48", 10, "BLOCK=48 is not one of 32, 64" },
  ["a default that is not valid"] = { "> 0", "< 64", 10, "the `valid` rule excludes it" },
  ["a space that valid empties"] = { "> 0", "< 0", 11, "the space is empty", "loosen" },
  ["a param with no values"] = { "32, 64", "", 8, "the space is empty: BLOCK has no values" },
  ["a value listed twice"] = { "32, 64", "64, 64", 8, "lists 64 twice" },
  ["a missing source"] = { "k.cu", "absent.cu", 5, "absent.cu: No such file", "from the module's folder" },
  ["an entry that is not there"] = { '"twice"', '"thrice"', 4, "k.cu has no 'thrice'" },
  ["a grid that is not whole"] = { "ks.cdiv(s.n, c.BLOCK)", "s.n / c.BLOCK", 16, "grid must be", "ks.cdiv" },
  ["an error in a function"] = { "ks.cdiv(s.n, c.BLOCK)", "s.rows * 2", 16, "field 'rows'" },
  ["a misspelt function"] = { "ks.cdiv", "ks.cdv", 16, "did you mean 'cdiv'?" },
  ["a tolerance for no output"] = {
    "shape =",
    "tolerance = { rtoll = 1 }, shape =",
    6,
    "'rtoll', which is not an output",
  },
  ["a syntax error"] = { '"twice",', '"twice"', 5, "expected" },
  ["no kernels returned"] = { "return {\n", "local kernels = {\n", 19, "must end with return" },
}) do
  t.test(name .. " names the file, the line and the fix", function()
    local module = edited(case[1], case[2])
    local run = t.compile(module)
    t.contains(run.stderr, ("kscript: %s/module.lua:%d: "):format(module, case[3]), table.unpack(case, 4))
    t.assertEquals({ run.code, select(2, run.stderr:gsub("\n", "")) }, { 2, 1 }, run.stderr)
  end)
end

t.test("a mistake in one kernel leaves the others' results", function()
  local run = t.sweep(
    t.module({ t.twice({ t.RIGHT }):gsub(", ks.i32%(c.MODE%)", "") .. "", t.twice({ t.RIGHT }) }), t.standin()
  )
  t.assertEquals({ run.code, run.report.kernels[2].results[1].status }, { 2, "ok" })
  t.contains(run.kernel.error, "takes 4 arguments")
end)

t.test("spaces and non-ASCII letters in paths, CRLF and byte-order marks work", function()
  local function windows(text)
    return "\xEF\xBB\xBF" .. text:gsub("\n", "\r\n")
  end
  local module = t.folder({
    ["module.lua"] = windows(GOOD:gsub("k%.cu", "ядро 1.cu")),
    ["ядро 1.cu"] = windows('#include "é h.h"\n// caf\xE9\n' .. files.read("tests/modules/cases.cu")),
    ["é h.h"] = windows("#define TWO_LINES \\\n 1\n"),
  }, 'my "modülé" \\ 日本')
  t.expect(
    t.sweep(module, t.standin({ KSCRIPT_CACHE_DIR = t.folder({}, "ça che"), TMPDIR = t.folder({}, "t mp") })),
    { "ok", "ok" }
  )
end)

t.test("with no default, it is the first valid config; a kernel is read-only and can change shape", function()
  local kernel = ks.open(edited("default = { BLOCK = 64 },\n    valid = function(c) return c.BLOCK > 0",
    "valid = function(c, s) return c.BLOCK > s.n / 3"))[1]
  t.assertEquals({ kernel.default.BLOCK, kernel.bytes, #kernel.candidates }, { 64, 800, 1 })
  local small = kernel:at({ n = 10 })
  t.assertEquals({ small.default.BLOCK, small.bytes, #small.candidates, small.key }, { 32, 80, 2, kernel.key })
  t.fails("unknown key 'rows'", kernel.at, kernel, { rows = 1 })
  t.fails("read-only", function() kernel.name = "other" end)
  t.fails("read-only", function() kernel.default.BLOCK = 1 end)
end)

local HUGE = "BLOCK = { 32, 64 }, A = ks.range(1, 1000), B = ks.range(1, 1000), "
  .. "C = ks.range(1, 1000), D = ks.range(1, 1000) }, "

t.test("a huge space is refused, or sampled, without being listed", function()
  local module = edited("BLOCK = { 32, 64 },\n    },\n    default = { BLOCK = 64 },", HUGE)
  local run = t.compile(module)
  t.assertEquals(run.code, 2)
  t.contains(run.stderr, "module.lua:7: the space is too large to list: it has 2e+12 combinations", "--sample")
  t.assertEquals(#t.compile(module, nil, "--sample", "3").results, 4)
end)

t.test("a Triton module's mistakes name its lines, and its compile errors are a config's own", function()
  local function softmax(old, new, source)
    return t.folder({ ["module.lua"] = files.read("examples/softmax/module.lua"):gsub(old, new) .. "",
      ["softmax.py"] = source or files.read("examples/softmax/softmax.py") })
  end
  local run = t.compile(softmax(", ks.i32%(s.columns%)", ""))
  t.assertEquals(run.code, 2)
  t.contains(run.stderr, "module.lua:10: softmax takes 3 arguments (out, x, columns), but is given 2")
  t.contains(t.compile(softmax("BLOCK =", "SIZE =")).stderr, "module.lua:9: the constexpr BLOCK has no value")
  run = t.compile(
    softmax(
      "params = %b{}", "params = { BLOCK = { 64, 100 } }", "import torch\n" .. files.read("examples/softmax/softmax.py")
    )
  )
  t.contains(t.expect(run, { "compiled", "compile_error" }).stdout, "power of 2")
end)

t.test("a missing Python says what to set", function()
  local run = t.compile("examples/softmax", { KSCRIPT_PYTHON = "/no/such/python" })
  t.assertEquals(run.code, 1)
  t.contains(run.stderr, "/no/such/python does not run", "KSCRIPT_PYTHON")
end)

t.test("a module may return its one kernel without a list", function()
  local text = 'local ks = require("kscript") return ks.kernel({ source = "k.cu", ' .. t.twice({ t.RIGHT }) .. " })"
  t.expect(t.compile(t.module("", { ["module.lua"] = text })), { "compiled" })
end)
