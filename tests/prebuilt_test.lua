local files = require("kscript.base.files")
local ks = require("kscript")
local t = require("support")
local util = require("kscript.base.util")

local program = util.once(function()
  local more = "namespace a { template <int N> __global__ void k(float *y) { y[0] = N; } }"
  return ks.compile(files.read("tests/modules/cases.cu") .. more, { arch = "sm_90", names = { "a::k<2>" } })
end)

local function module(kind, fields)
  if kind == "ptx" then t.need_nvcc() end
  return t.module(fields .. (', source = "code.%s"'):format(kind), { ["code." .. kind] = program()[kind] })
end

for _, kind in ipairs({ "ptx", "cubin" }) do
  t.device_test("a kernel in a " .. kind .. " file is checked and timed", function(env)
    if not env.KSCRIPT_CUDA then t.need_sm_90("this code") end
    local run = t.expect(t.sweep(module(kind, t.twice({ t.RIGHT, t.ONE_OFF }, "check = true")), env),
      { "ok", "wrong_result" })
    t.assertEquals({ run.results[1].regs ~= nil, run.results[1].shared }, { kind == "ptx", kind == "ptx" and 0 or nil })
  end)

  t.test("a kernel in a " .. kind .. " file goes by its C++ name, and one that is not there is refused", function()
    local fields = [[name = "%s", args = function() return { ks.output("f32", { 1 }) } end,
      launch = function() return { grid = 1, block = 1 } end]]
    t.expect(t.compile(module(kind, fields:format("a::k<2>"))), { "compiled" })
    local run = t.compile(module(kind, fields:format("a::k<3>")))
    t.assertEquals(run.code, 2)
    t.contains(run.stderr, "no kernel 'a::k<3>'; it has:", "a::k<2>", "twice")
  end)
end

t.test("a file that is not what it is called names the cause", function()
  local fields = t.twice({ t.RIGHT }, 'source = "code.%s"')
  for _, bytes in ipairs({ "", "text", program().cubin:sub(1, 200) }) do
    t.contains(t.compile(t.module(fields:format("cubin"), { ["code.cubin"] = bytes })).stderr,
      "not a cubin, or is damaged")
  end
  t.need_nvcc()
  t.expect(t.compile(t.module(fields:format("ptx"), { ["code.ptx"] = "nonsense" })), { "compile_error" })
end)
