#include "device.h"

#include <time.h>

static ks_device current;
static CUcontext context;
static unsigned long long context_id;
static bool is_open;

bool ks_device_count(int *count) {
  return ks_driver_open() && KS_CUDA(cuDeviceGetCount, count);
}

static bool read_attributes(ks_device *d) {
  const struct {
    int *value;
    CUdevice_attribute attribute;
  } wanted[] = {
      {&d->major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
      {&d->minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
      {&d->sm_count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
      {&d->warp_size, CU_DEVICE_ATTRIBUTE_WARP_SIZE},
      {&d->l2_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE},
      {&d->max_threads_per_block, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK},
      {&d->max_threads_per_sm, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR},
      {&d->registers_per_sm, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR},
      {&d->max_shared_per_block, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN},
      {&d->shared_per_sm, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR},
      {&d->clock_khz, CU_DEVICE_ATTRIBUTE_CLOCK_RATE},
      {&d->memory_clock_khz, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE},
      {&d->memory_bus_bits, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH},
      {&d->maps_memory, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED},
      {&d->max_block[0], CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X},
      {&d->max_block[1], CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y},
      {&d->max_block[2], CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z},
      {&d->max_grid[0], CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X},
      {&d->max_grid[1], CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y},
      {&d->max_grid[2], CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z},
  };
  for (size_t i = 0; i < KS_COUNT(wanted); i++)
    KS_TRY(KS_CUDA(cuDeviceGetAttribute, wanted[i].value, wanted[i].attribute, d->handle));
  return true;
}

bool ks_device_describe(int index, ks_device *d) {
  if (is_open && index == current.index) {
    *d = current;
    return true;
  }
  int count = 0;
  KS_TRY(ks_device_count(&count));
  if (index < 0 || index >= count)
    return ks_fail("there is no device %d: CUDA sees %d, numbered from 0", index, count);
  d->index = index;
  return KS_CUDA(cuDeviceGet, &d->handle, index) &&
         KS_CUDA(cuDeviceGetName, d->name, sizeof d->name, d->handle) &&
         KS_CUDA(cuDeviceGetPCIBusId, d->pci_bus_id, sizeof d->pci_bus_id, d->handle) &&
         KS_CUDA(cuDeviceGetUuid_v2, &d->uuid, d->handle) &&
         KS_CUDA(cuDeviceTotalMem, &d->memory, d->handle) &&
         KS_CUDA(cuDriverGetVersion, &d->driver_version) && read_attributes(d);
}

bool ks_device_open(int index) {
  if (is_open)
    return index == current.index ||
           ks_fail("this process already uses device %d, and cannot change", current.index);
  is_open = ks_device_describe(index, &current) &&
            KS_CUDA(cuDevicePrimaryCtxRetain, &context, current.handle) &&
            KS_CUDA(cuCtxSetCurrent, context) && KS_CUDA(cuCtxGetId, context, &context_id);
  return is_open;
}

const ks_device *ks_device_current(void) {
  return is_open ? &current : NULL;
}

CUcontext ks_device_context(void) {
  return context;
}

// A primary context that was reset comes back under the same handle, and only its id tells.
bool ks_device_synchronize(void) {
  unsigned long long id = context_id;
  if (cuda.cuCtxGetId(context, &id) == CUDA_ERROR_CONTEXT_IS_DESTROYED || id != context_id)
    return ks_fail("the GPU's context was destroyed, as by cudaDeviceReset");
  return ks_driver_check(cuda.cuCtxSynchronize(), "cuCtxSynchronize");
}

double ks_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
