// Kernels' start and end times, from CUPTI's activity records.
#ifndef KS_ACTIVITY_H
#define KS_ACTIVITY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint64_t start_ns, end_ns;
  uint32_t correlation;
} ks_span;

// Fails if CUPTI is missing, not permitted, or serving another profiler.
bool ks_activity_open(const char *path);
// Drops the records of all launches so far. The GPU must be idle.
bool ks_activity_discard(void);
// Collects the records that come from now on into `spans`.
void ks_activity_begin(ks_span *spans, size_t expected);
// Leaves the spans in launch order; fails unless exactly the expected number came. The GPU must
// be idle.
bool ks_activity_end(void);
// Stops collecting after a failure, and keeps that failure's reason. Returns false.
bool ks_activity_abandon(void);

#endif
