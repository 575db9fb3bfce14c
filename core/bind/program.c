// Loaded code, its kernels, and launches of them.
#include <limits.h>

#include "bind.h"

static const char *const PROGRAM = "kscript.program";
static const char *const FUNCTION = "kscript.function";

// Its user value is the program.
typedef struct {
  CUfunction function;
  const CUmodule *module;
} function_handle;

static CUmodule *check_program(lua_State *L) {
  CUmodule *module = luaL_checkudata(L, 1, PROGRAM);
  if (!*module) ks_raise(L, "the program is closed");
  return module;
}

static CUfunction check_function(lua_State *L, int index) {
  const function_handle *h = luaL_checkudata(L, index, FUNCTION);
  if (!*h->module) ks_raise(L, "the kernel's program is closed");
  return h->function;
}

static int load(lua_State *L) {
  ks_need_device(L);
  const char *image = luaL_checkstring(L, 1);
  CUmodule *module = ks_new(L, PROGRAM, sizeof(CUmodule));
  ks_check(L, ks_module_load(image, module));
  return 1;
}

static int close_program(lua_State *L) {
  CUmodule *module = luaL_checkudata(L, 1, PROGRAM);
  if (*module) cuda.cuModuleUnload(*module);
  *module = NULL;
  return 0;
}

static void check_found(lua_State *L, CUresult result, const char *what, const char *name) {
  if (result == CUDA_ERROR_NOT_FOUND) ks_raise(L, "the program has no %s '%s'", what, name);
  ks_check(L, ks_driver_check(result, "a look-up in the program"));
}

static int find_function(lua_State *L) {
  const CUmodule *module = check_program(L);
  const char *name = luaL_checkstring(L, 2);
  function_handle *h = ks_new(L, FUNCTION, sizeof *h);
  h->module = module;
  lua_pushvalue(L, 1);
  lua_setiuservalue(L, -2, 1);
  check_found(L, cuda.cuModuleGetFunction(&h->function, *module, name), "kernel", name);
  return 1;
}

static int set_symbol(lua_State *L) {
  const char *name = luaL_checkstring(L, 2);
  size_t given = 0, size = 0;
  const char *bytes = luaL_checklstring(L, 3, &given);
  CUdeviceptr address = 0;
  check_found(L, cuda.cuModuleGetGlobal(&address, &size, *check_program(L), name), "variable",
              name);
  if (given > size)
    ks_raise(L, "'%s' has %I bytes, but its value has %I", name, (lua_Integer)size,
             (lua_Integer)given);
  ks_check(L, KS_CUDA(cuMemcpyHtoD, address, bytes, given));
  return 0;
}

static int facts(lua_State *L) {
  ks_function_facts found;
  ks_check(L, ks_function_describe(check_function(L, 1), &found));
  lua_newtable(L);
  ks_set_integer(L, "regs", found.regs);
  ks_set_integer(L, "local_bytes", found.local_bytes);
  ks_set_integer(L, "shared", found.static_shared);
  ks_set_integer(L, "max_threads", found.max_threads);
  return 1;
}

static unsigned check_unsigned(lua_State *L, lua_Integer value, const char *what) {
  if (value < 0 || value > INT_MAX) ks_raise(L, "%s is out of range: %I", what, value);
  return (unsigned)value;
}

static int blocks_per_sm(lua_State *L) {
  int blocks = 0;
  const unsigned threads = check_unsigned(L, luaL_checkinteger(L, 2), "the block");
  const unsigned shared = check_unsigned(L, luaL_optinteger(L, 3, 0), "shared memory");
  ks_check(L, ks_function_blocks_per_sm(check_function(L, 1), threads, shared, &blocks));
  lua_pushinteger(L, blocks);
  return 1;
}

static void read_dimensions(lua_State *L, int table, const char *key, unsigned dims[3]) {
  ks_i64 sizes[3] = {1, 1, 1};
  if (lua_getfield(L, table, key) != LUA_TNIL) {
    ks_read_sizes(L, -1, key, sizes, 3, INT_MAX);
    for (int d = 0; d < 3; d++) dims[d] = (unsigned)sizes[d];
  }
  lua_pop(L, 1);
}

void ks_read_launch(lua_State *L, int table, ks_launch *launch) {
  table = lua_absindex(L, table);
  luaL_checktype(L, table, LUA_TTABLE);
  lua_getfield(L, table, "func");
  *launch = (ks_launch){.host = ks_test_host_function(L, -1)};
  if (!launch->host) launch->function = check_function(L, -1);
  lua_pop(L, 1);
  read_dimensions(L, table, "grid", launch->grid);
  read_dimensions(L, table, "block", launch->block);
  read_dimensions(L, table, "cluster", launch->cluster);
  launch->shared = check_unsigned(L, ks_integer_field(L, table, "shared", 0), "shared memory");
  launch->cooperative = ks_boolean_field(L, table, "cooperative");

  if (lua_getfield(L, table, "params") != LUA_TTABLE) ks_raise(L, "a launch needs params");
  launch->count = (int)lua_rawlen(L, -1);
  launch->arguments = ks_new(L, NULL, (size_t)launch->count * (sizeof(void *) + sizeof(size_t)));
  launch->sizes = (size_t *)(launch->arguments + launch->count);
  for (int i = 0; i < launch->count; i++) {
    if (lua_rawgeti(L, -2, i + 1) != LUA_TSTRING) ks_raise(L, "params must be packed as strings");
    launch->arguments[i] = (void *)lua_tolstring(L, -1, &launch->sizes[i]);
    lua_pop(L, 1);
  }
  lua_remove(L, -2);
  ks_check(L, ks_launch_prepare(launch));
}

static int launch(lua_State *L) {
  CUstream stream = ks_optional_stream(L, 2);
  ks_launch spec;
  ks_read_launch(L, 1, &spec);
  ks_check(L, ks_launch_queue(&spec, stream));
  return 0;
}

void ks_bind_program(lua_State *L) {
  static const luaL_Reg program[] = {{"find", find_function}, {"set", set_symbol}, {NULL, NULL}};
  static const luaL_Reg function[] = {
      {"facts", facts}, {"blocks_per_sm", blocks_per_sm}, {NULL, NULL}};
  static const luaL_Reg functions[] = {{"load", load}, {"launch", launch}, {NULL, NULL}};
  ks_define_type(L, PROGRAM, program, close_program);
  ks_define_type(L, FUNCTION, function, NULL);
  luaL_setfuncs(L, functions, 0);
}
