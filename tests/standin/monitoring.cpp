// The NVML part of the stand-in.
#include "standin.h"

extern "C" {
int nvmlInit_v2() {
  return 0;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *, void **device) {
  static int handle;
  *device = &handle;
  return 0;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void *, unsigned long long *reasons) {
  *reasons = (unsigned long long)setting("STANDIN_THROTTLE_REASONS", 0);
  return 0;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void *, unsigned *count, void *) {
  *count = (unsigned)setting("STANDIN_PROCESSES", 1);
  return 7;
}
}
