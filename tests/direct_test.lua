local ks = require("kscript")
local t = require("support")

local CASES = 'local program <close> = ks.compile(io.open("tests/modules/cases.cu"):read("a"))\n'

t.test("every bit pattern of the narrow floats survives a round trip", function()
  for name, raw in pairs({ f16 = "u16", bf16 = "u16", f8e4m3 = "u8", f8e5m2 = "u8" }) do
    local bits = ks.array(raw, { raw == "u8" and 256 or 65536 }, { fill = function(i) return i end })
    local floats, again = bits:view({ dtype = name, shape = bits.shape }), ks.array(name, { 1 })
    for i, value in ipairs(floats:list()) do
      again:set(0, value)
      local back = again:view({ dtype = raw, shape = { 1 } }):get(0)
      t.assertTrue(back == i - 1 or value ~= value and again:get(0) ~= again:get(0), name)
    end
  end
end)

t.test("floats round to nearest even, and overflow as their format does", function()
  local function rounded(name, value)
    return ks.array(name, {}, { fill = value }):get()
  end
  for _, case in ipairs({
    { "f16", 2049, 2048 }, { "f16", 2051, 2052 }, { "f16", 65519, 65504 }, { "f16", 65520, math.huge },
    { "f16", 2 ^ -24, 2 ^ -24 }, { "f16", 2 ^ -25, 0 }, { "bf16", 257, 256 }, { "bf16", -1e39, -math.huge },
    { "f8e4m3", 460, 448 }, { "f8e4m3", 2 ^ -9, 2 ^ -9 }, { "f8e5m2", 57344, 57344 },
  }) do
    t.assertEquals(rounded(case[1], case[2]), case[3])
  end
  t.assertNaN(rounded("f8e4m3", 480))
  math.randomseed(1)
  for _ = 1, 5000 do
    local value = (math.random() - 0.5) * 2 ^ math.random(-155, 127)
    t.assertEquals(ks.f32(value).bytes, ("<f"):pack(value))
  end
end)

t.test("integers keep every digit, and refuse what does not fit", function()
  t.assertEquals(
    ks.array("i64", { 2 }):upload({ math.mininteger, math.maxinteger }):list(), { math.mininteger, math.maxinteger }
  )
  t.fails("128 does not fit in i8", ks.i8, 128)
  t.fails("-1 does not fit in u32", ks.u32, -1)
  t.fails("1.5 does not fit in i32", ks.i32, 1.5)
  t.assertFalse((ks.compare(ks.array("i64", {}, { fill = 1 << 60 }), ks.array("i64", {}, { fill = (1 << 60) + 1 }))))
end)

t.test("views, indices and closed buffers are checked", function()
  local array = ks.array("f32", { 4, 4 })
  t.fails("index 4 is outside 0 to 3", array.get, array, 4, 0)
  t.fails("needs 2 indices", array.get, array, 0)
  t.fails("the view needs 64 bytes from byte 4", array.view, array, { shape = { 16 }, offset = 1 })
  t.fails("too large", ks.array, "f32", { 1 << 40, 1 << 40 })
  t.fails("shape[1] is -1", ks.array, "f32", { -1 })
  local view = array:view({ shape = { 2 } })
  array:close()
  array:close()
  t.fails("the buffer is closed", view.get, view, 0)
end)

t.test(".npy files are converted, transposed or refused", function()
  local data = ("<i2i2i2i2i2i2"):pack(1, 2, 3, 4, 5, 6)
  local folder = t.folder({ c = t.npy("<i2", { 2, 3 }, data), f = t.npy("<i2", { 2, 3 }, data, true),
    big = t.npy(">i2", { 2, 3 }, data), short = t.npy("<i2", { 2, 3 }, "12"), text = "not an array at all" })
  local function read(name, shape)
    return ks.array("bf16", shape or { 2, 3 }, { fill = folder .. "/" .. name }):list()
  end
  t.assertEquals(read("c"), { 1, 2, 3, 4, 5, 6 })
  t.assertEquals(read("f"), { 1, 3, 5, 2, 4, 6 })
  t.fails("is 2 x 3, but the buffer is 3 x 2", read, "c", { 3, 2 })
  t.fails("little-endian", read, "big")
  t.fails("cut short", read, "short")
  t.fails("not a .npy file", read, "text")
end)

t.device_test("buffers upload, download, view and compare", function(env)
  t.lua([[
    local a <close> = ks.buffer("f16", { 2, 3 }):upload({ 1, 2, 3, 4, 5, 6 })
    local turned = a:view({ shape = { 3, 2 }, strides = { 1, 3 } })
    t.assertEquals(turned:download():list(), { 1, 4, 2, 5, 3, 6 })
    turned:upload(ks.array("f16", { 6 }):upload({ 9, 8, 7, 6, 5, 4 }))
    t.assertEquals(a:list(), { 9, 7, 5, 8, 6, 4 })
    local b = ks.buffer("f16", { 2, 3 }):upload(a)
    t.assertTrue(ks.compare(b, a))
    b:set(1, 2, 4.5)
    t.assertStrContains(select(2, ks.compare(b, a)), "1 of 6 elements differ; [1, 2] is 4.5 and should be 4")
    t.assertTrue(ks.compare(b, a:download(), { atol = 0.5 }))]], env)
end)

t.device_test("a launch runs on a stream between events, and its arguments are checked", function(env)
  t.lua(CASES .. [[
    local twice, x, y = program:kernel("twice"), ks.buffer("f32", { 3 }):upload({ 1, 2, 3 }), ks.buffer("f32", { 3 })
    local stream <close>, start, finish = ks.stream(), ks.event(), ks.event()
    local function launch(...)
      local ok, failure = pcall(twice.launch, twice, { grid = 1, block = 32, args = { ... }, stream = stream })
      return ok or tostring(failure)
    end
    start:record(stream)
    t.assertIs(launch(y, x, ks.i32(3), ks.i32(0)), true)
    t.assertTrue(finish:record(stream):us_since(start) > 0)
    t.assertEquals(y:list(), { 2, 4, 6 })
    t.assertStrContains(launch(y, x, ks.i32(3)), "takes 4 arguments, but is given 3")
    t.assertStrContains(launch(y, x, ks.f32(3), ks.i32(0)), "argument 3 is ks.f32")
    t.assertStrContains(launch(y, x, 3, ks.i32(0)), "a typed scalar")
    t.assertStrContains(launch(y, ks.array("f32", { 3 }), ks.i32(3), ks.i32(0)), "host array")
    local most = ks.device().max_threads_per_sm
    t.assertEquals({ twice:occupancy(1024) }, { most // 1024 * 1024 / most, most // 1024 })
    program:close()
    t.assertStrContains(launch(y, x, ks.i32(3), ks.i32(0)), "closed")]], env)
end)

t.device_test("PTX and cubins load, and the driver's view of the parameters is checked", function(env)
  t.lua(CASES .. [[
    for _, code in ipairs({ program.ptx, program.cubin }) do
      local loaded <close>, y = ks.load(code), ks.buffer("f32", { 2 })
      loaded:set("factors", ks.array("f32", { 2 }):upload({ 10, 100 }))
      local scaled = loaded:kernel("scaled")
      scaled:launch({ grid = 1, block = 2, args = { y, ks.buffer("f32", { 2 }, { fill = 3 }), ks.i32(2) } })
      t.assertEquals(y:list(), { 30, 300 })
      t.assertFalse(pcall(scaled.launch, scaled, { grid = 1, block = 2, args = { y, y, ks.i64(2) } }))
      t.assertFalse(pcall(scaled.launch, scaled, { grid = 1, block = 2, args = { y, y } }))
      t.assertStrContains(select(2, pcall(loaded.kernel, loaded, "absent")), "no kernel 'absent'")
    end]], env)
end)

t.device_test("ks.time restores what it is told to", function(env)
  t.lua(CASES .. [[
    local x = ks.buffer("f32", { 100 }, { fill = 1.5 })
    ks.time(
      { kernel = program:kernel("double_in_place"), grid = 1, block = 32, args = { x, ks.i32(100) } },
      { restore = { x } }
    )
    t.assertEquals(x:get(99), 1.5)]], env)
end)

t.test("ks.time and ks.counters take the state of L2 as l2 or as cache [stand-in]", function()
  t.lua(CASES .. [[
    local core = require("kscript.core")
    local launch = { kernel = program:kernel("pause_for"), grid = 1, block = 1, args = { ks.i64(0) } }
    for _, name in ipairs({ "time", "counters" }) do
      local measure = core[name]
      local received
      core[name] = function(launches, restores, settings, ...)
        received = settings.cache or "cold"
        return measure(launches, restores, settings, ...)
      end
      local function state_for(options)
        received = nil
        assert(ks[name](launch, options))
        return received
      end
      t.assertEquals(state_for({}), "cold")
      t.assertEquals(state_for({ l2 = "hot" }), "hot")
      t.assertEquals(state_for({ cache = "dirty" }), "dirty")
      t.assertEquals(state_for({ l2 = "dirty", cache = "dirty" }), "dirty")

      local function error_for(options)
        local ok, failure = pcall(ks[name], launch, options)
        t.assertFalse(ok)
        return tostring(failure)
      end
      t.assertStrContains(error_for({ l2 = "hot", cache = "cold" }), "l2 is 'hot' but cache is 'cold'")
      t.assertStrContains(error_for({ l2 = "warm" }), "unknown l2 'warm'; choose from cold, hot, dirty")
      t.assertStrContains(error_for({ l2 = false }), "unknown l2 'false'")
      t.assertStrContains(error_for({ l2 = "hot", cache = "warm" }), "unknown cache 'warm'")
    end]], t.standin())
end)

t.gpu_test("a graph replays what was captured", function(env)
  t.lua(CASES .. [[
    local total, stream, other = ks.buffer("u64", { 1 }), ks.stream(), ks.stream()
    local count = program:kernel("count")
    local spare = { kernel = program:kernel("pause_for"), grid = 1, block = 1, args = { ks.i64(0) } }
    ks.time(spare)
    local graph <close> = stream:capture(function()
      count:launch({ grid = 1, block = 32, args = { total, ks.i32(100) }, stream = stream })
    end)
    t.assertEquals(total:get(0), 0)
    graph:launch(stream)
    other:wait(ks.event():record(stream))
    other:synchronize()
    t.assertEquals(total:get(0), 100)
    total:fill(0)
    graph:launch(stream)
    t.assertEquals(ks.time(spare).timer, "cupti") -- the graph's records are not taken for lost ones
    t.assertStrContains(select(2, pcall(stream.capture, stream, function() error("mine") end)), "mine")
    stream:synchronize()]], env)
end)

t.gpu_test("clusters, cooperative grids and large dynamic shared memory reach the kernel", function(env)
  t.need_sm_90("a cluster")
  t.lua([[
    local program = ks.compile([=[
      #include <cooperative_groups.h>
      namespace cg = cooperative_groups;
      extern "C" __global__ void sizes(unsigned *out, int last) {
        extern __shared__ unsigned words[];
        words[last] = cg::this_cluster().num_blocks();
        out[0] = *(volatile unsigned *)&words[last];
      }
      extern "C" __global__ void meet(unsigned *out) {
        atomicAdd(out, 1);
        cg::this_grid().sync();
        atomicMin(out + 1, *(volatile unsigned *)out);
      }]=])
    local out = ks.buffer("u32", { 2 })
    program:kernel("sizes"):launch({ grid = 8, block = 1, cluster = 4, shared = 100000, args = { out, ks.i32(24999) } })
    t.assertEquals(out:get(0), 4)
    program:kernel("meet"):launch({ grid = 20, block = 64, cooperative = true, args = { out:upload({ 0, 9999 }) } })
    t.assertEquals(out:list(), { 1280, 1280 })
    t.assertEquals(program:kernel("meet").regs, ks.load(program.cubin):kernel("meet").regs)]], env)
end)

t.test("an error in a script names its line, without the library's", function()
  local script = t.folder({ ["s.lua"] = 'local ks = require("kscript")\nks.array("f32", { 1 }):get(5)\n' }) .. "/s.lua"
  local run = t.run({ script })
  t.assertEquals({ run.code, run.stderr }, { 2, ("kscript: %s:2: index 5 is outside 0 to 0\n"):format(script) })
end)
