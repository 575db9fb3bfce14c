// CUPTI's activity records and callbacks, in the stand-in.
#include <cupti.h>

#include <bitset>
#include <cstring>
#include <mutex>

#include "standin.h"

union Record {
  CUpti_ActivityKernel9 kernel;
  CUpti_ActivityMemcpy5 copy;
  CUpti_ActivityMemory3 memory;
  CUpti_ActivityDevice4 device;
};

static std::mutex lock;
static std::vector<Record> records;
static std::bitset<CUPTI_ACTIVITY_KIND_COUNT> enabled;
static std::bitset<CUPTI_DRIVER_TRACE_CBID_SIZE> followed;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static CUpti_CallbackFunc subscriber;
static uint32_t last_correlation;

static void announce(const Call &call, CUpti_ApiCallbackSite site) {
  CUresult result = CUDA_SUCCESS;
  CUpti_CallbackData data = {};
  data.callbackSite = site;
  data.functionReturnValue = &result;
  data.symbolName = call.symbol;
  data.correlationId = call.correlation;
  if (subscriber && followed[call.id])
    subscriber(nullptr, CUPTI_CB_DOMAIN_DRIVER_API, call.id, &data);
}

Call::Call(uint32_t id, const char *symbol)
    : id(id), correlation(++last_correlation), symbol(symbol) {
  announce(*this, CUPTI_API_ENTER);
}

Call::~Call() {
  announce(*this, CUPTI_API_EXIT);
}

static void add(CUpti_ActivityKind kind, Record record) {
  const std::lock_guard<std::mutex> held(lock);
  record.kernel.kind = kind;
  if (request && enabled[kind]) records.push_back(record);
}

// Its name is stale, as a real one's can be.
void record_kernel(const Call &call, const CUlaunchConfig &config, uint64_t start, uint64_t end) {
  Record record = {};
  record.kernel.name = "an_unloaded_kernel";
  record.kernel.start = start;
  record.kernel.end = end;
  record.kernel.correlationId = call.correlation;
  record.kernel.gridX = (int32_t)config.gridDimX;
  record.kernel.blockX = (int32_t)config.blockDimX;
  record.kernel.gridY = record.kernel.gridZ = record.kernel.blockY = record.kernel.blockZ = 1;
  if (!setting("STANDIN_CUPTI_SILENT", 0)) add(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, record);
}

void record_copy(size_t bytes, uint64_t start) {
  Record record = {};
  record.copy.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD;
  record.copy.bytes = bytes;
  record.copy.start = start;
  record.copy.end = nanoseconds();
  record.copy.correlationId = ++last_correlation;
  add(CUPTI_ACTIVITY_KIND_MEMCPY, record);
}

void record_memory(CUdeviceptr address, size_t bytes) {
  Record record = {};
  record.memory.memoryOperationType = bytes ? CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION
                                            : CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE;
  record.memory.memoryKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
  record.memory.address = address;
  record.memory.bytes = bytes;
  record.memory.timestamp = nanoseconds();
  add(CUPTI_ACTIVITY_KIND_MEMORY2, record);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUptiResult cuptiGetResultString(CUptiResult, const char **text) {
  *text = "CUPTI_ERROR_INSUFFICIENT_PRIVILEGES";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback, void *) {
  if (subscriber || setting("STANDIN_CUPTI_HELD", 0))
    return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  subscriber = callback;
  *handle = (CUpti_SubscriberHandle)&subscriber;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle) {
  subscriber = nullptr;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t, CUpti_SubscriberHandle, CUpti_CallbackDomain domain,
                                CUpti_CallbackId id) {
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API) followed[id] = true;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetGraphNodeId(CUgraphNode, uint64_t *) {
  return CUPTI_ERROR_NOT_SUPPORTED;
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

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  if (setting("STANDIN_CUPTI_DENIED", 0)) return CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
  enabled[kind] = true;
  Record record = {};
  record.device.name = "Stand-in 0";
  record.device.isCudaVisible = 1;
  if (kind == CUPTI_ACTIVITY_KIND_DEVICE) add(kind, record);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  enabled[kind] = false;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, uint32_t, size_t *dropped) {
  *dropped = 0;
  return CUPTI_SUCCESS;
}

// Delivers the newest first, since CUPTI promises no order.
CUptiResult cuptiActivityFlushAll(uint32_t) {
  const std::lock_guard<std::mutex> held(lock);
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
