// Starts Lua and hands the command line to lua/kscript/cli.lua.
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "bind/bind.h"
#include "gpu/monitor.h"

enum { EXIT_BAD_INPUT = 2 };

static int run(lua_State *L) {
  const int argc = (int)lua_tointeger(L, 1);
  char **argv = lua_touserdata(L, 2);
  ks_keep_command_line(argv);
  ks_open_libraries(L);

  lua_getglobal(L, "require");
  lua_pushliteral(L, "kscript.cli");
  lua_call(L, 1, 1);
  lua_createtable(L, argc, 0);
  for (int i = 1; i < argc; i++) {
    lua_pushstring(L, argv[i]);
    lua_rawseti(L, -2, i);
  }
  lua_call(L, 1, 1);
  return 1;
}

static int add_traceback(lua_State *L) {
  luaL_traceback(L, L, luaL_tolstring(L, 1, NULL), 1);
  return 1;
}

// The next file to be opened would take the number of a closed stream, and get what is printed.
static bool open_closed_streams(void) {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
    const bool is_closed = fcntl(stream, F_GETFD) < 0;
    if (is_closed && open("/dev/null", O_RDWR) != stream) return false;
  }
  return true;
}

int main(int argc, char **argv) {
  if (!open_closed_streams()) {
    perror("kscript: a standard stream is closed, and /dev/null cannot take its place");
    return EXIT_BAD_INPUT;
  }
  (void)signal(SIGXFSZ, SIG_IGN); // a limit on files' size is then an error, as a full disk is
  (void)mallopt(M_MXFAST, 0);     // Lua frees in bursts, and merging those bins later costs more
  lua_State *L = luaL_newstate();
  if (!L) {
    (void)fputs("kscript: out of memory\n", stderr);
    return EXIT_BAD_INPUT;
  }
  lua_pushcfunction(L, add_traceback);
  lua_pushcfunction(L, run);
  lua_pushinteger(L, argc);
  lua_pushlightuserdata(L, argv);
  int code = EXIT_BAD_INPUT;
  if (lua_pcall(L, 2, 1, 1) == LUA_OK) {
    code = (int)lua_tointeger(L, -1);
  } else {
    (void)fprintf(stderr, "kscript: %s\n", lua_tostring(L, -1));
  }
  lua_close(L);
  ks_monitor_stop();
  return code;
}
