-- Converting a .npy file to another dtype.
local npy = require("kscript.data.npy")
local t = require("support")

local function read(code, packing, value, dtype)
  local path = t.folder({ ["x.npy"] = t.npy(code, { 1 }, packing:pack(value)) }) .. "/x.npy"
  return npy.read(path, dtype, { 1 })
end

t.test("a u64 of 2^63 or more keeps its value, or is refused with it", function()
  local large = (1 << 63) + (1 << 62)
  t.assertEquals(read("<u8", "<i8", large, "f64"), ("<d"):pack(1.5 * 2 ^ 63))
  t.assertEquals(read("<u8", "<i8", -1, "f32"), ("<f"):pack(2 ^ 64))
  t.assertEquals(read("<u8", "<i8", -1, "u64"), ("\xFF"):rep(8))
  t.assertEquals(read("<f8", "<d", 1.5 * 2 ^ 63, "u64"), ("<i8"):pack(large))
  t.contains(select(2, read("<u8", "<i8", -1, "i32")), "18446744073709551615 does not fit in i32")
  t.contains(select(2, read("<u8", "<i8", 1 << 63, "i64")), "9223372036854775808 does not fit in i64")
end)

t.test("a negative number does not become a u64", function()
  t.contains(select(2, read("<i4", "<i4", -5, "u64")), "-5 does not fit in u64")
  t.assertEquals(read("<i4", "<i4", 5, "u64"), ("<i8"):pack(5))
end)
