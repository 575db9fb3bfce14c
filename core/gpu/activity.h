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
// Every launch must be counted, so that a lost record is noticed. Work that launches an unknown
// number of kernels, such as a graph, says so instead.
void ks_activity_count_launch(void);
void ks_activity_lose_count(void);
// How many have been counted. Only the difference between two answers in one batch has a meaning.
size_t ks_activity_launches(void);
// Starts collecting for at most `expected` launches. The GPU must be idle.
bool ks_activity_begin(size_t expected);
// Gives the spans of the last launches in order; fails if a record is missing. The GPU must be
// idle.
bool ks_activity_end(ks_span *last, size_t expected);
// The same for one call of a host function, whose kernels, copies and memsets cannot be counted.
// `before` is how many launches of our own came ahead of the call, at least one. `previous` is the
// span of the last of those, and `call` runs from the start of the call's work to its end.
bool ks_activity_begin_call(void);
bool ks_activity_end_call(size_t before, ks_span *previous, ks_span *call);
// Stops collecting after a failure, and keeps that failure's reason. Returns false.
bool ks_activity_abandon(void);

#endif
