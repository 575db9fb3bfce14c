// Calls a Lua function ten times a second, from inside whatever Lua code is running. A hook that is
// always on slows the interpreter, so a timer's signal sets one, and it removes itself.
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "bind.h"

enum { TICK_NANOSECONDS = 100000000 };
static const int TICK_SIGNAL = SIGURG; // ignored by default, so a late one is harmless after exec
static const char *const WATCHER = "kscript.watcher";
static const char *const TIMER = "kscript.watch_timer";
static const char LIBRARY[] = "@lua/kscript/";

static lua_State *volatile running; // each coroutine has a hook of its own
static volatile sig_atomic_t has_ticked;
static timer_t timer;
static bool has_timer;
static struct {
  lua_Hook hook;
  int mask, count;
} displaced; // such as the REPL's

// The watcher raises an error, or returns whether to call it again at the user's next instruction.
static void look(lua_State *L, lua_Debug *where) {
  lua_getinfo(L, "S", where);
  const bool in_library = strncmp(where->source, LIBRARY, sizeof LIBRARY - 1) == 0;
  if (in_library && !has_ticked) return;
  has_ticked = false;
  bool stays = false;
  if (lua_getfield(L, LUA_REGISTRYINDEX, WATCHER) == LUA_TFUNCTION) {
    lua_pushboolean(L, in_library);
    lua_call(L, 1, 1);
    stays = lua_toboolean(L, -1);
  }
  lua_pop(L, 1);
  if (!stays) lua_sethook(L, displaced.hook, displaced.mask, displaced.count);
}

// Lua allows these calls in a signal handler.
static void set_hook(lua_State *L) {
  const lua_Hook hook = lua_gethook(L);
  if (hook != look) {
    displaced.hook = hook;
    displaced.mask = lua_gethookmask(L);
    displaced.count = lua_gethookcount(L);
  }
  lua_sethook(L, look, LUA_MASKCOUNT, 1);
}

static void tick(int signal_number) {
  (void)signal_number;
  has_ticked = true;
  if (running) set_hook(running);
}

// Calls upvalue 1, which runs `thread`. If that ends with the hook still set, its caller is next.
static int run_thread(lua_State *L, lua_State *thread) {
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_insert(L, 1);
  running = thread;
  const int status = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0);
  running = L;
  if (lua_gethook(thread) == look) set_hook(L);
  if (status == LUA_OK) return lua_gettop(L);
  if (lua_type(L, -1) == LUA_TSTRING) { // Lua's own functions add their caller's line
    luaL_where(L, 1);
    lua_insert(L, -2);
    lua_concat(L, 2);
  }
  return lua_error(L);
}

static int run_argument(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTHREAD);
  return run_thread(L, lua_tothread(L, 1));
}

static int run_wrapped(lua_State *L) {
  return run_thread(L, lua_tothread(L, lua_upvalueindex(2)));
}

static int wrap(lua_State *L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_pushvalue(L, 1);
  lua_call(L, 1, 1);
  lua_getupvalue(L, -1, 1); // the coroutine
  lua_pushcclosure(L, run_wrapped, 2);
  return 1;
}

static void replace_field(lua_State *L, const char *name, lua_CFunction replacement) {
  lua_getfield(L, -1, name);
  lua_pushcclosure(L, replacement, 1);
  lua_setfield(L, -2, name);
}

// Lua does not tell a signal handler which coroutine is running, so its library is made to.
static void follow_coroutines(lua_State *L) {
  lua_getglobal(L, "coroutine");
  replace_field(L, "resume", run_argument);
  replace_field(L, "close", run_argument);
  replace_field(L, "wrap", wrap);
  lua_pop(L, 1);
}

// The signal goes to this thread, and to none of those that CUDA starts.
static void create_timer(lua_State *L) {
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = TICK_SIGNAL};
  event._sigev_un._tid = gettid();
  sigaction(TICK_SIGNAL, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_RESTART}, NULL);
  has_timer = timer_create(CLOCK_MONOTONIC, &event, &timer) == 0;
  if (!has_timer) ks_raise(L, "cannot create a timer; is `ulimit -i` too low?");
}

static int delete_timer(lua_State *L) {
  (void)L;
  running = NULL;
  if (has_timer) timer_delete(timer);
  has_timer = false;
  return 0;
}

static int watch(lua_State *L) {
  lua_settop(L, 1);
  const long period = lua_isnil(L, 1) ? 0 : TICK_NANOSECONDS;
  lua_setfield(L, LUA_REGISTRYINDEX, WATCHER);
  if (!has_timer) create_timer(L);
  running = L;
  const struct itimerspec times = {.it_interval.tv_nsec = period, .it_value.tv_nsec = period};
  timer_settime(timer, 0, &times, NULL);
  return 0;
}

void ks_bind_watch(lua_State *L) {
  static const luaL_Reg no_methods[] = {{NULL, NULL}};
  ks_define_type(L, TIMER, no_methods, delete_timer);
  ks_new(L, TIMER, 1); // closing the state collects it, so that no tick comes after that
  luaL_ref(L, LUA_REGISTRYINDEX);
  follow_coroutines(L);
  lua_pushcfunction(L, watch);
  lua_setfield(L, -2, "watch");
}
