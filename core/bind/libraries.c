// What a Lua state starts with.
#include <lauxlib.h>
#include <lfs.h>
#include <lualib.h>
#include <luv/luv.h>

#include "bind.h"

static void preload(lua_State *L, const char *name, lua_CFunction open) {
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  lua_pushcfunction(L, open);
  lua_setfield(L, -2, name);
  lua_pop(L, 1);
}

static int open_core(lua_State *L) {
  lua_newtable(L);
  ks_bind_system(L);
  ks_bind_interrupt(L);
  ks_bind_watch(L);
  ks_bind_line(L);
  ks_bind_embedded(L);
  ks_bind_device(L);
  ks_bind_buffer(L);
  ks_bind_elements(L);
  ks_bind_tensor_map(L);
  ks_bind_texture(L);
  ks_bind_compile(L);
  ks_bind_program(L);
  ks_bind_host(L);
  ks_bind_stream(L);
  ks_bind_review(L);
  ks_bind_timer(L);
  ks_bind_model(L);
  ks_bind_gzip(L);
  ks_bind_sqlite(L);
  return 1;
}

void ks_open_libraries(lua_State *L) {
  luaL_openlibs(L);
  preload(L, "lfs", luaopen_lfs);
  preload(L, "luv", luaopen_luv);
  preload(L, "kscript.core", open_core);
  preload(L, "kscript.json", ks_open_json);
  ks_search_embedded(L);
}
