// JSON through Jansson. Integers stay integers, keys are written sorted, and null in an object
// reads as an absent key unless the caller asks for it.
#include <jansson.h>
#include <stdlib.h>

#include "bind.h"

enum { MAX_DEPTH = 100 };
static const char *const HOLDER = "kscript.json.holder";
static const char *const OBJECT = "kscript.json.object";

// Owns what Jansson has made, so that a Lua error cannot leak it.
typedef struct {
  json_t *root;
  char *text;
} holder;

// Jansson reports a failed allocation as a syntax error, or goes on without a part of a token. So
// a failure is noted here, and the rest of that call's allocations fail too.
static bool is_out_of_memory;

static void *allocate(size_t size) {
  void *block = is_out_of_memory ? NULL : malloc(size);
  if (!block) is_out_of_memory = true;
  return block;
}

static void check_memory(lua_State *L) {
  if (is_out_of_memory) ks_raise(L, "out of memory");
}

static int release(lua_State *L) {
  holder *held = luaL_checkudata(L, 1, HOLDER);
  json_decref(held->root);
  free(held->text);
  *held = (holder){0};
  return 0;
}

static holder *push_holder(lua_State *L) {
  holder *held = ks_new(L, HOLDER, sizeof *held);
  lua_toclose(L, -1);
  is_out_of_memory = false;
  return held;
}

static void descend(lua_State *L, int depth) {
  if (depth > MAX_DEPTH) ks_raise(L, "JSON is nested more than %d deep", MAX_DEPTH);
  luaL_checkstack(L, 8, NULL);
}

// Whether the set that is decode's second argument has this key.
static bool keeps_nulls_under(lua_State *L, const char *key) {
  if (!lua_istable(L, 2)) return false;
  const bool is_listed = lua_getfield(L, 2, key) != LUA_TNIL;
  lua_pop(L, 1);
  return is_listed;
}

static void push_value(lua_State *L, json_t *value, int depth, bool keeps_nulls) {
  descend(L, depth);
  switch (json_typeof(value)) {
  case JSON_OBJECT:
    lua_createtable(L, 0, (int)json_object_size(value));
    for (void *i = json_object_iter(value); i; i = json_object_iter_next(value, i)) {
      json_t *member = json_object_iter_value(i);
      const char *key = json_object_iter_key(i);
      if (json_is_null(member) && !keeps_nulls) continue;
      push_value(L, member, depth + 1,
                 keeps_nulls || (json_is_object(member) && keeps_nulls_under(L, key)));
      lua_setfield(L, -2, key);
    }
    break;
  case JSON_ARRAY:
    lua_createtable(L, (int)json_array_size(value), 0);
    for (size_t i = 0; i < json_array_size(value); i++) {
      push_value(L, json_array_get(value, i), depth + 1, keeps_nulls);
      lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    break;
  case JSON_STRING: lua_pushlstring(L, json_string_value(value), json_string_length(value)); break;
  case JSON_INTEGER: lua_pushinteger(L, json_integer_value(value)); break;
  case JSON_REAL: lua_pushnumber(L, json_real_value(value)); break;
  case JSON_NULL: lua_pushlightuserdata(L, NULL); break;
  default: lua_pushboolean(L, json_is_true(value));
  }
}

// Takes the text, and optionally a set of keys. Within their objects, null reads as json.null.
static int decode(lua_State *L) {
  size_t size = 0;
  const char *text = luaL_checklstring(L, 1, &size);
  lua_settop(L, 2);
  holder *held = push_holder(L);
  json_error_t error;
  held->root = json_loadb(text, size, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
  check_memory(L);
  // Jansson's own limit is deeper than ours.
  if (!held->root && json_error_code(&error) == json_error_stack_overflow)
    descend(L, MAX_DEPTH + 1);
  if (!held->root) ks_raise(L, "line %d: %s", error.line, error.text);
  push_value(L, held->root, 0, false);
  return 1;
}

// Text that is not UTF-8, such as a log quoting a Latin-1 source, keeps its ASCII.
static json_t *make_string(lua_State *L, int index) {
  size_t size = 0;
  const char *text = lua_tolstring(L, index, &size);
  json_t *string = json_stringn(text, size);
  if (string) return string;
  unsigned char *plain = ks_new(L, NULL, size);
  memcpy(plain, text, size);
  for (size_t i = 0; i < size; i++)
    if (plain[i] > 127) plain[i] = '?';
  string = json_stringn((const char *)plain, size);
  lua_pop(L, 1);
  return string;
}

// A table with a first item is an array, and so is an empty one unless json.object has marked it.
static bool is_array(lua_State *L, int index) {
  if (lua_rawlen(L, index) > 0) return true;
  if (luaL_getmetafield(L, index, "__name") != LUA_TNIL) {
    const bool marked = lua_isstring(L, -1) && strcmp(lua_tostring(L, -1), OBJECT) == 0;
    lua_pop(L, 1);
    if (marked) return false;
  }
  lua_pushnil(L);
  if (!lua_next(L, index)) return true;
  lua_pop(L, 2);
  return false;
}

// The value on top of the stack; a container is left empty.
static json_t *make_value(lua_State *L) {
  const int top = lua_gettop(L);
  switch (lua_type(L, top)) {
  case LUA_TTABLE: return is_array(L, top) ? json_array() : json_object();
  case LUA_TSTRING: return make_string(L, top);
  case LUA_TBOOLEAN: return json_boolean(lua_toboolean(L, top));
  case LUA_TNUMBER:
    if (lua_isinteger(L, top)) return json_integer(lua_tointeger(L, top));
    return isfinite(lua_tonumber(L, top)) ? json_real(lua_tonumber(L, top)) : json_null();
  case LUA_TNIL:
  case LUA_TLIGHTUSERDATA: return json_null();
  default: ks_raise(L, "a %s cannot be written as JSON", luaL_typename(L, top));
  }
}

// Each child joins its parent before it is filled, so the root owns everything at all times.
static void fill_container(lua_State *L, json_t *parent, int depth) {
  descend(L, depth);
  const int table = lua_gettop(L);
  for (lua_Unsigned i = 1; json_is_array(parent) && i <= lua_rawlen(L, table); i++) {
    lua_rawgeti(L, table, (lua_Integer)i);
    json_t *child = make_value(L);
    if (json_array_append_new(parent, child)) ks_raise(L, "out of memory");
    fill_container(L, child, depth + 1);
    lua_pop(L, 1);
  }
  if (!json_is_object(parent)) return;
  for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
    if (lua_type(L, -2) != LUA_TSTRING) ks_raise(L, "a JSON object's keys must be strings");
    json_t *child = make_value(L);
    const bool is_refused = json_object_set_new(parent, lua_tostring(L, -2), child) != 0;
    check_memory(L);
    if (is_refused) ks_raise(L, "a JSON object's keys must be UTF-8");
    fill_container(L, child, depth + 1);
  }
}

// Files are indented, and have 15 digits, which is what a person typed; otherwise floats are exact.
static int encode(lua_State *L) {
  const size_t style =
      lua_toboolean(L, 2) ? JSON_INDENT(1) | JSON_REAL_PRECISION(15) : JSON_COMPACT;
  lua_settop(L, 1);
  holder *held = push_holder(L);
  lua_pushvalue(L, 1);
  held->root = make_value(L);
  fill_container(L, held->root, 0);
  held->text = json_dumps(held->root, JSON_ENCODE_ANY | JSON_SORT_KEYS | style);
  check_memory(L);
  if (!held->text) ks_raise(L, "out of memory");
  lua_pushstring(L, held->text);
  return 1;
}

static int object(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_settop(L, 1);
  luaL_setmetatable(L, OBJECT);
  return 1;
}

int ks_open_json(lua_State *L) {
  static const luaL_Reg none[] = {{NULL, NULL}};
  static const luaL_Reg functions[] = {
      {"decode", decode}, {"encode", encode}, {"object", object}, {NULL, NULL}};
  json_set_alloc_funcs(allocate, free);
  ks_define_type(L, HOLDER, none, release);
  ks_define_type(L, OBJECT, none, NULL);
  luaL_newlib(L, functions);
  lua_pushlightuserdata(L, NULL);
  lua_setfield(L, -2, "null");
  return 1;
}
