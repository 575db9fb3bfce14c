local ks = require("kscript")
local t = require("support")

t.test("the default fill is seeded, random, at full precision and never zero", function()
  for name, distinct in pairs({ f64 = 9990, f32 = 9900, f16 = 5000, bf16 = 1000, f8e4m3 = 100, f8e5m2 = 60 }) do
    local array, seen, count, sum = ks.array(name, { 10000 }):fill(), {}, 0, 0
    for _, value in ipairs(array:list()) do
      t.assertTrue(value ~= 0 and math.abs(value) <= 1)
      count, seen[value], sum = count + (seen[value] and 0 or 1), true, sum + value
    end
    t.assertTrue(count > distinct, name .. " has " .. count)
    t.assertAlmostEquals(sum / 10000, 0, 0.03)
    t.assertEquals(array:bytes(), ks.array(name, { 10000 }):fill():bytes())
    t.assertNotEquals(array:bytes(), ks.array(name, { 10000 }):fill(nil, 1):bytes())
  end
end)

t.device_test("the GPU fills with the same bits as the host", function(env)
  t.lua([[
    for name in ("f64 f32 f16 bf16 f8e4m3 f8e5m2 i64 i32 i16 i8 u64 u32 u16 u8 bool"):gmatch("%S+") do
      local gpu <close> = ks.buffer(name, { 37, 501 }, { strides = { 1, 40 } }):fill(nil, 7)
      t.assertTrue(gpu:bytes() == ks.array(name, { 37, 501 }, { strides = { 1, 40 } }):fill(nil, 7):bytes(), name)
    end]], env)
end)

local function gather(fill, reference)
  return t.module(([[
    name = "gather", launch = function() return { grid = 2, block = 64 } end,
    args = function()
      return {
        ks.output("f32", { 2000 }),
        ks.input("f32", { 17 }),
        ks.input("i32", { 2000 }, %s),
        ks.i32(2000),
        ks.i32(17),
      }
    end,
    reference = function(_, a)
      local seen = {}
      for i = 0, 1999 do
        a[1]:set(i, a[2]:get(a[3]:get(i)))
        seen[a[3]:get(i)] = true
      end
      for value = 0, 16 do assert((seen[value] or false) == (%s), value) end
    end,]]):format(fill, reference))
end

t.device_test("an index is in range and spread out, and the output says what was guessed", function(env)
  local run = t.expect(t.sweep(gather("nil", "true"), env), { "ok" })
  t.contains(run.stdout, "argument 3 has no fill, so it holds random integers from 0 to 16")
  run = t.expect(t.sweep(gather("{ fill = { 3, 9 } }", "value >= 3 and value <= 9"), env), { "ok" })
  t.assertNotStrContains(run.stdout, "has no fill")
end)

t.device_test("what is changed in place or accumulated into is restored before every run", function(env)
  local launch = "launch = function() return { grid = 2, block = 64 } end,"
  local module = t.module({
    [[name = "double_in_place",
      args = function() return { ks.inout("f32", { 999 }, { fill = { 1, 1.9 } }), ks.i32(999) } end,]]
      .. launch,
    [[name = "count", args = function() return { ks.inout("u64", { 1 }, { fill = 0 }), ks.i32(999) } end,]] .. launch,
    [[name = "count", launch = function()
        return { grid = 2, block = 64, args = { ks.scratch("u64", { 1 }, { fill = 0 }), ks.i32(999) } }
      end,]],
  })
  for _, options in ipairs(
    { { "--cache", "cold" }, { "--cache", "hot" }, { "--timer", "events", "--cache", "dirty" } }
  ) do
    local run = t.sweep(module, env, table.unpack(options))
    for _, kernel in ipairs(run.report.kernels) do
      t.assertEquals(kernel.results[1].status, "ok", run.stdout)
      t.assertTrue(kernel.results[1].samples > 1)
    end
    t.assertEquals(run.kernel.bytes, 2 * 4 * 999)
  end
end)

t.device_test("strided, stride-0 and offset views keep their layout, and their gaps are guarded", function(env)
  local module = t.module([[
    name = "copy_matrix", params = { STEP = { 3, 1 } }, defines = {},
    args = function()
      return { to = ks.output("f32", { 5, 7 }, { strides = { 32, 3 }, offset = 9 }),
               from = ks.input("f32", { 5, 7 }, { strides = { 0, 2 }, offset = 1 }) }
    end,
    launch = function(c, _, _, a)
      return { grid = 1, block = 32, args = { ks.struct({ a.to, ks.i8(1), ks.i64(32), ks.i32(c.STEP) }),
        ks.struct({ a.from, ks.i8(2), ks.i64(0), ks.i32(2) }), ks.i32(5), ks.i32(7) } }
    end,
    reference = function(_, a) a.to:upload(a.from) end,]])
  local run = t.expect(t.sweep(module, env), { "ok", "wrong_result" })
  t.contains(run.results[2].message, "a gap between the elements of to")
  t.assertEquals(run.kernel.bytes, 4 * (35 + 7))
end)

t.device_test("many views of one large buffer alias it, in one allocation", function(env)
  local module = t.module([[
    name = "distance",
    args = function()
      local big = ks.input("u8", { 8 << 20 }, { fill = 1 })
      local args = {
        ks.output("i64", { 1 }),
        big:view({ shape = { 10 }, offset = 5 }),
        big:view({ shape = { 9 }, offset = 70000 }),
      }
      for i = 1, 50 do args["view" .. i] = big:view({ shape = { 4 << 20 }, offset = i }) end
      return args
    end,
    launch = function() return { grid = 1, block = 1 } end,
    reference = function(_, a) a[1]:set(0, 69995) end,]])
  env.STANDIN_MIB = 20
  t.expect(t.sweep(module, env), { "ok" })
end)

t.device_test("an output that aliases an input keeps the input's data", function(env)
  local module = t.module([[
    name = "twice",
    args = function()
      local x = ks.input("f32", { 100 }, { fill = function(i) return i end })
      return {
        x:view({ shape = { 50 }, offset = 50, role = "output" }),
        x:view({ shape = { 50 }, offset = 50 }),
        ks.i32(50),
        ks.i32(0),
      }
    end,
    launch = function() return { grid = 1, block = 64 } end,
    reference = function(_, a) for i = 0, 49 do a[1]:set(i, 2 * (50 + i)) end end,]])
  t.expect(t.sweep(module, env), { "ok" })
end)
