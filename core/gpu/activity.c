#include "activity.h"

#include <cupti.h>
#include <pthread.h>
#include <stdlib.h>

#include "cupti_error.h"
#include "error.h"
#include "library.h"

// clang-format off
#define FUNCTIONS(X) \
  X(cuptiGetResultString) X(cuptiSubscribe) X(cuptiActivityRegisterCallbacks) \
  X(cuptiActivitySetAttribute) X(cuptiActivityEnable) X(cuptiActivityFlushAll) \
  X(cuptiActivityGetNextRecord)
// clang-format on

// CUPTI clears each buffer it is given, and takes a new one after every flush: keep them small.
enum { BUFFER_BYTES = 32 * 1024 };
// Its own buffers on the GPU are made with the context, and more on demand. This holds 8,000
// records.
enum { DEVICE_BUFFER_BYTES = 256 * 1000 };
// A flush is slow, so this many records of untimed launches may wait for the next timed batch's.
enum { MAX_BACKLOG = 64 };

static struct { FUNCTIONS(KS_POINTER) } cupti;

// CUPTI may deliver records from a thread of its own.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
  ks_span *spans;
  size_t room, kept;
  size_t launched, delivered; // since the two were last known to be equal
  bool counted;               // whether every launch since then is in `launched`
  bool takes_all;             // copies and memsets too, and `room` grows as it must
} collected;

static bool check(CUptiResult result) {
  return ks_cupti_check(cupti.cuptiGetResultString, result, "another profiler holds CUPTI");
}

static void CUPTIAPI lend_buffer(uint8_t **buffer, size_t *size, size_t *max_records) {
  *buffer = malloc(BUFFER_BYTES);
  *size = *buffer ? BUFFER_BYTES : 0;
  *max_records = 0;
}

// Later versions of these records only add fields after those that are read here.
static bool read_span(const CUpti_Activity *record, ks_span *span) {
  if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    const CUpti_ActivityKernel9 *kernel = (const CUpti_ActivityKernel9 *)record;
    *span = (ks_span){kernel->start, kernel->end, kernel->correlationId};
    return true;
  }
  if (collected.takes_all && record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    const CUpti_ActivityMemcpy5 *copy = (const CUpti_ActivityMemcpy5 *)record;
    *span = (ks_span){copy->start, copy->end, copy->correlationId};
    return true;
  }
  if (collected.takes_all && record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    const CUpti_ActivityMemset4 *set = (const CUpti_ActivityMemset4 *)record;
    *span = (ks_span){set->start, set->end, set->correlationId};
    return true;
  }
  return false;
}

static void grow(void) {
  const size_t room = 2 * collected.room + MAX_BACKLOG;
  ks_span *spans = realloc(collected.spans, room * sizeof *spans);
  if (!spans) return;
  collected.spans = spans;
  collected.room = room;
}

static void CUPTIAPI read_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t used) {
  (void)context, (void)stream, (void)size;
  pthread_mutex_lock(&lock);
  CUpti_Activity *record = NULL;
  while (cupti.cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS) {
    ks_span span;
    if (!read_span(record, &span)) continue;
    if (collected.takes_all && collected.kept == collected.room) grow();
    if (collected.kept < collected.room) collected.spans[collected.kept++] = span;
    collected.delivered++;
  }
  pthread_mutex_unlock(&lock);
  free(buffer);
}

static void CUPTIAPI ignore(void *data, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                            const void *details) {
  (void)data, (void)domain, (void)id, (void)details;
}

// These only save time, so a CUPTI that refuses one is still of use.
static void prefer(CUpti_ActivityAttribute attribute, size_t value) {
  size_t size = sizeof value;
  cupti.cuptiActivitySetAttribute(attribute, &size, &value);
}

bool ks_activity_open(const char *path) {
#define X(name) KS_SYMBOL(cupti, name)
  const ks_symbol symbols[] = {FUNCTIONS(X)};
#undef X
  KS_TRY(ks_library_open(path, symbols, KS_COUNT(symbols)));
  // Subscribing is how CUPTI tells a second client that it is taken.
  CUpti_SubscriberHandle subscriber = NULL;
  KS_TRY(check(cupti.cuptiSubscribe(&subscriber, ignore, NULL)));
  prefer(CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_SIZE, DEVICE_BUFFER_BYTES);
  prefer(CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_PRE_ALLOCATE_VALUE, 1);
  return check(cupti.cuptiActivityRegisterCallbacks(lend_buffer, read_buffer)) &&
         check(cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
}

void ks_activity_count_launch(void) {
  collected.launched++;
}

size_t ks_activity_launches(void) {
  return collected.launched;
}

void ks_activity_lose_count(void) {
  collected.counted = false;
}

static void collect_into(ks_span *spans, size_t room, bool takes_all) {
  pthread_mutex_lock(&lock);
  collected.spans = spans;
  collected.room = room;
  collected.kept = 0;
  collected.takes_all = takes_all;
  if (!collected.counted) collected.launched = collected.delivered = 0;
  pthread_mutex_unlock(&lock);
}

bool ks_activity_begin(size_t expected) {
  if (!cupti.cuptiActivityGetNextRecord) return ks_fail("CUPTI is not loaded");
  if (collected.launched > MAX_BACKLOG) ks_activity_lose_count();
  if (!collected.counted) KS_TRY(check(cupti.cuptiActivityFlushAll(0)));
  ks_span *spans = calloc(MAX_BACKLOG + expected, sizeof *spans);
  if (!spans) return ks_fail("out of memory");
  collect_into(spans, MAX_BACKLOG + expected, false);
  return true;
}

// A record's name can be stale once modules have been unloaded; its correlation id cannot.
static int by_launch_order(const void *a, const void *b) {
  return (int32_t)(((const ks_span *)a)->correlation - ((const ks_span *)b)->correlation);
}

static bool has_timestamps(const ks_span *span) {
  return (span->start_ns != 0 && span->end_ns >= span->start_ns) ||
         ks_fail("CUPTI gave a record without timestamps");
}

static bool take_last(ks_span *last, size_t expected) {
  if (collected.delivered != collected.launched || collected.kept < expected)
    return ks_fail("CUPTI gave %zu records for %zu launches", collected.delivered,
                   collected.launched);
  qsort(collected.spans, collected.kept, sizeof *last, by_launch_order);
  for (size_t i = 0; i < expected; i++) {
    last[i] = collected.spans[collected.kept - expected + i];
    KS_TRY(has_timestamps(&last[i]));
  }
  return true;
}

static bool finish(bool succeeded) {
  ks_span *spans = collected.spans;
  ks_activity_lose_count();
  collect_into(NULL, 0, false);
  collected.counted = succeeded;
  free(spans);
  return succeeded;
}

bool ks_activity_end(ks_span *last, size_t expected) {
  KS_TRY(check(cupti.cuptiActivityFlushAll(0)) || finish(false));
  pthread_mutex_lock(&lock);
  const bool taken = take_last(last, expected);
  pthread_mutex_unlock(&lock);
  return finish(taken);
}

bool ks_activity_begin_call(void) {
  static bool records_all;
  if (!cupti.cuptiActivityGetNextRecord) return ks_fail("CUPTI is not loaded");
  if (!records_all)
    records_all = check(cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY)) &&
                  check(cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMSET));
  KS_TRY(records_all && check(cupti.cuptiActivityFlushAll(0)));
  ks_activity_lose_count();
  collect_into(NULL, 0, true);
  return true;
}

static bool take_call(size_t before, ks_span *previous, ks_span *call) {
  if (collected.kept < collected.delivered) return ks_fail("out of memory");
  if (collected.kept < before)
    return ks_fail("CUPTI gave %zu records for over %zu launches", collected.kept, before);
  if (collected.kept == before) return ks_fail("the host function queued no work on the GPU");
  qsort(collected.spans, collected.kept, sizeof *call, by_launch_order);
  *previous = collected.spans[before - 1];
  *call = collected.spans[before];
  for (size_t i = before; i < collected.kept; i++) {
    const ks_span *span = &collected.spans[i];
    KS_TRY(has_timestamps(span));
    if (span->start_ns < call->start_ns) call->start_ns = span->start_ns;
    if (span->end_ns > call->end_ns) call->end_ns = span->end_ns;
  }
  return true;
}

bool ks_activity_end_call(size_t before, ks_span *previous, ks_span *call) {
  KS_TRY(check(cupti.cuptiActivityFlushAll(0)) || finish(false));
  pthread_mutex_lock(&lock);
  const bool taken = take_call(before, previous, call);
  pthread_mutex_unlock(&lock);
  return finish(taken);
}

bool ks_activity_abandon(void) {
  return finish(false);
}
