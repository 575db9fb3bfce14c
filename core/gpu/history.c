#include "history.h"

// A slice is what one block does at a time. It is small, so that the blocks which run together are
// close to each other in the history.
enum { VECTOR_BYTES = 16, LINE_VECTORS = 8, LINE_BYTES = 128 };
enum { SLICE_VECTORS = 512, THREADS_PER_SLICE = 256 };

static ks_i64 divide_up(ks_i64 a, ks_i64 b) {
  return (a + b - 1) / b;
}

// Takes other kernels' memory from the end of the zeros that are left.
static ks_touch touch_of(const ks_access *access, CUdeviceptr zeros, ks_i64 *zero_vectors) {
  if (access->address) {
    const CUdeviceptr start = access->address / VECTOR_BYTES * VECTOR_BYTES;
    const ks_i64 bytes = (ks_i64)(access->address + access->bytes - start);
    return (ks_touch){.address = start,
                      .vectors = divide_up(bytes, VECTOR_BYTES),
                      .kind = access->is_written ? KS_REWRITE : KS_READ};
  }
  const ks_i64 wanted = divide_up((ks_i64)access->bytes, LINE_BYTES) * LINE_VECTORS;
  const ks_i64 vectors = wanted < *zero_vectors ? wanted : *zero_vectors;
  *zero_vectors -= vectors;
  return (ks_touch){.address = zeros + (CUdeviceptr)*zero_vectors * VECTOR_BYTES,
                    .vectors = vectors,
                    .kind = access->is_written ? KS_WRITE_ZEROS : KS_READ};
}

// Spreads the touches of one step, from `first` to before `end`, over the same slices.
static void add_step(ks_traffic *traffic, int first, int end) {
  ks_i64 vectors = 1;
  for (int i = first; i < end; i++) vectors += traffic->touches[i].vectors;
  const ks_i64 slices = divide_up(vectors, SLICE_VECTORS);
  for (int i = first; i < end; i++) {
    ks_touch *touch = &traffic->touches[i];
    touch->vectors_per_slice = divide_up(touch->vectors, slices * LINE_VECTORS) * LINE_VECTORS;
    touch->first_slice = traffic->slices;
    touch->end_slice = traffic->slices + (int)slices;
  }
  traffic->slices += (int)slices;
}

bool ks_history_queue(const ks_history *history, CUdeviceptr zeros, size_t zero_bytes) {
  ks_i64 zero_vectors = (ks_i64)(zero_bytes / VECTOR_BYTES);
  ks_traffic traffic = {.count = history ? history->count : 0};
  for (int i = traffic.count - 1; i >= 0; i--)
    traffic.touches[i] = touch_of(&history->accesses[i], zeros, &zero_vectors);
  for (int first = 0, end = 1; end <= traffic.count; end++) {
    const ks_access *accesses = history->accesses;
    if (end < traffic.count && accesses[end].step == accesses[first].step) continue;
    add_step(&traffic, first, end);
    first = end;
  }
  KS_TRY(ks_support_launch(KS_FLUSH, zero_vectors, (void *[]){&zeros, &zero_vectors}));
  const ks_i64 threads = (ks_i64)traffic.slices * THREADS_PER_SLICE;
  return ks_support_launch(KS_REPLAY_TRAFFIC, threads, (void *[]){&traffic});
}
