// The files built into the program: Lua modules, recipes, kernels, headers and the Python bridge.
#include "../embedded.h"

#include "bind.h"

static const ks_embedded_file *find(const char *name) {
  for (const ks_embedded_file *file = ks_embedded_files; file->name; file++)
    if (strcmp(file->name, name) == 0) return file;
  return NULL;
}

static int search(lua_State *L) {
  const char *stem = luaL_gsub(L, luaL_checkstring(L, 1), ".", "/");
  const ks_embedded_file *file = find(lua_pushfstring(L, "lua/%s.lua", stem));
  if (!file) file = find(lua_pushfstring(L, "lua/%s/init.lua", stem));
  if (!file) return 0;
  const char *chunk_name = lua_pushfstring(L, "@%s", file->name);
  if (luaL_loadbufferx(L, file->start, (size_t)(file->end - file->start), chunk_name, "t"))
    return lua_error(L);
  return 1;
}

void ks_search_embedded(lua_State *L) {
  lua_getglobal(L, "package");
  lua_getfield(L, -1, "searchers");
  for (lua_Integer i = luaL_len(L, -1); i >= 2; i--) {
    lua_geti(L, -1, i);
    lua_seti(L, -2, i + 1);
  }
  lua_pushcfunction(L, search);
  lua_seti(L, -2, 2);
  lua_pop(L, 2);
}

static int embedded(lua_State *L) {
  size_t length = 0;
  const char *prefix = luaL_checklstring(L, 1, &length);
  lua_newtable(L);
  for (const ks_embedded_file *file = ks_embedded_files; file->name; file++) {
    if (strncmp(file->name, prefix, length) != 0) continue;
    lua_pushlstring(L, file->start, (size_t)(file->end - file->start));
    lua_setfield(L, -2, file->name + length);
  }
  return 1;
}

void ks_bind_embedded(lua_State *L) {
  lua_pushcfunction(L, embedded);
  lua_setfield(L, -2, "embedded");
}
