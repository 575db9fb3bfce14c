// Loading code, and launching it.
#ifndef KS_LAUNCH_H
#define KS_LAUNCH_H

#include "device.h"

typedef struct {
  int regs, local_bytes, static_shared, max_threads;
} ks_function_facts;

// Calls a user's function, which queues work of its own. It returns NULL, or what went wrong.
typedef const char *(*ks_host_function)(void **arguments, CUstream stream);

typedef struct {
  CUfunction function;
  ks_host_function host; // in place of a kernel; only the arguments then count
  unsigned grid[3], block[3];
  unsigned cluster[3]; // zeros for no cluster
  unsigned shared;
  bool cooperative;
  int count;
  void **arguments;
  size_t *sizes;
} ks_launch;

// `image` is a cubin, or PTX that ends in a zero byte.
bool ks_module_load(const char *image, CUmodule *module);
bool ks_function_describe(CUfunction function, ks_function_facts *facts);
bool ks_function_blocks_per_sm(CUfunction function, unsigned threads, unsigned shared, int *blocks);
// Holds the launch against the kernel's parameters and the device's limits, naming what is wrong,
// and allows the kernel the shared memory it asks for. Call it before ks_launch_queue.
bool ks_launch_prepare(const ks_launch *launch);
bool ks_launch_queue(const ks_launch *launch, CUstream stream);

#endif
