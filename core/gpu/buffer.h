// Typed, strided views of GPU or host memory, and what can be done to all their elements.
#ifndef KS_BUFFER_H
#define KS_BUFFER_H

#include "support.h"

typedef struct {
  ks_u64 address;
  size_t bytes;
  bool on_host;
} ks_memory;

typedef struct {
  ks_view view;
  bool on_host;
} ks_buffer;

// Host memory starts zeroed; GPU memory does not.
bool ks_memory_allocate(size_t bytes, bool on_host, ks_memory *memory);
void ks_memory_free(ks_memory *memory);

// Whether the elements lie in row-major order with no gaps.
bool ks_view_is_dense(const ks_view *view);

bool ks_buffer_fill(const ks_buffer *buffer, const ks_fill *fill);
// Both have the same dtype and number of elements, as in a comparison.
bool ks_buffer_copy(const ks_buffer *to, const ks_buffer *from);
// Both are on the GPU, or both on the host.
bool ks_buffer_compare(const ks_buffer *actual, const ks_buffer *expected,
                       const ks_tolerance *tolerance, ks_comparison *result);
bool ks_buffer_summarize(const ks_buffer *buffer, const ks_tolerance *poison, ks_summary *result);
bool ks_buffer_get(const ks_buffer *buffer, ks_i64 offset, ks_u64 *bits);
bool ks_buffer_set(const ks_buffer *buffer, ks_i64 offset, ks_u64 bits);

#endif
