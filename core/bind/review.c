// Reviews of launches, and spoiling the memory that a kernel must not read.
#include "bind.h"

static const char *const REVIEW = "kscript.review";

static ks_u64 optional_address(lua_State *L, int table, const char *key) {
  const bool is_given = lua_getfield(L, table, key) != LUA_TNIL;
  const ks_u64 address = is_given ? ks_check_buffer(L, -1)->view.address : 0;
  lua_pop(L, 1);
  return address;
}

static ks_output read_output(lua_State *L, int table) {
  ks_output output = {.tolerance = ks_read_tolerance(L, table),
                      .expected = optional_address(L, table, "expected"),
                      .pristine = optional_address(L, table, "pristine"),
                      .allowed = (ks_u64)ks_integer_field(L, table, "allowed", 0)};
  lua_getfield(L, table, "live");
  output.live = ks_check_buffer(L, -1)->view;
  lua_pop(L, 1);
  return output;
}

// The outputs follow the review in its userdata. Their buffers must stay open while it is used.
static int new_review(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  const bool overlaps = lua_toboolean(L, 2);
  const int count = (int)lua_rawlen(L, 1);
  ks_review *review = ks_new(L, REVIEW, sizeof *review + (size_t)count * sizeof(ks_output));
  review->outputs = (ks_output *)(review + 1);
  review->overlaps = overlaps;
  for (int i = 0; i < count; i++) {
    lua_rawgeti(L, 1, i + 1);
    review->outputs[review->count++] = read_output(L, lua_gettop(L));
    lua_pop(L, 1);
  }
  return 1;
}

ks_review *ks_optional_review(lua_State *L, int index) {
  return lua_isnoneornil(L, index) ? NULL : luaL_checkudata(L, index, REVIEW);
}

static int queue(lua_State *L) {
  ks_check(L, ks_review_queue(luaL_checkudata(L, 1, REVIEW)));
  return 0;
}

static int reset(lua_State *L) {
  ks_check(L, ks_review_reset(luaL_checkudata(L, 1, REVIEW)));
  return 0;
}

static int take_wrong(lua_State *L) {
  ks_review *review = luaL_checkudata(L, 1, REVIEW);
  ks_check(L, ks_review_collect(review));
  if (review->wrong_count == 0) return 0;
  const ks_wrong_launch *first = &review->first_wrong;
  lua_newtable(L);
  ks_set_integer(L, "launches", review->wrong_count);
  ks_set_integer(L, "output", first->output + 1);
  ks_set_integer(L, "mismatches", (lua_Integer)first->comparison.mismatches);
  ks_set_integer(L, "unwritten", (lua_Integer)first->comparison.unwritten);
  review->wrong_count = 0;
  return 1;
}

static int spoil_shared(lua_State *L) {
  ks_need_device(L);
  ks_check(L, ks_support_spoil_shared((unsigned char)luaL_checkinteger(L, 1)));
  return 0;
}

// Takes the memory, a table of where its regions start and end, and a byte or a buffer to copy.
static int fill_regions(lua_State *L) {
  ks_u64 memory = ks_check_buffer(L, 1)->view.address;
  const ks_view *table = &ks_check_buffer(L, 2)->view;
  ks_u64 regions = table->address;
  ks_i64 count = table->count / 2;
  const ks_i64 longest = luaL_checkinteger(L, 3);
  const bool is_byte = lua_isinteger(L, 4);
  unsigned char byte = is_byte ? (unsigned char)lua_tointeger(L, 4) : 0;
  ks_u64 source = is_byte ? 0 : ks_check_buffer(L, 4)->view.address;
  void *arguments[] = {&memory, &regions, &count, &source, &byte};
  ks_check(L, ks_support_launch(KS_FILL_REGIONS, longest / 16 + 1, arguments));
  return 0;
}

void ks_bind_review(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"queue", queue}, {"reset", reset}, {"take_wrong", take_wrong}, {NULL, NULL}};
  static const luaL_Reg functions[] = {{"review", new_review},
                                       {"spoil_shared", spoil_shared},
                                       {"fill_regions", fill_regions},
                                       {NULL, NULL}};
  ks_define_type(L, REVIEW, methods, NULL);
  luaL_setfuncs(L, functions, 0);
}
