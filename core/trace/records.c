// Turns CUPTI's activity records into the journal's entries. Later versions of each record only add
// fields after those that are read here.
#include "records.h"

#include <stdlib.h>
#include <string.h>

#include "../gpu/error.h"
#include "cupti_api.h"
#include "journal.h"

// Each periodic flush takes a new one, which CUPTI clears on the thread that launches.
enum { BUFFER_BYTES = 256 * 1024 };

static const CUpti_ActivityKind KINDS[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                           CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
                                           CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_MEMORY2};

#define WORK_OF(record)                                                                            \
  {                                                                                                \
    .start_ns = (record)->start, .end_ns = (record)->end, .device = (record)->deviceId,            \
    .stream = (record)->streamId                                                                   \
  }

static void add_kernel(const CUpti_ActivityKernel9 *k) {
  ks_work_entry work = WORK_OF(k);
  const int32_t grid[] = {k->gridX, k->gridY, k->gridZ};
  const int32_t block[] = {k->blockX, k->blockY, k->blockZ};
  memcpy(work.grid, grid, sizeof grid);
  memcpy(work.block, block, sizeof block);
  work.node = k->graphNodeId;
  work.regs = k->registersPerThread;
  work.shared = (uint32_t)(k->staticSharedMemory + k->dynamicSharedMemory);
  ks_journal_add(KS_WORK, k->correlationId, ks_journal_text(k->name), &work, sizeof work);
}

// The names are those that PyTorch's profiler starts its own with.
static const char *copy_name(uint8_t kind) {
  switch (kind) {
  case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
  case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA: return "Memcpy HtoD";
  case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
  case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH: return "Memcpy DtoH";
  case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH: return "Memcpy HtoH";
  case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP: return "Memcpy PtoP";
  default: return "Memcpy DtoD";
  }
}

static void add_copy(const char *name, uint32_t correlation, ks_work_entry work, uint64_t bytes) {
  work.bytes = bytes;
  ks_journal_add(KS_WORK, correlation, ks_journal_text(name), &work, sizeof work);
}

#define ADD_COPY(name, record)                                                                     \
  add_copy(name, (record)->correlationId, (ks_work_entry)WORK_OF(record), (record)->bytes)

static void add_memory(const CUpti_ActivityMemory3 *m) {
  if (m->memoryKind <= CUPTI_ACTIVITY_MEMORY_KIND_PINNED) return; // the host's
  const bool is_taken = m->memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION;
  const ks_memory_entry memory = {m->timestamp, is_taken ? m->bytes : 0, m->deviceId};
  ks_journal_add(KS_MEMORY, 0, m->address, &memory, sizeof memory);
}

static void add_device(const CUpti_ActivityDevice4 *d) {
  ks_device_entry device = {.id = d->id};
  memcpy(device.uuid, d->uuid.bytes, sizeof device.uuid);
  if (d->isCudaVisible)
    ks_journal_add(KS_DEVICE, 0, ks_journal_text(d->name), &device, sizeof device);
}

static void add_record(const void *record) {
  const CUpti_ActivityMemcpy5 *copy = record;
  switch (copy->kind) {
  case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: add_kernel(record); break;
  case CUPTI_ACTIVITY_KIND_MEMCPY: ADD_COPY(copy_name(copy->copyKind), copy); break;
  case CUPTI_ACTIVITY_KIND_MEMCPY2:
    ADD_COPY(copy_name(copy->copyKind), (const CUpti_ActivityMemcpyPtoP4 *)record);
    break;
  case CUPTI_ACTIVITY_KIND_MEMSET: ADD_COPY("Memset", (const CUpti_ActivityMemset4 *)record); break;
  case CUPTI_ACTIVITY_KIND_MEMORY2: add_memory(record); break;
  case CUPTI_ACTIVITY_KIND_DEVICE: add_device(record); break;
  default: break;
  }
}

static void CUPTIAPI lend_buffer(uint8_t **buffer, size_t *size, size_t *max_records) {
  *buffer = malloc(BUFFER_BYTES);
  *size = *buffer ? BUFFER_BYTES : 0;
  *max_records = 0;
}

static void CUPTIAPI read_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t used) {
  (void)size;
  CUpti_Activity *record = NULL;
  while (cupti.cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS)
    add_record(record);
  free(buffer);
  size_t dropped = 0;
  cupti.cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
  if (dropped) ks_journal_add(KS_DROPPED, 0, dropped, NULL, 0);
}

bool ks_records_open(void) {
  return ks_cupti_api_check(cupti.cuptiActivityRegisterCallbacks(lend_buffer, read_buffer)) &&
         ks_cupti_api_check(cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_DEVICE));
}

bool ks_records_enable(void) {
  for (size_t i = 0; i < KS_COUNT(KINDS); i++)
    KS_TRY(ks_cupti_api_check(cupti.cuptiActivityEnable(KINDS[i])));
  return true;
}

void ks_records_disable(void) {
  for (size_t i = 0; i < KS_COUNT(KINDS); i++) cupti.cuptiActivityDisable(KINDS[i]);
}
