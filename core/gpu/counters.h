// Hardware counters, from CUPTI's range profiler.
#ifndef KS_COUNTERS_H
#define KS_COUNTERS_H

#include "timer.h"

// Why reading failed, for a message that says what to do about it.
typedef enum { KS_COUNTERS_FAILED, KS_COUNTERS_DENIED, KS_COUNTERS_UNKNOWN } ks_counters_failure;

typedef struct {
  const char **names;
  double *values;
  size_t count;
  ks_counters_failure failure;
  const char *unknown; // with KS_COUNTERS_UNKNOWN, the first of the names that the GPU lacks
} ks_metrics;

// Runs the launches once for each pass that the metrics need, each time from the state that a timed
// sample starts from. `path` is CUPTI's.
bool ks_counters_read(const char *path, const ks_timing *run, ks_metrics *metrics);

#endif
