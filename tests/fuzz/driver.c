// Hands libFuzzer's inputs to the target that KSCRIPT_FUZZ names in tests/fuzz/targets.lua. Lines
// of Lua count as coverage, as the branches of C do.
#include <stdint.h>
#include <stdlib.h>

#include "bind/bind.h"

enum { COUNTERS = 1 << 16 };

__attribute__((section("__libfuzzer_extra_counters"))) static uint8_t counters[COUNTERS];
static lua_State *state;

static void count_line(lua_State *L, lua_Debug *where) {
  lua_getinfo(L, "S", where);
  size_t place = (size_t)where->currentline;
  for (const char *letter = where->short_src; *letter; letter++)
    place = place * 31 + (unsigned char)*letter;
  if (counters[place % COUNTERS] < UINT8_MAX) counters[place % COUNTERS]++;
}

static void need(int status) {
  if (status == LUA_OK) return;
  (void)fprintf(stderr, "%s\n", luaL_tolstring(state, -1, NULL));
  abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  if (!state) {
    state = luaL_newstate();
    ks_open_libraries(state);
    need(luaL_dofile(state, "tests/fuzz/targets.lua"));
    lua_getfield(state, -1, getenv("KSCRIPT_FUZZ"));
    lua_getfield(state, -1, "run");
    lua_sethook(state, count_line, LUA_MASKLINE, 0);
  }
  lua_pushvalue(state, -1);
  lua_pushlstring(state, (const char *)bytes, size);
  need(lua_pcall(state, 1, 0, 0));
  return 0;
}
