local ks = require("kscript")
local t = require("support")

t.device_test("each buffer of a pointer array is filled, checked and guarded", function(env)
  local folder = t.module([[name = "add_rows", params = { BUG = { 0, 1, 2 } }, defines = {},
    args = function() return {
      ks.pointers({ ks.output("f32", { 64 }), ks.output("f32", { 64 }) }),
      ks.pointers({ ks.input("f32", { 64 }), ks.input("f32", { 64 }) }) } end,
    launch = function(c, _, _, a) return { grid = 1, block = 64, args = { a[1], a[2], ks.i32(64), ks.i32(c.BUG) } } end,
    reference = function(_, a)
      for i = 0, 63 do
        a[1][1]:set(i, a[2][1]:get(i) + a[2][2]:get(i))
        a[1][2]:set(i, a[2][1]:get(i) - a[2][2]:get(i))
      end
    end]])
  local run = t.expect(t.sweep(folder, env), { "ok", "wrong_result", "wrong_result" })
  t.contains(run.results[2].message, "buffer 2 of argument 1")
  t.contains(run.results[3].message, "changed buffer 1 of argument 2")
  t.assertEquals(run.kernel.bytes, 4 * 256)
end)

local SAMPLING = [[
extern "C" __global__ void fetch(float *y, cudaTextureObject_t x) {
  y[threadIdx.x] = tex1Dfetch<float2>(x, threadIdx.x).y;
}
extern "C" __global__ void between(float *y, cudaTextureObject_t x) {
  y[threadIdx.x] = tex2D<float>(x, threadIdx.x + 1, 2.5f);
}
extern "C" __global__ void wrapped(float *y, cudaTextureObject_t x) {
  y[threadIdx.x] = tex2D<float>(x, 1 + (threadIdx.x + 0.5f) / 32, 0);
}
]]

t.gpu_test("a texture reads its buffer, with channels, a filter and an address mode", function(env)
  local function kernel(name, texture, value)
    return ([[name = "%s", args = function() return { ks.output("f32", { 32 }), ks.texture(%s) } end,
      launch = function() return { grid = 1, block = 32 } end, tolerance = { atol = 1e-3 },
      reference = function(_, a) for i = 0, 31 do local x = a[2] a[1]:set(i, %s) end end]]):format(name, texture, value)
  end
  local folder = t.module({
    kernel("fetch", 'ks.input("f32", { 32, 2 }), { channels = 2 }', "x:get(i, 1)"),
    kernel("between", 'ks.input("f32", { 4, 33 }, { strides = { 40, 1 } }), { filter = "linear" }',
      "(x:get(2, i) + x:get(2, i + 1)) / 2"),
    kernel("wrapped", 'ks.input("u8", { 2, 32 }, { fill = { 0, 255 } }), '
      .. '{ address = "wrap", normalized = true, as_float = true }',
      "x:get(0, i) / 255"),
  }, { ["k.cu"] = SAMPLING })
  local run = t.sweep(folder, env)
  t.contains(run.stdout, "3 kernels, 3 configs (0 failed)")
end)

t.test("a texture or a pointer array that cannot be made names the cause", function()
  local image = ks.input("f32", { 8, 8 })
  t.fails("takes a list of a module's buffers", ks.pointers, { ks.f32(1) })
  t.fails("takes a module's buffer first", ks.texture, ks.f32(1))
  t.fails("cannot hold f64", ks.texture, ks.input("f64", { 8 }))
  t.fails("1 or 2 dimensions", ks.texture, ks.input("f32", { 8, 8, 8 }))
  t.fails("32 bytes apart", ks.texture, ks.input("f32", { 8, 9 }))
  t.fails("last dimension is 4", ks.texture, image, { channels = 4 })
  t.fails("needs normalized", ks.texture, image, { address = "wrap" })
  t.fails("must be one of point, linear", ks.texture, image, { filter = "cubic" })
  t.fails("tex1Dfetch", ks.texture, ks.input("f32", { 8 }), { filter = "linear" })
  t.fails("needs floats", ks.texture, ks.input("u8", { 8, 32 }), { filter = "linear" })
end)
