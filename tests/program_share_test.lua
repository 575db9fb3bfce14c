local files = require("kscript.base.files")
local json = require("kscript.json")
local ks = require("kscript")
local lfs = require("lfs")
local t = require("support")
local util = require("kscript.base.util")

local CAPTURE = "tests/captures/launches-1"

---The text of a trace of 1000 us, in which kernels took these times, by name.
local function trace_of(times, more)
  local rows = util.map(util.sorted_keys(times), function(name)
    return { name = name, launches = { { grid = { 1, 1, 1 }, calls = 10, median_us = 1, total_us = times[name] } } }
  end)
  return json.encode(util.merge({ format = "kscript-trace", version = 1, total_us = 1000, rows = rows }, more))
end

local function tuned(more)
  local results = t.results({ { 10 }, { 5 } }, { { 10 }, { 8 } }, { { false }, { 1 } })
  local trace = t.folder({ t = trace_of({ k1 = 100, k2 = 200, k3 = 50, nvjet = 650 }, more) }) .. "/t"
  return t.recipe("tune", { results, "--trace", trace })
end

local function capture_with(trace)
  local folder = t.folder() .. "/kernels"
  t.assertEquals(t.shell(("cp -r %s %s"):format(CAPTURE, t.quote(folder))).code, 0)
  if trace then assert(files.write(folder .. "/trace.json", trace)) end
  return folder
end

---As if each kernel's pick were twice as fast as its default.
local function total_line(kernels, options)
  return ks.total_line(util.map(kernels, function(kernel)
    return { kernel = kernel, default_us = 2, pick_us = 1, speedup = 2 }
  end), options)
end

t.test("with a trace, the gain is also given as a share of the program's GPU time, and is saved", function()
  local run = tuned() -- a trace of an earlier release has no steady_busy
  t.contains(run.stdout, "200.00 us by default, 130.00 us with the picks, 1.538x\nThese kernels take 30.0% of the"
    .. " program's GPU time, so the picks should save about 9.0% of it. That is an estimate", "kscript optimize")
  t.assertNotStrContains(run.stdout, "waits for the host")
  t.assertEquals({ run.report.program.gpu_us, run.report.program.kernels }, { 1000, 2 })
  t.assertAlmostEquals(run.report.program.gain, 0.09, 1e-9)
  t.contains(t.export(run.path, "picks.h").stdout, "should save about 9.0%")
end)

t.test("the total says when the program's busiest GPU is mostly idle", function()
  local function with_busy(share)
    return tuned({ devices = { { busy_us = 1, steady_busy = 0.01 }, { busy_us = 999, steady_busy = share } } }).stdout
  end
  t.contains(with_busy(0.3), "busy for only 30% of the time", "mostly waits for the host")
  t.assertNotStrContains(with_busy(0.6), "waits for the host")
end)

t.test("a capture's own trace gives the share, and changes no weights", function()
  local plain = ks.open(capture_with())
  t.contains(total_line(plain), "2.000x\nThis is for these kernels only.", "capture with --trace")

  local folder = capture_with(trace_of({ [plain[1].name] = 400 }, { devices = { { busy_us = 1, steady_busy = 0.6 } } }))
  local kernels = ks.open(folder)
  t.assertEquals({ t.each(kernels, "calls"), kernels[1].in_model_us }, { t.each(plain, "calls") })
  t.contains(total_line(kernels), " 40.0% of the program's GPU time", "save about 20.0%")
  t.assertNotStrContains(total_line(kernels), "waits for the host")
  t.contains(total_line(kernels, { idle_below = 0.7 }), "waits for the host")
end)

t.test("the total says why a capture's own trace gives no share", function()
  local stale = capture_with(trace_of({ k1 = 400 }))
  lfs.touch(stale .. "/trace.json", os.time() - 60, os.time() - 60) -- an earlier capture left it
  t.contains(total_line(ks.open(stale)), "for these kernels only", "it is older than the capture")

  local partial = capture_with(trace_of({ k1 = 400 }, { warnings = { "3 records were lost" } }))
  local line = total_line(ks.open(partial))
  t.contains(line, "for these kernels only", "3 records were lost")
  t.assertNotStrContains(line, "capture with --trace")
end)

t.test("no gain is estimated over a default that Triton's autotuner would replace", function()
  local trace = t.folder({ t = trace_of({ decay = 400, mixed = 100 }) }) .. "/t"
  local kernels = ks.open("tests/captures/jit-1", { trace = trace })
  local with_autotuned = total_line(kernels)
  t.contains(with_autotuned, " 50.0% of the program's GPU time", "Triton's autotuner would improve on the defaults")
  t.assertNotStrContains(with_autotuned, "should save")
  t.contains(total_line({ util.named(kernels, "mixed") }), "should save about 5.0%")
end)

t.test("a capture whose own trace is damaged still opens, with a warning", function()
  local run = t.lua(("print(#ks.open(%q) > 0)"):format(capture_with("{")))
  t.assertEquals({ run.code, run.stdout }, { 0, "true\n" })
  t.contains(run.stderr, "the capture's trace is not used", "trace.json is not valid JSON")
end)

t.test("no share is given for kernels of no program, of two programs, or with damaged facts", function()
  local cases = { { {}, {} }, { { program_us = 100, traced_us = 1 }, { program_us = 200, traced_us = 1 } },
    { { program_us = 100, traced_us = 1 }, { program_us = 100, traced_us = "x" } } }
  for _, metas in ipairs(cases) do
    local results = t.results({ { 10 }, { 5 }, meta = json.object(metas[1]) },
      { { 10 }, { 5 }, meta = json.object(metas[2]) })
    local run = t.recipe("tune", { results })
    t.assertEquals({ run.code, run.report.program }, { 0 }, run.stderr)
    t.assertNotStrContains(run.stdout, "program's GPU time")
  end
end)
