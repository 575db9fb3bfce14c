// Reads the GPU's sensors through NVML, and watches for what makes times untrustworthy. Without
// NVML the watch reports nothing.
#ifndef KS_MONITOR_H
#define KS_MONITOR_H

#include <stdbool.h>

#include "device.h"

typedef struct {
  bool throttled; // the clocks are held down by power or heat
  bool shared;    // another process has a context on the GPU, or on its MIG instance
} ks_conditions;

// Call once this process has its own context. NVML's calls are slow, so a thread makes them.
void ks_monitor_start(const ks_device *device);
// The latest reading. The first call waits a moment for one.
ks_conditions ks_monitor_read(void);
// Calls one of NVML's functions that give a 64-bit reading of a whole GPU.
bool ks_monitor_query(const ks_device *device, const char *function, unsigned long long *value);
void ks_monitor_stop(void);

#endif
