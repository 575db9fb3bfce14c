// Devices, and the one context that a process uses.
#ifndef KS_DEVICE_H
#define KS_DEVICE_H

#include "driver.h"

typedef struct {
  CUdevice handle;
  CUuuid uuid; // under MIG, the instance's
  char name[256], pci_bus_id[32];
  size_t memory;
  int index, driver_version, major, minor, sm_count, warp_size, l2_bytes;
  int max_threads_per_block, max_threads_per_sm, registers_per_sm;
  int max_shared_per_block, shared_per_sm;
  int clock_khz, memory_clock_khz, memory_bus_bits;
  int maps_memory; // whether it has the virtual memory functions
  int max_block[3], max_grid[3];
} ks_device;

bool ks_device_count(int *count);
bool ks_device_describe(int index, ks_device *device);
// Makes the device's primary context current. A process uses one device for life.
bool ks_device_open(int index);
// The open device, or NULL.
const ks_device *ks_device_current(void);
CUcontext ks_device_context(void);
bool ks_device_synchronize(void);
double ks_seconds(void);

#endif
