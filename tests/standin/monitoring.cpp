// The NVML part of the stand-in. STANDIN_MIG_PROCESSES turns MIG on, with that many processes in
// this instance; STANDIN_PROCESSES counts those of the whole GPU. It always draws STANDIN_WATTS,
// and with none it has no energy counter.
#include <cstring>

#include "standin.h"

static int instance;

extern "C" {
int nvmlInit_v2() {
  return 0;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *, void **device) {
  static int handle;
  *device = &handle;
  return 0;
}

int nvmlDeviceGetMigMode(void *, unsigned *current, unsigned *pending) {
  *current = *pending = setting("STANDIN_MIG_PROCESSES", 0) > 0;
  return 0;
}

int nvmlDeviceGetHandleByUUID(const char *uuid, void **device) {
  *device = &instance;
  return strcmp(uuid, "MIG-00112233-4455-6677-8899-aabbccddeeff") == 0 ? 0 : 6;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void *, unsigned long long *reasons) {
  *reasons = (unsigned long long)setting("STANDIN_THROTTLE_REASONS", 0);
  return 0;
}

const char *nvmlErrorString(int) {
  return "Not Supported";
}

int nvmlDeviceGetTotalEnergyConsumption(void *, unsigned long long *millijoules) {
  const auto watts = (unsigned long long)setting("STANDIN_WATTS", 100);
  if (watts == 0) return 3;
  *millijoules = setting("STANDIN_STUCK_COUNTER", 0) ? 1 : nanoseconds() / 1000 * watts / 1000;
  return 0;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void *device, unsigned *count, void *) {
  *count =
      (unsigned)setting(device == &instance ? "STANDIN_MIG_PROCESSES" : "STANDIN_PROCESSES", 1);
  return 7;
}
}
