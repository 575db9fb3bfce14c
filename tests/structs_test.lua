local files = require("kscript.base.files")
local ks = require("kscript")
local t = require("support")
local util = require("kscript.base.util")

local function move(fields)
  return t.module(([[
    name = "read_move", launch = function() return { grid = 1, block = 1 } end,
    args = function() return { ks.output("f32", { 4 }), ks.struct({ %s }) } end,
    reference = function(_, a) a[1]:upload({ 2, 10, 20, 100 }) end,]]):format(fields))
end

t.device_test("a struct's values go where the compiler has its fields, nested, flat or padded by hand", function(env)
  for _, fields in ipairs({
    "ks.f32(2), ks.struct({ ks.f32(10), ks.f32(20) }), ks.f64(100)",
    "ks.f32(2), ks.f32(10), ks.f32(20), ks.f64(100)",
    "ks.f32(2), ks.i32(0), ks.f32(10), ks.f32(20), ks.f64(100)",
    "ks.f32(2), ks.u64(0x41a0000041200000), ks.f64(100)",
  }) do
    t.expect(t.sweep(move(fields), env), { "ok" })
  end
end)

t.test("a struct whose values do not fit its fields is refused, with the real layout", function()
  for fields, cause in pairs({
    ["ks.i32(2), ks.i32(0), ks.f32(10), ks.f32(20), ks.f64(100)"] = "ks.i32 as its value 1, at byte 0",
    ["ks.f32(2), ks.f32(10), ks.f32(20), ks.f32(0), ks.f64(100)"] = "ks.f32 as its value 2, at byte 4",
    ["ks.f32(2), ks.f64(100)"] = "a struct of 16 bytes",
  }) do
    local run = t.compile(move(fields))
    t.assertEquals(run.code, 2)
    t.contains(run.stderr, "module.lua:5", "argument 2", cause,
      "Move has 24 bytes: gain (f32 at 0), shift.x (f32 at 8), shift.y (f32 at 12), bias (f64 at 16)")
  end
end)

t.device_test("the direct API lays a struct out in the same way", function(env)
  t.lua([[
    local read = ks.compile(io.open("tests/modules/cases.cu"):read("a")):kernel("read_move")
    local y = ks.buffer("f32", { 4 })
    read:launch({ grid = 1, block = 1, args = { y, ks.struct({ ks.f32(2), ks.f32(10), ks.f32(20), ks.f64(100) }) } })
    t.assertEquals(y:list(), { 2, 10, 20, 100 })
    t.assertErrorMsgContains("Move has 24 bytes", read.launch, read,
      { grid = 1, block = 1, args = { y, ks.struct({ ks.f64(2), ks.f64(10), ks.f64(100) }) } })]], env)
end)

t.gpu_test("a struct in constant memory has its real layout too", function(env)
  local module = t.module([[
    name = "k", launch = function() return { grid = 1, block = 1 } end,
    args = function() return { ks.output("f32", { 2 }) } end,
    constants = { ["n::both"] = ks.struct({ ks.f32(2), ks.f32(10), ks.f32(20) }) },
    reference = function(_, a) a[1]:upload({ 2, 20 }) end,]], { ["k.cu"] = [[
    struct Both { float gain; float2 shift; };
    namespace n { __constant__ Both both; }
    __global__ void k(float *y) { y[0] = n::both.gain; y[1] = n::both.shift.y; }]] })
  t.expect(t.sweep(module, env), { "ok" })
end)

local PARTICLE = 'ks.record({ { "kind", "i8" }, { "place", "f32", count = 2 }, { "id", "i32", fill = { 0, 9 } } })'

local function move_on(buffer, more)
  return t.module(([[
    name = "move_on", params = { STEP = { 1, 2, 101 } }, defines = {},
    args = function() return { %s, ks.i32(100) } end,
    launch = function(c, _, _, a) return { grid = 2, block = 32, args = { a[1], a[2], ks.i32(c.STEP) } } end,
    %s]]):format(buffer, more or ""))
end

t.device_test("each field of a record is checked as its own dtype, and its padding is not", function(env)
  local run = t.sweep(move_on(("ks.inout(%s, { 100 })"):format(PARTICLE)), env)
  t.expect(run, { "ok", "ok", "wrong_result" })
  t.contains(run.results[3].message, "id of argument 1: 100 of 100 elements differ")
  t.assertEquals(run.kernel.bytes, 2 * 1600)
end)

t.device_test("a reference and a recipe get a record's fields by name", function(env)
  local module = move_on(("ks.inout(%s, { 100 })"):format(PARTICLE), [[reference = function(_, a)
    for i = 0, 99 do
      a[1].place:set(i, 0, a[1].place:get(i, 0) + a[1].place:get(i, 1))
      a[1].id:set(i, a[1].id:get(i) + 100)
    end
  end,]])
  t.expect(t.sweep(module, env), { "wrong_result", "wrong_result", "ok" })
  t.lua(([[
    local kernel = ks.open(%q)[1]
    local args <close> = kernel:arguments()
    local before = args[1].id:get(5)
    kernel:call(args, { STEP = 101 })
    t.assertEquals(args[1].id:get(5), before + 100)]]):format(module), env)
end)

t.test("a record that is not the kernel's struct is refused, and floats in its place are warned of", function()
  local layout = "Particle has 16 bytes: kind (i8 at 0), place (f32 x 2 at 4), id (i32 at 12)"
  local run = t.compile(move_on(("ks.inout(%s, { 100 })"):format(PARTICLE:gsub('"i32"', '"f32"'))))
  t.assertEquals(run.code, 2)
  t.contains(run.stderr, "argument 1 is a record of another layout", layout)
  run = t.compile(move_on('ks.inout("f32", { 100, 4 })'))
  t.assertEquals(run.code, 0)
  t.contains(run.stderr, "warning", "argument 1 is filled and checked as f32", layout, "ks.record")
end)

t.test("a record's own mistakes are named", function()
  t.fails("a list of its fields", ks.record, {})
  t.fails("two fields named a", ks.record, { { "a", "f32" }, { "a", "f32" } })
  t.fails("multiple of 4 bytes, and at least 4", ks.record, { { "a", "f32" }, { "b", "f32", offset = 2 } })
  t.fails("size must be a multiple of 8 bytes", ks.record, { { "a", "f64" }, size = 12 })
  t.fails("did you mean 'count'", ks.record, { { "a", "f64", cuont = 2 } })
  t.fails("has no views", function()
    return ks.input(ks.record({ { "a", "f32" } }), { 4 }):view({ shape = { 2 } })
  end)
end)

local AWKWARD = [[
#include <cuda_fp16.h>
struct Base { short base; };
enum class Colour : unsigned char { red };
struct Cell { int id; float weight; };
struct __align__(32) Item : Base {
  static const int shared = 1;
  float2 place;
  int table[2][3];
  __half2 pair;
  Cell cells[2];
  union { int i; float f; } either;
  unsigned low : 3, high : 5;
  Colour colour;
  bool flag;
  Item *next;
  __device__ int twice() const { return 2 * base; }
};
__global__ void k(const Item *items, Item item, float *y) { *y = items->twice() + item.place.y; }
]]

t.test("the compiler's layout is read for bases, arrays, unions, bit fields and pointers", function()
  local path = t.folder({ ["k.cu"] = AWKWARD }) .. "/k.cu"
  local params = ks.signatures(path, function() end)[1].params
  local fields = util.map(params[1].fields, function(field)
    return ("%s %s %d %d"):format(field.name, field.dtype, field.count, field.offset)
  end)
  t.assertEquals(fields, { "base i16 1 0", "place.x f32 1 8", "place.y f32 1 12", "table i32 6 16", "pair.x f16 1 40",
    "pair.y f16 1 42", "cells[0].id i32 1 44", "cells[0].weight f32 1 48", "cells[1].id i32 1 52",
    "cells[1].weight f32 1 56", "either nil 1 60", "low nil 1 64", "colour i8 1 65", "flag bool 1 66",
    "next u64 1 72" })
  t.assertEquals({ params[1].size, params[1].is_const, params[2].size, params[2].is_pointer }, { 96, true, 96, false })
end)

t.test("new_module writes structs that the compiler agrees with, for old and new architectures", function()
  local packed = "struct __attribute__((packed)) P { char c; int i; }; __global__ void k(P *p, P q) { p->i = q.i; }"
  for _, source in ipairs({ AWKWARD, packed, files.read("tests/cases/vector_struct/k.cu") }) do
    local folder = t.folder({ ["k.cu"] = source })
    t.assertEquals(t.run({ "new_module", folder .. "/k.cu" }).stderr, "")
    for _, arch in ipairs({ "sm_80", "sm_100" }) do
      local run = t.sweep(folder, nil, "--compile-only", "--arch", arch, "--sample", 1)
      t.assertEquals({ run.code, run.stderr }, { 0, "" })
    end
  end
end)
