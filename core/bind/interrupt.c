// Ctrl-C. A script ends at once, a runner is told so that it can save its results, and the REPL has
// its running line stopped.
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "bind.h"

enum { EXIT_INTERRUPTED = 130, HOOK_INSTRUCTIONS = 50, STUCK_SECONDS = 1 };
// The library gets this long to notice an interrupt and stop in good order.
static const double GRACE_SECONDS = 0.3;

static volatile sig_atomic_t interrupted; // by this signal
static volatile double interrupted_at;
static double last_raised;
static bool in_repl, at_terminal, in_line;
static char **command_line;

void ks_keep_command_line(char **argv) {
  command_line = argv;
}

// Safe in a signal handler. Returns only if it fails.
static void start_again(void) {
  alarm(0);
  if (command_line) execv("/proc/self/exe", command_line);
}

static void say(const char *text) {
  const ssize_t ignored = write(STDERR_FILENO, text, strlen(text));
  (void)ignored;
}

static void report_stuck(int signal_number) {
  (void)signal_number;
  say("\nkscript: this line is inside a call that cannot be stopped; Ctrl-C again restarts\n");
}

// A second Ctrl-C ends a program that ignores the first. One that follows within a second does not
// count: `timeout` and `make` send a signal twice.
static void note_interrupt(int signal_number) {
  if (interrupted && ks_seconds() - interrupted_at > STUCK_SECONDS) {
    if (at_terminal) say("\n"), start_again();
    _exit(EXIT_INTERRUPTED);
  }
  if (interrupted) return;
  interrupted_at = ks_seconds();
  interrupted = signal_number;
  if (at_terminal) alarm(STUCK_SECONDS + 1);
}

static void exit_now(int signal_number) {
  (void)signal_number;
  _exit(EXIT_INTERRUPTED);
}

static void handle(int signal_number, void (*handler)(int), int flags) {
  sigaction(signal_number, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
}

// SIGHUP is treated as SIGTERM is, unless the program was started with it ignored, as by nohup.
static void handle_termination(void (*handler)(int), int flags) {
  struct sigaction hangup;
  sigaction(SIGHUP, NULL, &hangup);
  if (hangup.sa_handler != SIG_IGN) handle(SIGHUP, handler, flags);
  handle(SIGTERM, handler, flags);
}

static int defer_interrupts(lua_State *L) {
  static bool deferred;
  const bool before = deferred;
  deferred = lua_toboolean(L, 1) || interrupted;
  if (!in_repl) {
    handle(SIGINT, deferred ? note_interrupt : exit_now, SA_RESTART);
    handle_termination(deferred ? note_interrupt : exit_now, SA_RESTART);
  }
  lua_pushboolean(L, before);
  return 1;
}

static int was_interrupted(lua_State *L) {
  lua_pushboolean(L, interrupted);
  return 1;
}

// The terminal sends its Ctrl-C to every process of the group that is in the foreground, so a child
// has had that already.
static int signal_for_child(lua_State *L) {
  bool is_typed = false;
  for (int i = STDIN_FILENO; i <= STDERR_FILENO; i++)
    is_typed = is_typed || (interrupted == SIGINT && tcgetpgrp(i) == getpgrp());
  if (!interrupted || is_typed) return 0;
  lua_pushinteger(L, interrupted);
  return 1;
}

static bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

// The runner looks for an interrupt itself, and an error inside one of its callbacks would end the
// process.
static bool is_in_event_loop(const char *source) {
  static const char *const files[] = {"@lua/kscript/base/frames.lua",
                                      "@lua/kscript/base/process.lua", "@lua/kscript/workers/",
                                      "@lua/kscript/runner/", "@lua/kscript/api/runner.lua"};
  for (size_t i = 0; i < KS_COUNT(files); i++)
    if (starts_with(source, files[i])) return true;
  return false;
}

static void stop_if_interrupted(lua_State *L, lua_Debug *where) {
  if (!interrupted || !in_line || !lua_getinfo(L, "S", where)) return;
  if (is_in_event_loop(where->source)) return;
  const double waited = ks_seconds() - fmax(interrupted_at, last_raised);
  if (starts_with(where->source, "@lua/") && waited < GRACE_SECONDS) return;
  last_raised = ks_seconds();
  ks_raise(L, "interrupted");
}

// The hook is always on, since a coroutine has only the hook that it was made with. Reads are not
// restarted, so that Ctrl-C ends one; and the signal stays unblocked, as a restart inherits that.
static int interrupt_lines(lua_State *L) {
  in_repl = true;
  at_terminal = lua_toboolean(L, 1);
  handle(SIGINT, note_interrupt, SA_NODEFER);
  handle(SIGALRM, report_stuck, SA_RESTART);
  handle_termination(SIG_DFL, 0);
  lua_sethook(L, stop_if_interrupted, LUA_MASKCOUNT, HOOK_INSTRUCTIONS);
  return 0;
}

// As xpcall, for a function with no arguments or results. Only there does Ctrl-C raise an error.
static int run_line(lua_State *L) {
  lua_settop(L, 2);
  lua_pushvalue(L, 1);
  in_line = true;
  const bool ok = lua_pcall(L, 0, 0, 2) == LUA_OK;
  in_line = false;
  lua_pushboolean(L, ok);
  lua_insert(L, 3);
  return lua_gettop(L) - 2;
}

static int forget_interrupt(lua_State *L) {
  lua_pushboolean(L, interrupted);
  interrupted = 0;
  alarm(0);
  return 1;
}

static int restart(lua_State *L) {
  (void)fflush(NULL);
  start_again();
  return luaL_fileresult(L, 0, "kscript");
}

void ks_bind_interrupt(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"defer_interrupts", defer_interrupts},
      {"interrupted", was_interrupted},
      {"signal_for_child", signal_for_child},
      {"interrupt_lines", interrupt_lines},
      {"forget_interrupt", forget_interrupt},
      {"restart", restart},
      {"run_line", run_line},
      {NULL, NULL},
  };
  luaL_setfuncs(L, functions, 0);
}
