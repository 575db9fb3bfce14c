// Operations on the elements of a buffer: encoding, filling, copying, comparing and summarizing.
#include "bind.h"
#include "dtype.h"

static int encode(lua_State *L) {
  const ks_dtype dtype = (ks_dtype)luaL_checkoption(L, 1, NULL, ks_dtype_names);
  lua_settop(L, 2);
  lua_pushinteger(L, (lua_Integer)ks_check_element(L, 2, dtype));
  return 1;
}

// Reads a list of numbers from the fill at index 2, and returns how many there were.
static int read_quantiles(lua_State *L, const char *key, double *numbers) {
  lua_getfield(L, 2, key);
  const lua_Integer count = luaL_len(L, -1);
  if (count < 2 || count > KS_MAX_QUANTILES)
    ks_raise(L, "a fill has 2 to %d quantiles", KS_MAX_QUANTILES);
  for (int i = 0; i < count; i++) {
    lua_geti(L, -1, i + 1);
    numbers[i] = luaL_checknumber(L, -1);
    lua_pop(L, 1);
  }
  lua_pop(L, 1);
  return (int)count;
}

static int fill(lua_State *L) {
  static const char *const kinds[] = {"bits", "reals", "integers", "cycle", "quantiles", NULL};
  const ks_buffer *buffer = ks_check_buffer(L, 1);
  luaL_checktype(L, 2, LUA_TTABLE);
  ks_fill spec = {.kind = (ks_fill_kind)ks_option_field(L, 2, "kind", kinds),
                  .bits = (ks_u64)ks_integer_field(L, 2, "bits", 0),
                  .seed = (ks_u64)luaL_optinteger(L, 3, 0),
                  .origin = luaL_optinteger(L, 4, 0)};
  if (spec.kind == KS_FILL_REALS) {
    spec.low = ks_number_field(L, 2, "low", 0);
    spec.high = ks_number_field(L, 2, "high", 0);
  } else if (spec.kind == KS_FILL_INTEGERS) {
    spec.bits = (ks_u64)ks_integer_field(L, 2, "low", 0);
    spec.span = (ks_u64)ks_integer_field(L, 2, "high", 0) - spec.bits + 1;
  } else if (spec.kind == KS_FILL_CYCLE) {
    spec.span = (ks_u64)ks_integer_field(L, 2, "count", 1);
    spec.step = (ks_u64)ks_integer_field(L, 2, "step", 1);
    spec.period = (ks_u64)ks_integer_field(L, 2, "period", (lua_Integer)spec.span);
    spec.divisor = (ks_u64)ks_integer_field(L, 2, "divisor", 1);
    if (!spec.span || !spec.period || !spec.divisor) ks_raise(L, "a cycle cannot be empty");
  } else if (spec.kind == KS_FILL_QUANTILES) {
    spec.quantiles = read_quantiles(L, "shares", spec.shares);
    if (read_quantiles(L, "values", spec.values) != spec.quantiles)
      ks_raise(L, "a fill needs a value for each share");
  }
  const bool has_reals = spec.kind == KS_FILL_REALS || spec.kind == KS_FILL_QUANTILES;
  if (has_reals && !ks_is_float(buffer->view.dtype))
    ks_raise(L, "only floats can be filled with reals");
  ks_check(L, ks_buffer_fill(buffer, &spec));
  return 0;
}

static const ks_buffer *check_alike(lua_State *L, const ks_buffer *first) {
  const ks_buffer *second = ks_check_buffer(L, 2);
  if (first->view.dtype != second->view.dtype || first->view.count != second->view.count)
    ks_raise(L, "the buffers differ: %I of %s, and %I of %s", (lua_Integer)first->view.count,
             ks_dtype_names[first->view.dtype], (lua_Integer)second->view.count,
             ks_dtype_names[second->view.dtype]);
  return second;
}

static int copy(lua_State *L) {
  const ks_buffer *to = ks_check_buffer(L, 1);
  ks_check(L, ks_buffer_copy(to, check_alike(L, to)));
  return 0;
}

// A dense host buffer with as many elements as `like`, in new userdata.
static ks_buffer push_dense(lua_State *L, const ks_buffer *like, size_t *bytes) {
  const ks_i64 count = like->view.count;
  *bytes = (size_t)count * (size_t)ks_size_of(like->view.dtype);
  const ks_u64 address = (ks_u64)lua_newuserdatauv(L, *bytes, 0);
  return (ks_buffer){{address, count, {count}, {1}, 1, like->view.dtype}, true};
}

static int read_bytes(lua_State *L) {
  const ks_buffer *buffer = ks_check_buffer(L, 1);
  size_t bytes = 0;
  const ks_buffer dense = push_dense(L, buffer, &bytes);
  ks_check(L, ks_buffer_copy(&dense, buffer));
  lua_pushlstring(L, (const char *)dense.view.address, bytes);
  return 1;
}

static int write_bytes(lua_State *L) {
  const ks_buffer *buffer = ks_check_buffer(L, 1);
  size_t given = 0, bytes = 0;
  const char *data = luaL_checklstring(L, 2, &given);
  const ks_buffer dense = push_dense(L, buffer, &bytes);
  if (given != bytes)
    ks_raise(L, "the buffer holds %I bytes, but got %I", (lua_Integer)bytes, (lua_Integer)given);
  memcpy((void *)dense.view.address, data, bytes);
  ks_check(L, ks_buffer_copy(buffer, &dense));
  return 0;
}

ks_tolerance ks_read_tolerance(lua_State *L, int table) {
  luaL_checktype(L, table, LUA_TTABLE);
  return (ks_tolerance){.rtol = ks_number_field(L, table, "rtol", 0),
                        .atol = ks_number_field(L, table, "atol", 0),
                        .poison = (ks_u64)ks_integer_field(L, table, "poison", 0),
                        .poisoned = ks_boolean_field(L, table, "poison")};
}

static int compare(lua_State *L) {
  const ks_buffer *actual = ks_check_buffer(L, 1), *expected = check_alike(L, actual);
  if (actual->on_host != expected->on_host)
    ks_raise(L, "one buffer is on the GPU and one on the host");
  const ks_tolerance tolerance = ks_read_tolerance(L, 3);
  ks_comparison result;
  ks_check(L, ks_buffer_compare(actual, expected, &tolerance, &result));
  lua_newtable(L);
  ks_set_integer(L, "mismatches", (lua_Integer)result.mismatches);
  ks_set_integer(L, "unwritten", (lua_Integer)result.unwritten);
  if (result.first_inverted) ks_set_integer(L, "first", (lua_Integer)~result.first_inverted);
  return 1;
}

static int sketch(lua_State *L) {
  const ks_buffer *actual = ks_check_buffer(L, 1), *expected = check_alike(L, actual);
  if (actual->on_host || expected->on_host) ks_raise(L, "a sketch needs buffers on the GPU");
  const ks_tolerance tolerance = ks_read_tolerance(L, 3);
  ks_sketch result;
  ks_check(L, ks_buffer_sketch(actual, expected, &tolerance, &result));
  lua_createtable(L, KS_SKETCH_SUMS, 0);
  for (int i = 0; i < KS_SKETCH_SUMS; i++) {
    lua_pushnumber(L, result.sums[i]);
    lua_rawseti(L, -2, i + 1);
  }
  return 1;
}

static int summarize(lua_State *L) {
  const ks_buffer *buffer = ks_check_buffer(L, 1);
  const ks_tolerance poison = ks_read_tolerance(L, 2);
  ks_summary s;
  ks_check(L, ks_buffer_summarize(buffer, &poison, &s));
  lua_newtable(L);
  ks_set_integer(L, "poisoned", (lua_Integer)s.poisoned);
  ks_set_integer(L, "nonfinite", (lua_Integer)s.nonfinite);
  ks_set_integer(L, "nonzero", (lua_Integer)s.nonzero);
  ks_set_integer(L, "digest", (lua_Integer)s.digest);
  ks_set_boolean(L, "uniform", (s.any_set & s.any_clear) == 0);
  // The geometric mean of the magnitudes. Exponents round down, by a half on average.
  ks_set_number(L, "scale",
                s.nonzero ? exp2((double)(ks_i64)s.exponents / (double)s.nonzero + 0.5) : 0);
  return 1;
}

void ks_bind_elements(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"encode", encode},       {"fill", fill},         {"copy", copy},
      {"read", read_bytes},     {"write", write_bytes}, {"compare", compare},
      {"summarize", summarize}, {"sketch", sketch},     {NULL, NULL},
  };
  luaL_setfuncs(L, functions, 0);
}
