#include "timer.h"

#include <stdlib.h>

#include "activity.h"

enum { MAX_BATCH = 64, CLOCK_READING_NS = 200000 };
// If the median is under this share of the fastest reviewed launch, the rest may have done less
// work.
static const double SUSPECT_SHARE = 0.9;
static const double IDLE_SECONDS = 0.05;     // after this long the clocks may have dropped
static const double WARM_UP_SECONDS = 0.15;  // the longest wait for them to rise
static const double WARM_CLOCK_SHARE = 0.98; // of the clock expected under load
// How long the stream is held at most. A host function that waits for the GPU waits this out.
static const ks_u64 PATIENCE_NS = 1000000000;
static const ks_u64 HOST_PATIENCE_NS = 10000000;
// A kernel that is launched as a programmatic dependent starts just before the one ahead has ended.
static const uint64_t MOST_OVERLAP_NS = 10000;
// Calls back to back: how long they run, and how much may wait in the driver's queue.
static const double BACK_TO_BACK_SECONDS = 0.004;
enum { FEWEST_BACK_TO_BACK = 2, MOST_QUEUED = 256 };

// Made on first use, and kept for the life of the process.
static struct {
  CUdeviceptr zeros; // twice the size of L2
  volatile ks_u64 *released;
  CUdeviceptr released_on_gpu;
  ks_u64 ticket;
  CUevent events[MAX_BATCH][2];
  CUevent hold_ended;
  double last_busy, warm_khz;
} kept;

static size_t l2_bytes(void) {
  return (size_t)ks_device_current()->l2_bytes;
}

static bool uses_events(const ks_timing *t) {
  return t->timer != KS_TIMER_CUPTI;
}

// A host function is never one of a list of launches.
static bool calls_host(const ks_timing *t) {
  return t->launches[0].host != NULL;
}

// Several launches, or a pair of events, would otherwise include the host's delay in queueing.
static bool is_held(const ks_timing *t) {
  return uses_events(t) || t->launch_count > 1 || calls_host(t);
}

static int calls_per_sample(const ks_timing *t) {
  if (t->timer != KS_TIMER_BATCH) return 1;
  const int most = MOST_QUEUED / (t->launch_count + t->restore_count);
  return (int)fmax(FEWEST_BACK_TO_BACK, fmin(most, BACK_TO_BACK_SECONDS / t->run_seconds));
}

static bool make_resources(const ks_timing *t) {
  if (t->cache != KS_CACHE_HOT && !kept.zeros) {
    KS_TRY(KS_CUDA(cuMemAlloc, &kept.zeros, 2 * l2_bytes()));
    KS_TRY(KS_CUDA(cuMemsetD8Async, kept.zeros, 0, 2 * l2_bytes(), NULL));
  }
  if (is_held(t) && !kept.released) {
    void *word = NULL;
    KS_TRY(KS_CUDA(cuMemHostAlloc, &word, sizeof(ks_u64), CU_MEMHOSTALLOC_DEVICEMAP));
    KS_TRY(KS_CUDA(cuMemHostGetDevicePointer, &kept.released_on_gpu, word, 0));
    kept.released = word;
    *kept.released = 0;
  }
  if (calls_host(t) && !kept.hold_ended)
    KS_TRY(KS_CUDA(cuEventCreate, &kept.hold_ended, CU_EVENT_DISABLE_TIMING));
  for (int i = 0; uses_events(t) && i < 2 * MAX_BATCH; i++) {
    CUevent *event = &kept.events[i / 2][i % 2];
    if (!*event) KS_TRY(KS_CUDA(cuEventCreate, event, CU_EVENT_DEFAULT));
  }
  return true;
}

// Keeps an idle GPU busy until its clock is back up. One that stays low, because it is locked or
// throttled, is waited for only once.
static bool warm_up(void) {
  const double start = ks_seconds();
  if (start - kept.last_busy < IDLE_SECONDS) return true;
  const ks_device *device = ks_device_current();
  if (kept.warm_khz == 0) kept.warm_khz = device->clock_khz;
  ks_u64 khz = 0, duration = CLOCK_READING_NS;
  do {
    KS_TRY(ks_support_query(KS_READ_CLOCK, (ks_i64)device->sm_count * 256,
                            (void *[]){NULL, &duration}, &khz, sizeof khz));
    if ((double)khz >= WARM_CLOCK_SHARE * kept.warm_khz) return true;
  } while (ks_seconds() - start < WARM_UP_SECONDS);
  kept.warm_khz = (double)khz;
  return true;
}

bool ks_timing_restore(const ks_timing *t, CUstream stream) {
  for (int i = 0; i < t->restore_count; i++) {
    const ks_restore *r = &t->restores[i];
    KS_TRY(KS_CUDA(cuMemcpyDtoDAsync, r->to, r->from, r->bytes, stream));
  }
  return true;
}

// Lines that were loaded with an evict_last hint outlast any flush, until they are made normal. The
// driver queues this behind the launches so far. GPUs before sm_80 have no such lines.
static bool queue_demotion(ks_cache_mode cache) {
  if (cache == KS_CACHE_HOT) return true;
  const CUresult result = cuda.cuCtxResetPersistingL2Cache();
  return result == CUDA_ERROR_NOT_SUPPORTED ||
         ks_driver_check(result, "cuCtxResetPersistingL2Cache");
}

static bool queue_flush(const ks_timing *t) {
  if (t->cache == KS_CACHE_HOT) return true;
  if (t->cache == KS_CACHE_DIRTY) return KS_CUDA(cuMemsetD8Async, kept.zeros, 0, l2_bytes(), NULL);
  return ks_history_queue(t->history, kept.zeros, 2 * l2_bytes());
}

bool ks_timing_launch(const ks_timing *t) {
  for (int i = 0; i < t->launch_count; i++) KS_TRY(ks_launch_queue(&t->launches[i], NULL));
  return true;
}

bool ks_timing_prepare(const ks_timing *t) {
  return make_resources(t) && ks_timing_restore(t, NULL) && queue_demotion(t->cache) &&
         queue_flush(t) && ks_device_synchronize();
}

// The samples that are queued before the host waits for the GPU.
typedef struct {
  int count;
  int first_reviewed;         // this sample is reviewed, and all after it
  size_t marks[MAX_BATCH][2]; // the launches counted before each sample's own, and after them
  int host_bound;
} batch;

// A review leaves the outputs reset, but has filled L2 with the expected ones. An untimed launch
// makes it hot again.
static bool queue_reset(const ks_timing *t, const batch *b, int i) {
  const bool follows_review = t->review && (i == 0 || i > b->first_reviewed);
  if (!follows_review)
    return i == b->first_reviewed ? ks_review_reset(t->review) : ks_timing_restore(t, NULL);
  if (t->cache != KS_CACHE_HOT || t->run_seconds >= t->max_seconds) return true;
  return ks_timing_launch(t) && ks_review_reset(t->review);
}

static bool queue_hold(const ks_timing *t) {
  ks_u64 patience = calls_host(t) ? HOST_PATIENCE_NS : PATIENCE_NS;
  kept.ticket++;
  KS_TRY(ks_support_launch(KS_HOLD, 1, (void *[]){&kept.released_on_gpu, &kept.ticket, &patience}));
  return !calls_host(t) || KS_CUDA(cuEventRecord, kept.hold_ended, NULL);
}

static void release_hold(const ks_timing *t, batch *b) {
  if (calls_host(t) && cuda.cuEventQuery(kept.hold_ended) == CUDA_SUCCESS) b->host_bound++;
  *kept.released = kept.ticket;
}

// Each call after the first needs back what the one before has changed in place.
static bool queue_calls(const ks_timing *t) {
  KS_TRY(ks_timing_launch(t));
  for (int call = 1; call < calls_per_sample(t); call++)
    KS_TRY(ks_timing_restore(t, NULL) && ks_timing_launch(t));
  return true;
}

static bool queue_timed_part(const ks_timing *t, batch *b, int i) {
  if (is_held(t)) KS_TRY(queue_hold(t));
  bool queued = queue_flush(t);
  queued = queued && (!uses_events(t) || KS_CUDA(cuEventRecord, kept.events[i][0], NULL));
  b->marks[i][0] = ks_activity_launches();
  queued = queued && queue_calls(t);
  b->marks[i][1] = ks_activity_launches();
  queued = queued && (!uses_events(t) || KS_CUDA(cuEventRecord, kept.events[i][1], NULL));
  if (is_held(t)) release_hold(t, b);
  return queued;
}

static bool queue_review(const ks_timing *t, const batch *b, int i) {
  return i < b->first_reviewed || ks_review_queue(t->review);
}

// Resetting comes before the flush, or it would leave the data in L2.
static bool run_batch(const ks_timing *t, batch *b) {
  for (int i = 0; i < b->count; i++) {
    KS_TRY(queue_reset(t, b, i) && queue_demotion(t->cache));
    KS_TRY(queue_timed_part(t, b, i) && queue_review(t, b, i));
  }
  return ks_device_synchronize();
}

static bool sample_by_events(const ks_timing *t, batch *b, double *samples) {
  KS_TRY(run_batch(t, b));
  for (int i = 0; i < b->count; i++) {
    float ms = 0;
    KS_TRY(KS_CUDA(event_elapsed, &ms, kept.events[i][0], kept.events[i][1]));
    samples[i] = 1000.0 * ms / calls_per_sample(t);
  }
  return true;
}

// The most kernels that one sample launches: its own twice, a hold, a flush, a history, and for
// each output a comparison and two resets.
static size_t most_launches(const ks_timing *t) {
  const int outputs = t->review ? t->review->count : 0;
  return 2 * (size_t)t->launch_count + 3 + 3 * (size_t)outputs;
}

static bool read_spans(const batch *b, ks_span *spans, double *samples) {
  const size_t first = b->marks[0][0];
  KS_TRY(ks_activity_end(spans, ks_activity_launches() - first));
  for (int i = 0; i < b->count; i++) {
    const uint64_t start_ns = spans[b->marks[i][0] - first].start_ns;
    const uint64_t end_ns = spans[b->marks[i][1] - 1 - first].end_ns;
    samples[i] = (double)(end_ns - start_ns) / 1000.0;
  }
  return true;
}

static bool sample_by_cupti(const ks_timing *t, batch *b, double *samples) {
  const size_t most = (size_t)b->count * most_launches(t);
  ks_span *spans = calloc(most, sizeof *spans);
  if (!spans) return ks_fail("out of memory");
  const bool ok = ks_activity_begin(most) &&
                  (run_batch(t, b) ? read_spans(b, spans, samples) : ks_activity_abandon());
  free(spans);
  return ok;
}

// Nothing counts what a host function queues, so each call's records are collected by themselves.
static bool time_host_call(const ks_timing *t, batch *b, int i, double *sample) {
  KS_TRY(ks_device_synchronize() && ks_activity_begin_call());
  if (!(queue_timed_part(t, b, i) && ks_device_synchronize())) return ks_activity_abandon();
  ks_span previous, call;
  KS_TRY(ks_activity_end_call(b->marks[i][0], &previous, &call));
  if (call.start_ns + MOST_OVERLAP_NS < previous.end_ns)
    return ks_fail("the host function queued work on a stream that does not wait for the one "
                   "that it was given");
  *sample = (double)(call.end_ns - call.start_ns) / 1000.0;
  return true;
}

static bool sample_host_calls(const ks_timing *t, batch *b, double *samples) {
  for (int i = 0; i < b->count; i++) {
    KS_TRY(queue_reset(t, b, i) && queue_demotion(t->cache));
    KS_TRY(time_host_call(t, b, i, &samples[i]) && queue_review(t, b, i));
  }
  return ks_device_synchronize();
}

static bool sample_batch(const ks_timing *t, batch *b, double *samples) {
  if (uses_events(t)) return sample_by_events(t, b, samples);
  return calls_host(t) ? sample_host_calls(t, b, samples) : sample_by_cupti(t, b, samples);
}

// An untimed first run loads the code and shows how many samples there is time for.
static bool run_once(const ks_timing *t, double *seconds) {
  const double start = ks_seconds();
  KS_TRY(ks_timing_restore(t, NULL) && ks_timing_launch(t) && ks_device_synchronize());
  *seconds = ks_seconds() - start;
  return true;
}

// How many samples are wanted in all, given those so far. The interval shrinks as their root.
static int samples_wanted(const ks_timing *t, const ks_timed *so_far) {
  if (so_far->samples < t->min_samples) return t->min_samples;
  const ks_median m = so_far->median_us;
  const double excess = (m.high - m.low) / 2 / fmax(t->precision * m.value, KS_TICK_US);
  if (excess <= 1) return so_far->samples;
  return (int)fmin(t->max_samples, so_far->samples * fmin(2, excess * excess) + 4);
}

static bool is_wrong(const ks_timing *t) {
  return t->review && t->review->wrong_count > 0;
}

// A batch ends with its reviewed samples. Unless all are, a later batch has only one.
static batch new_batch(const ks_timing *t, int count, bool is_first, bool reviews_all) {
  int reviewed = is_first ? t->reviews : 1;
  if (reviews_all || reviewed > count) reviewed = count;
  return (batch){.count = count, .first_reviewed = t->review ? count - reviewed : count};
}

// `each` is the seconds that a sample is expected to take. `reviewed_us` is lowered to the time of
// the fastest launch that is reviewed.
static bool sample(const ks_timing *t, double each, bool reviews_all, ks_timed *result,
                   double *reviewed_us) {
  static double samples[KS_MAX_SAMPLES];
  *result = (ks_timed){0};
  const double deadline = ks_seconds() + t->max_seconds;
  for (;;) {
    const bool is_first = result->samples == 0;
    const double start = ks_seconds();
    const double affordable = fmax((deadline - start) / each, is_first);
    const int count =
        (int)fmin(fmin(samples_wanted(t, result) - result->samples, affordable), MAX_BATCH);
    if (count <= 0 || result->gave_up || is_wrong(t)) return true;
    batch b = new_batch(t, count, is_first, reviews_all);
    double *times = samples + result->samples;
    KS_TRY(sample_batch(t, &b, times));
    if (t->review) KS_TRY(ks_review_collect(t->review));
    for (int i = b.first_reviewed; i < count; i++) *reviewed_us = fmin(*reviewed_us, times[i]);
    kept.last_busy = ks_seconds();
    each = (kept.last_busy - start) / count;
    result->samples += count;
    result->host_bound += b.host_bound;
    result->median_us = ks_median_of(samples, result->samples);
    result->gave_up = t->give_up_us > 0 && result->median_us.low > t->give_up_us;
  }
}

bool ks_time(const ks_timing *given, ks_timed *result) {
  ks_timing timing = *given;
  const ks_timing *t = &timing;
  double each = t->run_seconds;
  KS_TRY(make_resources(t) && warm_up());
  // A hot cache needs a run just before, since other work has used the cache meanwhile. With a
  // review, each batch starts with one.
  const bool needs_run = t->cache == KS_CACHE_HOT && !t->review && each < t->max_seconds;
  if (each <= 0 || needs_run) KS_TRY(run_once(t, &each));
  if (t->timer == KS_TIMER_CUPTI) KS_TRY(ks_device_synchronize());
  if (t->timer == KS_TIMER_BATCH) timing.run_seconds = each;
  each *= calls_per_sample(t);

  double reviewed_us = INFINITY;
  KS_TRY(sample(t, each, false, result, &reviewed_us));
  const bool is_suspect = t->review && result->median_us.value < SUSPECT_SHARE * reviewed_us;
  return !is_suspect || is_wrong(t) || sample(t, each, true, result, &reviewed_us);
}
