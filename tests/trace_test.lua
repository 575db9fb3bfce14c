local files = require("kscript.base.files")
local json = require("kscript.json")
local ks = require("kscript")
local names = require("kscript.external.trace.names")
local python = require("kscript.toolchain.python")
local t = require("support")
local util = require("kscript.base.util")

local PRELUDE = [[
  local core, uv = require("kscript.core"), require("luv")
  local program = ks.compile(io.open("tests/modules/cases.cu"):read("a"))
  local kernel = program:kernel("pause_for")
  local function pause(count, us, grid)
    for _ = 1, count do kernel:launch({ grid = grid or 1, block = 1, args = { ks.i64(1000 * us) } }) end
    ks.synchronize()
  end
]]

local function script(code)
  return { t.program, "-e", PRELUDE .. code }
end

local function traced(command, env, ...)
  local args = util.extend({ ... }, { "--", table.unpack(command) })
  local run = t.recipe("trace", args, util.merge({ STANDIN_EXACT = 1 }, env))
  run.rows = {}
  for _, row in ipairs(run.report and run.report.rows or {}) do
    run.rows[row.name] = row
  end
  return run
end

local function shell_words(words)
  return table.concat(util.map(words, t.quote), " ")
end

t.device_test("a trace has each kernel's calls, times and launch shapes, and the copies", function(env)
  local run = traced(script([[pause(5, 200) pause(2, 1000, 3) ks.buffer("u8", { 4096 }):upload(("x"):rep(4096))
    print("its own") return 3]]), env)
  local row = run.rows.pause_for
  t.assertEquals({ run.code, row.calls, run.report.lost, run.report.warnings }, { 3, 7, 0, {} }, run.stderr)
  t.assertAlmostEquals(row.total_us, 3000, 30)
  t.assertAlmostEquals(row.median_us, 200, 3)
  t.assertEquals({ t.each(row.launches, "calls"), row.launches[2].grid }, { { 5, 2 }, { 3, 1, 1 } })
  t.assertEquals({ run.rows["Memcpy HtoD"].bytes, run.rows["Memcpy HtoD"].category }, { 4096, "copy" })
  t.assertEquals({ run.report.categories[1].category, run.stdout:match("^[^\n]*") }, { "other", "its own" })
  t.contains(run.stdout, t.lua("io.write(ks.devices()[1].name)", env).stdout)
end)

t.device_test("the busy share leaves out idle time, and the peak is of what was held at once", function(env)
  local run = traced(script([[ks.buffer("u8", { 64 << 20 }):close() local a, b = ks.buffer("u8", { 40 << 20 }),
    ks.buffer("u8", { 40 << 20 }) core.set_profiling(true) pause(1, 20000) uv.sleep(100) pause(1, 20000)]]), env)
  local gpu = run.report.devices[1]
  t.assertAlmostEquals(gpu.busy_us, 40000, 50)
  t.assertTrue(gpu.span_us >= 140000 and math.abs(gpu.busy - gpu.busy_us / gpu.span_us) < 1e-9)
  t.assertAlmostEquals(gpu.peak_bytes, 80 << 20, 2 << 20)
end)

t.device_test("a slow start does not make the GPU look idle, but waits between its later calls do", function(env)
  local late = traced(script("pause(1, 10) uv.sleep(1500) pause(5, 50000)"), env)
  t.assertTrue(late.report.devices[1].busy < 0.2 and late.report.devices[1].steady_busy > 0.6, late.stdout)
  t.assertNotStrContains(late.stdout, "waits for the host")

  local waiting = traced(script("pause(4, 100000) for _ = 1, 4 do pause(1, 1000) uv.sleep(20) end"), env)
  t.assertTrue(waiting.report.devices[1].busy > 0.5 and waiting.report.devices[1].steady_busy < 0.1, waiting.stdout)
  t.contains(waiting.stdout, "mostly waits for the host", "CUDA graphs or larger batches")
end)

---A timeline of one GPU, from calls of the form { name, start in us, length in us, stretch }.
local function timeline_of(calls)
  local process = { pid = 1, devices = {}, memory = {}, has_ended = true, lost = 0 }
  local events = { starts = {}, ends = {}, operations = {}, lanes = {}, stretches = {} }
  local order = {}
  local only_stretch = {}
  for i, call in ipairs(calls) do
    order[i] = i
    events.operations[i] = { symbol = call[1], grid = { 1, 1, 1 }, block = { 1, 1, 1 }, regs = 1, shared = 0 }
    events.starts[i], events.ends[i] = 1000 * call[2], 1000 * (call[2] + call[3])
    events.lanes[i] = { process = process, device = 0 }
    events.stretches[i] = call[4] or only_stretch
  end
  local fields = { command = {}, events = events, processes = { process }, order = order }
  return setmetatable(fields, require("kscript.external.trace.timeline"))
end

t.test("the later half's busy share leaves out the time between ranges", function()
  local a, b = {}, {}
  local gpu = timeline_of({ { "k", 0, 10, a }, { "k", 500, 10, a }, { "k", 510, 10, a }, { "k", 1000, 10, a },
    { "k", 9000, 10, b }, { "k", 9020, 10, b } }):summary().devices[1]
  t.assertEquals({ gpu.busy_us, gpu.span_us, gpu.steady_busy }, { 60, 1040, 30 / 40 })
end)

t.test("the breakdown and the tables split library, and the categories do not", function()
  local timeline = timeline_of({ { "nvjet_a", 0, 30 }, { "nvjet_b", 30, 20 }, { "fmha_c", 50, 25 },
    { "at::native::fill", 75, 15 }, { "mine", 90, 10 } })
  local trace = timeline:summary()
  t.assertEquals({ trace.rows[1].category, trace.rows[1].subcategory }, { "library", "matmul" })
  t.assertEquals(t.each(trace.categories, "category"), { "library", "other" })
  t.assertEquals(t.each(trace.breakdown, "category"),
    { "library matmul", "library attention", "library other", "other" })
  t.assertEquals(trace.breakdown[1],
    { category = "library matmul", kernels = 2, calls = 2, total_us = 50, share = 0.5 })

  local options = { columns = { "category" }, category_columns = { "category" }, top = 1 }
  t.contains(ks.trace_tables(trace, options), "category\nlibrary matmul\nand 4 more", "\nlibrary attention\n")
  trace.breakdown = nil -- as an earlier release wrote it
  t.contains(ks.trace_tables(trace, options), "category\nlibrary\nand 4 more", "category\nlibrary\nother")

  local own = timeline:summary({ category = function(row) return row.subcategory == "matmul" and "mine" or nil end })
  t.assertEquals({ own.breakdown[1].category, own.rows[1].subcategory }, { "mine", nil })
end)

t.device_test("child processes are traced, on one GPU", function(env)
  local child = shell_words(script("pause(4, 10)"))
  local run = traced({ "sh", "-c", ("%s & %s; wait"):format(child, child) }, env)
  t.assertEquals({ run.report.processes, run.rows.pause_for.calls, #run.rows.pause_for.launches, #run.report.devices },
    { 2, 8, 1, 1 })
end)

t.device_test("only what is launched between the profiler's marks counts, unless --whole", function(env)
  local command = script([[pause(3, 10) for _ = 1, 2 do core.set_profiling(true) pause(5, 10) core.set_profiling(false)
    pause(1, 10) uv.sleep(300) end]])
  local run = traced(command, env)
  t.assertEquals({ run.rows.pause_for.calls, run.report.left_out.outside }, { 10, 5 })
  t.assertTrue(run.report.devices[1].span_us < 300000)
  t.contains(run.stdout, "left out 5 calls outside cudaProfilerStart")
  t.assertEquals(traced(command, env, "--whole").rows.pause_for.calls, 15)
end)

t.device_test("--skip leaves out a warm-up", function(env)
  local run = traced(script("pause(1, 10) uv.sleep(400) pause(2, 10)"), env, "--skip", 0.2)
  t.assertEquals({ run.rows.pause_for.calls, run.report.left_out.skipped }, { 2, 1 })
end)

t.device_test("a process that is killed keeps what it did earlier, with a warning", function(env)
  local run = traced(script('pause(6, 10) uv.sleep(1500) uv.kill(uv.os_getpid(), "sigkill")'), env)
  t.assertEquals({ run.code, run.rows.pause_for.calls }, { 137, 6 })
  t.contains(run.stderr, "was killed")
end)

t.device_test("--time-limit and a signal end the program, and its trace is kept", function(env)
  local ready, path = t.folder() .. "/ready", t.folder() .. "/t.json"
  local endless = script(("pause(2, 10) uv.sleep(1000) io.open(%q, 'w'):close() uv.sleep(100000)"):format(ready))
  local command = t.command({ "trace", "--json", path, "--", table.unpack(endless) }, env)
  local form = "%s & run=$!; while kill -0 $run && [ ! -e %s ]; do sleep 0.05; done; kill -TERM $run; wait $run"
  local run = t.read_report(t.shell(form:format(command, t.quote(ready))), path)
  t.assertEquals({ run.code, run.report.calls }, { 130, 2 })
  t.contains(traced({ "sleep", 100 }, env, "--time-limit", 0.1).stderr, "no process started CUDA")
end)

t.device_test("the Chrome trace has a slice for each call, in order and never overlapping", function(env)
  local path = t.folder() .. "/chrome.json"
  traced(script("pause(3, 100)"), env, "--chrome", path)
  local events = json.decode(files.read(path)).traceEvents
  t.assertEquals(t.each(events, "ph"), { "M", "X", "X", "X" })
  t.assertEquals({ events[2].name, events[2].ts, events[2].tid, events[2].args.grid }, { "pause_for", 0, events[1].tid,
    { 1, 1, 1 } })
  t.assertAlmostEquals(events[3].dur, 100, 3)
  t.assertTrue(events[4].ts >= events[3].ts + events[3].dur)
end)

t.test("slices that overlap get a track each, and a name stays text", function()
  local path, lane = t.folder() .. "/c.json", { process = { pid = 1 }, device = 0, stream = 7 }
  local one = { symbol = 'a"b\\<script>%s', bytes = 1 }
  local write_chrome = require("kscript.external.trace.chrome")
  write_chrome(path, { starts = { 0, 5, 10 }, ends = { 10, 20, 12 }, operations = { one, one, one },
    lanes = { lane, lane, lane } }, { 1, 2, 3 })
  local slices = util.filter(json.decode(files.read(path)).traceEvents, function(event) return event.ph == "X" end)
  t.assertEquals({ t.each(slices, "tid"), slices[1].name }, { { 1, 2, 1 }, one.symbol })
end)

t.test("lost records and a CUPTI that is taken or denied are reported, and the program runs on", function()
  local cases = { STANDIN_CUPTI_SILENT = "3 records of process", STANDIN_CUPTI_HELD = "a profiler of its own",
    STANDIN_CUPTI_DENIED = "was not traced: CUPTI failed: CUPTI_ERROR_INSUFFICIENT_PRIVILEGES" }
  for setting, message in pairs(cases) do
    local run = traced(script("pause(3, 10) print('ran')"), t.standin({ [setting] = 1 }))
    t.assertEquals({ run.code, run.stdout:match("^%w*"), run.report }, { 1, "ran" })
    t.contains(run.stderr, message)
  end
end)

t.device_test("a profiler that the program starts later is refused, and the trace is whole", function(env)
  local run = traced(script("print(ks.time({ kernel = kernel, grid = 1, block = 1, args = { ks.i64(9) } }).timer)"),
    env)
  t.assertEquals({ run.stdout:match("^%w*"), run.report.lost }, { "events", 0 })
  t.assertTrue(run.rows.pause_for.calls >= 12)
end)

t.test("trace refuses bad usage before it runs anything, and leaves no temporary files", function()
  local witness, temporary = t.folder() .. "/ran", t.folder()
  t.contains(t.run({ "trace", "--chrome", "/no/where", "--", "touch", witness }).stderr, "cannot use --chrome")
  t.contains(t.run({ "trace", "--", "touch", witness }, { CUDA_INJECTION64_PATH = "x" }).stderr, "another tool")
  t.contains(t.run({ "trace", "--", "touch", witness }, { TMPDIR = t.folder({}, "a:b") }).stderr, "set TMPDIR")
  t.assertFalse(files.is_file(witness))
  t.assertEquals({ t.run({ "trace", "--", "true" }, { TMPDIR = temporary }).code, files.list(temporary) }, { 1, {} })
end)

t.test_once("Python tells the tracer of autotuning, and of a worker's sudden exit", function()
  local folder = t.folder({ ["triton/__init__.py"] = "", ["triton/runtime/autotuner.py"] = [[
class Autotuner:
    def _bench(self, run): run()
]], ["run.py"] = [[
import ctypes, os
from triton.runtime.autotuner import Autotuner
cuda = ctypes.CDLL("libcuda.so.1")
cuda.cuInit(0)
data = ctypes.create_string_buffer(8)
copy = lambda: cuda.cuMemcpyHtoD_v2(data, data, ctypes.c_size_t(8))
copy()
for _ in range(3): Autotuner()._bench(copy)
copy()
os._exit(0)
]] })
  local run = traced({ "python3", folder .. "/run.py" }, t.standin())
  t.assertEquals({ run.report.calls, run.report.left_out.autotuning, run.report.warnings }, { 2, 3, {} })
end)

t.test_once("a profiler in Python gets CUPTI, whether it starts before CUDA or after", function()
  local folder = t.folder({ ["triton/__init__.py"] = "", ["triton/profiler/profile.py"] = [[
import ctypes, os
def start():
    folder = os.environ["TRITON_CUPTI_LIB_PATH"]
    cupti = ctypes.CDLL("libcuda.so.1" if folder == "own" else folder + "/libcupti.so")
    print(cupti.cuptiSubscribe(ctypes.byref(ctypes.c_void_p()), None, None), folder == "own")
]], ["run.py"] = [[
import ctypes, os, sys
from triton.profiler.profile import start
cuda, data = ctypes.CDLL("libcuda.so.1"), ctypes.create_string_buffer(8)
steps = {"i": lambda: cuda.cuInit(0), "c": lambda: cuda.cuMemcpyHtoD_v2(data, data, ctypes.c_size_t(8)), "p": start}
for step in sys.argv[1]: steps[step]()
print(os.environ["TRITON_CUPTI_LIB_PATH"])
]] })
  for steps, how_much in pairs({ icpc = "was traced only in part", pic = "was not traced" }) do
    local run = traced({ "python3", folder .. "/run.py", steps }, t.standin({ TRITON_CUPTI_LIB_PATH = "own" }))
    t.assertEquals({ run.stdout:match("^.-own"), run.report and run.report.calls },
      steps == "icpc" and { "0 False\nown", 1 } or { "0 True\nown" }, run.stderr)
    t.contains(run.stderr, how_much .. ": it uses a profiler of its own")
  end
end)

t.test("names give stems and categories", function()
  local cases = {
    { "triton_poi_fused_add_0", "triton pointwise" }, { "triton_red_fused_sum_1", "triton reduction" },
    { "triton_per_fused_2", "triton persistent" }, { "triton_tem_fused_mm_3", "triton template" },
    { "triton_for_fused_4", "triton other" }, { "nvjet_tst_256x128_64x4", "library" },
    { "void at::native::(anonymous namespace)::fill<4, std::array<char*, 1ul> >(int)", "library", "at::native::fill" },
    { "void cutlass::Kernel2<x>(x::Params)", "library", "cutlass::Kernel2" }, { "mine(float*)", "other", "mine" },
    { "conv2d_c1_k1_nhwc_specialized", "library" }, { "softmax_warp_mine(float*)", "other", "softmax_warp_mine" },
    { "void convolve_common_engine_float_NHWC<__half, 128>(int)", "library", "convolve_common_engine_float_NHWC" },
  }
  for _, case in ipairs(cases) do
    t.assertEquals({ names.category(case[1], false), names.stem(case[1]) }, { case[2], case[3] or case[1] })
  end
  t.assertEquals(require("kscript.core").demangle("_ZN4demo4spinILi50EEEvv"), "void demo::spin<50>()")
end)

t.test("a library kernel's name says whether it is a matmul, attention or a convolution", function()
  local cases = {
    matmul = { "nvjet_sm90_tst_64x8_64x16_4x1_v_bz_splitK_TNT", "void gemmSN_TN_kernel<float, 128>(int)",
      "sm90_xmma_gemm_bf16bf16_bf16f32_f32_tn_n_tilesize128x128x64_execute_segment_k_off_kernel__5x_cublas",
      "void cublasLt::splitKreduce_kernel<32, 16>(int)", "ampere_sgemm_64x32_sliced1x4_tn",
      "std::enable_if<true, void>::type internal::gemvx::kernel<int, float>(cublasGemvParams<float>)",
      "void cutlass::Kernel2<cutlass_80_simt_sgemm_64x64_8x5_tn_align1>(x::Params)" },
    attention = { "cudnn_generated_fort_native_sdpa_sm90_flash_fprop_wgmma_f16_knob_7_64x128x256_4x1x1_kernel0_0",
      "void pytorch_flash::flash_fwd_kernel<Flash_fwd_kernel_traits<64> >(int)",
      "fmha_cutlassF_f16_aligned_64x128_rf_sm80(int)", "void cudnn::fusion::compute_dot_do_o_specialized<true, 128>()",
      "void cutlass::device_kernel<flash::FlashAttnFwdSm90<cutlass::gemm::Shape> >(int)" },
    convolution = { "sm90_xmma_fprop_implicit_gemm_bf16bf16_bf16f32_f32_nhwckrsc_nhwc_execute_kernel__5x_cudnn",
      "void cutlass__5x_cudnn::Kernel<cutlass_tensorop_bf16_s16816fprop_optimized_bf16_64x128_32x6_nhwc_align8>(int)",
      "void cudnn::detail::implicit_convolve_sgemm<float>(int)", "void cudnn::detail::dgrad_engine<float>(int)",
      "wgrad2d_c1_k1_nhwc_reduce", "conv2d_c1_k1_nhwc_specialized", "volta_scudnn_128x64_relu_small_nn_v1",
      "void at::native::(anonymous namespace)::conv_depthwise2d_forward_kernel<1, float, int>(int)",
      "void cudnn::engines_precompiled::nchwToNhwcKernel<float>(int)",
      "void fft2d_r2c_32x32<float>(float2*, cudnn::reduced_divisor)",
      "void precomputed_convolve_sgemm<__nv_bfloat16, 128>(int)", "void explicit_convolve_sgemm<float>(int)" },
    none = { "void cudnn::bn_fw_tr_1C11_kernel_NCHW<float>(int)", "ncclDevKernel_AllGather_RING_LL",
      "void flashinfer::norm::RMSNormKernel<8u>(int)", "void at::native::elementwise_kernel<gemm_caller>(int)",
      "void at::native::convert_indices_from_coo_to_csr_cuda_kernel<int>(int)",
      "void (anonymous namespace)::softmax_warp_backward<c10::BFloat16, 10>(int)" },
  }
  for expected, all in pairs(cases) do
    for _, name in ipairs(all) do
      t.assertEquals({ names.category(name, false), names.subcategory(name) or "none" }, { "library", expected }, name)
    end
  end
end)

t.device_test("a trace is joined to a module, and weighs later reports", function(env)
  local module = t.module({ [[name = "short", entry = "pause_for", defines = {}, args = function() return {} end,
    launch = function() return { grid = 1, block = 1, args = { ks.i64(100000) } } end]], t.twice({ t.RIGHT }) })
  env = util.merge(env, { STANDIN_EXACT = 1 })
  local run = traced(script("pause(9, 200)"), env, module)
  t.assertStrContains(run.stdout, " 9 +1.8%d+ +20%d.%d+ +10%d.%d+ +[12].%d+ +ok[^\n]* short", true)
  local report = t.recipe("bandwidth", { module, "--trace", run.path }, env)
  t.assertEquals(t.each(report.report.kernels, "calls"), { 9, 0 })
  t.assertAlmostEquals(report.report.rows[1].in_model_us, 200, 3)
  t.contains(report.stdout, "in model us", "the trace has no call of it")
  t.contains(files.read((t.page("report", { report.path }))), '"in_model_us":20')
  t.assertEquals(ks.open(report.path)[1].in_model_us, report.kernel.in_model_us)
end)

t.test("kernels of one name are told apart by their grids, or else share their calls", function()
  local kernels = ks.open("tests/inductor/cache")
  local grid = select(2, require("kscript.data.kernel").traced_as(kernels[1]))
  local function trace_of(launch_grid)
    return { format = "kscript-trace", version = 1,
      rows = { { name = kernels[1].name, launches = { { grid = launch_grid, calls = 40, median_us = 2.5 } } } } }
  end
  local found = ks.open("tests/inductor/cache", { trace = trace_of(grid) })
  t.assertEquals({ found[1].calls, found[1].in_model_us, found[1].modules[1].calls, found[2].calls },
    { 40, 2.5, 40, 0 })
  local twice = ks.open({ "tests/inductor/cache", "tests/inductor/cache" }, { trace = trace_of(grid) })
  t.assertEquals({ twice[1].calls, twice[#kernels + 1].calls, twice[1].in_model_us }, { 20, 20 })
  local sized = ks.open("tests/inductor/kinds/symbolic.py")[1]
  local both = { shape = { s77 = { 64, 4096 } }, match = sized.name }
  local second = ks.open("tests/inductor/kinds/symbolic.py", both)[2]
  both.trace = trace_of(select(2, require("kscript.data.kernel").traced_as(second)))
  both.trace.rows[1].name = sized.name
  t.assertEquals(t.each(ks.open("tests/inductor/kinds/symbolic.py", both), "calls"), { 0, 40 })
end)

t.test("a trace that is damaged, newer or of another program is refused by name", function()
  local cases = { ['{"format": "kscript-results"}'] = "is not a trace", ["{"] = "is not valid JSON",
    ['{"format": "kscript-trace", "version": 2}'] = "upgrade it",
    ['{"format": "kscript-trace", "version": 1, "rows": [{"name": 3}]}'] = "'rows' is missing or damaged",
    ['{"format": "kscript-trace", "version": 1, "rows": []}'] = "has none of these kernels" }
  for text, message in pairs(cases) do
    local run = t.run({ "bench_kernels", "examples/scale", "--trace", t.folder({ t = text }) .. "/t" })
    t.assertEquals(run.code, 2)
    t.contains(run.stderr, message)
  end
end)

t.gpu_test("no record is lost in a million launches", function(env)
  local run = traced(script("pause(1000000, 0)"), env)
  t.assertEquals({ run.rows.pause_for.calls, run.report.lost }, { 1000000, 0 })
end)

t.gpu_test("kernels keep their names though modules are unloaded, in graphs too", function(env)
  local run = traced(script([[local stream = ks.stream()
    for i = 1, 40 do
      local own <close> = ks.compile(('extern "C" __global__ void k%d() {}'):format(i))
      local function launch() own:kernel("k" .. i):launch({ grid = i, block = 1, stream = stream }) end
      launch()
      local graph <close> = stream:capture(launch)
      graph:launch(stream)
      stream:synchronize()
    end]]), env)
  for i = 1, 40 do
    local row = run.rows["k" .. i] or { launches = {} }
    t.assertEquals({ row.calls, t.each(row.launches, "grid") }, { 2, { { i, 1, 1 } } })
  end
  t.assertEquals(run.report.warnings, {})
end)

t.foreign_test("a program on CUDA's runtime is traced with its graphs, however it ends", function(env)
  t.need("nvcc")
  local program = t.folder() .. "/runtime"
  t.assertEquals(t.shell("nvcc -arch=native tests/programs/runtime.cu -o " .. t.quote(program)).code, 0)
  for _, ending in ipairs({ "return", "reset", "fork", "kill" }) do
    local run = traced({ program, ending }, env)
    local direct, graphed = run.rows["void demo::spin<100>()"], run.rows["void demo::spin<50>()"]
    t.assertEquals({ direct.calls, graphed.calls, run.rows.Memset.calls, run.rows["Memcpy HtoD"].bytes,
      run.report.lost }, { 10, 15, 1, 1 << 20, 0 }, ending .. run.stderr)
    t.assertAlmostEquals(graphed.median_us, 50, 2)
    t.assertAlmostEquals(run.report.devices[1].peak_bytes, 96 << 20, 1 << 20)
    t.assertEquals(#run.report.warnings, ending == "kill" and 1 or 0, run.stderr)
  end
end)

local function model(how, env)
  local run = traced({ python.with_triton().executable, "tests/programs/model.py", how }, env)
  t.assertEquals(run.code, 0, run.stderr)
  return run
end

t.foreign_test("PyTorch's forked workers are traced to their ends", function(env)
  local run = model("forked", env)
  t.assertEquals({ run.report.processes, run.report.rows[1].calls, run.report.warnings }, { 2, 40, {} })
end)

t.foreign_test("PyTorch's own profiler still works, and the trace says that it is there", function(env)
  local run = model("profiled", env)
  t.assertEquals({ run.stdout:match("^%d+"), run.report.rows[1].calls }, { "21", 20 }, run.stderr)
  t.contains(run.stderr, "was traced only in part: it uses a profiler of its own")
end)

t.foreign_test("Proton, which brings another CUPTI, still works when it starts with the GPU busy", function(env)
  local run = model("under_proton", env)
  t.assertEquals({ run.stdout:match("^%d+"), run.report.rows[1].calls }, { "21", 20 }, run.stderr)
  t.contains(run.stderr, "was traced only in part: it uses a profiler of its own")
end)

t.foreign_test("the peak has PyTorch's expandable segments, once", function(env)
  t.assertAlmostEquals(model("expandable", env).report.devices[1].peak_bytes, 1 << 30, 64 << 20)
end)

t.foreign_test("Inductor's kernels are traced inside its CUDA graphs, without their autotuning", function(env)
  local run = model("reduce-overhead", env)
  local own = util.filter(run.report.rows, function(row) return row.category:find("^triton") end)
  t.assertTrue(#own >= 2 and run.report.left_out.autotuning > 0, run.stdout)
  for _, row in ipairs(own) do
    t.assertEquals({ row.calls, #row.launches, run.report.lost }, { 20, 1, 0 }, run.stdout)
  end
end)
