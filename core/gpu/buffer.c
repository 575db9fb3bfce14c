#include "buffer.h"

#include <stdlib.h>

#include "isolation.h"

static const double MIB = 1024.0 * 1024.0;
// For kernels whose threads all end with atomics on the same few words.
enum { ELEMENTS_PER_THREAD = 64 };

bool ks_memory_allocate(size_t bytes, ks_placement placement, ks_memory *memory) {
  const size_t size = bytes ? bytes : 1;
  CUdeviceptr address = 0;
  if (placement == KS_ON_HOST) {
    address = (CUdeviceptr)calloc(size, 1);
    if (!address) return ks_fail("out of host memory: %.1f MiB needed", (double)bytes / MIB);
  } else {
    const CUresult result = placement == KS_ISOLATED ? ks_isolation_allocate(&address, size)
                                                     : cuda.cuMemAlloc(&address, size);
    size_t available = 0, total = 0;
    if (result == CUDA_ERROR_OUT_OF_MEMORY && KS_CUDA(cuMemGetInfo, &available, &total))
      return ks_fail("out of GPU memory: %.1f MiB needed, %.1f MiB free", (double)bytes / MIB,
                     (double)available / MIB);
    KS_TRY(ks_driver_check(result, "allocating memory"));
  }
  *memory = (ks_memory){address, bytes, placement};
  return true;
}

void ks_memory_free(ks_memory *memory) {
  if (!memory->address) return;
  switch (memory->placement) {
  case KS_ON_HOST: free((void *)memory->address); break;
  case KS_ON_GPU: cuda.cuMemFree(memory->address); break;
  case KS_ISOLATED: ks_isolation_free(memory->address, memory->bytes); break;
  }
  memory->address = 0;
}

ks_view ks_view_merged(const ks_view *view) {
  ks_view result = *view;
  result.rank = 0;
  for (int d = 0; d < view->rank; d++) {
    if (view->shape[d] == 1) continue;
    const int last = result.rank - 1;
    if (last >= 0 && result.strides[last] == view->shape[d] * view->strides[d]) {
      result.shape[last] *= view->shape[d];
    } else {
      result.shape[result.rank++] = view->shape[d];
    }
    result.strides[result.rank - 1] = view->strides[d];
  }
  return result;
}

bool ks_view_is_dense(const ks_view *view) {
  const ks_view simple = ks_view_merged(view);
  return view->count == 0 || simple.rank == 0 || (simple.rank == 1 && simple.strides[0] == 1);
}

bool ks_buffer_fill(const ks_buffer *buffer, const ks_fill *fill) {
  ks_view view = ks_view_merged(&buffer->view);
  if (!buffer->on_host)
    return ks_support_launch(KS_FILL_VIEW, view.count, (void *[]){&view, (void *)fill});
  for (ks_i64 i = 0; i < view.count; i++) {
    const ks_i64 offset = ks_offset_of(&view, i);
    ks_store(&view, offset, ks_fill_value(fill, view.dtype, offset));
  }
  return true;
}

static size_t dense_bytes(const ks_view *view) {
  return (size_t)view->count * (size_t)ks_size_of(view->dtype);
}

static bool copy_on_one_side(const ks_buffer *to, const ks_buffer *from) {
  ks_view target = ks_view_merged(&to->view), source = ks_view_merged(&from->view);
  if (to->on_host) {
    for (ks_i64 i = 0; i < target.count; i++)
      ks_store(&target, ks_offset_of(&target, i), ks_load(&source, ks_offset_of(&source, i)));
    return true;
  }
  if (ks_view_is_dense(&target) && ks_view_is_dense(&source))
    return KS_CUDA(cuMemcpyDtoDAsync, target.address, source.address, dense_bytes(&target), NULL);
  return ks_support_launch(KS_COPY_VIEW, target.count, (void *[]){&target, &source});
}

// Gives `buffer` itself if it is dense, else a dense buffer in new `memory` on the same side.
static bool stage(const ks_buffer *buffer, ks_memory *memory, ks_buffer *dense) {
  *dense = *buffer;
  if (ks_view_is_dense(&buffer->view)) return true;
  const ks_placement placement = buffer->on_host ? KS_ON_HOST : KS_ON_GPU;
  KS_TRY(ks_memory_allocate(dense_bytes(&buffer->view), placement, memory));
  dense->view.address = memory->address;
  dense->view.rank = 1;
  dense->view.shape[0] = buffer->view.count;
  dense->view.strides[0] = 1;
  return true;
}

static bool transfer(const ks_buffer *to, const ks_buffer *from) {
  const ks_u64 target = to->view.address, source = from->view.address;
  return to->on_host ? KS_CUDA(cuMemcpyDtoH, (void *)target, source, dense_bytes(&to->view))
                     : KS_CUDA(cuMemcpyHtoD, target, (void *)source, dense_bytes(&to->view));
}

bool ks_buffer_copy(const ks_buffer *to, const ks_buffer *from) {
  if (to->view.count == 0) return true;
  if (to->on_host == from->on_host) return copy_on_one_side(to, from);
  ks_memory outgoing = {0}, incoming = {0};
  ks_buffer source, target;
  const bool copied =
      stage(from, &outgoing, &source) && stage(to, &incoming, &target) &&
      (!outgoing.address || copy_on_one_side(&source, from)) && transfer(&target, &source) &&
      (!incoming.address || copy_on_one_side(to, &target)) && ks_device_synchronize();
  ks_memory_free(&outgoing);
  ks_memory_free(&incoming);
  return copied;
}

bool ks_buffer_compare(const ks_buffer *actual, const ks_buffer *expected,
                       const ks_tolerance *tolerance, ks_comparison *result) {
  ks_view a = ks_view_merged(&actual->view), e = ks_view_merged(&expected->view);
  if (!actual->on_host)
    return ks_support_query(KS_COMPARE_VIEWS, a.count, (void *[]){NULL, &a, &e, (void *)tolerance},
                            result, sizeof *result);
  *result = (ks_comparison){0};
  for (ks_i64 i = 0; i < a.count; i++)
    ks_compare_element(result, tolerance, a.dtype, i, ks_load(&a, ks_offset_of(&a, i)),
                       ks_load(&e, ks_offset_of(&e, i)));
  return true;
}

bool ks_buffer_sketch(const ks_buffer *actual, const ks_buffer *expected,
                      const ks_tolerance *tolerance, ks_sketch *result) {
  ks_view a = ks_view_merged(&actual->view), e = ks_view_merged(&expected->view);
  return ks_support_query(KS_SKETCH_VIEWS, a.count / ELEMENTS_PER_THREAD + 1,
                          (void *[]){NULL, &a, &e, (void *)tolerance}, result, sizeof *result);
}

bool ks_buffer_summarize(const ks_buffer *buffer, const ks_tolerance *poison, ks_summary *result) {
  ks_view view = ks_view_merged(&buffer->view);
  if (!buffer->on_host)
    return ks_support_query(KS_SUMMARIZE_VIEW, view.count / ELEMENTS_PER_THREAD + 1,
                            (void *[]){NULL, &view, (void *)poison}, result, sizeof *result);
  *result = (ks_summary){0};
  for (ks_i64 i = 0; i < view.count; i++)
    ks_summarize_element(result, poison, view.dtype, i, ks_load(&view, ks_offset_of(&view, i)));
  return true;
}

// The two below rely on both sides being little-endian.
bool ks_buffer_get(const ks_buffer *buffer, ks_i64 offset, ks_u64 *bits) {
  const size_t size = (size_t)ks_size_of(buffer->view.dtype);
  *bits = buffer->on_host ? ks_load(&buffer->view, offset) : 0;
  return buffer->on_host ||
         KS_CUDA(cuMemcpyDtoH, bits, buffer->view.address + (size_t)offset * size, size);
}

bool ks_buffer_set(const ks_buffer *buffer, ks_i64 offset, ks_u64 bits) {
  const size_t size = (size_t)ks_size_of(buffer->view.dtype);
  if (buffer->on_host) ks_store(&buffer->view, offset, bits);
  return buffer->on_host ||
         KS_CUDA(cuMemcpyHtoD, buffer->view.address + (size_t)offset * size, &bits, size);
}
