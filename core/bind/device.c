#include "../gpu/monitor.h"
#include "bind.h"

static int device_count(lua_State *L) {
  int count = 0;
  ks_check(L, ks_device_count(&count));
  lua_pushinteger(L, count);
  return 1;
}

static int driver_version(lua_State *L) {
  const int version = ks_driver_version();
  if (version == 0) return 0;
  lua_pushinteger(L, version);
  return 1;
}

static int check_index(lua_State *L) {
  const lua_Integer index = luaL_checkinteger(L, 1);
  if (index != (int)index) ks_raise(L, "there is no device %I", index);
  return (int)index;
}

static int device_properties(lua_State *L) {
  ks_device d;
  ks_check(L, ks_device_describe(check_index(L), &d));
  lua_newtable(L);
  ks_set_integer(L, "index", d.index);
  ks_set_string(L, "name", d.name);
  ks_set_string(L, "pci_bus_id", d.pci_bus_id);
  lua_pushfstring(L, "sm_%d%d", d.major, d.minor);
  lua_setfield(L, -2, "arch");
  ks_set_integer(L, "driver_version", d.driver_version);
  ks_set_integer(L, "memory", (lua_Integer)d.memory);
  ks_set_integer(L, "sm_count", d.sm_count);
  ks_set_integer(L, "warp_size", d.warp_size);
  ks_set_integer(L, "l2_bytes", d.l2_bytes);
  ks_set_integer(L, "max_threads_per_block", d.max_threads_per_block);
  ks_set_integer(L, "max_threads_per_sm", d.max_threads_per_sm);
  ks_set_integer(L, "registers_per_sm", d.registers_per_sm);
  ks_set_integer(L, "max_shared_per_block", d.max_shared_per_block);
  ks_set_integer(L, "shared_per_sm", d.shared_per_sm);
  ks_set_integer(L, "clock_khz", d.clock_khz);
  // Two transfers a clock.
  ks_set_number(L, "peak_gbps", 2e-6 * d.memory_clock_khz * d.memory_bus_bits / 8);
  return 1;
}

static int device_open(lua_State *L) {
  ks_check(L, ks_device_open(check_index(L)));
  return 0;
}

static int load_support(lua_State *L) {
  ks_need_device(L);
  ks_check(L, ks_support_load(luaL_checkstring(L, 1)));
  return 0;
}

static int synchronize(lua_State *L) {
  ks_need_device(L);
  ks_check(L, ks_device_synchronize());
  return 0;
}

static int set_profiling(lua_State *L) {
  ks_need_device(L);
  ks_check(L, lua_toboolean(L, 1) ? ks_driver_check(cuda.profiler_start(), "cuProfilerStart")
                                  : ks_driver_check(cuda.profiler_stop(), "cuProfilerStop"));
  return 0;
}

static int free_memory(lua_State *L) {
  ks_need_device(L);
  size_t available = 0, total = 0;
  ks_check(L, KS_CUDA(cuMemGetInfo, &available, &total));
  lua_pushinteger(L, (lua_Integer)available);
  return 1;
}

// Millijoules since the driver was loaded.
static int energy_mj(lua_State *L) {
  ks_need_device(L);
  unsigned long long total = 0;
  ks_check(L, ks_monitor_query(ks_device_current(), "nvmlDeviceGetTotalEnergyConsumption", &total));
  lua_pushinteger(L, (lua_Integer)total);
  return 1;
}

void ks_bind_device(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"device_count", device_count},     {"device_properties", device_properties},
      {"device_open", device_open},       {"load_support", load_support},
      {"synchronize", synchronize},       {"set_profiling", set_profiling},
      {"free_memory", free_memory},       {"energy_mj", energy_mj},
      {"driver_version", driver_version}, {NULL, NULL},
  };
  luaL_setfuncs(L, functions, 0);
}
