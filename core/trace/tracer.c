// The tracer's life, from the driver's start to the process's end. hooks/tracing.py calls the
// functions named kscript_trace_*.
#include "tracer.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "../gpu/error.h"

#define EXPORTED __attribute__((visibility("default")))

// A process that is killed loses what it did in this time.
enum { FLUSH_PERIOD_US = 250000 };

static const char OWN_PROFILER[] = "it uses a profiler of its own, and CUPTI serves only one";

ks_cupti cupti;
static pthread_mutex_t flushing = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_tracing, has_yielded;

bool ks_cupti_check(CUptiResult result) {
  if (result == CUPTI_SUCCESS) return true;
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) return ks_fail("%s", OWN_PROFILER);
  const char *text = NULL;
  cupti.cuptiGetResultString(result, &text);
  return ks_fail("CUPTI failed: %s", text ? text : "unknown error");
}

// A process can have only one CUPTI, and PyTorch comes with its own.
static bool open_cupti(const char *path) {
  static const char *const loaded[] = {"libcupti.so.13", "libcupti.so.12"};
  for (size_t i = 0; i < KS_COUNT(loaded); i++)
    if (dlopen(loaded[i], RTLD_LAZY | RTLD_NOLOAD)) path = loaded[i];
  if (!path) return ks_fail("CUPTI (libcupti.so) was not found");
#define X(name) KS_SYMBOL(cupti, name)
  const ks_symbol symbols[] = {KS_TRACER_FUNCTIONS(X)};
#undef X
  return ks_library_open(path, symbols, KS_COUNT(symbols));
}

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
  if (finish(OWN_PROFILER)) {
    ks_records_disable();
    ks_calls_close();
  }
  Dl_info library;
  return dladdr((void *)cupti.cuptiSubscribe, &library) ? library.dli_fname : NULL;
}

EXPORTED void kscript_trace_tuning(bool begins) {
  if (is_tracing && ks_journal_is_ours()) ks_calls_mark(begins ? KS_TUNING : KS_TUNED);
}

// The driver calls this from cuInit. A process that cannot be traced runs on as it would have.
EXPORTED int InitializeInjection(void) {
  const char *folder = getenv("KSCRIPT_TRACE_FOLDER");
  if (!folder || ks_journal_is_ours() || !ks_journal_open(folder)) return 1;
  is_tracing = has_yielded ? ks_fail("%s", OWN_PROFILER)
                           : open_cupti(getenv("KSCRIPT_TRACE_CUPTI")) &&
                                 ks_calls_open(getenv("KSCRIPT_TRACE_WAITS") != NULL);
  if (is_tracing) {
    (void)atexit(kscript_trace_finish);
    start_flushing();
  } else {
    ks_calls_close();
    end_journal(ks_error());
  }
  return 1;
}
