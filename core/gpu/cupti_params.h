// The structs that CUPTI's profiler takes. Each starts with its own size, and later releases add
// fields. CUPTI takes an older size and refuses a newer one, so these are the sizes of CUDA 12.6,
// whichever headers kscript is built with.
#ifndef KS_CUPTI_PARAMS_H
#define KS_CUPTI_PARAMS_H

#include <cupti.h>
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

#define PARAMS(type, ...) ((type){.structSize = SIZE_OF_##type, __VA_ARGS__})

#define ENDS_WITH(type, field) SIZE_OF_##type = CUPTI_PROFILER_STRUCT_SIZE(type, field)
enum {
  ENDS_WITH(CUpti_Device_GetChipName_Params, pChipName),
  ENDS_WITH(CUpti_Profiler_Initialize_Params, pPriv),
  ENDS_WITH(CUpti_Profiler_GetCounterAvailability_Params, pCounterAvailabilityImage),
  ENDS_WITH(CUpti_Profiler_Host_Initialize_Params, pHostObject),
  ENDS_WITH(CUpti_Profiler_Host_Deinitialize_Params, pHostObject),
  ENDS_WITH(CUpti_Profiler_Host_ConfigAddMetrics_Params, numMetrics),
  ENDS_WITH(CUpti_Profiler_Host_GetConfigImageSize_Params, configImageSize),
  ENDS_WITH(CUpti_Profiler_Host_GetConfigImage_Params, pConfigImage),
  ENDS_WITH(CUpti_Profiler_Host_EvaluateToGpuValues_Params, pMetricValues),
  ENDS_WITH(CUpti_RangeProfiler_Enable_Params, pRangeProfilerObject),
  ENDS_WITH(CUpti_RangeProfiler_Disable_Params, pRangeProfilerObject),
  ENDS_WITH(CUpti_RangeProfiler_GetCounterDataSize_Params, counterDataSize),
  ENDS_WITH(CUpti_RangeProfiler_CounterDataImage_Initialize_Params, pCounterData),
  ENDS_WITH(CUpti_RangeProfiler_SetConfig_Params, targetNestingLevel),
  ENDS_WITH(CUpti_RangeProfiler_Start_Params, pRangeProfilerObject),
  ENDS_WITH(CUpti_RangeProfiler_Stop_Params, isAllPassSubmitted),
  ENDS_WITH(CUpti_RangeProfiler_PushRange_Params, pRangeName),
  ENDS_WITH(CUpti_RangeProfiler_PopRange_Params, pRangeProfilerObject),
  ENDS_WITH(CUpti_RangeProfiler_DecodeData_Params, numOfRangeDropped),
};
#undef ENDS_WITH

#endif
