// The NVML part of the stand-in. STANDIN_MIG_PROCESSES turns MIG on, with that many processes in
// this instance; STANDIN_PROCESSES counts those of the whole GPU. It always draws STANDIN_WATTS,
// and with none it has no energy counter. Its counter strays from that by up to
// STANDIN_SWING_WATTS.
#include <algorithm>
#include <cmath>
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

// As on some real GPUs, it moves in steps, and misses most of what follows soon after a reading.
int nvmlDeviceGetTotalEnergyConsumption(void *, unsigned long long *millijoules) {
  const double watts = (double)setting("STANDIN_WATTS", 100);
  if (watts == 0) return 3;
  const double step_ms = 100, missed_ms = 10;
  const double now = (double)nanoseconds() / 1e6;
  static double last_reading = now, counted = 0, shown = 0;
  const auto counted_at = [&](double moment) {
    const double passed = moment - last_reading;
    return counted + watts * (passed - 0.95 * std::min(passed, missed_ms));
  };
  const double last_step = std::floor(now / step_ms) * step_ms;
  if (last_step > last_reading) shown = counted_at(last_step);
  counted = counted_at(now);
  last_reading = now;
  static const double first_step = last_step;
  const double ms_per_radian = 250; // so that it reads too high from 0.3 s to 1.1 s
  const double swing = (double)setting("STANDIN_SWING_WATTS", 0) * ms_per_radian *
                       (1 - std::cos((last_step - first_step - 300) / ms_per_radian));
  *millijoules = setting("STANDIN_STUCK_COUNTER", 0) ? 1 : (unsigned long long)(shown + swing);
  return 0;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void *device, unsigned *count, void *) {
  *count =
      (unsigned)setting(device == &instance ? "STANDIN_MIG_PROCESSES" : "STANDIN_PROCESSES", 1);
  return 7;
}
}
