#include "activity.h"

#include <cupti.h>
#include <pthread.h>
#include <stdlib.h>

#include "error.h"
#include "library.h"

// clang-format off
#define FUNCTIONS(X) \
  X(cuptiGetResultString) X(cuptiSubscribe) X(cuptiActivityRegisterCallbacks) \
  X(cuptiActivityEnable) X(cuptiActivityFlushAll) X(cuptiActivityGetNextRecord)
// clang-format on

// CUPTI clears each buffer it is given, and takes a new one after every flush: keep them small.
enum { BUFFER_BYTES = 32 * 1024 };

static struct { FUNCTIONS(KS_POINTER) } cupti;

// CUPTI may deliver records from a thread of its own.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
  ks_span *spans;
  size_t expected, seen;
} collected;

static bool check(CUptiResult result) {
  if (result == CUPTI_SUCCESS) return true;
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
    return ks_fail("another profiler holds CUPTI");
  const char *text = NULL;
  cupti.cuptiGetResultString(result, &text);
  return ks_fail("CUPTI failed: %s", text ? text : "unknown error");
}

static void CUPTIAPI lend_buffer(uint8_t **buffer, size_t *size, size_t *max_records) {
  *buffer = malloc(BUFFER_BYTES);
  *size = *buffer ? BUFFER_BYTES : 0;
  *max_records = 0;
}

static void CUPTIAPI read_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t used) {
  (void)context, (void)stream, (void)size;
  pthread_mutex_lock(&lock);
  CUpti_Activity *record = NULL;
  while (collected.spans &&
         cupti.cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS) {
    if (record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) continue;
    // Later versions of the record only add fields after the three read here.
    const CUpti_ActivityKernel9 *kernel = (const CUpti_ActivityKernel9 *)record;
    if (collected.seen < collected.expected)
      collected.spans[collected.seen] =
          (ks_span){kernel->start, kernel->end, kernel->correlationId};
    collected.seen++;
  }
  pthread_mutex_unlock(&lock);
  free(buffer);
}

static void CUPTIAPI ignore(void *data, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                            const void *details) {
  (void)data, (void)domain, (void)id, (void)details;
}

bool ks_activity_open(const char *path) {
#define X(name) KS_SYMBOL(cupti, name)
  const ks_symbol symbols[] = {FUNCTIONS(X)};
#undef X
  KS_TRY(ks_library_open(path, symbols, KS_COUNT(symbols)));
  // Subscribing is how CUPTI tells a second client that it is taken.
  CUpti_SubscriberHandle subscriber = NULL;
  return check(cupti.cuptiSubscribe(&subscriber, ignore, NULL)) &&
         check(cupti.cuptiActivityRegisterCallbacks(lend_buffer, read_buffer)) &&
         check(cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
}

bool ks_activity_discard(void) {
  if (!cupti.cuptiActivityGetNextRecord) return ks_fail("CUPTI is not loaded");
  return check(cupti.cuptiActivityFlushAll(0));
}

void ks_activity_begin(ks_span *spans, size_t expected) {
  pthread_mutex_lock(&lock);
  collected.spans = spans;
  collected.expected = expected;
  collected.seen = 0;
  pthread_mutex_unlock(&lock);
}

// A record's name can be stale once modules have been unloaded; its correlation id cannot.
static int by_launch_order(const void *a, const void *b) {
  return (int32_t)(((const ks_span *)a)->correlation - ((const ks_span *)b)->correlation);
}

bool ks_activity_end(void) {
  const CUptiResult flushed = cupti.cuptiActivityFlushAll(0);
  pthread_mutex_lock(&lock);
  ks_span *spans = collected.spans;
  const size_t seen = collected.seen;
  collected.spans = NULL;
  pthread_mutex_unlock(&lock);
  KS_TRY(check(flushed));
  if (seen != collected.expected)
    return ks_fail("CUPTI gave %zu records for %zu launches", seen, collected.expected);
  qsort(spans, seen, sizeof *spans, by_launch_order);
  for (size_t i = 0; i < seen; i++)
    if (spans[i].start_ns == 0 || spans[i].end_ns < spans[i].start_ns)
      return ks_fail("CUPTI gave a record without timestamps");
  return true;
}

bool ks_activity_abandon(void) {
  pthread_mutex_lock(&lock);
  collected.spans = NULL;
  pthread_mutex_unlock(&lock);
  return false;
}
