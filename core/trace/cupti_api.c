#include "cupti_api.h"

#include <dlfcn.h>

#include "../gpu/cupti_error.h"
#include "../gpu/error.h"

ks_cupti_api cupti;

// A process can have only one CUPTI, and PyTorch comes with its own.
bool ks_cupti_api_open(const char *path) {
  static const char *const loaded[] = {"libcupti.so.13", "libcupti.so.12"};
  for (size_t i = 0; i < KS_COUNT(loaded); i++)
    if (dlopen(loaded[i], RTLD_LAZY | RTLD_NOLOAD)) path = loaded[i];
  if (!path) return ks_fail("CUPTI (libcupti.so) was not found");
#define X(name) KS_SYMBOL(cupti, name)
  const ks_symbol symbols[] = {KS_TRACER_FUNCTIONS(X)};
#undef X
  return ks_library_open(path, symbols, KS_COUNT(symbols));
}

bool ks_cupti_api_check(CUptiResult result) {
  return ks_cupti_check(cupti.cuptiGetResultString, result, KS_OWN_PROFILER);
}
