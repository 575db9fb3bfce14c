#include "driver.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

ks_driver cuda;

bool ks_driver_check(CUresult result, const char *call) {
  if (result == CUDA_SUCCESS) return true;
  const char *name = NULL, *text = NULL;
  cuda.cuGetErrorName(result, &name);
  cuda.cuGetErrorString(result, &text);
  return ks_fail("%s (%s, from %s)", text ? text : "unknown error", name ? name : "no name", call);
}

static int ask_version(void) {
  CUresult (*get_version)(int *) = NULL;
  int version = 0;
  if (!ks_library_open("libcuda.so.1", &(ks_symbol){"cuDriverGetVersion", &get_version}, 1))
    return 0;
  return get_version(&version) == CUDA_SUCCESS ? version : 0;
}

// The driver cannot be unloaded, and a process that leaves the GPU to workers is kept free of it.
static int ask_version_in_child(void) {
  int *answer =
      mmap(NULL, sizeof *answer, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (answer == MAP_FAILED) return 0;
  const pid_t child = fork();
  if (child == 0) {
    *answer = ask_version();
    _exit(0);
  }
  while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR) continue;
  const int version = *answer;
  munmap(answer, sizeof *answer);
  return version;
}

int ks_driver_version(void) {
  static int version = -1;
  if (version >= 0) return version;
  const bool is_loaded = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) != NULL;
  version = is_loaded ? ask_version() : ask_version_in_child();
  return version;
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
