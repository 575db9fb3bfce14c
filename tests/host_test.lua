local files = require("kscript.base.files")
local t = require("support")
local util = require("kscript.base.util")

local RIGHT, NOTHING, ALSO_RIGHT = 0, 8, 11

local function copying(modes, more, extra)
  t.need_nvcc()
  local fields = ([[name = "copy", source = "host.cpp", host = true, setup = "prepare", options = { "-lcuda" },
    params = { MODE = { %s } }, defines = {},
    args = function() return { ks.output("f32", { 4096 }), ks.input("f32", { 4096 }), ks.i32(4096) } end,
    launch = function(c, _, _, a) return { args = { a[1], a[2], a[3], ks.i32(c.MODE) } } end,
    %s]]):format(table.concat(modes, ", "), more or "")
  return t.module(fields, util.merge({ ["host.cpp"] = files.read("tests/modules/host.cpp") }, extra))
end

local function device_test(name, run)
  t.device_test(name, function(env)
    run(util.merge(t.fresh(env), { STANDIN_TIMES_COPIES = 1 }))
  end)
end

device_test("a host function that faults, hangs or exits costs one config, and all share one build", function(env)
  local modes = require("kscript").range(RIGHT, ALSO_RIGHT) -- each that tests/modules/host.cpp has
  if t.program:find("sanitized$") then
    env.ASAN_OPTIONS = os.getenv("ASAN_OPTIONS") .. ":handle_segv=0:detect_leaks=0"
  end
  local run = t.expect(t.sweep(copying(modes), env, "--timeout", 3), { "ok", "crash", "timeout", "crash", "crash",
    "launch_error", "launch_error", "wrong_result", "wrong_result", "wrong_result", "crash", "ok" })
  local messages = t.each(run.results, "message")
  t.contains(messages[2], "signal 11")
  t.contains(messages[4], "exited with code 3")
  t.contains(messages[6], "threw an exception: no such algorithm")
  t.contains(messages[7], "the host function returned 7")
  t.contains(messages[11], "as by cudaDeviceReset")
  t.assertEquals({ run.report.compiled, run.kernel.meta.host, run.results[1].timer }, { 1, true, "cupti" })
  t.assertTrue(run.results[1].time_us < 100000, "the set-up, which sleeps for 0.2 s, is not timed")
end)

device_test("a host function is timed by events and back to back, and is tuned from the store", function(env)
  local folder = copying({ RIGHT, ALSO_RIGHT })
  for _, timer in ipairs({ "events", "batch" }) do
    t.assertEquals(t.expect(t.sweep(folder, env, "--timer", timer), { "ok", "ok" }).report.timer, timer)
  end
  t.assertTrue(t.recipe("tune", { folder, "--rounds", 1 }, env).report.measured > 0)
  t.assertEquals(t.recipe("tune", { folder, "--rounds", 1 }, env).report.measured, 0)
end)

device_test("a function that queues nothing has no time, even unchecked", function(env)
  t.contains(t.expect(t.sweep(copying({ NOTHING }, "check = false"), env), { "launch_error" }).stdout, "queued no work")
end)

device_test("the builds of two configs share no static variable", function(env)
  local source = [[#include <cuda.h>
    inline int &bytes() { static int value = BYTES; return value; }
    void copy(float *y, const float *x, int, int) { cuMemcpyDtoDAsync((CUdeviceptr)y, (CUdeviceptr)x, bytes(), 0); }
    void prepare() {}]]
  local folder = copying({ 16384, 8192 }, "defines = function(c) return { BYTES = c.MODE } end",
    { ["host.cpp"] = source })
  t.expect(t.sweep(folder, env), { "ok", "wrong_result" })
end)

device_test("a C function is linked with a further source and the user's library, whose edits are seen", function(env)
  local folder = copying({ RIGHT }, [[source = "host.c", options = { "-lcuda", "size.c", "-Llib", "-lown" }]], {
    ["host.c"] = [[#include <cuda.h>
      extern "C" int size_of_one(void);
      extern "C" int share(void);
      void prepare(void) {}
      void copy(float *restrict y, void *untyped, int n, int mode) {
        const float *x = untyped;
        cuMemcpyDtoDAsync((CUdeviceptr)y, (CUdeviceptr)x, n * size_of_one() / share(), 0);
      }]],
    ["size.c"] = "int size_of_one(void) { int class = 4; return class; }",
    ["lib/own.c"] = "int share(void) { return SHARE; }",
  })
  local function tune_with(share)
    local command = "cd %s/lib && cc -shared -fPIC -DSHARE=%d own.c -o libown.so"
    t.assertEquals(t.shell(command:format(t.quote(folder), share)).code, 0)
    return t.recipe("tune", { folder, "--rounds", 1 }, env)
  end
  t.expect(tune_with(1), { "ok" })
  t.expect(tune_with(2), { "wrong_result" })
end)

t.test_once("mistakes in a host function's module name their cause", function()
  for more, cause in pairs({
    ['entry = "absent"'] = "host.cpp has no 'absent'",
    ['setup = "absent"'] = "host.cpp has no 'absent'",
    ["launch = function() return {} end"] = "copy takes 4 arguments, but is given 3",
    ["launch = function(_, _, _, a) return { args = { a[1], a[2], a[3], ks.f32(1) } } end"] = "argument 4 is ks.f32",
    ["launch = function() return { grid = 1 } end"] = "grid",
    ["launch = function() return { {}, {} } end"] = "a host function is called once",
    ["options = {}"] = "name the library or the source that defines it",
    ['compiler = "nvrtc"'] = "nvrtc compiles no host code",
    ["host = false"] = "only a host function has a setup",
  }) do
    local run = t.compile(copying({ RIGHT }, more))
    t.contains(run.stdout .. run.stderr, cause)
  end
end)

t.test_once("a struct is laid out as the host function has it", function()
  local launch = "launch = function() return { args = { ks.struct({ ks.f32(1), ks.i32(2), ks.f32(3) }) } } end"
  local folder = copying({ RIGHT }, launch,
    { ["host.cpp"] = "#include <cuda_runtime.h>\nstruct S { float gain; float2 shift; };\n"
      .. "void copy(cudaStream_t, const S &s) {}\nvoid prepare() {}" })
  t.contains(t.compile(folder).stderr, "S has 16 bytes", "shift.x (f32 at 8)")
end)

local LAUNCHING = [[
#include <cstdio>
__global__ void pause(float *y, int ns, bool traps) {
  if (traps) __trap();
  unsigned long long start, now;
  asm volatile("mov.u64 %0, %globaltimer;" : "=l"(start));
  do asm volatile("mov.u64 %0, %globaltimer;" : "=l"(now));
  while (now - start < ns);
  y[threadIdx.x] = threadIdx.x;
}
enum { ONE, TWO, TRAP, BAD_LAUNCH, WAITS, FORKS, ESCAPES, RESETS };
// It takes no stream, as much host code does not.
void run(float *y, int mode) {
  static cudaStream_t side;
  static cudaEvent_t event;
  if (!side) cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking), cudaEventCreate(&event);
  if (mode == RESETS) cudaDeviceReset();
  if (mode == FORKS) cudaEventRecord(event), cudaStreamWaitEvent(side, event);
  pause<<<1, mode == BAD_LAUNCH ? 4096 : 32, 0, mode == FORKS || mode == ESCAPES ? side : 0>>>(y, 200000, mode == TRAP);
  if (mode == FORKS) cudaEventRecord(event, side), cudaStreamWaitEvent(0, event);
  if (mode == TWO) pause<<<1, 32>>>(y, 200000, false);
  if (mode == WAITS) cudaDeviceSynchronize();
}
int main() { run(nullptr, ONE); }
]]

local function launching(modes, more)
  return t.module(([[name = "run", host = true, params = { MODE = { %s } }, defines = {},
    args = function() return { ks.output("f32", { 32 }) } end,
    launch = function(c, _, _, a) return { args = { a[1], ks.i32(c.MODE) } } end, %s]]):format(modes, more or ""),
    { ["k.cu"] = LAUNCHING })
end

t.gpu_test("a host function's time is that of all its kernels, and misusing the GPU costs one config", function(env)
  local run = t.sweep(launching("0, 1, 2, 3, 4, 5, 6, 7, 8"), env)
  local results = run.results
  -- Work that escapes to another stream is caught by its outputs or by its timestamps, whichever shows it first.
  local escaped = results[7].status == "launch_error" and "launch_error" or "wrong_result"
  t.expect(run, { "ok", "ok", "crash", "launch_error", "ok", "ok", escaped, "crash", "ok" })
  t.contains(results[8].message, "as by cudaDeviceReset")
  for position, us in pairs({ [1] = 200, [2] = 400, [5] = 200, [6] = 200 }) do
    t.assertAlmostEquals(results[position].time_us, us, 10)
    t.assertEquals(util.find(results[position].flags, "host_bound") ~= nil, position == 5)
  end
  t.contains(results[4].message, "left a CUDA error behind")
  t.contains(t.sweep(launching("6", "check = false"), env).stdout, "a stream that does not wait")
end)

t.gpu_test("a host function's metrics are measured, and it passes the sanitizer", function(env)
  local run = t.expect(t.sweep(launching("1"), env, "--measure", "energy", "--sanitize"), { "ok" })
  t.assertTrue(run.results[1].energy_uj > 0)
  t.assertNotNil(run.kernel.sanitized)
end)
