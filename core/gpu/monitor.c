#include "monitor.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#include "library.h"

// The toolkit's wheels have no nvml.h; these values are part of NVML's stable ABI.
enum {
  NVML_INSUFFICIENT_SIZE = 7,
  SLOWDOWN_REASONS = 0x4 | 0x8 | 0x20 | 0x40 | 0x80, // power cap, hardware, heat twice, brake
};
enum { POLL_MS = 100, FIRST_READING_MS = 250 };

static struct {
  int (*init)(void);
  int (*find)(const char *pci_bus_id, void **device);
  int (*reasons)(void *device, unsigned long long *reasons);
  int (*processes)(void *device, unsigned *count, void *list);
} nvml;

static pthread_t thread;
static bool started;
static atomic_bool answered, stopping, throttled, shared;

static void sleep_ms(long ms) {
  nanosleep(&(struct timespec){.tv_nsec = ms * 1000000}, NULL);
}

static void *open_device(const char *pci_bus_id) {
  const ks_symbol symbols[] = {
      {"nvmlInit_v2", &nvml.init},
      {"nvmlDeviceGetHandleByPciBusId_v2", &nvml.find},
      {"nvmlDeviceGetCurrentClocksThrottleReasons", &nvml.reasons},
      {"nvmlDeviceGetComputeRunningProcesses_v3", &nvml.processes},
  };
  void *device = NULL;
  const bool found = ks_library_open("libnvidia-ml.so.1", symbols, KS_COUNT(symbols)) &&
                     nvml.init() == 0 && nvml.find(pci_bus_id, &device) == 0;
  return found ? device : NULL;
}

static void *watch(void *pci_bus_id) {
  void *device = open_device(pci_bus_id);
  while (device && !stopping) {
    unsigned long long reasons = 0;
    throttled = nvml.reasons(device, &reasons) == 0 && (reasons & SLOWDOWN_REASONS);
    // Counted rather than compared by id, which a container renumbers.
    unsigned count = 0;
    shared = nvml.processes(device, &count, NULL) == NVML_INSUFFICIENT_SIZE && count > 1;
    answered = true;
    sleep_ms(POLL_MS);
  }
  answered = true;
  return NULL;
}

void ks_monitor_start(const char *pci_bus_id) {
  if (!started) started = pthread_create(&thread, NULL, watch, (void *)pci_bus_id) == 0;
}

ks_conditions ks_monitor_read(void) {
  for (int waited = 0; started && !answered && waited < FIRST_READING_MS; waited++) sleep_ms(1);
  answered = true;
  return (ks_conditions){throttled, shared};
}

void ks_monitor_stop(void) {
  stopping = true;
  if (started) pthread_join(thread, NULL);
  started = false;
}
