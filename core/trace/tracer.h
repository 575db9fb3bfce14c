// What the parts of the tracer share. It is a library that the driver loads into a traced process,
// as CUDA_INJECTION64_PATH asks.
#ifndef KS_TRACER_H
#define KS_TRACER_H

#include <cupti.h>

#include "../gpu/library.h"
#include "journal.h"

// clang-format off
#define KS_TRACER_FUNCTIONS(X) \
  X(cuptiGetResultString) X(cuptiSubscribe) X(cuptiUnsubscribe) X(cuptiEnableCallback) \
  X(cuptiGetGraphNodeId) X(cuptiActivityRegisterCallbacks) \
  X(cuptiActivityEnable) X(cuptiActivityDisable) X(cuptiActivityFlushAll) \
  X(cuptiActivityGetNextRecord) X(cuptiActivityGetNumDroppedRecords)
// clang-format on

typedef struct {
  KS_TRACER_FUNCTIONS(KS_POINTER)
} ks_cupti;

extern ks_cupti cupti;

bool ks_cupti_check(CUptiResult result);

// records.c: what the GPU did.
bool ks_records_open(void);
bool ks_records_enable(void);
void ks_records_disable(void);

// calls.c: what the program asked for. With `waits`, recording begins at its first cuProfilerStart.
bool ks_calls_open(bool waits);
void ks_calls_mark(ks_mark mark);
void ks_calls_close(void);

#endif
