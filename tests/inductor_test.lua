-- tests/inductor/cache is what PyTorch 2.11 generated for the model in tests/inductor/capture.py.
local files = require("kscript.base.files")
local json = require("kscript.json")
local kernel_type = require("kscript.data.kernel")
local ks = require("kscript")
local releases = require("releases")
local t = require("support")
local util = require("kscript.base.util")

local CACHE = "tests/inductor/cache"
local MODULE = files.list(CACHE .. "/ay")[1]

local function kernel(match, path)
  return ks.open(path or CACHE, { match = match })[1]
end

local function views(match, path)
  return kernel_type.runnable(kernel(match, path)).setup().views
end

--- A copy of the cache in which the module's text is edited.
local function edited(old, new)
  local folder = t.folder({}, "moved é")
  t.shell(("cp -r %s/. %s"):format(CACHE, t.quote(folder)))
  local text, count = files.read(MODULE):gsub(old, new)
  t.assertTrue(count > 0)
  files.write(folder .. "/ay/" .. files.name(MODULE), text)
  return folder
end

t.test("every kernel is listed in order, with its category and Inductor's key", function()
  local kernels = ks.open(CACHE)
  t.assertEquals(
    util.map(kernels, function(k)
      t.assertTrue(files.is_file(("%s/%s/%s.py"):format(CACHE, k.key:sub(2, 3), k.key)))
      return k.meta.category
    end),
    { "pointwise", "pointwise", "split_scan", "persistent_reduction", "reduction" }
  )
  t.assertEquals({ util.plain(kernels[2].shape), kernels[2].bytes }, { { xnumel = 131072 }, 524288 })
end)

t.test("the default is the one in .best_config, else the first candidate", function()
  local relu = kernel("poi_fused_relu")
  t.assertEquals(relu.candidates, { { XBLOCK = 1024, num_warps = 4 }, { XBLOCK = 512, num_warps = 8 } })
  t.assertEquals(util.plain(relu.default), relu.candidates[2])
  t.assertEquals(util.plain(kernel("poi_fused_relu", MODULE).default), relu.candidates[2])
  local alone = t.folder({ ["m.py"] = files.read(MODULE) }) .. "/m.py"
  t.assertEquals(util.plain(kernel("poi_fused_relu", alone).default), relu.candidates[1])
end)

t.test("a neighbour's .best_config is not taken for the kernel's own", function()
  local folder = edited("^", "")
  t.shell(("cp %s/2u/*.best_config %s/k6/0.best_config"):format(CACHE, t.quote(folder)))
  t.assertEquals(kernel("poi_fused_relu", folder).default.XBLOCK, 512)
end)

t.test("layouts, offsets, aliasing and call counts come from the module's call", function()
  local out = views("softmax")[2]
  t.assertEquals({ out.role, out.shape, out.strides, out.offset }, { "output", { 1024, 128 }, { 256, 1 }, 256 })
  local sum = views("pow_sum")
  t.assertEquals({ sum[1].storage, sum[2].storage, sum[3].storage, sum[3].role }, { 1, 2, 2, "inout" })
  t.assertEquals(kernel("poi_fused_relu", edited("[^\n]*relu_1%.run%(buf2[^\n]*\n", "%0%0%0")).calls, 3)
end)

t.test("a lone kernel file uses its own get_args", function()
  local lone = ks.open(files.list(CACHE .. "/k6", "%.py$")[1])
  t.assertEquals({ #lone, lone[1].key, lone[1].default.XBLOCK }, { 1, kernel("poi_fused_relu").key, 512 })
  t.assertEquals(kernel_type.runnable(lone[1]).setup().storages, { 262144 })
end)

t.test("an index input covers its table, or holds zeros with a note if the range is unknown", function()
  t.assertEquals(views("embedding")[1].fill, { kind = "integers", low = 0, high = 299 })
  local hashed = edited("(tmp0 = tl%.load%(in_ptr0[^\n]*)", "%1 ^ 5")
  t.assertEquals(views("embedding", hashed)[1].fill.high, 0)
  t.contains(kernel_type.notes(kernel("embedding", hashed))[1], "range is unknown")
end)

t.test("a block larger than a mask-free kernel allows is never in the space", function()
  local space = kernel("poi_fused_relu").space
  t.assertTrue(space:contains({ XBLOCK = 4096, num_warps = 32 }))
  t.assertEquals(space.axes[1].values, ks.pow2(1, 4096))
  for _, k in ipairs(ks.open(CACHE)) do
    for _, c in ipairs(k.candidates) do
      t.assertTrue(k.space:contains(c))
    end
  end
end)

t.test("the kernels compile with no GPU, and a warm run starts no Python", function()
  local real, folder = require("kscript.toolchain.python").with_triton().executable, t.folder()
  -- Python runs a sitecustomize at every start.
  files.write(folder .. "/sitecustomize.py", "import os\nopen(os.environ['STARTS'], 'a').write('x')\n")
  local env = { KSCRIPT_PYTHON = real, PYTHONPATH = folder, PYTHONDONTWRITEBYTECODE = 1, STARTS = t.folder() .. "/log" }
  local run = t.compile(CACHE, env)
  t.assertEquals(run.code, 0)
  t.contains(run.stdout, "(0 failed)")
  t.assertTrue(run.results[1].regs > 0 and os.remove(env.STARTS))
  t.assertEquals(t.compile(CACHE, env).report.kernels, run.report.kernels)
  t.assertNil(files.read(env.STARTS))
end)

t.test("Python workers get settings for malloc, and the user's own prevail", function()
  local code = 'print(select(3, require("kscript.toolchain.python").worker_command(%q)).GLIBC_TUNABLES)'
  local run = t.run({ "-e", code:format(t.folder()) }, { GLIBC_TUNABLES = "glibc.malloc.hugetlb=0" })
  t.assertStrMatches(run.stdout, "glibc.malloc.hugetlb=1:.*:glibc.malloc.hugetlb=0\n")
end)

t.test("the processes that read kernels keep their order, report a death, and end with their parent", function()
  local usual, failure, have_ended = table.unpack(t.pythons({ { "tests/inductor/side_by_side.py" } })[1])
  t.assertEquals(usual, { is_in_order = true, processes = 4 })
  t.contains(failure, "has died")
  t.assertTrue(have_ended)
end)

t.test("a module that cannot be followed, or is not Inductor's, says so", function()
  local run = t.compile(edited("args%.clear%(%)", "raise KeyError('odd')"), nil, "--kernel", "poi_fused_relu")
  t.contains(t.expect(run, { "compiled", "compiled" }).stderr, "was not followed to its end (KeyError: 'odd')")
  run = t.compile("examples/softmax/softmax.py")
  t.assertEquals(run.code, 2)
  t.contains(run.stderr, "has no Triton kernels from Inductor")
end)

t.gpu_test("Inductor's kernels pass their checks, in and beyond their candidates", function(env)
  for _, options in ipairs({ {}, { "--sample", "8" } }) do
    local run = t.sweep(CACHE, env, table.unpack(options))
    t.contains(run.stdout, "(0 failed): measured")
    t.assertNotStrContains(run.stdout, "weak")
  end
end)

local function compare_machine_code(cache)
  t.need_sm_90("the recorded kernels")
  local kernels, modules, folder = ks.open(cache), {}, t.folder()
  for _, k in ipairs(kernels) do
    modules[k.modules[1].path] = { "tests/inductor/own_cubins.py", k.modules[1].path, folder }
  end
  local compiled = {}
  for _, answer in ipairs(t.pythons(util.map(util.sorted_keys(modules), function(path) return modules[path] end))) do
    compiled = util.merge(compiled, answer)
  end
  local runner <close> = ks.runner({ compile_only = true })
  local count = 0
  for _, k in ipairs(kernels) do
    for _, theirs in ipairs(compiled[k.key]) do
      local built = runner.inner:build(kernel_type.runnable(k).plan(theirs.config, runner.inner:device()).builds)[1]
      files.write(folder .. "/ours", require("kscript.compilers.built").cubin(built))
      t.assertEquals(releases.machine_code(folder .. "/ours"), releases.machine_code(theirs.cubin), k.name)
      count = count + 1
    end
  end
  print(("    %d configs of %d kernels have Inductor's machine code"):format(count, #kernels))
end

t.gpu_test("every candidate's machine code is Inductor's own", function()
  compare_machine_code(CACHE)
end)

t.gpu_test("so is that of ALBERT's kernels", function()
  compare_machine_code(t.shared("inductor/albert"))
end)

t.test("the full spaces of FLUX.1's kernels hold every recorded config", function()
  local kernels, count = ks.open(t.shared("inductor/flux")), 0
  for _, k in ipairs(kernels) do
    local recorded = json.decode(files.read(t.shared("recorded/flux/" .. k.key:sub(1, 10) .. ".json")))
    for _, entry in pairs(recorded.cache) do
      local c = {}
      for _, name in ipairs(recorded.tune_params_keys) do
        c[name] = entry[name]
      end
      t.assertNil(k.space:objection(c), k.key .. " " .. ks.format(c))
      count = count + 1
    end
  end
  t.assertEquals({ #kernels, count }, { 28, 3028 })
end)

t.test("no step from a candidate gives a thread more elements than registers, unless the candidate does", function()
  local sizes = { 32, 64, 128, 256 }
  local function space_near(candidate)
    return require("kscript.formats.inductor.configs").space({ candidates = { candidate },
      axes = { XBLOCK = sizes, R0_BLOCK = sizes, num_warps = { 1, 2, 4 } },
      tile = { fixed = 1, blocks = { XBLOCK = 512, R0_BLOCK = 4096 } } })
  end
  local usual = space_near({ XBLOCK = 64, R0_BLOCK = 64, num_warps = 2 })
  t.assertTrue(usual:contains({ XBLOCK = 128, R0_BLOCK = 64, num_warps = 2 }))
  t.assertFalse(usual:contains({ XBLOCK = 128, R0_BLOCK = 128, num_warps = 2 }))
  local huge = space_near({ XBLOCK = 128, R0_BLOCK = 128, num_warps = 2 })
  t.assertTrue(huge:contains({ XBLOCK = 128, R0_BLOCK = 128, num_warps = 1 }))
end)

t.test("a reduction that is short of registers gets Inductor's extra candidate", function()
  local flux = t.shared("inductor/flux")
  t.assertEquals(
    kernel("c6j37tsaa3", flux).candidates,
    { { XBLOCK = 1, R0_BLOCK = 1024, num_warps = 8 }, { XBLOCK = 1, R0_BLOCK = 512, num_warps = 8 } }
  )
  t.assertEquals(#kernel("csru65wxml", flux).candidates, 2)
end)
