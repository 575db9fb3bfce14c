#include "dtype.h"

const char *const ks_dtype_names[] = {"f64", "f32", "f16",  "bf16", "f8e4m3", "f8e5m2",
                                      "i64", "i32", "i16",  "i8",   "u64",    "u32",
                                      "u16", "u8",  "bool", NULL};

static ks_u64 mask_of(ks_dtype dtype) {
  return ~0ULL >> (64 - 8 * ks_size_of(dtype));
}

ks_u64 ks_check_element(lua_State *L, int index, ks_dtype dtype) {
  if (dtype == KS_BOOL && lua_isboolean(L, index)) return (ks_u64)lua_toboolean(L, index);
  if (lua_type(L, index) == LUA_TNUMBER) {
    if (ks_is_float(dtype)) return ks_encode(dtype, lua_tonumber(L, index));
    int whole = 0;
    const lua_Integer value = lua_tointegerx(L, index, &whole);
    const ks_u64 bits = (ks_u64)value & (dtype == KS_BOOL ? 1 : mask_of(dtype));
    if (whole && ks_decode_integer(dtype, bits) == value) return bits;
  }
  ks_raise(L, "%s does not fit in %s", luaL_tolstring(L, index, NULL), ks_dtype_names[dtype]);
}

void ks_push_element(lua_State *L, ks_dtype dtype, ks_u64 bits) {
  if (ks_is_float(dtype)) {
    lua_pushnumber(L, ks_decode(dtype, bits));
  } else {
    lua_pushinteger(L, ks_decode_integer(dtype, bits));
  }
}
