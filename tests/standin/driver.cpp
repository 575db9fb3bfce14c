#include <cuda.h>
#include <cupti.h>
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <thread>
#include <utility>

#include "standin.h"

static CUresult sticky = CUDA_SUCCESS; // as on a GPU, a fault fails every later call
static std::map<CUdeviceptr, size_t> allocations;
static int opened, resets;

long setting(const char *name, long absent) {
  const char *value = getenv(name);
  return value ? strtol(value, nullptr, 10) : absent;
}

unsigned long long nanoseconds() {
  return (unsigned long long)std::chrono::steady_clock::now().time_since_epoch().count();
}

template <typename T, typename U> static CUresult give(T *place, U value) {
  *place = (T)value;
  return CUDA_SUCCESS;
}

// A device faults on every launch once the folder in STANDIN_BROKEN has a file with its number.
static bool is_broken() {
  const char *folder = getenv("STANDIN_BROKEN");
  return folder && access((std::string(folder) + "/" + std::to_string(opened)).c_str(), F_OK) == 0;
}

// Sleeps, and records the very time that was asked for, however busy the machine is.
static CUresult pause_exactly(const Call &call, const CUlaunchConfig &config, long long ns) {
  const uint64_t start = nanoseconds();
  std::this_thread::sleep_for(std::chrono::nanoseconds(ns));
  record_kernel(call, config, start, start + (uint64_t)ns);
  return CUDA_SUCCESS;
}

static size_t total_memory() {
  return (size_t)setting("STANDIN_MIB", 1024) << 20;
}

static size_t free_memory() {
  size_t left = total_memory();
  for (const auto &allocation : allocations) left -= allocation.second;
  return left;
}

// Without the virtual memory functions, each allocation comes right after the one before.
static void *allocate(size_t bytes) {
  if (setting("STANDIN_MAPS", 1)) return aligned_alloc(256, bytes);
  static char *next = (char *)aligned_alloc(256, total_memory());
  return std::exchange(next, next + bytes);
}

static CUresult copy(void *to, const void *from, size_t bytes) {
  memmove(to, from, bytes);
  return sticky;
}

static int attribute(CUdevice_attribute which) {
  switch (which) {
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return (int)setting("STANDIN_MAJOR", 9);
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return 0;
  case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return 4;
  case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return 32;
  case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y: return 1024;
  case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: return 2048;
  case CU_DEVICE_ATTRIBUTE_CLOCK_RATE: return 900000;
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: return 0x7fffffff;
  case CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED:
    return (int)setting("STANDIN_MAPS", 1);
  default: return 65535;
  }
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuInit(unsigned) {
  const char *injected = getenv("CUDA_INJECTION64_PATH");
  if (void *library = injected ? dlopen(injected, RTLD_NOW) : nullptr)
    ((int (*)())dlsym(library, "InitializeInjection"))();
  if (const char *log = getenv("STANDIN_VISIBLE_LOG")) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    std::ofstream(log, std::ios::app) << (visible ? visible : "all") << "\n";
  }
  return setting("STANDIN_DEVICES", 1) ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}
CUresult cuDriverGetVersion(int *version) {
  const Call call(CUPTI_DRIVER_TRACE_CBID_cuDriverGetVersion);
  return give(version, setting("STANDIN_DRIVER", 13000));
}
extern "C" CUresult cuProfilerStart() {
  const Call call(CUPTI_DRIVER_TRACE_CBID_cuProfilerStart);
  return CUDA_SUCCESS;
}
extern "C" CUresult cuProfilerStop() {
  const Call call(CUPTI_DRIVER_TRACE_CBID_cuProfilerStop);
  return CUDA_SUCCESS;
}
CUresult cuGetErrorName(CUresult, const char **name) {
  return give(name, "STANDIN_ERROR");
}
CUresult cuGetErrorString(CUresult error, const char **text) {
  return give(text, error == CUDA_ERROR_NO_DEVICE ? "no device" : "launch failure");
}
CUresult cuDeviceGetCount(int *count) {
  return give(count, setting("STANDIN_DEVICES", 1));
}
CUresult cuDeviceGet(CUdevice *device, int index) {
  return give(device, index);
}
CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
  (void)snprintf(name, (size_t)size, "Stand-in %d",
                 device < setting("STANDIN_ALIKE", 0) ? 0 : device);
  return CUDA_SUCCESS;
}
CUresult cuDeviceGetPCIBusId(char *id, int, CUdevice) {
  return give(id, 0);
}
CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice) {
  for (int i = 0; i < 16; i++) uuid->bytes[i] = (char)(0x11 * i);
  return CUDA_SUCCESS;
}
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice) {
  return give(value, attribute(which));
}
CUresult cuDeviceTotalMem(size_t *bytes, CUdevice) {
  return give(bytes, total_memory());
}
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  opened = device;
  return give(context, &sticky);
}
CUresult cuCtxSetCurrent(CUcontext) {
  return CUDA_SUCCESS;
}
CUresult cuDevicePrimaryCtxReset(CUdevice) {
  resets++;
  return CUDA_SUCCESS;
}
CUresult cuCtxGetId(CUcontext, unsigned long long *id) {
  return give(id, resets);
}
CUresult cuCtxSynchronize() {
  return sticky;
}

CUresult cuCtxResetPersistingL2Cache() {
  return setting("STANDIN_MAJOR", 9) < 8 ? CUDA_ERROR_NOT_SUPPORTED : sticky;
}

CUresult cuMemGetInfo(size_t *available, size_t *total) {
  *total = total_memory();
  return give(available, free_memory());
}
CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  if (bytes > free_memory()) return CUDA_ERROR_OUT_OF_MEMORY;
  *address = (CUdeviceptr)allocate((bytes + 255) / 256 * 256);
  allocations[*address] = bytes;
  record_memory(*address, bytes);
  return sticky;
}
CUresult cuMemFree(CUdeviceptr address) {
  if (!allocations.erase(address)) abort();
  record_memory(address, 0);
  if (setting("STANDIN_MAPS", 1)) free((void *)address);
  return sticky;
}
CUresult cuMemGetAllocationGranularity(size_t *page, const CUmemAllocationProp *,
                                       CUmemAllocationGranularity_flags) {
  return give(page, getpagesize());
}
CUresult cuMemAddressReserve(CUdeviceptr *address, size_t bytes, size_t, CUdeviceptr,
                             unsigned long long) {
  void *start = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return start == MAP_FAILED ? CUDA_ERROR_OUT_OF_MEMORY : give(address, start);
}
CUresult cuMemAddressFree(CUdeviceptr address, size_t bytes) {
  if (munmap((void *)address, bytes)) abort();
  return sticky;
}
CUresult cuMemCreate(CUmemGenericAllocationHandle *, size_t bytes, const CUmemAllocationProp *,
                     unsigned long long) {
  if (bytes % (size_t)getpagesize()) return CUDA_ERROR_INVALID_VALUE;
  return bytes > free_memory() ? CUDA_ERROR_OUT_OF_MEMORY : sticky;
}
CUresult cuMemRelease(CUmemGenericAllocationHandle) {
  return sticky;
}
CUresult cuMemMap(CUdeviceptr address, size_t bytes, size_t, CUmemGenericAllocationHandle,
                  unsigned long long) {
  allocations[address] = bytes;
  return sticky;
}
CUresult cuMemUnmap(CUdeviceptr address, size_t) {
  if (!allocations.erase(address)) abort();
  return sticky;
}
CUresult cuMemSetAccess(CUdeviceptr address, size_t bytes, const CUmemAccessDesc *, size_t) {
  if (mprotect((void *)address, bytes, PROT_READ | PROT_WRITE)) abort();
  return sticky;
}
CUresult cuMemHostAlloc(void **address, size_t bytes, unsigned) {
  return give(address, malloc(bytes));
}
CUresult cuMemHostGetDevicePointer(CUdeviceptr *address, void *host, unsigned) {
  return give(address, host);
}
CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t bytes) {
  record_copy(bytes, nanoseconds());
  return copy((void *)to, from, bytes);
}
CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t bytes) {
  return copy(to, (void *)from, bytes);
}
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream) {
  if (capture([=] { return copy((void *)to, (void *)from, bytes); })) return sticky;
  const uint64_t start = nanoseconds();
  const CUresult result = copy((void *)to, (void *)from, bytes);
  if (setting("STANDIN_TIMES_COPIES", 0)) record_copy(bytes, start);
  return result;
}
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream) {
  memset((void *)to, value, bytes);
  return sticky;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *, unsigned, CUjit_option *, void **) {
  clear_variables();
  *module = (CUmodule)&sticky;
  return sticky;
}
CUresult cuModuleUnload(CUmodule) {
  return sticky;
}
CUresult cuModuleGetFunction(CUfunction *function, CUmodule, const char *name) {
  *function = (CUfunction)find_kernel(name);
  return *function ? sticky : CUDA_ERROR_NOT_FOUND;
}
CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *size, CUmodule, const char *name) {
  return find_variable(name, (void **)address, size) ? sticky : CUDA_ERROR_NOT_FOUND;
}
CUresult cuFuncGetAttribute(int *value, CUfunction_attribute which, CUfunction) {
  return give(value, which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0);
}
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) {
  return sticky;
}
CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *, size_t *size) {
  const auto &sizes = ((const Kernel *)function)->sizes;
  return index < sizes.size() ? give(size, sizes[index]) : CUDA_ERROR_INVALID_VALUE;
}
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction, int threads, size_t) {
  return give(blocks, 2048 / threads);
}
CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **arguments,
                          void **) {
  if (capture_launch(*config, function, arguments)) return sticky;
  const Call call(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx, ((const Kernel *)function)->name);
  if (is_broken()) sticky = CUDA_ERROR_ECC_UNCORRECTABLE;
  if (sticky) return sticky;
  if (setting("STANDIN_EXACT", 0) && function == (CUfunction)find_kernel("pause_for"))
    return pause_exactly(call, *config, *(const long long *)arguments[0]);
  const uint64_t start = nanoseconds();
  try {
    ((const Kernel *)function)->run(arguments);
  } catch (const Trap &) {
    if (setting("STANDIN_ABORT", 0)) _Exit(70);
    sticky = CUDA_ERROR_LAUNCH_FAILED;
  }
  record_kernel(call, *config, start, nanoseconds());
  return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned) {
  return give(stream, malloc(1));
}
CUresult cuStreamDestroy(CUstream stream) {
  return free(stream), sticky;
}
CUresult cuStreamSynchronize(CUstream) {
  return sticky;
}
CUresult cuStreamWaitEvent(CUstream, CUevent, unsigned) {
  return sticky;
}
CUresult cuEventCreate(CUevent *event, unsigned) {
  return give(event, malloc(sizeof(uint64_t)));
}
CUresult cuEventDestroy(CUevent event) {
  return free(event), sticky;
}
CUresult cuEventRecord(CUevent event, CUstream) {
  return give((uint64_t *)event, nanoseconds());
}
CUresult cuEventQuery(CUevent) {
  return sticky;
}
CUresult cuEventSynchronize(CUevent) {
  return sticky;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#undef cuEventElapsedTime
extern "C" CUresult standin_elapsed(float *ms, const uint64_t *start,
                                    const uint64_t *end) __asm__("cuEventElapsedTime");
CUresult standin_elapsed(float *ms, const uint64_t *start, const uint64_t *end) {
  return give(ms, (double)(*end - *start) / 1e6);
}

// What only a real GPU can do.
#define UNSUPPORTED(name) ONLY_RETURNS(name, CUDA_ERROR_NOT_SUPPORTED)
UNSUPPORTED(cuTensorMapEncodeTiled)
UNSUPPORTED(cuTexObjectCreate)
UNSUPPORTED(cuTexObjectDestroy)
