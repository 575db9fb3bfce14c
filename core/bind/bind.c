#include "bind.h"

#include <stdlib.h>

void ks_raise(lua_State *L, const char *format, ...) {
  va_list values;
  va_start(values, format);
  lua_pushvfstring(L, format, values);
  va_end(values);
  lua_error(L);
  abort();
}

void ks_check(lua_State *L, bool succeeded) {
  if (!succeeded) ks_raise(L, "%s", ks_error());
}

void ks_need_device(lua_State *L) {
  if (!ks_device_current()) ks_raise(L, "no device is open");
}

void ks_define_type(lua_State *L, const char *name, const luaL_Reg *methods, lua_CFunction close) {
  luaL_newmetatable(L, name);
  lua_newtable(L);
  luaL_setfuncs(L, methods, 0);
  if (close) {
    lua_pushcfunction(L, close);
    lua_setfield(L, -2, "close");
    lua_pushcfunction(L, close);
    lua_setfield(L, -3, "__gc");
    lua_pushcfunction(L, close);
    lua_setfield(L, -3, "__close");
  }
  lua_setfield(L, -2, "__index");
  lua_pop(L, 1);
}

void *ks_new(lua_State *L, const char *name, size_t size) {
  void *memory = lua_newuserdatauv(L, size, 1);
  memset(memory, 0, size);
  if (name) luaL_setmetatable(L, name);
  return memory;
}

lua_Integer ks_integer_field(lua_State *L, int table, const char *key, lua_Integer absent) {
  int valid = 1;
  const lua_Integer value =
      lua_getfield(L, table, key) == LUA_TNIL ? absent : lua_tointegerx(L, -1, &valid);
  if (!valid) ks_raise(L, "%s must be a whole number", key);
  lua_pop(L, 1);
  return value;
}

double ks_number_field(lua_State *L, int table, const char *key, double absent) {
  int valid = 1;
  const double value =
      lua_getfield(L, table, key) == LUA_TNIL ? absent : lua_tonumberx(L, -1, &valid);
  if (!valid) ks_raise(L, "%s must be a number", key);
  lua_pop(L, 1);
  return value;
}

bool ks_boolean_field(lua_State *L, int table, const char *key) {
  lua_getfield(L, table, key);
  const bool value = lua_toboolean(L, -1);
  lua_pop(L, 1);
  return value;
}

// An absent field is the first option.
int ks_option_field(lua_State *L, int table, const char *key, const char *const options[]) {
  lua_getfield(L, table, key);
  const char *given = lua_isnil(L, -1) ? options[0] : lua_tostring(L, -1);
  for (int i = 0; given && options[i]; i++) {
    if (strcmp(given, options[i]) != 0) continue;
    lua_pop(L, 1);
    return i;
  }
  ks_raise(L, "unknown %s '%s'", key, luaL_tolstring(L, -1, NULL));
}

int ks_read_sizes(lua_State *L, int list, const char *what, ks_i64 *sizes, int most,
                  ks_i64 highest) {
  list = lua_absindex(L, list);
  if (!lua_istable(L, list)) ks_raise(L, "%s must be a list of whole numbers", what);
  const lua_Integer count = luaL_len(L, list);
  if (count > most) ks_raise(L, "%s has %I dimensions, and the limit is %d", what, count, most);
  for (int i = 0; i < count; i++) {
    int valid = 0;
    lua_geti(L, list, i + 1);
    sizes[i] = lua_tointegerx(L, -1, &valid);
    if (!valid || sizes[i] < 0 || sizes[i] > highest)
      ks_raise(L, "%s[%d] is %s, and must be a whole number from 0 to %I", what, i + 1,
               luaL_tolstring(L, -1, NULL), (lua_Integer)highest);
    lua_pop(L, 1);
  }
  return (int)count;
}

void ks_set_integer(lua_State *L, const char *key, lua_Integer value) {
  lua_pushinteger(L, value);
  lua_setfield(L, -2, key);
}

void ks_set_number(lua_State *L, const char *key, double value) {
  lua_pushnumber(L, value);
  lua_setfield(L, -2, key);
}

void ks_set_boolean(lua_State *L, const char *key, bool value) {
  lua_pushboolean(L, value);
  lua_setfield(L, -2, key);
}

void ks_set_string(lua_State *L, const char *key, const char *value) {
  lua_pushstring(L, value);
  lua_setfield(L, -2, key);
}
