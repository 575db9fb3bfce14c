-- tests/captures/launches-1 is a capture of `batches` in tests/releases/run_models.py, under PyTorch 2.11.
local files = require("kscript.base.files")
local inductor = require("kscript.formats.inductor.folder")
local json = require("kscript.json")
local kernel_type = require("kscript.data.kernel")
local ks = require("kscript")
local python = require("kscript.toolchain.python")
local releases = require("releases")
local t = require("support")
local util = require("kscript.base.util")

local CAPTURE = "tests/captures/launches-1"

--- A copy of the capture in which the file with this ending has been through `change`, as JSON if it is that.
local function changed(ending, change)
  local folder = t.folder()
  t.shell(("cp -r %s/. %s"):format(CAPTURE, t.quote(folder)))
  for _, path in ipairs(inductor.sorted_into(folder, ending .. "$")) do
    local is_json, data = pcall(json.decode, files.read(path))
    local text = change(is_json and data or files.read(path), path)
    files.write(path, text or json.encode(data))
  end
  return folder
end

--- A copy of the capture in which the first field of that name in the kernel's description has this value.
local function with_field(name, value)
  return changed("%.kernel", function(_, path)
    return (files.read(path):gsub(('"%s": [^,}]*'):format(name), ('"%s": %s'):format(name, json.encode(value)), 1))
  end)
end

local function sizes_and_calls(kernels)
  return util.map(kernels, function(kernel)
    return { kernel.shape.xnumel, kernel.calls }
  end)
end

local function read(folder)
  local kernels, warnings = releases.read({}, { folder })
  return sizes_and_calls(kernels), warnings, kernels
end

t.test("a capture gives each size that ran, with its calls, symbols and inputs", function()
  local found, _, kernels = read(CAPTURE)
  t.assertEquals(found, { { 8, 3 }, { 128, 2 } })
  t.assertEquals(kernels[2].views.in_ptr0.shape, { 128, 700 })
  t.assertEquals(kernels[2].views.in_ptr1.integers, { 0, 3, 6, 9 })
  local large = ks.open(CAPTURE)[2]
  t.assertEquals({ large.modules[1].calls, util.plain(large.modules[1].positions) }, { 2, { 1 } })
  t.assertEquals(large:at({ [large.meta.symbols:match("(s%d+)=128")] = 50 }).shape.xnumel, 50)
  t.contains(t.compile(CAPTURE).stdout, "(0 failed)")
end)

t.test("the launches of several processes are added up", function()
  local folder = changed("%.launches", function(data, path)
    files.write((path:gsub("%w+%.launches$", "other.launches")), json.encode(data))
  end)
  t.assertEquals(read(folder), { { 8, 6 }, { 128, 4 } })
end)

t.test("of many sizes, the most frequent in each power of two stands for the rest", function()
  local folder = changed("%.launches", function(data)
    local model = json.encode(data.launches[2])
    for i, rows in ipairs({ 100, 101, 102, 103, 104, 105, 106, 300, 301 }) do
      local resized = model:gsub("%f[%w]128%f[%W]", rows)
      data.launches[i] = util.merge(json.decode(resized), { count = rows == 104 and 9 or 1 })
    end
  end)
  local found, _, kernels = read(folder)
  t.assertEquals(found, { { 104, 15 }, { 300, 2 } })
  t.contains(table.concat(kernels[1].notes), "it ran at 9 sizes")
end)

t.test("records that are damaged, too new or of another text are not used, and that is said", function()
  local cases = {
    ["it is damaged"] = changed("%.launches", function() return '{"format": "kscript-launches"' end),
    ["from a later kscript"] = changed("%.launches", function(data) data.version = 2 end),
    ["has been edited"] = changed("%.py", function(text) return (text:gsub("args%.clear%(%)", "pass")) end),
  }
  for message, folder in pairs(cases) do
    local found, warnings = read(folder)
    t.assertEquals(found, { { 8, 1 } })
    t.contains(warnings, message)
  end
  local found, warnings = read(changed("%.kernel", function() return "[]" end))
  t.assertEquals(found, { { 8, 3 }, { 128, 2 } })
  t.contains(warnings, "the kernel is read from its source")
end)

t.test("a capture with its files saved as Windows saves them is read the same", function()
  local folder = changed("%.py", function(text)
    return "\u{FEFF}" .. text:gsub("\n", "\r\n")
  end)
  t.assertEquals(read(folder), { { 8, 3 }, { 128, 2 } })
end)

t.test("the description is used, and not the module's text, for what a kernel is given", function()
  t.assertEquals(ks.open(with_field("num_warps", 2))[1].candidates[1].num_warps, 2)
end)

t.test("another toolchain than the model's gets a warning that says how to match it", function()
  local function warnings_with(name, value)
    return (select(2, read(with_field(name, value))))
  end
  t.contains(warnings_with("triton", "1.0"), "and Triton 1.0", "set KSCRIPT_PYTHON")
  t.contains(warnings_with("libdevice", "/theirs.bc"), "/theirs.bc", "TRITON_LIBDEVICE_PATH")
  if not python.with_triton().versions.torch:find("^2%.11%.0") then t.skip("the capture is of PyTorch 2.11.0") end
  t.contains(warnings_with("ptxas", "11.0"), "ptxas 11.0", "TRITON_PTXAS_PATH")
end)

t.test("the libdevice that the model had is the one that is linked", function()
  local unusable = t.folder({ ["libdevice.bc"] = "not bitcode" }) .. "/libdevice.bc"
  t.assertEquals(t.compile(with_field("libdevice", unusable)).statuses[1], "compile_error")
  local own = python.with_triton().triton .. "/backends/nvidia/lib/libdevice.10.bc"
  t.assertEquals(t.compile(with_field("libdevice", own)).statuses[1], "compiled")
end)

t.test("Inductor's kernels are assembled by PyTorch's ptxas, unless the user names one, and others are not", function()
  local found = python.with_triton()
  if not files.is_file(found.torch .. "/bin/ptxas") then t.skip("this PyTorch brings no ptxas") end
  local script = [[
    local runner <close> = ks.runner({ compile_only = true, arch = "sm_90", jobs = 1 })
    for _, path in ipairs({ "tests/inductor/kinds/tall.py", "examples/softmax", "tests/inductor/kinds/slices.py" }) do
      io.write(runner:ptx(ks.open(path)[1]):match("%.version (%S+)"), " ")
    end]]
  local inductors, own, again = t.lua(script).stdout:match("(%S+) (%S+) (%S+)")
  t.assertEquals({ again, inductors ~= own }, { inductors, true })
  local named = t.lua(script, { TRITON_PTXAS_PATH = found.triton .. "/backends/nvidia/bin/ptxas" })
  t.assertEquals(named.stdout, (own .. " "):rep(3))
end)

t.test("the captures among the shared inputs, which have no descriptions, are read whole", function()
  for name, count in pairs({ convnext_dynamic = 19, qwen_decode = 19, user_72_configs = 3 }) do
    local kernels = ks.open(t.shared("captures/" .. name))
    t.assertEquals({ name, #kernels, util.find(t.each(kernels, "default"), false) }, { name, count })
  end
end)

t.foreign_test("a capture counts the launches that a CUDA graph replays, as the tracer does", function(env)
  local folder = t.folder()
  local run = t.run({ "capture", "--out", folder, "--trace", "--no-report", "--", python.with_triton().executable,
    "tests/programs/model.py", "reduce-overhead" }, env)
  t.assertEquals(run.code, 0, run.stderr)
  local traced = ks.open(folder, { trace = folder .. "/trace.json" })
  t.assertTrue(traced[1].calls >= 20)
  t.assertEquals(t.each(ks.open(folder), "calls"), t.each(traced, "calls"))
end)

--- The sizes and calls of the shared ConvNeXt's kernels under its trace, after `change` has seen each launch there.
local function traced_sizes(change)
  local folder = t.shared("captures/convnext_dynamic")
  local trace = json.decode(files.read(folder .. "/trace.json"))
  for _, row in ipairs(trace.rows) do
    util.map(row.launches or {}, function(launch)
      change(row.name, launch)
    end)
  end
  local kernels = ks.open(folder, { trace = trace })
  local calls = {}
  for _, kernel in ipairs(kernels) do
    local batch = kernel.meta.symbols:match("s77=(%d+)")
    calls[batch] = (calls[batch] or 0) + kernel.calls
  end
  return calls, #ks.groups(kernels)
end

t.test_once("a trace's grids give the sizes that a released capture ran at, if every kernel bears them out", function()
  t.assertEquals({ traced_sizes(function() end) }, { { ["8"] = 460, ["128"] = 460 }, 19 })
  local calls = traced_sizes(function(name, launch)
    if name:find("gelu_view_2$") and launch.grid[1] == 301056 then launch.grid[1] = 2 * 301056 end
  end)
  t.assertEquals(calls, { ["8"] = 920 })
end)

t.test("a symbolic module is listed at each size in a trace, with that size's calls", function()
  local module = "tests/inductor/kinds/symbolic.py"
  local trace = { format = "kscript-trace", version = 1, rows = {} }
  for i, kernel in ipairs(ks.open(module, { match = "softmax" })) do
    local _, grid = kernel_type.traced_as(kernel:at({ s77 = 4094 })) -- 4093 gives the first kernel the same grid
    trace.rows[i] = { name = kernel.name, launches = { { grid = grid, calls = 7, median_us = 5 / i } } }
  end
  local group = ks.groups(ks.open(module, { trace = trace }))[1]
  t.assertEquals({ t.each(group, "calls"), group[2].shape.xnumel }, { { 0, 7 }, 4094 })
end)
