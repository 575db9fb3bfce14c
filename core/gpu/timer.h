// The timed loop.
#ifndef KS_TIMER_H
#define KS_TIMER_H

#include "history.h"
#include "median.h"
#include "review.h"

enum { KS_MAX_SAMPLES = 10000 };
#define KS_TICK_US 0.033 // timestamps step by 32 ns, so no interval is tighter

// A sample of KS_TIMER_BATCH is the mean of many calls that run back to back between two events.
typedef enum { KS_TIMER_CUPTI, KS_TIMER_EVENTS, KS_TIMER_BATCH } ks_timer;
typedef enum { KS_CACHE_COLD, KS_CACHE_HOT, KS_CACHE_DIRTY } ks_cache_mode;

// Memory to put back before each sample.
typedef struct {
  CUdeviceptr to, from;
  size_t bytes;
} ks_restore;

typedef struct {
  const ks_launch *launches; // prepared; timed from the first's start to the last's end
  const ks_restore *restores;
  ks_review *review; // checks timed launches, which then start from outputs that are reset; or NULL
  int reviews;       // how many samples of the first batch that is for, at least 1
  int launch_count, restore_count;
  ks_timer timer;
  ks_cache_mode cache;
  const ks_history *history; // is replayed into a cold L2; or NULL
  int min_samples, max_samples;
  double precision;   // stop once the interval is within this share of the median, each way
  double max_seconds; // or after this long, even short of min_samples
  double give_up_us;  // or once the whole interval is above this; 0 for never
  double run_seconds; // how long one run took, if the launches have run before; else 0
} ks_timing;

typedef struct {
  ks_median median_us;
  int samples;
  bool gave_up;
  int host_bound; // samples in which a host function had not returned when the GPU went ahead
} ks_timed;

// Stops early if the review finds a wrong launch.
bool ks_time(const ks_timing *timing, ks_timed *result);
// The two halves of a sample, for measuring something other than time: waiting until memory and the
// cache are as it starts with them, and queueing its launches.
bool ks_timing_prepare(const ks_timing *timing);
bool ks_timing_launch(const ks_timing *timing);
// Queues only the copies that put memory back.
bool ks_timing_restore(const ks_timing *timing, CUstream stream);

#endif
