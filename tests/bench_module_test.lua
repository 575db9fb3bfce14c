local json = require("kscript.json")
local ks = require("kscript")
local t = require("support")
local util = require("kscript.base.util")

t.test("bench_module refuses what it cannot time, by name", function()
  local cases = {
    ["holds no code"] = { "examples/reduction/recording.json" },
    ["there is no file nowhere.py"] = { "examples/scale", "--picks", "nowhere.py" },
    ["leave out --shape"] = { "tests/inductor/kinds/symbolic.py", "--shape",
      ks.open("tests/inductor/kinds/symbolic.py")[1].meta.symbols:match("s%d+") .. "=64" },
  }
  for message, args in pairs(cases) do
    local run = t.run({ "bench_module", table.unpack(args) }, t.standin())
    t.assertEquals(run.code, 2)
    t.contains(run.stderr, message)
  end
  t.contains(t.run({ "bench_module", "examples/scale" }, t.standin({ STANDIN_DEVICES = 0 })).stderr, "no GPU")
end)

t.device_test("a module that faults or hangs is reported, and fails the run", function(env)
  -- This run compiles the source, so it keeps the default limit. The next finds the code in the cache.
  local traps = t.twice({ t.TRAP })
  local faulted = t.recipe("bench_module", { t.module(traps), t.module(traps) }, env)
  t.assertEquals(faulted.code, 1)
  t.assertEquals(t.each(faulted.report.rows, "message"),
    { "its process ended with status 2", "its process ended with status 2" })

  local hangs = t.twice({ t.HANG })
  local hung = t.recipe("bench_module", { t.module(hangs), t.module(hangs), "--time-limit", 2 }, env)
  t.assertEquals(hung.code, 1)
  t.assertEquals(t.each(hung.report.rows, "message"), { "still running after 2 s", "still running after 2 s" })
end)

t.gpu_test("a module.lua's kernels are timed as one graph, and only they are in its breakdown", function(env)
  local module = t.module({ [[name = "pause_for", defines = {}, args = function() return {} end,
    launch = function() return { { grid = 1, block = 1, args = { ks.i64(300000) } },
      { grid = 1, block = 1, args = { ks.i64(200000) } } } end]],
    [[name = "double_in_place", args = function() return { ks.inout("f32", { 4096 }), ks.i32(4096) } end,
    launch = function() return { grid = 16, block = 256 } end]] })
  local chrome = t.folder() .. "/chrome.json"
  local run = t.recipe("bench_module", { module, "--calls", 10, "--chrome", chrome }, env)
  t.assertEquals(select(2, require("kscript.base.files").read(chrome):gsub('"ph":"X"', "")), 30)
  local row = run.report.rows[1]
  t.assertEquals({ t.each(row.trace.rows, "name"), t.each(row.trace.rows, "calls"), row.peak_bytes },
    { { "pause_for", "double_in_place" }, { 20, 10 }, 16384 }, run.stderr)
  t.assertAlmostEquals(row.busy_us, 503, 5)
  t.assertTrue(row.time_us > row.busy_us)
end)

t.foreign_test("a compiled module's call is timed with the model's configs, or with picks", function(env)
  local kernels = ks.open("tests/inductor/cache")
  local picks = t.other_picks(kernels)
  for _, with_picks in ipairs({ false, true }) do
    local path = with_picks and t.export(picks, "picks.py").path or nil
    local run = t.recipe("bench_module", { "tests/inductor/cache", "--calls", 5, path and "--picks", path }, env)
    local trace = run.report.rows[1].trace or error(run.stderr)
    t.assertTableContains(t.each(trace.categories, "category"), "library")
    for i, kernel in ipairs(kernels) do
      local row = util.filter(trace.rows, function(one) return one.name == kernel.name end)[1]
      local config = with_picks and ks.open(picks)[i].verdict.pick or kernel.default
      t.assertEquals({ row.calls, row.launches[1].block[1] }, { 5 * kernel.calls, 32 * config.num_warps })
    end
  end
end)

t.test_once("a call's matmuls are counted from their tensors, and other operators are named", function()
  local folder = t.folder({ ["count.py"] = [[
import json, sys
from types import SimpleNamespace
sys.path.insert(0, "scripts")
from bridge.releases.operators import Tally
def tensor(*shape, strides=None, dtype="bfloat16", is_cuda=True):
    return SimpleNamespace(shape=shape, stride=lambda: strides or [1] * len(shape), dtype="torch." + dtype,
                           element_size=lambda: 2, is_cuda=is_cuda)
tally = Tally()
tally.add("aten::addmm", [tensor(3, 7, strides=[0, 1]), tensor(3, 5), tensor(5, 7)], tensor(3, 7))
tally.add("aten::bmm", [tensor(4, 3, 5), tensor(4, 5, 7)], tensor(4, 3, 7))
tally.add("aten::mm", [tensor(3, 5, is_cuda=False), tensor(5, 7)], tensor(3, 7))
tally.add("aten::mm", [tensor(3, 5, dtype="complex64"), tensor(5, 7)], tensor(3, 7))
for name in ["aten::_grouped_mm", "aten::mv", "aten::convolution_backward", "symm_mem::all_reduce", "aten::cummax",
             "aten::_scaled_dot_product_cudnn_attention", "aten::upsample_bilinear2d"]:
    tally.add(name, [], None)
print(json.dumps(vars(tally)))
]] })
  local run = t.shell("python3 -B " .. t.quote(folder .. "/count.py"))
  t.assertEquals(run.code, 0, run.stderr)
  t.assertEquals(json.decode(run.stdout), {
    matmuls = { { flops = 210, dtype = "bfloat16", bytes_read = 2 * (7 + 15 + 35), bytes_written = 42 },
      { flops = 840, dtype = "bfloat16", bytes_read = 2 * (60 + 140), bytes_written = 168 } },
    unknown = { "aten::mm of complex64", "aten::_grouped_mm", "aten::mv" },
    others = { "aten::convolution_backward", "symm_mem::all_reduce" },
  })
end)

local WIDE = { flops = 1e12, dtype = "float32", bytes_read = 4096, bytes_written = 4096 }
local THIN = { flops = 1000, dtype = "float32", bytes_read = 1 << 20, bytes_written = 4096 }

---The totals of a module whose 10 calls launched `launches` matmul kernels each, in 50 ms.
local function totals_of(operators, launches, env)
  local rows = { { stem = "nvjet", subcategory = "matmul", calls = 10 * launches, total_us = 4e5 },
    { stem = "cublasLt::splitKreduce_kernel", subcategory = "matmul", calls = 10, total_us = 1e5 },
    { stem = "fmha", subcategory = "attention", calls = 10, total_us = 7e5 } }
  local given = { util.merge({ matmuls = { WIDE, THIN }, unknown = {}, others = {} }, operators), { rows = rows } }
  local run = t.lua(([[local json = require("kscript.json")
    local given, runner <close> = json.decode(%q), ks.runner()
    print(json.encode({ require("kscript.external.matmuls")(runner.inner, given[1], given[2], 10) }))]])
    :format(json.encode(given)), env)
  t.assertEquals(run.code, 0, run.stderr)
  return json.decode(run.stdout)[1]
end

t.device_test("each matmul is held against the longer of its ceiling and its floor", function(env)
  local totals = totals_of({ others = { "aten::convolution" } }, 2, env)
  t.assertEquals({ totals.count, totals.flops, totals.time_us, totals.note }, { 2, 1e12 + 1000, 50000 })
  t.assertAlmostEquals(totals.tflops, 20, 1e-6)
  t.assertAlmostEquals(totals.of_ceiling, totals.ceiling_us / 50000, 1e-9)
  t.assertAlmostEquals(totals.of_limit, totals.limit_us / 50000, 1e-9)
  t.assertTrue(totals.limit_us > totals.ceiling_us and totals.ceiling_us > 0, json.encode(totals))

  local wide = totals_of({ matmuls = { WIDE } }, 2, env) -- cuBLAS may launch two kernels for one
  t.assertEquals({ wide.limit_us > 0, wide.limit_us }, { true, wide.ceiling_us })
end)

t.test("matmuls whose flops or time are not known get a note, and no share of the ceiling", function()
  local cases = {
    ["flops of aten::_grouped_mm are not known"] = { { unknown = { "aten::_grouped_mm" } }, 3 },
    ["aten::convolution may have launched some"] = { { others = { "aten::convolution" } }, 3 },
    ["so their time is not known"] = { {}, 1 },
    ["no kernel that multiplies int32"] = { { matmuls = { util.merge(WIDE, { dtype = "int32" }) } }, 1 },
    ["could not be counted: Oops"] = { { error = "Oops" }, 2 },
  }
  for note, case in pairs(cases) do
    local totals = totals_of(case[1], case[2], t.standin())
    t.contains(totals.note, note)
    t.assertEquals({ totals.of_ceiling, totals.of_limit }, {})
  end
  t.assertNil(totals_of({ matmuls = {} }, 0, t.standin()))
end)

t.test("bench_module prints and saves the matmuls, and says when a call from Python leaves the GPU idle", function()
  local function run_with(from_python)
    local path = t.folder() .. "/out.json"
    return t.read_report(t.lua(([[
      local trace = { calls = 1, rows = {}, categories = {}, warnings = {}, devices = { { name = "G", busy_us = 30 } } }
      function ks.time_modules()
        return { { name = "m", how = "h", time_us = 100, from_python = %s, timeline = { summary = function()
          return trace end }, matmuls = { count = 7, flops = 2e9, time_us = 20, note = "Why there is no more." } } }
      end
      return ks.recipe("bench_module", { "examples/scale", "--calls", "1", "--json", %q })]]):format(from_python, path),
      t.standin()), path)
  end
  local run = run_with(true)
  t.contains(run.stdout, "busy for only 30% of a call", "library matmuls", "Why there is no more.")
  t.assertEquals(run.report.rows[1].matmuls.count, 7)
  t.assertNotStrContains(run_with(false).stdout, "waits for the host")
end)

t.foreign_test("a compiled module's library matmuls are held against the compute ceiling", function(env)
  local folder = t.folder({ ["model.py"] = [[
import torch
@torch.compile
def layers(x, w, bias, batch):
    return torch.relu(x @ w), torch.addmm(bias, x, w), torch.bmm(batch, batch)
x, w, bias, batch = (torch.randn(*shape, device="cuda", dtype=torch.bfloat16)
                     for shape in [(8192, 4096), (4096, 4096), (4096,), (8, 1024, 1024)])
layers(x, w, bias, batch)
]] })
  local python = require("kscript.toolchain.python").with_triton().executable
  local captured = t.run({ "capture", "--no-report", "--out", folder .. "/k", "--", python, folder .. "/model.py" },
    env)
  t.assertEquals(captured.code, 0, captured.stderr)
  local run = t.recipe("bench_module", { folder .. "/k", "--calls", 10 }, env)
  local row = run.report.rows[1]
  local matmuls = row.matmuls or error(run.stdout .. run.stderr)
  local flops = 2 * 2 * 8192 * 4096 * 4096 + 2 * 8 * 1024 ^ 3
  t.assertEquals({ matmuls.count, matmuls.flops, matmuls.note }, { 3, flops }, run.stdout)
  t.assertTrue(matmuls.time_us > 0.7 * row.busy_us and matmuls.time_us < row.busy_us, run.stdout)
  t.assertTrue(matmuls.of_ceiling > 0.5 and matmuls.of_ceiling < 1.15, run.stdout)
  t.contains(run.stdout, "library matmul ", "of ceiling")
  t.assertNotStrContains(run.stdout, "waits for the host")
end)
