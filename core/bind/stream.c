// Streams, and the events and graphs that are recorded on them.
#include "../gpu/activity.h"
#include "bind.h"

static const char *const STREAM = "kscript.stream";
static const char *const EVENT = "kscript.event";
static const char *const GRAPH = "kscript.graph";

static void *check_open(lua_State *L, int index, const char *type) {
  void **handle = luaL_checkudata(L, index, type);
  if (!*handle) ks_raise(L, "the %s is closed", strchr(type, '.') + 1);
  return *handle;
}

// Marks a handle closed, and returns what it held.
static void *take(lua_State *L, const char *type) {
  void **handle = luaL_checkudata(L, 1, type), *held = *handle;
  *handle = NULL;
  return held;
}

CUstream ks_optional_stream(lua_State *L, int index) {
  return lua_isnoneornil(L, index) ? NULL : check_open(L, index, STREAM);
}

// A blocking stream, so that fills and downloads on the default stream stay in order with it.
static int new_stream(lua_State *L) {
  ks_need_device(L);
  ks_check(L, KS_CUDA(cuStreamCreate, ks_new(L, STREAM, sizeof(CUstream)), CU_STREAM_DEFAULT));
  return 1;
}

static int close_stream(lua_State *L) {
  CUstream stream = take(L, STREAM);
  if (stream) cuda.cuStreamDestroy(stream);
  return 0;
}

static int synchronize_stream(lua_State *L) {
  ks_check(L, KS_CUDA(cuStreamSynchronize, check_open(L, 1, STREAM)));
  return 0;
}

static int wait_for_event(lua_State *L) {
  ks_check(L, KS_CUDA(cuStreamWaitEvent, check_open(L, 1, STREAM), check_open(L, 2, EVENT), 0));
  return 0;
}

// The graph keeps the function, and so the buffers and kernels that the function refers to.
static int capture(lua_State *L) {
  CUstream stream = check_open(L, 1, STREAM);
  luaL_checktype(L, 2, LUA_TFUNCTION);
  CUgraphExec *runnable = ks_new(L, GRAPH, sizeof(CUgraphExec));
  lua_pushvalue(L, 2);
  lua_setiuservalue(L, -2, 1);
  ks_check(L, KS_CUDA(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_RELAXED));
  lua_pushvalue(L, 2);
  const bool ran = lua_pcall(L, 0, 0, 0) == LUA_OK;
  ks_activity_lose_count();
  CUgraph graph = NULL;
  const bool made = KS_CUDA(cuStreamEndCapture, check_open(L, 1, STREAM), &graph) && ran &&
                    KS_CUDA(cuGraphInstantiateWithFlags, runnable, graph, 0);
  if (graph) cuda.cuGraphDestroy(graph);
  if (!ran) return lua_error(L);
  ks_check(L, made);
  return 1;
}

static int launch_graph(lua_State *L) {
  ks_activity_lose_count();
  ks_check(L, KS_CUDA(cuGraphLaunch, check_open(L, 1, GRAPH), ks_optional_stream(L, 2)));
  return 0;
}

static int close_graph(lua_State *L) {
  CUgraphExec graph = take(L, GRAPH);
  if (graph) cuda.cuGraphExecDestroy(graph);
  return 0;
}

static int new_event(lua_State *L) {
  ks_need_device(L);
  ks_check(L, KS_CUDA(cuEventCreate, ks_new(L, EVENT, sizeof(CUevent)), CU_EVENT_DEFAULT));
  return 1;
}

static int close_event(lua_State *L) {
  CUevent event = take(L, EVENT);
  if (event) cuda.cuEventDestroy(event);
  return 0;
}

static int record(lua_State *L) {
  ks_check(L, KS_CUDA(cuEventRecord, check_open(L, 1, EVENT), ks_optional_stream(L, 2)));
  lua_settop(L, 1);
  return 1;
}

static int synchronize_event(lua_State *L) {
  ks_check(L, KS_CUDA(cuEventSynchronize, check_open(L, 1, EVENT)));
  return 0;
}

// Whether the work before an event has ended. It does not wait.
static int has_happened(lua_State *L) {
  const CUresult result = cuda.cuEventQuery(check_open(L, 1, EVENT));
  ks_check(L, result == CUDA_ERROR_NOT_READY || ks_driver_check(result, "cuEventQuery"));
  lua_pushboolean(L, result == CUDA_SUCCESS);
  return 1;
}

static int microseconds_since(lua_State *L) {
  CUevent end = check_open(L, 1, EVENT), start = check_open(L, 2, EVENT);
  float ms = 0;
  ks_check(L, KS_CUDA(cuEventSynchronize, end) && KS_CUDA(event_elapsed, &ms, start, end));
  lua_pushnumber(L, 1000.0 * ms);
  return 1;
}

void ks_bind_stream(lua_State *L) {
  static const luaL_Reg stream[] = {{"synchronize", synchronize_stream},
                                    {"wait", wait_for_event},
                                    {"capture", capture},
                                    {NULL, NULL}};
  static const luaL_Reg event[] = {{"record", record},
                                   {"synchronize", synchronize_event},
                                   {"us_since", microseconds_since},
                                   {NULL, NULL}};
  static const luaL_Reg graph[] = {{"launch", launch_graph}, {NULL, NULL}};
  static const luaL_Reg functions[] = {
      {"stream", new_stream}, {"event", new_event}, {"has_happened", has_happened}, {NULL, NULL}};
  ks_define_type(L, STREAM, stream, close_stream);
  ks_define_type(L, EVENT, event, close_event);
  ks_define_type(L, GRAPH, graph, close_graph);
  luaL_setfuncs(L, functions, 0);
}
