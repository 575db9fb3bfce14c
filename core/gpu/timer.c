#include "timer.h"

#include <stdlib.h>

#include "activity.h"

enum { MAX_BATCH = 64, CLOCK_READING_NS = 200000 };
static const double IDLE_SECONDS = 0.05;     // after this long the clocks may have dropped
static const double WARM_UP_SECONDS = 0.15;  // the longest wait for them to rise
static const double WARM_CLOCK_SHARE = 0.98; // of the clock expected under load

// Made on first use, and kept for the life of the process.
static struct {
  CUdeviceptr zeros; // twice the size of L2
  volatile ks_u64 *released;
  CUdeviceptr released_on_gpu;
  ks_u64 ticket;
  CUevent events[MAX_BATCH][2];
  double last_busy, warm_khz;
} kept;

static size_t l2_bytes(void) {
  return (size_t)ks_device_current()->l2_bytes;
}

// A list of launches, or a pair of events, would otherwise include the host's delay in queueing.
static bool is_held(const ks_timing *t) {
  return t->timer == KS_TIMER_EVENTS || t->launch_count > 1;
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
  for (int i = 0; t->timer == KS_TIMER_EVENTS && i < 2 * MAX_BATCH; i++) {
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

static bool queue_restores(const ks_timing *t) {
  for (int i = 0; i < t->restore_count; i++) {
    const ks_restore *r = &t->restores[i];
    KS_TRY(KS_CUDA(cuMemcpyDtoDAsync, r->to, r->from, r->bytes, NULL));
  }
  return true;
}

static bool queue_flush(ks_cache_mode cache) {
  if (cache == KS_CACHE_HOT) return true;
  if (cache == KS_CACHE_DIRTY) return KS_CUDA(cuMemsetD8Async, kept.zeros, 0, l2_bytes(), NULL);
  ks_i64 vectors = (ks_i64)(2 * l2_bytes() / 16);
  return ks_support_launch(KS_FLUSH, vectors, (void *[]){&kept.zeros, &vectors});
}

bool ks_timing_launch(const ks_timing *t) {
  for (int i = 0; i < t->launch_count; i++) KS_TRY(ks_launch_queue(&t->launches[i], NULL));
  return true;
}

bool ks_timing_prepare(const ks_timing *t) {
  return make_resources(t) && queue_restores(t) && queue_flush(t->cache) && ks_device_synchronize();
}

// Restores come before the flush, or they would leave the data in L2.
static bool queue_sample(const ks_timing *t, CUevent events[2]) {
  const bool by_events = t->timer == KS_TIMER_EVENTS;
  KS_TRY(queue_restores(t));
  kept.ticket++;
  if (is_held(t))
    KS_TRY(ks_support_launch(KS_HOLD, 1, (void *[]){&kept.released_on_gpu, &kept.ticket}));
  const bool queued =
      queue_flush(t->cache) && (!by_events || KS_CUDA(cuEventRecord, events[0], NULL)) &&
      ks_timing_launch(t) && (!by_events || KS_CUDA(cuEventRecord, events[1], NULL));
  if (is_held(t)) *kept.released = kept.ticket;
  return queued;
}

static bool run_batch(const ks_timing *t, int count) {
  for (int i = 0; i < count; i++) KS_TRY(queue_sample(t, kept.events[i]));
  return ks_device_synchronize();
}

static bool sample_by_events(const ks_timing *t, int count, double *samples) {
  KS_TRY(run_batch(t, count));
  for (int i = 0; i < count; i++) {
    float ms = 0;
    KS_TRY(KS_CUDA(event_elapsed, &ms, kept.events[i][0], kept.events[i][1]));
    samples[i] = 1000.0 * ms;
  }
  return true;
}

static bool sample_by_cupti(const ks_timing *t, int count, double *samples) {
  const size_t ours = (size_t)is_held(t) + (t->cache == KS_CACHE_COLD);
  const size_t each = ours + (size_t)t->launch_count;
  const size_t total = (size_t)count * each;
  ks_span *spans = calloc(total, sizeof *spans);
  if (!spans) return ks_fail("out of memory");
  const bool ok = ks_activity_begin(total) &&
                  (run_batch(t, count) ? ks_activity_end(spans, total) : ks_activity_abandon());
  for (size_t i = 0; ok && i < (size_t)count; i++) {
    const ks_span *sample = &spans[i * each];
    samples[i] = (double)(sample[each - 1].end_ns - sample[ours].start_ns) / 1000.0;
  }
  free(spans);
  return ok;
}

// An untimed first run loads the code and shows how many samples there is time for.
static bool run_once(const ks_timing *t, double *seconds) {
  const double start = ks_seconds();
  KS_TRY(queue_restores(t) && ks_timing_launch(t) && ks_device_synchronize());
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

bool ks_time(const ks_timing *t, ks_timed *result) {
  static double samples[KS_MAX_SAMPLES];
  double each = t->run_seconds;
  KS_TRY(make_resources(t) && warm_up());
  // A hot cache also needs a run just before, since checking has used the cache meanwhile.
  if (each <= 0 || (t->cache == KS_CACHE_HOT && each < t->max_seconds)) KS_TRY(run_once(t, &each));
  if (t->timer == KS_TIMER_CUPTI) KS_TRY(ks_device_synchronize());

  *result = (ks_timed){0};
  const double deadline = ks_seconds() + t->max_seconds;
  for (;;) {
    const double start = ks_seconds();
    const double affordable = fmax((deadline - start) / each, result->samples == 0);
    const int count =
        (int)fmin(fmin(samples_wanted(t, result) - result->samples, affordable), MAX_BATCH);
    if (count <= 0 || result->gave_up) return true;
    double *batch = samples + result->samples;
    KS_TRY(t->timer == KS_TIMER_CUPTI ? sample_by_cupti(t, count, batch)
                                      : sample_by_events(t, count, batch));
    kept.last_busy = ks_seconds();
    each = (kept.last_busy - start) / count;
    result->samples += count;
    result->median_us = ks_median_of(samples, result->samples);
    result->gave_up = t->give_up_us > 0 && result->median_us.low > t->give_up_us;
  }
}
