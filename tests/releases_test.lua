-- tests/releases/VERSION is what that PyTorch generated, with the candidates that it gave each kernel.
local files = require("kscript.base.files")
local json = require("kscript.json")
local releases = require("releases")
local t = require("support")
local util = require("kscript.base.util")

local function module(version, name)
  return ("tests/releases/%s/%s.py"):format(version, name)
end

local function read(version, name, options)
  return releases.read(releases.environment(version), { module(version, name) }, options)
end

local function compiles_in_full(env, modules)
  local run = t.recipe("sweep_configs", { "--compile-only", "--arch", "sm_90", table.unpack(modules) }, env)
  t.assertEquals({ run.code, (run.stderr:gsub("[^\n]*each is counted once\n", "")) }, { 0, "" })
  for _, kernel in ipairs(run.report.kernels) do
    t.assertNil(kernel.unsupported, kernel.name)
    for _, result in ipairs(kernel.results) do
      t.assertEquals(result.status, "compiled", kernel.name)
    end
  end
end

local COUNT_PARAMETERS = [[
  local kernel = ks.open(%q)[1]
  local runner <close> = ks.runner({ compile_only = true, arch = %q })
  local plan = require("kscript.data.kernel").runnable(kernel).plan(kernel.default, runner.inner:device())
  local step = plan.lower({ runner.inner:build(plan.builds)[1].facts }).steps[1]
  local declared = runner:ptx(kernel):match("%%.entry[^(]*(%%b())")
  t.assertEquals(#step.params, select(2, declared:gsub("%%.param ", "")))
]]

for _, version in ipairs(releases.ALL) do
  local minor = tonumber(version:match("%d+$"))

  t.test_once(version .. ": its kernels compile, with the candidates that it gives them", function()
    local env, modules = releases.environment(version), files.list("tests/releases/" .. version, "%.py$")
    local expected = json.decode(files.read(("tests/releases/%s/report.json"):format(version))).candidates
    local kernels = releases.read(env, modules)
    t.assertEquals(#kernels, #util.sorted_keys(expected))
    releases.check_candidates(kernels, expected)
    for _, kernel in ipairs(kernels) do
      t.assertNotStrContains(table.concat(kernel.notes), "is not known")
    end
    compiles_in_full(env, modules)
  end)

  t.test_once(version .. ": the doctor finds it usable", function()
    t.assertStrContains(t.run({ "doctor" }, releases.environment(version)).stdout, "\nPyTorch +ok +" .. version, true)
  end)

  t.test_once(version .. ": a descriptor is passed as its Triton declares it, with TMA and without", function()
    for _, arch in ipairs({ "sm_80", "sm_90" }) do
      t.lua(COUNT_PARAMETERS:format(module(version, "tma_host"), arch), releases.environment(version))
    end
  end)

  t.test_once(version .. ": a symbol can be given another value", function()
    local columns = read(version, "symbolic")[1].meta.symbols:match("(s%d+)=501")
    local resized = read(version, "symbolic", { shape = { [columns] = 401 } })
    t.assertEquals(resized[1].views.in_ptr0.shape, { 300, 401 })
  end)

  t.test_once(version .. ": both sides of a branch on the data are followed", function()
    local kernels, warnings = read(version, "branches")
    t.assertEquals({ #kernels, t.each(kernels, "unsupported") }, { 4, { false, false, false, false } })
    t.contains(warnings, "each is counted once")
  end)

  t.test_once(version .. ": every axis of a tiled kernel is searched, under its own name", function()
    local kernel = read(version, "grids")[3]
    t.assertEquals(kernel.axes[minor < 16 and "ZBLOCK" or "Z0_BLOCK"], { 1, 2, 4, 8, 16, 32 })
  end)

  if minor >= 13 then
    t.test_once(version .. ": a block that must hold a whole group, or be batch-invariant, stays so", function()
      t.assertEquals(read(version, "grouped")[1].axes.R0_BLOCK[1], 128)
      local invariant = read(version, "batch_invariant")[1]
      t.assertEquals(invariant.configs, #invariant.candidates)
      t.contains(invariant.notes[1], "batch-invariant")
    end)
  end

  if minor >= 14 then
    t.test_once(version .. ": strict numerics pin the reduction's block, and change the fingerprint", function()
      -- Inductor writes the key only with a build of Triton that can sum in a given order.
      local key = minor == 14 and "strict_sum_rblock" or "strict_reduction_rblock"
      local text = files.read(module(version, "strict")):gsub("'no_x_dim': False", ("%%0, '%s': 1024"):format(key))
      local strict = releases.read(releases.environment(version), { t.folder({ ["m.py"] = text }) .. "/m.py" })[1]
      local loose = read(version, "strict")[1]
      t.assertEquals(strict.axes.R0_BLOCK, { 1024 })
      t.assertTrue(strict.configs > #strict.candidates and #loose.axes.R0_BLOCK > 1)
      t.assertNotEquals(loose.meta.fingerprint, strict.meta.fingerprint)
    end)

    t.test_once(version .. ": a tensor that the launcher wraps in a descriptor is passed as one", function()
      t.assertEquals(read(version, "tma_launcher")[1].bytes, 2 * 4 * (1 << 16))
      t.lua(COUNT_PARAMETERS:format(module(version, "tma_launcher"), "sm_90"), releases.environment(version))
    end)
  end
end

for _, version in ipairs(releases.SHARED) do
  t.test_once(version .. ": its output among the shared inputs compiles in full", function()
    compiles_in_full(releases.environment(version), files.list(t.shared("releases/" .. version), "%.py$"))
  end)
end
