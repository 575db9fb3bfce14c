// Hashing, signals and the few process settings that luv lacks.
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>
#include <xxhash.h>

#include "bind.h"

enum { EXIT_INTERRUPTED = 130 };

static volatile sig_atomic_t interrupted;

static int hash(lua_State *L) {
  size_t size = 0;
  const char *bytes = luaL_checklstring(L, 1, &size);
  const XXH128_hash_t digest = XXH3_128bits(bytes, size);
  char text[33];
  (void)snprintf(text, sizeof text, "%016llx%016llx", (ks_u64)digest.high64, (ks_u64)digest.low64);
  lua_pushstring(L, text);
  return 1;
}

// A second Ctrl-C ends a program that ignores the first. One that follows within a second does not
// count: `timeout` and `make` send a signal twice.
static void note_interrupt(int signal_number) {
  (void)signal_number;
  static double first;
  if (interrupted && ks_seconds() - first > 1) _exit(EXIT_INTERRUPTED);
  if (!interrupted) first = ks_seconds();
  interrupted = 1;
}

static void exit_now(int signal_number) {
  (void)signal_number;
  _exit(EXIT_INTERRUPTED);
}

static int defer_interrupts(lua_State *L) {
  const bool defer = lua_toboolean(L, 1) || interrupted;
  const struct sigaction action = {.sa_handler = defer ? note_interrupt : exit_now,
                                   .sa_flags = SA_RESTART};
  struct sigaction before;
  sigaction(SIGINT, &action, &before);
  sigaction(SIGTERM, &action, NULL);
  lua_pushboolean(L, before.sa_handler == note_interrupt);
  return 1;
}

static int was_interrupted(lua_State *L) {
  lua_pushboolean(L, interrupted);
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
      {"defer_interrupts", defer_interrupts},
      {"interrupted", was_interrupted},
      {"survive_broken_pipes", survive_broken_pipes},
      {"die_with_parent", die_with_parent},
      {"keep_freed_memory", keep_freed_memory},
      {NULL, NULL},
  };
  luaL_setfuncs(L, functions, 0);
}
