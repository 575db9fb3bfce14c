local files = require("kscript.base.files")
local t = require("support")

local function is_module(folder)
  return files.is_file(folder .. "/module.lua")
end

for _, example in ipairs(require("kscript.base.util").filter(files.list("examples"), is_module)) do
  t.test(example .. " compiles", function()
    local run = t.recipe("bench_kernels", { example, "--compile-only", "--arch", "sm_90" })
    t.assertTrue(t.expect(run, { "compiled" }).results[1].regs > 0)
  end)

  t.gpu_test("every config of " .. example .. " passes a real check", function(env)
    if example:find("transpose") then t.need_sm_90("TMA") end
    local run = t.sweep(example, env)
    t.contains(run.stdout, "(0 failed): measured")
    t.assertTableContains({ "default", "reference" }, run.kernel.check)
  end)
end

t.test("with no GPU, the demo compiles the example and replays its recording, labelled", function()
  local run = t.shell("LD_LIBRARY_PATH=build/standin STANDIN_DEVICES=0 scripts/demo.sh")
  t.assertEquals(run.code, 0, run.stderr)
  t.contains(
    run.stdout, "18 configs (0 failed): built for sm_90", "RECORDING made on NVIDIA", "replayed from a recording"
  )
end)

t.test("the example's recording is of the example as it is now", function()
  local ks = require("kscript")
  local live, recorded = ks.open("examples/reduction")[1], ks.open("examples/reduction/recording.json")[1]
  t.assertEquals({ recorded.key, recorded.candidates }, { live.key, live.candidates })
end)
