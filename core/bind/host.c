// Shared libraries that hold a user's host functions.
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bind.h"

static const char *const LIBRARY = "kscript.library";
static const char *const HOST_FUNCTION = "kscript.host_function";

typedef struct {
  void *handle;
  FILE *file; // in memory; the loader knows the library by this descriptor's path
} library;

// Its user value is the library.
typedef struct {
  ks_host_function function;
  const library *owner;
} host_handle;

static int load_library(lua_State *L) {
  ks_need_device(L);
  size_t size = 0;
  const char *bytes = luaL_checklstring(L, 1, &size);
  library *loaded = ks_new(L, LIBRARY, sizeof *loaded);
  const int descriptor = memfd_create("kscript-host-function", MFD_CLOEXEC);
  FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
  if (!file) ks_raise(L, "cannot load the host function: %s", strerror(errno));

  const bool is_written = fwrite(bytes, 1, size, file) == size && fflush(file) == 0;
  const char *path = lua_pushfstring(L, "/proc/self/fd/%d", descriptor);
  loaded->handle = is_written ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
  if (!loaded->handle) {
    const char *reason = is_written ? dlerror() : strerror(errno);
    (void)fclose(file);
    ks_raise(L, "cannot load the host function: %s", reason);
  }
  loaded->file = file;
  lua_pop(L, 1);
  return 1;
}

// A library that stays loaded keeps its path, which the next one must then not be given.
static int close_library(lua_State *L) {
  library *loaded = luaL_checkudata(L, 1, LIBRARY);
  if (!loaded->handle) return 0;
  dlclose(loaded->handle);
  loaded->handle = NULL;
  const char *path = lua_pushfstring(L, "/proc/self/fd/%d", fileno(loaded->file));
  if (!dlopen(path, RTLD_LAZY | RTLD_NOLOAD)) (void)fclose(loaded->file);
  return 0;
}

static int find_host_function(lua_State *L) {
  const library *loaded = luaL_checkudata(L, 1, LIBRARY);
  const char *name = luaL_checkstring(L, 2);
  if (!loaded->handle) ks_raise(L, "the library is closed");
  host_handle *h = ks_new(L, HOST_FUNCTION, sizeof *h);
  h->owner = loaded;
  lua_pushvalue(L, 1);
  lua_setiuservalue(L, -2, 1);
  if (!ks_library_find(loaded->handle, (ks_symbol){name, &h->function}))
    ks_raise(L, "the library has no function '%s'", name);
  return 1;
}

ks_host_function ks_test_host_function(lua_State *L, int index) {
  const host_handle *h = luaL_testudata(L, index, HOST_FUNCTION);
  if (!h) return NULL;
  if (!h->owner->handle) ks_raise(L, "the host function's library is closed");
  return h->function;
}

// A library is never closed by the collector: at exit, its own handlers run in their right order.
void ks_bind_host(lua_State *L) {
  static const luaL_Reg none[] = {{NULL, NULL}};
  static const luaL_Reg methods[] = {
      {"find", find_host_function}, {"close", close_library}, {NULL, NULL}};
  ks_define_type(L, LIBRARY, methods, NULL);
  ks_define_type(L, HOST_FUNCTION, none, NULL);
  lua_pushcfunction(L, load_library);
  lua_setfield(L, -2, "load_library");
}
