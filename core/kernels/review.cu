// The kernel that checks an output between two timed launches.
#include "elements.h"
#include "grid.h"

// Whether each `run` elements, counted from the first, are one aligned vector in memory.
static __device__ bool has_vectors(const ks_view *view, ks_i64 run) {
  const int last = view->rank - 1;
  bool are_aligned = last >= 0 && view->strides[last] == 1 && view->address % sizeof(uint4) == 0;
  for (int d = 0; d < last; d++)
    are_aligned = are_aligned && view->strides[d] % run == 0 && view->shape[last] % run == 0;
  return are_aligned;
}

static __device__ void review_element(ks_comparison *own, const ks_output *output, ks_i64 index,
                                      ks_i64 offset, bool resets) {
  const ks_view *live = &output->live;
  if (own)
    ks_compare_element(own, &output->tolerance, live->dtype, index, ks_load(live, offset),
                       ks_load_from(output->expected, live->dtype, offset));
  if (!resets) return;
  ks_store(live, offset,
           output->pristine ? ks_load_from(output->pristine, live->dtype, offset)
                            : output->tolerance.poison);
}

// Compares an output unless `total` is null, and resets it if asked, in one pass. The pass goes
// backwards, since what a kernel wrote last is the most likely to be in L2 still.
extern "C" __global__ void ks_review_output(ks_comparison *total,
                                            const __grid_constant__ ks_output output, bool resets) {
  ks_comparison own = {};
  const ks_view *live = &output.live;
  const int size = ks_size_of(live->dtype);
  const ks_i64 run = (ks_i64)sizeof(uint4) / size;
  const ks_i64 vectors = has_vectors(live, run) ? live->count / run : 0;
  const uint4 poison = vector_of(output.tolerance.poison, size);
  EACH(v, vectors) {
    const ks_i64 first = (vectors - 1 - v) * run;
    const ks_i64 offset = ks_offset_of(live, first);
    const ks_u64 byte = (ks_u64)(offset * size);
    uint4 *actual = (uint4 *)(live->address + byte);
    if (total && !same_vector(*actual, __ldcs((const uint4 *)(output.expected + byte))))
      for (ks_i64 i = 0; i < run; i++) review_element(&own, &output, first + i, offset + i, false);
    if (resets) *actual = output.pristine ? *(const uint4 *)(output.pristine + byte) : poison;
  }
  EACH(rest, live->count - vectors * run) {
    const ks_i64 index = vectors * run + rest;
    review_element(total ? &own : nullptr, &output, index, ks_offset_of(live, index), resets);
  }
  add_comparison(total, &own);
}
