// A review of a launch compares its outputs with the expected ones, and resets them for the next
// launch. Reviews are queued between launches, so the GPU never waits for the host.
#ifndef KS_REVIEW_H
#define KS_REVIEW_H

#include "support.h"

enum { KS_MAX_TALLIES = 1024 };

// A launch whose outputs were wrong.
typedef struct {
  int output;
  ks_comparison comparison;
} ks_wrong_launch;

typedef struct {
  ks_output *outputs;
  int count;
  bool overlaps;       // elements may share memory, so all are compared before any is reset
  ks_i64 tallied;      // comparisons queued so far; each launch has one for each output
  ks_i64 collected;    // of those, how many have been read back
  ks_i64 wrong_count;  // launches
  ks_i64 latest_wrong; // the last of those
  ks_wrong_launch first_wrong;
} ks_review;

// Queues the review of the launch that was queued last.
bool ks_review_queue(ks_review *review);
// Queues only the resetting.
bool ks_review_reset(const ks_review *review);
// Waits for the queued reviews, and adds what they found to `review`.
bool ks_review_collect(ks_review *review);

#endif
