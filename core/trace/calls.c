// Follows the driver's calls. A kernel's record can carry the name of one that has been unloaded,
// so names are taken from the launches; those also show whether any record was lost.
#include "calls.h"

#include <stdatomic.h>

#include "../gpu/error.h"
#include "cupti_api.h"
#include "records.h"

#define DRIVER(name) CUPTI_DRIVER_TRACE_CBID_##name

static const CUpti_CallbackId MARKS[] = {DRIVER(cuProfilerStart), DRIVER(cuProfilerStop),
                                         DRIVER(cuDriverGetVersion)};
static const CUpti_CallbackId LAUNCHES[] = {DRIVER(cuLaunchKernel),
                                            DRIVER(cuLaunchKernel_ptsz),
                                            DRIVER(cuLaunchKernelEx),
                                            DRIVER(cuLaunchKernelEx_ptsz),
                                            DRIVER(cuLaunchCooperativeKernel),
                                            DRIVER(cuLaunchCooperativeKernel_ptsz)};
static const CUpti_CallbackId RESOURCES[] = {CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED,
                                             CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED,
                                             CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING};

static CUpti_SubscriberHandle subscriber;
static atomic_flag has_begun = ATOMIC_FLAG_INIT;
static _Thread_local struct {
  uint64_t launching; // the kernel's name, while its launch is under way
  bool is_captured;
  uint32_t correlation; // of the latest cuDriverGetVersion
} thread;

static bool follow(CUpti_CallbackDomain domain, const CUpti_CallbackId *ids, size_t count) {
  for (size_t i = 0; i < count; i++)
    KS_TRY(ks_cupti_api_check(cupti.cuptiEnableCallback(1, subscriber, domain, ids[i])));
  return true;
}

static bool begin(void) {
  return atomic_flag_test_and_set(&has_begun) ||
         (ks_records_enable() && follow(CUPTI_CB_DOMAIN_DRIVER_API, LAUNCHES, KS_COUNT(LAUNCHES)) &&
          follow(CUPTI_CB_DOMAIN_RESOURCE, RESOURCES, KS_COUNT(RESOURCES)));
}

static void on_launch(const CUpti_CallbackData *call) {
  const bool is_entry = call->callbackSite == CUPTI_API_ENTER;
  thread.launching = is_entry ? ks_journal_text(call->symbolName) : 0;
  if (is_entry) {
    ks_journal_add(KS_LAUNCH, call->correlationId, thread.launching, NULL, 0);
  } else if (thread.is_captured || *(const CUresult *)call->functionReturnValue != CUDA_SUCCESS) {
    ks_journal_add(KS_CANCEL, call->correlationId, 0, NULL, 0);
  }
  thread.is_captured = false;
}

static void on_profiler(ks_mark mark, const CUpti_CallbackData *call) {
  if (call->callbackSite != CUPTI_API_EXIT) return;
  ks_journal_add(KS_MARK, call->correlationId, mark, NULL, 0);
  if (mark == KS_START && !begin())
    ks_journal_add(KS_PROBLEM, 0, ks_journal_text(ks_error()), NULL, 0);
}

static void on_driver(CUpti_CallbackId id, const CUpti_CallbackData *call) {
  switch (id) {
  case DRIVER(cuProfilerStart): on_profiler(KS_START, call); break;
  case DRIVER(cuProfilerStop): on_profiler(KS_STOP, call); break;
  case DRIVER(cuDriverGetVersion): thread.correlation = call->correlationId; break;
  default: on_launch(call);
  }
}

static uint64_t id_of(CUgraphNode node) {
  uint64_t id = 0;
  cupti.cuptiGetGraphNodeId(node, &id);
  return id;
}

// A launch on a stream that is being captured makes a node, and the graph that runs has its copy.
static void on_resource(CUpti_CallbackId id, const CUpti_ResourceData *resource) {
  const CUpti_GraphData *graph = resource->resourceDescriptor;
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
    cupti.cuptiActivityFlushAll(0);
  } else if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED) {
    const uint64_t copy = id_of(graph->node);
    ks_journal_add(KS_CLONE, 0, id_of(graph->originalNode), &copy, sizeof copy);
  } else if (thread.launching) {
    const uint64_t node = id_of(graph->node);
    thread.is_captured = true;
    ks_journal_add(KS_NODE, 0, thread.launching, &node, sizeof node);
  }
}

static void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *details) {
  (void)unused;
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API) on_driver(id, details);
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) on_resource(id, details);
}

bool ks_calls_open(bool waits) {
  // Subscribing is how CUPTI tells a second client that it is taken, so that comes first.
  return ks_cupti_api_check(cupti.cuptiSubscribe(&subscriber, on_callback, NULL)) &&
         ks_records_open() && follow(CUPTI_CB_DOMAIN_DRIVER_API, MARKS, KS_COUNT(MARKS)) &&
         (waits || begin());
}

// A call that does nothing gets the mark its place among the program's calls, with no need to wait
// for the GPU.
void ks_calls_mark(ks_mark mark) {
  static struct { KS_POINTER(cuDriverGetVersion) } driver;
  const ks_symbol symbols[] = {KS_SYMBOL(driver, cuDriverGetVersion)};
  int version = 0;
  if (!driver.cuDriverGetVersion && !ks_library_open("libcuda.so.1", symbols, 1)) return;
  driver.cuDriverGetVersion(&version);
  ks_journal_add(KS_MARK, thread.correlation, mark, NULL, 0);
}

void ks_calls_close(void) {
  if (subscriber) cupti.cuptiUnsubscribe(subscriber);
  subscriber = NULL;
}
