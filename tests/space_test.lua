local ks = require("kscript")
local Space = require("kscript.data.space")
local t = require("support")
local util = require("kscript.base.util")

local function formatted(configs)
  return table.concat(util.map(configs, ks.format), ", ")
end

t.test("samples are distinct, valid, seeded and even", function()
  for _, top in ipairs({ 30, 3000 }) do
    local space = Space.new({ A = ks.range(1, top), B = ks.range(1, top) }, function(c)
      return (c.A + c.B) % 2 == 0
    end)
    local sample, seen, sum = space:sample(300, 1), {}, 0
    for _, c in ipairs(sample) do
      t.assertTrue(space:contains(c) and not seen[ks.format(c)])
      seen[ks.format(c)], sum = true, sum + c.A
    end
    t.assertAlmostEquals(sum / 300 / top, 0.5, 0.06)
    t.assertEquals(sample, space:sample(300, 1))
    t.assertNotEquals(sample, space:sample(300, 2))
  end
  t.assertEquals(#Space.new({ A = { 1, 2 } }):sample(5), 2)
end)

t.test("ten million combinations are counted, sampled, walked and stepped through in little memory", function()
  local axes = {}
  for name in ("ABCDEFG"):gmatch(".") do
    axes[name] = ks.range(1, 10)
  end
  local peak, calls = 0, 0
  local space = Space.new(axes, function(c)
    calls = calls + 1
    if calls % 100000 == 0 then peak = math.max(peak, collectgarbage("count")) end
    return c.A <= c.B
  end)
  t.assertEquals({ space.combinations, space:size(), #space:sample(50, 1) }, { 1e7, 5500000, 50 })
  t.assertEquals(space:each()(), space:first())
  t.assertEquals(#space:neighbours(space:first()), 6)
  t.assertEquals(#space:neighbours(space:first(), { all = true }), 3 * 2 ^ 5 - 1)
  t.assertTrue(peak > 0 and peak < 50 * 1024)
end)

t.test("neighbours are the next values each way, however the axis is listed, and are valid", function()
  local space = Space.new({ N = { 16, 1, 8, 2, 4 }, T = { "half", "float", "int" } }, function(c)
    return not (c.N == 8 and c.T == "int")
  end)
  local here = { N = 4, T = "half" }
  t.assertEquals(formatted(space:neighbours(here)), "N=8 T=half, N=2 T=half, N=4 T=float, N=4 T=int")
  t.assertEquals(formatted(space:neighbours({ N = 4, T = "int" }, { axis = "N" })), "N=2 T=int")
  t.assertEquals(#space:neighbours(here, { axis = "N", radius = 2 }), 4)
  t.assertEquals(#space:neighbours(here, { all = true }), 3 * 3 - 2)
  t.fails("there is no axis 'M'", space.neighbours, space, here, { axis = "M" })
  t.fails("N=3 is not one of", space.neighbours, space, { N = 3, T = "half" })
end)

t.test("ids tell configs apart, also where there are too many for an integer", function()
  for _, count in ipairs({ 2, 70 }) do
    local axes, seen = {}, {}
    for i = 1, count do
      axes["P" .. i] = { false, true }
    end
    local space = Space.new(axes)
    local c = space:first()
    for _, other in ipairs({ c, table.unpack(space:neighbours(c)) }) do
      t.assertNil(seen[space:id(other)])
      seen[space:id(other)] = true
    end
    t.assertTrue(seen[space:id(space:canonical(c))])
  end
end)
