#include "monitor.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "library.h"

// The toolkit's wheels have no nvml.h; these values are part of NVML's stable ABI.
enum {
  NVML_INSUFFICIENT_SIZE = 7,
  NVML_MIG_ENABLED = 1,
  SLOWDOWN_REASONS = 0x4 | 0x8 | 0x20 | 0x40 | 0x80, // power cap, hardware, heat twice, brake
};
enum { POLL_MS = 100, FIRST_READING_MS = 250 };

static struct {
  int (*init)(void);
  int (*find)(const char *pci_bus_id, void **device);
  int (*find_by_uuid)(const char *uuid, void **device);
  int (*mig_mode)(void *device, unsigned *current, unsigned *pending);
  int (*reasons)(void *device, unsigned long long *reasons);
  int (*processes)(void *device, unsigned *count, void *list);
  const char *(*error_text)(int result);
} nvml;

static const char LIBRARY[] = "libnvidia-ml.so.1";

static pthread_t thread;
static bool started;
static atomic_bool answered, stopping, throttled, shared;

static void sleep_ms(long ms) {
  nanosleep(&(struct timespec){.tv_nsec = ms * 1000000}, NULL);
}

static bool is_loaded;

static void load(void) {
  const ks_symbol symbols[] = {
      {"nvmlInit_v2", &nvml.init},
      {"nvmlDeviceGetHandleByPciBusId_v2", &nvml.find},
      {"nvmlDeviceGetHandleByUUID", &nvml.find_by_uuid},
      {"nvmlDeviceGetMigMode", &nvml.mig_mode},
      {"nvmlDeviceGetCurrentClocksThrottleReasons", &nvml.reasons},
      {"nvmlDeviceGetComputeRunningProcesses_v3", &nvml.processes},
      {"nvmlErrorString", &nvml.error_text},
  };
  is_loaded = ks_library_open(LIBRARY, symbols, KS_COUNT(symbols)) && nvml.init() == 0;
}

static void *open_device(const char *pci_bus_id) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  void *device = NULL;
  const bool found =
      pthread_once(&once, load) == 0 && is_loaded && nvml.find(pci_bus_id, &device) == 0;
  return found ? device : NULL;
}

static bool is_partitioned(void *device) {
  unsigned current = 0, pending = 0;
  return nvml.mig_mode(device, &current, &pending) == 0 && current == NVML_MIG_ENABLED;
}

// Under MIG, the whole GPU lists the processes of every instance, or refuses to list any. Returns
// the instance that CUDA is using, or NULL.
static void *find_instance(const CUuuid *uuid) {
  char name[sizeof "MIG-01234567-0123-0123-0123-0123456789ab"] = "MIG";
  char *end = name + strlen(name);
  for (int i = 0; i < (int)sizeof uuid->bytes; i++) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) *end++ = '-';
    end += snprintf(end, sizeof "ab", "%02x", (unsigned char)uuid->bytes[i]);
  }
  void *instance = NULL;
  return nvml.find_by_uuid(name, &instance) == 0 ? instance : NULL;
}

static void *watch(void *argument) {
  const ks_device *watched = argument;
  void *device = open_device(watched->pci_bus_id);
  void *instance = device && is_partitioned(device) ? find_instance(&watched->uuid) : device;
  while (device && !stopping) {
    unsigned long long reasons = 0;
    throttled = nvml.reasons(device, &reasons) == 0 && (reasons & SLOWDOWN_REASONS);
    // Counted rather than compared by id, which a container renumbers.
    unsigned count = 0;
    shared =
        instance && nvml.processes(instance, &count, NULL) == NVML_INSUFFICIENT_SIZE && count > 1;
    answered = true;
    sleep_ms(POLL_MS);
  }
  answered = true;
  return NULL;
}

void ks_monitor_start(const ks_device *device) {
  if (!started) started = pthread_create(&thread, NULL, watch, (void *)device) == 0;
}

ks_conditions ks_monitor_read(void) {
  for (int waited = 0; started && !answered && waited < FIRST_READING_MS; waited++) sleep_ms(1);
  answered = true;
  return (ks_conditions){throttled, shared};
}

bool ks_monitor_query(const ks_device *device, const char *function, unsigned long long *value) {
  void *handle = open_device(device->pci_bus_id);
  if (!handle) return ks_fail("NVML (%s) is not there, or does not know this GPU", LIBRARY);
  if (is_partitioned(handle))
    return ks_fail("NVML reads the whole GPU, and this is a MIG instance");
  int (*query)(void *device, unsigned long long *value) = NULL;
  const ks_symbol symbol = {function, &query};
  KS_TRY(ks_library_open(LIBRARY, &symbol, 1));
  const int result = query(handle, value);
  return result == 0 || ks_fail("%s, from %s", nvml.error_text(result), function);
}

void ks_monitor_stop(void) {
  stopping = true;
  if (started) pthread_join(thread, NULL);
  started = false;
}
