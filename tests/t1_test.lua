local files = require("kscript.base.files")
local json = require("kscript.json")
local ks = require("kscript")
local t = require("support")
local terms = require("kscript.api.helpers.t1.terms")
local translate = require("kscript.api.helpers.t1.translate")
local util = require("kscript.base.util")

local EXPRESSIONS = { "a - b - 1", "a - (b - 1)", "-a ** 2", "(-a) ** 2", "2 ** 3 ** 2 + a", "a / 4 * b", "a // 2 * 2",
  "a % 3", "-a // 2", "7 % (b / 2)", "1 < a <= b", "a == b != 2", "not a", "not a == b",
  "1 if not a or b - 2 and a > 1 else 0", "(a > 1) + (b > 1)", "a in [1, 2]", "b not in (2, 4)", "a if a > b else b",
  "(a > 0) if b == 2 else 0", "a & 3 | b ^ 1", "1 << b", "~a", "max(a, b, 2) - min([a, 1])", "abs(a)", "int(a / 2)",
  "math.ceil(a / b)", "a == True", "1e2 * .5 + 0x10",
  "name == 'x' and a > 0", 'name in ["x", "z"]', "p['a'] * 2", "a - -1", "len([i for i in range(9, 0, -2) if i > 2])" }

t.test_once("a translated expression has the value that Python gives it, whether it is known or not", function()
  t.need("python3")
  local points = {}
  for _, a in ipairs({ -3, 0, 1, 2, 5 }) do
    for _, b in ipairs({ 1, 2, 4 }) do
      table.insert(points, { a = a, b = b, name = b == 2 and "x" or "y" })
    end
  end
  local script = "import json, math, sys\ntexts, points = json.load(open(sys.argv[1]))\n"
    .. "print(json.dumps([[float(eval(text, dict(p, p=p, math=math))) for p in points] for text in texts]))"
  local path = t.folder({ cases = json.encode({ EXPRESSIONS, points }) }) .. "/cases"
  local expected = json.decode(t.shell(("python3 -c %s %s"):format(t.quote(script), t.quote(path))).stdout)
  local names = { a = terms.atom("number", "c.a"), b = terms.atom("number", "c.b"),
    name = terms.atom("string", "c.name") }
  for i, text in ipairs(EXPRESSIONS) do
    local code = translate(text, names, "here", terms.number).code
    for j, c in ipairs(points) do
      local known = { a = terms.known(c.a), b = terms.known(c.b), name = terms.known(c.name) }
      local values = { load("local c = ... return " .. code)(c), translate(text, known, "here", terms.number).value }
      t.assertEquals(values, { expected[i][j], expected[i][j] }, text .. " as " .. code)
    end
  end
end)

local SOURCE = [[
#if kernel_tuner != 1 || block_size_y != 1 || grid_size_x * block_size_x != 1024
#error the macros are not those of Kernel Tuner
#endif
__constant__ float weights[2];
template <int STEP> __global__ void k(float *y, const int *x, float a) {
  const int i = blockIdx.x * block_size_x + threadIdx.x;
  y[i] = a * x[i] + weights[1];
}
]]

local function problem(change)
  local made = {
    ConfigurationSpace = {
      TuningParameters = {
        { Name = "block_size_x", Type = "int", Values = "[32] + [2**i for i in range(6, 9)]", Default = 64 },
        { Name = "end", Type = "bool", Values = "[True, False]" },
      },
      Conditions = { { Expression = "end or block_size_x < 256" } },
    },
    KernelSpecification = {
      Language = "CUDA", KernelName = "k<block_size_x>", KernelFile = "k.cu", GlobalSizeType = "OpenCL",
      GlobalSize = { X = "1024" }, LocalSize = { X = "block_size_x" },
      Arguments = {
        { Name = "y", Type = "float", MemoryType = "Vector", AccessType = "WriteOnly", Size = "4 * max(block_size_x)" },
        { Name = "x", Type = "int32", MemoryType = "Vector", AccessType = "ReadOnly", Size = 1024,
          FillType = "Generator", DataSource = "i % 7" },
        { Name = "weights", Type = "float", MemoryType = "Symbol", Size = 2, FillType = "Constant", FillValue = 0.5 },
        { Name = "a\nos.exit(9)", Type = "float", MemoryType = "Scalar", FillValue = 2 },
      },
    },
  }
  if change then change(made.ConfigurationSpace, made.KernelSpecification) end
  return json.encode(made)
end

local function convert(text)
  local folder = t.folder({ ["problem.json"] = text, ["k.cu"] = SOURCE })
  return t.run({ "new_module", folder .. "/problem.json" }), folder
end

t.test("a T1 file becomes a module that compiles, with Kernel Tuner's macros, however it was saved", function()
  local run, folder = convert(problem())
  t.assertEquals({ run.code, run.stderr }, { 0, "" })
  local compiled = t.compile(folder)
  t.contains(compiled.stdout, "7 configs (0 failed)")
  t.assertEquals(compiled.kernel.default, { block_size_x = 64, ["end"] = 1 })
  local _, saved_on_windows = convert("\xEF\xBB\xBF" .. problem():gsub(",\"", ",\r\n\""))
  t.assertEquals(files.read(saved_on_windows .. "/module.lua"), files.read(folder .. "/module.lua"))
end)

t.gpu_test("the module of a T1 file tunes", function(env)
  local _, folder = convert(problem())
  local run = t.recipe("tune", { folder }, env)
  t.contains(run.stdout, "(0 failed): measured")
  t.assertEquals(run.kernel.check, "default")
end)

t.test("an expression is never run, and what cannot be translated is refused with its place", function()
  local witness = t.folder() .. "/ran"
  for _, text in ipairs({ ("__import__('os').system('touch %s')"):format(witness),
    ("os.execute('touch %s')"):format(witness),
    "end) then os.exit(9) end --", "end.__class__", "lambda: 1", "1 +", "unknown > 1", "(end or 2) + 1", "1 // 0",
    ("("):rep(5000), "len(range(10**12))", "len([[j for j in range(1000)] for i in range(1000)])", "'a' < 1" }) do
    local run, folder = convert(problem(function(space)
      space.Conditions[1].Expression = text
    end))
    t.assertEquals({ run.code, files.is_file(folder .. "/module.lua") }, { 2, false }, text)
    t.contains(run.stderr, "problem.json: condition 1: cannot translate")
  end
  t.assertFalse(files.is_file(witness))
end)

t.test("a damaged file names its cause, and a doubtful one says what is left to put right", function()
  for text, cause in pairs({
    ["{"] = "not valid JSON",
    ["[]"] = "not a T1 file",
    [problem(function(_, kernel) kernel.KernelName = nil end)] = "'KernelName' is missing",
    [problem(function(_, kernel) kernel.Arguments[1].Type = "quad" end)] = "the type 'quad'",
    [problem(function(space) space.TuningParameters[2].Values = "[]" end)] = "the param end has no Values",
    [problem(function(space) space.TuningParameters[2].Name = "a b" end)] = "cannot be a macro",
    [problem(function(space) space.TuningParameters[1].Default = 5 end)] = "is not among its Values",
    [problem(function(space) space.Conditions[1].Expression = "not end" end)] = "its defaults break condition 1",
    [problem(function(_, kernel) kernel.KernelFile = "absent.cu" end)] = "absent.cu, is not there",
    [problem(function(_, kernel) kernel.Arguments[2].FillType = "Script" end)] = "not those of its Script",
  }) do
    t.contains(convert(text).stderr, cause)
  end
end)

t.test_once("the shared problems have as many valid configs as Kernel Tuner 1.5.0 finds", function()
  local sizes = util.map({ "convolution_milo", "gemm_milo" }, function(name)
    local text = files.read(t.shared("problems/" .. name .. ".json"))
    local folder = t.folder({ ["p.json"] = text, [json.decode(text).KernelSpecification.KernelFile] = "" })
    t.assertEquals(t.run({ "new_module", folder .. "/p.json" }).code, 0)
    return ks.open(folder)[1].space:size()
  end)
  t.assertEquals(sizes, { 4362, 116928 })
end)
