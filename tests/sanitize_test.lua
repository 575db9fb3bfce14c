local files = require("kscript.base.files")
local t = require("support")

-- It logs its tool and runs the program as the real one would. It blames a launch whose bytes hold $BLAMED.
local FAKE = [[#!/bin/bash
echo "$2" >>"$(dirname "$0")/tools"
[ -z "$SLOW" ] || sleep 60
[ -z "$UNSUPPORTED" ] || { printf '========= COMPUTE-SANITIZER\n========= Error: Device not supported\n'; exit 99; }
"${@: -4}" || exit
if [ "$2" = racecheck ] && grep -qaE "${BLAMED:-nothing at all}" "${@: -1}"; then
  printf '========= COMPUTE-SANITIZER\n========= Error: Race reported between Write access at k+0x1\n'
  printf '=========     and Read access at k+0x2\n========= \n========= RACECHECK SUMMARY: 1 hazard\n'
  exit 99
fi
]]

local function with_fake(settings)
  local folder = t.folder({ ["compute-sanitizer"] = FAKE })
  t.shell("chmod +x " .. t.quote(folder .. "/compute-sanitizer"))
  settings.PATH = folder .. ":" .. os.getenv("PATH")
  return t.fresh(t.standin(settings)), folder .. "/tools"
end

local function hex(microseconds)
  return ("%02x"):rep(8):format(("<i8"):pack(1000 * microseconds):byte(1, 8))
end

local function pauses()
  return t.pauses("{ 400, 100, 200, 300 }", "c.N")
end

t.test("a pick that fails is rejected and the next best takes its place, in a sweep and in a search", function()
  for _, recipe in ipairs({ "sweep_configs", "tune" }) do
    local env, tools = with_fake({ BLAMED = hex(100) })
    local run = t.recipe(recipe, { pauses(), "--sanitize" }, env)
    t.assertEquals({ run.code, run.kernel.best, run.kernel.sanitized }, { 0, { N = 200 }, true }, run.stderr)
    for _, result in ipairs(run.results) do
      t.assertEquals(result.message, result.config.N == 100 and "compute-sanitizer's racecheck: "
        .. "Error: Race reported between Write access at k+0x1 and Read access at k+0x2" or nil)
    end
    t.contains(run.stdout, "the pick passed compute-sanitizer's")
    t.assertEquals(files.read(tools), "memcheck\nracecheck\nmemcheck\nracecheck\ninitcheck\n")
    run = t.recipe(recipe, { pauses() }, env)
    t.assertEquals({ run.kernel.best, run.kernel.sanitized }, { { N = 100 } })
  end
end)

t.test("a pick from the store is sanitized too", function()
  local env, module = with_fake({ BLAMED = hex(100) }), pauses()
  t.assertEquals(t.recipe("profile_graph", { module }, env).kernel.best, { N = 100 })
  local run = t.recipe("profile_graph", { module, "--sanitize" }, env)
  t.assertEquals({ run.kernel.best, run.kernel.sanitized, run.results[1].origin }, { { N = 200 }, true, "store" })
end)

t.test("when every config fails, there is no pick", function()
  local run = t.recipe("tune", { pauses(), "--sanitize" }, (with_fake({ BLAMED = "pause_for" })))
  t.expect(run, { "wrong_result", "wrong_result", "wrong_result", "wrong_result" })
  t.assertEquals({ run.code, run.kernel.best }, { 1 })
end)

t.test("the watched program has the module's data, scratch and constants", function()
  local module = t.module([[name = "scaled", constants = { factors = "k" },
    args = function()
      return { ks.output("f32", { 4 }), ks.input("f32", { 4 }, { fill = function(i) return i end }), ks.i32(4),
        k = ks.input("f32", { 2 }) }
    end,
    launch = function() return { { grid = 1, block = 4 },
      { entry = "count", grid = 1, block = 4, args = { ks.scratch("u64", { 1 }, { fill = 0 }), ks.i32(4) } } } end,]])
  t.assertTrue(t.sweep(module, with_fake({}), "--sanitize").kernel.sanitized)
end)

t.test("a sanitizer that is missing, refuses the GPU or takes too long rejects nothing, and is said", function()
  for cause, env in pairs({
    ["compute-sanitizer is not in the CUDA toolkit"] = t.standin({ PATH = "/usr/bin:/bin" }),
    ["memcheck failed: Error: Device not supported"] = with_fake({ UNSUPPORTED = 1 }),
    ["memcheck was still running after 0.6 s"] = with_fake({ SLOW = 1 }),
  }) do
    local run = t.lua(([[
      local kernels = ks.open(%q)
      local runner <close> = ks.runner({ sanitize = true })
      runner:measure(kernels[1], kernels[1].candidates)
      require("kscript.search.sanitize").TIMEOUTS_PER_TOOL = %s
      runner:each(kernels, function() end)
      t.assertEquals(runner:best(kernels[1]).status, "ok")
      t.assertFalse(runner:report().kernels[1].sanitized)
      print(table.concat(runner:notes(kernels[1]), "\n"))]]):format(pauses(), env.SLOW and 0.06 or 60), env)
    t.contains(run.stdout, "the pick was NOT run under compute-sanitizer: " .. cause)
    t.contains(run.stderr, "warning", cause)
  end
end)

t.test("--sanitize needs something to run", function()
  t.contains(t.compile(pauses(), nil, "--sanitize").stderr, "--sanitize and --compile-only cannot go together")
  t.contains(t.sweep(t.results({ { 1 } }), nil, "--sanitize").stdout, "NOT run", "a recording holds no code")
end)

-- No value can show these faults: an integer is multiplied by zero, and the race has the same winner every time.
local HIDDEN = [[
__global__ void k(int *y, const int *x, int *spare, int n, int fault, int zero) {
  __shared__ volatile int tile[128];
  const int i = threadIdx.x;
  tile[i] = x[i];
  if (fault != 2) __syncthreads();
  y[i] = x[i] + zero * tile[127 - i] + (fault == 1 ? zero * x[n] : 0) + (fault == 3 ? zero * spare[i] : 0);
  for (const long long start = clock64(); clock64() - start < 40000 - 10000 * fault;) {}
}]]

t.gpu_test("each of the real tools rejects a fault that no check of values can see", function(env)
  t.need("compute-sanitizer")
  if t.program:find("sanitized$") then t.skip("two sanitizers cannot watch one program") end
  local module = t.module([[name = "k", params = { FAULT = { 0, 1, 2, 3 } }, defines = {},
    args = function() return { ks.output("i32", { 128 }), ks.input("i32", { 128 }) } end,
    launch = function(c, _, _, a)
      local spare = ks.scratch("i32", { 128 })
      return { grid = 1, block = 128, args = { a[1], a[2], spare, ks.i32(128), ks.i32(c.FAULT), ks.i32(0) } }
    end,]], { ["k.cu"] = HIDDEN })
  t.assertEquals(t.expect(t.sweep(module, env), { "ok", "ok", "ok", "ok" }).kernel.best, { FAULT = 3 })
  local run = t.sweep(module, env, "--sanitize")
  if run.stderr:find("Device not supported") then t.skip("compute-sanitizer does not support this machine") end
  t.expect(run, { "ok", "wrong_result", "wrong_result", "wrong_result" })
  t.contains(run.results[2].message, "memcheck: Invalid __global__ read")
  t.contains(run.results[3].message, "racecheck", "Race reported")
  t.contains(run.results[4].message, "initcheck: Uninitialized")
  t.assertEquals({ run.kernel.best, run.kernel.sanitized }, { { FAULT = 0 }, true })
end)
