local files = require("kscript.base.files")
local t = require("support")

local function is_module(folder)
  return files.is_file(folder .. "/module.lua")
end

for _, example in ipairs(require("kscript.base.util").filter(files.list("examples"), is_module)) do
  local calls_library = example:find("cutlass") or example:find("cublaslt")
  local test = calls_library and t.test_once or t.test
  test(example .. " compiles", function()
    if calls_library then t.need_nvcc() end
    local run = t.recipe("bench_kernels", { example, "--compile-only", "--arch", "sm_90", "--compile-timeout", 600 })
    if run.stderr:find("has no package") then t.skip("there is no CUTLASS") end
    t.contains(run.stdout, "(0 failed): built for sm_90")
    t.assertTrue(run.report.kernels[#run.report.kernels].results[1].regs > 0)
  end)

  local which = calls_library and "the default of " or "every config of "
  t.gpu_test(which .. example .. " passes a real check", function(env)
    if example:find("transpose") or example:find("cutlass") then t.need_sm_90("TMA") end
    local run = t.recipe(calls_library and "bench_kernels" or "sweep_configs", { example }, env)
    if run.stderr:find("has no package") then t.skip("there is no CUTLASS") end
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
