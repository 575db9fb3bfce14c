// Hashing, C++'s names, and the few process settings that luv lacks.
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>
#include <xxhash.h>

#include "bind.h"

static int hash(lua_State *L) {
  size_t size = 0;
  const char *bytes = luaL_checklstring(L, 1, &size);
  const XXH128_hash_t digest = XXH3_128bits(bytes, size);
  char text[33];
  (void)snprintf(text, sizeof text, "%016llx%016llx", (ks_u64)digest.high64, (ks_u64)digest.low64);
  lua_pushstring(L, text);
  return 1;
}

// Where there is no C++ library, a name stays as it is.
static int demangle(lua_State *L) {
  static char *(*readable)(const char *name, char *into, size_t *size, int *status);
  const char *name = luaL_checkstring(L, 1);
  if (strncmp(name, "_Z", 2) != 0) return 1;
  if (!readable) ks_library_open("libstdc++.so.6", &(ks_symbol){"__cxa_demangle", &readable}, 1);
  int status = 0;
  char *text = readable ? readable(name, NULL, NULL, &status) : NULL;
  lua_pushstring(L, text ? text : name);
  free(text);
  return 1;
}

// Lua's print does not say when it fails.
static int stdout_failed(lua_State *L) {
  lua_pushboolean(L, fflush(stdout) != 0 || ferror(stdout));
  return 1;
}

static void do_nothing(int signal_number) {
  (void)signal_number;
}

// Writing to a dead worker must be an error rather than a signal. A handler, unlike SIG_IGN, is
// not inherited by the programs that a recipe starts.
static int survive_broken_pipes(lua_State *L) {
  (void)L;
  sigaction(SIGPIPE, &(struct sigaction){.sa_handler = do_nothing, .sa_flags = SA_RESTART}, NULL);
  return 0;
}

static int die_with_parent(lua_State *L) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != luaL_checkinteger(L, 1)) _exit(0);
  return 0;
}

// A compiler frees and retakes the same memory for every program; giving it back to the kernel in
// between costs a page fault for each page.
static int keep_freed_memory(lua_State *L) {
  (void)L;
  mallopt(M_TRIM_THRESHOLD, 512 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TOP_PAD, 16 << 20);
  return 0;
}

void ks_bind_system(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"hash", hash},
      {"demangle", demangle},
      {"stdout_failed", stdout_failed},
      {"survive_broken_pipes", survive_broken_pipes},
      {"die_with_parent", die_with_parent},
      {"keep_freed_memory", keep_freed_memory},
      {NULL, NULL},
  };
  luaL_setfuncs(L, functions, 0);
}
