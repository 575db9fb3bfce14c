#include "support.h"

enum { THREADS = 256, ANSWER_BYTES = 256 };

static const char *const names[KS_SUPPORT_KERNELS] = {
    [KS_FILL_VIEW] = "ks_fill_view",
    [KS_COPY_VIEW] = "ks_copy_view",
    [KS_COMPARE_VIEWS] = "ks_compare_views",
    [KS_SUMMARIZE_VIEW] = "ks_summarize_view",
    [KS_SKETCH_VIEWS] = "ks_sketch_views",
    [KS_REVIEW_OUTPUT] = "ks_review_output",
    [KS_FILL_REGIONS] = "ks_fill_regions",
    [KS_SPOIL_SHARED] = "ks_spoil_shared",
    [KS_FLUSH] = "ks_flush",
    [KS_REPLAY_TRAFFIC] = "ks_replay_traffic",
    [KS_HOLD] = "ks_hold",
    [KS_READ_CLOCK] = "ks_read_clock",
};
static CUfunction functions[KS_SUPPORT_KERNELS];
static CUdeviceptr answer_memory;

bool ks_support_load(const char *cubin) {
  CUmodule module = NULL;
  KS_TRY(ks_module_load(cubin, &module));
  // Getting a function loads its code, which must not be left until a stream is held.
  int found = 0;
  for (int i = 0; i < KS_SUPPORT_KERNELS; i++) {
    const CUresult result =
        functions[i] ? CUDA_SUCCESS : cuda.cuModuleGetFunction(&functions[i], module, names[i]);
    if (result == CUDA_ERROR_NOT_FOUND) continue;
    KS_TRY(ks_driver_check(result, "cuModuleGetFunction"));
    found++;
  }
  if (found < KS_SUPPORT_KERNELS || answer_memory) return true;
  KS_TRY(KS_CUDA(cuFuncSetAttribute, functions[KS_SPOIL_SHARED],
                 CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                 ks_device_current()->max_shared_per_block));
  return KS_CUDA(cuMemAlloc, &answer_memory, ANSWER_BYTES);
}

bool ks_support_launch(ks_support_kernel kernel, ks_i64 items, void **arguments) {
  if (!answer_memory) return ks_fail("kscript's own kernels are not loaded");
  if (items == 0) return true;
  const ks_device *device = ks_device_current();
  const ks_i64 resident = (ks_i64)device->sm_count * (device->max_threads_per_sm / THREADS);
  const ks_i64 needed = (items + THREADS - 1) / THREADS;
  const ks_launch launch = {
      .function = functions[kernel],
      .grid = {(unsigned)(needed < resident ? needed : resident), 1, 1},
      .block = {items < THREADS ? (unsigned)items : THREADS, 1, 1},
      .arguments = arguments,
  };
  return ks_launch_queue(&launch, NULL);
}

// A block that takes all the shared memory has an SM to itself, so each SM gets one.
bool ks_support_spoil_shared(unsigned char byte) {
  if (!answer_memory) return ks_fail("kscript's own kernels are not loaded");
  const ks_device *device = ks_device_current();
  unsigned word = byte * 0x01010101U;
  int words = device->max_shared_per_block / (int)sizeof word;
  const ks_launch launch = {
      .function = functions[KS_SPOIL_SHARED],
      .grid = {(unsigned)device->sm_count, 1, 1},
      .block = {(unsigned)device->max_threads_per_block, 1, 1},
      .shared = (unsigned)device->max_shared_per_block,
      .arguments = (void *[]){&word, &words},
  };
  return ks_launch_queue(&launch, NULL);
}

bool ks_support_query(ks_support_kernel kernel, ks_i64 items, void **arguments, void *answer,
                      size_t size) {
  arguments[0] = &answer_memory;
  return KS_CUDA(cuMemsetD8Async, answer_memory, 0, size, NULL) &&
         ks_support_launch(kernel, items, arguments) &&
         KS_CUDA(cuMemcpyDtoH, answer, answer_memory, size);
}
