// CUPTI's range profiler, in the stand-in. A metric's value is the length of its name, and one
// whose name has no "__" is unknown. With STANDIN_CHIP, such as GB202, and the path of a real CUPTI
// in STANDIN_REAL_CUPTI, that library is asked which metrics the chip has, which needs no GPU.
#if __has_include(<cupti_range_profiler.h>)

#include <cupti.h>
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <dlfcn.h>

#include <cstdlib>
#include <cstring>

#include "standin.h"

enum { PASSES = 3 };
static int passes_run;

template <typename Params> static CUptiResult ask_real(const char *name, Params *params) {
  const char *path = getenv("STANDIN_REAL_CUPTI");
  if (!path) return CUPTI_SUCCESS;
  void *library = dlopen(path, RTLD_LAZY);
  return ((CUptiResult(*)(Params *))dlsym(library, name))(params);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params *) {
  return setting("STANDIN_COUNTERS_DENIED", 0) ? CUPTI_ERROR_INSUFFICIENT_PRIVILEGES
                                               : CUPTI_SUCCESS;
}

CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params *p) {
  p->pChipName = getenv("STANDIN_CHIP");
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostInitialize(CUpti_Profiler_Host_Initialize_Params *p) {
  p->pCounterAvailabilityImage = nullptr; // only a GPU can make one
  return ask_real(__func__, p);
}

CUptiResult cuptiProfilerHostDeinitialize(CUpti_Profiler_Host_Deinitialize_Params *p) {
  return ask_real(__func__, p);
}

CUptiResult cuptiProfilerHostConfigAddMetrics(CUpti_Profiler_Host_ConfigAddMetrics_Params *p) {
  if (!strstr(p->ppMetricNames[0], "__")) return CUPTI_ERROR_INVALID_METRIC_NAME;
  return ask_real(__func__, p);
}

CUptiResult cuptiProfilerHostGetConfigImageSize(CUpti_Profiler_Host_GetConfigImageSize_Params *p) {
  return ask_real(__func__, p);
}

CUptiResult cuptiProfilerHostGetConfigImage(CUpti_Profiler_Host_GetConfigImage_Params *p) {
  return ask_real(__func__, p);
}

CUptiResult cuptiRangeProfilerStop(CUpti_RangeProfiler_Stop_Params *p) {
  p->isAllPassSubmitted = ++passes_run % PASSES == 0;
  return CUPTI_SUCCESS;
}

CUptiResult
cuptiProfilerHostEvaluateToGpuValues(CUpti_Profiler_Host_EvaluateToGpuValues_Params *p) {
  for (size_t i = 0; i < p->numMetrics; i++)
    p->pMetricValues[i] = (double)strlen(p->ppMetricNames[i]);
  return passes_run % PASSES ? CUPTI_ERROR_NOT_READY : CUPTI_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#define SUCCEEDS(name) ONLY_RETURNS(name, CUPTI_SUCCESS)
SUCCEEDS(cuptiProfilerGetCounterAvailability)
SUCCEEDS(cuptiRangeProfilerEnable)
SUCCEEDS(cuptiRangeProfilerDisable)
SUCCEEDS(cuptiRangeProfilerGetCounterDataSize)
SUCCEEDS(cuptiRangeProfilerCounterDataImageInitialize)
SUCCEEDS(cuptiRangeProfilerSetConfig)
SUCCEEDS(cuptiRangeProfilerStart)
SUCCEEDS(cuptiRangeProfilerPushRange)
SUCCEEDS(cuptiRangeProfilerPopRange)
SUCCEEDS(cuptiRangeProfilerDecodeData)

#endif
