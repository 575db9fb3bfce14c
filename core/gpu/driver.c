#include "driver.h"

ks_driver cuda;

bool ks_driver_check(CUresult result, const char *call) {
  if (result == CUDA_SUCCESS) return true;
  const char *name = NULL, *text = NULL;
  cuda.cuGetErrorName(result, &name);
  cuda.cuGetErrorString(result, &text);
  return ks_fail("%s (%s, from %s)", text ? text : "unknown error", name ? name : "no name", call);
}

int ks_driver_version(void) {
  CUresult (*get_version)(int *) = NULL;
  int version = 0;
  if (!ks_library_open("libcuda.so.1", &(ks_symbol){"cuDriverGetVersion", &get_version}, 1))
    return 0;
  return get_version(&version) == CUDA_SUCCESS ? version : 0;
}

bool ks_driver_open(void) {
  static bool opened;
  if (opened) return true;
#define X(name) KS_SYMBOL(cuda, name)
  const ks_symbol symbols[] = {KS_DRIVER_FUNCTIONS(X){"cuEventElapsedTime", &cuda.event_elapsed},
                               {"cuProfilerStart", &cuda.profiler_start},
                               {"cuProfilerStop", &cuda.profiler_stop}};
#undef X
  void *library = ks_library_open("libcuda.so.1", symbols, KS_COUNT(symbols));
  KS_TRY(library);
  ks_library_find(library, (ks_symbol){"cuFuncGetParamInfo", &cuda.parameter_info});
  KS_TRY(KS_CUDA(cuInit, 0));
  opened = true;
  return true;
}
