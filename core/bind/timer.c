#include "../gpu/timer.h"

#include "../gpu/activity.h"
#include "../gpu/counters.h"
#include "../gpu/monitor.h"
#include "bind.h"

enum { MAX_LAUNCHES = 512 }; // a held stream must not fill the driver's queue

static int open_cupti(lua_State *L) {
  ks_check(L, ks_activity_open(luaL_checkstring(L, 1)));
  return 0;
}

static int start_monitor(lua_State *L) {
  ks_need_device(L);
  ks_monitor_start(ks_device_current());
  return 0;
}

// Both readers leave on the stack what owns their memory.
static void read_launches(lua_State *L, int list, ks_timing *timing) {
  const lua_Integer count = luaL_len(L, list);
  if (count < 1 || count > MAX_LAUNCHES) ks_raise(L, "give 1 to %d launches", MAX_LAUNCHES);
  luaL_checkstack(L, (int)count + LUA_MINSTACK, NULL);
  ks_launch *launches = ks_new(L, NULL, (size_t)count * sizeof *launches);
  for (int i = 0; i < count; i++) {
    lua_geti(L, list, i + 1);
    ks_read_launch(L, -1, &launches[i]);
    lua_remove(L, -2);
  }
  timing->launches = launches;
  timing->launch_count = (int)count;
}

static void read_restores(lua_State *L, int list, ks_timing *timing) {
  timing->restore_count = (int)luaL_len(L, list);
  ks_restore *restores = ks_new(L, NULL, (size_t)timing->restore_count * sizeof *restores);
  for (int i = 0; i < timing->restore_count; i++) {
    lua_geti(L, list, i + 1);
    lua_geti(L, -1, 1);
    lua_geti(L, -2, 2);
    const ks_buffer *to = ks_check_buffer(L, -2), *from = ks_check_buffer(L, -1);
    if (to->on_host || from->on_host || !ks_view_is_dense(&to->view) ||
        !ks_view_is_dense(&from->view) || to->view.count != from->view.count ||
        to->view.dtype != from->view.dtype)
      ks_raise(L, "restoring needs two dense GPU buffers of one dtype and size");
    restores[i] = (ks_restore){to->view.address, from->view.address,
                               (size_t)(to->view.count * ks_size_of(to->view.dtype))};
    lua_pop(L, 3);
  }
  timing->restores = restores;
}

static ks_cache_mode read_cache(lua_State *L, int table) {
  static const char *const caches[] = {"cold", "hot", "dirty", NULL};
  return (ks_cache_mode)ks_option_field(L, table, "cache", caches);
}

static ks_access read_access(lua_State *L, int table) {
  ks_access access = {.bytes = (size_t)ks_integer_field(L, table, "bytes", 0),
                      .is_written = ks_boolean_field(L, table, "is_written"),
                      .step = (int)ks_integer_field(L, table, "step", 0)};
  if (lua_getfield(L, table, "buffer") != LUA_TNIL) {
    const ks_buffer *buffer = ks_check_buffer(L, -1);
    if (buffer->on_host || !ks_view_is_dense(&buffer->view))
      ks_raise(L, "a history needs dense GPU buffers");
    access.address = buffer->view.address;
    access.bytes = (size_t)(buffer->view.count * ks_size_of(buffer->view.dtype));
  }
  lua_pop(L, 1);
  return access;
}

// Returns `history`, or NULL if the settings have none.
static const ks_history *read_history(lua_State *L, int table, ks_history *history) {
  const bool is_given = lua_getfield(L, table, "history") != LUA_TNIL;
  const lua_Integer count = is_given ? luaL_len(L, -1) : 0;
  if (count > KS_MAX_TOUCHES) ks_raise(L, "a history has at most %d accesses", KS_MAX_TOUCHES);
  for (history->count = 0; history->count < count; history->count++) {
    lua_geti(L, -1, history->count + 1);
    history->accesses[history->count] = read_access(L, lua_gettop(L));
    lua_pop(L, 1);
  }
  lua_pop(L, 1);
  return is_given ? history : NULL;
}

static ks_timing read_settings(lua_State *L, int table) {
  static const char *const timers[] = {"cupti", "events", "batch", NULL};
  const lua_Integer fewest = ks_integer_field(L, table, "min_samples", 0);
  const lua_Integer most = ks_integer_field(L, table, "max_samples", 0);
  if (fewest < 1 || fewest > most || most > KS_MAX_SAMPLES)
    ks_raise(L, "need 1 <= min_samples <= max_samples <= %d", KS_MAX_SAMPLES);
  return (ks_timing){
      .timer = (ks_timer)ks_option_field(L, table, "timer", timers),
      .cache = read_cache(L, table),
      .reviews = (int)fmax(1, fmin(ks_number_field(L, table, "reviews", 1), KS_MAX_SAMPLES)),
      .min_samples = (int)fewest,
      .max_samples = (int)most,
      .precision = ks_number_field(L, table, "precision", 0),
      .max_seconds = ks_number_field(L, table, "max_seconds", 0),
      .give_up_us = ks_number_field(L, table, "give_up_us", 0),
      .run_seconds = ks_number_field(L, table, "run_seconds", 0)};
}

static int time_launches(lua_State *L) {
  for (int i = 1; i <= 3; i++) luaL_checktype(L, i, LUA_TTABLE);
  ks_timing timing = read_settings(L, 3);
  ks_history history;
  timing.history = read_history(L, 3, &history);
  timing.review = ks_optional_review(L, 4);
  read_launches(L, 1, &timing);
  read_restores(L, 2, &timing);
  ks_timed timed;
  ks_check(L, ks_time(&timing, &timed));
  const ks_conditions conditions = ks_monitor_read();
  lua_newtable(L);
  ks_set_number(L, "median", timed.median_us.value);
  ks_set_number(L, "low", timed.median_us.low);
  ks_set_number(L, "high", timed.median_us.high);
  ks_set_integer(L, "samples", timed.samples);
  ks_set_boolean(L, "gave_up", timed.gave_up);
  ks_set_integer(L, "host_bound", timed.host_bound);
  ks_set_boolean(L, "throttled", conditions.throttled);
  ks_set_boolean(L, "shared", conditions.shared);
  return 1;
}

// Returns a value for each name; or nil, the reason, its kind and any name that is unknown.
static int read_counters(lua_State *L) {
  static const char *const failures[] = {"failed", "denied", "unknown"};
  for (int i = 1; i <= 4; i++) luaL_checktype(L, i, LUA_TTABLE);
  const char *cupti = luaL_checkstring(L, 5);
  ks_history history;
  ks_timing run = {.cache = read_cache(L, 3), .history = read_history(L, 3, &history)};
  read_launches(L, 1, &run);
  read_restores(L, 2, &run);
  ks_metrics metrics = {.count = lua_rawlen(L, 4)};
  metrics.names = ks_new(L, NULL, metrics.count * sizeof *metrics.names);
  metrics.values = ks_new(L, NULL, metrics.count * sizeof *metrics.values);
  for (size_t i = 0; i < metrics.count; i++) {
    if (lua_rawgeti(L, 4, (lua_Integer)i + 1) != LUA_TSTRING) ks_raise(L, "a metric is a name");
    metrics.names[i] = lua_tostring(L, -1); // the list keeps it
    lua_pop(L, 1);
  }
  if (!ks_counters_read(cupti, &run, &metrics)) {
    lua_pushnil(L);
    lua_pushstring(L, ks_error());
    lua_pushstring(L, failures[metrics.failure]);
    lua_pushstring(L, metrics.unknown);
    return 4;
  }
  lua_newtable(L);
  for (size_t i = 0; i < metrics.count; i++) ks_set_number(L, metrics.names[i], metrics.values[i]);
  return 1;
}

static int queue_restores(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  CUstream stream = ks_optional_stream(L, 2);
  ks_timing run = {0};
  read_restores(L, 1, &run);
  ks_check(L, ks_timing_restore(&run, stream));
  return 0;
}

static int median(lua_State *L) {
  const lua_Integer count = luaL_len(L, 1);
  if (count < 1 || count > INT_MAX) ks_raise(L, "a median needs a list of numbers");
  double *values = ks_new(L, NULL, (size_t)count * sizeof *values);
  for (int i = 0; i < count; i++) {
    lua_geti(L, 1, i + 1);
    values[i] = luaL_checknumber(L, -1);
    lua_pop(L, 1);
  }
  const ks_median found = ks_median_of(values, (int)count);
  lua_pushnumber(L, found.value);
  lua_pushnumber(L, found.low);
  lua_pushnumber(L, found.high);
  return 3;
}

void ks_bind_timer(lua_State *L) {
  static const luaL_Reg functions[] = {{"open_cupti", open_cupti},
                                       {"start_monitor", start_monitor},
                                       {"time", time_launches},
                                       {"counters", read_counters},
                                       {"queue_restores", queue_restores},
                                       {"median", median},
                                       {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
  ks_set_number(L, "tick_us", KS_TICK_US);
  ks_set_integer(L, "most_accesses", KS_MAX_TOUCHES);
}
