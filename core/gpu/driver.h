// The CUDA driver API, as function pointers.
#ifndef KS_DRIVER_H
#define KS_DRIVER_H

#include <cuda.h>

#include "error.h"
#include "library.h"

// clang-format off
#define KS_DRIVER_FUNCTIONS(X) \
  X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuGetErrorString) \
  X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute) \
  X(cuDeviceTotalMem) X(cuDeviceGetPCIBusId) X(cuDeviceGetUuid_v2) X(cuDevicePrimaryCtxRetain) \
  X(cuCtxSetCurrent) X(cuCtxGetId) X(cuCtxSynchronize) X(cuCtxResetPersistingL2Cache) \
  X(cuMemGetInfo) X(cuMemAlloc) X(cuMemFree) X(cuMemHostAlloc) X(cuMemHostGetDevicePointer) \
  X(cuMemGetAllocationGranularity) X(cuMemAddressReserve) X(cuMemAddressFree) \
  X(cuMemCreate) X(cuMemRelease) X(cuMemMap) X(cuMemUnmap) X(cuMemSetAccess) \
  X(cuMemcpyHtoD) X(cuMemcpyDtoH) X(cuMemcpyDtoDAsync) X(cuMemsetD8Async) \
  X(cuModuleLoadDataEx) X(cuModuleUnload) X(cuModuleGetFunction) X(cuModuleGetGlobal) \
  X(cuFuncGetAttribute) X(cuFuncSetAttribute) X(cuOccupancyMaxActiveBlocksPerMultiprocessor) \
  X(cuLaunchKernelEx) X(cuTensorMapEncodeTiled) X(cuTexObjectCreate) X(cuTexObjectDestroy) \
  X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamSynchronize) X(cuStreamWaitEvent) \
  X(cuStreamBeginCapture) X(cuStreamEndCapture) \
  X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventQuery) X(cuEventSynchronize) \
  X(cuGraphInstantiateWithFlags) X(cuGraphLaunch) X(cuGraphDestroy) X(cuGraphExecDestroy)
// clang-format on

typedef struct {
  KS_DRIVER_FUNCTIONS(KS_POINTER)
  // Its versioned name is newer than some CUDA 12 drivers.
  CUresult (*event_elapsed)(float *ms, CUevent start, CUevent end);
  // NULL before CUDA 12.4.
  CUresult (*parameter_info)(CUfunction, size_t index, size_t *offset, size_t *size);
  // Their header is in a package of its own.
  CUresult (*profiler_start)(void), (*profiler_stop)(void);
} ks_driver;

extern ks_driver cuda;

// The newest CUDA that the driver supports, as 1000 * major + 10 * minor, or 0 without a driver.
// It does not initialise the driver, so it touches no GPU.
int ks_driver_version(void);
// Loads and initialises the driver, once.
bool ks_driver_open(void);
bool ks_driver_check(CUresult result, const char *call);

// Calls the driver; on failure the reason names the call.
#define KS_CUDA(name, ...) ks_driver_check(cuda.name(__VA_ARGS__), #name)

#endif
