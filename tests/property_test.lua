-- Properties that hold for random inputs. The seeds are fixed; KSCRIPT_SEED moves them, and a failure names its own.
local config = require("kscript.data.config")
local dtype = require("kscript.data.dtype")
local frames = require("kscript.base.frames")
local json = require("kscript.json")
local ks = require("kscript")
local layout = require("kscript.data.layout")
local Process = require("kscript.base.process")
local Queue = require("kscript.base.queue")
local Random = require("kscript.base.random")
local Space = require("kscript.data.space")
local t = require("support")
local util = require("kscript.base.util")

local function property(name, cases, holds)
  t.test(name, function()
    local first = tonumber(os.getenv("KSCRIPT_SEED") or 1)
    for seed = first, first + cases - 1 do
      local ok, failure = pcall(holds, Random.new(seed))
      if not ok then t.fail(("with KSCRIPT_SEED=%d: %s"):format(seed, failure)) end
    end
  end)
end

local function times(count, make)
  return util.map(ks.range(1, count), make)
end

local function key_set(configs)
  local set = {}
  for _, c in ipairs(configs) do
    t.assertNil(set[config.key(c)], "a repeat")
    set[config.key(c)] = true
  end
  return set
end

local function random_space(rng)
  local axes, everything = {}, { {} }
  for _, name in ipairs(rng:shuffle({ "a", "B", "c", "d" }, rng(0, 4))) do
    axes[name] = rng:shuffle(rng() < 0.7 and { -3, 0.5, 1, 2, 8, 64 } or { "x", "1", true, false, 1 }, rng(4))
    local longer = {}
    for _, c in ipairs(everything) do
      util.extend(longer, util.map(axes[name], function(value) return util.merge(c, { [name] = value }) end))
    end
    everything = longer
  end
  local share = rng()
  local valid = util.filter(everything, function() return rng() < share end)
  local is_valid = key_set(valid)
  return Space.new(axes, function(c) return is_valid[config.key(c)] end), valid, everything
end

property("a space lists, counts, holds and samples exactly its valid configs", 300, function(rng)
  local space, valid, everything = random_space(rng)
  local wanted, ids = key_set(valid), {}
  t.assertEquals({ key_set(space:list()), space:size(), space.combinations }, { wanted, #valid, #everything })
  t.assertEquals(key_set(Space.of(valid):list()), wanted)
  for _, c in ipairs(everything) do
    t.assertEquals({ space:contains(c), ids[space:id(c)] }, { wanted[config.key(c)] == true })
    ids[space:id(c)] = true
  end
  local count, seed = rng(1, #everything + 1), rng(1000)
  local sample = space:sample(count, seed)
  t.assertEquals({ #sample, sample }, { math.min(count, #valid), space:sample(count, seed) })
  t.assertEquals(util.merge(wanted, key_set(sample)), wanted)
end)

property("being neighbours is mutual, and a wide radius reaches all that differ on one axis", 200, function(rng)
  local space, valid = random_space(rng)
  local here = rng:choice(valid)
  if not here then return end
  for _, options in ipairs({ {}, { all = true }, { radius = 2 } }) do
    for _, other in ipairs(space:neighbours(here, options)) do
      t.assertTrue(space:contains(other) and key_set(space:neighbours(other, options))[config.key(here)])
    end
  end
  t.assertEquals(key_set(space:neighbours(here, { radius = 9 })), key_set(util.filter(valid, function(c)
    return #util.filter(space.axes, function(axis) return c[axis.name] ~= here[axis.name] end) == 1
  end)))
end)

--- The value of a narrow float's bits, from the formats' definitions.
local FLOATS = { f16 = { 5, 10, last = 0x7bff }, bf16 = { 8, 7, last = 0x7f7f }, f8e4m3 = { 4, 3, last = 0x7e },
  f8e5m2 = { 5, 2, last = 0x7b }, f32 = { 8, 23, last = 0x7f7fffff } }
local function value_of(format, bits)
  local exponent, fraction = bits >> format[2], bits & (1 << format[2]) - 1
  local bias = (1 << format[1] - 1) - 1
  return (fraction / 2 ^ format[2] + math.min(exponent, 1)) * 2 ^ (math.max(exponent, 1) - bias)
end

property("a float is stored as the nearest value of its dtype, and a tie goes to the even one", 3000, function(rng)
  local name = rng:choice(util.sorted_keys(FLOATS))
  local format, size = FLOATS[name], dtype.get(name).size
  local bits, sign = rng(0, rng() < 0.2 and 20 or format.last - 1), rng:choice({ 1, -1 })
  local low, high = value_of(format, bits), value_of(format, bits + 1)
  local share = rng:choice({ 0, 0.5, 0.5 + 2 ^ -25, 0.5 - 2 ^ -25, rng() })
  local nearest = (share > 0.5 or share == 0.5 and bits % 2 == 1) and bits + 1 or bits
  local array = ks.array(name, { 1 })
  array:set(0, sign * (low + share * (high - low)))
  t.assertEquals(("<I" .. size):unpack(array:bytes()) & (1 << 8 * size - 1) - 1, nearest, name)
  t.assertEquals(array:get(0), sign * value_of(format, nearest))
end)

property("an integer that fits its dtype comes back as it was, and one that does not is refused", 1000, function(rng)
  local bits, is_signed = rng:choice({ 8, 16, 32 }), rng() < 0.5
  local low = is_signed and -(1 << bits - 1) or 0
  local high, array = low + (1 << bits) - 1, ks.array((is_signed and "i" or "u") .. bits, { 1 })
  local value = rng:choice({ low, high, low - 1, high + 1, rng(2 * low - 9, 2 * high) })
  local fits = value >= low and value <= high
  t.assertEquals({ (pcall(array.set, array, 0, value)), array:get(0) }, { fits, fits and value or 0 })
  if fits then t.assertEquals(array:bytes(), ("<" .. (is_signed and "i" or "I") .. bits // 8):pack(value)) end
end)

local function check_strides(rng, allocate)
  local rank = rng(1, 4)
  local view = { dtype = "i32", offset = 4 * rng(0, 5),
    shape = times(rank, function() return rng(rng() < 0.1 and 0 or 1, 4) end),
    strides = times(rank, function() return rng(0, 9) end) }
  local places = times(layout.count(view.shape), function(i)
    local place = view.offset // 4
    for d, index in ipairs(layout.indices(view.shape, i - 1)) do
      place = place + index * view.strides[d]
    end
    return place
  end)
  local size, distinct = math.max(view.offset // 4 - 1, table.unpack(places)) + 1, {}
  t.assertEquals(layout.end_offset(view), 4 * size)
  local whole = allocate("i32", { size + 1 }, { fill = function(i) return i end })
  local options = { shape = view.shape, strides = view.strides, offset = view.offset // 4 }
  t.assertEquals(whole:view(options):list(), places)
  t.assertFalse(places[1] ~= nil and pcall(whole.view, whole, util.merge(options, { offset = options.offset + 2 })))
  whole:view(options):fill(-1)
  for _, place in ipairs(places) do
    distinct[place] = true
  end
  t.assertEquals(whole:list(), times(size + 1, function(i) return distinct[i - 1] and -1 or i - 1 end))
  t.assertTrue(layout.bytes(view) >= 4 * #util.sorted_keys(distinct) and layout.bytes(view) <= 4 * #places)
end

property("a view reads and writes the elements that its strides name, and no others", 500, function(rng)
  check_strides(rng, ks.array)
end)

if os.getenv("KSCRIPT_STRIDES_ON_DEVICE") then
  property("on the device", 100, function(rng)
    check_strides(rng, ks.buffer)
  end)
else
  t.device_test("and so it does in the GPU's memory", function(env)
    local run = t.run({ "tests/run_file.lua", "tests/property_test.lua", "on the device" },
      util.merge(env, { KSCRIPT_STRIDES_ON_DEVICE = 1 }))
    t.assertEquals(run.stdout, "passed  property_test: on the device\n")
  end)
end

local function random_frame(rng)
  local function bytes(most)
    return string.char(table.unpack(times(rng(0, most), function() return rng(0, 255) end)))
  end
  local function value(depth)
    local kind = rng(depth > 0 and 6 or 4)
    if kind <= 4 then
      return ({ rng(-1 << 61, 1 << 61), (rng() - 0.5) * 10.0 ^ rng(-30, 30), rng() < 0.5,
        utf8.char(rng(0, 127), rng(0x80, 0xD7FF), 0x1F600) })[kind]
    end
    return kind == 5 and times(rng(1, 4), function() return value(depth - 1) end)
      or { ["k" .. rng(9)] = value(depth - 1) }
  end
  local blobs = {}
  for i = 1, rng(0, 3) do
    blobs["b" .. i] = bytes(40):rep(rng() < 0.1 and 9000 or 1)
  end
  return { { v = value(3) }, blobs }
end

property("frames come back whole and in order, however the pipe cuts them; one cut short is refused", 200, function(rng)
  local sent = times(rng(1, 5), function() return random_frame(rng) end)
  local stream = table.concat(util.map(sent, function(frame) return frames.encode(table.unpack(frame)) end))
  local process = setmetatable({ chunks = {}, buffered = 0, inbox = {}, wanted = frames.HEADER_BYTES }, Process)
  local at = 1
  while at <= #stream do
    local length = rng(1, rng:choice({ 3, 30, #stream }))
    process:collect(stream:sub(at, at + length - 1))
    at = at + length
  end
  t.assertEquals(util.map(sent, function() return { process:receive() } end), sent)
  t.assertNil(process:receive())
  local one = frames.encode(table.unpack(sent[1]))
  t.fails("is damaged", frames.decode, one:sub(1, rng(0, #one - 1)))
end)

property("Python reads and writes the same frames", 2, function(rng)
  local echo = "import sys; sys.path[0] = 'scripts/bridge'; import frames\n"
    .. "out = open(3, 'wb', closefd=False)\nfor frame in frames.receive(open(3, 'rb')): frames.send(out, *frame)"
  local process <close> = Process.start("python3", { "-B", "-c", echo })
  for _ = 1, 100 do
    local frame, message, blobs = random_frame(rng), nil, nil
    process:send(table.unpack(frame))
    while not (message or process:is_finished()) do
      Process.wait()
      message, blobs = process:receive()
    end
    t.assertEquals({ json.encode(message), blobs }, { json.encode(frame[1]), frame[2] })
  end
end)

property("a queue gives the most urgent first, and equals in the order that they came", 50, function(rng)
  local queue = Queue.new()
  local waiting = {}
  for number = 1, 60 do
    local item = { urgency = rng(0, 3), number = number }
    queue:push_by_urgency(item)
    table.insert(waiting, item)
    while waiting[1] and rng(3) == 1 do
      waiting = util.sorted_by(waiting, function(one)
        return -one.urgency
      end)
      t.assertIs(queue:pop(), table.remove(waiting, 1))
    end
  end
  t.assertEquals(queue:size(), #waiting)
end)
