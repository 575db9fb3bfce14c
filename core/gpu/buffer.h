// Typed, strided views of GPU or host memory, and what can be done to all their elements.
#ifndef KS_BUFFER_H
#define KS_BUFFER_H

#include "support.h"

typedef enum { KS_ON_GPU, KS_ON_HOST, KS_ISOLATED } ks_placement;

typedef struct {
  ks_u64 address;
  size_t bytes;
  ks_placement placement;
} ks_memory;

typedef struct {
  ks_view view;
  bool on_host;
} ks_buffer;

// Host memory starts zeroed; GPU memory does not. isolation.h says what sizes it can isolate.
bool ks_memory_allocate(size_t bytes, ks_placement placement, ks_memory *memory);
void ks_memory_free(ks_memory *memory);

// The same elements in the same order with the fewest dimensions, since each costs a division.
ks_view ks_view_merged(const ks_view *view);
// Whether the elements lie in row-major order with no gaps.
bool ks_view_is_dense(const ks_view *view);

bool ks_buffer_fill(const ks_buffer *buffer, const ks_fill *fill);
// Both have the same dtype and number of elements, as in a comparison.
bool ks_buffer_copy(const ks_buffer *to, const ks_buffer *from);
// Both are on the GPU, or both on the host.
bool ks_buffer_compare(const ks_buffer *actual, const ks_buffer *expected,
                       const ks_tolerance *tolerance, ks_comparison *result);
// Both are on the GPU.
bool ks_buffer_sketch(const ks_buffer *actual, const ks_buffer *expected,
                      const ks_tolerance *tolerance, ks_sketch *result);
bool ks_buffer_summarize(const ks_buffer *buffer, const ks_tolerance *poison, ks_summary *result);
bool ks_buffer_get(const ks_buffer *buffer, ks_i64 offset, ks_u64 *bits);
bool ks_buffer_set(const ks_buffer *buffer, ks_i64 offset, ks_u64 bits);

#endif
