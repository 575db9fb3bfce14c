// The functions of CUPTI that the tracer calls, looked up when the traced process starts CUDA.
#ifndef KS_CUPTI_API_H
#define KS_CUPTI_API_H

#include <cupti.h>

#include "../gpu/library.h"

// clang-format off
#define KS_TRACER_FUNCTIONS(X) \
  X(cuptiGetResultString) X(cuptiSubscribe) X(cuptiUnsubscribe) X(cuptiEnableCallback) \
  X(cuptiGetGraphNodeId) X(cuptiActivityRegisterCallbacks) \
  X(cuptiActivityEnable) X(cuptiActivityDisable) X(cuptiActivityFlushAll) \
  X(cuptiActivityGetNextRecord) X(cuptiActivityGetNumDroppedRecords)
// clang-format on

// Why a process is not traced when something else in it uses CUPTI.
#define KS_OWN_PROFILER "it uses a profiler of its own, and CUPTI serves only one"

typedef struct {
  KS_TRACER_FUNCTIONS(KS_POINTER)
} ks_cupti_api;

extern ks_cupti_api cupti;

// Fills in `cupti`, from the library that the process has loaded already, or else from `path`.
bool ks_cupti_api_open(const char *path);
// Returns whether `result` is a success, and records the reason if it is not.
bool ks_cupti_api_check(CUptiResult result);

#endif
