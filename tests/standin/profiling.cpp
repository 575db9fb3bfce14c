// The CUPTI and NVML parts of the stand-in.
#include <cupti.h>

#include <cstring>

#include "standin.h"

static std::vector<CUpti_ActivityKernel9> records;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;

void record_kernel(uint64_t start, uint64_t end) {
  static uint32_t correlation;
  if (!request || setting("STANDIN_CUPTI_SILENT", 0)) return;
  CUpti_ActivityKernel9 record = {};
  record.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
  record.start = start;
  record.end = end;
  record.correlationId = ++correlation;
  records.push_back(record);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUptiResult cuptiGetResultString(CUptiResult, const char **text) {
  *text = "CUPTI_ERROR_INSUFFICIENT_PRIVILEGES";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *, CUpti_CallbackFunc, void *) {
  return setting("STANDIN_CUPTI_HELD", 0) ? CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED
                                          : CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc lend,
                                           CUpti_BuffersCallbackCompleteFunc read) {
  request = lend;
  complete = read;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute, size_t *, void *) {
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind) {
  return setting("STANDIN_CUPTI_DENIED", 0) ? CUPTI_ERROR_INSUFFICIENT_PRIVILEGES : CUPTI_SUCCESS;
}

// Delivers the newest first, since CUPTI promises no order.
CUptiResult cuptiActivityFlushAll(uint32_t) {
  while (!records.empty()) {
    uint8_t *buffer = nullptr;
    size_t size = 0, most = 0, used = 0;
    request(&buffer, &size, &most);
    for (; !records.empty() && used + sizeof records[0] <= size; used += sizeof records[0]) {
      memcpy(buffer + used, &records.back(), sizeof records[0]);
      records.pop_back();
    }
    complete(nullptr, 0, buffer, size, used);
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t used, CUpti_Activity **record) {
  uint8_t *next = *record ? (uint8_t *)*record + sizeof records[0] : buffer;
  *record = (CUpti_Activity *)next;
  return next < buffer + used ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

extern "C" {
int nvmlInit_v2() {
  return 0;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *, void **device) {
  *device = &records;
  return 0;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void *, unsigned long long *reasons) {
  *reasons = (unsigned long long)setting("STANDIN_THROTTLE_REASONS", 0);
  return 0;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void *, unsigned *count, void *) {
  *count = (unsigned)setting("STANDIN_PROCESSES", 1);
  return 7;
}
}
