-- --l2 model: what a module does before each launch, and replaying that into L2.
local files = require("kscript.base.files")
local kernel_type = require("kscript.data.kernel")
local ks = require("kscript")
local t = require("support")
local util = require("kscript.base.util")

local CACHE = "tests/inductor/cache"

--- The kernels of the cache, with every 1024 rows of its module made 65536, so that no two steps are joined.
local function larger()
  local text = files.read(files.list(CACHE .. "/ay")[1])
  local start = text:find("\nasync_compile.wait", 1, true)
  local call = text:sub(start):gsub("%(1024, 128%)", "(65536, 128)")
  return ks.open(t.folder({ ["m.py"] = text:sub(1, start - 1) .. call }) .. "/m.py")
end

t.test("a history has what the operators and kernels before a launch read and write, the latest first", function()
  local kernels = larger()
  t.assertEquals(kernel_type.history(kernels[1]), {})
  local matrix, weights = 65536 * 128 * 2, 128 * 128 * 2
  local before_relu = kernel_type.history(kernels[2])
  t.assertEquals(before_relu[1], {
    { bytes = matrix + weights, is_written = false },
    { argument = "in_out_ptr0", offset = 0, bytes = matrix, is_written = true },
  })
  local embedded = before_relu[2][2] -- its code has the rows that it was compiled for
  t.assertEquals(embedded, { bytes = 1024 * 128 * 2, is_written = true })
end)

t.test("a kernel at other sizes has no history", function()
  local kernel = ks.open("tests/inductor/kinds/symbolic.py")[1]
  t.assertNotNil(kernel_type.history(kernel))
  t.assertNil(kernel_type.history(kernel:at({ s27 = 33 })))
end)

--- Runs a recipe on a module whose kernels have the histories in this Lua list.
local function with_histories(recipe, histories, args, env)
  local path = t.folder({ ["mine.lua"] = ([[
    local ks = require("kscript")
    local open = ks.open
    ks.open = function(...)
      local kernels = open(...)
      for i, history in ipairs({ %s }) do
        require("kscript.data.kernel").runnable(kernels[i]).history = history
      end
      return kernels
    end
    return dofile("recipes/%s.lua")]]):format(histories, recipe) }) .. "/mine.lua"
  return t.recipe(path, args, env)
end

local function first_names(module)
  return util.map(kernel_type.runnable(ks.open(module)[1]).setup().views, function(view)
    return view.name
  end)
end

t.device_test("replaying a history changes no argument, however long or odd it is", function(env)
  local module = t.module({ t.twice({ t.RIGHT, t.ONE_OFF, t.ALSO_RIGHT }), t.twice({ t.ALSO_RIGHT }) })
  local out, input = table.unpack(first_names(module))
  local step = ([[{ { argument = %q, offset = 3, bytes = 1001, is_written = true },
    { argument = %q, offset = 0, bytes = 1 << 20, is_written = true }, { bytes = 77, is_written = true },
    { argument = %q, offset = 1 << 20, bytes = 5, is_written = false } },]]):format(out, input, input)
  local history = ("{ %s { { bytes = 1 << 40, is_written = true } } }"):format(step:rep(2))
  for _, given in ipairs({ history, ("{ %s }"):format(step:rep(40)) }) do
    local run = with_histories("sweep_configs", given, { module, "--l2=model", "--html", t.folder() .. "/r.html" }, env)
    t.expect(run, { "ok", "wrong_result", "ok" })
    t.assertEquals({ run.report.cache, run.kernel.floor.time_us > 0 }, { "model", true })
    t.contains(run.report.kernels[2].notes[1], "it was timed with a cold L2")
    t.assertEquals(run.kernel.notes, {})
  end
end)

t.device_test("the store keeps times apart by their histories, and without one L2 is cold", function(env)
  local module = t.module(t.twice({ t.RIGHT }))
  env = t.fresh(env)
  local function tune(histories, ...)
    local report = with_histories("tune", histories, { module, "--rounds=1", ... }, env).report
    return { report.cache, report.measured > 0 }
  end
  local history = "{ { { bytes = %d, is_written = true } } }"
  t.assertEquals({ tune("", "--l2=cold"), tune("") }, { { "cold", true }, { "cold", false } })
  t.assertEquals({ tune(history:format(64)), tune(history:format(64)) }, { { "model", true }, { "model", false } })
  t.assertEquals(tune(history:format(128)), { "model", true })
  t.assertEquals(tune(history:format(64), "--timer=batch"), { "hot", true })
end)

t.gpu_test("an input that was just written is found in L2, and one that was written long ago is not", function(env)
  local module = t.module([[
    name = "twice", params = { N = { 1 } }, defines = {},
    args = function() return { ks.output("f32", { 1 << 18 }), ks.input("f32", { 1 << 18 }), ks.i32(1 << 18) } end,
    launch = function(_, _, _, a) return { grid = 16, block = 64, args = { a[1], a[2], a[3], ks.i32(0) } } end,]])
  local input = first_names(module)[2]
  local written = ("{ { argument = %q, offset = 0, bytes = 1 << 20, is_written = true } }"):format(input)
  local function time_after(steps)
    return with_histories("sweep_configs", "{ " .. steps .. " }", { module, "--l2=model" }, env).results[1].time_us
  end
  local cold = time_after("")
  t.assertTrue(time_after(written) < 0.8 * cold)
  t.assertAlmostEquals(time_after("{ { bytes = 1 << 30, is_written = false } }, " .. written), cold, 0.05 * cold)
end)
