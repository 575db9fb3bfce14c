// The tracer is a library that the driver loads into a traced process, as CUDA_INJECTION64_PATH
// asks. This file starts it, flushes it and ends it. hooks/tracing.py calls the functions named
// kscript_trace_*.
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "../gpu/error.h"
#include "calls.h"
#include "cupti_api.h"
#include "journal.h"
#include "records.h"

#define EXPORTED __attribute__((visibility("default")))

// A process that is killed loses what it did in this time.
enum { FLUSH_PERIOD_US = 250000 };

static pthread_mutex_t flushing = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_tracing, has_yielded;

static void *flush_now_and_then(void *unused) {
  while (is_tracing) {
    usleep(FLUSH_PERIOD_US);
    pthread_mutex_lock(&flushing);
    if (is_tracing) cupti.cuptiActivityFlushAll(0);
    ks_journal_flush();
    pthread_mutex_unlock(&flushing);
  }
  return unused;
}

// The thread must take none of the program's signals.
static void start_flushing(void) {
  sigset_t all, before;
  pthread_t thread;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  if (pthread_create(&thread, NULL, flush_now_and_then, NULL) == 0) pthread_detach(thread);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void end_journal(const char *problem) {
  if (problem) ks_journal_add(KS_PROBLEM, 0, ks_journal_text(problem), NULL, 0);
  ks_journal_add(KS_END, 0, 0, NULL, 0);
  ks_journal_flush();
}

// Returns whether there was anything to finish.
static bool finish(const char *problem) {
  if (!ks_journal_is_ours() || !atomic_exchange(&is_tracing, false)) return false;
  pthread_mutex_lock(&flushing);
  cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  end_journal(problem);
  pthread_mutex_unlock(&flushing);
  return true;
}

EXPORTED void kscript_trace_finish(void) {
  finish(NULL);
}

// Leaves CUPTI to a profiler that the program is about to start. Returns the file of the CUPTI
// that the tracer opened, if it did: any other copy is refused, even after cuptiFinalize.
EXPORTED const char *kscript_trace_yield(void) {
  has_yielded = true;
  if (finish(KS_OWN_PROFILER)) {
    ks_records_disable();
    ks_calls_close();
  }
  Dl_info library;
  return dladdr((void *)cupti.cuptiSubscribe, &library) ? library.dli_fname : NULL;
}

EXPORTED void kscript_trace_tuning(bool begins) {
  if (is_tracing && ks_journal_is_ours()) ks_calls_mark(begins ? KS_TUNING : KS_TUNED);
}

static bool start_tracing(void) {
  if (has_yielded) return ks_fail("%s", KS_OWN_PROFILER);
  KS_TRY(ks_cupti_api_open(getenv("KSCRIPT_TRACE_CUPTI")));
  const bool waits = getenv("KSCRIPT_TRACE_WAITS") != NULL;
  return ks_calls_open(waits);
}

// The driver calls this from cuInit. A process that cannot be traced runs on as it would have.
EXPORTED int InitializeInjection(void) {
  const char *folder = getenv("KSCRIPT_TRACE_FOLDER");
  if (!folder || ks_journal_is_ours() || !ks_journal_open(folder)) return 1;
  is_tracing = start_tracing();
  if (is_tracing) {
    (void)atexit(kscript_trace_finish);
    start_flushing();
  } else {
    ks_calls_close();
    end_journal(ks_error());
  }
  return 1;
}
