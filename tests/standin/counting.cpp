// CUPTI's range profiler, in the stand-in. A metric's value is the length of its name, and one
// whose name has no "__" is unknown.
#if __has_include(<cupti_range_profiler.h>)

#include <cupti.h>
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>

#include <cstring>

#include "standin.h"

enum { PASSES = 3 };
static int passes_run;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params *) {
  return setting("STANDIN_COUNTERS_DENIED", 0) ? CUPTI_ERROR_INSUFFICIENT_PRIVILEGES
                                               : CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostConfigAddMetrics(CUpti_Profiler_Host_ConfigAddMetrics_Params *p) {
  return strstr(p->ppMetricNames[0], "__") ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_METRIC_NAME;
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
SUCCEEDS(cuptiDeviceGetChipName)
SUCCEEDS(cuptiProfilerGetCounterAvailability)
SUCCEEDS(cuptiProfilerHostInitialize)
SUCCEEDS(cuptiProfilerHostDeinitialize)
SUCCEEDS(cuptiProfilerHostGetConfigImageSize)
SUCCEEDS(cuptiProfilerHostGetConfigImage)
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
