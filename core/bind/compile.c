#include "../gpu/compile.h"

#include "bind.h"

static const char *const COMPILATION = "kscript.compilation";

static int release(lua_State *L) {
  ks_compilation_free(luaL_checkudata(L, 1, COMPILATION));
  return 0;
}

static int open_nvrtc(lua_State *L) {
  int major = 0, minor = 0;
  ks_check(L, ks_compiler_open(luaL_checkstring(L, 1), luaL_optstring(L, 2, NULL), &major, &minor));
  lua_pushinteger(L, 100 * major + minor);
  return 1;
}

// The strings belong to the list, and the array to userdata left on the stack.
static ks_strings read_strings(lua_State *L, int list) {
  luaL_checktype(L, list, LUA_TTABLE);
  ks_strings strings = {.count = (int)lua_rawlen(L, list)};
  strings.items = ks_new(L, NULL, (size_t)strings.count * sizeof(char *));
  for (int i = 0; i < strings.count; i++) {
    if (lua_rawgeti(L, list, i + 1) != LUA_TSTRING) luaL_argerror(L, list, "expected strings");
    strings.items[i] = lua_tostring(L, -1);
    lua_pop(L, 1);
  }
  return strings;
}

static int compile(lua_State *L) {
  lua_settop(L, 6);
  ks_compile_request request = {.name = luaL_checkstring(L, 1), .source = luaL_checkstring(L, 2)};
  request.header_names = read_strings(L, 3);
  request.header_texts = read_strings(L, 4);
  request.options = read_strings(L, 5);
  request.expressions = read_strings(L, 6);
  luaL_argcheck(L, request.header_names.count == request.header_texts.count, 4,
                "one for each name");
  ks_compilation *result = ks_new(L, COMPILATION, sizeof *result);
  lua_toclose(L, -1);
  ks_check(L, ks_compile(&request, result));

  lua_newtable(L);
  ks_set_string(L, "log", result->log);
  if (!result->compiled) return 1;
  ks_set_string(L, "ptx", result->ptx);
  lua_pushlstring(L, result->cubin, result->cubin_size);
  lua_setfield(L, -2, "cubin");
  lua_newtable(L);
  for (int i = 0; i < request.expressions.count; i++) {
    const char *symbol = ks_compilation_symbol(result, request.expressions.items[i]);
    ks_check(L, symbol);
    ks_set_string(L, request.expressions.items[i], symbol);
  }
  lua_setfield(L, -2, "symbols");
  return 1;
}

void ks_bind_compile(lua_State *L) {
  static const luaL_Reg none[] = {{NULL, NULL}};
  static const luaL_Reg functions[] = {
      {"open_nvrtc", open_nvrtc}, {"compile", compile}, {NULL, NULL}};
  ks_define_type(L, COMPILATION, none, release);
  luaL_setfuncs(L, functions, 0);
}
