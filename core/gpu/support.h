// The kernels of core/kernels, loaded once a process and launched on the default stream.
#ifndef KS_SUPPORT_H
#define KS_SUPPORT_H

#include "../kernels/elements.h"
#include "launch.h"

typedef enum {
  KS_FILL_VIEW,
  KS_COPY_VIEW,
  KS_COMPARE_VIEWS,
  KS_SUMMARIZE_VIEW,
  KS_SKETCH_VIEWS,
  KS_REVIEW_OUTPUT,
  KS_FILL_REGIONS,
  KS_SPOIL_SHARED,
  KS_FLUSH,
  KS_REPLAY_TRAFFIC,
  KS_HOLD,
  KS_READ_CLOCK,
  KS_SUPPORT_KERNELS,
} ks_support_kernel;

// Loads one of the cubins that hold them. They can be launched once all have been found.
bool ks_support_load(const char *cubin);
// Launches enough threads for `items` pieces of work, up to what fills the GPU.
bool ks_support_launch(ks_support_kernel kernel, ks_i64 items, void **arguments);
// Queues a kernel that sets every byte of every SM's shared memory.
bool ks_support_spoil_shared(unsigned char byte);
// Runs a kernel whose first parameter points at zeroed memory, and reads that memory back.
// `arguments[0]` is set here.
bool ks_support_query(ks_support_kernel kernel, ks_i64 items, void **arguments, void *answer,
                      size_t size);

#endif
